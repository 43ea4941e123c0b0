"""The geometry of the manual, in double precision and with no code of the program's."""

import numpy as np

from raycast import pinhole_rays

AXES = {
    "camera": np.eye(3),
    "opengl": np.diag([1.0, -1, -1]),
    "ros": np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]),
}


def kinect(shape):
    height, width = shape[:2]
    return 595 * width / 640, 595 * width / 640, (width - 1) / 2, (height - 1) / 2


def metres(stored, scale=1000):
    return np.where(stored == 65535, 0, stored) / scale


def unproject(depth, intrinsics=None):
    """The (h, w, 3) grid of points for depth in metres."""
    return pinhole_rays(*depth.shape[::-1], intrinsics or kinect(depth.shape)) * depth[..., None]


def points(stored, intrinsics=None, scale=1000):
    depth = metres(stored, scale)
    return unproject(depth, intrinsics)[depth > 0]


def moved(cloud, pose):
    return cloud @ pose[:3, :3].T + pose[:3, 3]


def pose_of(place, quaternion):
    """By Rodrigues' formula, from x, y, z, w."""
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.eye(3) + 2 * w * cross + 2 * cross @ cross, place
    return pose


def voxels(cloud, size, *attributes):
    """The cells in sorted order, and each one's mean position and attributes."""
    cells = np.floor(cloud / size).astype(np.int64)
    low = cells.min(0)
    keys = np.ravel_multi_index((cells - low).T, cells.max(0) - low + 1)
    _, first, owner, counts = np.unique(keys, True, True, True)
    means = [
        np.stack([np.bincount(owner, column) for column in values.T], -1) / counts[:, None]
        for values in (cloud, *attributes)
    ]
    return cells[first], *means


def bilinear(image, x, y):
    height, width = image.shape[:2]
    x, y = np.clip(x, 0, width - 1), np.clip(y, 0, height - 1)
    left, top = x.astype(int), y.astype(int)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    a, b = (x - left)[..., None], (y - top)[..., None]
    upper = image[top, left] * (1 - a) + image[top, right] * a
    return upper * (1 - b) + (image[bottom, left] * (1 - a) + image[bottom, right] * a) * b


def normalized(colors):
    total = colors.sum(-1, keepdims=True, dtype=float)
    return colors / np.where(total > 0, total, 1)


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip((first * second).sum(-1), -1, 1)))


def assert_close(found, expected):
    """Each coordinate within 1e-6 of itself."""
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def assert_near(found, expected, metres=3e-6):
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=0, atol=metres)
