"""Colour from a second camera, at another size, and through a table."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import images
import reference
from images import has_reading, millimetres, save, save_frame
from raycast import Box, Plane, cast, is_seen_from, make_pose, pinhole_rays
from specimens import CUBE, as_people_save, rows
from tool import KINECT, convert, grid, listed, read_ply, refused, run

DEPTH_CAMERA = (300, 300, 159.5, 119.5)
RED, BLUE, GREY = (255, 0, 0), (0, 0, 255), (128, 128, 128)


def extrinsics(color_pose):
    to_color = np.linalg.inv(color_pose)
    return listed([*to_color[:3, :3].ravel(), *to_color[:3, 3]])


def shoot(scene, eye, zoom):
    """Saves what both cameras see. Returns the depth camera's view and the arguments."""
    view = cast(scene, pinhole_rays(320, 240, DEPTH_CAMERA))
    width, height = int(400 * zoom), int(300 * zoom)
    color_camera = (300 * zoom, 300 * zoom, (width - 1) / 2, (height - 1) / 2)
    picture = cast(scene, pinhole_rays(width, height, color_camera), make_pose(eye)).colors
    files = save("d.png", millimetres(view.depth)), save("c.png", picture.astype(np.uint8))
    cameras = "--intrinsics", listed(DEPTH_CAMERA), "--color-intrinsics", listed(color_camera)
    return view, (*files, *cameras, "--extrinsics", extrinsics(make_pose(eye)))


def test_projection_and_sampling_agree_with_opencv(monkeypatch):
    picture = images.random_frame(500, 400)[1]
    pose, lens = make_pose((0.05, -0.01, 0.02), 2, -1), (0.1, -0.05, 0.002, 0.001, 0.01)
    arguments = [save("d.png", np.full((240, 320), 1500, np.uint16)), save("c.png", picture)]
    arguments += ["--intrinsics", listed(DEPTH_CAMERA), "--color-intrinsics", "350,351,250,200"]
    Path("between.txt").write_text(rows(np.linalg.inv(pose)))
    arguments += ["--color-distortion", listed(lens), "--extrinsics", "between.txt"]
    seen = reference.moved(
        reference.points(np.full((240, 320), 1500), DEPTH_CAMERA), np.linalg.inv(pose)
    )
    matrix = np.array([[350.0, 0, 250], [0, 351, 200], [0, 0, 1]])
    pixels = cv2.projectPoints(seen, np.zeros(3), np.zeros(3), matrix, np.array(lens))[0][:, 0]
    found = {}
    for style, levels in [("cpu", 0.55), ("gpu", 2)]:
        monkeypatch.setenv("RGBD2PLY_KERNEL_STYLE", style)
        found[style] = convert(*arguments).colors.astype(int)
        assert abs(found[style] - reference.bilinear(picture, *pixels.T)).max() <= levels
    assert abs(found["cpu"] - found["gpu"]).max() <= 2


@pytest.mark.parametrize("zoom", [0.6, 1, 3])
@pytest.mark.parametrize("eye", [(0.08, 0, 0), (-0.05, 0.05, 0)])
@pytest.mark.plain_build
def test_a_box_is_not_painted_on_the_wall_behind_it(eye, zoom, kernel_style):
    scene = [Plane((0, 0, 2.5), (0, 0, -1), BLUE), Box((-0.15, -0.12, 0.8), (0.12, 0.15, 1), RED)]
    view, arguments = shoot(scene, eye, zoom)
    colors = np.round(255 * grid(*arguments)[..., 3:])
    visible = is_seen_from(scene, view.points, eye)
    assert (~visible).sum() > 1000
    assert (colors[~visible & (view.shapes == 0), 0] > 140).mean() < 0.005
    assert (colors[visible] == GREY).all(-1).mean() < 0.02


def test_a_steep_floor_does_not_hide_itself():
    view, arguments = shoot([Plane((0, 0.3, 0), (0, -1, 0), BLUE)], (0.05, -0.03, 0), 2)
    colors = 255 * grid(*arguments)[(view.depth > 1) & (view.depth < 6), 3:]
    assert (colors == BLUE).all()


def test_uncoloured_points_are_counted_dropped_or_painted():
    scene = [Plane((0, 0, 2), (0, 0, -1), BLUE), Box((-0.1, -0.1, 0.8), (0.1, 0.1, 1), RED)]
    _, arguments = shoot(scene, (0.1, 0, 0), 1)
    done = run(*arguments)
    kept = read_ply(done.stdout)
    grey = (kept.colors == GREY).all(-1)
    assert 0 < grey.sum() == int(re.search(r"(\d+) pixels uncoloured", done.said)[1])
    assert (convert(*arguments, "--uncolored", "drop").points == kept.points[~grey]).all()
    assert (
        convert(*arguments, "--uncolored", "1,2,3", "--rgb-norm").colors[grey] == (1, 2, 3)
    ).all()


def test_colour_of_another_size_is_the_same_view(kernel_style):
    picture = images.random_frame(160, 120)[1]
    done = run(save("d.png", np.full((48, 64), 1000, np.uint16)), save("c.png", picture), *KINECT)
    expected = cv2.resize(picture.astype(float), (64, 48), interpolation=cv2.INTER_LINEAR)
    assert abs(read_ply(done.stdout).colors - expected.reshape(-1, 3)).max() <= 1.5
    assert "same view" in done.said


@pytest.mark.parametrize("size", [2, 17, 33])
def test_an_identity_table_changes_no_colour_by_more_than_one(size, kernel_style):
    depth, color = save_frame()
    Path("t.cube").write_text(images.cube(images.identity_table(size)))
    found = convert("d.png", "c.png", "--lut", "t.cube", *KINECT).colors
    assert abs(found.astype(int) - color[has_reading(depth)]).max() <= 1


def test_a_table_is_trilinear_and_comes_before_normalisation(kernel_style):
    depth, color = save_frame()
    table = np.random.default_rng(1).uniform(0.3, 0.8, (5, 5, 5, 3))
    Path("t.cube").write_text(images.cube(table))
    weights = np.maximum(0, 1 - abs(color[has_reading(depth)][..., None] / 255 * 4 - np.arange(5)))
    expected = np.einsum("nr,ng,nb,bgrc->nc", *weights.transpose(1, 0, 2), table)
    assert (
        abs(convert("d.png", "c.png", "--lut", "t.cube", *KINECT).colors - 255 * expected).max()
        <= 1.5
    )
    normalized = convert("d.png", "c.png", "--lut", "t.cube", "--rgb-norm", *KINECT).colors
    assert abs(normalized - 255 * reference.normalized(expected)).max() <= 1.5


@pytest.mark.parametrize("sides", [["IN"], ["OUT"], ["IN", "OUT"]], ids="+".join)
def test_an_identity_table_in_video_range(sides):
    depth, color = save_frame()
    keywords = "".join(f"LUT_{side}_VIDEO_RANGE\n" for side in sides)
    Path("t.cube").write_text(keywords + images.cube(images.identity_table(17)))
    full, video = [0, 255], [255 * 64 / 1023, 255 * 940 / 1023]
    expected = color[has_reading(depth)].astype(float)
    if "IN" in sides:
        expected = np.interp(expected, full, video)
    if "OUT" in sides:
        expected = np.interp(expected, video, full)
    assert abs(convert("d.png", "c.png", "--lut", "t.cube", *KINECT).colors - expected).max() <= 1.5


def test_a_table_however_it_was_saved():
    save_frame()
    Path("t.cube").write_text(CUBE)
    clean = run("d.png", "c.png", "--lut", "t.cube", *KINECT).stdout
    for name, variant in {**as_people_save(CUBE), "lower": CUBE.lower()}.items():
        Path("t.cube").write_bytes(variant.encode())
        assert run("d.png", "c.png", "--lut", "t.cube", *KINECT).stdout == clean, name


@pytest.mark.parametrize(
    "text, naming",
    [
        (CUBE[:-30], "27"),
        (CUBE + "0 0 0\n", "line 30"),
        (CUBE.replace("0.25", "O.25", 1), "line 4"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n", "line 1"),
    ],
    ids=["short", "long", "letter", "1-D"],
)
def test_malformed_tables(text, naming):
    save_frame()
    Path("t.cube").write_text(text)
    refused("d.png", "c.png", "--lut", "t.cube", naming=["t.cube", naming])
