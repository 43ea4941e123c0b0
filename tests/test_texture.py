"""What a texture shows, against the patterns that were photographed."""

import functools
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import easel
import images
import make_lounge
import models
import reference
import rooms
from easel import BLOCK, COLOR_CAMERA, JOB, POSES, WALL, error_on_wall, film, on_wall, paint
from raycast import Box, make_pose
from scans import blotches
from test_video import encode
from tool import ROOT, convert, listed, need, refused, run, write

RED = 250, 0, 0
LOUNGE = ROOT / "samples/lounge"
UNSEEN = [
    make_pose((0.35, -0.05, 0.9), -18, 26),
    make_pose((-0.4, 0, 1), 20, 20),
    make_pose((0.2, -0.1, 1.5), -52, 30),
]


@functools.cache
def unseen_photos():
    return [make_lounge.photograph(pose, (512, 384), make_lounge.shrunk(2)) for pose in UNSEEN]


def psnr_in_lounge(model):
    pictures = [models.draw(model, pose, make_lounge.shrunk(2), 512, 384) for pose in UNSEEN]
    assert np.isfinite(pictures).mean() > 0.98
    return models.psnr(pictures, unseen_photos())


@pytest.mark.plain_build
def test_a_room_looks_true_from_views_that_were_not_used():
    rough = rooms.roughened(np.random.default_rng(0), make_lounge.POSES, 0.002, 0.1)
    plain = convert(LOUNGE, "--fuse")
    by_vertices = psnr_in_lounge(models.Model(plain.points, plain.faces, plain.colors))
    for poses, least in (make_lounge.POSES, max(29.5, by_vertices + 3)), (rough, 28):
        np.save("poses.npy", poses)
        run(LOUNGE, "--poses", "poses.npy", "-o", "o.glb")
        model = models.read_model("o.glb")
        model.points = model.points * (1, -1, -1)
        assert psnr_in_lounge(model) > least and Path("o.glb").stat().st_size < 8e6


@pytest.mark.parametrize("options", [(), ("--faces", 300)])
def test_the_wall_has_its_pattern_and_nothing_of_the_block(options, kernel_style):
    film()
    model = paint(*options)
    _, found, true = on_wall(model)
    assert error_on_wall(model) < 4 and (found[:, 0] < 0.6 * true[:, 0]).mean() < 0.002


@pytest.mark.threaded
def test_the_file_does_not_depend_on_the_jobs():
    film()
    assert len({run(*JOB, "--format", "glb", "-j", jobs).stdout for jobs in (1, 3)}) == 1


def test_exposure_and_white_balance_leave_no_seam():
    gains = np.array([(0.8, 0.8, 0.8), (1.2, 1.2, 1.2), (1.15, 1, 0.85), (0.9, 1.04, 1.2)])
    film(develop=lambda i, photo: (photo * gains[i]).clip(0, 255).astype("u1"))
    assert error_on_wall(paint()) < 4


def test_photos_that_are_off_their_poses_are_aligned():
    """Each is turned by two pixels, and the turns cancel."""

    def shift(i, photo):
        return np.roll(photo, [(0, 2), (0, -2), (2, 0), (-2, 0)][i], (0, 1))

    film(develop=shift)
    assert error_on_wall(paint()) < 9


def test_a_sharp_photo_wins_over_blurred_ones(monkeypatch):
    """One blurred photo is from nearly its place, and the others are nearer to the wall."""
    monkeypatch.setattr(easel, "pattern", lambda at: 0.6 + 0.3 * blotches(at, 0.03)[..., None])
    poses = [make_pose(place) for place in [(0, 0, 0), (0.01, 0, 0), (0.3, 0, 0.1), (-0.3, 0, 0.1)]]
    film([WALL], poses)
    all_sharp = error_on_wall(paint())
    film([WALL], poses, develop=lambda i, p: p if i == 1 else cv2.GaussianBlur(p, (0, 0), 2.5))
    assert error_on_wall(paint()) < 1.2 * all_sharp


def test_someone_who_walked_through_is_left_out():
    person = Box((-0.45, -0.3, 0.9), (-0.2, 0.9, 1.0), RED)
    film(lambda i: [WALL, BLOCK, person] if i == 2 else [WALL, BLOCK], [*POSES, *POSES[:2]])
    assert error_on_wall(paint("--min-views", 2)) < 4


@pytest.mark.parametrize("option", [("--crop", "-9,9,-9,9,1.4,9"), ("--min-depth", 1.25)])
def test_a_thing_that_the_mesh_lacks_is_not_painted_behind_it(option):
    film([WALL, Box((-0.04, -2, 0.9), (0.04, 2, 0.95), RED)], POSES[:3])
    model = paint(*option)
    assert model.points[:, 2].min() > 1.4 and error_on_wall(model) < 4


def test_what_a_mask_hides_is_not_painted():
    def scribble(i, photo):
        photo[80:160, 40:120] = RED if i > 1 else photo[80:160, 40:120]
        return photo

    film([WALL], develop=scribble)
    for i in range(4):
        mask = np.full((60, 80), 255, "u1")
        mask[20:40, 10:30] = 0 if i > 1 else 255
        images.save(f"masks/{i}.png", mask)
    assert error_on_wall(paint("--mask", "masks")) < 4


def test_surface_that_no_photo_saw_has_its_neighbours_colour():
    film([replace(WALL, color=BLOCK.color)], [make_pose((x, 0, 0)) for x in (0, 0.1, 0.9, 1)])
    for i in 2, 3:
        Path(f"r/rgb/{i}.png").unlink()
    points, colors = models.sample(paint("--as-given"))
    assert abs(colors[points[:, 0] > 1] - 0.65 * np.array(BLOCK.color)).mean() < 10


def test_a_lens_applies(kernel_style):
    lens = -0.25, 0.05, 0.004, -0.003
    film(lens=lens)
    assert error_on_wall(paint("--distortion", listed(lens))) < 4


def test_a_second_camera_applies():
    color_from_depth = make_pose((0.06, -0.02, 0.01), 2, -1)
    film(color_from_depth=color_from_depth)
    extrinsics = listed([*color_from_depth[:3, :3].ravel(), *color_from_depth[:3, 3]])
    model = paint("--color-intrinsics", listed(COLOR_CAMERA), "--extrinsics", extrinsics)
    assert error_on_wall(model) < 4


def test_a_table_and_normalising_apply(kernel_style):
    film()
    write("t.cube", images.cube(images.identity_table(3)[..., ::-1] * 0.8))
    assert error_on_wall(paint("--lut", "t.cube"), lambda true: 0.8 * true[:, ::-1]) < 4
    assert error_on_wall(paint("--rgb-norm"), lambda true: 255 * true / true.sum(1)[:, None]) < 4


def test_colour_of_16_bits_is_painted():
    film(develop=lambda i, photo: photo.astype("u2") * 257)
    assert error_on_wall(paint()) < 4


def test_a_video_is_painted_at_its_full_size():
    need("ffmpeg")
    film()
    photos = [images.load(f"r/rgb/{i}.png") for i in range(4)]
    shutil.rmtree("r/rgb")
    encode("r/rgb.mp4", pictures=photos)
    assert error_on_wall(paint()) < 8


def test_the_texture_follows_the_mesh_into_other_axes_and_units():
    film()
    model = paint("--axes", "ros", "--units", "mm", "--transform", "1,0,0,0,1,0,0,0,1,3,0,0")
    model.points = model.points[:, [1, 2, 0]] * (-0.001, -0.001, 0.001) - (3, 0, 0)
    assert error_on_wall(model) < 4


def test_the_atlas_keeps_to_its_size():
    film()
    run(*JOB, "--texture=200", "-o", "o.obj")
    model = models.read_model("o.obj")
    assert 150 < max(model.colors.shape) <= 200 and error_on_wall(model) < 20
    assert model.uvs.min() > 0 and model.uvs.max() < 1
    refused(*JOB, "--texture=5", "-o", "o.obj", naming="64 pixels", status=2)


def test_without_colour_a_glb_is_plain_and_a_texture_is_refused():
    film()
    shutil.rmtree("r/rgb")
    assert b"TEXCOORD" not in run(*JOB, "--format", "glb").stdout
    refused(*JOB, "--texture", "-o", "o.obj", naming=["colour", "--texture"])
    refused("r/depth/0.png", "--mesh", "--texture", "-o", "o.obj", naming="--fuse", status=2)


def test_the_preview_shows_the_texture(kernel_style):
    film([WALL])
    look = "--preview-size", "400x300", "--preview-background", "none"
    run(*JOB, "--faces", 50, "--texture", "--preview", "p.png", *look)
    picture = cv2.imread("p.png", cv2.IMREAD_UNCHANGED)
    drawn = picture[picture[..., 3] == 255, :3]
    reference.assert_near(drawn.mean(0), np.full(3, 0.65 * 220), 5)
    assert len(drawn) > 20000 and drawn.std(0).min() > 22


@pytest.mark.plain_build
@pytest.mark.parametrize("name, megabytes", [("iphone-chair", 6), ("flat-keyframes", 12)])
def test_a_real_scan_is_small(data, name, megabytes):
    run(data / name, "-o", "o.glb")
    assert Path("o.glb").stat().st_size < megabytes * 1e6
    assert max(models.read_model("o.glb").colors.shape) > 3500
