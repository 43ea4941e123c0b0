"""--rig with --track: the cameras are found from their frames, or refused by name."""

import json
import shutil
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

import reference
import rooms
import scans
from raycast import Plane, Sphere, make_pose
from scans import GREY, LOOKS, errors_of, furnished_room, furniture, orbit, walls
from tiny import files
from tool import convert, read_ply, refused, run, write
from walks import distance_to

Camera = partial(scans.Camera, 160, 120, 134)
ROOM = furnished_room()
PAIR = orbit([0, 60], 1.3, 25, (0.75, 0.5, 1.1))  # they stand 1.2 m apart
FIND = "--rig", "r", "--track", "--save-poses", "rig.json"
slow = pytest.mark.plain_build


def film(poses, scene=ROOM, instants=1, camera=None):
    for i, pose in enumerate(poses):
        (camera or Camera(grain=0.12)).film(scene, [pose] * instants, f"r/{i}")


def find(*options):
    run(*FIND, *options)
    cameras = list(json.loads(Path("rig.json").read_text()).values())[1:]
    return {i: np.array(camera["camera_to_world"]) for i, camera in enumerate(cameras)}


def assert_right(found, truth, metres=0.01, degrees=0.3):
    errors = errors_of({i: np.linalg.inv(found[0]) @ pose for i, pose in found.items()}, truth)
    assert len(found) == len(truth) and errors[0].max() < metres and errors[1].max() < degrees


def test_found_cameras_are_saved_and_read_back():
    film(PAIR, instants=2)
    found = find("-o", "found")
    assert (found[0] == np.eye(4)).all()
    assert_right(found, PAIR)
    points = reference.moved(read_ply("found/1.ply").points, PAIR[0])
    assert len(points) == 2 * 160 * 120 and np.quantile(distance_to(ROOM, points), 0.9) < 0.02
    run("--rig", "r", "--poses", "rig.json", "-o", "read")
    assert files("read") == files("found")


@slow
@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("seed", range(2))
def test_a_ring_of_cameras_sixty_degrees_apart(look, seed):
    """Neighbours often share only faces of boxes that let them slide."""
    random = np.random.default_rng(seed)
    scene = walls((-3, -2, -3), (3, 1, 3))
    for _ in range(3):
        scene += furniture(random, random.uniform(-0.55, 0.55, 2), 1)
    poses = orbit(random.uniform(0, 360) + 60 * np.arange(6), 1.5, 30, (0, 0.6, 0))
    film(poses, scene, camera=scans.Camera(320, 240, 270, range=5, **LOOKS[look]))
    assert_right(find(), poses, 0.005 if look == "patterned" else 0.03, 0.5)


@slow
def test_a_subject_may_move_and_all_shards_find_the_same():
    film(PAIR, lambda i: [*ROOM, Sphere((0.4 + 0.1 * i, 0.4, 0.9), 0.15, GREY)], instants=6)
    assert_right(find("-o", "all"), PAIR)
    for shard in "0/2", "1/2":
        run("--rig", "r", "--track", "-o", "shared", "--shard", shard)
    assert files("shared") == files("all")
    job = "--rig", "r", "--track", "--merge", "-o", "a.ply", "--skip-existing"
    assert ["already there" in run(*job).said for _ in range(2)] == [False, True]


@slow
@pytest.mark.parametrize("metres, degrees", [(0.02, 1), (0.4, 15)])
def test_a_calibration_is_the_start_and_keeps_its_world(metres, degrees):
    poses = orbit([0, 30, 60, 15], 1.3, 25, (0.75, 0.5, 1.1))
    film(poses)
    given = [*poses[:2], *rooms.roughened(np.random.default_rng(0), poses[2:3], metres, degrees)]
    for i, pose in enumerate(given):
        write(f"r/{i}/pose.txt", rooms.rows(pose))
    found = find()
    assert_right(found, poses)
    assert max(np.linalg.norm((found[i] - poses[i])[:3, 3]) for i in found) < 0.02


@slow
def test_a_camera_that_shares_nothing_needs_a_calibration():
    poses = [*PAIR, make_pose((0, 0, 0), 215, 25)]
    film(poses)
    refused(*FIND, naming=["r/2: this camera cannot be placed", "pose.txt"])
    for i, pose in enumerate(poses):
        write(f"r/{i}/pose.txt", rooms.rows(pose))
    assert_right(find(), poses)


@slow
@pytest.mark.parametrize("shapes", [[], [Sphere((0.75, 0.7, 1.1), 0.3, GREY)]], ids=len)
def test_a_floor_with_at_most_a_ball_places_nothing(shapes):
    film(
        PAIR, [Plane((0, 1, 0), (0, -1, 0), GREY), *shapes], camera=Camera(has_color=False, range=4)
    )
    refused(*FIND, naming="r/1: this camera cannot be placed")


@slow
def test_a_camera_that_moves_or_is_damaged_is_named():
    film(PAIR, instants=3)
    Camera(grain=0.12).film(
        ROOM, [PAIR[1] @ make_pose((0.05 * i, 0, 0), 4 * i) for i in range(3)], "r/1"
    )
    refused(*FIND, "-o", "o", naming=["r/1: ", "stand still", "--frames"])
    assert_right(find("--frames", ":1"), PAIR)
    write("r/1/depth/0.png", "no image")
    refused(*FIND, "--frames", ":1", naming=["r/1: this camera", "depth/0.png"])


@slow
def test_saved_cameras_need_names_of_their_own_and_replace_only_poses():
    film(PAIR)
    write("rig.json", '{"mine": 1}')
    refused(*FIND, naming="rig.json")
    refused(*FIND[:2], *FIND[3:], naming="--track", status=2)
    Path("rig.json").unlink()
    for i in 0, 1:
        shutil.move(f"r/{i}", f'r/"{i}": x/cam')
    refused(*FIND, naming=["'cam'", "rename"])
    for i in 0, 1:
        shutil.copytree(f'r/"{i}": x/cam', f'odd/"{i}": é')
    for _ in range(2):
        run("--rig", "odd", *FIND[2:], "-o", "a.ply")
    assert (
        run("--rig", "odd", "--poses", "rig.json", "-o", "-").stdout == Path("a.ply").read_bytes()
    )


@slow
@pytest.mark.parametrize("kinds", [["depth.png"], ["depth.png", "color.jpg"]], ids=len)
@pytest.mark.parametrize("numbers", [(450, 875), (375, 850), (475, 900, 525)], ids=str)
def test_real_views_of_a_kitchen_far_apart(data, numbers, kinds):
    """They are up to 1.6 m and 60 degrees apart. The reference is an estimate too."""
    for i, number in enumerate(numbers):
        write(f"r/{i}/intrinsics.txt", (data / "7scenes/camera-intrinsics.txt").read_text())
        for kind in kinds:
            shutil.copy(data / f"7scenes/frame-{number:06}.{kind}", f"r/{i}/0.{kind}")
    truth = [np.loadtxt(data / f"7scenes/frame-{number:06}.pose.txt") for number in numbers]
    assert_right(find(), truth, 0.15, 6)


@slow
def test_a_real_rigs_clouds_end_closer_than_its_calibration_leaves_them(data):
    rig = data / "robot-rig"
    sizes = [len(convert(rig / f"cam{i}", "--frames", ":1", "-o", "-").points) for i in (1, 2)]

    def gaps(*options):
        clouds = np.split(convert("--rig", rig, *options, "-o", "-").points, np.cumsum(sizes))
        for one, other in (0, 1), (0, 2), (1, 2):
            tree = cv2.flann_Index(clouds[one].astype("f4"), {"algorithm": 4})
            distances = np.sqrt(tree.knnSearch(clouds[other][::20].astype("f4"), 1)[1])
            yield np.median(distances[distances < 0.03])

    assert all(np.divide([*gaps("--track")], [*gaps()]) < 0.7)
