"""A block before a wall, painted with a pattern that is too fine for vertex colours."""

import cv2
import numpy as np

import images
import models
from raycast import Box, Plane, cast, make_pose, pinhole_rays
from specimens import rows
from tool import run, write

VOXEL = 0.03
WALL = Plane((0, 0, 1.5), (0, 0, -1), (220, 220, 220))
BLOCK = Box((-0.08, -0.08, 0.9), (0.08, 0.08, 1.0), (60, 220, 220))
POSES = [make_pose((x, y, 0), -25 * x) for x, y in [(-0.4, 0), (0.4, 0), (0, -0.25), (0, 0.25)]]
DEPTH_CAMERA, COLOR_CAMERA = (90, 90, 39.5, 29.5), (360, 360, 159.5, 119.5)
JOB = "r", "--fuse", "--voxel", VOXEL


def pattern(points):
    x, y, z = np.moveaxis(points * 2 * np.pi, -1, 0)
    waves = [np.sin(x / 0.047 + z / 0.2), np.sin(y / 0.053 + z / 0.3), np.sin((x + y) / 0.083)]
    return 0.65 + 0.2 * np.stack(waves, -1) + 0.1 * (np.sin(x / 0.31) * np.sin(y / 0.23))[..., None]


def rays_of(camera, width, height, lens):
    if lens is None:
        return pinhole_rays(width, height, camera)
    flat = pinhole_rays(width, height, camera)[..., :2].reshape(-1, 1, 2)
    ideal = cv2.undistortPoints(flat, np.eye(3), np.array(lens, float)).reshape(height, width, 2)
    return np.dstack([ideal, np.ones((height, width))])


def film(scene=(WALL, BLOCK), poses=POSES, lens=None, color_from_depth=None, develop=None):
    """`scene` may be a function of the frame's number. `develop` changes a numbered photo."""
    fx, fy, cx, cy = DEPTH_CAMERA
    write("r/depth_intrinsics.txt", f"{fx} 0 {cx}\n0 {fy} {cy}\n0 0 1\n")
    for i, pose in enumerate(poses):
        shapes = scene(i) if callable(scene) else scene
        depth = cast(shapes, rays_of(DEPTH_CAMERA, 80, 60, lens), pose).depth
        eye = pose if color_from_depth is None else pose @ np.linalg.inv(color_from_depth)
        view = cast(shapes, rays_of(COLOR_CAMERA, 320, 240, lens), eye)
        photo = np.round(view.colors * pattern(view.points)).astype("u1")
        images.save(f"r/depth/{i}.png", images.millimetres(depth))
        images.save(f"r/rgb/{i}.png", develop(i, photo) if develop else photo)
        write(f"r/pose/{i}.txt", rows(pose))


def paint(*options, name="o.ply"):
    run(*JOB, "--texture", *options, "-o", name)
    return models.read_model(name)


def on_wall(model):
    """Points of the wall within the block's reach, with the colours that they have and should."""
    points, colors = models.sample(model)
    kept = (abs(points[:, 2] - 1.5) < VOXEL) & (abs(points[:, :2]) < (0.5, 0.35)).all(1)
    assert kept.sum() > 3000
    return points[kept], colors[kept], WALL.color * pattern(points[kept] * (1, 1, 0) + WALL.point)


def error_on_wall(model, expected=lambda colors: colors):
    """The RMS, in levels. The pattern's own is 33."""
    _, found, true = on_wall(model)
    return np.sqrt(((found - expected(true)) ** 2).mean())
