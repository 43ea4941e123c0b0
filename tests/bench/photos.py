"""Global registration: photos against a script, and a walk against one a tenth as long."""

import numpy as np

import scans
from lineup import HERE, Lineup, Recording
from race import Entrant, race
from trajectory import rms_after_alignment


def against_script(bench: Lineup, recording: Recording) -> None:
    title = f"{recording.name} registered (target: 6 times the script's speed)"
    if not recording.folder.is_dir():
        print(f"\n{title}: RGBD2PLY_DATA lacks it")
        return
    truth = np.loadtxt(recording.folder / "reference.txt")[:, 1:4]
    folder, poses = bench.repeat(recording, len(truth)), bench.out / "poses.txt"
    entrants = bench.ours(
        folder, "--track", "--save-poses", poses, *recording.flags, with_old=False
    )
    if python := bench.pythons["cv2"]:
        script = HERE / "sift_script.py", folder.with_suffix(".list"), recording.camera, poses
        command = "env", "OPENBLAS_NUM_THREADS=1", python, *script  # it has a thread for each core
        entrants.append(Entrant("SIFT + RANSAC", command, most_rounds=1))
    paths = []
    race(
        title,
        entrants,
        len(truth),
        bench.rounds,
        bench.out,
        lambda: paths.append(np.loadtxt(poses)),
    )
    print()
    for entrant, path in zip(entrants, paths, strict=True):
        error = rms_after_alignment(path[:, 1:4], truth[path[:, 0].astype(int)])
        print(f"{entrant.name}: {len(path)} of {len(truth)} frames, error {100 * error:.2f} cm")


def long_walks(bench: Lineup) -> None:
    """Synthetic loops, in steps of 12.5 cm. No place is seen twice before the end."""
    entrants = []
    for metres in 50, 500:
        folder = bench.work / f"loop-{metres}"
        camera = scans.Camera(160, 120, 134, grain=0.15, bend=0.01, exposure=0.2, range=5)
        camera.film(*scans.ring_walk(metres, 0.125), str(folder))
        job = folder, "--track", "--save-poses", bench.out / "poses.txt"
        entrants += bench.ours(*job, name=f", {metres} m", with_old=False)
    race("Ten times the walk (target: 12 times the time)", entrants, 401, bench.rounds, bench.out)
