"""Checks that each program in a race leaves in `out` what the first did."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_points(path: Path) -> NDArray[np.float64]:
    """From a binary PLY, or from the binary PCD of pcl_png2pcd."""
    content = path.read_bytes()
    if path.suffix == ".pcd":
        count = int(content.split(b"POINTS ")[1].split()[0])
        rows = np.frombuffer(content.split(b"DATA binary\n", 1)[1], "f4", 4 * count).reshape(-1, 4)
        return rows[np.isfinite(rows[:, 2]) & (rows[:, 2] > 0), :3].astype(float)
    header, body = content.split(b"end_header\n", 1)
    kinds = {"float": "f4", "double": "f8", "uchar": "u1"}
    vertices = header.decode().split("element vertex ")[1].split("element ")[0]
    record = [(name, kinds[kind]) for kind, name in re.findall(r"property (\w+) (\w+)", vertices)]
    rows = np.frombuffer(body, record, int(vertices.split()[0]))
    return np.stack([rows[name] for name in "xyz"], -1).astype(float)


def same_points(out: Path, ordered: bool = True) -> Callable[[], None]:
    first: list[NDArray[np.float64]] = []

    def check() -> None:
        points = read_points(min(out.glob("0*.*")))
        first.append(points)
        if ordered:
            np.testing.assert_allclose(points, first[0], rtol=1e-5, atol=1e-6)
        else:
            np.testing.assert_allclose(len(points), len(first[0]), rtol=0.001)

    return check


def same_surface(out: Path) -> Callable[[], None]:
    """Loosely, as each program has its own rules for what was seen too little."""
    found: list[set[tuple[float, ...]]] = []

    def check() -> None:
        cells = {tuple(cell) for cell in (read_points(out / "0.ply") // 0.05).tolist()}
        found.append(cells)
        shared = len(cells & found[0]) / len(cells | found[0])
        assert shared > 0.6, f"the meshes share only {shared:.0%} of their 5 cm cells"

    return check
