"""Where a recording's camera comes from: a file nearby, the frames' size, or nowhere."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import reference
from images import save
from specimens import CALIBRATIONS, FLAT, PINHOLE, rows
from tool import KINECT, convert, described, listed, read_ply, refused, run, write

WALL = np.full((48, 64), 2000, np.uint16)
KINECT_WALL = np.full((60, 80), 2000, np.uint16)
OTHER = json.dumps({**FLAT, "fx": 40, "fy": 40})
RED = np.full((48, 64, 3), (255, 0, 0), np.uint8)


def recording(*arguments, intrinsics, scale=1000, wall=WALL):
    """Checks the cloud of top/r, and returns what was said."""
    save("top/r/depth/0.png", wall)
    said = run("top/r", "-o", "o", *arguments).said
    reference.assert_close(read_ply("o/0.ply").points, reference.points(wall, intrinsics, scale))
    return said


def pinhole(*arguments):
    info = described(*arguments)
    assert not info["problem"], info
    return pytest.approx(tuple(info["depth_camera"][key] for key in ("fx", "fy", "cx", "cy")))


def wall(width, height):
    return save("r/depth/0.png", np.full((height, width), 2000, np.uint16))


@pytest.mark.parametrize(
    "size, expected",
    [
        ((640, 480), (595, 595, 319.5, 239.5)),
        ((320, 240), (297.5, 297.5, 159.5, 119.5)),
        ((80, 60), (74.375, 74.375, 39.5, 29.5)),
        ((512, 424), (365.456, 365.456, 254.878, 205.395)),
    ],
)
def test_a_kinects_sizes_need_no_camera(size, expected):
    done = run(wall(*size))
    points = reference.points(np.full(size[::-1], 2000), expected)
    reference.assert_close(read_ply(done.stdout).points, points)
    assert "assumed" in done.said and "warning" not in done.said and pinhole("r") == expected


@pytest.mark.parametrize("size", [(256, 192), (640, 360), (424, 240), (480, 640), (160, 120)])
def test_any_other_size_is_refused_and_each_named_option_settles_it(size):
    width, height = size
    naming = [f"{width}x{height}", "--focal", "--intrinsics", "--camera kinect"]
    refused(wall(*size), naming=naming)
    refused("r", "-o", "o", naming=naming)
    centre = (width - 1) / 2, (height - 1) / 2
    assert pinhole("r", "--focal", 300) == (300, 300, *centre)
    assert pinhole("r", "--intrinsics", "300,301,99,80") == (300, 301, 99, 80)
    assert pinhole("r", *KINECT) == pinhole("r", "--as-given").expected
    assert pinhole("r", *KINECT) == reference.kinect((height, width))


@pytest.mark.parametrize("degrees", [90, 62.5, 170])
def test_a_field_of_view_spans_the_images_outer_edges(degrees):
    x, _, z = convert(wall(50, 20), "--focal", f"{degrees}deg").points.T
    half_width = x.max() * 25 / 24.5
    assert 2 * np.degrees(np.arctan(half_width / z[0])) == pytest.approx(degrees)


def test_a_field_of_view_follows_each_frames_width():
    for width in (40, 90):
        save(f"r/depth/{width}.png", np.full((30, width), 2000, np.uint16))
    run("r", "--focal", "90deg", "-o", "o")
    for width in (40, 90):
        camera = width / 2, width / 2, (width - 1) / 2, 14.5
        expected = reference.points(np.full((30, width), 2000), camera)
        reference.assert_close(read_ply(f"o/{width}.ply").points, expected)


def test_a_focal_length_in_millimetres_is_refused():
    refused(wall(640, 480), "--focal", 3.6, naming=["160 degrees", "pixels"])
    assert pinhole("r", "--focal", 3.6, "--as-given") == (3.6, 3.6, 319.5, 239.5)


@pytest.mark.parametrize("folder", ["top/r", "top/r/depth", "top/r/config"])
@pytest.mark.parametrize(
    "name, style", [("mine.yaml", "opencv"), ("transposed.txt", "3x3"), ("s", "open3d")]
)
def test_a_calibration_is_found_by_content(folder, name, style):
    write(f"{folder}/{name}", CALIBRATIONS[style][0])
    write(f"{folder}/notes.txt", "fx and fy are in the other file\n")
    write(f"{folder}/matrix.txt", rows(np.eye(4)))
    os.mkfifo(f"{folder}/fifo.txt")
    said = recording(intrinsics=PINHOLE)
    assert name in said and "warning" not in said


def test_a_calibration_is_found_among_thousands_of_other_files():
    for i in range(1000):
        write(f"top/r/label_{i}.txt", "0 0.5 0.5 0.1 0.1\n")
    write("top/r/zed.json", json.dumps(FLAT))
    recording(intrinsics=PINHOLE)


def test_of_two_cameras_a_name_decides_and_else_the_user():
    write("top/r/a.json", json.dumps(FLAT))
    write("top/r/copy.json", json.dumps(FLAT))
    assert "warning" not in recording(intrinsics=PINHOLE)
    write("top/r/b.json", OTHER)
    refused("top/r", "-o", "o", naming=["a.json", "b.json", "--camera"])
    recording("--camera", "top/r/a.json", intrinsics=PINHOLE)
    os.remove("top/r/copy.json")
    os.rename("top/r/b.json", "top/r/camera.json")
    assert "a.json holds a camera too" in recording(intrinsics=(40, 40, *PINHOLE[2:]))


@pytest.mark.parametrize("folder", ["top", "top/calib"])
@pytest.mark.parametrize(
    "name", ["intrinsics.json", "camera_params.json", "K.txt", "realsense_d435.json"]
)
def test_a_calibration_above_is_taken_if_its_name_is_plain_or_a_depth_cameras(folder, name):
    save("top/r/depth/0.png", WALL)
    write(f"{folder}/{name}", json.dumps(FLAT))
    assert pinhole("top/r") == PINHOLE


@pytest.mark.parametrize(
    "name, text",
    [
        ("webcam_calibration.json", json.dumps(FLAT)),
        ("gopro_intrinsics.json", json.dumps(FLAT)),
        ("mine.json", json.dumps(FLAT)),
        ("webcam_calibration.json", "{"),
        ("camera.json", json.dumps({**FLAT, "width": 128})),
    ],
    ids=["webcam", "gopro", "any name", "broken", "another shape"],
)
def test_an_unrelated_calibration_above_is_not_taken_and_stops_nothing(name, text):
    save("top/r/depth/0.png", KINECT_WALL)
    write(f"top/{name}", text)
    assert pinhole("top/r") == reference.kinect(KINECT_WALL.shape)


@pytest.mark.parametrize(
    "files",
    [
        {"camera.json": json.dumps(FLAT), "intrinsics.json": OTHER},
        {"camera.json": "{"},
        {"hallway_calibration.json": json.dumps(FLAT)},
    ],
    ids=["two", "broken", "perhaps another's"],
)
def test_what_may_be_the_recordings_calibration_above_is_not_passed_over(files):
    save("top/r/depth/0.png", KINECT_WALL)
    for name, text in files.items():
        write(f"top/{name}", text)
    refused("top/r", "-o", "o", naming=list(files))
    assert pinhole("top/r", *KINECT) == reference.kinect(KINECT_WALL.shape)


def test_a_rigs_file_above_is_picked_by_the_folders_name():
    write("rig/cameras.json", json.dumps({"cam1": FLAT, "cam2": json.loads(OTHER)}))
    for name, expected in [("cam1", PINHOLE), ("cam2", (40, 40, *PINHOLE[2:]))]:
        frame = save(f"rig/{name}/depth/0.png", WALL)
        assert pinhole(f"rig/{name}") == expected
        reference.assert_close(convert(frame).points, reference.points(WALL, expected))
    refused(save("rig/cam3/depth/0.png", WALL), naming=["cameras.json#cam1", "cam2"])


UNUSABLE = {
    "cut short": {"calib/camera.json": json.dumps(FLAT)[:30].encode()},
    "another shape": {"calib/camera.json": json.dumps({**FLAT, "width": 128}).encode()},
    "two": {"camera.json": json.dumps(FLAT).encode(), "intrinsics.json": OTHER.encode()},
    "an archive": {"calibration.npz": b"PK\3\4" + bytes(40)},
    "matlab": {"calib.mat": b"MATLAB 5.0\0\0"},
    "colmap": {"cameras.txt": b"1 PINHOLE 64 48 50 50 32 24"},
    "no centre": {"x.ini": b"fx=50\nfy=50\n"},
    "our name in a comment": {"settings.yaml": b"# for rgbd2ply\nfx: 50\nfy: 50\ncx: 40\n"},
    "utf-16": {"intrinsics.txt": CALIBRATIONS["3x3"][0].encode("utf-16")},
    "a bad cell": {"K.csv": b",0,1,2\n0,70,0,40\n1,0,7O,30\n2,0,0,1\n"},
    "a fisheye": {"lab.json": json.dumps({**FLAT, "model": "equidistant"}).encode()},
}


def put_beside_a_frame(files):
    for name, content in files.items():
        Path(write(f"r/{name}", "")).write_bytes(content)
    return save("r/depth/0.png", KINECT_WALL)


@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_calibration_never_becomes_the_kinects(kind):
    frame = put_beside_a_frame(UNUSABLE[kind])
    names = [Path(name).name for name in UNUSABLE[kind]]
    refused("r", "-o", "o", naming=names)
    refused(frame, naming=names)


@pytest.mark.parametrize("kind", UNUSABLE)
def test_a_stated_camera_is_never_refused_over_a_neighbour(kind):
    frame = put_beside_a_frame(UNUSABLE[kind])
    stated = (70, 70, 39.5, 29.5)
    write("elsewhere/far/mine", rows([stated]))
    choices = [
        ("--camera", "elsewhere/far/mine"),
        ("--intrinsics", listed(stated)),
        ("--focal", 70),
    ]
    assert all(pinhole("r", *options) == stated for options in choices)
    cloud = convert(frame, *choices[list(UNUSABLE).index(kind) % 3])
    reference.assert_close(cloud.points, reference.points(KINECT_WALL, stated))


def test_our_own_messages_saved_nearby_are_no_calibration():
    frame = save("r/depth/0.png", KINECT_WALL)
    write("r/run.txt", run(frame, "-v", "--focal", 50).said)
    assert pinhole("r") == reference.kinect(KINECT_WALL.shape)


def test_a_lens_in_a_file_of_its_own_is_not_passed_over():
    save("top/r/depth/0.png", WALL)
    write("top/r/camera_matrix.txt", CALIBRATIONS["3x3"][0])
    write("top/r/distortion_coefficients.txt", "0.1 0 0 0 0\n")
    refused("top/r", "-o", "o", naming=["distortion_coefficients.txt", "--distortion"])
    assert "warning" not in recording("--distortion", "0,0,0,0", intrinsics=PINHOLE)
    write("top/r/distortion_coefficients.txt", "0 0 0 0 0\n")
    assert pinhole("top/r") == PINHOLE


def test_of_a_calibration_that_is_reported_as_not_used_only_the_unit_holds():
    save("top/r/rgb/0.png", RED)
    write("top/r/camera-intrinsics.txt", json.dumps({**FLAT, "depth_scale": 500}))
    write("top/r/color-intrinsics.txt", json.dumps({**FLAT, "fx": 900, "fy": 900}))
    write("top/r/extrinsics.txt", "1\n")
    assert "not used" in recording("--intrinsics", listed(PINHOLE), intrinsics=PINHOLE, scale=500)
    assert (read_ply("o/0.ply").colors == (255, 0, 0)).all()


def test_a_lens_that_stays_beside_new_intrinsics_is_warned_of():
    write("top/r/camera_info.yaml", CALIBRATIONS["ros"][0])
    flags = "--intrinsics", listed(PINHOLE)
    assert "warning" not in recording(*flags, "--distortion", "0,0,0,0", intrinsics=PINHOLE)
    assert "the lens of top/r/camera_info.yaml applies" in run("top/r", "-o", "o", *flags).said


def test_a_folder_reports_the_pixels_outside_the_lens():
    save("r/depth/0.png", WALL)
    said = run("r", "-o", "o", "--focal", 40, "--distortion", "-0.5,0,0,0").said
    assert f"{WALL.size - len(read_ply('o/0.ply').points)} outside the lens model" in said


@pytest.mark.parametrize(
    "content, other, status",
    [
        ('{"fx": 400, "fy": 400, "cx": 320', "lab.txt", 1),
        ('{"fx": 400, "fy": 400, "cx": 320', "intrinsics.txt", 1),
        ('{"exposure": 20}', "lab.txt", 1),
        ('{"exposure": 20}', "intrinsics.txt", 0),
    ],
)
def test_no_file_stands_in_for_a_calibration_that_may_be_broken(content, other, status):
    save("r/depth/0.png", WALL)
    write("r/camera.json", content)
    write(f"r/{other}", CALIBRATIONS["3x3"][0])
    said = run("r", "-o", "o", status=status).said
    assert "camera.json" in said and other in said and Path("o").exists() == (status == 0)
    cloud = convert("r/depth/0.png", "--camera", f"r/{other}")
    reference.assert_close(cloud.points, reference.points(WALL, PINHOLE))
