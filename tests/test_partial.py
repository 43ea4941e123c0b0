"""A partial result is marked so, gives status 1, and never replaces a complete file."""

import os
import subprocess
from pathlib import Path

import pytest

import images
import reference
import tiny
import walks
from clouds import STYLES, is_marked_partial
from images import save
from test_guard import harmless
from tool import command, fault, read_ply, run, statuses, write

FLAWS = ["failed", "cut", "unposed", "lost"]
FUSE = "--fuse", "--voxel", 0.1
TRACK = "--track", "--voxel", 0.04
PREVIEW = "--preview-size", "16x16", "--preview"
BESIDE = [(*PREVIEW, "p.png"), ("--save-poses", "poses")]
NEAR_WALL = tiny.BLANK + 400


def record(flaw):
    """Returns the arguments for three sound frames, and for those of which the last is flawed."""
    frames = tiny.record(3, "good")
    tiny.record(3, "bad")
    if flaw == "cut":
        content = Path(tiny.sens("good.sens", frames)).read_bytes()
        return ["good.sens"], [images.put("bad.sens", content[:-1000])]
    if flaw == "failed":
        os.truncate("bad/depth/2.png", 100)
    elif flaw == "unposed":
        os.remove("bad/pose/2.txt")
    else:
        save("bad/depth/2.png", NEAR_WALL)
    return [[name, *TRACK * (flaw == "lost")] for name in ("good", "bad")]


def assert_only_replaces_partial_files(good, bad, name):
    assert run(*bad, "-q", status=1).said and is_partial(name)
    assert run(*good, "-q").said == "" and not is_partial(name)
    harmless(*bad, "-q", naming=f"{name}: the old file is kept")


def is_partial(name):
    if name == "poses":
        return Path(name).read_text().endswith("\n# partial\n")
    return is_marked_partial(name)


@pytest.mark.parametrize("style", STYLES, ids=" ".join)
def test_a_partial_merge_in_every_format(style):
    name = f"all.{style[0]}"
    good, bad = ([*source, "--merge", "-o", name, *style[1:]] for source in record("failed"))
    assert_only_replaces_partial_files(good, bad, name)


@pytest.mark.parametrize(
    "flaw, output",
    [
        ("failed", ("--merge", "-o", os.devnull, "--save-poses", "poses")),
        ("cut", (*FUSE, "-o", "all.glb")),
        ("cut", ("--merge", *PREVIEW, "p.png")),
        ("unposed", ("--merge", "--voxel", 0.1, "-o", "all.npy")),
        ("unposed", ("--save-poses", "poses")),
        ("lost", ("-o", "all.stl")),
        ("lost", ("--save-poses", "poses")),
    ],
    ids=lambda value: value if isinstance(value, str) else value[-1],
)
def test_any_flaw_makes_any_output_partial(flaw, output):
    good, bad = ([*source, *output] for source in record(flaw))
    assert_only_replaces_partial_files(good, bad, output[-1])


@pytest.mark.parametrize("output", [("-o", "all.ply"), *BESIDE], ids=lambda output: output[-1])
def test_a_partial_result_replaces_an_earlier_partial_one(output):
    _, bad = record("unposed")
    job = *bad, "--merge", "-o", "all.ply", *output
    run(*job, "--frames", "1:", status=1)
    old = Path(output[-1]).read_bytes()
    run(*job, status=1)
    assert Path(output[-1]).read_bytes() != old
    reference.assert_near(read_ply("all.ply").points, tiny.in_world(tiny.frames(2)))


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_recordings_folder_gets_the_right_clouds_and_status_1(flaw):
    _, bad = record(flaw)
    poses = ["--poses", "bad/pose"] * (flaw == "unposed")
    for resume in [], ["--skip-existing"]:
        assert run(*bad, *poses, "-o", "o", "-q", *resume, status=1).said
        assert len(os.listdir("o")) == 2 and not any(map(is_marked_partial, Path("o").iterdir()))


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_partial_merge_never_counts_as_done(flaw):
    _, bad = record(flaw)
    for _ in range(2):
        assert run(*bad, "--merge", "-o", "all.ply", "--skip-existing", "-q", status=1).said
    assert is_marked_partial("all.ply")


def test_the_whole_frames_of_a_cut_container_can_be_accepted():
    _, bad = record("cut")
    assert "--frames :2" in run(*bad, "--merge", "-o", "all.ply", status=1).said
    run(*bad, "--merge", "--frames", ":2", "-o", "all.ply")
    reference.assert_near(read_ply("all.ply").points, tiny.in_world(tiny.frames(2)))
    assert not is_marked_partial("all.ply")


@pytest.mark.parametrize("flaw", ["unposed", "lost"])
def test_a_tenth_of_the_frames_may_lack_a_place(flaw):
    tiny.record(10)
    os.remove("r/pose/4.txt") if flaw == "unposed" else save("r/depth/4.png", NEAR_WALL)
    job = "r", "--merge", *TRACK * (flaw == "lost")
    assert statuses(*job, "-o", "ten.ply").count("ok") == 9 and not is_marked_partial("ten.ply")
    assert statuses(*job, "-o", "nine.ply", "--frames", ":9", status=1).count("ok") == 8
    assert is_marked_partial("nine.ply")


def test_blank_frames_are_not_lost_ones():
    tiny.record(5)
    for number in 0, 3:
        save(f"r/depth/{number}.png", tiny.BLANK)
    found, _ = walks.track(*TRACK, "--fuse", "-o", "all.ply", camera=())
    assert list(found) == [1, 2, 4] and not is_marked_partial("all.ply") and not is_partial("found")


def test_blank_frames_without_a_pose_are_no_loss():
    tiny.record(3)
    save("r/depth/1.png", tiny.BLANK)
    os.remove("r/pose/1.txt")
    run("r", "--merge", "-o", "all.ply")
    assert not is_marked_partial("all.ply")


def test_one_complete_file_keeps_all_outputs_as_they_were():
    good, bad = record("unposed")
    for kept in ("-o", "a.ply"), (*PREVIEW, "a.png"), ("--save-poses", "a.txt"):
        run(*good, "--merge", "-o", os.devnull, *kept)
        others = "-o", "b.ply", *PREVIEW, "b.png", "--save-poses", "b.txt"
        harmless(*bad, "--merge", *others, *kept, naming=f"{kept[-1]}: the old file is kept")


def test_a_partial_scene_keeps_another_programs_file_but_not_a_cut_one():
    good, bad = record("unposed")
    write("x.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    harmless(*bad, "--merge", "-o", "x.obj", naming="the old file is kept")
    images.put("x.ply", run(*good, "--merge").stdout[:-1])
    run(*bad, "--merge", "-o", "x.ply", status=1)
    assert is_marked_partial("x.ply")


def test_partial_poses_still_place_their_frames():
    _, bad = record("unposed")
    run(*bad, "--save-poses", "poses", status=1)
    merged = run("good", "--merge", "--poses", "poses", "--frames", ":2").stdout
    reference.assert_near(read_ply(merged).points, tiny.in_world(tiny.frames(2)))


def test_one_flawed_recording_of_a_tree_is_partial_alone():
    record("unposed")
    tiny.record(10, "long")
    assert run("--recursive", "good", "bad", "long", "--merge", "-o", "o", "-q", status=1).said
    assert {file.name for file in Path("o").iterdir() if is_marked_partial(file)} == {"bad.ply"}


@pytest.mark.parametrize("style", [("ply",), ("npy",), ("stl", "--mesh")], ids=" ".join)
def test_a_shard_replaces_only_its_own_earlier_file(style):
    tiny.record(4)
    name = f"all.{style[0]}"
    job = "r", "--merge", "-o", name, *style[1:]
    run(*job, "--shard", "0/2")
    harmless(*job, "--shard", "1/2", naming="the old file is kept")
    if style[0] != "npy" or tiny.has_extended_attributes():
        run(*job, "--shard", "0/2")
    run(*job)
    harmless(*job, "--shard", "0/2", "--skip-existing", naming="the old file is kept")


def test_a_shard_of_another_count_is_another_shard():
    tiny.record(4)
    run("r", "--merge", "-o", "all.ply", "--shard", "0/2")
    harmless("r", "--merge", "-o", "all.ply", "--shard", "0/4", naming="the old file is kept")


@pytest.mark.parametrize("output", BESIDE, ids=["preview", "poses"])
def test_a_shard_replaces_only_its_own_preview_or_poses(output):
    tiny.record(4)
    job = "r", "--merge", "-o", os.devnull, *output
    for _ in range(2):
        run(*job, "--shard", "0/2")
    for other in ("1/2", "0/4"):
        harmless(*job, "--shard", other, naming="the old file is kept")
    run(*job)
    harmless(*job, "--shard", "1/2", naming="the old file is kept")


@pytest.mark.plain_build
def test_mesh_preview_and_poses_are_replaced_together_wherever_the_disk_fills():
    tiny.record(3)
    Path("o").mkdir()
    job = "r", *FUSE, "-o", "o/all.glb", *PREVIEW, "o/p.png", "--save-poses", "o/poses"
    run(*job, "--frames", ":1")
    old = tiny.files("o")
    for writes in range(99):
        done = subprocess.run(
            command(*job), env=os.environ | fault("quota", writes), capture_output=True
        )
        if done.returncode == 0:
            break
        assert done.returncode == 1 and b"No space left" in done.stderr and tiny.files("o") == old
    new = tiny.files("o")
    assert writes >= 3 and new.keys() == old.keys() and all(new[name] != old[name] for name in old)


@pytest.mark.plain_build
def test_a_tree_stops_on_a_full_disk():
    for name in "abc":
        tiny.record(1, f"t/{name}")
    job = "--recursive", "t", *FUSE, "-o", "o"
    said = run(*job, env=fault("quota"), status=1).said
    assert said.count("No space left") == 1 and "t/b" not in said and tiny.files("o") == {}
