"""Given poses are refined in their own world: on request, and by default for a phone's scene."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import apps
import rooms
import scans
from bench.trajectory import rms_after_alignment
from raycast import Box, Plane, make_pose
from scans import GREY, furnished_room, pan, walls
from tool import read_ply, refused, run, statuses, write
from walks import distance_to, read_poses

Camera = partial(scans.Camera, 160, 120, 134)
ROOM = furnished_room()
WORLD = make_pose((3, 1, -2), 40, 10)
REFINE = "r", "--track", "--poses", "given", "--save-poses", "found"
slow = pytest.mark.plain_build


def film(poses, scene=ROOM, **look):
    """Returns the true poses, in a world that is no camera's."""
    return [WORLD @ pose for pose in Camera(**look).film(scene, poses)]


def roughened(poses, metres, degrees):
    return rooms.roughened(np.random.default_rng(0), poses, metres, degrees)


def refine(given, *options, convention=rooms.PLAIN, **how):
    write("given", convention.table(given))
    said = run(*REFINE, *options, **how).said
    return read_poses(), said


def misplacement(found, truth):
    """The worst, in metres and with no alignment."""
    return max(np.linalg.norm((pose - truth[int(i)])[:3, 3]) for i, pose in found.items())


def misshapenness(found, truth):
    places = [(pose[:3, 3], truth[int(i)][:3, 3]) for i, pose in found.items()]
    return rms_after_alignment(*np.swapaxes(places, 0, 1))


@pytest.mark.parametrize("step, look", [(3, {"grain": 0.12}), (18, {"has_color": False})])
def test_jitter_goes_and_the_world_stays(step, look):
    truth = film(pan(12, 0, step), **look)
    found, said = refine(roughened(truth, 0.04, 2))
    assert len(found) == 12 and "refined by about" in said
    assert misplacement(found, truth) < 0.02 and misshapenness(found, truth) < 0.003


@slow
def test_good_poses_stay_and_one_that_is_far_off_is_mended():
    truth = film(pan(12, 0, 4), grain=0.12)
    given = [*truth[:6], truth[6] @ make_pose((0.6, 0, 0.3), 25), *truth[7:]]
    assert misplacement(refine(given)[0], truth) < 0.004


@slow
def test_a_loop_that_the_given_poses_leave_open_is_closed():
    scene, poses = scans.ring_walk(12, 0.125)
    truth = film(poses, scene, grain=0.15, range=5)
    given = [make_pose((0.003 * i, 0, 0), 0.05 * i) @ pose for i, pose in enumerate(truth)]
    found, _ = refine(given)
    assert np.linalg.norm((given[-1] - given[0])[:3, 3]) > 0.1
    assert np.linalg.norm((found[len(truth) - 1] - found[0])[:3, 3]) < 0.01
    assert misshapenness(found, truth) < 0.01


@slow
def test_given_poses_hold_where_nothing_is_measured():
    corridor = [Plane((0, 1.2, 0), (0, -1, 0), GREY), *walls((-0.9, -1.3, -99), (0.9, 9, 99))]
    poses = [make_pose((0, 0, 0.05 * i), 2 * np.sin(i / 4), 10) for i in range(20)]
    truth = film(poses, corridor, range=4)
    Camera().film(corridor, [None], first=9)
    found, _ = refine(truth)
    assert len(found) == 20 and misplacement(found, truth) < 0.005


@slow
def test_views_that_share_nothing_keep_their_places():
    truth = film(pan(3, 40, 1) + pan(3, 222, 1), walls((-2, -1.3, -1.6), (2, 1.2, 1.6)))
    found, _ = refine(truth)
    assert len(found) == 6 and misplacement(found, truth) < 0.005


@slow
def test_poses_that_the_check_refuses_are_still_a_start():
    truth = film(pan(12, 0, 8), grain=0.12)
    found, _ = refine(roughened(truth, 0.3, 12))
    assert len(found) == 12 and misshapenness(found, truth) < 0.003
    refused("r", "--poses", "given", "--merge", "-o", "a.ply", naming="add --track")
    write("given", rooms.PLAIN.table([truth[i] for i in np.random.default_rng(1).permutation(12)]))
    refused(*REFINE, naming="given: ")


@slow
def test_frames_without_a_pose_get_one_and_the_convention_is_still_found():
    truth = film(pan(12, 0, 6), grain=0.12)
    inverse = rooms.Convention(is_inverse=True)
    write("given", "".join(f"{i} {inverse.table([truth[i]]).strip()}\n" for i in range(1, 12, 2)))
    assert "w2c" in run(*REFINE).said
    assert len(read_poses()) == 12 and misplacement(read_poses(), truth) < 0.005


@slow
def test_a_camera_that_defines_the_world_stays_at_its_origin():
    poses = Camera(grain=0.12).film(ROOM, pan(6, 0, 5))
    truth = [np.linalg.inv(poses[0]) @ pose for pose in poses]
    found, _ = refine([np.eye(4), *roughened(truth[1:], 0.04, 2)])
    assert np.allclose(found[0], np.eye(4), atol=1e-5) and misplacement(found, truth) < 0.004


@slow
def test_only_poses_that_are_named_beside_track_are_refined():
    given = roughened(film(pan(4, 0, 5), grain=0.12), 0.02, 1)
    write("r/poses.txt", rooms.PLAIN.table(given))
    run("r", "--fuse", "-o", "a.ply", "--save-poses", "found")
    assert misplacement(read_poses(), given) < 1e-6
    run("r", "--track", "--save-poses", "found")
    assert (read_poses()[0] == np.eye(4)).all()
    run("r", "--track", "--poses", "r/poses.txt", "--frames", "2:3", "--save-poses", "found")
    assert misplacement(read_poses(), given) < 1e-6


@slow
def test_a_refined_scene_is_resumed_until_its_poses_change():
    truth = film(pan(3, 0, 5), grain=0.12)
    job = *REFINE[:4], "--merge", "-o", "a.ply", "--skip-existing"
    for given, is_kept in (truth, False), (truth, True), (roughened(truth, 0.01, 0), False):
        write("given", rooms.PLAIN.table(given))
        assert ("already there" in run(*job).said) == is_kept


@slow
def test_a_pipe_is_refined_only_into_a_scene():
    refine(roughened(film(pan(3, 0, 5), has_color=False), 0.02, 1))
    lines = b"r/depth/0.png\nr/depth/1.png\nr/depth/2.png\n"
    job = "--list", "-", *REFINE[1:4]
    run(*job, "--merge", "-o", "a.ply", "--save-poses", "piped", input=lines)
    assert Path("piped").read_text() == Path("found").read_text()
    for i, pose in enumerate(read_poses().values()):
        write(f"each/{i}.txt", rooms.rows(pose))
    done = run(*job[:-1], "each", "-o", "out", input=lines, status=2)
    assert "give --list a file" in done.said


def record_by_phone(app):
    """The phone knows gravity, and its positions and heading drift."""
    camera, poses = Camera(grain=0.12), pan(10, 0, 8)
    truth = [apps.OPENGL @ pose for pose in poses]
    given = [make_pose((0.008 * i, 0, 0), 0.3 * i) @ pose for i, pose in enumerate(truth)]
    frames = []
    for i, pose in enumerate(poses):
        depth, color = camera.sense(ROOM, pose, i)
        color = np.clip(color, 0, 255).astype("u1").repeat(2, 0).repeat(2, 1)
        frames.append((depth, color, (268, 268, 159.5, 119.5), given[i]))
    app(frames)
    return truth, given


def saved_in_order(*options):
    run("r", *options, "--save-poses", "found")
    return dict(enumerate(read_poses().values()))


@slow
@pytest.mark.parametrize("app", apps.APPS)
def test_a_phones_poses_are_refined_for_a_scene_and_keep_gravity(app):
    truth, given = record_by_phone(app)
    found = saved_in_order("--merge", "-o", "a.ply")
    if app is apps.nerfstudio:
        assert misplacement(found, given) < 1e-6
        return
    assert misshapenness(dict(enumerate(given)), truth) > 0.015 > 5 * misshapenness(found, truth)
    assert misplacement(found, given) < 0.05
    assert max(np.linalg.norm((found[i] - truth[i])[1, :3]) for i in found) < np.radians(0.15)
    room_from_world = np.linalg.inv(apps.OPENGL) @ truth[0] @ np.linalg.inv(found[0])
    points = read_ply("a.ply").points @ room_from_world[:3, :3].T + room_from_world[:3, 3]
    assert np.quantile(distance_to(ROOM, points), 0.9) < 0.02


@slow
def test_a_phones_poses_are_otherwise_used_exactly():
    _, given = record_by_phone(apps.scanner)
    for options in (), ("--merge", "-o", "a.ply", "--as-given"):
        assert misplacement(saved_in_order(*options), given) < 1e-6
    assert statuses("r", "--merge", "-o", "b.ply", "--shard", "0/2") == ["ok"] * 5
    assert statuses("r", "--merge", "-o", "c.ply", "--stride", 10) == ["ok"] * 10


@slow
@pytest.mark.parametrize(
    "step, left, width, statuses_allowed",
    [(0.03, -1.2, 0.7, 1), (0.03, -1.1, 0.5, (0, 1)), (0.015, -0.725, 0.5, (0, 1))],
)
def test_something_large_that_moves_does_not_drag_given_poses_along(
    step, left, width, statuses_allowed
):
    camera, poses, frames = Camera(), pan(50, 0, 0.3), []
    for i, pose in enumerate(poses):
        x = left + step * i
        board = Box((x, -0.6, 0.9), (x + width, 1, 1.2), GREY)
        depth, _ = camera.sense([*ROOM, board], pose, i)
        frames.append((depth, None, (268, 268, 159.5, 119.5), pose))
    apps.stray(frames)
    assert misplacement(saved_in_order("--merge", "-o", "a.ply"), poses) < 0.02
    write("given", rooms.PLAIN.table(poses))
    done = run(*REFINE, status=statuses_allowed)
    if done.returncode:
        assert "given: " in done.said and "leave out --track" in done.said
    else:
        assert misplacement(read_poses(), poses) < 0.02


@slow
def test_a_real_chair_has_the_backrest_that_tracking_gives(data):
    def backrest(*options):
        run(data / "iphone-chair", "--fuse", "-o", "a.ply", "--crop", box, *options)
        return len(read_ply("a.ply").faces)

    box = "-0.4,0.6,0.5,1,0,1.05"
    refined = backrest("--save-poses", "found")
    write("first", rooms.PLAIN.table([read_poses()[0]]))
    assert refined > 0.95 * backrest("--track", "--transform", "first")
    assert refined > 1.15 * backrest("--as-given")
