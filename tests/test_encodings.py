"""Depth as renderers and networks encode it."""

import numpy as np
import pytest

import reference
from images import random_frame, save
from specimens import LENS, PINHOLE
from test_cameras import opencv_grid
from tool import convert, listed, read_ply, refused, run

CAMERA = "--intrinsics", listed(PINHOLE)
METRES = reference.metres(random_frame()[0])
POINTS = reference.unproject(METRES, PINHOLE)[METRES > 0]


def test_inverse_floats():
    np.save("d.npy", np.divide(8, METRES, where=METRES > 0, out=0 * METRES))
    options = "d.npy", *CAMERA, "--depth-encoding", "inverse"
    done = run(*options, "--depth-scale", 8)
    reference.assert_near(read_ply(done.stdout).points, POINTS)
    assert "warning" not in done.said
    assert run(*options, "--depth-scale", 8, "--pipeline", "staged").stdout == done.stdout
    reference.assert_near(convert(*options).points, POINTS / 8)


@pytest.mark.plain_build
def test_inverse_integers_need_a_scale_and_use_their_whole_range():
    stored = np.tile(np.array([0, 65535, 20000, 9000], np.uint16), (48, 16))
    options = save("d.png", stored), *CAMERA, "--depth-encoding", "inverse"
    refused(*options, naming="--depth-scale")
    found = convert(*options, "--depth-scale", 30000, "--pipeline", "staged").points
    expected = reference.unproject(30000 / np.maximum(stored, 1), PINHOLE)[stored > 0]
    reference.assert_near(found, expected)


def test_carlas_three_bytes():
    packed = np.where(METRES > 0, np.round(METRES * 20 / 1000 * 0xFFFFFF), 0xFFFFFF).astype(int)
    save("d.png", np.dstack([packed & 255, packed >> 8 & 255, packed >> 16]).astype(np.uint8))
    refused("d.png", *CAMERA, naming="--depth-encoding rgb24")
    found = convert("d.png", *CAMERA, "--depth-encoding", "rgb24").points
    reference.assert_near(found, 20 * POINTS, 5e-5)


def test_integers_too_wide_for_a_png_are_millimetres_too():
    wide = np.round(METRES * 1000).astype(np.int32)
    wide[:4] *= 50
    np.save("d.npy", wide)
    expected = reference.unproject(wide / 1000, PINHOLE)[wide > 0]
    reference.assert_near(convert("d.npy", *CAMERA).points, expected, 5e-5)
    np.save("d.npy", np.round(METRES * 50000).astype(np.int32))
    refused("d.npy", *CAMERA, naming="--depth-scale")
    reference.assert_near(
        convert("d.npy", *CAMERA, "--depth-scale", 1000).points, 50 * POINTS, 5e-5
    )


@pytest.mark.parametrize("lens", [None, pytest.param(LENS, marks=pytest.mark.plain_build)])
def test_lengths_along_the_ray_become_depths_before_the_range_applies(lens):
    points = opencv_grid(METRES, PINHOLE, lens)
    np.save("d.npy", np.linalg.norm(points, axis=-1))
    options = "d.npy", *CAMERA, "--radial-depth", "--max-depth", 2.0005
    options += ("--distortion", listed(lens)) if lens else ()
    reference.assert_near(convert(*options).points, points[(METRES > 0) & (METRES < 2.0005)], 1e-5)


def test_a_resumed_run_notices_the_new_options():
    save("r/depth/0.png", random_frame()[0])
    run("r", "-o", "o", *CAMERA)
    for option in ("--radial-depth", "--aligned"):
        assert "made again" in run("r", "-o", "o", *CAMERA, "--skip-existing", option).said
