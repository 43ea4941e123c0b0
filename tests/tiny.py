"""Recordings of 80x60 frames: the smallest that need no camera, for tests that run many jobs."""

import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import images
import reference
import videos
import walks
from raycast import cast, pinhole_rays
from specimens import rows
from tool import write

SIZE = 80, 60
PINHOLE = reference.kinect(SIZE[::-1])
BLANK = np.zeros(SIZE[::-1], "u2")


@cache
def frame(number):
    """The pose, depth and colour at one step of a stroll through the room."""
    pose = walks.stroll(number + 1)[-1]
    view = cast(walks.ROOM, pinhole_rays(*SIZE, PINHOLE), pose)
    color = view.colors * walks.pattern(view.points)[..., None]
    return pose, images.millimetres(view.depth), color.astype("u1")


def frames(count, first=0):
    return [frame(first + i) for i in range(count)]


def record(count, folder="r", first=0):
    """Into depth/, rgb/ and pose/, named from 0 whichever step is the first."""
    for i, (pose, depth, color) in enumerate(frames(count, first)):
        images.save(f"{folder}/depth/{i}.png", depth)
        images.save(f"{folder}/rgb/{i}.png", color)
        write(f"{folder}/pose/{i}.txt", rows(pose))
    return frames(count, first)


def sens(path, frames):
    stored = [(pose, depth, color.tobytes()) for pose, depth, color in frames]
    return videos.sens(path, stored, [(PINHOLE, SIZE)] * 2)


def in_world(frames):
    return np.vstack([reference.moved(reference.points(depth), pose) for pose, depth, _ in frames])


def files(folder="."):
    """The bytes of all below a folder, by relative name."""
    found = (file for file in Path(folder).rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in found}


def has_extended_attributes():
    """An NPY file tells in one how it was made."""
    with tempfile.NamedTemporaryFile(dir=".") as file:
        try:
            os.setxattr(file.name, "user.test", b"")
        except OSError:
            return False
    return True
