"""Colour from a video. ffmpeg writes each file, and every frame has a colour of its own."""

import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

import walks
from images import save
from tool import convert, described, need, read_ply, records, refused, reports, run, write

COUNT = 30
EVERY = range(COUNT)
CAMERA = ("--focal", 20, "--depth-scale", 1000)
H264 = ("-c:v", "libx264", "-preset", "veryfast", "-crf", 8, "-pix_fmt", "yuv420p")
B_FRAMES = ("-x264-params", "keyint=8:bframes=3:b-adapt=0:scenecut=0")
HEVC = ("-c:v", "libx265", "-preset", "ultrafast", "-crf", 8, "-pix_fmt", "yuv420p")
OPEN_GROUPS = ("-x265-params", "keyint=8:min-keyint=8:bframes=3:open-gop=1:log-level=0:pools=1")


@pytest.fixture(autouse=True)
def has_ffmpeg():
    need("ffmpeg")


def ffmpeg(*arguments, **how):
    job = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(job, check=True, stdout=subprocess.PIPE, **how).stdout


def color_of(number):
    return np.array([40 + number % 5 * 45, 30 + number // 5 * 35, 220 - number * 6])


def encode(path, *options, pictures=None, count=COUNT):
    if pictures is None:
        pictures = [np.broadcast_to(color_of(i), (48, 64, 3)) for i in range(count)]
    pictures = np.array(pictures, np.uint8)
    size = "{1}x{0}".format(*pictures.shape[1:])
    source = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", 30, "-i", "-")
    Path(path).parent.mkdir(exist_ok=True)
    # Straight into an MP4, ffmpeg would repeat frames to even out the rate.
    is_uneven = any(str(option).startswith(("setpts", "select")) for option in options)
    first = "uneven.nut" if is_uneven else f"file:{path}"
    ffmpeg(*source, *(options or H264 + B_FRAMES), first, input=pictures.tobytes())
    if is_uneven:
        ffmpeg("-i", first, "-c", "copy", path)
    return path


def depth_folder(folder="depth", numbers=EVERY, shape=(12, 16)):
    for number in numbers:
        save(f"{folder}/{number:06}.png", np.full(shape, 1000 + number, np.uint16))
    return folder


def frames_seen(folder="out"):
    """For each cloud's number, the video's frame that coloured it, or None."""
    seen = {}
    for path in sorted(Path(folder).glob("*.ply")):
        colors, seen[int(path.stem)] = read_ply(path).colors, None
        if colors is not None:
            errors = [abs(colors - color_of(i)).max() for i in range(COUNT)]
            assert min(errors) <= 6
            seen[int(path.stem)] = int(np.argmin(errors))
    return seen


def same(numbers):
    return {number: number for number in numbers}


@pytest.mark.threaded
@pytest.mark.parametrize(
    "name, options",
    [
        ("c.mp4", H264 + B_FRAMES),
        ("c.mov", HEVC + OPEN_GROUPS),
        ("c.mkv", H264 + ("-x264-params", "keyint=8:bframes=3:b-adapt=0:open-gop=1")),
        ("c.webm", ("-c:v", "libvpx", "-g", 8, "-b:v", "1M", "-qmax", 6)),
        ("c.avi", ("-c:v", "mjpeg", "-q:v", 2)),
        ("untimed.avi", H264 + B_FRAMES),
        ("uneven.mp4", H264 + B_FRAMES + ("-vf", "setpts=N*N/8+N")),
    ],
)
def test_frames_stay_matched(name, options):
    inputs = depth_folder(), encode(name, *options), *CAMERA
    run(*inputs, "-j", 5, "-o", "out/")
    assert frames_seen() == same(range(COUNT))
    # Frame 15 is shown before a key frame, but decoded after it.
    run(*inputs, "--frames", "15::3", "--shard", "0/2", "-o", "some/")
    assert frames_seen("some") == same([15, 21, 27])


def test_a_list_may_name_frames_in_any_order():
    depth_folder(), encode("a.mp4"), encode("-b; $(c) %d:.mp4", *HEVC, *OPEN_GROUPS)
    listed = run("depth", "./-b; $(c) %d:.mp4", *CAMERA, "-o", "out/", "--dry-run").stdout
    lines = listed.splitlines(keepends=True)
    own = b"depth/000003.png\ta.mp4#20\tout/000003.ply\n"
    run("--list", "-", *CAMERA, input=lines[29] + lines[7] + own + lines[8])
    assert frames_seen() == {3: 20, 7: 7, 8: 8, 29: 29}
    refused("depth/000003.png", "a.mp4#30", *CAMERA, "-o", "a.ply", naming="from 0 to 29")
    refused("depth/000003.png", "a.mp4", *CAMERA, "-o", "a.ply", naming="a.mp4#0")
    refused("a.mp4", "-o", "a.ply", naming="only as colour")


def test_named_images_and_a_found_video():
    depth_folder("r/depth", range(1, COUNT + 1)), encode("r/color.mp4"), write("r/demo.mp4", "")
    expected = {number + 1: number for number in range(COUNT)}
    run("r/color.mp4", *Path("r/depth").iterdir(), *CAMERA, "-o", "out/")
    run("r", *CAMERA, "-o", "found/")
    assert frames_seen() == frames_seen("found") == expected
    stream = described("r", *CAMERA)["streams"][1]
    assert (stream["name"], stream["width"], stream["height"]) == ("r/color.mp4", 64, 48)
    refused("r", *CAMERA, "--frames", ":1", "-o", "r/color.mp4", "--format", "ply", naming="input")


@pytest.mark.parametrize(
    "matrix, levels", [("bt709", "tv"), ("bt709", "pc"), ("bt470bg", "pc"), ("bt2020nc", "tv")]
)
@pytest.mark.parametrize("shape", [(48, 64), (12, 16)], ids=["whole", "sampled"])
def test_the_range_and_the_matrix_are_honoured(matrix, levels, shape):
    scale = f"scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels}"
    encode("c.mp4", *H264, "-vf", scale, "-colorspace", matrix, "-color_range", levels, count=5)
    run(depth_folder(numbers=range(5), shape=shape), "c.mp4", *CAMERA, "-o", "out/")
    for number in range(5):
        assert abs(read_ply(f"out/{number:06}.ply").colors - color_of(number)).max() <= 4


@pytest.mark.parametrize("options", [(), ("--mirror",), ("--color-intrinsics", "90,90,64,48")])
@pytest.mark.parametrize("shape, tolerance", [((96, 128), 0), ((48, 64), 0), ((24, 32), 5)])
def test_pixels_are_those_that_opencv_reads(shape, tolerance, options):
    rows, columns = np.mgrid[:96, :128]
    encode("c.mp4", *H264, pictures=[np.dstack([2 * columns, 2 * rows, 230 - rows - columns])])
    save("c.png", cv2.VideoCapture("c.mp4").read()[1][..., ::-1])
    depth = depth_folder(numbers=[0], shape=shape) + "/000000.png"
    ours, theirs = (convert(depth, c, *CAMERA, *options).colors for c in ("c.mp4#0", "c.png"))
    assert abs(ours.astype(int) - theirs).max() <= tolerance


def stray(numbers, *options):
    """The app stamps the first frame before the video's start, so players skip it."""
    depth_folder("r/depth", numbers)
    write("r/camera_matrix.csv", "1500, 0, 960\n0, 1500, 720\n0, 0, 1\n")
    rows = (f"{7 + i / 60}, {i:06}, 0, 0, {-i / 1000}, 0, 0, 0, 1\n" for i in range(COUNT))
    write("r/odometry.csv", "timestamp, frame, x, y, z, qx, qy, qz, qw\n" + "".join(rows))
    ffmpeg("-ss", 0.03, "-i", encode("all.mp4", *HEVC, *options), "-c", "copy", "r/rgb.mp4")
    return "r"


def test_stray_scanner_counts_its_hidden_first_frame():
    stray([0, 1, 2, 10, 28], *OPEN_GROUPS)
    shown = ffmpeg("-i", "r/rgb.mp4", "-f", "framecrc", "-").count(b"\n0,")
    assert shown == COUNT - 1
    run("r", "-o", "out/")
    assert frames_seen() == same([0, 1, 2, 10, 28])
    refused("r", "-o", "none/", env={"PATH": "/nowhere"}, naming="install the package ffmpeg")
    assert convert("r/depth", "--merge", env={"PATH": "/nowhere"}).colors is None


def test_frames_that_the_encoder_dropped_shift_nothing():
    stray(range(COUNT), *OPEN_GROUPS, "-vf", r"select=mod(n\,11)-5")
    assert "no colour: 3" in run("r", "-o", "out/").said
    assert frames_seen() == same(range(COUNT)) | {5: None, 16: None, 27: None}


def test_gaps_on_both_sides_shift_nothing():
    numbers = [n for n in EVERY if n != 8]
    video = encode("c.mp4", *H264, "-vf", "select=n-4")
    run(depth_folder(numbers=numbers), video, *CAMERA, "-o", "out/")
    assert frames_seen() == same(numbers) | {4: None}


def test_a_seek_that_lands_late_is_repeated():
    video = encode("c.mp4", *H264, "-g", 2, "-bf", 3, "-movflags", "frag_keyframe+empty_moov")
    run(depth_folder(), video, *CAMERA, "--frames", "7:", "-o", "out/")
    assert frames_seen() == same(range(7, COUNT))


def test_a_trimmed_video_starts_where_players_start_it():
    ffmpeg("-ss", 0.09, "-i", encode("all.mp4"), "-c", "copy", "c.mp4")
    run(depth_folder(numbers=range(COUNT - 3)), "c.mp4", *CAMERA, "-o", "out/")
    assert frames_seen() == {number: number + 3 for number in range(COUNT - 3)}


@pytest.mark.parametrize("numbers", [[0, 10, 20], [0, 1, 2, 4, 29]])
def test_sparse_depth_goes_by_its_numbers(numbers):
    run(depth_folder(numbers=numbers), encode("c.mp4"), *CAMERA, "-o", "out/")
    assert frames_seen() == same(numbers)


@pytest.mark.parametrize("count", [COUNT - 1, COUNT + 1])
def test_counts_that_differ_are_refused(count):
    inputs = depth_folder(numbers=range(count)), encode("c.mp4"), *CAMERA, "-o", "out/"
    refused(*inputs, naming=[f"30 frames for {count} depth images", "--as-given"])
    run(*inputs, "--as-given")
    assert frames_seen() == {n: n if n < COUNT else None for n in range(count)}


def test_a_second_pass_gets_the_same_colours():
    walks.record(walks.stroll(4))
    ffmpeg("-i", "r/rgb/%d.ppm", "-c:v", "ffv1", "c.mkv")
    job = *walks.CAMERA, "--track", "--merge"
    video, images = (records(run("r/depth", c, *job).stdout) for c in ("c.mkv", "r/rgb"))
    assert video == images


def test_a_changed_video_is_not_taken_as_done():
    job = depth_folder(numbers=range(3)), "c.mp4", *CAMERA, "-o", "out/", "--skip-existing"
    encode("c.mp4", count=3)
    run(*job)
    assert {line["status"] for line in reports(*job)} == {"skipped"}
    encode("c.mp4", *H264, "-vf", "reverse", count=3)
    run(*job)
    assert frames_seen() == {0: 2, 1: 1, 2: 0}


def packets_of(path):
    """The offset and size of each packet, in the file's order."""
    need("ffprobe")
    job = ["ffprobe", "-v", "error", "-show_entries", "packet=pos,size", "-of", "csv=p=0", path]
    return [
        tuple(map(int, line.split(b",")[1::-1])) for line in subprocess.check_output(job).split()
    ]


@pytest.mark.parametrize("name, options", [("c.mp4", ("-movflags", "faststart")), ("c.mkv", ())])
def test_a_cut_video_gives_a_partial_result(name, options):
    os.truncate(name, packets_of(encode(name, *H264, *B_FRAMES, *options))[22][0] + 9)
    job = depth_folder(), name, "--intrinsics", "20,20,7.5,5.5"
    # With many cores, ffmpeg has many good frames under way when it meets the cut.
    write("bin/ffmpeg", f'#!/bin/sh\nexec {shutil.which("ffmpeg")} -cpucount 16 "$@"\n')
    os.chmod("bin/ffmpeg", 0o755)
    assert "truncated" in run(*job, "-o", "out/", env={"PATH": "bin"}, status=1).said
    assert abs(convert("depth/000003.png", f"{name}#3", *CAMERA).colors - color_of(3)).max() < 6
    seen = frames_seen()
    assert seen == same(range(len(seen))) and 16 <= len(seen) <= 22


def test_a_video_without_its_index_is_refused():
    os.truncate("c.mp4", packets_of(encode("c.mp4"))[22][0])
    refused(depth_folder(), "c.mp4", *CAMERA, "-o", "out/", naming=["c.mp4", "truncated"])


@pytest.mark.threaded
@pytest.mark.parametrize("options", [H264 + B_FRAMES, HEVC + OPEN_GROUPS], ids=["H.264", "HEVC"])
def test_damage_costs_only_the_frames_near_it(options):
    at, size = packets_of(encode("c.mp4", *options))[13]
    with open("c.mp4", "r+b") as file:
        file.seek(at)
        file.write(b"\xff" * size)
    assert "damaged" in run(depth_folder(), "c.mp4", *CAMERA, "-o", "out/", status=1).said
    seen = frames_seen()
    assert seen == same(seen) and {*range(6), *range(24, COUNT)} <= set(seen) and len(seen) < COUNT


@pytest.mark.parametrize("options", [H264 + B_FRAMES, HEVC + OPEN_GROUPS], ids=["H.264", "HEVC"])
def test_a_sector_of_zeros_gives_no_wrong_colours(options):
    noise = np.random.default_rng(0).integers(0, 256, (COUNT, 48, 64, 3))
    job = depth_folder(shape=(48, 64)), encode("c.mp4", *options, pictures=noise), *CAMERA
    run(*job, "-o", "whole/")
    at, size = packets_of("c.mp4")[10]
    with open("c.mp4", "r+b") as file:
        file.seek(at + size // 2)
        file.write(bytes(512))
    assert "a run of zeros" in run(*job, "-o", "out/", status=1).said
    kept = list(Path("out").iterdir())
    assert 14 <= len(kept) < COUNT
    for path in kept:
        assert (read_ply(path).colors == read_ply(f"whole/{path.name}").colors).all()


def test_a_playlist_in_disguise_is_not_followed():
    encode("other.mp4")
    write("c.mp4", "ffconcat version 1.0\nfile other.mp4\n")
    refused(depth_folder(), "c.mp4", *CAMERA, "-o", "out/", naming="damaged")
