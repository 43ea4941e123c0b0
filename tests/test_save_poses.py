"""--save-poses: what it writes, what reads that back, and what it leaves alone."""

from pathlib import Path

import numpy as np
import pytest

import reference
from specimens import rows
from tool import fault, read_ply, records, refused, run, statuses, write
from walks import CAMERA, HEIGHT, WIDTH, read_poses, record, save_frame, stroll, track

NAMES = {
    "numbers": ([f"cam2_{i + 7}" for i in range(5)], [7, 8, 9, 10, 11]),
    "from zero": (list("01234"), range(5)),
    "times": ([f"1700000000.{i * 33333:06}" for i in range(5)], 1.7e9 + np.arange(5) * 0.033333),
    "nanoseconds": (
        [1700000000 * 10**9 + i * 33333333 for i in range(5)],
        1.7e9 + np.arange(5) / 30,
    ),
    "numbers after a point": ([f"take1.{i:06}" for i in range(5)], 1 + np.arange(5) * 1e-6),
    "numbers too long to hold": ([f"{i + 1}{'0' * 230}" for i in range(5)], range(5)),
    "words": (list("abcde"), range(5)),
}


@pytest.mark.parametrize("kind", NAMES)
def test_poses_read_back_to_the_same_scene_without_the_lost_frames(kind):
    names, labels = NAMES[kind]
    record(stroll(5), has_color=False, names=names)
    for lost in (2, 4):
        save_frame(names[lost], np.full((HEIGHT, WIDTH), 0.4))
    found, _ = track("--fuse", "-o", "tracked.ply", status=1)
    assert np.allclose(list(found), np.take(labels, [0, 1, 3]), 0, 5e-7)
    again = "r", *CAMERA, "--poses", "found", "--fuse", "-o", "again.ply"
    assert statuses(*again, status=1) == ["ok", "ok", "skipped", "ok", "skipped"]
    plan = run("r", "--dry-run").stdout
    assert statuses("--list", "-", *again[1:], input=plan, status=1)[2::2] == ["skipped"] * 2
    tracked, read_back = read_ply("tracked.ply"), read_ply("again.ply")
    assert (tracked.faces == read_back.faces).all()
    reference.assert_near(tracked.points, read_back.points)


def give_poses(poses):
    for i, pose in enumerate(poses):
        save_frame(i, np.ones((60, 80)))
        write(f"r/pose/{i}.txt", rows(pose))


def test_given_poses_are_exported_whatever_their_turn():
    random = np.random.default_rng(0)
    turns = [*np.eye(4), *random.normal(size=(20, 4))]
    given = [reference.pose_of(random.normal(size=3) * 1e6, turn) for turn in turns]
    give_poses([*given, np.full((4, 4), np.nan)])
    assert (
        "found: poses from 24 frames; other frames: 1 without a pose"
        in run("r", "--save-poses", "found").said
    )
    assert np.allclose(list(read_poses().values()), given, 0, 1e-8)
    run("r", "--save-poses", "found", "--pose-direction", "w2c", "--frames", "1:6:2")
    assert list(read_poses()) == [1, 3, 5]
    assert np.allclose(list(read_poses().values()), np.linalg.inv(given[1:6:2]), 0, 1e-8)


def test_the_poses_of_a_merge_give_that_merge_again():
    give_poses(stroll(3))
    first = run("r", "--merge", "--save-poses", "found").stdout
    assert records(run("r", "--merge", "--poses", "found").stdout) == records(first)
    assert run("r", "--save-poses", "-").stdout == Path("found").read_bytes()


def test_saved_poses_go_to_no_other_frames():
    give_poses(stroll(4))
    run("r", "--save-poses", "found", "--frames", "0:2")
    write("list", "r/depth/2.png\nr/depth/3.png\n")
    job = "--list", "list", "--poses", "found", "--merge", "-o", "m.ply"
    assert statuses(*job, status=1) == ["skipped"] * 2


def test_names_on_a_pipe_must_tell_the_frames_apart():
    record(stroll(2), has_color=False, names=["v1.2_0000", "v1.2_0001"])
    job = "--list", "-", *CAMERA, "--track", "--save-poses", "found"
    refused(*job, input=run("r", "--dry-run").stdout, naming=["v1.2_0001", "not a pipe"])


def test_the_camera_is_named_whichever_thread_had_a_damaged_frame():
    record(stroll(4), has_color=False)
    for name in 0, 2:
        write(f"r/depth/{name}.png", "no image")
    for _ in range(5):
        assert "camera --intrinsics (f 215" in track("-j", 4, status=1)[1]


def test_poses_that_lack_failed_frames_replace_none():
    record(stroll(3), has_color=False)
    track()
    write("r/depth/1.png", "no image")
    found, said = track(status=1)
    assert len(found) == 3 and "found: the old file is kept" in said


@pytest.mark.parametrize("victim", ["r/depth/0.png", "r/pose/1.txt", "r/groundtruth.txt", "c.ply"])
@pytest.mark.parametrize("options", [(), ("--track",)])
def test_only_its_own_earlier_file_is_replaced(victim, options):
    give_poses(stroll(2))
    write("r/groundtruth.txt", "0 0 0 0 0 0 0 1\n")
    run("r/depth/0.png", "-o", "c.ply")
    before = Path(victim).read_bytes()
    refused("r", "--save-poses", victim, *options, naming=[victim, "another file"])
    assert Path(victim).read_bytes() == before


def test_the_poses_that_are_read_are_not_replaced():
    give_poses(stroll(2))
    run("r", "--save-poses", "found")
    refused("r", "--poses", "found", "--save-poses", "found", naming="also an input")


@pytest.mark.parametrize(
    "options, naming",
    [
        (("--save-poses", "x", "--merge", "-o", "x"), "a file each"),
        (("--save-poses", "-", "--merge"), "standard output"),
        (("--save-poses", "-", "--json"), "standard output"),
        (("--save-poses", "x", "-o", "clouds"), "use no poses"),
        (("--save-poses", "x", "--dump-stages", "stages"), "--dump-stages"),
    ],
)
def test_usage_errors(options, naming):
    give_poses(stroll(2))
    refused("r", *options, naming=naming, status=2)


def test_without_poses_it_points_to_tracking():
    save_frame(0, np.ones((4, 4)))
    refused("r", "--save-poses", "found", naming=["no poses", "--track"])


def test_mirrored_poses_are_refused():
    give_poses([np.diag([1, 1, -1, 1])] * 2)
    refused("r", "--save-poses", "found", naming=["found: ", "mirror"])


@pytest.mark.plain_build
def test_a_run_that_stops_leaves_the_old_file():
    give_poses(stroll(3))
    run("r", "--save-poses", "found", "--frames", "0:1")
    job = "r", "--merge", "-o", "m.ply", "-j", 1, "--save-poses", "found"
    refused(*job, naming="launch", env=fault("launch", 4))
    assert list(read_poses()) == [0]


def test_a_full_disk_is_reported():
    give_poses(stroll(3))
    refused("r", "--save-poses", "/dev/full", naming=["/dev/full", "space"])
