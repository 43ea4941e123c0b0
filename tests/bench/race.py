"""Times whole commands against each other, interleaved, and prints a table."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Entrant:
    name: str
    command: Sequence[object] | None  # None: absent from this machine
    stdin: Path = Path(os.devnull)
    checked: bool = True  # its output must hold the same points as the first entrant's
    most_rounds: int = 1000
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0


def run_once(entrant: Entrant, output: Path) -> float:
    assert entrant.command
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    peak = output.parent / "peak"
    # GNU time is a small parent: a child of this process would start with its peak.
    wrapper = ["time", "-f", "%M", "-o", str(peak)] if shutil.which("time") else []
    with entrant.stdin.open() as stdin:
        start = time.perf_counter()
        subprocess.run(
            [*wrapper, *map(str, entrant.command)],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        seconds = time.perf_counter() - start
    entrant.megabytes = int(peak.read_text()) / 1024 if wrapper else float("nan")
    return seconds


def race(
    title: str,
    entrants: list[Entrant],
    frames: int,
    rounds: int,
    output: Path,
    check: Callable[[], None],
) -> None:
    """An untimed first round warms the caches and has its output checked."""
    present = [entrant for entrant in entrants if entrant.command]
    for turn in range(rounds + 1):
        for entrant in present:
            if len(entrant.seconds) == entrant.most_rounds:
                continue
            seconds = run_once(entrant, output)
            if turn == 0 and entrant.checked:
                check()
            if turn > 0 or seconds > 10:  # a run that long has little to gain from warming
                entrant.seconds.append(seconds)
    shutil.rmtree(output)

    first = statistics.median(present[0].seconds)
    print(f"\n### {title}\n\n| | median s | range | runs | frames/s | peak MB | time / first row |")
    print("|---|---|---|---|---|---|---|")
    for entrant in entrants:
        if not entrant.command:
            print(f"| {entrant.name} | absent | | | | | |")
            continue
        times = entrant.seconds
        median = statistics.median(times)
        print(
            f"| {entrant.name} | {median:.3f} | {min(times):.3f}-{max(times):.3f} | {len(times)} "
            f"| {frames / median:.1f} | {entrant.megabytes:.0f} | {median / first:.2f} |",
            flush=True,
        )
