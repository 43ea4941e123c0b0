"""--units scales the positions that are written, and nothing else."""

import numpy as np
import pytest

import images
import reference
import tiny
import walks
from clouds import STYLES, read_cloud
from test_viewer import pipe, viewer
from tool import convert, read_ply, refused, run

FRAME = "r/depth/0.png", "r/rgb/0.png"
SCALES = {"m": 1, "cm": 100, "mm": 1000}


@pytest.fixture(autouse=True)
def frames(in_empty_folder):
    return tiny.record(2)


def written(suffix, *job):
    run(*job, "-o", f"x.{suffix}")
    return read_cloud(f"x.{suffix}")


def assert_scaled(found, in_metres, scale):
    np.testing.assert_allclose(found.points, in_metres.points * scale, rtol=1e-6)
    for part in "colors", "normals", "faces", "labels":
        np.testing.assert_array_equal(getattr(found, part), getattr(in_metres, part))


@pytest.mark.parametrize("style", STYLES, ids=" ".join)
def test_a_frame_in_the_default_unit_and_in_another(frames, style):
    suffix, *options = style
    expected = reference.points(frames[0][1]) * ((1, -1, -1) if suffix == "glb" else 1)
    if suffix == "stl":
        expected = expected[convert(*FRAME, "--mesh").faces.ravel()]
    for unit in None, "m" if suffix == "stl" else "mm":
        cloud = written(suffix, *FRAME, *options, *(["--units", unit] if unit else []))
        reference.assert_close(
            cloud.points, expected * SCALES[unit or ("mm" if suffix == "stl" else "m")]
        )


@pytest.mark.parametrize("style", STYLES[:7], ids=" ".join)
def test_a_merge_keeps_all_but_its_size(style):
    suffix, *options = style
    labels = ["--labels", "r/depth"] * (suffix in ("ply", "pcd", "npy"))
    job = suffix, "r", "--merge", "--normals", *labels, *options
    assert_scaled(written(*job, "--units", "cm"), written(*job, "--units", "m"), 100)


@pytest.mark.parametrize("suffix", ["ply", "glb", "stl"])
def test_a_fused_room_is_as_large_as_the_true_one(suffix):
    job = suffix, "r", "--fuse", "--voxel", 0.1, "--normals"
    in_metres = written(*job, "--units", "m")
    assert_scaled(written(*job, "--units", "mm"), in_metres, 1000)
    if suffix != "glb":  # which is turned upright
        assert np.median(walks.distance_to(walks.ROOM, in_metres.points)) < 0.01


@pytest.mark.parametrize("suffix", ["ply", "pcd", "npy"])
def test_a_grid_keeps_its_holes(frames, suffix):
    depth = frames[0][1] * (np.arange(80) % 3 > 0)
    cloud = written(suffix, images.save("d.png", depth), "--organized", "--units", "mm")
    expected = reference.unproject(np.where(depth > 0, depth, np.nan))
    reference.assert_close(cloud.points, expected.reshape(-1, 3))


def test_lengths_in_options_and_saved_poses_stay_in_metres(frames):
    world = tiny.in_world(frames) + (1, 0, 0)
    job = "r", "--merge", "--transform", "1,0,0,0,1,0,0,0,1,1,0,0", "--crop", "0.5,2,-9,9,0,9"
    cloud = written("ply", *job, "--units", "mm", "--save-poses", "found")
    reference.assert_near(cloud.points / 1000, world[(world[:, 0] >= 0.5) & (world[:, 0] <= 2)])
    assert np.allclose(list(walks.read_poses().values()), [pose for pose, *_ in frames])
    for more in ("--voxel", 0.125, "--max-depth", 2), ("--sample", 99):
        assert_scaled(convert(*job, *more, "--units", "cm"), convert(*job, *more), 100)


def test_each_listed_output_gets_its_own_formats_unit():
    lines = "".join(f"{FRAME[0]}\t\tx.{suffix}\n" for suffix in ("stl", "ply"))
    run("--list", "-", "--mesh", input=lines.encode())
    mesh = read_ply("x.ply")
    reference.assert_close(read_cloud("x.stl").points, mesh.points[mesh.faces.ravel()] * 1000.0)


def test_the_preview_and_the_viewer_show_the_same_scene(frames):
    job = "r", "--merge", "--preview-size", "40x30", "--preview"
    run(*job, "m.png", "-o", "m.ply", "--view", env=viewer())
    upright = read_ply("seen.ply").points
    run(*job, "mm.png", "-o", "mm.ply", "--units", "mm", "--view", env=viewer())
    assert np.array_equal(images.load("m.png"), images.load("mm.png"))
    viewed = read_ply("seen.ply").points
    reference.assert_near(viewed / abs(viewed).max(), upright / abs(upright).max(), 1e-5)


@pytest.mark.parametrize("text", [(), ("--ascii",)])
def test_a_piped_cloud_in_millimetres_opens_upright_and_lit(frames, text):
    job = "r", "--merge", "--frames", "1:", *text
    pipe(run(*job).stdout)
    in_metres = read_ply("seen.ply")
    pipe(run(*job, "--units", "mm").stdout)
    seen = read_ply("seen.ply")
    reference.assert_near(seen.points, reference.points(frames[1][1]) * (1, -1, -1), 2e-5)
    assert np.median(reference.degrees_between(seen.normals, in_metres.normals)) < 3


def test_another_unit_is_refused():
    refused(*FRAME, "--units", "inch", naming=["--units", "mm"], status=2)
