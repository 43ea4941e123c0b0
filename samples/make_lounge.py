"""Draws samples/lounge, a synthetic phone scan: python3 samples/make_lounge.py samples/lounge

It is the sample room with patterns on everything. The depth is coarse, and the exposure wanders.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from make_room import CUSHION, FLOOR, ROOM, SOFA, WOOD
from raycast import Array, Box, Plane, Shape, cast, is_seen_from, make_pose, pinhole_rays

PHOTO_SIZE, DEPTH_SIZE = (1024, 768), (256, 192)
INTRINSICS = (800.0, 800.0, 511.5, 383.5)
LAMP = (0.4, -1.0, 1.0)
BOOKS = (200, 60, 60)
LOUNGE: list[Shape] = [
    *ROOM,
    Plane((1.9, 0, 0), (-1, 0, 0), ROOM[2].color),
    Box((-1.68, 0.23, 1.72), (-1.5, 0.45, 2.04), BOOKS),
]
POSES = [
    make_pose(place, yaw, pitch)
    for place, turns in [
        ((0.0, -0.1, 0.6), [(-38, 22), (0, 24), (30, 22), (-6, 52)]),
        ((0.9, 0.0, 1.3), [(-70, 24), (-36, 8), (-30, 42), (8, 28)]),
        ((-0.8, -0.1, 1.2), [(-24, 30), (-8, 6), (28, 8), (42, 36)]),
        ((0.1, -0.2, 1.9), [(-62, 42), (0, 38)]),
    ]
    for yaw, pitch in turns
]
LATTICE = np.random.default_rng(2).uniform(0, 1, (64, 64))
PALETTE = np.array([(226, 88, 62), (244, 196, 84), (42, 118, 132), (238, 230, 212), (52, 58, 92)])


def dice(a: Array, b: Array) -> Array:
    """A random number from 0 to 1 for each unit square."""
    return LATTICE[np.floor(a).astype(int) % 64, np.floor(b).astype(int) % 64]


def noise(a: Array, b: Array) -> Array:
    across, down = (1 - np.cos(a % 1 * np.pi)) / 2, (1 - np.cos(b % 1 * np.pi)) / 2
    upper, lower = (dice(a, c) * (1 - across) + dice(a + 1, c) * across for c in (b, b + 1))
    return upper * (1 - down) + lower * down


def hue(shares: Array) -> Array:
    return PALETTE[(shares * len(PALETTE)).astype(int) % len(PALETTE)]


def shade(color: Array, levels: Array) -> Array:
    return color * levels[:, None]


def grain(u: Array, v: Array, color: Array) -> Array:
    return shade(color, 0.76 + 0.45 * (noise(2 * u, 14 * v) * 7 % 1) * noise(5 * u, 60 * v))


def boards(u: Array, v: Array, color: Array) -> Array:
    row = v / 0.14
    along = u / 0.9 + dice(row, row)
    joint = (row % 1 < 0.05) | (along % 1 < 0.008)
    return shade(grain(u + row // 1, v, color), 0.85 + 0.2 * dice(along, row) - 0.3 * joint)


def wallpaper(u: Array, v: Array, color: Array) -> Array:
    wave = np.cos(u * 40) + np.cos(v * 28)
    return shade(color, 1 - 0.28 * np.exp(-60 * wave**2) - 0.2 * (np.abs(wave) > 1.85))


def ticking(u: Array, v: Array, color: Array) -> Array:
    stripes = (u / 0.12 % 1 < 0.36) & (u / 0.018 % 1 < 0.5)
    return shade(color, 0.98 - 0.3 * stripes + 0.1 * noise(90 * u, 90 * v))


def kilim(u: Array, v: Array, color: Array) -> Array:
    edge = np.minimum(0.9 - np.abs(u), 0.525 - np.abs(v - 2.025))
    diamond = np.abs(u / 0.3 % 1 - 0.5) + np.abs((v - 2.025) / 0.3 % 1 - 0.5)
    zigzag = (edge + 0.02 * np.abs((u + v) * 14 % 1 - 0.5)) * 8
    return weave(u, v, (2 * hue(np.where(edge < 0.11, zigzag, diamond)) + color) / 3)


def weave(u: Array, v: Array, color: Array) -> Array:
    checks = np.tanh(4 * np.cos(u * 70)) + np.tanh(4 * np.cos(v * 70))
    return shade(color, 0.82 + 0.05 * checks + 0.36 * noise(110 * u, 110 * v))


def spines(u: Array, v: Array, color: Array) -> Array:
    title = (np.abs(u / 0.032 % 1 - 0.5) < 0.2) & (dice(u / 0.032, v * 70) > 0.6)
    return shade(hue(dice(u / 0.032, 0 * v)), 1 - 0.5 * (title | (u / 0.032 % 1 < 0.08)))


def poster(u: Array, v: Array, color: Array) -> Array:
    a, b = (u + 0.26) / 0.115, (v + 0.38) / 0.115
    arcs = np.hypot(a % 1 - dice(a, b).round(), b % 1 - dice(b + 9, a).round())
    return hue(dice(a + 5, b) + 0.2 * np.floor(2.99 * np.minimum(arcs, 1.1)))


Pattern = Callable[[Array, Array, Array], Array]
PATTERNS: dict[tuple[float, float, float], Pattern] = {
    ROOM[0].color: boards,
    ROOM[1].color: wallpaper,
    ROOM[2].color: ticking,
    ROOM[3].color: kilim,
    ROOM[-1].color: poster,
    (120, 84, 60): grain,
    (236, 190, 70): weave,
    WOOD: grain,
    SOFA: weave,
    CUSHION: weave,
    BOOKS: spines,
}


def radiance(rays: Array, pose: Array) -> Array:
    """It is the same from every side."""
    view = cast(LOUNGE, rays, pose)
    x, y, z = np.moveaxis(view.points, -1, 0)
    facing = np.abs(view.normals).argmax(-1)
    u, v = np.where(facing == 0, z, x), np.where(facing == 1, z, y)
    colors = view.colors.copy()
    for color, pattern in PATTERNS.items():
        there = (view.colors == color).all(-1)
        colors[there] = pattern(u[there], v[there], view.colors[there])
    to_lamp = LAMP - view.points
    lit = np.maximum((view.normals * to_lamp).sum(-1), 0) / np.linalg.norm(to_lamp, axis=-1)
    light = 0.58 + 0.04 * (FLOOR - y) + 0.3 * lit * is_seen_from(LOUNGE, view.points, LAMP)
    return colors * light[..., None]


def photograph(pose: Array, size: tuple[int, int], intrinsics: Sequence[float]) -> Array:
    """Each pixel is the mean of four rays, spread as over a pixel of the phone's."""
    rays = pinhole_rays(*size, intrinsics)
    spread = np.array([(1, 3, 0), (3, -1, 0), (-1, -3, 0), (-3, 1, 0)]) / 8 / INTRINSICS[0]
    return np.mean([radiance(rays + offset, pose) for offset in spread], 0)


def shrunk(ratio: float) -> tuple[float, float, float, float]:
    fx, fy, cx, cy = INTRINSICS
    return fx / ratio, fy / ratio, (cx + 0.5) / ratio - 0.5, (cy + 0.5) / ratio - 0.5


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    pinhole = fx, fy, cx, cy = shrunk(PHOTO_SIZE[0] / DEPTH_SIZE[0])
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    np.savetxt(folder / "depth-intrinsics.txt", matrix, "%g")
    for number, pose in enumerate(POSES):
        depth = cast(LOUNGE, pinhole_rays(*DEPTH_SIZE, pinhole), pose).depth
        depth = np.round(1000 * random.normal(depth, 0.001 * depth)).astype(np.uint16)
        gain = 1 + 0.12 * np.sin(2.4 * number) + random.normal(0, 0.015, 3)
        photo = np.round(gain * photograph(pose, PHOTO_SIZE, INTRINSICS)).clip(0, 255)
        name = folder / f"frame-{number:02}"
        Image.fromarray(depth).save(f"{name}.depth.png", optimize=True)
        Image.fromarray(photo.astype(np.uint8)).save(f"{name}.color.jpg", quality=85, optimize=True)
        np.savetxt(f"{name}.pose.txt", pose, "%.9f")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
