"""ROS recordings: which streams are used, and their cameras, extrinsics and poses."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import bags
import reference
from bags import COLOR, COLOR_INFO, DEPTH, DEPTH_INFO, as_folder, clouds_of, frames, stamp, tf
from images import has_reading, random_frame
from specimens import LENS, PINHOLE
from test_cameras import matrix_of, opencv_grid
from tool import (
    KINECT,
    convert,
    described,
    listed,
    read_ply,
    refused,
    reports,
    run,
    statuses,
    write,
)

WIDE = (40.0, 41.0, 31.0, 24.0)
TURN = (0.02, -0.01, 0.03, 1)


def record(*streams, more=()):
    """Each stream is "TOPIC ENCODING [FRAME]", and has an image of its own."""
    messages = list(more)
    for (depth, color), stream in zip(frames(len(streams)), streams, strict=True):
        topic, encoding, frame = (stream.split() + ["optical"])[:3]
        pixels = depth if "16" in encoding else color if "rgb" in encoding else color[..., 0]
        messages.append(bags.image(topic, stamp(0), pixels, encoding, frame))
    return bags.bag("r.bag", messages)


def used(*arguments):
    return [name[6:-7] for name in reports("r.bag", "-o", "o", *KINECT, *arguments)[0]["inputs"]]


@pytest.mark.parametrize(
    "streams",
    [
        ["/camera/depth/image_rect_raw 16UC1 d", "/camera/color/image_raw rgb8 c"]
        + ["/camera/infra1/image_rect_raw 16UC1 d", "/usb_cam/image_raw rgb8 u"],
        ["/kinect2/sd/image_depth 16UC1", "/kinect2/sd/image_color_rect rgb8"]
        + ["/kinect2/sd/image_ir 16UC1", "/kinect2/hd/image_color rgb8 c"],
        ["/zed/depth/depth_registered 16UC1", "/zed/rgb/image_rect_color rgb8"]
        + ["/zed/left/image_rect_color rgb8", "/zed/depth/confidence_map 16UC1"],
        ["/depth/image_raw mono16 d", "/rgb_to_depth/image_raw rgb8 d", "/rgb/image_raw rgb8 c"]
        + ["/ir/image_raw mono16 d", "/depth/colorized rgb8 d"],
        ["/cam2/aligned_depth_to_infra1/image_raw 16UC1 a", "/cam2/color/image_raw rgb8 b"]
        + ["/cam1/color/image_raw rgb8 c", "/depth_camera/ir 16UC1 a"],
    ],
)
def test_the_depth_and_its_colour_are_found_among_a_driver_s_topics(streams):
    record(*streams)
    lacks_tf = "/camera/color/image_raw rgb8 c" in streams
    assert used(*["--aligned"] * lacks_tf) == [stream.split()[0] for stream in streams[:2]]


def test_one_topic_in_two_transports_is_one_stream():
    png = bags.encoded(".png", frames(1)[0][0])
    record(f"{DEPTH} 16UC1", more=[bags.compressed(f"{DEPTH}/compressed", stamp(0), png, "png")])
    assert used() == [DEPTH]


def test_several_streams_that_fit_are_listed_and_the_options_choose():
    names = "/a/depth", "/b/depth", "/b/color/image_raw", "/b/color/image_rect"
    record(f"{names[0]} 16UC1 a", f"{names[1]} 16UC1", *(f"{name} rgb8" for name in names[2:]))
    refused("r.bag", "-o", "o", naming=[*names[:2], "--depth-topic"])
    job = "r.bag", "-o", "o", "--depth-topic"
    refused(*job, "b/depth", naming=[*names[2:], "--color-topic"])
    refused(*job, "/c/depth", naming=["/c/depth", *names])
    assert used("--depth-topic", names[1], "--color-topic", names[3]) == [names[1], names[3]]
    assert used("--depth-topic", names[1], "--color-topic", "none") == [names[1]]
    said = run(*job, names[0], *KINECT).said
    assert "no colour is used" in said and names[2] in said
    assert used("--depth-topic", names[0]) == [names[0]]


@pytest.mark.parametrize(
    "stream", ["/camera/ir/image_raw 16UC1", "/camera/image mono16", "/depth/image mono8"]
)
def test_what_may_be_brightness_is_not_taken_for_depth(stream):
    record(stream)
    refused("r.bag", "-o", "o", naming=["no depth", *stream.split(), "--depth-topic"])


def test_depth_that_its_name_does_not_vouch_for_gets_a_warning():
    record("/oak/stereo/image_raw 16UC1", "/ir 16UC1")
    assert "/oak/stereo/image_raw is taken as depth" in clouds_of("r.bag", *KINECT)[1]
    assert (
        "taken as depth"
        not in clouds_of("r.bag", "--depth-topic", "/oak/stereo/image_raw", *KINECT)[1]
    )
    assert "infrared" in clouds_of("r.bag", "--depth-topic", "/ir", *KINECT)[1]


def test_a_file_without_depth_says_what_it_holds():
    bags.bag("tf.bag", [tf(stamp(0), "a", "b", (0, 0, 0))])
    refused("tf.bag", "-o", "o", naming=["no depth", "/tf (tf2_msgs/TFMessage)"])
    bags.mcap_file("r.mcap", bags.capture(1), coding="protobuf")
    refused("r.mcap", "-o", "o", naming=["no depth", DEPTH, "protobuf"])


def test_an_unknown_codec_is_named():
    record(f"{DEPTH} 16SC1")
    refused("r.bag", "-o", "o", naming="'16SC1' is not supported")
    video = bags.compressed(f"{COLOR}/compressed", stamp(0), b"\0\0\0\1gB", "h264")
    bags.bag("v.bag", [*bags.without(bags.capture(1), COLOR), video])
    refused("v.bag", "-o", "o", naming=["'h264'", "--color-topic none"])
    file = Path(bags.mcap_file("r.mcap", bags.capture(1), "ZSTD"))
    file.write_bytes(file.read_bytes().replace(b"zstd", b"lzma"))
    refused("r.mcap", "-o", "o", naming="'lzma'")


def test_without_camera_info_it_says_what_a_folder_would():
    record(f"{DEPTH} 16UC1")
    as_folder(frames(1))
    for recording in ("r.bag", "folder-0"):
        refused(
            recording, "-o", "o", naming=["64x48", "--focal", "--intrinsics", "--camera kinect"]
        )


def test_a_camera_info_of_zeros_is_no_camera():
    depth = random_frame(80, 60)[0]
    zeros = bags.camera_info(DEPTH_INFO, stamp(0), size=(80, 60), k=[0] * 9, p=[0] * 12)
    bags.bag("r.bag", [zeros, bags.image(DEPTH, stamp(0), depth, "16UC1")])
    refused("r.bag", "-o", "o", naming=[DEPTH_INFO, "zeros", "--intrinsics, --focal or --camera"])
    for options in (KINECT, ("--focal", 595 / 8), ("--intrinsics", "74.375,74.375,39.5,29.5")):
        (cloud,) = clouds_of("r.bag", *options)[0].values()
        reference.assert_close(read_ply(cloud).points, reference.points(depth))


@pytest.mark.parametrize(
    "topic, info, options",
    [
        ("image_raw", {"lens": LENS}, [*bags.CAMERA, "--distortion", listed(LENS)]),
        (
            "image_rect_raw",
            {"lens": LENS, "p": [40, 0, 31, 0, 0, 41, 24, 0, 0, 0, 1, 0]},
            ["--intrinsics", listed(WIDE)],
        ),
        (
            "image_raw",
            {"pinhole": (120, 122, 100.5, 70.5), "size": (200, 150), "binning_x": 2, "binning_y": 2}
            | {"roi": {"x_offset": 40, "y_offset": 20, "width": 128, "height": 96}},
            ["--intrinsics", "60,61,30.25,25.25"],
        ),
    ],
)
def test_camera_info_is_read_as_rep_104_says(topic, info, options):
    record(f"/camera/depth/{topic} 16UC1", more=[bags.camera_info(DEPTH_INFO, stamp(0), **info)])
    assert clouds_of("r.bag")[0] == as_folder([(frames(1)[0][0], None)], *options)


def test_flags_win_even_over_a_camera_that_cannot_be_used():
    fisheye = bags.camera_info(DEPTH_INFO, stamp(0), lens=LENS[:4], distortion_model="equidistant")
    record(f"{DEPTH} 16UC1", more=[fisheye])
    refused("r.bag", "-o", "o", naming=[DEPTH_INFO, "equidistant"])
    flags = "--intrinsics", listed(WIDE), "--depth-scale", 5000
    assert clouds_of("r.bag", *flags)[0] == as_folder([(frames(1)[0][0], None)], *flags)
    assert clouds_of(
        bags.bag("s.bag", bags.capture(1)), *flags, "--color-intrinsics", listed(WIDE)
    )[0] == as_folder(frames(1), *flags)


def test_each_frame_has_the_camera_of_its_time():
    depth = frames(1)[0][0]
    pinholes = [PINHOLE, PINHOLE, WIDE, WIDE, PINHOLE]
    messages = [bags.image(DEPTH, stamp(i), depth, "16UC1") for i in range(5)]
    messages += [bags.camera_info("/elsewhere", stamp(i), pinholes[i]) for i in (0, 2, 4)]
    for cloud, pinhole in zip(
        clouds_of(bags.bag("r.bag", messages))[0].values(), pinholes, strict=True
    ):
        reference.assert_close(read_ply(cloud).points, reference.points(depth, pinhole))


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_a_second_camera_stands_where_tf_puts_it(topic):
    depth_on_body, color_on_body = (
        ((0, 0.01, 0), (0.5, 0.5, 0.5, 0.5)),
        ((0, 0.04, 0), (0.5, 0.52, 0.5, 0.49)),
    )
    infos = [bags.camera_info(DEPTH_INFO, stamp(0), frame="d")]
    infos += [bags.camera_info(COLOR_INFO, stamp(0), WIDE, "/c", LENS)]
    links = [tf(stamp(9), "/body", "d", *depth_on_body, topic)]
    links += [tf(stamp(9), "body", "/c", *color_on_body, topic)]
    record(f"{DEPTH} 16UC1 /d", f"{COLOR} rgb8 c", more=infos + links)
    moved = np.linalg.inv(reference.pose_of(*color_on_body)) @ reference.pose_of(*depth_on_body)
    second = "--color-intrinsics", listed(WIDE), "--color-distortion", listed(LENS)
    second += "--extrinsics", listed([*moved[:3, :3].ravel(), *moved[:3, 3]])
    clouds, said = clouds_of("r.bag")
    pair = frames(1)[0][0], frames(2)[1][1]
    assert clouds == as_folder([pair], *bags.CAMERA, *second) and "warning" not in said


def test_colour_that_tf_does_not_tie_closely_to_the_depth_gets_a_warning():
    record("/front/depth 16UC1", "/rear/color rgb8")
    assert "only because their frames" in clouds_of("r.bag", *bags.CAMERA)[1]
    Path("r.bag").unlink()
    record(f"{DEPTH} 16UC1 d", f"{COLOR} rgb8 c")
    assert "no tf leads" in clouds_of("r.bag", *bags.CAMERA, "--as-given")[1]
    images = [bags.image(DEPTH, stamp(0), frames(1)[0][0], "16UC1", "d")]
    images += [bags.image(COLOR, stamp(0), frames(1)[0][1], "rgb8", "c")]
    bags.bag("far.bag", [*images, tf(stamp(0), "d", "c", (0.8, 0, 0), topic="/tf_static")])
    assert "--color-intrinsics" in run("far.bag", "-o", "o", *bags.CAMERA, status=1).said
    said = clouds_of("far.bag", *bags.CAMERA, "--color-intrinsics", listed(WIDE))[1]
    assert "0.80 m from the depth's" in said


def test_colour_in_another_frame_that_nothing_places_is_refused():
    record(f"{DEPTH} 16UC1 d", f"{COLOR} rgb8 c")
    refused("r.bag", "-o", "o", *bags.CAMERA, naming=["no tf leads", "--aligned"])
    registered = as_folder([(frames(1)[0][0], frames(2)[1][1])], *bags.CAMERA)
    assert clouds_of("r.bag", *bags.CAMERA, "--aligned")[0] == registered
    Path("r.bag").unlink()
    record("/camera/depth_registered/image_raw 16UC1 d", f"{COLOR} rgb8 c")
    assert clouds_of("r.bag", *bags.CAMERA)[0] == registered


def odometry(seconds):
    """At constant speed and rate of turn, which interpolation reproduces."""
    return (0.5 * seconds, 0.1, -seconds), (0, 0, np.sin(0.3 * seconds), np.cos(0.3 * seconds))


def drive(count, map_from=-1):
    """A robot whose map is published slowly, and whose arm does not carry the camera."""
    messages = bags.capture(count)
    messages.append(tf(stamp(0), "base", "optical", (0.1, 0, 0.4), TURN, "/tf_static"))
    messages.append(tf(stamp(0), "map", "dock", (5, 0, 0), topic="/tf_static"))
    messages.append(tf(stamp(0), "odom", "base", (9, 9, 9), topic="/other_robot/tf"))
    for tick in range(-1, 2 * count):
        time = bags.START + tick * 20_000_000 + 7
        messages.append(tf(time, "odom", "base", *odometry((time - bags.START) / 1e9)))
        messages.append(tf(time, "base", "arm", (tick, 0, 0)))
    return messages + [
        tf(bags.START + second * 10**9, "map", "odom", (0, second, 0))
        for second in range(map_from, map_from + 3)
    ]


@pytest.mark.threaded
@pytest.mark.parametrize("frame", [None, "/odom", "dock"])
def test_poses_are_tf_chained_and_interpolated(frame):
    bags.mcap_file("r.mcap", drive(6), "LZ4")
    expected = []
    for i, (depth, _) in enumerate(frames(6)):
        seconds = i * bags.PERIOD / 1e9
        pose = reference.pose_of(*odometry(seconds)) @ reference.pose_of((0.1, 0, 0.4), TURN)
        pose[:3, 3] += {None: (0, seconds, 0), "/odom": 0, "dock": (-5, seconds, 0)}[frame]
        expected.append(reference.moved(reference.points(depth, PINHOLE), pose))
    done = run("r.mcap", "--merge", "-j", 4, *(["--tf-frame", frame] if frame else []))
    reference.assert_near(read_ply(done.stdout).points, np.vstack(expected))
    assert "warning" not in done.said


def test_frames_outside_tf_s_time_are_skipped_and_counted():
    bags.bag("r.bag", [m for m in drive(8) if m.topic != "/tf" or not stamp(4) < m.time < stamp(9)])
    job = "r.bag", "--tf-frame", "odom", "-o", "o"
    assert statuses(*job, status=1) == ["ok"] * 4 + ["skipped"] * 4
    assert statuses(*job, "--frames", ":4") == ["ok"] * 4
    bags.bag("late.bag", drive(2, map_from=30))  # the root appears long after the start
    said = run("late.bag", "--merge", status=1).said
    assert "optical to map" in said and "--tf-frame odom" in said
    assert b"optical to map" in run("late.bag", "--info").stdout


@pytest.mark.threaded
def test_tf_in_a_namespace_and_with_repeated_stamps():
    messages = bags.capture(20)
    for i, x in np.ndindex(20, 2):  # of two poses for one time, the first holds
        messages.append(tf(stamp(i), "odom", "optical", (i + x, 0, 0), topic="/robot/tf"))
        messages[-1].time += x * 3 * bags.PERIOD
    run(bags.mcap_file("r", messages, "ZSTD"), "--save-poses", "found", "-j", 4)
    assert list(np.loadtxt("found")[:, 1]) == pytest.approx(range(20))


def test_poses_that_are_absent_are_told():
    refused(
        bags.bag("none.bag", bags.capture(2)), "--save-poses", "p", naming=["none.bag", "--track"]
    )
    bags.bag("r.bag", drive(2))
    refused("r.bag", "--merge", "--tf-frame", "moon", naming=["'moon'", "base, odom, map"])
    refused("r.bag", "--poses", "p", "--fuse", "--tf-frame", "map", naming="--tf-frame", status=2)


@pytest.mark.parametrize("aside", [0, 0.5], ids=["in one place", "in two places"])
def test_of_two_parents_the_later_counts_as_in_tf2(aside):
    """A RealSense's driver puts its colour frame under two parents."""
    links = [("base", "first", 0.1), ("base", "second", 0.3 + aside)]
    links += [("first", "optical", 0.2), ("second", "optical", 0)]
    messages = bags.capture(2) + [tf(stamp(i), "odom", "base", (0, i, 0)) for i in range(2)]
    for i, (parent, child, x) in enumerate(links):
        messages.append(tf(stamp(0) - 9 + i, parent, child, (x, 0, 0), topic="/tf_static"))
    done = run(bags.bag("r.bag", messages), "--merge")
    clouds = [reference.points(depth, PINHOLE) for depth, _ in frames(2)]
    expected = [cloud + (0.3 + aside, i, 0) for i, cloud in enumerate(clouds)]
    reference.assert_near(read_ply(done.stdout).points, np.vstack(expected))
    assert ("two parents" in done.said) == ("warning" in done.said) == (aside > 0)


def test_extrinsics_lead_through_a_frame_with_two_parents():
    infos = [bags.camera_info(DEPTH_INFO, stamp(0), frame="d")]
    infos += [bags.camera_info(COLOR_INFO, stamp(0), WIDE, "c")]
    links = [("d", "one", 0.02), ("d", "two", 0.02), ("one", "c", 0), ("two", "c", 0)]
    links = [tf(stamp(0), *names, (x, 0, 0), topic="/tf_static") for *names, x in links]
    found = described(record(f"{DEPTH} 16UC1 d", f"{COLOR} rgb8 c", more=infos + links))
    assert np.array(found["depth_to_color"]) == pytest.approx(np.c_[np.eye(3), [-0.02, 0, 0]])
    assert not found["warnings"]


@pytest.mark.parametrize("name, lens", [("image_rect_raw", LENS), ("image_rect_color", None)])
def test_a_d405s_colour_keeps_its_lens_and_rectified_colour_does_not(name, lens):
    aligned = "/camera/aligned_depth_to_color"
    infos = [f"{aligned}/camera_info", COLOR_INFO]
    streams = f"{aligned}/image_raw 16UC1", f"/camera/color/{name} rgb8"
    record(*streams, more=[bags.camera_info(info, stamp(0), lens=LENS) for info in infos])
    (cloud,) = map(read_ply, clouds_of("r.bag")[0].values())
    depth, color = frames(1)[0][0], frames(2)[1][1]
    rays = opencv_grid(np.ones(depth.shape), PINHOLE, LENS)[has_reading(depth)]
    pixels = cv2.projectPoints(rays, *np.zeros((2, 3)), matrix_of(*PINHOLE), np.array(lens or []))
    expected = reference.bilinear(color, *pixels[0][:, 0].T)
    assert np.percentile(abs(cloud.colors - expected), 90) <= 2


def test_given_poses_win_and_go_by_the_stamps():
    messages = drive(3)
    for message in messages:
        message.time += 5 * 10**9
    write("poses", "".join(f"{stamp(i) / 1e9:.6f} {i} 0 0 0 0 0 1\n" for i in range(-2, 5)))
    expected = [reference.points(d, PINHOLE) + (i, 0, 0) for i, (d, _) in enumerate(frames(3))]
    cloud = convert(bags.bag("r.bag", messages), "--merge", "--poses", "poses")
    reference.assert_near(cloud.points, np.vstack(expected), 2e-5)
