"""Recordings of a camera that moves through a small room, with their exact poses."""

from pathlib import Path

import numpy as np

import images
import reference
from raycast import Box, Plane, Sphere, cast, make_pose, pinhole_rays
from tool import listed, run

WIDTH, HEIGHT, FOCAL = 256, 192, 215
INTRINSICS = FOCAL, FOCAL, 127.5, 95.5
CAMERA = "--intrinsics", listed(INTRINSICS), "--depth-scale", "1000"
RAYS = pinhole_rays(WIDTH, HEIGHT, INTRINSICS)

WALL = Plane((0, 0, 2.2), (0, 0, -1), (210, 200, 180))
ROOM = [
    WALL,
    Plane((0, 0.8, 0), (0, -1, 0), (150, 120, 90)),
    Plane((-1.3, 0, 0), (1, 0, 0), (170, 200, 180)),
    Plane((1.5, 0, 0), (-1, 0, 0), (200, 170, 170)),
    Plane((0, 0, -1.5), (0, 0, 1), (160, 170, 210)),
    Box((-0.9, 0.3, 1.4), (-0.3, 0.8, 1.9), (50, 90, 140)),
    Box((0.7, -0.2, 1.3), (1.1, 0.8, 1.7), (110, 60, 40)),
    Sphere((0.15, 0.55, 1.5), 0.25, (240, 150, 50)),
]


def stroll(frames, pace=1):
    """About 2 cm and 1 degree a frame, times `pace`, in curves about every axis."""
    poses = []
    for t in np.arange(frames) * pace / 10:
        roll = reference.pose_of((0, 0, 0), (0, 0, 0.04 * np.sin(t), 1))
        place = 0.2 * np.sin(t), 0.06 * np.sin(1.3 * t), 0.15 * (1 - np.cos(t))
        poses.append(make_pose(place, -10 * np.sin(0.9 * t), 10 + 4 * np.sin(1.7 * t)) @ roll)
    return poses


def pattern(points):
    """Smooth, and it does not repeat within the room."""
    x, y, z = np.moveaxis(points, -1, 0)
    return (
        0.7 + 0.15 * np.sin(13 * x + 9 * z + 2 * np.sin(5 * y)) + 0.15 * np.sin(11 * y + 4 * x * z)
    )


def sense(scene, pose, seed, rays=RAYS, is_patterned=True):
    """Depth with a Kinect's noise, 1.5 mm at 1 m and growing with its square, and noisy colour."""
    view, random = cast(scene, rays, pose), np.random.default_rng(seed)
    color = view.colors * (pattern(view.points)[..., None] if is_patterned else 1)
    return random.normal(view.depth, 0.0015 * view.depth**2), random.normal(color, 2)


def save_frame(name, depth, color=None):
    images.save(f"r/depth/{name}.png", images.millimetres(depth))
    if color is not None:
        images.save(f"r/rgb/{name}.ppm", np.clip(color, 0, 255).astype("u1"))


def record(poses, scene=ROOM, has_color=True, names=None, **how):
    for i, pose in enumerate(poses):
        depth, color = sense(scene, pose, i, **how)
        save_frame(names[i] if names else i, depth, color if has_color else None)


def read_poses(path="found"):
    """By time or number."""
    rows = np.loadtxt(Path(path), ndmin=2)
    assert rows.shape[1] == 8 and np.isfinite(rows).all()
    assert np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1)
    return {row[0]: reference.pose_of(row[1:4], row[4:]) for row in rows}


def track(*options, camera=CAMERA, **how):
    """The poses, and what was said."""
    done = run("r", *camera, "--track", "--save-poses", "found", *options, **how)
    return read_poses(), done.said


def assert_follows(found, truth, metres=0.01, degrees=0.3):
    """The world is the camera of the first frame that was found; no alignment helps."""
    to_world = np.linalg.inv(truth[int(min(found))])
    for number, pose in found.items():
        error = np.linalg.inv(to_world @ truth[int(number)]) @ pose
        assert np.linalg.norm(error[:3, 3]) < metres, number
        assert np.trace(error[:3, :3]) > 1 + 2 * np.cos(np.radians(degrees)), number


def distance_to(scene, points):
    distances = []
    for shape in scene:
        if isinstance(shape, Plane):
            distances.append((points - shape.point) @ shape.normal)
        elif isinstance(shape, Sphere):
            distances.append(np.linalg.norm(points - shape.centre, axis=1) - shape.radius)
        else:
            outside = np.maximum(np.subtract(shape.low, points), points - shape.high)
            inside = np.minimum(outside.max(1), 0)
            distances.append(np.linalg.norm(np.maximum(outside, 0), axis=1) + inside)
    return np.abs(distances).min(0)


def assert_on_surface(points, scene, first_pose):
    """Within a voxel but for a few: fusion leaves a skirt behind an edge that is seen edge-on."""
    distances = distance_to(scene, reference.moved(points, first_pose))
    assert len(points) > 20000 and np.quantile(distances, 0.98) < 0.01 and distances.max() < 0.1
