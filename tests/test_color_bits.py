"""16-bit colour that uses fewer bits is scaled alike in all frames of a recording."""

from pathlib import Path

import numpy as np
import pytest

import bags
from images import save
from tool import KINECT, convert, read_ply, run


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("recording", ["folder", "bag"])
def test_a_dark_frame_has_as_many_bits_as_the_rest_of_its_series(recording, bits):
    white = 2**bits - 1
    depth = np.full((48, 64), 1500, np.uint16)
    fade = [(0, 0, 0), (250, 125, 3), (white, white // 2, 3), (1000, 500, 3), (0, 0, 0)]
    messages = []
    for i, rgb in enumerate(fade):
        color, stamp = np.full((48, 64, 3), rgb, np.uint16), bags.stamp(i)
        save(f"folder/depth/{i}.png", depth)
        save(f"folder/rgb/{i}.png", color)
        messages += [bags.image(bags.DEPTH, stamp, depth, "16UC1")]
        messages += [bags.image(bags.COLOR, stamp, color, "rgb16")]
    bags.bag("bag", messages)
    job = recording, "-o", "o", *KINECT
    run(*job)
    lines = run(*job, "--dry-run").stdout.decode().splitlines()
    for line, rgb in zip(lines, fade, strict=True):
        *pair, output = line.split("\t")
        for cloud in (read_ply(Path(output).read_bytes()), convert(*pair, *KINECT)):
            assert abs(cloud.colors - np.array(rgb) / white * 255).max() <= 0.51
