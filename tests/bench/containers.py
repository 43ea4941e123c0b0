"""The races of recordings in one file. It writes them with the tests' own helpers."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import bags
from checks import same_points
from images import load
from lineup import CORES, HERE, Lineup, Recording
from race import Entrant, race

MEGABYTE = 10**6


def write(lineup: Lineup, recording: Recording, kind: str, count: int, folder: Path) -> Path:
    """Raw depth and colour with a CameraInfo each, in chunks of rosbag's usual size."""
    pinhole = [float(number) for number in recording.camera.split(",")[:4]]
    info = bags.camera_info(bags.DEPTH_INFO, 0, pinhole, size=(640, 480))
    frames = [
        [
            info,
            bags.image(bags.DEPTH, 0, load(depth), "16UC1"),
            replace(info, topic=bags.COLOR_INFO),
            bags.image(bags.COLOR, 0, load(color), "rgb8"),
        ]
        for depth, color in lineup.pairs_in(recording.folder)
    ]
    messages = []
    for i in range(count):
        messages.append(bags.tf(bags.stamp(i), "map", "optical", (i / 100, 0, 0)))
        for k, message in enumerate(frames[i % len(frames)]):
            stamp = bags.stamp(i) + k // 2 * 4_000_000
            fields = message.fields | {"header": bags.header(stamp, "optical")}
            messages.append(replace(message, time=stamp, fields=fields))
    format, _, codec = kind.upper().partition(" ")
    path = folder / f"{kind}-{count}"
    if format == "DB3":
        return Path(bags.db3(path, messages))
    writer = bags.bag if format == "BAG" else bags.mcap_file
    return Path(writer(path, messages, codec or None, chunk=768 * 1024))


def against_script_and_files(lineup: Lineup, recording: Recording, count: int) -> None:
    folder, out = lineup.repeat(recording, count), lineup.out
    for kind in "bag", "bag lz4":
        bag = write(lineup, recording, kind, count, lineup.work)
        script = [sys.executable, HERE / "bag_script.py", bag, recording.flags[-1], out]
        entrants = [
            *lineup.ours(bag, "-o", out, *recording.flags[2:], with_old=False),
            *lineup.ours(folder, "-o", out, *recording.flags, name=", PNG files", with_old=False),
            Entrant("rosbags + NumPy, a process a core", [*script, CORES]),
            Entrant("rosbags + NumPy, one process", [*script, 1], most_rounds=3),
        ]
        title = (
            f"{count} {recording.name} frames in a {kind} of {bag.stat().st_size // MEGABYTE} MB"
        )
        race(title, entrants, count, lineup.rounds, out, same_points(out))
        bag.unlink()


def seconds_to_first_line(command: list[object]) -> float:
    start = time.perf_counter()
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout and process.stdout.readline()
        seconds = time.perf_counter() - start
        process.terminate()
    return seconds


def busy_cores(command: list[object]) -> float:
    before = os.times()
    subprocess.run(list(map(str, command)), check=True)
    after = os.times()
    used = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return used / (after.elapsed - before.elapsed)


def large_files(lineup: Lineup, recording: Recording, folder: Path, count: int) -> None:
    """With --stride 4, so that the clouds fit beside the file."""
    for kind in "bag", "bag lz4", "bag bz2", "mcap zstd", "db3":
        frames = count // 16 if "bz2" in kind else count  # it takes a tenth of a second a frame
        files = [write(lineup, recording, kind, n, folder) for n in (frames // 10, frames)]
        jobs = [lineup.ours(f, "-o", lineup.out, "--stride", 4, with_old=False)[0] for f in files]
        for job, file in zip(jobs, files, strict=True):
            job.name, job.most_rounds = f"{file.stat().st_size // MEGABYTE} MB", 3
        title = f"A {kind} of {frames // 10} and of {frames} frames (frames/s is for the first)"
        race(title, jobs, frames // 10, lineup.rounds, lineup.out)
        whole = list(jobs[1].command or [])
        waits = [
            statistics.median(seconds_to_first_line([*whole, flag]) for _ in range(9))
            for flag in ("--info", "--json")
        ]
        print(
            f"\nThe larger: --info {waits[0]:.3f} s, first frame {waits[1]:.3f} s, "
            f"{busy_cores(whole):.1f} of {CORES} cores busy",
            flush=True,
        )
        for file in files:
            file.unlink()
