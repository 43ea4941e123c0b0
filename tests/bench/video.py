"""The race of recordings whose colour is a video, which ffmpeg makes from the frames."""

import os
import subprocess
from pathlib import Path

import cv2
import numpy as np

from checks import same_points
from lineup import CORES, HERE, Lineup, Recording
from race import Entrant, race

# The depth's size, and the video's size and encoder. The first is as Stray Scanner records.
KINDS = [
    ((256, 192), "1920x1440", ["libx265", "-x265-params", "log-level=0", "-b:v", "16M"]),
    ((640, 480), "640x480", ["libx264", "-crf", "18"]),
]


def encode(colors: list[str], size: str, encoder: list[str], repeats: int, path: Path) -> None:
    once = path.with_suffix(".once.mp4")
    source = "-framerate", "60", "-f", "image2pipe", "-i", "-"
    coding = "-s", size, "-pix_fmt", "yuv420p", "-g", "60", "-preset", "superfast", "-c:v", *encoder
    content = b"".join(Path(color).read_bytes() for color in colors)
    subprocess.run(
        ["ffmpeg", "-v", "error", *source, *coding, str(once)], input=content, check=True
    )
    loop = "-stream_loop", str(repeats - 1), "-i", str(once), "-c", "copy", str(path)
    subprocess.run(["ffmpeg", "-v", "error", *loop], check=True)


def against_decoding(lineup: Lineup, recording: Recording, frames: int) -> None:
    pairs = lineup.pairs_in(recording.folder)
    repeats = max(1, frames // len(pairs))
    count, out, dot = repeats * len(pairs), lineup.out, lineup.work / "dot.png"
    cv2.imwrite(str(dot), np.zeros((1, 1), np.uint8))
    for shape, size, encoder in KINDS:
        folder, video = lineup.work / f"depth-{size}", lineup.work / f"{size}.mp4"
        encode([color for _, color in pairs], size, encoder, repeats, video)
        folder.mkdir()
        sizes = []
        for i in range(count):
            if i < len(pairs):
                depth = cv2.imread(pairs[i][0], cv2.IMREAD_UNCHANGED)
                depth = cv2.resize(depth, shape, interpolation=cv2.INTER_NEAREST)
                cv2.imwrite(f"{folder}/{i}.png", depth)
                sizes.append(200 + 15 * int(((depth > 0) & (depth < 65535)).sum()))
            else:
                os.link(folder / f"{i % len(pairs)}.png", folder / f"{i}.png")
        reading, writing = folder.with_suffix(".inputs"), folder.with_suffix(".sizes")
        with reading.open("w") as first, writing.open("w") as second:
            for i in range(count):
                print(folder / f"{i}.png", dot, os.devnull, 0, sep="\t", file=first)
                cloud = out / f"{i}.ply", sizes[i % len(pairs)]
                print(folder / f"{i}.png", dot, *cloud, sep="\t", file=second)
        both = 'ffmpeg -nostdin -v error -i "$1" -f null - & "$2" "$3" && wait $!'
        floor = ["sh", "-c", both, "sh", video, lineup.build / "bench-floor", CORES]
        *pinhole, scale = map(float, recording.camera.split(","))
        camera = ",".join(str(number * shape[0] / 640) for number in pinhole)
        flags = "--intrinsics", camera, "--depth-scale", scale
        python, numbers = lineup.pythons["cv2"], f"{camera},{scale}"
        script = [python, HERE / "video_script.py", folder, video, numbers, out, CORES]
        entrants = [
            Entrant("decoding alone", floor, reading, checked=False),
            Entrant("floor", floor, writing, checked=False),
            *lineup.ours(folder, video, "-o", out, *flags, with_old=False),
            Entrant("OpenCV + NumPy, a process a core", script if python else None, most_rounds=3),
        ]
        title = f"{count} frames of {shape[0]}x{shape[1]}, with a video of {size} by {encoder[0]}"
        race(title, entrants, count, lineup.rounds, out, same_points(out))
