"""The error of a camera's path, for the benchmark and the tests."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def captured_places(groundtruth: Path, times: list[float]) -> NDArray[np.float64]:
    """Where TUM's motion capture has the camera at these times."""
    rows = np.loadtxt(groundtruth)
    return np.stack([np.interp(times, rows[:, 0], rows[:, i]) for i in (1, 2, 3)], 1)


def rms_after_alignment(found: NDArray[np.float64], truth: NDArray[np.float64]) -> float:
    """Of positions, after the best rigid motion, which Kabsch's method finds."""
    found, truth = found - found.mean(0), truth - truth.mean(0)
    u, _, v = np.linalg.svd(found.T @ truth)
    turn = u @ np.diag([1, 1, np.linalg.det(u @ v)]) @ v
    return float(np.sqrt(((found @ turn - truth) ** 2).sum(1).mean()))
