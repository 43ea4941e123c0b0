"""--info: what a recording holds and what a run would use, without a device."""

import json
from pathlib import Path

import numpy as np
import pytest

import apps
import bags
from bags import COLOR, DEPTH, stamp
from images import save
from specimens import CALIBRATIONS, PINHOLE
from tool import ROOM, SAMPLE, refused, run, write

NO_DEVICE = {"OCL_ICD_VENDORS": "/nowhere", "OCL_ICD_FILENAMES": None}


def info(*arguments):
    before = set(Path().rglob("*"))
    done = run(*arguments, "--info", "--json", env=NO_DEVICE)
    assert not done.said and set(Path().rglob("*")) == before
    return json.loads(done.stdout)


def pinhole_of(camera):
    return tuple(camera[key] for key in ("fx", "fy", "cx", "cy"))


def test_a_container():
    poses = [bags.tf(stamp(i), "map", "optical", (i, 0, 0)) for i in range(5)]
    found = info(bags.mcap_file("r", bags.capture(4) + poses, "ZSTD"))
    streams = {stream.pop("name"): stream for stream in found["streams"]}
    assert streams[DEPTH] == {"type": "sensor_msgs/msg/Image", "count": 4, "use": "depth"} | {
        "width": 64,
        "height": 48,
        "encoding": "16UC1",
    }
    assert streams[COLOR]["use"] == "color" and streams["/tf"]["count"] == 5
    assert (found["format"], found["frames"], found["duration"]) == ("MCAP", 4, 0.099)
    assert pinhole_of(found["depth_camera"]) == pinhole_of(found["color_camera"]) == PINHOLE
    assert found["depth_scale"] == 1000 and found["poses"] == "tf from optical to map"
    assert found["warnings"] == [] and found["problem"] is None
    assert info("r", "--focal", 70, "--tf-frame", "map")["depth_camera"]["fx"] == 70
    text = run("r", "--info", env=NO_DEVICE).stdout.decode()
    for words in f"{DEPTH}: 4 of", "64x48, 16UC1 (used as depth)", "4 in 0.099 s", "fx 61.5":
        assert words in text


def test_a_folder():
    for i, (depth, color) in enumerate(bags.frames(3)):
        save(f"r/depth/{1700000000 + i / 4:.6f}.png", depth)
        save(f"r/rgb/{1700000000 + i / 4:.6f}.jpg", color)
    write("r/camera.json", CALIBRATIONS["realsense"][0])
    found = info("r")
    assert [list(stream.values()) for stream in found["streams"]] == [
        ["r/depth", "PNG", 3, 64, 48, "16UC1", "depth"],
        ["r/rgb", "JPEG", 3, 64, 48, "rgb8", "color"],
    ]
    assert (found["frames"], found["duration"], found["poses"]) == (3, 0.5, None)
    assert (found["camera"], found["depth_scale"]) == ("r/camera.json", 4000)
    assert found["depth_camera"]["distortion"][:5] == list(CALIBRATIONS["realsense"][1])
    assert info(ROOM)["poses"] == str(ROOM)


def test_colour_images_are_counted_apart_from_the_frames():
    depth, color = bags.frames(1)[0]
    color = color.repeat(2, 0).repeat(2, 1)
    camera = 120, 120, 63.5, 47.5
    apps.scanner([(depth / 1000, None if i % 3 else color, camera, np.eye(4)) for i in range(5)])
    counts = {stream["use"]: stream["count"] for stream in info("r")["streams"]}
    assert (counts["depth"], counts["color"]) == (5, 2)
    said = run("r", "--dry-run", "-v").said
    assert "5 frames with colour" not in said


def test_a_recording_that_a_run_would_refuse_is_still_described():
    name = '/depth/"2"\n\x1b'
    other = bags.image(name, stamp(0), bags.frames(1)[0][0], "16UC1")
    found = info(bags.bag("r", [*bags.capture(1), other]))
    assert "--depth-topic" in found["problem"] and found["depth_camera"] is None
    assert name in [stream["name"] for stream in found["streams"]]
    assert b"\x1b" not in run("r", "--info").stdout
    assert info("r", "--depth-topic", DEPTH)["problem"] is None


def test_only_a_recording_has_a_description_or_topics():
    refused(SAMPLE[0], "--info", naming="describes a recording", status=2)
    refused("missing.bag", "--info", naming="no such file")
    refused(ROOM, "-o", "o", "--depth-topic", DEPTH, naming="--depth-topic", status=2)


@pytest.mark.parametrize("end", [".bag", "-2.58.db3", "-2.59.db3"])
def test_a_real_realsense_has_the_cameras_that_its_sdk_gives(data, end):
    found = info(data / f"containers/realsense-d435{end}")
    cameras = [pinhole_of(found[key]) for key in ("depth_camera", "color_camera")]
    expected = [390.4315, 390.4315, 331.3879, 242.1873, 613.2037, 613.4193, 319.9388, 239.1830]
    assert np.ravel(cameras) == pytest.approx(expected, abs=6e-4)
