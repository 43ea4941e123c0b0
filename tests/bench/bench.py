"""rgbd2ply beside its peers and the floor. README.md in this folder gives the method."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration import against_tracking
from calls import loops, one_call
from checks import same_points, same_surface
from costs import check_of_poses, each_option, many_recordings, npy_forms, rig
from formats import each_format
from lineup import HERE, Lineup, Recording
from model import against_meshlab, saved_files
from photos import against_script, long_walks
from race import Entrant, race
from trajectory import captured_places, rms_after_alignment
from video import against_decoding


def compare_with_open3d(ours: Entrant, peer: Entrant, target: int) -> None:
    if peer.command:
        speed = statistics.median(peer.seconds) / statistics.median(ours.seconds)
        print(
            f"\n{ours.name}: {speed:.1f}x Open3D's speed (target {target}x), "
            f"in {ours.megabytes / peer.megabytes:.2f} of its memory (target 0.5)"
        )


class Bench(Lineup):
    """The races."""

    def recording(self, recording: Recording, count: int) -> None:
        folder = self.repeat(recording, count)
        entrants = [
            self.floor(folder),
            *self.ours(folder, "-o", self.out, *recording.flags),
            self.peer("OpenCV + NumPy", "numpy", recording, folder),
            self.peer("Open3D", "open3d", recording, folder),
            self.peer("CuPy, a process a core", "cupy", recording, folder),
            self.peer("CuPy, a thread a core", "cupy-threads", recording, folder),
        ]
        race(
            f"{count} {recording.name} frames",
            entrants,
            count,
            self.rounds,
            self.out,
            same_points(self.out),
        )

    def merge(self, recording: Recording, count: int) -> None:
        folder = self.repeat(recording, count)
        job = folder, "--merge", "--voxel", 0.01, "-o", self.out / "0.ply", *recording.flags
        entrants = [
            self.decoding(folder),
            *self.ours(*job),
            self.peer("Open3D", "open3d-merge", recording, folder),
        ]
        title = f"{count} {recording.name} frames merged at 1 cm"
        race(title, entrants, count, self.rounds, self.out, same_points(self.out, False))

    def fusers(self, recording: Recording, folder: Path) -> list[Entrant]:
        job = folder, "--fuse", "--max-depth", 4, "-o", self.out / "0.ply", *recording.flags
        return self.ours(*job)

    def fuse(self, recording: Recording) -> None:
        folder = self.repeat(recording, 300)
        entrants = self.fusers(recording, folder)
        ours, peer = entrants[0], self.peer("Open3D", "open3d-fuse", recording, folder)
        title = f"300 {recording.name} frames fused at 1 cm"
        race(title, [*entrants, peer], 300, self.rounds, self.out, same_surface(self.out))
        compare_with_open3d(ours, peer, 5)

    def long_fuse(self, recording: Recording, count: int) -> None:
        folder = self.repeat(recording, count)
        entrants = [self.decoding(folder), *self.fusers(recording, folder)]
        title = f"{count} {recording.name} frames fused at 1 cm (target on a GPU: 2,000 frames/s)"
        race(title, entrants, count, self.rounds, self.out, same_surface(self.out))

    def trackers(self, recording: Recording, folder: Path) -> list[Entrant]:
        outputs = "-o", self.out / "0.ply", "--save-poses", self.out / "poses.txt"
        return self.ours(folder, "--track", "--fuse", *outputs, *recording.flags)

    def track(self, recording: Recording) -> None:
        title = f"{recording.name} tracked and fused at 1 cm"
        if not recording.folder.is_dir():
            print(f"\n{title}: RGBD2PLY_DATA lacks it")
            return
        truth = self.true_places(recording)
        folder = self.repeat(recording, len(truth))
        peers = [
            self.peer(f"Open3D, blocks of {side}", f"open3d-track-{side}", recording, folder)
            for side in (8, 16)
        ]
        for peer in peers:
            peer.most_rounds = 1  # it takes a minute
        entrants = [*self.trackers(recording, folder), *peers]
        paths: list[NDArray[np.float64]] = []
        race(
            title,
            entrants,
            len(truth),
            self.rounds,
            self.out,
            lambda: paths.append(np.loadtxt(self.out / "poses.txt")),
        )
        print()
        for entrant, path in zip([e for e in entrants if e.command], paths, strict=True):
            error = rms_after_alignment(path[:, 1:4], truth[path[:, 0].astype(int)])
            print(f"{entrant.name}: {len(path)} of {len(truth)} frames, error {100 * error:.2f} cm")
        compare_with_open3d(entrants[0], peers[0], 8)

    def true_places(self, recording: Recording) -> NDArray[np.float64]:
        """From a pose file a frame, or from TUM's motion capture at each depth image's time."""
        depths = [Path(depth) for depth, _ in self.pairs_in(recording.folder)]
        captured = recording.folder / "groundtruth.txt"
        if not captured.exists():
            return np.array(
                [np.loadtxt(str(d).replace("depth.png", "pose.txt"))[:3, 3] for d in depths]
            )
        return captured_places(captured, [float(depth.stem) for depth in depths])

    def long_track(self, recording: Recording, count: int) -> None:
        if not recording.folder.is_dir():
            return
        folder = self.repeat(recording, count, turns_back=True)
        entrants = [self.decoding(folder), *self.trackers(recording, folder)]
        title = f"{count} {recording.name} frames tracked and fused (target on a GPU: 800 frames/s)"

        def check() -> None:
            assert len(np.loadtxt(self.out / "poses.txt")) == count, "frames were lost"

        race(title, entrants, count, self.rounds, self.out, check)

    def filters(self, recording: Recording, count: int) -> None:
        job = self.repeat(recording, count), "-o", self.out, *recording.flags
        entrants = [
            *self.ours(*job),
            *self.ours(*job, "--edge-filter", "--smooth", "--normals", name=", filters"),
            *self.ours(*job, "--pipeline", "staged", name=", staged"),
        ]
        title = f"{count} {recording.name} frames, plain and with --edge-filter --smooth --normals"
        race(title, entrants, count, self.rounds, self.out)

    def cleaning(self, recording: Recording) -> None:
        folder = self.repeat(recording, 40)
        entrants = self.ours(folder, "--edge-filter", "--normals", "-o", self.out, *recording.flags)
        entrants.append(self.peer("Open3D outliers + normals", "open3d-clean", recording, folder))
        title = f"40 {recording.name} frames with --edge-filter --normals"
        race(title, entrants, 40, self.rounds, self.out)

    def tiled_list(
        self, recording: Recording, tiles: tuple[int, int], count: int
    ) -> tuple[Path, int]:
        """One frame tiled to a larger one, listed `count` times; also the bytes in and out."""
        depth, color, _ = self.repeat(recording, 1).with_suffix(".list").read_text().split()
        stored = np.tile(cv2.imread(depth, cv2.IMREAD_UNCHANGED), tiles)
        stem = self.work / f"tiled-{tiles[0]}x{tiles[1]}-{count}"
        cv2.imwrite(f"{stem}.pgm", stored)
        cv2.imwrite(f"{stem}.ppm", np.tile(cv2.imread(color), (*tiles, 1)))
        stem.write_text(f"{stem}.pgm\t{stem}.ppm\t{os.devnull}\n" * count)
        return stem, 5 * stored.size + 15 * int(((stored > 0) & (stored < 65535)).sum())

    def scaling(self, recording: Recording) -> None:
        entrants = []
        for name, tiles, count in [
            ("500 frames", (1, 1), 500),
            ("5,000 frames", (1, 1), 5000),
            ("500 frames of 10 times the pixels", (2, 5), 500),
        ]:
            listing, _ = self.tiled_list(recording, tiles, count)
            entrants.append(Entrant(name, self.ours("--list", listing)[0].command))
        race(
            f"Scaling on the {self.devices[0]}, PNM to /dev/null (frames/s is for 500)",
            entrants,
            500,
            self.rounds,
            self.out,
        )

    def bag(self, recording: Recording, count: int) -> None:
        import containers  # only these two parts need rosbags

        containers.against_script_and_files(self, recording, count)

    def large_files(self, recording: Recording, count: int) -> None:
        import containers

        with tempfile.TemporaryDirectory() as folder:
            containers.large_files(self, recording, Path(folder), count)

    def bandwidth(self, recording: Recording) -> None:
        if "gpu" not in self.devices:
            print("\nFused kernels against copy bandwidth: no GPU")
            return
        listing, moved = self.tiled_list(recording, (12, 12), 8)
        command = [self.binary, "-q", "--device", "gpu", "-j", "1", "--profile", "--list", listing]
        profile = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, check=True
        ).stderr
        times = [float(line.split()[-1]) for line in profile.splitlines() if "Tiles" in line]
        copy = float(subprocess.check_output([self.build / "bench-device", "copy"]))
        rate = moved / sum(times) * 1e3
        print(
            f"\nFused kernels on 7680x5760: {times} ms, {rate / 1e9:.0f} GB/s, "
            f"{rate / copy:.0%} of a copy's {copy / 1e9:.0f} GB/s"
        )


def recordings() -> tuple[Recording, Recording]:
    """One with JPEG colour and poses, and one with PNG colour."""
    if data := os.environ.get("RGBD2PLY_DATA"):
        return (
            Recording("7-Scenes", Path(data, "7scenes"), "585,585,320,240,1000"),
            Recording("TUM", Path(data, "tum-fr1-rpy"), "517.3,516.5,318.6,255.3,5000"),
        )
    sample = Recording("synthetic", HERE.parent.parent / "samples/room", "595,595,319.5,239.5,1000")
    return sample, sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help="jpeg png call loop merge fuse track register calibrate filters options npy recursive "
        "poses rig clean scaling bandwidth bag large video formats model saved",
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--frames", type=int, default=1000, help="4 MB of tmpfs each")
    parser.add_argument("--large-frames", type=int, default=3300, help="1.5 MB of $TMPDIR each")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--device", choices=["gpu", "cpu"], help="default: each that is present")
    parser.add_argument("--old", type=Path, help="another build of rgbd2ply, to run beside this")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=["cv2", "open3d", "cupy"],
        help="leave this peer out",
    )
    parser.add_argument("--tmpfs", default="/dev/shm")
    options = parser.parse_args()
    jpeg, png = recordings()
    kitchen = Recording("7scenes-300", jpeg.folder.with_name("7scenes-300"), jpeg.camera)
    turns = Recording("tum-fr1-rpy-420", png.folder.with_name("tum-fr1-rpy-420"), png.camera)
    flat = Recording(
        "flat-keyframes", jpeg.folder.with_name("flat-keyframes"), "583,583,320,240,1000"
    )
    cushion = Recording(
        "cushion", flat.folder.with_name("cushion"), "540.69,540.69,479.75,269.75,1000"
    )
    consecutive = kitchen if kitchen.folder.is_dir() else jpeg  # as fusion gets its frames
    with tempfile.TemporaryDirectory(dir=options.tmpfs) as work:
        os.environ["XDG_RUNTIME_DIR"] = work  # so that only our own warm processes are ended
        os.environ.pop("RGBD2PLY_KEEP_WARM", None)
        bench = Bench(options, Path(work))
        Entrant.reset = [str(bench.binary), "--keep-warm=0"]
        parts: dict[str, list[Callable[[], None]]] = {
            "jpeg": [lambda: bench.recording(jpeg, options.frames)],
            "png": [lambda: bench.recording(png, options.frames)],
            "call": [lambda: one_call(bench, png)],
            "loop": [lambda: loops(bench, png)],
            "merge": [lambda: bench.merge(jpeg, options.frames)],
            "fuse": [
                lambda: bench.fuse(consecutive),
                lambda: bench.long_fuse(consecutive, options.frames),
            ],
            "track": [
                lambda: bench.track(kitchen),
                lambda: bench.track(turns),
                lambda: bench.long_track(kitchen, options.frames),
            ],
            "register": [lambda: against_script(bench, flat), lambda: long_walks(bench)],
            "calibrate": [
                lambda: against_tracking(bench, kitchen),
                lambda: against_tracking(bench, turns),
                lambda: against_tracking(bench, flat),
                lambda: against_tracking(bench, cushion),
            ],
            "filters": [lambda: bench.filters(jpeg, options.frames // 2)],
            "options": [lambda: each_option(bench, jpeg, options.frames)],
            "npy": [lambda: npy_forms(bench, jpeg, options.frames // 2)],
            "recursive": [lambda: many_recordings(bench, jpeg)],
            "poses": [lambda: check_of_poses(bench, consecutive)],
            "rig": [lambda: rig(bench, consecutive, options.frames)],
            "clean": [lambda: bench.cleaning(jpeg)],
            "scaling": [lambda: bench.scaling(jpeg)],
            "bandwidth": [lambda: bench.bandwidth(jpeg)],
            "bag": [lambda: bench.bag(png, options.frames)],
            "large": [lambda: bench.large_files(png, options.large_frames)],
            "video": [lambda: against_decoding(bench, consecutive, options.frames)],
            "formats": [lambda: each_format(bench, jpeg, options.frames // 2)],
            "model": [lambda: against_meshlab(bench, flat.folder.with_name("iphone-chair"))],
            "saved": [lambda: saved_files(bench, jpeg)],
        }
        for name in options.parts or parts:
            for part in parts[name]:
                part()
        subprocess.run(Entrant.reset, check=True)


if __name__ == "__main__":
    main()
