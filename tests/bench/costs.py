"""What the options for robots and training sets cost, beside a plain run."""

import os
from pathlib import Path

import cv2
import numpy as np

from lineup import Lineup, Recording
from race import race

OBJECTS = 12


def instance_images(lineup: Lineup, frames: Path, count: int) -> Path:
    """An 8-bit PNG for each frame, whose regions follow the first frame's shapes."""
    depth = cv2.imread(str(frames / "0.depth.png"), cv2.IMREAD_UNCHANGED)
    folder = lineup.work / f"instances-{count}"
    folder.mkdir()
    ids = (cv2.medianBlur(depth, 5) // 300 % OBJECTS).astype(np.uint8)
    cv2.imwrite(str(folder / "0.png"), ids, [cv2.IMWRITE_PNG_COMPRESSION, 6])
    for i in range(1, count):
        os.link(folder / "0.png", folder / f"{i}.png")
    return folder


def each_option(lineup: Lineup, recording: Recording, count: int) -> None:
    """The box and the ids keep every point, so that neither gains by writing less."""
    frames = lineup.repeat(recording, count)
    instances = instance_images(lineup, frames, count)
    job = frames, "-o", lineup.out, *recording.flags
    options: dict[str, list[object]] = {
        "--transform": ["0,-1,0,1,0,0,0,0,1,0.1,0.2,0.3"],
        "--crop": ["-99,99,-99,99,-99,99"],
        "--mask-id": [",".join(map(str, range(OBJECTS))), "--mask", instances],
        "--labels": [instances],
        "--sample": [20000],
    }
    entrants = lineup.ours(*job)
    for option, rest in options.items():
        entrants += lineup.ours(*job, option, *rest, name=f", {option}", with_old=False)
    title = f"{count} {recording.name} frames, plain and with each option (target: 1.2)"
    race(title, entrants, count, lineup.rounds, lineup.out)


def npy_forms(lineup: Lineup, recording: Recording, count: int) -> None:
    """The 8-D points have 32 bytes each, and the plain rows 24."""
    job = lineup.repeat(recording, count), "-o", lineup.out, *recording.flags, "--format"
    entrants = lineup.ours(*job, "npy", name=", npy")
    entrants += lineup.ours(*job, "npy8d", name=", npy8d", with_old=False)
    title = f"{count} {recording.name} frames as NPY and as 8-D points (target: 1.33)"
    race(title, entrants, count, lineup.rounds, lineup.out)


def many_recordings(lineup: Lineup, recording: Recording) -> None:
    """The same 1000 frames as one recording and as 100, each with a calibration file."""
    frames = lineup.repeat(recording, 1000)
    fx, fy, cx, cy, scale = recording.camera.split(",")
    camera = f'{{"fx": {fx}, "fy": {fy}, "cx": {cx}, "cy": {cy}, "depth_scale": {scale}}}'
    one, tree = lineup.work / "one", lineup.work / "tree"
    for file in frames.iterdir():
        for folder in one, tree / str(int(file.name.split(".")[0]) // 10):
            if not folder.exists():
                folder.mkdir(parents=True)
                (folder / "intrinsics.json").write_text(camera)
            os.link(file, folder / file.name)
    entrants = [
        *lineup.ours(one, "-o", lineup.out, name=", one of 1000", with_old=False),
        *lineup.ours("--recursive", one, "-o", lineup.out, name=", --recursive", with_old=False),
        *lineup.ours("--recursive", tree, "-o", lineup.out, name=", 100 of 10", with_old=False),
    ]

    def check() -> None:
        assert len(list(lineup.out.rglob("*.ply"))) == 1000, "clouds are missing"

    title = f"1000 {recording.name} frames as one recording and as 100 (target: 1.3)"
    race(title, entrants, 1000, lineup.rounds, lineup.out, check)


def check_of_poses(lineup: Lineup, recording: Recording) -> None:
    """--as-given leaves the check out. A merge that is thrown away is the quickest such run."""
    frames = lineup.repeat(recording, 300, turns_back=True)
    scenes = {
        "merged": ["--merge", "-o", os.devnull],
        "fused": ["--fuse", "-o", str(lineup.out / "all.ply")],
    }
    for name, options in scenes.items():
        job = frames, *recording.flags, *options
        entrants = lineup.ours(*job, "--as-given", name=", unchecked", with_old=False)
        entrants += lineup.ours(*job, name=", checked", with_old=False)
        title = f"300 {recording.name} frames {name}, without and with the check (target: 1.03)"
        race(title, entrants, 300, 4 * lineup.rounds, lineup.out)


def rig(lineup: Lineup, recording: Recording, count: int) -> None:
    """Three cameras that take the recording's frames in turn, so that their poses share a world."""
    cameras = lineup.work / "rig"
    for file in lineup.repeat(recording, count, turns_back=True).iterdir():
        number, ending = file.name.split(".", 1)
        folder = cameras / f"camera{int(number) % 3}"
        folder.mkdir(parents=True, exist_ok=True)
        os.link(file, folder / f"{int(number) // 3}.{ending}")
    for options in map(str.split, ("", "--voxel 0.02", "--sample 4096")):
        job = cameras, "-o", lineup.out, *recording.flags, *options
        entrants = lineup.ours("--recursive", *job, name=", apart", with_old=False)
        entrants += lineup.ours("--rig", *job, name=", --rig", with_old=False)
        title = (
            f"{count} {recording.name} frames of three cameras {' '.join(options)} (target: 1.15)"
        )
        race(title, entrants, count, lineup.rounds, lineup.out)
