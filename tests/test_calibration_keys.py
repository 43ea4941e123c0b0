"""A calibration is understood whole, or refused with an option that settles it."""

import json

import numpy as np
import pytest

import reference
from images import save
from specimens import CX, CY, FLAT, FX, FY, LENS, MATRIX, PINHOLE
from test_cameras import opencv_grid
from test_found_cameras import OTHER, RED, WALL, pinhole
from tool import convert, described, listed, read_ply, refused, run, write


def with_camera(document, image=WALL, *options):
    write("c.json", json.dumps(document))
    np.save("d.npy", image)
    done = run("d.npy", "--camera", "c.json", *options)
    return read_ply(done.stdout).points, done.said


def record(calibration, name="camera.json"):
    save("r/depth/0.png", WALL)
    write(f"r/{name}", calibration if isinstance(calibration, str) else json.dumps(calibration))


@pytest.mark.parametrize("key", ["distortion_params", "distortionCoeff", "dist_coefficients"])
def test_a_lens_under_another_key_is_used(key):
    points, said = with_camera({"K": MATRIX, key: [LENS]})
    reference.assert_near(points, opencv_grid(WALL / 1000, PINHOLE, LENS).reshape(-1, 3))
    assert "warning" not in said


VALUES = {"--distortion": "0,0,0,0", "--intrinsics": listed(PINHOLE), "--depth-scale": 1000}


@pytest.mark.parametrize(
    "key, value, neutral, option",
    [
        ("radial_distortion", [0.1, 0.2], [0, 0], "--distortion"),
        ("lens", {"a": 0.2}, {"a": 0}, "--distortion"),
        ("kc", [0.1], [], "--distortion"),
        ("skew_factor", 2, 0, "--distortion"),
        ("distortion.k1", 0.1, 0, "--distortion"),
        ("camera_model", "DIVISION", "PINHOLE", "--distortion"),
        ("crop_edge", 10, 0, "--intrinsics"),
        ("roi", [1, 2, 30, 40], None, "--intrinsics"),
        ("image_scale", 0.5, 1, "--intrinsics"),
        ("depth_multiplier", 4, 0, "--depth-scale"),
        ("depthUnit", "cm", "", "--depth-scale"),
    ],
)
def test_a_key_that_is_not_used_is_refused_until_an_option_settles_it(key, value, neutral, option):
    record({**FLAT, "more": {key: value}})
    for camera in ((), ("--camera", "r/camera.json")):
        refused("r", "-o", "o", *camera, naming=[f"'{key}'", option, "--as-given"])
        assert pinhole("r", *camera, option, VALUES[option]) == PINHOLE
        assert pinhole("r", *camera, "--as-given") == PINHOLE
        assert f"'{key}'" in described("r", *camera, "--as-given")["warnings"][0]
    record({**FLAT, "more": {key: neutral}})
    assert pinhole("r") == PINHOLE and not described("r")["warnings"]


@pytest.mark.parametrize("keys", [{"kc": [0.1]}, {"crop_edge": 10}, {"depth_factor": 1}], ids=str)
def test_a_key_is_still_named_beside_a_stated_focal_length(keys):
    """Under --focal the file still gives the principal point, the lens and the unit."""
    record(FLAT | keys)
    info = described("r", "--focal", 70)
    assert next(iter(keys)) in info["warnings"][0] and not info["problem"]


def test_a_principal_point_for_another_size():
    record("30 0 15.5\n0 30 11.5\n0 0 1\n", "intrinsics.txt")
    refused("r", "-o", "o", naming=["intrinsics.txt", "width and height", "--intrinsics"])
    assert pinhole("r", "--intrinsics", listed(PINHOLE)) == PINHOLE
    assert pinhole("r", "--as-given") == (30, 30, 15.5, 11.5)
    record("fx=30\nfy=30\ncx=15.5\ncy=11.5\nwidth=32\nheight=24\n", "intrinsics.txt")
    assert pinhole("r") == (60, 60, 31.5, 23.5)


@pytest.mark.parametrize("sign", ["\u2212", "\u2212 ", "\u2013", "\u2013 "], ids=ascii)
def test_a_typeset_minus_is_not_dropped(sign):
    text = f"fx = {FX}\nfy = {FY}\ncx = {CX}\ncy = {CY}\nk1 = -0.2\nk2 = 0\np1 = 0\np2 = 0\n"
    record(text, "camera.txt")
    assert described("r")["depth_camera"]["distortion"][0] == -0.2
    record(text.replace("-", sign), "camera.txt")
    refused("r", "-o", "o", naming="camera.txt")


@pytest.mark.parametrize("key, is_transposed", [("IntrinsicMatrix", True), ("K", False)])
def test_matlab_counts_pixels_from_one(key, is_transposed):
    matrix = np.array([[FX, 0, CX + 1], [0, FY, CY + 1], [0, 0, 1]])
    whole = {"FocalLength": [FX, FY], "PrincipalPoint": [CX + 1, CY + 1], "ImageSize": [48, 64]}
    whole |= {"RadialDistortion": [0, 0], "TangentialDistortion": [0, 0], "Skew": 0}
    record(whole | {key: (matrix.T if is_transposed else matrix).tolist()})
    assert pinhole("r") == PINHOLE


@pytest.mark.parametrize(
    "keys",
    [
        {"fisheye_model": 1},
        {"is_fish_eye": True},
        {"camera_model": "OPENCV_FISHEYE"},
        {"model": "pinhole", "distortion_type": "equi"},
        {"lens": {"type": "KannalaBrandt8"}},
        {"projection_type": "MEI"},
        {"k1": 0.1, "k2": 0.01, "k3": 0.001, "k4": 0.002},
    ],
    ids=str,
)
def test_a_fisheye_is_refused_however_it_is_spelt(keys):
    save("r/depth/0.png", WALL)
    write("r/lab.json", json.dumps({**FLAT, **keys}))
    refused("r/depth/0.png", "--camera", "r/lab.json", naming=["lab.json", "fisheye"])
    refused("r", "-o", "o", naming=["lab.json", "fisheye"])


def test_what_is_no_fisheye_is_not_refused():
    for keys in [
        {"fisheye_model": 0},
        {"fisheye_fps": 30, "sensor_model": "OmniVision"},
        {"fisheye": FLAT | {"model": "equidistant"}},
    ]:
        reference.assert_close(with_camera(FLAT | keys)[0], reference.points(WALL, PINHOLE))


def test_four_terms_too_large_for_a_plain_lens_are_refused_until_stated():
    lens = [0.1, 0.1, 0.05, 0]
    record({"K": MATRIX, "D": lens})
    refused("r", "-o", "o", naming=["fisheye", "--distortion"])
    info = described("r", "--distortion", listed(lens))
    assert info["depth_camera"]["distortion"][:4] == lens and not info["problem"]


@pytest.mark.parametrize("binning", [0, 2])
def test_a_ros_region_crops_and_does_not_scale(binning):
    roi = {"x_offset": 100, "y_offset": 60, "width": 320, "height": 240, "do_rectify": False}
    info = {"width": 640, "height": 480, "K": [525, 0, 319.5, 0, 525, 239.5, 0, 0, 1], "roi": roi}
    n = binning or 1
    wall = np.full((240 // n, 320 // n), 2000, np.uint16)
    points, said = with_camera({**info, "binning_x": binning, "binning_y": binning}, wall)
    expected = reference.points(wall, (525 / n, 525 / n, 219.5 / n, 179.5 / n))
    reference.assert_close(points, expected)
    assert "warning" not in said


def test_the_realsense_viewers_crops_and_junk():
    groups = [(1920, 1080, 950, 946, 546), (848, 480, 420, 418, 242), (640, 400, 639, 634, 398)]
    groups += [(1280, 800, 636, 630.5, 404.5)]
    export = {
        f"rectified.{i}.{key}": str(value)
        for i, (w, h, f, x, y) in enumerate(groups)
        for key, value in dict(width=w, height=h, fx=f, fy=f, ppx=x, ppy=y).items()
    }
    for shape, intrinsics in [
        ((144, 256), (950, 950, 946 - 832, 546 - 468)),
        ((100, 848), (420, 420, 418, 242 - 190)),
        ((400, 640), (318, 318, 315, 202)),
    ]:
        wall = np.full(shape, 2000, np.uint16)
        is_doubtful = shape == (144, 256)
        points, said = with_camera(export, wall, *["--as-given"] * is_doubtful)
        reference.assert_close(points, reference.points(wall, intrinsics))
        assert ("decimation" in said) == is_doubtful
        if is_doubtful:
            refused("d.npy", "--camera", "c.json", naming=["decimation", "--intrinsics"])
            run("d.npy", "--camera", "c.json", "--intrinsics", listed(intrinsics))


def test_an_older_azure_calibration_gives_the_same_colour_camera():
    def camera(place, size, cy, fy):
        model = "CALIBRATION_LensDistortionModelBrownConrady"
        return {
            "Location": f"CALIBRATION_CameraLocation{place}",
            "Intrinsics": {"ModelType": model, "ModelParameters": [0.5, cy, 0.48, fy] + [0] * 10},
            "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [0, 0, 0]},
            "SensorWidth": size[0],
            "SensorHeight": size[1],
        }

    cameras = [camera("D0", (1024, 1024), 0.5, 0.48), camera("PV0", (3840, 2160), 0.52, 0.85)]
    write("c.json", json.dumps({"CalibrationInformation": {"Cameras": cameras}}) + "\0")
    frame = (
        save("d.png", np.full((288, 320), 900, np.uint16)),
        save("c.png", np.zeros((720, 1280, 3), np.uint8)),
    )
    # 720p is that whole 16:9 sensor, so its numbers are fractions of 720 rows.
    expected = f"fy {0.85 * 720:g}, cx 639.5, cy {0.52 * 720 - 0.5:g})"
    assert expected in run(*frame, "--camera", "c.json", "-v").said


@pytest.mark.parametrize("name", ["aligned_depth.png", "depth_registered.png"])
def test_aligned_depth_takes_the_colour_camera(name):
    motion = {"rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "translation": [0.05, 0, 0]}
    both = {"depth_intrinsics": json.loads(OTHER), "color_intrinsics": FLAT, "extrinsics": motion}
    write("c.json", json.dumps(both))
    done = run(save(name, WALL), save("c.png", RED), "--camera", "c.json", "-v")
    reference.assert_close(read_ply(done.stdout).points, reference.points(WALL, PINHOLE))
    assert (read_ply(done.stdout).colors == (255, 0, 0)).all() and "aligned" in done.said
    found = convert(save("unaligned_depth.png", WALL), "--camera", "c.json").points
    reference.assert_close(found, reference.points(WALL, (40, 40, *PINHOLE[2:])))


TWO = {"depth": json.loads(OTHER), "color": FLAT}
SHIFT = "1,0,0,0,1,0,0,0,1,{},0,0"


def test_two_cameras_need_their_extrinsics_or_aligned():
    record(TWO)
    frame = "r/depth/0.png", save("r/rgb/0.png", RED)
    refused(*frame, naming=["two cameras", "--aligned", "--extrinsics"])
    assert pinhole("r", "--aligned") == PINHOLE
    assert pinhole("r", "--extrinsics", SHIFT.format(0.02)) == (40, 40, CX, CY)
    reference.assert_close(convert(frame[0]).points, reference.points(WALL, (40, 40, CX, CY)))


def test_extrinsics_need_a_colour_camera_and_metres():
    frame = save("d.png", WALL), save("c.png", RED), "--intrinsics", listed(PINHOLE)
    refused(*frame, "--extrinsics", SHIFT.format(0.025), naming=["c.png", "--color-intrinsics"])
    frame += "--color-intrinsics", listed(PINHOLE)
    refused(*frame, "--extrinsics", SHIFT.format(25), naming=["25 m", "metres"])
    assert (convert(*frame, "--extrinsics", SHIFT.format(0.025)).colors == 255)[:, 0].mean() > 0.9


def test_colour_that_is_called_aligned_does_not_say_to_which_camera():
    record(TWO)
    frame = "r/depth/0.png", save("r/aligned_color/0.png", RED)
    refused(*frame, naming=["--aligned", "r/camera.json#depth"])
    for options, expected in [
        (["--aligned"], PINHOLE),
        (["--camera", "r/camera.json#depth"], (40, 40, CX, CY)),
    ]:
        cloud = convert(*frame, *options)
        reference.assert_close(cloud.points, reference.points(WALL, expected))
        assert (cloud.colors == (255, 0, 0)).all()
