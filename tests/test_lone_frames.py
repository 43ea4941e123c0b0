"""A frame alone or in a list gets the cloud that its folder gives it."""

import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import apps
import reference
import test_apps
from images import random_frame, save
from specimens import rows
from test_recordings import contents
from tool import convert, read_ply, records, refused, reports, run, write

# Of a Kinect's size, so that a camera that is missed gives a wrong cloud, and no refusal.
FRAMES = [random_frame(80, 60, seed=i) for i in range(3)]
CAMERAS = [(70 + i, 71 - i, 40 + i / 4, 29 - i / 4) for i in range(3)]
SAME = [CAMERAS[0]] * 3


def matrix(camera):
    return rows(np.reshape(apps.matrix_of(*camera), (3, 3)))


def shoot(depth="top/r/depth/{}.png", color="top/r/rgb/{}.png"):
    """The first frame has no colour."""
    for i, frame in enumerate(FRAMES):
        save(depth.format(i), frame[0])
        if i and color:
            save(color.format(i), frame[1])


def with_calibration(path, *names):
    def make():
        shoot(*names)
        write(path, matrix(CAMERAS[0]))
        return SAME, 1000

    return make


FREIBURG_3 = [(535.4 / 8, 539.2 / 8, 320.6 / 8 - 0.5, 248.1 / 8 - 0.5)] * 3, 5000


def associations():
    shoot("top/r/files/depth{}.png", "top/r/files/rgb{}.png")
    lines = [f"{i}.0 files/rgb1.png {i}.0 files/depth{i}.png\n" for i in range(3)]
    write("top/r/associations.txt", "# rgbd_dataset_freiburg3_desk\n" + "".join(lines))
    return FREIBURG_3


def tum(folder="depth"):
    shoot(f"top/r/{folder}/{{}}.png")
    lines = [f"{i}.0 {folder}/{i}.png\n" for i in range(3)]
    write("top/r/depth.txt", "# rgbd_dataset_freiburg3_desk\n" + "".join(lines))
    write("top/r/rgb.txt", "1.0 rgb/1.png\n2.0 rgb/2.png\n")
    return FREIBURG_3


def file_for_each_frame():
    shoot()
    for i, camera in enumerate(CAMERAS):
        write(f"top/r/intrinsics/{i:04}.txt", matrix(camera))
    return CAMERAS, 1000


def bop():
    shoot()
    cameras = {i: {"cam_K": apps.matrix_of(*CAMERAS[i]), "depth_scale": 0.5} for i in range(3)}
    write("top/r/scene_camera.json", json.dumps(cameras))
    return CAMERAS, 2000


def pcl():
    shoot("top/r/frame_2012T{}_depth.tiff", "top/r/frame_2012T{}_rgb.tiff")
    for i, camera in enumerate(CAMERAS):
        keys = "focal_length_x", "focal_length_y", "principal_point_x", "principal_point_y"
        text = "".join(f"<{key}>{value}</{key}>" for key, value in zip(keys, camera, strict=True))
        write(f"top/r/frame_2012T{i}.xml", f"<depth>{text}</depth>")
    return CAMERAS, 1000


def linked_depth_folder():
    shoot("store/ab/cd/{}.png")
    os.symlink("../../store/ab/cd", "top/r/depth")
    write("top/r/intrinsics.txt", matrix(CAMERAS[0]))
    return SAME, 1000


LAYOUTS = {
    "tum": tum,
    "tum with another folder": lambda: tum("d"),
    "associations": associations,
    "flat": with_calibration("top/r/lab.txt", "top/r/{}_depth.png", "top/r/{}_rgb.png"),
    "beside depth/": with_calibration("top/r/lab.txt"),
    "in depth/": with_calibration("top/r/depth/lab.txt"),
    "in calib/": with_calibration("top/r/calib/lab.txt"),
    "above": with_calibration("top/intrinsics.txt"),
    "beside depth_raw/": with_calibration("top/r/lab.txt", "top/r/depth_raw/{}.png"),
    "above depth_raw/": with_calibration("top/intrinsics.txt", "top/r/depth_raw/{}.png"),
    "depth_raw/ alone": with_calibration("top/r/lab.txt", "top/r/depth_raw/{}.png", None),
    "beside tiefe/": with_calibration("top/r/lab.txt", "top/r/tiefe/{}.png"),
    "a file for each frame": file_for_each_frame,
    "bop": bop,
    "pcl": pcl,
    "a linked depth/": linked_depth_folder,
}


def assert_same_clouds_in_every_way(recording, *options, alone=2):
    """Returns the folder's clouds. The first frames are also converted `alone`."""
    lines = reports(recording, *options, "-o", "folder")
    clouds = [Path(line["output"]).read_bytes() for line in lines]
    plan = run(recording, *options, "--dry-run", "-o", "listed").stdout
    backwards = b"".join(reversed(plan.splitlines(keepends=True)))
    Path("list").write_bytes(backwards)
    for source, how in [("-", {"input": plan}), ("list", {})]:
        run("--list", source, **how)
        assert contents("listed") == contents("folder"), source
        shutil.rmtree("listed")
    for line, cloud in zip(lines[:alone], clouds, strict=False):
        assert records(run(*line["inputs"]).stdout) == records(cloud), line
    return [read_ply(cloud) for cloud in clouds]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout(layout):
    cameras, scale = LAYOUTS[layout]()
    clouds = assert_same_clouds_in_every_way("top/r", alone=1)
    for cloud, (depth, _), camera in zip(clouds, FRAMES, cameras, strict=True):
        reference.assert_near(cloud.points, reference.points(depth, camera, scale))


@test_apps.each_app
def test_each_app(app):
    expected, _ = test_apps.record(app)
    for cloud, points in zip(assert_same_clouds_in_every_way("r"), expected, strict=True):
        reference.assert_near(cloud.points, points)


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "name",
    ["tum-fr1-rpy", "7scenes", "redwood", "replica", "pcl", "bop", "kinect2", "azure-kinect"]
    + ["realsense", "iphone-stray", "record3d", "sun", "nyu-raw"],
)
def test_real_recordings(data, name):
    assert_same_clouds_in_every_way(data / name, "--frames", ":2", alone=1)


def test_a_plan_whose_list_would_miss_the_camera_is_refused():
    with_calibration("top/r/lab.txt", "top/r/x/{}.png", None)()
    refused("top/r", "--dry-run", naming=["top/r/x/0.png", "--camera"])
    camera = "--camera", "top/r/lab.txt"
    run("--list", "-", *camera, input=run("top/r", "--dry-run", *camera, "-o", "o").stdout)
    reference.assert_close(read_ply("o/0.ply").points, reference.points(FRAMES[0][0], CAMERAS[0]))


def test_a_recording_with_depth_in_its_name_takes_no_camera_from_another_beside_it():
    frame = save("work/my_depth_experiments/d.png", FRAMES[0][0])
    write("work/camera_tests/k.txt", matrix(CAMERAS[0]))
    save("work/color_tests/chart.png", FRAMES[0][1])
    run("work/my_depth_experiments", "-o", "o")
    for cloud in (read_ply("o/d.ply"), convert(frame)):
        reference.assert_close(cloud.points, reference.points(FRAMES[0][0]))


def test_a_webcams_calibration_beside_a_frame_is_not_taken():
    frame = save("downloads/d.png", FRAMES[0][0])
    write("downloads/webcam_calibration.txt", matrix(CAMERAS[0]))
    reference.assert_close(convert(frame).points, reference.points(FRAMES[0][0]))


def test_the_way_to_a_frame_does_not_matter(monkeypatch):
    LAYOUTS["in calib/"]()
    expected = reference.points(FRAMES[1][0], CAMERAS[0])
    reference.assert_close(convert(Path("top/r/rgb/../depth/1.png").absolute()).points, expected)
    monkeypatch.chdir("top/r/depth")
    reference.assert_close(convert("1.png").points, expected)


def test_a_list_may_go_to_and_fro_between_many_recordings():
    """There are more than a run keeps open."""
    focals = [60 + i % 150 for i in range(300)]
    wall = np.full((4, 4), 1000, np.uint16)
    for focal in set(focals):
        save(f"{focal}/depth/0.png", wall)
        write(f"{focal}/intrinsics.txt", matrix((focal, focal, 1.5, 1.5)))
    lines = "".join(f"{focal}/depth/0.png\t\t{i}.ply\n" for i, focal in enumerate(focals))
    run("--list", "-", "-j", 2, input=lines.encode())
    for i, focal in enumerate(focals):
        expected = reference.points(wall, (focal, focal, 1.5, 1.5))
        reference.assert_close(read_ply(f"{i}.ply").points, expected)


def test_a_calibration_among_thousands_of_frames_is_seen_as_soon_as_it_changes():
    frame = save("r/0.png", FRAMES[0][0])
    for i in range(1, 2100):
        os.link(frame, f"r/{i}.png")

    def assert_camera(camera):
        for _ in range(2):  # a listing is cached only once the folder has been still for a while
            reference.assert_close(convert(frame).points, reference.points(FRAMES[0][0], camera))
            time.sleep(0.06)

    assert_camera(None)
    write("r/lab.txt", matrix(CAMERAS[0]))
    assert_camera(CAMERAS[0])
    write("r/lab.txt", matrix(CAMERAS[1]))
    assert_camera(CAMERAS[1])
    os.remove("r/lab.txt")
    assert_camera(None)


def test_a_frame_alone_is_refused_where_its_folder_is():
    file = apps.nerfstudio([(FRAMES[0][0] % 65535 / 1000, None, (150, 150, 80, 60), np.eye(4))])
    write(file, Path(file).read_text()[:-20])
    refused("r", "-o", "o", naming=["transforms.json", "line"])
    refused("r/z/0.png", naming="transforms.json")
    cloud = convert("r/z/0.png", "--focal", 70)
    reference.assert_close(cloud.points, reference.points(FRAMES[0][0], (70, 70, 39.5, 29.5)))
