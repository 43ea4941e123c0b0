"""A frame's cloud by NumPy at its best: cached rays, reused records, one write."""

from functools import cache
from typing import Any

import numpy as np

Camera = tuple[float, ...]  # fx, fy, cx, cy, units a metre


def write_ply(path: str, records: Any) -> None:
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(records)}\n"
    header += "".join(f"property float {name}\n" for name in "xyz")
    header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    with open(path, "wb") as file:
        file.write(f"{header}end_header\n".encode())
        file.write(records.data)


@cache
def tables(height: int, width: int, camera: Camera) -> tuple[Any, Any, Any, Any]:
    """The rays, and a record for every pixel, as fields and as whole items."""
    fx, fy, cx, cy, _ = camera
    u, v = np.meshgrid(np.arange(width), np.arange(height))
    x, y = ((u - cx) / fx).astype("f4").ravel(), ((v - cy) / fy).astype("f4").ravel()
    records = np.empty(x.size, [("x", "f4"), ("y", "f4"), ("z", "f4"), ("rgb", "V3")])
    return x, y, records, records.view("V15")


def write_cloud(path: str, depth: Any, color: Any, camera: Camera) -> None:
    x, y, records, items = tables(*depth.shape, camera)
    z = depth.ravel() * np.float32(1 / camera[4])
    np.multiply(x, z, out=records["x"])
    np.multiply(y, z, out=records["y"])
    records["z"], records["rgb"] = z, color.reshape(-1).view("V3")
    write_ply(path, items.take(np.flatnonzero(depth.ravel() - np.uint16(1) < 65534)))
