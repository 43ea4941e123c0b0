#!/usr/bin/env python3
"""Unpacks frames from HDF5, NPZ or NPY files into a folder that rgbd2ply reads:

    samples/unpack-frames.py results.npz -o frames && rgbd2ply frames --merge -o scene.ply

A file may hold one frame or a stack. Arrays are chosen by their names, and the others are listed.
Poses keep their name, so rgbd2ply asks for their direction or axes if that leaves a doubt.
It needs NumPy and Pillow, and h5py for HDF5. No pickle is loaded.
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

CAMERA = r"intrin|cam.*_?mat|mtx|focal|princ|fov|scale|unit|dist|(^|[_/])([kd]|[fc][xy]|pp[xy]?)$"
POSE = r"(^|/)(cam(era)?_?)?poses?$|c2w|w2c|cam(era)?s?(2|_to_)world|world(2|_to_)cam|extrinsic"


def read_arrays(path: Path) -> Arrays:
    if path.suffix.lower() == ".npy":
        return {"depth": np.load(path, mmap_mode="r", allow_pickle=False)}
    if path.suffix.lower() == ".npz":
        archive, arrays = np.load(path, allow_pickle=False), {}
        for name in archive:
            try:
                arrays[name] = archive[name]
            except ValueError:  # It is a pickle.
                arrays[name] = np.array("")
        return arrays
    import h5py

    file = h5py.File(path)
    if file.userblock_size:
        raise ValueError("MATLAB's arrays have their axes reversed; save the frames with imwrite")
    arrays = {key: np.asarray(value) for key, value in file.attrs.items()}

    def add(name: str, item: Any) -> None:
        arrays.update({f"{name}/{key}": np.asarray(value) for key, value in item.attrs.items()})
        if name == "campose":  # BlenderProc keeps its camera as JSON, in OpenGL's axes.
            (camera,) = np.ravel(json.loads(item[()]))
            arrays["K"] = np.array(camera["cam_K"])
            arrays["pose"] = camera["cam2world_matrix"] @ np.diag([1, -1, -1, 1])
        elif isinstance(item, h5py.Dataset):
            arrays[name] = item

    file.visititems(add)
    return arrays


def named(arrays: Arrays, pattern: str, is_image: bool) -> list[str]:
    return [
        name
        for name, array in arrays.items()
        if re.search(pattern, name, re.IGNORECASE)
        and array.dtype.kind in "uif"
        and (sum(side > 16 for side in array.shape) >= 2) == is_image
    ]


def take(arrays: Arrays, option: str, pattern: str, is_image: bool) -> tuple[str, Any]:
    """Removes the one array that fits. Of several, a name as plain as `depths` wins."""
    names = named(arrays, pattern, is_image)
    names = [name for name in names if re.fullmatch(f"({pattern})s?", name)] or names
    if len(names) > 1:
        raise ValueError(f"it has both {names[0]} and {names[1]}; choose with {option}")
    return (names[0], arrays.pop(names[0])) if names else ("", None)


def unpack(arrays: Arrays, options: argparse.Namespace, first: int) -> int:
    """Writes the file's frames, numbered from `first` on, and returns the next number."""
    arrays |= {name: each[0] for name, each in arrays.items() if each.shape[:1] == (1,)}  # a batch
    _, depths = take(arrays, "--depth", options.depth, True)
    if depths is None:
        raise ValueError(f"none of {list(arrays)} is called depth; choose with --depth")
    color_name, colors = take(arrays, "--color", options.color, True)
    pose_name, poses = take(arrays, "--poses", options.poses, False)
    camera = {name: arrays.pop(name) for name in named(arrays, CAMERA, False)}
    count = depths.shape[0] if sum(side > 1 for side in depths.shape) > 2 else 1

    if 1 < depths.shape[-1] <= 16:
        raise ValueError(f"its depth has the shape {depths.shape}; put the frames' axis first")

    def part(array: Any, index: int, axes: int) -> Any:
        """The frame's part of a stack, or all of an array that has at most `axes` long axes."""
        is_stack = sum(side > 1 for side in array.shape) > axes
        if is_stack and array.shape[0] != count:
            raise ValueError(f"an array of shape {array.shape} does not fit {count} frames")
        return np.squeeze(array[index] if is_stack else array[...])

    for i in range(count):
        stem = options.output / f"frame-{first + i:06}"
        np.save(f"{stem}.depth.npy", part(depths, i, 2))
        if colors is not None:
            color = part(colors, i, 3 if {3, 4} & {*colors.shape[-3:]} else 2)
            color = np.moveaxis(color, 0, -1) if len(color) <= 4 else color
            color = color[..., 2::-1] if "bgr" in color_name.lower() else color
            if color.dtype == np.uint8:
                Image.fromarray(color).save(f"{stem}.color.png", compress_level=1)
            else:
                np.save(f"{stem}.color.npy", color)
        if poses is not None:  # Its name tells rgbd2ply the direction and the axes.
            pose = part(poses, i, 2 if poses.shape[-1] == 4 else 1)
            Path(f"{stem}.pose.json").write_text(json.dumps({pose_name: pose.tolist()}))
        own = {}
        for name, each in camera.items():
            is_list = re.search(r"intrinsic|dist|point|(^|[_/])([dk]|pp)$", name, re.IGNORECASE)
            axes = 2 if each.shape[-2:] in ((3, 3), (3, 4), (4, 4)) else 1 if is_list else 0
            own[re.sub("(focal|point)s$", r"\1", name)] = part(each, i, axes).tolist()
        if own:
            Path(f"{stem}.camera.json").write_text(json.dumps(own))
    return first + count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0].rstrip(":"))
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new or empty folder")
    parser.add_argument(
        "--depth", default="(?<!inv_)(?<!inverse_)depth", help="a regular expression for its name"
    )
    parser.add_argument("--color", default="colou?r|rgb|bgr|image|img", help="likewise")
    parser.add_argument("--poses", default=POSE, help="likewise")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    if any(options.output.iterdir()):
        sys.exit(f"{options.output}: it is not empty; name a new folder")
    count, left_out = 0, set()
    for path in sorted(options.files, key=lambda p: (len(str(p)), p)):  # 2.h5 comes before 10.h5.
        try:
            arrays = read_arrays(path)
            count = unpack(arrays, options, count)
        except (OSError, ValueError, KeyError, ImportError) as error:
            sys.exit(f"{path}: {error}")
        left_out |= {*arrays}
    print(f"{options.output}: {count} frames; left out: {', '.join(sorted(left_out)) or 'nothing'}")


if __name__ == "__main__":
    main()
