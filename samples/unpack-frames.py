#!/usr/bin/env python3
"""Unpacks frames from HDF5, MATLAB, NPZ or NPY files into a folder that rgbd2ply reads:

    samples/unpack-frames.py results.npz -o frames && rgbd2ply frames --merge -o scene.ply

A file may hold one frame or a stack. Arrays are chosen by their names, and the others are listed.
It needs NumPy and Pillow, h5py for HDF5, and SciPy for MATLAB before v7.3. No pickle is loaded.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Arrays = dict[str, Any]  # NumPy's arrays, or h5py's, which are read a frame at a time

CAMERA = r"intrinsic|camera_?matrix|mtx|focal|fov|scale|unit|dist|(^|[_/])(k|d|[fc][xy]|pp[xy])$"
WORLD_FROM_CAMERA = r"(^|/)(cam(era)?_?)?poses?$|c2w|cam(era)?(2|_to_)world"
CAMERA_FROM_WORLD = r"(^|/)extrinsics?$|w2c|world(2|_to_)cam"


def read_hdf5(path: Path, is_matlab: bool) -> Arrays:
    import h5py

    arrays: Arrays = {}

    def add(name: str, item: Any) -> None:
        arrays.update({f"{name}/{key}": np.asarray(value) for key, value in item.attrs.items()})
        if isinstance(item, h5py.Dataset) and item.dtype.kind == "S" and item.shape == ():
            arrays.update(read_json(name, item[()]))
        elif isinstance(item, h5py.Dataset):
            arrays[name] = item

    file = h5py.File(path)
    add("", file)
    file.visititems(add)
    if is_matlab:  # HDF5 shows MATLAB's axes in reverse
        return {name: Transposed(item) for name, item in arrays.items() if "MATLAB" not in name}
    return arrays


def read_json(name: str, text: bytes) -> Arrays:
    """BlenderProc keeps its camera as JSON: a dictionary, or a list of one."""
    try:
        content = json.loads(text)
        content = content[0] if isinstance(content, list) else content
        return {f"{name}/{key}": np.asarray(value) for key, value in content.items()}
    except (ValueError, AttributeError, IndexError):
        return {name: np.asarray(text)}


class Transposed:
    """A MATLAB array of frames, (n, w, h) or (n, 3, w, h) in its file, with each frame upright."""

    def __init__(self, array: Any) -> None:
        self.array, self.dtype, self.shape = array, array.dtype, array.shape

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].T


def read_arrays(path: Path) -> Arrays:
    with path.open("rb") as file:
        start = file.read(10)
    if start == b"MATLAB 5.0":
        from scipy.io import loadmat

        return {key: Transposed(item.T) for key, item in loadmat(path).items() if key[0] != "_"}
    if start.startswith(b"\x93NUMPY"):
        return {path.stem: np.load(path, mmap_mode="r", allow_pickle=False)}
    if start.startswith(b"PK"):
        return dict(np.load(path, allow_pickle=False))
    return read_hdf5(path, is_matlab=start == b"MATLAB 7.3")


def take(arrays: Arrays, names: list[str], option: str) -> Any:
    """Removes the one array that fits. Of several, a name as plain as `depths` wins."""
    plain = [name for name in names if re.fullmatch("(depth|colou?r|rgb|image)s?", name)]
    if len(plain or names) > 1:
        raise ValueError(f"it has both {names[0]} and {names[1]}; {option}")
    return arrays.pop((plain or names)[0]) if names else None


def named(arrays: Arrays, pattern: str, is_image: bool) -> list[str]:
    return [
        name
        for name, array in arrays.items()
        if re.search(pattern, name, re.IGNORECASE)
        and array.dtype.kind in "uif"
        and (sum(side > 16 for side in array.shape) >= 2) == is_image
    ]


def frame_of(array: Any, index: int, count: int, axes: int) -> Any:
    """The frame's part of a stack, or all of an array that has only a frame's number of axes."""
    is_stack = sum(side > 1 for side in array.shape) > axes
    if is_stack and array.shape[0] != count:
        raise ValueError(f"an array of shape {array.shape} does not fit {count} frames")
    return np.squeeze(array[index] if is_stack else array[...])


def unpack(arrays: Arrays, options: argparse.Namespace, first: int) -> int:
    """Writes the file's frames, numbered from `first` on, and returns the next number."""
    sole = "" if len(arrays) == 1 and "distance" not in str(*arrays) else "depth"
    depths = take(arrays, named(arrays, options.depth or sole, True), "choose with --depth")
    if depths is None:
        raise ValueError(f"none of {list(arrays)} is called depth; choose with --depth")
    colors = take(arrays, named(arrays, options.color, True), "choose with --color")
    pose_names = named(arrays, f"{WORLD_FROM_CAMERA}|{CAMERA_FROM_WORLD}", False)
    pose_name = next((name for name in pose_names if {*arrays[name].shape[-2:]} <= {3, 4}), "")
    poses = arrays.pop(pose_name, None)
    camera = {name: arrays.pop(name) for name in named(arrays, CAMERA, False)}
    count = depths.shape[0] if sum(side > 1 for side in depths.shape) > 2 else 1
    for i in range(count):
        stem = options.output / f"frame-{first + i:06}"
        np.save(f"{stem}.depth.npy", frame_of(depths, i, count, 2))
        if colors is not None:
            color = frame_of(colors, i, count, 3 if {3, 4} & {*colors.shape[-3:]} else 2)
            color = np.moveaxis(color, 0, -1) if len(color) <= 4 else color
            if color.dtype == np.uint8:
                Image.fromarray(color).save(f"{stem}.color.png", compress_level=1)
            else:
                np.save(f"{stem}.color.npy", color)
        if poses is not None:
            pose = np.vstack([frame_of(poses, i, count, 2)[:3], [0, 0, 0, 1]])
            if re.search(CAMERA_FROM_WORLD, pose_name, re.IGNORECASE):
                pose = np.linalg.inv(pose)
            if pose_name.endswith("cam2world_matrix"):  # BlenderProc's, in OpenGL's axes
                pose = pose @ np.diag([1, -1, -1, 1])
            np.savetxt(f"{stem}.pose.txt", pose)
        if camera:
            own = {
                name.strip("/"): np.squeeze(
                    each[i] if is_per_frame(each, count) else each[...]
                ).tolist()
                for name, each in camera.items()
            }
            Path(f"{stem}.camera.json").write_text(json.dumps(own))
    return first + count


def is_per_frame(array: Any, count: int) -> bool:
    """One camera's matrix, or its list of numbers, may be as long as there are frames."""
    is_one_list = len(array.shape) == 1 and count in (4, 5, 8, 9) and np.ptp(array[...]) > 0
    return array.shape[:1] == (count,) and array.shape != (3, 3) and not is_one_list


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0].rstrip(":"))
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new or empty folder")
    parser.add_argument("--depth", help="a regular expression for the depth's name")
    parser.add_argument("--color", default="colou?r|rgb|image|img", help="the same for colour")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    if any(options.output.iterdir()):
        sys.exit(f"{options.output}: it is not empty; name a new folder")
    count, left_out = 0, set()
    # 2.hdf5 comes before 10.hdf5.
    for path in sorted(
        options.files, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p))
    ):
        try:
            arrays = read_arrays(path)
            count = unpack(arrays, options, count)
        except (OSError, ValueError, ImportError) as error:
            sys.exit(f"{path}: {error}")
        left_out |= {*arrays}
    print(f"{options.output}: {count} frames; left out: {', '.join(sorted(left_out)) or 'nothing'}")


if __name__ == "__main__":
    main()
