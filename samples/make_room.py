"""Draws samples/room, a synthetic Kinect recording: python3 samples/make_room.py samples/room"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from raycast import (
    Array,
    Box,
    Plane,
    Shape,
    Sphere,
    View,
    cast,
    is_seen_from,
    make_pose,
    pinhole_rays,
)

INTRINSICS = (595.0, 595.0, 319.5, 239.5)
BASELINE = 0.075  # from the camera to the projector, in metres
WOOD, SOFA, CUSHION = (168, 116, 68), (52, 108, 150), (74, 134, 176)
FLOOR = 1.2

ROOM: list[Shape] = [
    Plane((0, FLOOR, 0), (0, -1, 0), (196, 164, 124)),
    Plane((0, 0, 3.4), (0, 0, -1), (228, 222, 208)),
    Plane((-1.7, 0, 0), (1, 0, 0), (190, 208, 192)),
    Box((-0.9, 1.19, 1.5), (0.9, FLOOR, 2.55), (176, 66, 58)),  # rug
    Box((-0.7, 0.78, 2.65), (1.1, FLOOR, 3.35), SOFA),
    Box((-0.7, 0.35, 3.15), (1.1, 0.78, 3.35), SOFA),
    Box((-0.88, 0.58, 2.65), (-0.7, FLOOR, 3.35), CUSHION),
    Box((1.1, 0.58, 2.65), (1.28, FLOOR, 3.35), CUSHION),
    Box((-0.55, 0.48, 3.0), (-0.15, 0.78, 3.15), (236, 190, 70)),
    Box((-0.45, 0.78, 1.75), (0.5, 0.82, 2.25), WOOD),  # table
    *(
        Box((x, 0.82, z), (x + 0.05, FLOOR, z + 0.05), WOOD)
        for x in (-0.42, 0.42)
        for z in (1.78, 2.17)
    ),
    Sphere((0.25, 0.69, 2.0), 0.09, (236, 128, 40)),
    Box((-0.3, 0.74, 1.88), (-0.02, 0.78, 2.08), (60, 140, 96)),
    Box((-1.7, 0.45, 1.7), (-1.35, FLOOR, 2.6), (120, 84, 60)),  # sideboard
    Sphere((-1.52, 0.31, 2.2), 0.14, (70, 150, 84)),
    Box((-1.32, 0.1, 3.03), (-1.28, FLOOR, 3.07), (60, 60, 66)),  # lamp
    Sphere((-1.3, -0.02, 3.05), 0.17, (255, 240, 190)),
    Box((-0.3, -0.42, 3.37), (0.7, 0.12, 3.4), (48, 44, 44)),  # picture
    Box((-0.26, -0.38, 3.36), (0.66, 0.08, 3.4), (120, 180, 214)),
]
POSES = [
    make_pose((0, 0, 0), 0, 14),
    make_pose((0.3, 0, 0.2), -28, 17),
    make_pose((-0.5, 0, 0.3), 16, 20),
]


def paint(view: View) -> NDArray[np.uint8]:
    lamp = (0.4, -1.0, 1.0)
    to_lamp = lamp - view.points
    facing = (view.normals * to_lamp).sum(-1) / np.linalg.norm(to_lamp, axis=-1)
    light = 0.62 + 0.42 * np.maximum(facing, 0) * is_seen_from(ROOM, view.points, lamp)
    light[(view.shapes == 0) & (view.points[..., 0] % 0.3 < 0.15)] *= 0.92  # floorboards
    return np.clip(view.colors * light[..., None], 0, 255).astype(np.uint8)


def sense(view: View, pose: Array, random: np.random.Generator) -> NDArray[np.uint16]:
    """Depth as a Kinect gives it: noisy disparity in eighths of a pixel, shadows and holes."""
    disparity = 8 * INTRINSICS[0] * BASELINE / view.depth
    noise = np.kron(random.normal(0, 0.2, (120, 160)), np.ones((4, 4)))
    depth = view.depth * disparity / np.round(disparity + noise)
    projector = pose @ (BASELINE, 0, 0, 1)
    holes = np.kron(random.random((120, 160)) < 0.002, np.ones((4, 4))) > 0
    depth[~is_seen_from(ROOM, view.points, projector[:3]) | holes | (depth > 4.5)] = 0
    return np.round(1000 * depth).astype(np.uint16)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    fx, fy, cx, cy = INTRINSICS
    np.savetxt(
        folder / "camera-intrinsics.txt", np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), "%g"
    )
    for number, pose in enumerate(POSES):
        view = cast(ROOM, pinhole_rays(640, 480, INTRINSICS), pose)
        Image.fromarray(sense(view, pose, random)).save(folder / f"frame-{number}.depth.png")
        Image.fromarray(paint(view)).save(folder / f"frame-{number}.color.png")
        np.savetxt(folder / f"frame-{number}.pose.txt", pose, "%.9f")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
