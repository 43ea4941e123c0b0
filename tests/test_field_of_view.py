"""Cameras that a file gives by their field of view."""

import json
import math

import pytest

import reference
from images import save
from specimens import FLAT, PINHOLE
from test_found_cameras import KINECT_WALL, RED, WALL, pinhole
from tool import convert, described, refused, run, statuses, write

ACROSS, DOWN, DIAGONAL = (math.degrees(2 * math.atan(side / 2 / 50)) for side in (64, 48, 80))
CAMERA = 50, 50, 31.5, 23.5
SIZE = {"width": 64, "height": 48}

FILES = {
    "hfov": {"hfov": ACROSS},
    "sized": {"HFOV": ACROSS, **SIZE},
    "twice the size": {"fov_x": ACROSS, "width": 128, "height": 96},
    "mujoco": {"fovy": DOWN},
    "gltf": {"perspective": {"yfov": math.radians(DOWN), "aspectRatio": 1.33, "znear": 0.1}},
    "blender": {"camera_angle_x": math.radians(ACROSS)},
    "both": {"horizontal_fov_deg": ACROSS, "vertical_fov_deg": DOWN, "fov": 3},
    "nested": {"fieldOfView": {"horizontal": ACROSS, "vertical": DOWN}},
    "diagonal": {"dfov": DIAGONAL},
    "habitat": {"depth_sensor": {"hfov": ACROSS, "resolution": [48, 64]}},
    "millimetres beside": {"focal_length": 24, "vfov": DOWN},
    "carla": {"image_size_x": "64", "image_size_y": "48", "fov": str(ACROSS)},
    "airsim": {"CaptureSettings": [{"ImageType": 1, "FOV_Degrees": ACROSS, **SIZE}]},
    "gazebo": f"<camera><horizontal_fov>{math.radians(ACROSS)}</horizontal_fov>"
    "<image><width>64</width><height>48</height></image></camera>",
    "typed": f"Horizontal FOV: {ACROSS}°\n",
    "data sheet": f"FOV (H x V): {ACROSS}° x {DOWN}°\nFocal length: 24 mm\ncx: 31.5\ncy: 23.5\n",
    "data sheet, typeset": f"FOV (V \u00d7 H): {DOWN} \u00d7 {ACROSS}\nResolution: 64 x 48\n",
    "pair": {"fov": [ACROSS, DOWN]},
    "table": f"width,height,vfov\n64,48,{DOWN}\n",
}


def record(content, name="camera.json", wall=WALL):
    save("r/depth/0.png", wall)
    return write(f"r/{name}", content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize("style", FILES)
def test_each_spelling_and_unit(style):
    file = record(FILES[style], "lab.txt")
    assert pinhole("r") == CAMERA and pinhole("r", "--camera", file) == CAMERA
    assert not described("r")["warnings"]


def test_the_angle_spans_each_images_outer_edges():
    write("c.json", '{"vfov": 90}')
    for height in (20, 50):
        points = convert(save("d.png", WALL[:1].repeat(height, 0)), "--camera", "c.json").points
        assert points[:, 1].max() * height / (height - 1) == pytest.approx(2)


def test_a_colour_camera_and_a_principal_point_beside_the_angle():
    file = record({"hfov": ACROSS, "cx": 30, "cy": 25})
    assert pinhole("r") == (50, 50, 30, 25)
    save("r/rgb/0.png", RED)
    assert described("r", "--color-camera", file)["color_camera"]["fx"] == pytest.approx(50)


def test_pixels_that_are_not_square():
    record({"vfov": DOWN, "aspect": 1, **SIZE})
    assert pinhole("r") == (50 * 4 / 3, 50, 31.5, 23.5)


@pytest.mark.parametrize("content", [{"hfov": 87, "vfov": 58}, "FOV H x V: 87 x 58", "FOV: 87x58"])
def test_two_angles_must_fit_the_image(content):
    record(content, "camera.txt")
    refused("r", "-o", "o", naming=["camera.txt", "another shape", "width and height"])


@pytest.mark.parametrize("size", [{}, SIZE], ids=["without a size", "with one"])
def test_a_bare_fov_needs_a_square_image(size):
    record({"fov": 90, **size})
    refused("r", "-o", "o", naming=["camera.json", "hfov or vfov"])
    assert pinhole("r", "--focal", "90deg") == (32, 32, 31.5, 23.5)
    record({"fov": 90, **dict.fromkeys(size, 48)}, wall=WALL[:, :48])
    assert pinhole("r") == (24, 24, 23.5, 23.5)


@pytest.mark.parametrize("keys", [{"hfov": 360}, {"vfov": 0}, {"hfov_rad": 60}], ids=str)
def test_an_impossible_angle_is_refused(keys):
    record(keys)
    refused("r", "-o", "o", naming=[f"'{next(iter(keys))}'", "180 degrees"])


@pytest.mark.parametrize(
    "angle, calibration",
    [("camera.json", "intrinsics.json"), ("a.json", "b.json"), ("a.json", "calib/b.json")],
)
def test_a_calibration_wins_over_an_angle(angle, calibration):
    record({"hfov": 80}, angle)
    record(FLAT | {"hfov": 80}, calibration)
    assert pinhole("r") == PINHOLE and not described("r")["warnings"]


def test_a_viewers_settings_are_no_camera():
    record({"field_of_view": 60, "zoom": 0.7}, "view.json", KINECT_WALL)
    assert pinhole("r") == reference.kinect(KINECT_WALL.shape) and not described("r")["warnings"]


def test_another_angle_makes_a_cloud_stale():
    record({"hfov": 60})
    run("r", "-o", "o")
    assert statuses("r", "-o", "o", "--skip-existing") != ["ok"]
    record({"hfov": 61})
    assert statuses("r", "-o", "o", "--skip-existing") == ["ok"]
