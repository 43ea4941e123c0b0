"""--skip-existing keeps only the whole files that this run would write again."""

import os
from pathlib import Path

import numpy as np
import pytest

import tiny
from clouds import STYLES
from images import has_reading, save
from specimens import CUBE, rows
from test_guard import harmless
from tool import read_ply, run, statuses, write

CAMERA = "--focal", 60


@pytest.fixture
def frames():
    return [depth for _, depth, _ in tiny.record(4)]


def need_provenance(suffix):
    if suffix.endswith("npy") and not tiny.has_extended_attributes():
        pytest.skip("this file system has no extended attributes")


@pytest.mark.parametrize("style", [*STYLES, ("ply", "--mesh")], ids=" ".join)
def test_empty_and_cut_files_are_made_again(frames, style):
    need_provenance(style[0])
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


def assert_made_again(job, output, outcome):
    """Resuming gives what a fresh run gives, and then there is nothing left to do."""
    resumed = *job, "-o", f"resumed/{output}", "--skip-existing"
    Path("fresh").mkdir(exist_ok=True)
    assert statuses(*resumed) == outcome
    run(*job, "-o", f"fresh/{output}")
    assert tiny.files("resumed") == tiny.files("fresh")
    assert "ok" not in statuses(*resumed, "-j", 1)


def start(job, output):
    Path("resumed").mkdir()
    run(*job, "-o", f"resumed/{output}")


OTHER_OPTIONS = """--max-depth 2, --min-depth 1.5, --focal 61, --depth-scale 999, --axes ros,
--normals, --mirror, --stride 2, --voxel 0.01, --lut t.cube, --mask m.png, --labels m.png, --mesh,
--poses moved.txt, --units mm, --ascii, --sample 99, --crop -1:1:-1:1:0:9, --rgb-norm, --smooth,
--edge-filter, --transform one.txt, --distortion 0.1:0:0:0, --camera kinect --as-given"""


@pytest.mark.parametrize("merge", [(), ("--merge",)], ids=["folder", "merge"])
def test_a_file_made_with_other_options_is_made_again(merge):
    tiny.record(1)
    write("t.cube", CUBE)
    write("moved.txt", "1 0 0 0 0 0 1\n")
    write("one.txt", "0 1 0 0 0 0 1\n")
    save("m.png", np.ones((60, 80), np.uint8))
    job = "r", "-o", "o/0.ply" if merge else "o", *merge
    Path("o").mkdir()
    run(*job)
    plain = Path("o/0.ply").read_bytes()
    for other in OTHER_OPTIONS.split(","):
        Path("o/0.ply").write_bytes(plain)
        assert statuses(*job, "--skip-existing", *other.replace(":", ",").split()) == ["ok"], other
    Path("o/0.ply").write_bytes(plain)
    assert "already there" in run(*job, "--skip-existing", "-j", 1, "--pipeline", "staged").said


def test_a_mesh_at_another_voxel_size_is_fused_again(frames):
    start(("r", "--voxel", 0.1), "all.glb")
    assert_made_again(("r", "--voxel", 0.2), "all.glb", ["ok"] * 4)


def change_frame(frames, what):
    """The third of them. Its file is made to look older than any cloud."""
    changed = list(frames[2])
    index = ["pose", "depth", "rgb"].index(what)
    changed[index] = tiny.frame(3)[index]
    name = f"r/{what}/2.txt" if what == "pose" else f"r/{what}/2.png"
    write(name, rows(changed[0])) if what == "pose" else save(name, changed[index])
    tiny.sens("r.sens", [*frames[:2], changed, *frames[3:]])
    for path in name, "r.sens":
        os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("what", ["depth", "rgb", "pose"])
@pytest.mark.parametrize("source", ["r", "r.sens"])
@pytest.mark.parametrize("merge", [(), ("--merge",)], ids=["folder", "merge"])
def test_a_replaced_image_or_pose_makes_its_cloud_again(source, what, merge):
    frames = tiny.record(4)
    tiny.sens("r.sens", frames)
    job, output = (source, "--poses", "r/pose", *merge), "all.ply" if merge else "o"
    start(job, output)
    change_frame(frames, what)
    assert_made_again(job, output, ["ok"] * 4 if merge else ["skipped", "skipped", "ok", "skipped"])


@pytest.mark.parametrize("option", ["--mask", "--labels"])
def test_a_replaced_mask_or_label_image_makes_its_cloud_again(frames, option):
    for i in range(4):
        save(f"m/{i}.png", np.ones((60, 80), "u1"))
    start(("r", option, "m"), "o")
    save("m/3.png", np.eye(60, 80, dtype="u1"))
    assert_made_again(("r", option, "m"), "o", ["skipped"] * 3 + ["ok"])


@pytest.mark.parametrize("merge", [(), ("--fuse", "--voxel", 0.04)], ids=["folder", "fused"])
def test_a_replaced_image_makes_all_that_is_tracked_after_it_again(merge):
    frames = tiny.record(4)
    job, output = ("r", "--track", *merge), "all.ply" if merge else "o"
    start(job, output)
    change_frame(frames, "depth")
    assert_made_again(job, output, ["ok"] * 4 if merge else ["skipped", "skipped", "ok", "ok"])


def test_a_tracked_scene_is_made_again_if_its_frames_come_in_another_order(frames):
    lines = [f"r/depth/{i}.png\n" for i in range(4)]
    job = "--list", write("list", "".join(lines)), "--track", "--fuse", "--voxel", 0.04
    start(job, "all.ply")
    write("list", "".join(reversed(lines)))
    assert_made_again(job, "all.ply", ["ok"] * 4)


@pytest.mark.parametrize("style", STYLES[:6], ids=" ".join)
def test_an_unchanged_container_is_skipped_in_every_format(style):
    need_provenance(style[0])
    frames = tiny.frames(3)
    frames[1] = frames[1][0], tiny.BLANK, frames[1][2]
    job = tiny.sens("r.sens", frames), "--format", *style, "--skip-existing"
    for output in ("-o", "o"), ("--merge", "-o", "all"):
        run(*job, *output)
        assert "ok" not in statuses(*job, *output)


def test_an_unchanged_bag_is_skipped_and_a_changed_one_is_not():
    bags = pytest.importorskip("bags")
    for number, kind in enumerate(["bag lz4", "mcap zstd", "db3"]):
        messages, suffix = bags.capture(3), kind.split()[0]
        job = "-o", f"o{number}", "--skip-existing"
        run(bags.WRITERS[kind](f"a.{suffix}", messages), *job)
        assert statuses(f"a.{suffix}", *job) == ["skipped"] * 3
        messages[-1] = bags.image(bags.COLOR, messages[-1].time, bags.frames(1)[0][1], "rgb8")
        assert statuses(bags.WRITERS[kind](f"b.{suffix}", messages), *job) == [
            "skipped",
            "skipped",
            "ok",
        ]


def test_a_calibration_that_came_later_is_another_option(frames):
    run("r", "-o", "o")
    write("r/camera.txt", "50 0 39.5\n0 50 29.5\n0 0 1\n")
    assert statuses("r", "-o", "o", "--skip-existing") == ["ok"] * 4


def test_an_array_keeps_numpys_header_and_its_options_beside_it(frames):
    job = "r/depth/0.png", "--skip-existing", "-o"
    run(*job, "a.npy")
    np.save("b.npy", np.load("a.npy"))
    assert Path("a.npy").read_bytes() == Path("b.npy").read_bytes()
    assert statuses(*job, "b.npy") == ["ok"]
    need_provenance("npy")
    assert statuses(*job, "a.npy") + statuses(*job, "a.npy", "--mirror") == ["skipped", "ok"]


@pytest.mark.parametrize("name", ["all.ply", "all.pcd", "all.npy"])
@pytest.mark.parametrize("thinned", [(), ("--voxel", 0.01)])
def test_a_merge_with_a_failed_frame_is_not_done_and_replaces_no_whole_one(frames, name, thinned):
    need_provenance(name)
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


@pytest.mark.parametrize("lack", ["pose", "frame", "shard", "choice"])
def test_a_merge_is_made_again_once_there_are_more_frames_for_it(lack):
    frames = [depth for _, depth, _ in tiny.record(10)]
    job = "r", "--merge", "-o", "all.ply", "--skip-existing", *CAMERA
    missing = {"pose": "r/pose/2.txt", "frame": "r/depth/2.png"}.get(lack)
    part = {"shard": ("--shard", "0/2"), "choice": ("--frames", ":2")}.get(lack, ())
    if missing:
        os.rename(missing, "aside")
    run(*job, *part)
    assert "already there" in run(*job, *part).said
    if missing:
        os.rename("aside", missing)
    run(*job)
    assert len(read_ply("all.ply").points) == has_reading(np.array(frames)).sum()


def test_what_is_no_cloud_of_ours_is_neither_done_nor_made_again(frames):
    write("other.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n1")
    job = "r", "--merge", "--skip-existing", "-o"
    harmless(*job, write("notes.txt", "precious"), naming="is no cloud")
    harmless(*job, "other.ply", naming="another program")


def test_a_run_that_does_nothing_says_so(frames):
    assert "nothing was done" in run("--list", "-", "-o", "o", input=b"").said
    assert "nothing was done" in run("r/depth/0.png", "--shard", "1/2", "-o", "x.ply").said


@pytest.mark.parametrize(
    "job", ["r/depth/0.png --preview", "r --merge --preview", "r --merge --save-poses"]
)
def test_a_cloud_is_not_done_while_an_output_beside_it_is_missing(frames, job):
    run(*job.split()[:-1], "-o", "x.ply")
    resumed = *job.split(), "beside", "-o", "x.ply", "--skip-existing"
    assert "already there" not in run(*resumed).said and os.path.getsize("beside") > 0
    assert "already there" in run(*resumed).said
