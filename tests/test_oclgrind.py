"""Every kernel under Oclgrind, at awkward sizes: bounds, races and uninitialised reads."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from images import random_frame, save
from specimens import CUBE, SECOND_CAMERA
from tool import BINARY, BUILD, ROOT, need

JOBS = [
    "d.png c.png",
    "d.png c.png --organized --format npy --stride 2 --mask d.png --distortion 0.1,0,0,0",
    "d.tiff deep.png --dump-stages s --rgb-norm --format pcd --radial-depth",
    "d.png c.png --lut t.cube --labels d.png",
    "d.png --edge-filter --crop -9,9,-9,9,0,2",
    "d.png c.png --normals --dump-stages s",
    "d.png c.png --normals --voxel 0.1 --labels d.png",
    "--list list --merge --poses poses --as-given --voxel 0.001",
    "d.png large.png --smooth --normals --mesh --distortion 0.1,0,0,0",
    f"d.png large.png {SECOND_CAMERA} --uncolored drop --mesh --stride 2",
    "wall.png c.png --fuse --voxel 0.002 --distortion 0.1,0,0,0",
    "lattice.png c.png --fuse --voxel 0.0008 --distortion 0.1,0,0,0",
    "d.png c.png --preview p.png --preview-size 17x16",
    "d.png c.png --preview p.png --preview-size 17x16 --preview-angle top",
    "wall.png --mesh --preview p.png --preview-size 16x19 --preview-background none",
]
TRACKING = (
    "--list walk --track --save-poses found --fuse --voxel 0.05 --distortion 0.1,0,0,0 --focal 30"
)
FUSING = {
    *("takeReadings", "weighReadings", "findMissingBlocks", "clearBlocks", "integrateBlocks"),
    *("fillGaps", "upsampleReadings", "makeThumbnail", "checkFreeSpace"),
    *("claimSlots", "makeEntries"),
    *("classifyRows", "countRows", "writeVertices", "writeTriangles"),
}


def grind(job, seeks_unset=True):
    """Returns the kernels that ran."""
    need("oclgrind")
    checks = ["oclgrind", "--data-races", "--check-api", "--log", "log"]
    # Oclgrind takes a 3-D image filled from a buffer as unset, though it reads the right values.
    if seeks_unset and ("--lut" not in job or os.environ["RGBD2PLY_KERNEL_STYLE"] == "cpu"):
        checks.append("--uninitialized")
    # Inlining leaves an intrinsic that Oclgrind lacks, and its checks need a single host thread.
    checks += ["--build-options", "-cl-opt-disable -Dalways_inline=noinline"]
    arguments = [BINARY, "--focal", "300", *job.split(), "-j", "1", "-o", "out", "--profile"]
    uncached = {**os.environ, "XDG_CACHE_HOME": os.path.abspath("cache")}
    # It takes a buffer at a released one's address as unset, and a growing table releases some.
    if "--voxel" in job:
        preload = 'FAULT=hoard LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"'
        arguments = ["sh", "-c", preload, BUILD / "faults.so", *arguments]
    done = subprocess.run([*checks, *arguments], capture_output=True, text=True, env=uncached)
    all_specks = "no valid pixel (pixels dropped: 1 at edges)" in done.stderr
    is_empty = all_specks or "the frames give no surface" in done.stderr
    is_done = done.returncode == 0 or "marked as partial" in done.stderr
    assert (is_done and "Oclgrind" in done.stderr) or is_empty, done.stderr
    assert Path("log").read_text() == "", job
    return set(re.findall(r"^(\w+) +device", done.stderr, re.M))


def kernels_in(*folders):
    files = [file for folder in folders for file in (ROOT / "cl" / folder).rglob("*.cl")]
    sources = "".join(file.read_text() for file in files)
    return set(re.findall(r"^kernel\s[^{]*?void\s+(\w+)", sources, re.M))


only_in_make_check = pytest.mark.skipif(
    not os.environ.get("RGBD2PLY_OCLGRIND"), reason="make check runs it"
)


@only_in_make_check
@pytest.mark.parametrize("width, height", [(1, 1), (5, 17), (67, 5)])
def test_oclgrind_finds_no_fault(width, height, kernel_style):
    depth, color = random_frame(width, height, holes=0.1)
    depth[(depth > 0) & (depth < 2800)] = 1000
    save("d.png", depth)
    save("d.tiff", (depth % 65535).astype("f4") / 1000)
    save("wall.png", depth * 0 + 1000)
    # Only the corners have readings, as such small voxels take Oclgrind long.
    row, column = np.indices(depth.shape)
    is_corner = ((column < 3) | (column >= width - 5)) & ((row < 3) | (row >= height - 3))
    save("lattice.png", (depth * 0 + 1000) * ((column % 2 == 0) & is_corner))
    save("c.png", color)
    save("deep.png", color.astype("u2") * 257)
    save("large.png", random_frame(2 * width, 2 * height)[1])
    Path("t.cube").write_text(CUBE)
    Path("list").write_text("d.png\nd.tiff\n./d.png\n")
    Path("poses").write_text("0 0 0 0 0 0 1\n" + "1 0 0 0 0 0 1\n" * 2)
    ran = set().union(*map(grind, JOBS))
    excused = {"padToRGBA"} if os.environ["RGBD2PLY_KERNEL_STYLE"] == "cpu" else set()
    if width == 1:  # one pixel has no surface
        excused |= (FUSING | {"drawTriangles"}) - ran
    assert kernels_in("") - kernels_in("track", "recognise", "check", "texture") - ran == excused


@only_in_make_check
def test_oclgrind_finds_no_fault_in_the_tracker(kernel_style):
    """The second frame follows the first. The last is too far for that, and has to be matched."""
    row, column = np.indices((23, 29))
    is_block = (abs(row - 11) < 7) & (abs(column - 14) < 9)
    scene = (1000 + 4 * row - is_block * (300 - 3 * abs(column - 14) ** 1.5)).astype("u2")
    save("c.png", random_frame(29, 23)[1])
    save("near.png", scene)
    save("far.png", scene * 2)
    # A GPU's groups take minutes here, and only alignment has them.
    is_cpu = os.environ["RGBD2PLY_KERNEL_STYLE"] == "cpu"
    names = ["near", "near", "far"] if is_cpu else ["near", "near"]
    Path("walk").write_text("".join(f"{name}.png\tc.png\n" for name in names))
    unused = set() if is_cpu else {"findNearest", "matchShapes"}
    ran = grind(TRACKING, seeks_unset=False)  # that search crashes Oclgrind
    assert kernels_in("track", "recognise") - ran == unused
    assert len(np.loadtxt("found")) == 2


@only_in_make_check
def test_oclgrind_finds_no_fault_in_the_check_of_poses(kernel_style):
    """The poses are 5 cm off, so the frames are aligned too. The blank frame gives no view."""
    save("wall.png", np.full((13, 17), 1000, "u2"))
    save("blank.png", np.zeros((13, 17), "u2"))
    Path("list").write_text("wall.png\nblank.png\n./wall.png\n")
    Path("poses").write_text("0 0 0 0 0 0 1\n" * 2 + "0 0 0.05 0 0 0 1\n")
    job = "--list list --merge --poses poses --focal 20 --distortion 0.1,0,0,0"
    assert kernels_in("check") <= grind(job, seeks_unset=False)  # that search crashes Oclgrind


@only_in_make_check
def test_oclgrind_finds_no_fault_in_the_texture(kernel_style):
    save("wall.png", np.full((7, 19), 1000, "u2"))
    save("c.png", random_frame(133, 49)[1] // 4 + 90)
    Path("list").write_text("wall.png\tc.png\n./wall.png\tc.png\n")
    Path("poses").write_text("0 0 0 0 0 0 1\n0.2 0 0 0 0 0 1\n")
    job = (
        "--list list --fuse --poses poses --as-given --focal 20 --distortion 0.1,0,0,0 --voxel 0.1"
    )
    job += " --format glb --texture=64 --preview p.png --preview-size 17x16"
    # Oclgrind takes an image filled from a buffer as unset, and only a GPU's kernels read one.
    assert kernels_in("texture") <= grind(job, os.environ["RGBD2PLY_KERNEL_STYLE"] == "cpu")
