"""A camera with skew: u = fx x + skew y + cx, where x and y are on the plane z = 1."""

import json

import cv2
import numpy as np
import pytest

from images import put, save
from tool import convert, described, refused

K = np.array([[60, 4, 31.5], [0, 62, 23.5], [0, 0, 1]])
ROWS, COLUMNS = np.indices((48, 64))
PIXELS = np.dstack([COLUMNS, ROWS, np.ones_like(ROWS)]).reshape(-1, 3)
RAYS = PIXELS @ np.linalg.inv(K).T
WALL = np.full((48, 64), 2000, "u2")
KEYS = {"fx": 60, "fy": 62, "cx": 31.5, "cy": 23.5}


def camera_file(content):
    return put("camera.json", json.dumps(content).encode())


@pytest.mark.parametrize("pipeline", ["direct", "staged"])
@pytest.mark.parametrize(
    "content",
    [{"K": K.tolist()}, {"K": K.T.tolist(), "Skew": 4}, KEYS | {"skew": 4}],
    ids=["rows", "columns", "keys"],
)
def test_points_follow_the_inverse_of_the_matrix(content, pipeline):
    options = ["--pipeline", "staged"] if pipeline == "staged" else []
    depth, camera = save("r/d.png", WALL), camera_file(content)
    cloud = convert(depth, "--camera", camera, *options)
    assert cloud.points == pytest.approx(2 * RAYS, abs=1e-5)
    assert described("r", "--camera", camera)["depth_camera"]["skew"] == pytest.approx(4)


def test_skew_applies_after_the_lens():
    lens = np.array([0.1, -0.05, 0.002, 0.001, 0])
    camera = camera_file({"K": K.tolist(), "dist": lens.tolist()})
    points = convert(save("d.png", WALL), "--camera", camera).points.astype(float)
    distorted, _ = cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.eye(3), lens)
    assert distorted[:, 0] == pytest.approx(RAYS[:, :2], abs=1e-5)


def test_skew_is_scaled_with_the_image_and_dropped_by_intrinsics():
    double = [[120, 8, 63.5], [0, 124, 47.5], [0, 0, 1]]
    depth, camera = save("d.png", WALL), camera_file({"K": double, "width": 128, "height": 96})
    assert convert(depth, "--camera", camera).points == pytest.approx(2 * RAYS, abs=1e-5)
    plain = convert(depth, "--camera", camera, "--intrinsics", "60,62,31.5,23.5").points
    assert plain[:, 0] == pytest.approx((PIXELS[:, 0] - 31.5) / 30, abs=1e-5)


def test_a_skewed_colour_camera():
    ramp = np.dstack([3 * COLUMNS, 4 * ROWS, 0 * ROWS]).astype("u1")
    put("shift.txt", b"1 0 0 0\n0 1 0 0\n0 0 1 0\n")
    cloud = convert(
        *(save("d.png", WALL), save("c.png", ramp), "--intrinsics", "90,90,31.5,23.5"),
        *("--color-camera", camera_file({"K": K.tolist()}), "--extrinsics", "shift.txt"),
    )
    seen_at = cloud.points @ K.T / 2
    assert cloud.colors[:, :2] == pytest.approx(seen_at[:, :2] * [3, 4], abs=0.6)


def test_fusion_projects_with_the_skew():
    """Without the skew, this slope would be off by up to 2 cm."""
    np.save(depth := "d.npy", (1 / (1 - 0.8 * RAYS[:, 0])).reshape(48, 64).astype("f4"))
    options = ["--camera", camera_file({"K": K.tolist()}), "--fuse", "--voxel", 0.02]
    x, _, z = convert(depth, *options).points.T
    assert len(x) > 1000 and np.percentile(abs(z - 0.8 * x - 1), 90) < 0.008


def test_a_skew_that_contradicts_the_matrix_is_refused():
    camera = camera_file({"K": K.tolist(), "skew": 1})
    refused(save("d.png", WALL), "--camera", camera, naming="'skew'")
