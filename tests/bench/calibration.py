"""What it costs to refine poses and to find a focal length, against plain tracking."""

import re
import subprocess

from lineup import Lineup, Recording
from race import race


def against_tracking(bench: Lineup, recording: Recording) -> None:
    title = f"{recording.name} (targets: 1 when refined, and 1.5 with the camera hidden)"
    if not recording.folder.is_dir():
        print(f"\n{title}: RGBD2PLY_DATA lacks it")
        return
    count = len(bench.pairs_in(recording.folder))
    folder, given = bench.repeat(recording, count), bench.work / f"{recording.name}.poses"
    tracking = folder, "--track", "--save-poses"
    subprocess.run([bench.binary, "-q", *tracking, given, *recording.flags], check=True)
    job, unit = (*tracking, bench.out / "poses.txt"), recording.flags[2:]
    entrants = [
        *bench.ours(*job, *recording.flags, name=", tracked", with_old=False),
        *bench.ours(*job, *recording.flags, "--poses", given, name=", refined", with_old=False),
        *bench.ours(*job, *unit, name=", camera hidden", with_old=False),
    ]
    race(title, entrants, count, bench.rounds, bench.out)
    said = subprocess.run([bench.binary, *tracking, given, *unit], capture_output=True, text=True)
    used = re.findall(r"camera ([^;]*\(f [\d.]+)", said.stderr)[-1]
    print(f"\nfocal length: {recording.camera.split(',')[0]} is stated; hidden, it is {used})")
