"""A small ray caster in double precision: exact depth, normals and colour of simple shapes.

Axes are a camera's: x right, y down, z forward. It draws the sample and gives tests their truth.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Triple = tuple[float, float, float]


@dataclass
class Box:
    low: Triple
    high: Triple
    color: Triple

    def hit(self, origin: Array, rays: Array) -> tuple[Array, Array]:
        """The distance along each ray (inf for a miss) and the normal there."""
        with np.errstate(divide="ignore", invalid="ignore"):
            first, second = (self.low - origin) / rays, (self.high - origin) / rays
        entries = np.fmin(first, second)
        enter, leave = entries.max(-1), np.fmax(first, second).min(-1)
        normal = -np.sign(rays) * np.eye(3)[entries.argmax(-1)]
        return np.where((enter <= leave) & (enter > 0), enter, np.inf), normal


@dataclass
class Sphere:
    centre: Triple
    radius: float
    color: Triple

    def hit(self, origin: Array, rays: Array) -> tuple[Array, Array]:
        offset = origin - self.centre
        a, b = (rays * rays).sum(-1), (rays * offset).sum(-1)
        room = b * b - a * ((offset * offset).sum(-1) - self.radius**2)
        distance = (-b - np.sqrt(np.maximum(room, 0))) / a
        normal = (offset + distance[..., None] * rays) / self.radius
        return np.where((room > 0) & (distance > 0), distance, np.inf), normal


@dataclass
class Plane:
    point: Triple
    normal: Triple
    color: Triple

    def hit(self, origin: Array, rays: Array) -> tuple[Array, Array]:
        normal = np.array(self.normal) / np.linalg.norm(self.normal)
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = ((self.point - origin) @ normal) / (rays @ normal)
        return np.where(distance > 0, distance, np.inf), np.broadcast_to(normal, rays.shape)


Shape = Box | Sphere | Plane


@dataclass
class View:
    depth: Array  # in units of each ray's length; 0 where it hits nothing
    points: Array
    normals: Array
    colors: Array
    shapes: NDArray[np.int64]  # the index of what was hit, or -1


def pinhole_rays(width: int, height: int, intrinsics: Sequence[float]) -> Array:
    fx, fy, cx, cy = intrinsics
    u, v = np.meshgrid(np.arange(width), np.arange(height))
    return np.stack([(u - cx) / fx, (v - cy) / fy, np.ones(u.shape)], -1)


def cast(scene: Sequence[Shape], rays: Array, pose: Array | None = None) -> View:
    """What a camera at `pose` (camera to world) sees along `rays`, in world coordinates."""
    pose = np.eye(4) if pose is None else pose
    origin, rays = pose[:3, 3], rays @ pose[:3, :3].T
    depth = np.full(rays.shape[:-1], np.inf)
    normals, shapes = np.zeros(rays.shape), np.full(depth.shape, -1)
    for index, shape in enumerate(scene):
        distance, normal = shape.hit(origin, rays)
        nearer = distance < depth
        depth[nearer], normals[nearer], shapes[nearer] = distance[nearer], normal[nearer], index
    depth[shapes < 0] = 0
    colors = np.array([*(shape.color for shape in scene), (0, 0, 0)], float)[shapes]
    return View(depth, origin + depth[..., None] * rays, normals, colors, shapes)


def is_seen_from(scene: Sequence[Shape], points: Array, eye: Triple | Array) -> NDArray[np.bool_]:
    pose = np.eye(4)
    pose[:3, 3] = eye
    return np.abs(cast(scene, points - pose[:3, 3], pose).depth - 1) < 1e-6


def make_pose(place: Triple, yaw: float = 0, pitch: float = 0) -> Array:
    """Turned right by `yaw` and down by `pitch`, in degrees."""
    a, b = np.radians([yaw, pitch])
    turn = np.array([[np.cos(a), 0, np.sin(a)], [0, 1, 0], [-np.sin(a), 0, np.cos(a)]])
    tilt = np.array([[1, 0, 0], [0, np.cos(b), np.sin(b)], [0, -np.sin(b), np.cos(b)]])
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn @ tilt, place
    return pose
