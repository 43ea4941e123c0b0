"""The races of recordings in the less usual image formats, which NumPy and OpenCV write."""

import os
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from checks import same_points
from lineup import CORES, HERE, Lineup, Recording
from race import Entrant, race

Writer = Callable[[str, Any], object]

# The suffixes of the depth and the colour, and how the depth is written.
KINDS: list[tuple[str, str, Writer]] = [
    ("csv", "jpg", lambda path, depth: np.savetxt(path, depth, "%d", ",")),
    ("npz", "jpg", lambda path, depth: np.savez_compressed(path, depth=depth)),
    ("pfm", "jpg", lambda path, depth: cv2.imwrite(path, depth.astype("f4"))),
    ("png", "webp", cv2.imwrite),
]


def each_format(lineup: Lineup, recording: Recording, count: int) -> None:
    pairs, out = lineup.pairs_in(recording.folder)[:10], lineup.out
    for depth_suffix, color_suffix, write_depth in KINDS:
        folder = lineup.work / f"{depth_suffix}-{color_suffix}"
        folder.mkdir()
        endings = f"depth.{depth_suffix}", f"color.{color_suffix}"
        quality = [cv2.IMWRITE_WEBP_QUALITY, 90] * (color_suffix == "webp")
        for i, (depth, color) in enumerate(pairs):
            stored = cv2.imread(depth, cv2.IMREAD_UNCHANGED) % 65535
            write_depth(f"{folder}/{i}.{endings[0]}", stored.astype("u2"))
            cv2.imwrite(f"{folder}/{i}.{endings[1]}", cv2.imread(color), quality)
        for i in range(len(pairs), count):
            for ending in endings:
                os.link(folder / f"{i % len(pairs)}.{ending}", folder / f"{i}.{ending}")
        python = lineup.pythons["cv2"]
        script = [python, HERE / "format_script.py", folder, *endings, recording.camera, out, CORES]
        entrants = [
            *lineup.ours(folder, "-o", out, *recording.flags, with_old=False),
            Entrant("OpenCV + NumPy, a process a core", script if python else None, most_rounds=3),
        ]
        title = f"{count} frames of {depth_suffix.upper()} and {color_suffix.upper()}"
        race(title, entrants, count, lineup.rounds, out, same_points(out))
