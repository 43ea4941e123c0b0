"""Finds the programs that race, and lays out their frames and commands."""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2

from race import Entrant

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))


@dataclass
class Recording:
    name: str
    folder: Path
    camera: str  # fx,fy,cx,cy,scale

    @property
    def flags(self) -> list[str]:
        intrinsics, scale = self.camera.rsplit(",", 1)
        return ["--intrinsics", intrinsics, "--depth-scale", scale]


class Lineup:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.build, self.work, self.rounds = options.build.resolve(), work, options.rounds
        self.binary, self.old, self.out = self.build / "rgbd2ply", options.old, work / "out"
        listing = subprocess.check_output([self.binary, "--list-devices"], text=True)
        print(f"{CORES} cores; devices:\n{listing}")
        kinds = {line.split("\t")[1] for line in listing.splitlines()}
        self.devices = [k for k in ("gpu", "cpu") if k in kinds and options.device in (None, k)]
        self.pythons = {
            module: None if module in options.without else self.find_python(module)
            for module in ("cv2", "open3d", "cupy")
        }

    def find_python(self, module: str) -> str | None:
        for python in (str(self.build / "peers/bin/python"), sys.executable):
            probe = [python, "-c", f"import {module}; print('{module}', {module}.__version__)"]
            if (
                Path(python).exists()
                and subprocess.run(probe, stderr=subprocess.DEVNULL).returncode == 0
            ):
                return python
        return None

    def pairs_in(self, folder: Path) -> list[list[str]]:
        plan = subprocess.check_output([self.binary, "-q", folder, "--dry-run"], text=True)
        return [line.split("\t") for line in plan.splitlines()]

    def repeat(self, recording: Recording, count: int, turns_back: bool = False) -> Path:
        """A flat folder of `count` frames, as links to the recording's, and its list beside it."""
        folder = self.work / f"{recording.name}-{count}{'-and-back' * turns_back}"
        if folder.exists():
            return folder
        copy = self.work / recording.name
        if not copy.exists():
            shutil.copytree(recording.folder, copy)
        pairs = self.pairs_in(copy)
        pairs += pairs[-2:0:-1] * turns_back
        folder.mkdir()
        lines = []
        for i in range(count):
            depth, color = pairs[i % len(pairs)]
            links = {"depth.png": depth, f"color{Path(color).suffix}": color}
            if depth.endswith(".depth.png"):
                links["pose.txt"] = depth.replace("depth.png", "pose.txt")
            for ending, target in links.items():
                os.link(target, folder / f"{i}.{ending}")
            lines.append(
                f"{folder}/{i}.depth.png\t{folder}/{i}.color{Path(color).suffix}\t{self.out}/{i}.ply\n"
            )
        folder.with_suffix(".list").write_text("".join(lines))
        return folder

    def ours(self, *arguments: object, name: str = "", with_old: bool = True) -> list[Entrant]:
        binaries = {"rgbd2ply": self.binary} | ({"old": self.old} if self.old and with_old else {})
        return [
            Entrant(f"{build}, {device}{name}", [binary, "-q", "--device", device, *arguments])
            for device in self.devices
            for build, binary in binaries.items()
        ]

    def peer(self, name: str, job: str, recording: Recording, folder: Path) -> Entrant:
        python = self.pythons[{"numpy": "cv2"}.get(job, job.split("-")[0])]
        command = [
            python,
            HERE / "peers.py",
            job,
            folder.with_suffix(".list"),
            recording.camera,
            self.out / "0.ply",
        ]
        return Entrant(
            name, command if python else None, most_rounds=self.rounds if job == "numpy" else 3
        )

    def floor(self, folder: Path) -> Entrant:
        lines = folder.with_suffix(".list").read_text().splitlines()
        sizes: dict[int, int] = {}
        with folder.with_suffix(".sizes").open("w") as listing:
            for line in lines:
                depth = line.split("\t")[0]
                inode = os.stat(depth).st_ino
                if inode not in sizes:
                    stored = cv2.imread(depth, cv2.IMREAD_UNCHANGED)
                    sizes[inode] = 200 + 15 * int(((stored > 0) & (stored < 65535)).sum())
                print(line, sizes[inode], sep="\t", file=listing)
        return Entrant(
            "floor", [self.build / "bench-floor", CORES], folder.with_suffix(".sizes"), False
        )

    def decoding(self, folder: Path) -> Entrant:
        """The floor, with nothing to write."""
        lines = folder.with_suffix(".list").read_text().splitlines()
        listing = folder.with_suffix(".inputs")
        listing.write_text(
            "".join(f"{line.rpartition(chr(9))[0]}\t{os.devnull}\t0\n" for line in lines)
        )
        return Entrant("decoding alone", [self.build / "bench-floor", CORES], listing, False)
