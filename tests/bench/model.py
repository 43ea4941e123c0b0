"""A textured model against PyMeshLab, and saved files against Open3D."""

import statistics
import subprocess
from pathlib import Path

from clouds import read_cloud
from lineup import HERE, Lineup, Recording
from race import Entrant, race

OPEN3D = """
import sys, open3d
kind = sys.argv[1]
read, write = (getattr(open3d.io, f"{verb}_{kind}") for verb in ("read", "write"))
assert write(sys.argv[3], read(sys.argv[2]).translate((1, 0, 0)))
"""


def against_meshlab(bench: Lineup, scan: Path) -> None:
    """PyMeshLab starts from the fused mesh, so fusing is taken off our time."""
    title = f"{scan.name} simplified and textured (target: 5 times PyMeshLab's speed)"
    python, plugins = bench.build / "meshlab/bin/python", Path("/usr/lib").glob("*/qt5/plugins")
    if not scan.is_dir():
        print(f"\n{title}: RGBD2PLY_DATA lacks it")
        return
    fine, small = bench.work / "fine.ply", bench.work / "small.glb"
    for output in fine, small:
        subprocess.run([bench.binary, "-q", scan, "--fuse", "-o", output], check=True)
    whole = bench.ours(scan, "-o", bench.out / "0.glb", with_old=False)
    fusing = bench.ours(
        scan, "--fuse", "-o", bench.out / "0.ply", name=", fusing alone", with_old=False
    )
    peer = Entrant("PyMeshLab", None, most_rounds=3)
    if python.exists():
        job = fine, scan.resolve(), len(read_cloud(small).faces), bench.out / "0.ply"
        environment = "env", f"QT_PLUGIN_PATH={next(plugins)}", "xvfb-run", "-a"
        peer.command = *environment, python, HERE / "meshlab_script.py", *job
    race(title, [*whole, *fusing, peer], 1, bench.rounds, bench.out)
    for both, first in zip(whole, fusing, strict=True):
        seconds = statistics.median(both.seconds) - statistics.median(first.seconds)
        lead = f", {statistics.median(peer.seconds) / seconds:.1f}x" if peer.command else ""
        print(f"\n{both.name}: {seconds:.2f} s beyond fusing{lead}")


def saved_files(bench: Lineup, recording: Recording) -> None:
    """Each program reads the file, moves it by a metre and writes it."""
    folder, saved, moved = (
        bench.repeat(recording, 20),
        bench.work / "saved.ply",
        bench.out / "0.ply",
    )
    for kind, options in [
        ("point_cloud", ["--merge"]),
        ("point_cloud", ["--merge", "--ascii"]),
        ("triangle_mesh", ["--fuse", "--voxel", "0.005"]),
    ]:
        job = [str(folder), *options, *recording.flags, "-o", str(saved)]
        subprocess.run([bench.binary, "-q", *job], check=True)
        python = bench.pythons["open3d"]
        entrants = [
            Entrant(
                "rgbd2ply",
                [bench.binary, "-q", saved, "--transform", "1,0,0,0,1,0,0,0,1,1,0,0", "-o", moved],
            ),
            Entrant("cp", ["cp", saved, moved]),
            Entrant("Open3D", [python, "-c", OPEN3D, kind, saved, moved] if python else None),
        ]
        title = f"A saved file of {saved.stat().st_size / 1e6:.0f} MB, from {' '.join(options)}"
        race(title, entrants, 1, bench.rounds, bench.out)
    saved.unlink()
