"""--track, against exact paths and real ones."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import reference
from bench.trajectory import captured_places, rms_after_alignment
from raycast import Box, Sphere, cast, make_pose, pinhole_rays
from test_cameras import opencv_grid
from tool import fault, listed, read_ply, refused, run, statuses, write
from walks import (
    CAMERA,
    FOCAL,
    HEIGHT,
    INTRINSICS,
    RAYS,
    ROOM,
    WALL,
    WIDTH,
    assert_follows,
    assert_on_surface,
    read_poses,
    record,
    save_frame,
    sense,
    stroll,
    track,
)

FUSE = "--fuse", "-o", "scene.ply"
BLANK, BLACK = np.zeros((HEIGHT, WIDTH)), np.zeros((HEIGHT, WIDTH, 3))


def positions(poses):
    return np.array([pose[:3, 3] for pose in poses])


def scene_points():
    return read_ply("scene.ply").points


@pytest.mark.parametrize("has_color", [True, False])
@pytest.mark.plain_build
def test_a_stroll_becomes_the_room(has_color, kernel_style):
    truth = stroll(16, 2)
    record(truth, has_color=has_color)
    found, said = track(*FUSE)
    assert list(found) == list(range(16)) and (found[0] == np.eye(4)).all()
    assert_follows(found, truth)
    assert_on_surface(scene_points(), ROOM, truth[0])
    assert "tracked 16 of 16 frames;" in said and "warning" not in said


@pytest.mark.plain_build
@pytest.mark.parametrize("width, height, fy_sign", [(640, 480, 1), (1280, 720, 1), (193, 257, -1)])
def test_any_size_of_image(width, height, fy_sign):
    intrinsics = 0.8 * width, 0.81 * width * fy_sign, 0.48 * width, 0.51 * height
    truth = stroll(4, 2)
    record(truth, rays=pinhole_rays(width, height, intrinsics))
    found, _ = track(camera=("--intrinsics", listed(intrinsics), "--depth-scale", 1000))
    assert len(found) == 4
    assert_follows(found, truth)


@pytest.mark.plain_build
def test_through_a_lens(kernel_style):
    lens, truth = (-0.25, 0.06, 0.004, -0.003), stroll(8, 2)
    record(truth, rays=opencv_grid(np.ones((HEIGHT, WIDTH)), INTRINSICS, lens))
    found, _ = track("--distortion", listed(lens), *FUSE)
    assert len(found) == 8
    assert_follows(found, truth)
    assert_on_surface(scene_points(), ROOM, truth[0])


def along_the_wall(frames):
    return [make_pose((0.003 * i * i, 0.01 * i, 1)) for i in range(frames)]


@pytest.mark.plain_build
def test_colour_holds_the_camera_on_a_flat_wall():
    truth = along_the_wall(10)
    record(truth, [WALL])
    found, said = track()
    assert len(found) == 10 and "warning" not in said
    assert_follows(found, truth)


@pytest.mark.parametrize("has_color", [True, False])
def test_along_a_bare_wall_nothing_measures_a_pose(has_color):
    record(along_the_wall(10), [WALL], has_color, is_patterned=False)
    found, said = track(*FUSE, status=1)
    assert list(found) == [0] and "r/depth/1.png: its view is too plain" in said
    assert abs(scene_points()[:, 2] - 1.2).max() < 0.01


@pytest.mark.plain_build
def test_a_kinects_steps_of_depth_on_a_bare_wall_are_no_evidence():
    for i in range(20):
        disparity = np.random.default_rng(i).normal(BLANK + 348 / 1.2, 0.3).round()
        save_frame(i, 348 / disparity)
    assert list(track(status=1)[0]) == [0]


@pytest.mark.plain_build
def test_one_frame_that_is_too_deep_spoils_only_itself():
    pose = stroll(1)[0]
    for i in range(7):
        depth, color = sense(ROOM, pose, i)
        save_frame(i, depth + 0.017 * (i == 3), color)
    found, _ = track(status=(0, 1))
    found.pop(3, None)
    assert len(found) == 6
    assert_follows(found, [pose] * 7, 0.005, 0.1)


@pytest.mark.plain_build
def test_circling_a_ball_that_only_its_pattern_shows_turning():
    truth = [make_pose((0, 0, 0), 3 * i, 30) for i in range(20)]
    for pose in truth:
        pose[:3, 3] = -1.2 * pose[:3, 2]
    record(truth, [Sphere((0, 0, 0), 0.3, (220, 200, 180))])
    found, _ = track()
    assert len(found) == 20
    assert_follows(found, truth, 0.04, 2)  # a voxel on the ball


@pytest.mark.plain_build
def test_a_camera_at_rest_does_not_shake_though_its_picture_is_grainy():
    pose, random = stroll(1)[0], np.random.default_rng(0)
    for i in range(12):
        depth, color = sense([WALL], pose, i)
        save_frame(i, depth, random.normal(color, 15))
    found, _ = track()
    assert_follows(found, [pose] * 12)
    assert np.linalg.norm(np.diff(positions(found.values()), axis=0), axis=1).max() < 0.0025


@pytest.mark.plain_build
def test_exposure_may_change():
    truth = along_the_wall(10)
    for i, pose in enumerate(truth):
        depth, color = sense([WALL], pose, i)
        save_frame(i, depth, color * (1 if i < 5 else 0.6))
    found, _ = track()
    assert len(found) == 10
    assert_follows(found, truth)


@pytest.mark.plain_build
def test_colour_that_does_not_line_up_leaves_the_path_to_depth():
    truth = stroll(16, 2)
    for i, pose in enumerate(truth):
        other_camera = RAYS * (1.12, 1.12, 1) + (0.05, 0.04, 0)
        save_frame(i, sense(ROOM, pose, i)[0], sense(ROOM, pose, i, other_camera)[1])
    found, _ = track()
    assert len(found) == 16
    assert_follows(found, truth, degrees=0.5)


def spoilt_frames():
    random = np.random.default_rng(0)
    return {
        "blank": (BLANK, BLACK),
        "a hand on the lens": sense([Sphere((0, 0, 0.7), 0.4, (90, 50, 40))], np.eye(4), 0),
        "noise": (random.uniform(0.5, 4, BLANK.shape), random.uniform(0, 255, BLACK.shape)),
        "another view": sense(ROOM, make_pose((0, 0, 0), 150, 20), 0),
    }


@pytest.mark.parametrize("has_color", [True, pytest.param(False, marks=pytest.mark.plain_build)])
@pytest.mark.parametrize("kind", spoilt_frames())
def test_spoilt_frames_are_skipped_and_not_fused(kind, has_color):
    truth, (depth, color) = stroll(12), spoilt_frames()[kind]
    record(truth, has_color=has_color)
    for i in (4, 5, 9):
        save_frame(i, depth, color if has_color else None)
    status = 0 if kind == "blank" else 1  # only frames with depth count as missing
    done = run("r", *CAMERA, "--track", "--save-poses", "found", *FUSE, "--json", status=status)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [i for i, line in enumerate(lines) if line["status"] != "ok"] == [4, 5, 9]
    assert lines[4]["status"] == "skipped" and lines[4]["points"] == 0
    assert lines[4]["error"].startswith("r/depth/4.png: it ")
    assert "tracked 9 of 12 frames, lost at 4-5, 9;" in done.said
    assert ("tracking lost 3 of 12 frames" in done.said) == bool(status)
    assert ("marked as partial" in done.said) == bool(status)
    assert set(read_poses()) == set(range(12)) - {4, 5, 9}
    assert_follows(read_poses(), truth)
    assert_on_surface(scene_points(), ROOM, truth[0])


@pytest.mark.parametrize("kind", ["blank", "noise", "a hand on the lens"])
def test_the_world_is_the_first_frame_that_is_placed(kind):
    truth = stroll(5)
    record(truth)
    save_frame(0, *spoilt_frames()[kind])
    found, _ = track(status=0 if kind == "blank" else 1)
    assert list(found) == [1, 2, 3, 4]
    assert_follows(found, truth)


@pytest.mark.parametrize("has_color", [True, pytest.param(False, marks=pytest.mark.plain_build)])
def test_after_a_jump_it_resumes_at_a_view_that_it_has_seen(has_color, kernel_style):
    outward = [make_pose((0.01 * i, 0, 0), 4 * i - 25, 12) for i in range(16)]
    unseen = [make_pose((0, 0, 0), 150 + i, 20) for i in range(6)]
    back = [make_pose((0.05, -0.03, 0.04), i - 20, 8) for i in range(3)]
    truth = outward + unseen + back
    record(truth, has_color=has_color)
    found, said = track(*FUSE, status=1)
    assert "tracked 19 of 25 frames, lost at 16-21;" in said
    assert_follows(found, truth)
    assert_on_surface(scene_points(), ROOM, truth[0])


@pytest.mark.parametrize("has_color", [True, False])
@pytest.mark.plain_build
def test_a_person_walking_through_moves_nothing_and_leaves_nothing(has_color):
    truth = stroll(24, 0.5)
    for i, pose in enumerate(truth):
        x = 0.06 * i - 1.05  # from outside the view, and still in it at the end
        person = [
            Box((x - 0.2, -0.2, 0.9), (x + 0.2, 0.8, 1.1), (200, 40, 40)),
            Sphere((x, -0.3, 1), 0.12, (220, 170, 140)),
        ]
        depth, color = sense(ROOM + person, pose, i)
        save_frame(i, depth, color if has_color else None)
    assert (cast(ROOM + person, RAYS, pose).shapes >= len(ROOM)).mean() > 0.25
    found, _ = track(*FUSE)
    assert len(found) == 24
    assert_follows(found, truth)
    assert_on_surface(scene_points(), ROOM, truth[0])


@pytest.mark.threaded
def test_the_bytes_do_not_depend_on_jobs():
    record(stroll(10))
    save_frame(3, BLANK, BLACK)
    write("r/depth/6.png", "no image")
    results = set()
    for jobs in "125":
        Path("found").unlink(missing_ok=True)
        _, said = track("--fuse", "-o", f"{jobs}.ply", "-j", jobs, status=1)
        assert "tracked 8 of 10 frames, lost at 3;" in said
        results.add((Path("found").read_bytes(), Path(f"{jobs}.ply").read_bytes()))
    assert len(results) == 1


@pytest.mark.threaded
def test_every_kind_of_output_gets_the_same_poses():
    truth = stroll(4, 2)
    record(truth)
    write("r/groundtruth.txt", "not read\n")
    track()
    alone = Path("found").read_bytes()
    for options in FUSE, ("--merge", "-o", "m.ply"), ("--merge", "--voxel", 0.05, "-o", "v.ply"):
        track(*options)
        assert Path("found").read_bytes() == alone
    track("-o", "clouds", "-j", 3)
    assert Path("found").read_bytes() == alone
    clouds = [read_ply(f"clouds/{i}.ply").points for i in range(4)]
    assert (read_ply("m.ply").points == np.concatenate(clouds)).all()
    own = reference.points(cv2.imread("r/depth/3.png", cv2.IMREAD_UNCHANGED), INTRINSICS)
    assert abs(reference.moved(clouds[3], truth[0]) - reference.moved(own, truth[3])).max() < 0.02


def test_axes_turn_the_scene_and_not_the_poses():
    truth = stroll(6, 2)
    record(truth)
    assert_follows(track(*FUSE, "--axes", "opengl")[0], truth)
    assert_on_surface(scene_points() * (1, -1, -1), ROOM, truth[0])


def test_a_resumed_job_tracks_the_frames_that_it_keeps():
    record(stroll(4, 2))
    job = "r", *CAMERA, "--track", "-o", "clouds", "--skip-existing"
    run(*job)
    last = Path("clouds/3.ply").read_bytes()
    Path("clouds/3.ply").unlink()
    assert statuses(*job) == ["skipped"] * 3 + ["ok"]
    assert Path("clouds/3.ply").read_bytes() == last
    assert "options, cameras or poses" in run(*job[:-4], *job[-3:]).said


def test_a_scene_with_lost_frames_counts_as_done():
    record(stroll(3))
    save_frame(1, BLANK, BLACK)
    track(*FUSE)
    assert "already there, so no poses are saved" in track(*FUSE, "--skip-existing")[1]


def test_a_list_on_a_pipe_is_tracked():
    truth = stroll(4, 2)
    record(truth)
    lines = "".join(f"r/depth/{i}.png\tr/rgb/{i}.ppm\n" for i in range(4)).encode()
    run("--list", "-", *CAMERA, "--track", "--save-poses", "found", input=lines)
    assert len(read_poses()) == 4
    assert_follows(read_poses(), truth)


def test_a_recording_without_a_surface_fails_and_writes_nothing():
    for i in range(2):
        save_frame(i, BLANK)
    run("r", *CAMERA, "--track", "--save-poses", "found", *FUSE, status=1)
    assert [path.name for path in Path().iterdir()] == ["r"]


def test_the_size_of_the_scene_needs_no_option():
    truth = stroll(4, 2)
    record(truth)
    for scale in 2, 50000:
        found, _ = track(camera=("--focal", FOCAL, "--depth-scale", scale))
        for pose in found.values():
            pose[:3, 3] *= scale / 1000
        assert len(found) == 4
        assert_follows(found, truth)


def test_too_few_pixels_are_refused():
    record(stroll(1))
    job = "r/depth/0.png", *CAMERA, "--track", "--stride", 13, "-o", "x.ply"
    refused(*job, naming=["0.png: 20x15 pixels", "--stride"])


@pytest.mark.parametrize(
    "options, naming",
    [
        (("--shard", "0/2"), "--shard"),
        (("--pose-axes", "opengl"), "given poses"),
    ],
)
def test_what_contradicts_tracking_is_a_usage_error(options, naming):
    Path("r").mkdir()
    refused("r", "--track", *FUSE, *options, naming=["--track", naming], status=2)


@pytest.mark.plain_build
def test_a_recording_too_long_for_the_device_says_what_to_do():
    record([make_pose((0, 0, 0), 50 * i, 20) for i in range(24)])
    job = "r", *CAMERA, "--track", "--save-poses", "found"
    refused(*job, naming=["outgrows", "--frames"], env=fault("small"))


@pytest.mark.plain_build
@pytest.mark.parametrize("call", ["launch", "allocate"])
def test_a_device_that_fails_leaves_a_message_and_no_file(call):
    record(stroll(3))
    for after in range(8, 40, 5):
        job = "r", *CAMERA, "--track", "--save-poses", "found", *FUSE, "-j", 2
        assert "rgbd2ply: " in run(*job, status=1, env=fault(call, after)).said
        assert not Path("scene.ply").exists()


@pytest.mark.plain_build
def test_quick_turns_against_motion_capture(data):
    run(data / "tum-fr1-rpy-420", "--track", "--save-poses", "found")
    found = read_poses()
    places = captured_places(data / "tum-fr1-rpy-420/groundtruth.txt", list(found))
    assert len(found) >= 0.99 * 420
    assert rms_after_alignment(positions(found.values()), places) < 0.021


@pytest.mark.plain_build
def test_a_real_kitchen_against_its_own_poses(data):
    run(data / "7scenes-300", "--track", "--save-poses", "found")
    truth = [np.loadtxt(data / f"7scenes-300/frame-{i:06}.pose.txt") for i in range(300)]
    assert rms_after_alignment(positions(read_poses().values()), positions(truth)) < 0.025


@pytest.mark.plain_build
def test_a_round_dish_does_not_set_a_resting_camera_turning(data):
    """In the pictures, the table's grain and knots stay where they are."""
    run(data / "realsense-dish", "--track", "--save-poses", "found")
    found = read_poses()
    assert len(found) == 50
    assert_follows(found, dict.fromkeys(found, np.eye(4)), 0.005, 1)  # half a voxel at the corners
    rolls = np.degrees([pose[1, 0] for pose in found.values()])
    assert abs(np.diff(rolls)).max() < 0.2
