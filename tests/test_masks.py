"""Masks keep the pixels that their author meant, and apps' masks and confidence apply unaided."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import apps
import reference
from images import chunk, indexed_png, put, save, save_frame
from specimens import PINHOLE
from test_apps import RED, doubled
from tool import KINECT, convert, read_ply, refused, run, write

WALL = np.full((48, 64), 1000, np.uint16)
V, U = np.mgrid[:48, :64]
DISC = (U - 30) ** 2 + (V - 22) ** 2 < 300
SHAPE = DISC.astype(np.uint8)
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def assert_keeps(expected, mask, *options):
    """Returns what was said."""
    done = run(save("d.png", WALL), *KINECT, "--mask", put("mask", mask), *options)
    reference.assert_close(read_ply(done.stdout).points, reference.points(WALL * expected))
    return done.said


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("palette", [None, [(68, 1, 84), (255, 255, 0), (9, 9, 9), (0, 90, 0)]])
def test_a_mask_is_its_stored_values_or_its_indices(bits, palette):
    depth, _ = save_frame()
    mask = np.random.default_rng(1).integers(0, 4, depth.shape).astype(np.uint8)
    put("m.png", indexed_png(mask, bits, 3 if palette else 0, palette))
    for least in (1, 2, 3):
        found = convert("d.png", "--mask", "m.png", "--mask-min", least, *KINECT).points
        reference.assert_close(found, reference.points(depth * (mask >= least)))


def test_a_threshold_above_all_that_a_mask_can_store_means_brightness():
    assert "brightness" in assert_keeps(DISC, indexed_png(SHAPE, 1, 0), "--mask-min", 128)


def with_alpha(*planes):
    return indexed_png(
        np.dstack([*planes, 255 * SHAPE]).astype(np.uint8), 8, 4 + 2 * (len(planes) > 1)
    )


def with_clear_first_entry(png):
    at = png.index(b"IDAT") - 4
    return png[:at] + chunk(b"tRNS", b"\0") + png[at:]


CUT_OUTS = {
    "white": with_alpha(0 * U + 255),
    "black": with_alpha(0 * U),
    "red": with_alpha(0 * U + 255, 0 * U, 0 * U),
    "a photo with black in it": with_alpha(U % 4 * 60, U % 4 * 30, 0 * U),
    "a palette": with_clear_first_entry(indexed_png(SHAPE, 1, 3, [WHITE, BLACK])),
}


@pytest.mark.parametrize("kind", CUT_OUTS)
def test_a_cut_out_keeps_what_is_opaque(kind):
    assert "warning" not in assert_keeps(DISC, CUT_OUTS[kind])


def test_a_black_and_white_mask_with_transparency_keeps_what_is_both_white_and_opaque():
    assert_keeps(DISC & (U < 30), with_alpha(255 * (U < 30)))


@pytest.mark.parametrize("level", [255, 100])
def test_a_jpeg_mask_keeps_its_shape_and_not_the_ringing(level):
    jpeg = cv2.imencode(".jpg", level * SHAPE, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    assert (cv2.imdecode(jpeg, 0) > 0).sum() > DISC.sum() + 100
    assert_keeps(DISC, jpeg.tobytes())


def test_a_palette_whose_black_is_not_index_0_is_refused_until_an_index_is_named():
    mask = indexed_png(SHAPE, 1, 3, [WHITE, BLACK])
    assert_keeps(DISC, mask, "--mask-id", 1)
    assert_keeps(~DISC, mask, "--mask-id", 0)
    refused("d.png", *KINECT, "--mask", "mask", naming=["index 0", "--mask-id"])


def film(app):
    app([(WALL / 1000, RED, doubled(*PINHOLE), np.eye(4))] * 2)


def assert_wall(cloud, *kept):
    expected = [reference.points(WALL * each, PINHOLE) for each in kept]
    reference.assert_near(cloud.points, np.vstack(expected))


@pytest.mark.parametrize("zoom", [1, 2], ids=["the depth's size", "the colour's size"])
def test_nerfstudios_masks_apply_to_the_frames_that_name_one(zoom):
    film(apps.nerfstudio)
    whole = json.loads(Path("r/transforms.json").read_text())
    whole["frames"][0]["mask_path"] = "masks/any.png"  # the last frame's
    write("r/transforms.json", json.dumps(whole))
    save("r/masks/any.png", 255 * SHAPE.repeat(zoom, 0).repeat(zoom, 1))
    assert_wall(convert("r", "--merge"), True, DISC)
    assert_wall(convert("r/z/1.png"), DISC)
    assert_wall(convert("r", "--merge", "--mask", save("own.png", 1 - SHAPE)), ~DISC, ~DISC)
    assert_wall(convert("r", "--merge", "--mask-min", 0), True, True)
    Path("r/masks/any.png").unlink()
    assert "masks/any.png" in run("r", "--merge", status=1).said


LEVELS = (U * 3 // 64).astype(np.uint8)
CONFIDENCE = {
    "stray": (apps.stray, "r/confidence/{:06}.png", [0, 1, 2]),
    "polycam": (apps.polycam, "r/keyframes/confidence/8{}0123.png", [0, 127, 255]),
    "scanner": (apps.scanner, "r/conf_{:05}.png", [0, 1, 2]),
}


@pytest.fixture(params=CONFIDENCE)
def maps(request):
    """A wall whose thirds have the levels 0, 1 and 2. Returns the folder of the maps."""
    app, name, values = CONFIDENCE[request.param]
    film(app)
    for i in range(2):
        save(name.format(i), np.array(values, np.uint8)[LEVELS])
    return Path(name).parent


def test_clouds_keep_every_confidence_unless_a_level_is_named(maps):
    assert_wall(convert("r", "--merge"), True, True)
    assert_wall(convert("r", "--merge", "--mask-min", 1), LEVELS >= 1, LEVELS >= 1)
    for options in ((), ("--mask", maps)):
        assert_wall(convert("r", "--merge", "--mask-min", 2, *options), LEVELS == 2, LEVELS == 2)
    depth = run("r", "--dry-run").stdout.split()[0]
    assert_wall(convert(depth, "--mask-min", 2), LEVELS == 2)


@pytest.mark.plain_build
def test_fusion_drops_the_lowest_confidence_unless_told_otherwise(maps):
    columns = reference.unproject(WALL / 1000, PINHOLE)[0, :, 0]
    for options, least in [((), 1), (("--mask-min", 0), 0), (("--mask-min", 2), 2)]:
        done = run("r", "--fuse", "--voxel", 0.02, *options)
        x = read_ply(done.stdout).points[:, 0]
        assert (x.min(), x.max()) == pytest.approx(columns[LEVELS[0] >= least][[0, -1]], abs=0.05)
        assert ("--mask-min 0" in done.said) == (not options)
