"""Global registration: every frame that can be placed is placed, and none wrongly."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import reference
import scans
from bench.trajectory import rms_after_alignment
from raycast import Box, Plane, Sphere, make_pose
from scans import GREY, LOOKS, errors_of, furnished_room, orbit, pan, walls
from tool import read_ply, refused, run
from walks import distance_to, read_poses

Camera = partial(scans.Camera, 160, 120, 134)
ROOM = furnished_room()
slow = pytest.mark.plain_build
every_look = pytest.mark.parametrize("look", LOOKS)
without_pattern = pytest.mark.parametrize("look", ["plain", "depth alone"])


def track(*options, **how):
    done = run("r", "--track", "--save-poses", "found", *options, **how)
    return read_poses(), done.said


def assert_right(found, truth, metres=0.02, degrees=1):
    errors = errors_of(found, truth)
    assert errors[0].max() < metres and errors[1].max() < degrees


def ate(found, truth):
    places = [(pose[:3, 3], truth[int(i)][:3, 3]) for i, pose in found.items()]
    return rms_after_alignment(*np.swapaxes(places, 0, 1))


@slow
@every_look
def test_a_jump_and_a_return(look):
    poses = pan(12, 0, 5) + pan(19, 150, -5, (0.4, 0, 0.3)) + pan(6, 20, 3, (-0.3, 0, 0))
    Camera(**LOOKS[look]).film(ROOM, poses)
    found, _ = track()
    assert len(found) == len(poses)
    assert_right(found, poses)


@pytest.mark.parametrize("look", ["patterned", pytest.param("depth alone", marks=slow)])
def test_a_blocked_view(look, kernel_style):
    poses = pan(18, 0, 2.5)
    Camera(**LOOKS[look]).film(ROOM, poses[:4] + [None] * 10 + poses[14:])
    found, said = track()
    assert "tracked 8 of 18 frames, lost at 4-13" in said
    assert_right(found, poses)


@slow
@every_look
def test_photos_in_any_order(look):
    poses = [pan(20, 0, 18)[i] for i in np.random.default_rng(0).permutation(20)]
    scans.Camera(**LOOKS[look]).film(ROOM, poses)
    found, _ = track()
    assert len(found) >= 19
    assert_right(found, poses)


@slow
@every_look
def test_a_hand_at_the_start_spoils_nothing(look):
    poses = pan(24, 0, 1)
    hands = [
        [Sphere((pose @ (0.01 * (i % 3), 0.1, 0.4, 1))[:3], 0.16, GREY)]
        for i, pose in enumerate(poses[:8])
    ]
    scans.Camera(**LOOKS[look]).film(lambda i: ROOM + (hands[i] if i < 8 else []), poses)
    found, _ = track("--merge", "-o", "a.ply")
    assert len(found) == 24
    assert_right(found, poses, 0.05, 2.5)
    assert np.linalg.norm(read_ply("a.ply").points, axis=1).min() > 0.6


@slow
@without_pattern
def test_a_figure_on_a_plain_table_is_walked_round(look):
    poses = orbit(np.arange(120) * 3, 0.7, 40, (0, -0.08, 0))
    Camera(range=3, **LOOKS[look]).film(scans.figure_on_table(), poses)
    found, _ = track()
    assert len(found) == 120
    assert_right(found, poses, 0.1, 5)


@slow
def test_a_loop_of_fifty_metres_closes():
    scene, poses = scans.ring_walk(50, 0.125)
    Camera(grain=0.15, bend=0.01, exposure=0.2, range=5).film(scene, poses)
    found, _ = track()
    assert len(found) >= 0.99 * len(poses) and ate(found, poses) < 0.1
    assert np.linalg.norm(found[len(poses) - 1][:3, 3]) < 0.02


@slow
def test_a_long_lens_whose_noise_is_wider_than_its_pixels():
    poses = orbit(np.arange(6) * 2, 2, 30, (0, -0.1, 0))
    scans.Camera(640, 480, 4000, has_color=False, noise=0.0008).film(scans.figure_on_table(), poses)
    found, _ = track()
    assert len(found) == 6
    assert_right(found, poses)


@slow
@without_pattern
@pytest.mark.parametrize("step", [0, 0.05])
def test_a_bare_corridor_gives_no_poses(look, step):
    corridor = [
        Plane((0, 1.2, 0), (0, -1, 0), (120, 100, 80)),
        *walls((-0.9, -1.3, -99), (0.9, 9, 99)),
    ]
    poses = [make_pose((0, 0, step * i), 40 * step * np.sin(i / 4), 10) for i in range(20)]
    scans.Camera(range=4, bend=0.01, **LOOKS[look]).film(corridor, poses)
    found, said = track(status=1)
    assert len(found) <= 2 and "too plain to show how the camera moved" in said
    assert_right(found, poses, 0.1)


@slow
@pytest.mark.parametrize("frames, status", [(8, 0), (20, 1)])
def test_motion_bridges_only_a_short_stretch(frames, status):
    """Along a wall whose pattern fades for a while, as if the light had failed."""
    wall = [Plane((0, 0, 1.5), (0, 0, -1), GREY)]
    poses = [make_pose((0.01 * i, 0, 0)) for i in range(frames + 14)]
    Camera(grain=0.1).film(wall, poses[:8])
    Camera().film(wall, poses[8:-6], first=8)
    Camera(grain=0.1).film(wall, poses[-6:], first=frames + 8)
    found, _ = track(status=status)
    assert len(found) == (14 if status else len(poses))
    assert_right(found, poses, 0.05, 2)
    lines = "".join(f"r/depth/{i}.png\tr/rgb/{i}.ppm\n" for i in range(len(poses))).encode()
    run("--list", "-", "--track", "--save-poses", "piped", input=lines, status=1)
    assert max(read_poses("piped")) == len(poses) - 1


@without_pattern
def test_one_bare_corner_is_not_taken_for_another(look):
    poses = pan(6, 40, 0.5) + [None] * 8 + pan(5, 222, 0.5)
    Camera(**LOOKS[look]).film(walls((-2, -1.3, -1.6), (2, 1.2, 1.6)), poses)
    found, said = track("--fuse", "-o", "a.ply", status=1)
    assert list(found) == list(range(6))
    assert "r/depth/14.png: it shares nothing distinctive" in said and "marked as partial" in said


@slow
@without_pattern
def test_a_cut_to_a_corner_with_other_furniture_is_noticed(look):
    poses = [make_pose((0, 0, 0), 35 + 2 * i + 180 * (i >= 8), 20) for i in range(14)]
    Camera(**LOOKS[look]).film(ROOM, poses)
    assert list(track(status=1)[0]) == list(range(8))


@slow
@without_pattern
@pytest.mark.parametrize("step", [9, 24])
def test_one_side_of_a_plain_cabinet_is_not_taken_for_the_other(look, step):
    scene = [
        Plane((0, 0.45, 0), (0, -1, 0), (120, 100, 80)),
        Box((-0.4, -0.45, -0.25), (0.4, 0.45, 0.25), GREY),
    ]
    poses = orbit(np.arange(10, 370, step), 1.6, 25)
    Camera(range=4, **LOOKS[look]).film(scene, poses)
    found, _ = track(status=(0, 1))
    assert len(found) >= 3
    assert_right(found, poses, 0.1, 5)


def test_the_largest_piece_is_the_world_and_its_first_frame_the_origin():
    poses = pan(2, 180, 1) + pan(5, 0, 1)
    Camera(grain=0.12).film(ROOM, poses)
    found, said = track(status=1)
    assert list(found) == [2, 3, 4, 5, 6] and (found[2] == np.eye(4)).all()
    assert "tracked 5 of 7 frames, lost at 0-1" in said


def turning(camera, background, frames=14):
    """A fixed camera before a figure that turns by 9 degrees a frame."""
    fixed, *turned = orbit([0, *(9 * np.arange(frames))], 0.55, 25, (0, -0.09, 0))
    behind, behind_color = camera.sense(background, fixed, 0)
    for i, pose in enumerate(turned):
        depth, color = camera.sense(scans.figure_on_table()[1:], pose, i)
        shows = depth > 0
        camera.save(
            "r", i, np.where(shows, depth, behind), np.where(shows[..., None], color, behind_color)
        )
    return turned


@slow
def test_a_subject_that_turns_before_a_background_is_refused():
    turning(
        Camera(grain=0.03),
        [Plane((0, 0, 0.4), (0, 0, -1), GREY), Plane((0, 0, 0), (0, -1, 0), GREY)],
    )
    refused("r", "-o", "a.glb", naming=["turned", "--mask", "--max-depth", "--object"])
    assert not Path("a.glb").exists()
    assert "tracked 14 of 14" in run("r", "-o", "a.glb", "--as-given").said


@slow
def test_a_turning_subject_alone_in_the_depth_is_tracked():
    poses = turning(Camera(grain=0.03), [])
    found, _ = track()
    assert len(found) == 14
    assert_right(found, poses, 0.03, 3)


def assert_is_the_room(path, first_pose):
    distances = distance_to(ROOM, reference.moved(read_ply(path).points, first_pose))
    assert np.quantile(distances, 0.98) < 0.03
    return len(distances)


@pytest.mark.parametrize("options", [("--track", "--merge"), pytest.param(("--fuse",), marks=slow)])
def test_recordings_of_different_cameras_become_one_scene(options):
    first = Camera(grain=0.12).film(ROOM, pan(4, 0, 3), "monday")
    scans.Camera(200, 112, 120, grain=0.12).film(ROOM, pan(4, 30, 3, (0.3, 0, 0)), "tuesday")
    said = run("monday", "tuesday", *options, "-o", "both.ply").said
    assert "of 2 recordings" in said and "tracked 8 of 8 frames" in said
    run("monday", *options, "-o", "one.ply")
    assert assert_is_the_room("both.ply", first[0]) > 1.3 * assert_is_the_room("one.ply", first[0])


@slow
def test_a_recording_without_colour_may_come_first():
    first = scans.Camera(has_color=False).film(ROOM, pan(2, 0, 3), "monday")
    scans.Camera(grain=0.12).film(ROOM, pan(2, 15, 3), "tuesday")
    assert "tracked 4 of 4 frames" in run("monday", "tuesday", "--merge", "-o", "a.ply").said
    assert_is_the_room("a.ply", first[0])


def test_a_recording_that_fits_no_other_stays_out():
    Camera(grain=0.12).film(ROOM, pan(3, 0, 1), "monday")
    Camera(grain=0.09).film(furnished_room(1), pan(2, 90, 1), "tuesday")
    done = run("monday", "tuesday", "--merge", "-o", "a.ply", "--json", status=1)
    statuses = [json.loads(line)["status"] for line in done.stdout.splitlines()]
    assert (
        statuses == ["ok"] * 3 + ["skipped"] * 2 and "tuesday/depth/0.png: it shares" in done.said
    )


def test_a_recording_without_poses_is_tracked_for_a_scene():
    Camera(grain=0.12).film(ROOM, pan(3, 0, 2))
    assert "tracked 3 of 3 frames" in run("r", "-o", "a.glb").said
    run("r", "--track", "--fuse", "-o", "b.glb")
    assert Path("a.glb").read_bytes() == Path("b.glb").read_bytes()
    refused("r", "-o", "c.glb", "--pose-axes", "opengl", naming=["no poses found"])


@slow
def test_a_person_stays_out_of_a_merge_and_of_a_later_fusion():
    poses = pan(24, 0, 0.3)
    Camera(grain=0.12).film(
        lambda i: [*ROOM, Box((0.08 * i - 1.4, -0.4, 0.9), (0.08 * i - 1.1, 1, 1.1), GREY)], poses
    )
    assert "on moving objects" in track("--merge", "-o", "merged.ply")[1]
    run("r", "--poses", "found", "--fuse", "-o", "fused.ply")
    # The person makes a seventh of the mesh if kept. No frame saw through the last of it.
    for path, share in ("merged.ply", 0.001), ("fused.ply", 0.01):
        distances = distance_to(ROOM, reference.moved(read_ply(path).points, poses[0]))
        assert len(distances) > 20000 and (distances > 0.1).mean() < share


@pytest.mark.threaded
def test_the_poses_of_photos_do_not_depend_on_jobs():
    Camera(grain=0.12).film(ROOM, pan(5, 0, 22))
    texts = {run("r", "--track", "--save-poses", "-", "-j", jobs).stdout for jobs in (1, 4)}
    assert len(texts) == 1 and len(texts.pop().splitlines()) == 2 + 5


@slow
def test_a_piped_list_gets_the_poses_known_so_far():
    poses = Camera(grain=0.12).film(ROOM, pan(2, 0, 2) + pan(1, 180, 0) + pan(2, 25, 2))
    lines = "".join(f"r/depth/{i}.png\tr/rgb/{i}.ppm\n" for i in range(5)).encode()
    run("--list", "-", "--track", "-o", "out", "--save-poses", "found", input=lines, status=1)
    assert list(read_poses()) == [0, 1, 3, 4]
    assert_right(read_poses(), poses)


@slow
@pytest.mark.parametrize(
    "name, placed, metres", [("flat-keyframes", 215, 0.065), ("cushion", 14, 0.013)]
)
def test_real_photos_against_their_references(data, name, placed, metres):
    run(data / name, "--track", "--save-poses", "found")
    found = read_poses()
    assert len(found) >= placed and ate(found, read_poses(data / name / "reference.txt")) < metres


@slow
@pytest.mark.parametrize("seed", [None, 1])
def test_a_kitchen_in_wide_steps_in_order_and_shuffled(data, seed):
    numbers = 25 * (np.random.default_rng(seed).permutation(40) if seed else np.arange(40))
    Path("r").mkdir()
    shutil.copy(data / "7scenes/camera-intrinsics.txt", "r")
    for i, number in enumerate(numbers):
        for kind in "depth.png", "color.jpg":
            shutil.copy(data / f"7scenes/frame-{number:06}.{kind}", f"r/frame-{i:06}.{kind}")
    found, _ = track()
    truth = [np.loadtxt(data / f"7scenes/frame-{number:06}.pose.txt") for number in numbers]
    assert len(found) >= 38 and ate(found, truth) < 0.04


@slow
def test_a_real_box_that_is_turned_by_hand(data):
    job = data / "turned-box", "--track", "--save-poses", "found"
    refused(*job, naming=["turned", "--max-depth"])
    assert "tracked 20 of 20" in run(*job, "--max-depth", 0.48).said
