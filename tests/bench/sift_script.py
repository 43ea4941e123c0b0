"""The script that people write to register photos: SIFT on all pairs, RANSAC, and a robust fit.

Arguments: a list of DEPTH<tab>COLOR lines, fx,fy,cx,cy,scale, and the file for the poses.
"""

import itertools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Features = tuple[Array, NDArray[np.float32]]
FEATURES, INLIERS_MIN, TRIALS, TOLERANCE = 1000, 12, 300, 0.04


def features_of(line: str) -> Features:
    fx, fy, cx, cy, scale = map(float, sys.argv[2].split(","))
    depth = cv2.imread(line.split("\t")[0], cv2.IMREAD_UNCHANGED) / scale
    grey = cv2.resize(cv2.imread(line.split("\t")[1], 0), depth.shape[::-1])
    sift = cv2.SIFT_create(FEATURES, contrastThreshold=0.01)  # type: ignore[attr-defined]
    points, descriptors = sift.detectAndCompute(grey, (depth > 0).astype("u1"))
    u, v = np.array([point.pt for point in points]).T
    z = depth[v.round().astype(int), u.round().astype(int)]
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    return np.stack([(u - cx) / fx * z, (v - cy) / fy * z, z], 1), descriptors


def kabsch(source: Array, target: Array) -> Array:
    """The best rigid motion for each set of points."""
    middles = source.mean(-2), target.mean(-2)
    moments = np.swapaxes(target - middles[1][..., None, :], -1, -2) @ (
        source - middles[0][..., None, :]
    )
    u, _, v = np.linalg.svd(moments)
    u[..., 2] *= np.linalg.det(u @ v)[..., None]
    motion = np.zeros((*source.shape[:-2], 4, 4)) + np.eye(4)
    motion[..., :3, :3] = u @ v
    motion[..., :3, 3] = middles[1] - (u @ v @ middles[0][..., None])[..., 0]
    return motion


def moved(motion: Array, points: Array) -> Array:
    return points @ np.swapaxes(motion[..., :3, :3], -1, -2) + motion[..., None, :3, 3]


def inliers_of(one: Features, other: Features) -> tuple[Array, Array]:
    products, rows = one[1] @ other[1].T, np.arange(len(one[1]))
    nearest = products.argmax(1)
    best = products[rows, nearest]
    products[rows, nearest] = 0
    is_clear = 1 - best < 0.8**2 * (1 - products.max(1))
    source, target = one[0][is_clear], other[0][nearest[is_clear]]
    if len(source) < INLIERS_MIN:
        return source, target
    draws = np.random.default_rng(0).integers(len(source), size=(TRIALS, 3))
    fits = np.linalg.norm(moved(kabsch(source[draws], target[draws]), source) - target, axis=2)
    chosen = fits[(fits < TOLERANCE).sum(1).argmax()] < TOLERANCE
    return source[chosen], target[chosen]


def chain(pairs: dict[tuple[int, int], tuple[Array, Array]]) -> dict[int, Array]:
    """Poses along a tree of the strongest pairs."""
    ranked = sorted(pairs, key=lambda pair: -len(pairs[pair][0]))
    poses = {ranked[0][0]: np.eye(4)}
    while joining := next((p for p in ranked if (p[0] in poses) != (p[1] in poses)), None):
        known = int(joining[1] in poses)
        points = pairs[joining]
        poses[joining[1 - known]] = poses[joining[known]] @ kabsch(points[1 - known], points[known])
    return poses


def refine(
    poses: dict[int, Array], pairs: dict[tuple[int, int], tuple[Array, Array]], width: float
) -> None:
    """One Gauss-Newton step on the distances of all matched points, with Cauchy's weights."""
    size = 6 * (max(poses) + 1)
    hessian, gradient = 1e-3 * np.eye(size), np.zeros(size)
    for (a, b), (source, target) in pairs.items():
        if a in poses:
            points = moved(poses[a], source)
            misses = points - moved(poses[b], target)
            weights = 1 / (1 + (misses**2).sum(1) / width**2)
            axes = np.broadcast_to(np.eye(3), (len(points), 3, 3))
            rows = np.concatenate([np.cross(points[:, None], axes), axes], 2).reshape(-1, 6)
            weighted = rows.T * weights.repeat(3)
            at = np.r_[6 * a : 6 * a + 6, 6 * b : 6 * b + 6]
            hessian[np.ix_(at, at)] += np.kron([[1, -1], [-1, 1]], weighted @ rows)
            gradient[at] += np.kron([1, -1], weighted @ misses.ravel())
    steps = -np.linalg.solve(hessian, gradient).reshape(-1, 6)
    for i, pose in poses.items():
        pose[:3] = cv2.Rodrigues(steps[i, :3])[0] @ pose[:3]
        pose[:3, 3] += steps[i, 3:]


def main() -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = list(pool.map(features_of, Path(sys.argv[1]).read_text().splitlines()))
        every = list(itertools.combinations(range(len(found)), 2))
        matches = pool.map(lambda pair: inliers_of(found[pair[0]], found[pair[1]]), every)
        pairs = {p: m for p, m in zip(every, matches, strict=True) if len(m[0]) >= INLIERS_MIN}
    poses = chain(pairs)
    for width in np.geomspace(0.3, 0.015, 12):
        refine(poses, pairs, width)
    np.savetxt(sys.argv[3], [[i, *poses[i][:3, 3]] for i in sorted(poses)])


if __name__ == "__main__":
    main()
