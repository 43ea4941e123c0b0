"""Which way is up, as the cameras and the surface tell it: for a GLB, a viewer and the preview."""

import numpy as np
import pytest

import images
import reference
from make_room import FLOOR, POSES, ROOM
from raycast import cast, make_pose, pinhole_rays
from specimens import save_posed_frame
from test_mesh_formats import read_glb
from test_viewer import pipe, viewer
from tool import convert, read_ply, run

FUSE = ("r", "--fuse", "--voxel", 0.05, "--intrinsics", "150,150,79.5,59.5")
PLAIN_GLB = "--format", "glb", "--texture=0", "--faces", 10**9
# As quaternions: y down, y up, z up, x up, and one that is askew.
WORLDS = [(0, 0, 0, 1), (1, 0, 0, 0), (-1, 0, 0, 1), (0, 0, 1, 1), (0.3, -0.2, 0.35, 0.8)]


def record(quaternion, poses=POSES, fy=150):
    """The sample room in another world. Returns the way there."""
    world = reference.pose_of((5, -2, 1), np.array(quaternion, float))
    for i, pose in enumerate(poses):
        view = cast(ROOM, pinhole_rays(160, 120, (150, fy, 79.5, 59.5)), pose)
        save_posed_frame(i, view.depth * (view.depth < 5), view.colors, world @ pose)
    return world


def lean(upright, world, *options):
    """In degrees, between y and the room's up among the upright copy of the fused vertices."""
    in_room = reference.moved(convert(*FUSE, *options).points, np.linalg.inv(world))
    turn = np.linalg.lstsq(np.c_[in_room, np.ones(len(in_room))], upright, rcond=None)[0][:3]
    assert np.linalg.det(turn) == pytest.approx(1, abs=1e-4)
    assert np.median(in_room[:, 1]) < FLOOR + 0.01
    return reference.degrees_between(-turn[1], np.array([0, 1, 0]))


@pytest.mark.parametrize("quaternion", WORLDS)
@pytest.mark.plain_build
def test_a_fused_room_stands_upright_in_a_glb_and_a_viewer(quaternion):
    world, limit = record(quaternion), 1 if quaternion == WORLDS[-1] else 0.1
    assert lean(read_glb(run(*FUSE, *PLAIN_GLB).stdout)[1]["POSITION"], world) < limit
    run(*FUSE, "--view", env=viewer())
    viewed = read_ply("seen.ply")
    assert lean(viewed.points, world) < limit
    assert (viewed.points[:, 2] < 0).all() and np.median(viewed.normals[:, 2]) > -0.01
    pipe(run(*FUSE).stdout)
    reference.assert_near(read_ply("seen.ply").points, viewed.points, 2e-5)
    reference.assert_near(read_ply("seen.ply").normals, viewed.normals, 2e-5)


def test_rolling_cameras_that_look_down_still_find_the_worlds_axis():
    def rolled(degrees):
        half = np.radians(degrees) / 2
        return reference.pose_of((0, 0, 0), np.array([0, 0, np.sin(half), np.cos(half)]))

    poses = [make_pose((0, 0, 0.8), yaw, 45) for yaw in (-25, 0, 25)]
    world = record(WORLDS[2], poses + [poses[1] @ rolled(degrees) for degrees in (-30, 30)])
    assert lean(read_glb(run(*FUSE, *PLAIN_GLB).stdout)[1]["POSITION"], world) < 0.1


def test_a_negative_fy_has_the_images_top_up():
    flip = np.diag([-1, -1, 1, 1])
    world, mirrored = record(WORLDS[2], [pose @ flip for pose in POSES], -150), "150,-150,79.5,59.5"
    glb = run(*FUSE, "--intrinsics", mirrored, *PLAIN_GLB).stdout
    assert lean(read_glb(glb)[1]["POSITION"], world, "--intrinsics", mirrored) < 0.1


@pytest.mark.parametrize("job", [FUSE, ("r", "--merge", *FUSE[-2:])])
@pytest.mark.plain_build
def test_the_preview_is_the_same_in_any_world(job):
    pictures = []
    for quaternion in WORLDS:
        record(quaternion)
        run(*job, "--preview", "p.png", "--preview-size", "200x150")
        pictures.append(images.load("p.png").astype(int))
    for picture in pictures[1:]:
        assert (abs(picture - pictures[0]).max(-1) > 60).mean() < 0.1


@pytest.mark.parametrize("name", ["7scenes", "7scenes-300", "tum-fr1-rpy-420", "redwood"])
@pytest.mark.plain_build
def test_real_floors_and_tables_are_level(data, name):
    job = data / name, "--fuse", "--voxel", 0.04, "--stride", 4, "--max-depth", 3, "--normals"
    normals = read_glb(run(*job, "--format", "glb").stdout)[1]["NORMAL"]
    commonest = up = np.array([0, 1, 0])
    for degrees in 40, 30, 20, 10, 10, 10:
        commonest = normals[reference.degrees_between(normals, commonest) < degrees].sum(0)
        commonest /= np.linalg.norm(commonest)
    assert reference.degrees_between(commonest, up) < 7
