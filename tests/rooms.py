"""Seeded rooms and cameras in them, and their poses as each convention would store them."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

import images
from raycast import Box, Plane, Sphere, cast, make_pose, pinhole_rays
from specimens import rows
from tool import write

SIZE, PINHOLE = (160, 120), (130, 130, 79.5, 59.5)
RAYS = pinhole_rays(*SIZE, PINHOLE)
GREY = 200, 200, 200
AXES = {  # each takes a camera's points into a body's axes
    "camera": np.eye(4),
    "opengl": np.diag([1.0, -1, -1, 1]),
    "ros": np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]]),
}


def room(random, things=7):
    """Six faces around the origin, with y down, and boxes and balls on the floor by the walls."""
    half = random.uniform((2, 1.1, 2), (3, 1.4, 3))
    scene = [
        Plane(side * half * axis, -side * axis, GREY) for axis in np.eye(3) for side in (1, -1)
    ]
    for i in range(things):
        angle, size = random.uniform(0, 2 * np.pi), random.uniform(0.2, 0.5, 3)
        place = half * (0.8 * np.sin(angle), 1, 0.8 * np.cos(angle)) - (0, size[1], 0)
        scene.append(
            Box(place - size, place + size, GREY) if i % 3 else Sphere(place, size[1], GREY)
        )
    return scene


def turn(vector):
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.array(vector, float))[0]
    return pose


def direction(random):
    vector = random.normal(size=3)
    return vector / np.linalg.norm(vector)


def walk(random, frames):
    """A hand-held arc of about 70 degrees and a metre, however many frames it has."""
    start, way = random.uniform(-0.4, 0.4, (2, 3)) * (1, 0.4, 1)
    yaw, phases = random.uniform(0, 360), random.uniform(0, 6, 3)
    return [
        make_pose(start + 2 * way * t + 0.1 * np.sin(5 * t + phases), yaw + 70 * t, 15)
        @ turn(0.1 * np.sin(4 * t + phases))
        for t in np.linspace(0, 1, frames)
    ]


def roughened(random, poses, metres, degrees):
    """Each pose is off by exactly this much, in a direction of its own."""
    rough = [pose @ turn(np.radians(degrees) * direction(random)) for pose in poses]
    for pose in rough:
        pose[:3, 3] += metres * direction(random)
    return rough


def person(random, pose):
    """Somewhere before the camera, where it fills up to a quarter of the image."""
    middle = (pose @ (random.uniform(-0.6, 0.6), 0, random.uniform(1.3, 1.7), 1))[:3]
    return Box(middle - (0.17, 0.7, 0.12), middle + (0.17, 1.5, 0.12), GREY)


def film(folder, scene, poses, names=None, random=None, has_people=False):
    """Exact depth, or with `random` a Kinect's noise. Returns each frame's points in the world."""
    write(f"{folder}/intrinsics.txt", rows([[130, 0, 79.5], [0, 130, 59.5], [0, 0, 1]]))
    points = []
    for name, pose in zip(names or range(len(poses)), poses, strict=True):
        view = cast(scene + [person(random, pose)] if has_people else scene, RAYS, pose)
        depth = random.normal(view.depth, 0.002 * view.depth**2) if random else view.depth
        images.save(f"{folder}/depth/{name}.png", images.millimetres(depth))
        points.append(view.points.reshape(-1, 3))
    return points


def quaternion(pose):
    vector = cv2.Rodrigues(pose[:3, :3])[0].ravel()
    angle = np.linalg.norm(vector)
    return np.r_[vector * np.sinc(angle / 2 / np.pi) / 2, np.cos(angle / 2)]


@dataclass(frozen=True)
class Convention:
    is_inverse: bool = False
    axes: str = "camera"
    is_scalar_first: bool = False
    per_metre: float = 1

    def matrix(self, pose):
        stored = pose @ np.linalg.inv(AXES[self.axes])
        stored = np.linalg.inv(stored) if self.is_inverse else stored
        stored[:3, 3] *= self.per_metre
        return stored

    def row(self, pose):
        stored = self.matrix(pose)
        return np.r_[stored[:3, 3], np.roll(quaternion(stored), self.is_scalar_first)]

    def table(self, poses):
        return rows([self.row(pose) for pose in poses])


PLAIN = Convention()
CONVENTIONS = [
    Convention(*parts)
    for parts in itertools.product((False, True), AXES, (False, True), (1, 100, 1000))
]
