"""Synthetic scans that are hard to register, each as its frames and their exact poses."""

from dataclasses import dataclass

import numpy as np

import images
from raycast import Box, Plane, Sphere, cast, make_pose, pinhole_rays
from tool import write

GREY = 200, 200, 200
LOOKS = {"patterned": {"grain": 0.12}, "plain": {}, "depth alone": {"has_color": False}}
NOISE = np.random.default_rng(0).uniform(-1, 1, (32, 32, 32))


def blotches(points, size):
    """Cubes of random brightness, which repeat only after 32 of them."""
    x, y, z = np.moveaxis(np.floor(points / size + 0.37).astype(int) % 32, -1, 0)
    return NOISE[x, y, z]


@dataclass
class Camera:
    """A Kinect's noise, and optionally its faults: a short range, bent depth, changing exposure."""

    width: int = 256
    height: int = 192
    focal: float = 215
    has_color: bool = True
    grain: float = 0  # the size of the surfaces' pattern in metres; 0 for plain surfaces
    range: float = np.inf
    bend: float = 0  # the depth's error at the image's sides, as a share
    exposure: float = 0
    noise: float = 0.0015  # in metres at 1 m

    def __post_init__(self):
        self.pinhole = self.focal, self.focal, (self.width - 1) / 2, (self.height - 1) / 2
        self.rays = pinhole_rays(self.width, self.height, self.pinhole)

    def sense(self, scene, pose, seed):
        view, random = cast(scene, self.rays, pose), np.random.default_rng(seed)
        outward = (self.rays[..., :2] ** 2).sum(-1) / self.rays[0, 0, 0] ** 2
        depth = random.normal(view.depth * (1 + self.bend * outward), self.noise * view.depth**2)
        light = 0.85 + 0.15 * view.normals @ (0.5, -0.8, 0.3)
        if self.grain:
            light *= 0.7 + 0.2 * blotches(view.points, self.grain)
            light += 0.1 * blotches(view.points, 2.7 * self.grain)
        light *= 1 + self.exposure * np.sin(seed / 9)
        color = random.normal(view.colors * light[..., None], 2)
        return np.where(depth < self.range, depth, 0), color

    def save(self, folder, number, depth, color):
        keys = ("width", "height", "fx", "fy", "cx", "cy")
        values = zip(keys, (self.width, self.height, *self.pinhole), strict=True)
        write(f"{folder}/intrinsics.txt", "".join(f"{key} = {value}\n" for key, value in values))
        images.save(f"{folder}/depth/{number}.png", images.millimetres(depth))
        if self.has_color:
            images.save(f"{folder}/rgb/{number}.ppm", np.clip(color, 0, 255).astype("u1"))

    def film(self, scene, poses, folder="r", first=0):
        """`scene` may be a function of the frame's number. A pose of None gives a blank frame."""
        for i, pose in enumerate(poses, first):
            shapes = [] if pose is None else scene(i) if callable(scene) else scene
            self.save(folder, i, *self.sense(shapes, pose, i))
        return poses


def walls(low, high):
    return [
        Plane(corner, side * axis, GREY)
        for axis in np.eye(3)
        for corner, side in ((low, 1), (high, -1))
    ]


def furniture(random, place, floor):
    """A box on the floor, with a smaller box or a ball on it."""
    size, color = random.uniform(0.12, 0.35, 3), random.uniform(60, 250, (2, 3))
    middle = np.array([place[0], floor - size[1], place[1]])
    small = random.uniform(0.07, 0.16, 3)
    top = middle + random.uniform(-0.5, 0.5, 3) * size * (1, 0, 1) - (0, size[1] + small[1], 0)
    is_box = random.random() < 0.5
    upper = Box(top - small, top + small, color[1]) if is_box else Sphere(top, small[1], color[1])
    return [Box(middle - size, middle + size, color[0]), upper]


def furnished_room(seed=0, things=12):
    random, scene = np.random.default_rng(seed), walls((-2.4, -1.4, -2), (2.4, 1, 2))
    for angle in np.linspace(0, 2 * np.pi, things, endpoint=False):
        place = random.uniform(0.75, 0.9) * np.array([2.4 * np.sin(angle), 2 * np.cos(angle)])
        scene += furniture(random, place, 1)
    return scene


def pan(frames, yaw, step, place=(0, 0, 0)):
    """A hand-held turn of `step` degrees a frame."""
    return [
        make_pose(np.add(place, 0.1 * np.sin(np.array([1, 1.3, 0.7]) * i / 9)), yaw + step * i, 20)
        for i in range(frames)
    ]


def orbit(angles, distance, pitch, centre=(0, 0, 0)):
    poses = [make_pose((0, 0, 0), angle, pitch) for angle in angles]
    for pose in poses:
        pose[:3, 3] = centre - distance * pose[:3, 2]
    return poses


def figure_on_table():
    """It is 22 cm tall, and no turn maps it onto itself."""
    return [
        Plane((0, 0, 0), (0, -1, 0), GREY),
        Sphere((0, -0.06, 0), 0.06, GREY),
        Sphere((0.02, -0.15, 0), 0.045, GREY),
        Sphere((0.02, -0.2, 0.03), 0.022, GREY),
        Box((-0.11, -0.12, -0.015), (0, -0.09, 0.015), GREY),
    ]


def ring_walk(metres, step, seed=0):
    """Once round a square block along a furnished hall, back to the first pose. Gives the scene
    near each frame, and the poses."""
    random, radius = np.random.default_rng(seed), metres / 2 / np.pi
    inner, outer = 0.5 * radius, radius + 1.5
    fixed = walls((-outer, -1.4, -outer), (outer, 1, outer))
    fixed.append(Box((-inner, -2, -inner), (inner, 2, inner), GREY))
    things = []
    for i, angle in enumerate(np.linspace(0, 2 * np.pi, int(metres / 0.8), endpoint=False)):
        away = radius + (-1) ** i * random.uniform(0.7, 1.2)
        place = away * np.array([-np.cos(angle), np.sin(angle)])
        things.append((place, furniture(random, place, 1)))
    poses = [
        make_pose(
            (-radius * np.cos(t), 0.03 * np.sin(23 * t), radius * np.sin(t)),
            np.degrees(t) + 12 * np.sin(9 * t),
            20 + 4 * np.sin(14 * t),
        )
        for t in np.linspace(0, 2 * np.pi, round(metres / step) + 1)
    ]

    def scene(i):
        ahead = (poses[i] @ (0, 0, 2.5, 1))[[0, 2]]
        return fixed + [s for at, pair in things if np.hypot(*(at - ahead)) < 3.6 for s in pair]

    return scene, poses


def errors_of(found, truth):
    """Metres and degrees for each pose, in the world of the first that was found."""
    to_world = np.linalg.inv(truth[int(min(found))])
    errors = [np.linalg.inv(to_world @ truth[int(i)]) @ pose for i, pose in found.items()]
    cosines = [(np.trace(error[:3, :3]) - 1) / 2 for error in errors]
    metres = np.array([np.linalg.norm(error[:3, 3]) for error in errors])
    return metres, np.degrees(np.arccos(np.clip(cosines, -1, 1)))
