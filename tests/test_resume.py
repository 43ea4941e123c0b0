"""--skip-existing counts only whole files as done, and a run says what it left undone."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from images import has_reading, save, save_frame
from specimens import CUBE, rows
from tool import read_ply, run, statuses, write

STYLES = [("ply",), ("pcd",), ("npy",), ("ply", "--ascii"), ("pcd", "--ascii"), ("ply", "--mesh")]
CAMERA = "--focal", 60


@pytest.fixture
def frames():
    for i in range(4):
        write(f"r/pose/{i}.txt", rows(np.eye(4)))
    return [save_frame(names=(f"r/depth/{i}.png", f"r/rgb/{i}.png"), seed=i)[0] for i in range(4)]


@pytest.mark.parametrize("style", STYLES, ids=" ".join)
def test_empty_and_cut_files_are_made_again(frames, style):
    job = "r", "-o", "o", *CAMERA, "--format", *style
    run(*job)
    files = sorted(Path("o").iterdir())
    whole = [file.read_bytes() for file in files]
    for file, size in zip(files, [0, 20, len(whole[2]) - 1], strict=False):
        os.truncate(file, size)
    assert statuses(*job, "--skip-existing") == ["ok", "ok", "ok", "skipped"]
    assert [file.read_bytes() for file in files] == whole
    said = run(*job, "--skip-existing").said
    assert "4 already there" in said and "warning" not in said


@pytest.mark.parametrize("merge", [(), ("--merge",)])
@pytest.mark.parametrize("kind, lines", [("ply", 11), ("pcd", 11)])
def test_the_first_releases_files_count_as_done(frames, kind, lines, merge):
    job = "r", "-o", "o" if not merge else f"all.{kind}", "--format", kind, *CAMERA, *merge
    run(*job)
    files = list(Path().rglob(f"*.{kind}"))
    for file in files:
        content = file.read_bytes()
        assert re.split(rb"end_header|DATA", content)[0].count(b"\n") + 1 == lines
        file.write_bytes(re.sub(rb"rgbd2ply options=.*", b"rgbd2ply", content, count=1))
    old = [file.read_bytes() for file in files]
    said = run(*job, "--skip-existing").said
    assert "already there" in said and "warning" not in said
    assert [file.read_bytes() for file in files] == old


@pytest.mark.parametrize("merge", [(), ("--merge",)])
@pytest.mark.parametrize(
    "other",
    [
        "--max-depth 2",
        "--focal 61",
        "--depth-scale 999",
        "--axes ros",
        "--normals",
        "--mirror",
        "--voxel 0.01",
        "--lut t.cube",
        "--mask m.png",
        "--poses moved.txt",
    ],
)
def test_a_file_made_with_other_options_is_kept_with_a_warning(frames, other, merge):
    write("t.cube", CUBE)
    write("moved.txt", "1 0 0 0 0 0 1\n" * 4)
    save("m.png", np.ones((48, 64), np.uint8))
    job = "r", "-o", "all.ply" if merge else "o", *CAMERA, *merge
    run(*job)
    before = {file: file.read_bytes() for file in Path().rglob("*.ply")}
    assert run(*job, "--skip-existing", *other.split()).said.count("other options") == 1
    assert {file: file.read_bytes() for file in Path().rglob("*.ply")} == before
    assert "warning" not in run(*job, "--skip-existing", "-j", 1, "--pipeline", "staged").said


def test_a_calibration_that_came_later_is_another_option(frames):
    run("r", "-o", "o")
    write("r/camera.txt", "50 0 31.5\n0 50 23.5\n0 0 1\n")
    assert "other options" in run("r", "-o", "o", "--skip-existing").said


def test_an_array_keeps_numpys_header_and_its_options_beside_it(frames):
    run("r/depth/0.png", "-o", "a.npy")
    np.save("b.npy", np.load("a.npy"))
    assert Path("a.npy").read_bytes() == Path("b.npy").read_bytes()
    assert (
        "other options" in run("r/depth/0.png", "-o", "b.npy", "--skip-existing", "--normals").said
    )
    try:
        os.setxattr("b.npy", "user.test", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert (
        "other options" in run("r/depth/0.png", "-o", "a.npy", "--skip-existing", "--mirror").said
    )


@pytest.mark.parametrize("name", ["all.ply", "all.pcd", "all.npy"])
@pytest.mark.parametrize("thinned", [(), ("--voxel", 0.01)])
def test_a_merge_with_a_failed_frame_is_not_done_and_replaces_no_whole_one(frames, name, thinned):
    job = "r", "--merge", "-o", name, *CAMERA, *thinned
    good = Path("r/depth/1.png").read_bytes()
    os.truncate("r/depth/1.png", 100)
    run(*job, status=1)
    partial = Path(name).read_bytes()
    assert not name.endswith("npy") or len(np.load(name)) > 0
    Path(name).unlink()
    Path(name).write_bytes(partial)  # as a copy, without extended attributes
    run(*job, "--skip-existing", status=1)

    Path("r/depth/1.png").write_bytes(good)
    assert "lacks frames" in run(*job, "--skip-existing").said
    whole = Path(name).read_bytes()
    assert len(whole) > len(partial) and "already there" in run(*job, "--skip-existing").said
    os.truncate("r/depth/1.png", 100)
    assert "old file is kept" in run(*job, status=1).said and Path(name).read_bytes() == whole


@pytest.mark.parametrize("lack", ["pose", "frame", "shard"])
def test_a_merge_is_made_again_once_there_are_more_frames_for_it(frames, lack):
    job = "r", "--merge", "-o", "all.ply", "--skip-existing", *CAMERA
    missing = {"pose": "r/pose/2.txt", "frame": "r/depth/2.png"}.get(lack)
    if missing:
        os.rename(missing, "aside")
        run(*job)
        assert "already there" in run(*job).said
        os.rename("aside", missing)
    else:
        assert "only the frames of shard 0/2" in run(*job, "--shard", "0/2").said
        assert "other options" in run(*job, "--shard", "1/2").said
    run(*job)
    assert len(read_ply("all.ply").points) == has_reading(np.array(frames)).sum()


def test_what_is_whole_in_its_own_right_is_not_made_again(frames):
    run("r", "--merge", "--frames", ":2", "--voxel", 0.1, "-o", "part.ply")
    run("r", "--merge", "--shard", "1/3", "-o", "shard.ply")
    write("notes.txt", "precious")
    write("other.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n1")
    for name, *more in [
        ["part.ply"],
        ["shard.ply", "--shard", "0/3"],
        ["notes.txt"],
        ["other.ply"],
    ]:
        before = Path(name).read_bytes()
        assert "is kept" in run("r", "--merge", "-o", name, "--skip-existing", *more).said
        assert Path(name).read_bytes() == before


def test_a_run_that_does_nothing_says_so(frames):
    assert "nothing was done" in run("--list", "-", "-o", "o", input=b"").said
    assert "nothing was done" in run("r/depth/0.png", "--shard", "1/2", "-o", "x.ply").said
    for job in [("r/depth/0.png",), ("r", "--merge")]:
        run(*job, "-o", "x.ply")
        assert "--preview" in run(*job, "-o", "x.ply", "--skip-existing", "--preview", "p.png").said


def test_a_stale_cloud_is_named(frames):
    run("r", "-o", "o", "--poses", "r/pose")
    save("r/depth/1.png", np.zeros((48, 64), np.uint16))
    os.remove("r/pose/2.txt")
    os.remove("r/rgb/3.png")
    said = run("r", "-o", "o", "--poses", "r/pose").said
    assert "the old o/1.ply still stands" in said and "gave none now: 2" in said
    assert "unpaired now, the first o/3.ply" in said
    assert "the old o/1.ply still stands" in run("r/depth/1.png", "-o", "o/1.ply", status=1).said
    merge = "r", "--merge", "--max-depth", 0.1, "-o", "o/1.ply"
    assert "the old o/1.ply still stands" in run(*merge, status=1).said
