"""--axes floor, the up that the surface gives to a GLB, the plan, and a scene's size."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import apps
import images
import models
import reference
import rooms
import scans
from clouds import read_cloud
from raycast import Box, Plane, Sphere, make_pose
from specimens import rows
from test_viewer import viewer
from tiny import files
from tool import convert, listed, read_ply, refused, run, statuses, write
from walks import distance_to

FLOOR = "--axes", "floor"
ROOM = scans.furnished_room()  # 4.8 by 4 m and 2.4 m high, with its floor at y = 1
CAMERA = scans.Camera(128, 96, 100, has_color=False, noise=0.0005)
ROUND, ARC = scans.pan(12, 10, 30), scans.pan(5, 20, 12)
ASKEW = reference.pose_of((1, -2, 0.5), np.array([0.3, -0.2, 0.35, 0.8]))
Z_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
TABLE = Plane((0, 0, 0), (0, -1, 0), scans.GREY)


def record(poses, world=ASKEW, scene=ROOM, folder="r", camera=CAMERA):
    """Without a world, the recording has no poses."""
    camera.film(scene, poses, folder)
    for i, pose in enumerate(poses if world is not None else []):
        write(f"{folder}/pose/{i}.txt", rows(world @ pose))


def assert_level(points, world=ASKEW, metres=0.015):
    """The room has z up, its floor at 0 and its walls along x and y, and the world's origin has
    moved only along z. A degree would move the far walls by 4 cm."""
    origin = np.linalg.inv(world)[:3, 3]
    misses = []
    for quarters in range(4):
        floor_from_room = rooms.turn((0, 0, quarters * np.pi / 2)) @ Z_UP
        floor_from_room[:3, 3] = -floor_from_room[:3, :3] @ (origin[0], 1, origin[2])
        in_room = reference.moved(points[::7], np.linalg.inv(floor_from_room))
        misses.append(np.quantile(distance_to(ROOM, in_room), 0.9))
    assert len(points) > 1000 and min(misses) < metres


def floor_from_world(*job):
    numbers = re.search(r"equals --transform (\S+)", run(*job, *FLOOR, "-v").said)[1]
    values, transform = np.array(numbers.split(","), float), np.eye(4)
    transform[:3, :3], transform[:3, 3] = values[:9].reshape(3, 3), values[9:]
    return transform


def turn_between(before, after):
    return np.linalg.lstsq(np.c_[before, np.ones(len(before))], after, rcond=None)[0][:3].T


def lean(turn, axis=2):
    """In degrees, between this axis and the up of a scene that has y down before the turn."""
    return reference.degrees_between(-turn[:3, 1], np.eye(3)[axis])


def size_in(said):
    return np.array(re.search(r"; (\S+) x (\S+) m, (\S+) m high", said).groups(), float)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.plain_build
def test_a_room_is_level_in_any_world(seed):
    random = np.random.default_rng(seed)
    scene, world = rooms.room(random, 10), rooms.turn(random.normal(size=3))
    record(rooms.walk(random, 6), world, scene, camera=scans.Camera(160, 120, 130, False))
    floor_from_room = floor_from_world("r", "--merge") @ world
    assert lean(floor_from_room) < 0.5
    assert np.sort(abs(floor_from_room[0, :3]))[1] < np.sin(np.radians(0.5))
    assert floor_from_room[2, 3] == pytest.approx(scene[2].point[1], abs=0.015)


@pytest.mark.parametrize(
    "product",
    [("--merge",), ("--merge", "--voxel", 0.03), ("--merge", "--sample", 5000), ("--fuse",)],
)
def test_a_scene_stands_on_its_floor_and_states_its_size(product):
    record(ROUND)
    done = run("r", *product, *FLOOR, *(("--voxel", 0.04) if "--fuse" in product else ()))
    points = read_ply(done.stdout).points
    assert_level(points)
    np.testing.assert_allclose(size_in(done.said), np.ptp(points, axis=0), atol=0.04)


@pytest.mark.parametrize("product", [("--merge",), ("--fuse", "--voxel", 0.04)])
@pytest.mark.plain_build
def test_the_size_is_along_the_walls_and_in_metres_in_any_axes(product):
    record(scans.pan(12, 10, 30) + [make_pose((0, 0, 0), 45, -30)])
    width, depth, height = size_in(run("r", *product, "--units", "mm", "--as-given").said)
    np.testing.assert_allclose([*sorted([width, depth]), height], [4, 4.8, 2.4], atol=0.08)


@pytest.mark.threaded
def test_posed_frames_and_all_shards_share_one_floor():
    record(ROUND)
    job = "r", "--poses", "r/pose", *FLOOR
    run(*job, "-o", "all", "-j", 3)
    assert_level(np.vstack([read_ply(path).points for path in Path("all").iterdir()]))
    for shard in "0/2", "1/2":
        run(*job, "-o", "shards", "--shard", shard, "-j", 1)
    assert files("shards") == files("all")
    assert set(statuses(*job, "-o", "all", "--skip-existing")) == {"skipped"}
    assert "skipped" not in statuses(*job, "-o", "all", "--skip-existing", "--frames", ":5")


def test_a_frame_without_a_pose_is_levelled_by_itself():
    poses = [make_pose((0.3, -0.2, 0), 30, 35) @ rooms.turn((0, 0, 0.15)), ARC[0], None]
    record(poses, None)
    CAMERA.film(ROOM, [make_pose((0, 0, 1.2), 0, -20)], first=3)
    assert statuses("r", *FLOOR, "-o", "o", status=1) == ["ok", "ok", "empty", "error"]
    for i in range(2):
        assert_level(read_ply(f"o/{i}.ply").points, np.linalg.inv(poses[i]))
    assert run("r/depth/0.png", *FLOOR).stdout == Path("o/0.ply").read_bytes()
    mesh = convert("r/depth/0.png", *FLOOR, "--mesh", "--normals")
    assert (mesh.normals[abs(mesh.points[:, 2]) < 0.003, 2] > 0.95).mean() > 0.9


def test_the_crop_cuts_the_level_room_at_a_height():
    record(ROUND)
    whole = convert("r", "--merge", *FLOOR).points
    part = convert("r", "--merge", *FLOOR, "--crop", "-inf,inf,-inf,inf,0.3,1").points
    assert abs(len(part) - ((whole[:, 2] >= 0.3) & (whole[:, 2] <= 1)).sum()) < 3
    assert_level(part)
    crop = "--crop", "-9,9,-9,9,0.3,1"
    mesh = convert("r", "--fuse", "--voxel", 0.04, *FLOOR, *crop).points
    np.testing.assert_allclose([mesh[:, 2].min(), mesh[:, 2].max()], [0.3, 1], atol=0.04)


def test_a_mask_that_hides_the_floor_does_not_hide_it_from_levelling():
    record(ARC[:1], None)
    images.save("top.png", np.repeat([[255], [0]], 48, 0).repeat(128, 1).astype("u1"))
    points = convert("r/depth/0.png", "--mask", "top.png", *FLOOR).points
    assert points[:, 2].min() > 0.02
    assert_level(points, np.linalg.inv(ARC[0]))


def test_the_transform_comes_first_and_the_one_that_is_shown_does_the_same():
    record(ARC)
    more = reference.pose_of((0.5, 1, 0), np.array([0.5, 0.1, 0.2, 0.6]))
    job = "r", "--merge", "--transform", listed(np.r_[more[:3, :3].ravel(), more[:3, 3]])
    points, shown = convert(*job, *FLOOR).points, floor_from_world(*job)
    assert_level(points, more @ ASKEW)
    same = convert(
        "r", "--merge", "--transform", listed(np.r_[shown[:3, :3].ravel(), shown[:3, 3]])
    )
    reference.assert_near(same.points, points, 1e-5)


def test_a_map_far_from_its_origin_has_its_floor_at_zero():
    world = Z_UP.copy()
    world[:3, 3] = 450000, 5400000, 320
    record(ARC, world)
    heights = convert("r", "--merge", *FLOOR).points[:, 2]
    assert abs(np.quantile(heights, 0.05)) < 0.005


@pytest.mark.parametrize("product", [("--fuse", "--voxel", 0.04, "-o", "0.ply"), ("-o", ".")])
@pytest.mark.plain_build
def test_tracked_frames_are_level_and_their_saved_poses_keep_their_world(product):
    poses = scans.pan(8, 30, 2)
    record(poses, None, camera=scans.Camera(160, 120, 130, grain=0.12, noise=0.0005))
    run("r", "--track", *FLOOR, *product, "--save-poses", "found.txt")
    world = np.linalg.inv(poses[0])
    assert_level(np.vstack([read_ply(path).points for path in Path().glob("*.ply")]), world)
    run("r", "--track", "--save-poses", "plain.txt")
    assert Path("found.txt").read_text() == Path("plain.txt").read_text()
    assert_level(convert("r", "--merge", "--poses", "found.txt", *FLOOR).points, world)


def test_a_rig_has_one_floor_for_all_instants():
    for name, pose in ("left", ARC[0]), ("right", ARC[3]):
        CAMERA.film(ROOM, [pose] * 2, name)
        write(f"{name}/pose.txt", rows(ASKEW @ pose))
    run("--rig", "left", "right", *FLOOR, "-o", "o")
    instants = np.vstack([read_ply(f"o/{i}.ply").points for i in range(2)])
    assert_level(instants)
    merged = convert("--rig", "left", "right", *FLOOR, "--merge").points
    reference.assert_near(np.sort(merged, 0), np.sort(instants, 0))


@pytest.mark.parametrize("product", [("--merge",), ("--poses", "pose")])
def test_each_recording_of_a_tree_has_its_own_floor(product):
    worlds = {"first": ASKEW, "second": rooms.turn((2, 0.3, 1))}
    for name, world in worlds.items():
        record(ARC, world, folder=f"tree/{name}")
    run("tree", "--recursive", *product, *FLOOR, "-o", "o/")
    for name, world in worlds.items():
        paths = [path for path in Path("o").rglob("*.ply") if name in str(path)]
        assert_level(np.vstack([read_ply(path).points for path in paths]), world)


def test_a_damaged_frame_is_reported_once_and_the_rest_is_level():
    record(ARC)
    Path("r/depth/2.png").write_bytes(Path("r/depth/2.png").read_bytes()[:200])
    done = run("r", "--merge", *FLOOR, status=1)
    assert done.said.count("2.png") == 1
    assert_level(read_ply(done.stdout).points)


def test_a_piped_list_is_refused_unless_it_is_kept_for_tracking():
    record(scans.pan(6, 30, 2), camera=scans.Camera(160, 120, 130, False, noise=0.0005))
    lines = "".join(f"r/depth/{i}.png\n" for i in range(6)).encode()
    job = "--list", "-", "--merge", *FLOOR
    refused(*job, "--poses", "r/pose", naming=["twice", "--transform"], status=2, input=lines)
    assert_level(convert(*job, "--poses", "r/pose", "--track", input=lines).points)


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.plain_build
def test_a_camera_on_its_side_does_not_make_a_wall_the_floor(quarters):
    roll = rooms.turn((0, 0, quarters * np.pi / 2))
    record([pose @ roll for pose in scans.pan(8, 20, 15)])
    assert_level(convert("r", "--merge", *FLOOR).points)


NO_FLOOR = {
    "a wall": ([Plane((0, 0, 2), (0, 0, -1), scans.GREY)], [make_pose((0, 0, 0), 15, 10)]),
    "a wall and a ceiling": (ROOM[:6], [make_pose((0, 0, 0), 5, -30)]),
    "the top of a room": (ROOM, [make_pose((0, 0, 0), yaw, -25) for yaw in range(0, 200, 40)]),
    "round things": (
        [Sphere((0, 0, 0), 0.2, scans.GREY), Sphere((0.1, -0.2, 0), 0.08, scans.GREY)],
        scans.orbit([0, 5], 0.7, 40),
    ),
    "a ball": ([Sphere((0, 0, 0), 0.4, scans.GREY)], scans.orbit(range(0, 120, 30), 1, 30)),
}


@pytest.mark.parametrize("case", NO_FLOOR)
def test_a_scene_without_a_floor_is_refused(case):
    scene, poses = NO_FLOOR[case]
    record(poses, scene=scene)
    naming = ["floor", "give --transform"]
    refused("r/depth/0.png", *FLOOR, "-o", "o.ply", naming=["0.png", *naming])
    if len(poses) > 1:
        refused("r", "--merge", *FLOOR, "--as-given", "-o", "o.ply", naming=naming)


def test_the_floor_wins_over_a_larger_table():
    scene = [*ROOM[:6], Box((-0.8, 0.3, 0.5), (0.8, 0.35, 1.4), scans.GREY)]
    record([make_pose((0, -0.2, 0), yaw, 35) for yaw in (-20, 0, 20)], scene=scene)
    heights = convert("r", "--merge", *FLOOR).points[:, 2]
    assert (abs(heights - 0.7) < 0.01).sum() > (abs(heights) < 0.01).sum() > 2000


def test_a_phones_gravity_outweighs_sloping_ground():
    slope, world = np.radians(6), np.diag([1.0, -1, -1, 1])
    ground = Plane((0, 1, 0), (np.sin(slope), -np.cos(slope), 0), scans.GREY)
    poses = [make_pose((0, 0, 0), yaw, 50) @ rooms.turn((0, 0, np.pi / 2)) for yaw in (0, 10, 20)]
    depths = [CAMERA.sense([ground], pose, 0)[0] for pose in poses]
    lens = [200, 200, 127.5, 95.5]
    color = np.zeros((192, 256, 3), "u1")
    apps.record3d([(d, color, lens, world @ pose) for d, pose in zip(depths, poses, strict=True)])
    assert lean(floor_from_world("r", "--merge", "--as-given") @ world) < 0.01


@pytest.mark.parametrize("product", [("--merge",), ("--fuse", "--voxel", 0.005)])
@pytest.mark.plain_build
def test_a_table_seen_from_straight_above_lies_flat_in_a_glb_and_the_viewer(product):
    poses = [make_pose((x, -0.5, 0), 0, 87) for x in (-0.05, 0, 0.05)]
    record(poses, scene=[TABLE, Sphere((0, 0.1, 0), 0.2, scans.GREY)])
    run("r", *product, "-o", "o.glb", "--view", "--as-given", env=viewer())
    for points in read_cloud("o.glb").points, read_ply("seen.ply").points:
        assert np.ptp(points[:, 1]) == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("degrees, kept", [(0, True), (3, True), (8, False)])
@pytest.mark.plain_build
def test_a_glb_keeps_a_world_whose_z_is_meant_as_up(degrees, kept):
    world = rooms.turn((np.radians(degrees), 0, 0)) @ rooms.turn((0, 0, 0.4)) @ Z_UP
    record(ARC, world)
    run("r", "--merge", "-o", "o.glb")
    turn = turn_between(convert("r", "--merge").points, read_cloud("o.glb").points)
    if kept:
        reference.assert_near(turn, Z_UP[:3, :3])
    else:
        assert lean(turn @ world[:3, :3], 1) < 0.5


def test_a_glb_levels_a_world_that_is_only_its_first_cameras():
    poses = [make_pose((0, 0, 0), 20, 3), *ARC]
    record(poses, np.diag([1.0, -1, -1, 1]) @ np.linalg.inv(poses[0]))
    run("r", "--merge", "-o", "o.glb")
    run("r", "--merge", *FLOOR, "-o", "floor.glb")
    heights, level = (read_cloud(name).points for name in ("o.glb", "floor.glb"))
    assert np.ptp(heights[:, 1] - level[:, 1]) < 0.01
    assert_level(level @ Z_UP[:3, :3], np.linalg.inv(poses[0]))


@pytest.mark.parametrize("product", [("--merge",), ("--fuse", "--voxel", 0.03)])
def test_a_plan_is_to_scale_and_its_grid_lies_at_whole_metres(product, kernel_style):
    """Two squares of 0.6 m, of which one is a metre nearer to the eye."""
    red, blue = (250, 0, 0), (0, 0, 250)
    scene = [TABLE, Box((0.2, -0.1, 0.2), (0.8, 0, 0.8), red)]
    scene.append(Box((-1.8, -1.1, -0.8), (-1.2, 0, -0.2), blue))
    poses = scans.orbit(range(0, 360, 60), 3.5, 50, (-0.5, 0, 0))
    record(poses, Z_UP, scene, camera=scans.Camera(200, 150, 170, noise=0))
    plan = "--preview", "p.png", "--preview-angle", "top", "--preview-size", "400x300"
    run("r", *product, *FLOOR, "--crop", "-2.4,1.4,-1.4,1.4,-1,2", *plan, "--as-given")
    picture = images.load("p.png").astype(int)

    def lines(profile):
        """The darkest lines are the whole metres."""
        dips = np.minimum(profile[:-2], profile[2:]) - profile[1:-1]
        return 1.5 + np.flatnonzero(dips > 0.7 * dips.max())

    xs, ys = (lines(np.median(picture.sum(-1), axis)) for axis in (0, 1))
    assert len(xs) == 4 and len(ys) == 3
    scale = np.ptp(xs) / 3
    np.testing.assert_allclose([*np.diff(xs), *np.diff(ys)], scale, atol=1.5)
    for channel, box in (0, (0.2, 0.8, 0.2, 0.8)), (2, (-1.8, -1.2, -0.8, -0.2)):
        v, u = np.nonzero(picture[..., channel] - picture[..., 1] > 100)
        x, y = (u + 0.5 - xs[2]) / scale, (ys[1] - v - 0.5) / scale
        np.testing.assert_allclose(np.quantile([x, y], [0.01, 0.99], 1).T.ravel(), box, atol=0.05)
    margin = picture[-13:].max(-1) < 40
    assert all(margin[:, int(x) - 8 : int(x) + 8].sum() > 8 for x in xs[:3])


@pytest.mark.parametrize("size", ["16x16", "16x300", "900x16"])
def test_a_plan_may_have_any_size(size):
    record(ARC[:1], None)
    plan = "--preview-angle", "top", "--preview-size", size, "--preview-background", "none"
    run("r/depth/0.png", *FLOOR, "--preview", "p.png", *plan)
    picture = cv2.imread("p.png", cv2.IMREAD_UNCHANGED)
    assert "{1}x{0}".format(*picture.shape) == size and picture[..., 3].max() == 255


def fit_ground(points, band):
    """The lean in degrees and the height of the plane that the points near z = 0 fit."""
    near = points[abs(points[:, 2]) < 4 * band].astype(float)
    inliers = near
    for _ in range(10):
        middle = inliers.mean(0)
        normal = np.linalg.svd(inliers - middle, full_matrices=False)[2][2]
        inliers = near[abs((near - middle) @ normal) < band]
    assert len(inliers) > len(points) / 30
    return np.degrees(np.arccos(abs(normal[2]))), middle[2]


REAL = {
    "7scenes": (("--merge", "--voxel", 0.03), 0.03),
    "redwood": (("--merge",), 0.02),
    "iphone-chair": (("--merge", "--as-given"), 0.03),
    "sun/SUN_depth.png": ((), 0.03),
    "nyu-raw/NYU_depth.pgm": ((), 0.03),
    "realsense-dish": (("--merge", "--frames", ":1"), 0.004),
}


@pytest.mark.parametrize("name", REAL)
@pytest.mark.plain_build
def test_real_floors_and_tables_lie_at_zero(data, name):
    options, band = REAL[name]
    points = convert(data / name, *options, "--stride", 3, *FLOOR).points
    degrees, height = fit_ground(points, band)
    assert degrees < 1 and abs(height) < band / 2
    assert np.quantile(points[:, 2], 0.02) > -3 * band


@pytest.mark.plain_build
@pytest.mark.parametrize("options", [(), ("--frames", ":25"), ("--voxel", 0.003)])
def test_a_real_dish_lies_flat_in_a_glb(data, options):
    run(data / "realsense-dish", *options, "-o", "o.glb")
    points = models.sample(models.read_model("o.glb"))[0] @ Z_UP[:3, :3]
    points[:, 2] -= np.quantile(points[:, 2], 0.1)
    assert fit_ground(points, 0.004)[0] < 1 and 0.1 < points[:, 2].max() < 0.2


@pytest.mark.parametrize("name", ["tum-fr1-rpy", "replica/room0_test"])
@pytest.mark.plain_build
def test_a_glb_keeps_a_real_datasets_z_as_up(data, name):
    job = data / name, "--merge", "--stride", 8
    run(*job, "-o", "o.glb")
    reference.assert_near(read_cloud("o.glb").points @ Z_UP[:3, :3], convert(*job).points)
    job = data / name, "--fuse", "--voxel", 0.02, "--texture=0", "--faces", 5000
    run(*job, "-o", "o.glb")
    reference.assert_near(read_cloud("o.glb").points @ Z_UP[:3, :3], convert(*job).points)
