"""ROS recordings: every container and image encoding gives what the same frames do as files."""

import json
import os
import shutil
import sqlite3
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest

import bags
import reference
import walks
from bags import COLOR, DEPTH, DEPTH_INFO, as_folder, capture, clouds_in, clouds_of, frames, stamp
from images import load, millimetres, random_frame, save
from specimens import PINHOLE
from tool import convert, peak_megabytes, read_ply, records, refused, reports, run, statuses, write


@pytest.mark.parametrize("kind", bags.WRITERS)
def test_every_container_gives_the_clouds_of_its_frames(kind):
    clouds, said = clouds_of(bags.WRITERS[kind]("no suffix", capture()))
    assert clouds == as_folder(frames(4)) and "warning" not in said


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("write_part, suffix", [(bags.mcap_file, "mcap"), (bags.db3, "db3")])
def test_a_split_folder_is_one_recording(write_part, suffix, has_metadata):
    messages = capture(9)
    Path("r").mkdir()
    names = [f"r_{i}.{suffix}" for i in range(12)]
    for i, name in enumerate(names):  # a frame's two images may lie in different files
        Path(write_part(name, messages[3 * i : 3 * i + 3])).rename(f"r/{name}")
    if has_metadata:
        counts = [{"topic_metadata": {"name": n}, "message_count": 9} for n in (DEPTH, COLOR)]
        listing = {"relative_file_paths": names, "topics_with_message_count": counts}
        write("r/metadata.yaml", json.dumps({"rosbag2_bagfile_information": listing}))
    whole = as_folder(frames(9))
    assert clouds_of("r")[0] == whole
    os.remove(f"r/{names[4]}")
    clouds, said = clouds_of("r", status=1)
    if has_metadata:
        del whole["000003.ply"]
        assert clouds == whole and names[4] in said and "1 failed" in said
    else:
        assert len(clouds) == 8 and "is missing" in said and "renumbered" in said


def test_a_folder_of_compressed_files_is_read_once_they_are_unpacked():
    refused(bags.folder("r", capture(2), mode="FILE"), "-o", "o", naming="unzstd")
    Path(bags.db3("plain", capture(2))).rename("r/r.db3")
    assert clouds_of("r")[0] == as_folder(frames(2))


def test_a_folder_with_images_or_several_recordings_is_not_taken_for_one():
    Path("r").mkdir()
    bags.mcap_file("r/kitchen.mcap", capture(2))
    assert len(clouds_of("r")[0]) == 2
    bags.mcap_file("r/hall.mcap", capture(1))
    refused("r", "-o", "o", naming=["several recordings", "hall.mcap", "kitchen.mcap"])
    save("r/depth/7.png", frames(1)[0][0])
    assert list(clouds_of("r", *bags.CAMERA)[0]) == ["7.ply"]


def one_frame(*messages):
    return clouds_of(bags.bag("r.bag", [bags.camera_info(DEPTH_INFO, stamp(0)), *messages]))[0]


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("type", ["<u2", ">u2", "<f4", ">f4"])
def test_raw_depth_in_either_byte_order_and_with_padded_rows(type, padding):
    depth = frames(1)[0][0]
    if "f" in type:
        depth = np.where(depth % 65535, depth / 1000, np.nan).astype("f4")
    encoding = "32FC1" if "f" in type else "16UC1"
    message = bags.image(DEPTH, stamp(0), depth.astype(type), encoding, padding=padding)
    assert one_frame(message) == as_folder([(depth, None)])


@pytest.mark.parametrize("is_float", [False, True])
@pytest.mark.parametrize("codec", ["", " png", " rvl"])
def test_compressed_depth(codec, is_float):
    stored = frames(1)[0][0] % 65535
    stored[:20] = 0  # a long run
    a, b = np.float32(10100), np.float32(-1009)
    content = bags.rvl(stored) if "rvl" in codec else bags.encoded(".png", stored)
    format = f"{'32FC1' if is_float else '16UC1'}; compressedDepth{codec}"
    message = bags.compressed(
        f"{DEPTH}/compressedDepth", stamp(0), struct.pack("<iff", 0, a, b) + content, format
    )
    depth = np.where(stored, a / (stored.astype("f4") - b), 0).astype("f4") if is_float else stored
    assert one_frame(message) == as_folder([(depth, None)])


@pytest.mark.parametrize(
    "encoding, order",
    [("bgr8", [2, 1, 0]), ("rgba8", [0, 1, 2, 0]), ("bgra8", [2, 1, 0, 1]), ("mono8", 1)]
    + [("bgr16", [2, 1, 0])],
)
def test_colour_in_any_order_of_samples(encoding, order):
    depth, color = frames(1)[0]
    color = color.astype("u2") * 257 if "16" in encoding else color
    messages = [
        bags.image(DEPTH, stamp(0), depth, "16UC1"),
        bags.image(COLOR, stamp(0), color[..., order], encoding, padding=3),
    ]
    messages[1].fields["is_bigendian"] = int("8" in encoding)  # some drivers say so of bytes
    assert one_frame(*messages) == as_folder([(depth, color[..., 1] if order == 1 else color)])


@pytest.mark.parametrize(
    "encoding, code",
    [("yuv422", "UYVY"), ("uyvy", "UYVY"), ("yuv422_yuy2", "YUY2"), ("YUYV", "YUY2")]
    + [("nv12", "NV12"), ("nv21", "NV21")],
)
def test_yuv_agrees_with_opencv(encoding, code):
    shape = (72, 64) if "NV" in code else (48, 64, 2)
    yuv = np.random.default_rng(1).integers(16, 240, shape).astype("u1")
    wall = np.full((48, 64), 1000, "u2")
    one_frame(
        bags.image(DEPTH, stamp(0), wall, "16UC1"),
        bags.image(COLOR, stamp(0), yuv, encoding, size=(48, 64), padding=2),
    )
    expected = cv2.cvtColor(yuv, getattr(cv2, f"COLOR_YUV2RGB_{code}")).reshape(-1, 3)
    assert abs(read_ply("out-0/000000.ply").colors - expected.astype(int)).max() <= 1


def test_png_depth_and_jpeg_colour_are_ordinary_files():
    depth, color = frames(1)[0]
    jpeg = Path(save("c.jpg", color)).read_bytes()
    clouds = one_frame(
        bags.compressed(
            f"{DEPTH}/compressed", stamp(0), bags.encoded(".png", depth), "16UC1; png compressed "
        ),
        bags.compressed(f"{COLOR}/compressed", stamp(0), jpeg, "rgb8; jpeg compressed bgr8"),
    )
    assert clouds["000000.ply"] == records(run(save("d.png", depth), "c.jpg", *bags.CAMERA).stdout)


@pytest.mark.threaded
@pytest.mark.parametrize("late", [-100 * bags.PERIOD, 5 * bags.PERIOD // 2, 100 * bags.PERIOD])
def test_images_pair_by_their_stamps_whenever_they_were_recorded(late):
    bags.bag("r.bag", capture(24, late), "LZ4", chunk=40000)
    assert clouds_of("r.bag", "-j", 5)[0] == as_folder(frames(24))


def test_a_frame_without_colour_keeps_its_points_and_is_counted():
    messages = [m for m in capture() if m.topic != COLOR or m.time > stamp(1)]
    messages += [bags.tf(stamp(i), "map", "optical", (i, 0, 0)) for i in range(4)]
    bags.bag("r.bag", messages)
    pairs = frames(4)
    clouds, said = clouds_of("r.bag")
    assert clouds == as_folder([(pairs[0][0], None), *pairs[1:]])
    assert "1 frame without colour" in said and "0.034 s away" in said and "--max-time-diff" in said
    assert clouds_of("r.bag", "--max-time-diff", 0.04)[0] == as_folder(
        [(pairs[0][0], pairs[1][1]), *pairs[1:]]
    )
    merged = run("r.bag", "--merge", "--uncolored", "1,2,3").stdout
    colors = [color[depth % 65535 > 0] for depth, color in pairs]
    colors[0][:] = 1, 2, 3
    assert np.array_equal(read_ply(merged).colors, np.vstack(colors))
    write("list", run("r.bag", "--dry-run").stdout.decode())
    still = "--poses", write("p", "0 0 0 0 0 0 1\n" * 4)
    listed = convert("--list", "list", "--merge", *still, "--uncolored", "1,2,3")
    assert np.array_equal(listed.colors, np.vstack(colors))


@pytest.mark.parametrize(
    "period, behind, pairs", [(66, 25, True), (166, 80, True), (33, 16, True), (1000, 25, False)]
)
def test_colour_pairs_within_half_its_period_unless_it_is_a_series_of_stills(period, behind, pairs):
    messages = [bags.camera_info(DEPTH_INFO, stamp(0))]
    for i, (depth, color) in enumerate(frames(3)):
        time = bags.START + i * period * 10**6
        messages += [bags.image(DEPTH, time, depth, "16UC1")]
        messages += [bags.image(COLOR, time + behind * 10**6, color, "rgb8")]

    def colors(*options):
        return [
            line.split(b"\t")[1:2] for line in run("r", "--dry-run", *options).stdout.splitlines()
        ]

    bags.bag("r", messages)
    own = [[f"r#{COLOR}/{i:06}".encode()] for i in range(3)]
    assert (colors() == own) == pairs
    assert (colors("--max-time-diff", 0.02) == own) == (behind < 20)


def test_compressed_bayer_colour_is_refused_unless_it_was_demosaiced():
    depth, color = frames(1)[0]
    for name, pixels, format in [("mosaic", color[..., 0], ""), ("whole", color, " bgr8")]:
        content, format = bags.encoded(".png", pixels), f"bayer_grbg8; png compressed{format}"
        picture = bags.compressed(f"{COLOR}/compressed", stamp(0), content, format)
        bags.bag(name, [*bags.without(capture(1), COLOR), picture])
    refused("mosaic", "-o", "o", naming=["bayer_grbg8", "--color-topic none"])
    assert clouds_of("mosaic", "--color-topic", "none")[0] == as_folder([(depth, None)])
    assert clouds_of("whole")[0] == as_folder([(depth, color)])


def test_frames_shards_and_resuming_keep_each_frame_s_name():
    bags.mcap_file("r.mcap", capture(7), "ZSTD")
    whole = as_folder(frames(7))
    assert clouds_of("r.mcap", "--frames", "1:6:2")[0] == dict(list(whole.items())[1:6:2])
    run("r.mcap", "--shard", "1/3", "-o", "o")
    done = run("r.mcap", "--skip-existing", "-o", "o", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["status"] for line in lines] == ["ok", "skipped", "ok"] * 2 + ["ok"]
    assert clouds_in("o") == whole and "warning" not in done.said
    assert lines[2]["inputs"] == [f"r.mcap#{DEPTH}/000002", f"r.mcap#{COLOR}/000002"]
    assert lines[2]["time"] == 1700000000.066


@pytest.mark.parametrize("kind", ["bag lz4", "folder db3"])
def test_the_plan_is_a_list_and_its_names_serve_as_files(kind):
    name = str(Path(bags.WRITERS[kind]("r", capture(3))).rename("take #2?"))
    plan = run(name, "--dry-run", "-o", "o").stdout
    assert "warning" not in run("--list", "-", input=plan).said
    whole = as_folder(frames(3))
    assert clouds_in("o") == whole
    assert records(run(*plan.splitlines()[1].split(b"\t")[:2]).stdout) == whole["000001.ply"]
    refused(f"{name}#{DEPTH}/3", naming="no such image")
    write("list", f"{name}#/nothing/0\t\n{name}#{DEPTH}/0\t\n")
    assert statuses("--list", "list", "-o", "p", status=1) == ["error", "ok"]


def test_masks_go_by_a_frame_s_number_or_stamp():
    bags.bag("r.bag", capture(3))
    pairs = frames(3)
    for i, (depth, _) in enumerate(pairs):
        depth[:, : 10 * i + 5] = 0
        save(f"numbered/{i}.png", depth)
        save(f"timed/{stamp(i) / 1e9:.6f}.png", depth)
    assert clouds_of("r.bag", "--mask", "numbered")[0] == as_folder(pairs)
    assert clouds_of("r.bag", "--mask", "timed")[0] == as_folder(pairs)


@pytest.mark.plain_build
def test_a_bag_is_tracked_and_fused_as_its_folder_is():
    walks.record(walks.stroll(6))
    size = walks.WIDTH, walks.HEIGHT
    messages = [bags.camera_info(DEPTH_INFO, stamp(0), walks.INTRINSICS, size=size)]
    for i in range(6):
        messages.append(bags.image(DEPTH, stamp(i), load(f"r/depth/{i}.png"), "16UC1"))
        messages.append(bags.image(COLOR, stamp(i), load(f"r/rgb/{i}.ppm"), "rgb8"))
    bags.bag("r.bag", messages, "LZ4")
    mesh = records(run("r.bag", "--track", "--fuse", "--save-poses", "found").stdout)
    assert mesh == records(run("r", "--track", "--fuse", *walks.CAMERA).stdout)
    assert np.loadtxt("found")[:, 0] == pytest.approx([stamp(i) / 1e9 for i in range(6)], abs=1e-6)
    again = convert("r.bag", "--fuse", "--poses", "found")
    assert len(again.points) == pytest.approx(len(read_ply(mesh).points), rel=0.02)
    bags.bag("gap.bag", messages[:6] + messages[7:])  # the third frame has no colour
    run("gap.bag", "--track", "--save-poses", "found")
    assert len(found := walks.read_poses()) == 6
    walks.assert_follows(dict(enumerate(found.values())), walks.stroll(6))


def test_nothing_is_written_into_or_beside_a_database():
    Path("r").mkdir()
    Path(bags.db3("whole.db3", capture(4))).rename("live.db3")
    with sqlite3.connect("live.db3") as database:
        late = database.execute("SELECT * FROM messages WHERE id > 8").fetchall()
        database.execute("DELETE FROM messages WHERE id > 8")
    database.execute("PRAGMA journal_mode = WAL")
    shutil.copy("live.db3", "r/closed.db3")
    with database:
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
    for ending in "", "-wal":  # what a killed recorder leaves
        shutil.copy(f"live.db3{ending}", f"r/killed.db3{ending}")
    before = {file: file.read_bytes() for file in Path("r").iterdir()}
    assert clouds_of("r/closed.db3")[0] == as_folder(frames(2))
    clouds, said = clouds_of("r/killed.db3", status=1)
    assert clouds == as_folder(frames(4)) and "never closed" in said
    assert clouds_of("r/killed.db3", "--frames", ":4")[0] == clouds
    job = "r/closed.db3", "--fuse", "--frames", "0:1", "--format", "ply"
    refused(*job, "-o", "r/closed.db3", naming="an input")
    assert {file: file.read_bytes() for file in Path("r").iterdir()} == before


@pytest.mark.plain_build
def test_a_large_file_streams_in_little_memory():
    wall = millimetres(np.full((1000, 1000), 1.5))
    bags.bag("r.bag", [bags.image(DEPTH, stamp(i), wall, "16UC1") for i in range(200)], "LZ4")
    job = "r.bag", "--focal", 900, "--stride", 100, "-o", "o", "--device", "cpu"
    peak_megabytes(*job, "--frames", "0:1")  # the kernels are compiled once
    assert peak_megabytes(*job) < 250 and len(clouds_in("o")) == 200


def test_stamps_that_run_backwards_get_a_warning():
    depth = random_frame()[0]
    messages = [bags.image(DEPTH, stamp(-i), depth, "16UC1", late=10**9 * i) for i in range(3)]
    assert "backwards" in clouds_of(bags.bag("r.bag", messages), *bags.CAMERA)[1]
    lines = reports("r.bag", "-o", "o", *bags.CAMERA)
    assert [line["time"] for line in lines] == [1700000000, 1699999999.967, 1699999999.934]
    reference.assert_close(read_ply("out-0/000002.ply").points, reference.points(depth, PINHOLE))
