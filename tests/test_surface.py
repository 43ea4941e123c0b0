"""Edges, smoothing, normals and meshes, against ray-cast truth."""

from pathlib import Path

import numpy as np
import pytest

import images
import reference
from images import millimetres, save
from make_room import POSES, ROOM
from raycast import Box, Plane, Sphere, cast, make_pose, pinhole_rays
from specimens import rows
from tool import SAMPLE, convert, grid, listed

KINECT = (595, 595, 319.5, 239.5)
RAYS = pinhole_rays(640, 480, KINECT)
WHITE = (255, 255, 255)
SIN, COS = np.sin(np.radians(75)), np.cos(np.radians(75))
WALL = Plane((0, 0, 3), (0, 0, -1), WHITE)
THINGS = [WALL, Box((-0.6, -0.3, 1.2), (-0.1, 0.2, 1.5), WHITE), Sphere((0.4, 0, 1.8), 0.3, WHITE)]
FLOOR_AT_75 = Plane((0, 0, 2), (0, -SIN, -COS), WHITE)


def photograph(depth):
    return save("d.png", millimetres(depth))


@pytest.mark.parametrize(
    "scene, pose", [(THINGS, None), ([*THINGS, FLOOR_AT_75], None), (ROOM, POSES[0])]
)
def test_the_edge_filter_removes_flying_pixels_and_spares_surfaces(scene, pose):
    random = np.random.default_rng(0)
    view = cast(scene, RAYS, pose)
    depth, flying = view.depth.copy(), np.zeros(view.depth.shape, bool)
    for axis in (0, 1):
        beside = np.roll(view.depth, 1, axis)
        at_edge = (abs(beside - view.depth) > 0.2) & (np.roll(view.shapes, 1, axis) != view.shapes)
        at_edge[0] = at_edge[:, 0] = False
        share = random.uniform(0.1, 0.9, depth.shape)
        depth[at_edge] = (share * beside + (1 - share) * view.depth)[at_edge]
        flying |= at_edge
    removed = np.isnan(
        grid(photograph(depth + random.normal(0, 0.002, depth.shape)), "--edge-filter")[..., 2]
    )
    assert flying.sum() > 500 and removed[flying].mean() >= 0.95
    assert removed[~flying].mean() < 0.01


def test_the_edge_filter_spares_a_floor_at_75_degrees_and_takes_specks():
    depth = cast([FLOOR_AT_75], RAYS).depth
    depth[(depth > 4) | (depth < 0)] = 0
    floor = depth > 0
    depth[20, 20] = depth[40, 40:42] = 1
    kept = np.isfinite(grid(photograph(depth), "--edge-filter")[..., 2])
    assert kept[floor].mean() > 0.99 and not kept[~floor].any()


def test_smoothing_cuts_noise_keeps_steps_and_ignores_holes():
    random = np.random.default_rng(0)
    truth = np.where(np.arange(640) < 320, 1.5, 1.6) * np.ones((480, 1))
    holes = np.zeros(truth.shape, bool)
    holes[100:140, 100:140] = holes[300::7, ::5] = True
    noisy = np.where(holes, 0, truth + random.normal(0, 0.004, truth.shape))
    smooth = grid(photograph(noisy), "--smooth")[..., 2]
    assert (np.isnan(smooth) == holes).all()
    assert np.nanstd((smooth - truth)[:, :310]) < 0.004 / 3
    assert np.nanmax(abs(smooth - truth)[:, 310:330]) < 0.015
    assert abs(np.nanmean((smooth - truth)[98:142, 98:142])) < 0.001
    steps = grid(photograph(truth), "--smooth=8")[..., 2]
    assert abs(steps - truth).max() < 1e-6


@pytest.mark.parametrize("fy", [595, -595])
@pytest.mark.parametrize(
    "shape", [Plane((0, 0, 1.5), (0.5, -0.3, -1), WHITE), Sphere((0, 0, 1.8), 0.3, WHITE)]
)
def test_normals_are_true_unit_and_face_the_camera(shape, fy):
    intrinsics = (595, fy, 319.5, 239.5)
    view = cast([shape], pinhole_rays(640, 480, intrinsics))
    cloud = convert(photograph(view.depth), "--normals", "--intrinsics", listed(intrinsics))
    errors = reference.degrees_between(cloud.normals, view.normals[view.depth > 0])
    assert np.median(errors) < 2
    # Where a surface turns away from the camera, a fit sees only one side of a pixel.
    rays = cloud.points / np.linalg.norm(cloud.points, axis=-1, keepdims=True)
    slant = reference.degrees_between(-rays, view.normals[view.depth > 0])
    assert errors[slant < 65].max() < 5 and errors[slant < 80].max() < 10
    assert abs(np.linalg.norm(cloud.normals, axis=-1) - 1).max() < 1e-5
    assert ((cloud.normals * cloud.points).sum(-1) < 0).all()


def test_normals_do_not_bend_across_a_step_and_are_never_nan():
    step = np.where(np.arange(640) < 320, 1.5, 1.6) * np.ones((480, 1))
    assert (convert(photograph(step), "--normals").normals == (0, 0, -1)).all()
    for size in [(1, 1), (64, 48)]:
        save("d.png", images.random_frame(*size, holes=0.7)[0])
        cloud = convert("d.png", "--camera", "kinect", "--normals")
        assert abs(np.linalg.norm(cloud.normals, axis=-1) - 1).max() < 1e-5


@pytest.mark.parametrize("holes", ["rows", "columns", "both", "chequers", "random"])
def test_normals_are_true_across_holes(holes, kernel_style):
    normal = np.array([0.36, -0.48, -0.8])
    depth = cast([Plane((0, 0, 1.5), normal, WHITE)], RAYS).depth
    v, u = np.mgrid[:480, :640]
    kept = {
        "rows": v % 2 == 0,
        "columns": u % 2 == 0,
        "both": (u % 2 == 0) & (v % 2 == 0),
        "chequers": (u + v) % 2 == 0,
        "random": np.random.default_rng(0).random(u.shape) < 0.6,
    }[holes]
    cloud = convert(save("d.tiff", (depth * kept).astype("f4")), "--normals")
    assert len(cloud.points) == kept.sum()
    assert np.quantile(reference.degrees_between(cloud.normals, normal), 0.999) < 2


@pytest.mark.parametrize("width, height", [(1, 9), (3, 40), (17, 2), (33, 21), (131, 50)])
def test_filters_give_the_same_for_a_vector_of_pixels_as_for_each_alone(width, height):
    depth = cast(THINGS, pinhole_rays(width, height, (60, 60, width / 2, height / 2))).depth
    depth[np.random.default_rng(0).random(depth.shape) < 0.05] = 0
    job = photograph(depth), "--focal", 60, "--edge-filter", "--smooth=5", "--normals"
    vectors, alone = (convert(*job, env={"RGBD2PLY_KERNEL_STYLE": s}) for s in ("cpu", "gpu"))
    reference.assert_near(vectors.points, alone.points)
    assert reference.degrees_between(vectors.normals, alone.normals).max() < 0.1


def test_normals_turn_with_the_pose_and_the_axes():
    pose = make_pose((1, 2, 3), 40, 20)
    Path("pose.txt").write_text(rows(pose))
    plain = convert(*SAMPLE, "--normals")
    turned = convert(*SAMPLE, "--normals", "--poses", "pose.txt", "--axes", "ros")
    reference.assert_near(turned.normals, plain.normals @ (reference.AXES["ros"] @ pose[:3, :3]).T)
    reference.assert_near(
        turned.points, reference.moved(plain.points, pose) @ reference.AXES["ros"].T
    )


@pytest.mark.parametrize("fy, stride", [(595, 1), (-595, 1), (595, 4)])
def test_a_mesh_covers_surfaces_faces_the_camera_and_spans_no_edge(fy, stride, kernel_style):
    depth = np.where(np.arange(640) < 320, 1.5, 1.8) * np.ones((480, 1))
    depth[200, 100] = 0
    arguments = (
        photograph(depth),
        "--mesh",
        "--intrinsics",
        f"595,{fy},319.5,239.5",
        "--stride",
        stride,
    )
    mesh = convert(*arguments)
    a, b, c = mesh.points[mesh.faces].transpose(1, 0, 2).astype(float)
    # Two a square, less the column at the step and one in each square around the hole.
    assert len(mesh.faces) == 2 * (640 // stride - 2) * (480 // stride - 1) - 4
    assert (a[:, 2] == b[:, 2]).all() and (a[:, 2] == c[:, 2]).all()
    assert ((np.cross(b - a, c - a) * a).sum(-1) < 0).all()


def test_a_mesh_is_independent_of_colour_normals_and_text():
    faces = convert(SAMPLE[0], "--mesh", "--stride", 3).faces
    assert len(faces) > 40000
    assert (convert(*SAMPLE, "--mesh", "--stride", 3, "--normals", "--ascii").faces == faces).all()


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "depth, camera",
    [
        ("7scenes/frame-000000.depth.png", "7scenes"),
        ("tum-fr1-rpy/depth/1305031233.731201.png", "tum-fr1"),
    ],
)
def test_a_real_desk_is_at_least_as_even_as_with_open3d(data, depth, camera):
    open3d = pytest.importorskip("open3d")
    ours = convert(data / depth, "--camera", camera, "--normals")
    theirs = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(ours.points.astype(float)))
    theirs.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(30))
    plane, desk = theirs.segment_plane(0.01, 3, 500)
    errors = [
        np.median(np.degrees(np.arccos(np.minimum(abs(normals[desk] @ plane[:3]), 1))))
        for normals in (ours.normals, np.asarray(theirs.normals))
    ]
    assert len(desk) > 30000 and errors[0] <= errors[1]
