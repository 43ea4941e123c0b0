"""Voxels: each cell's mean, whichever kernels sum it and however the device's table grows."""

from pathlib import Path

import numpy as np
import pytest

import images
import reference
from images import save, save_frame
from specimens import rows
from tool import KINECT, ROOM, SAMPLE, convert, fault, read_ply, run, write

UNCOLORED = 250, 0, 128


def assert_means(thin, dense, size):
    """`size` is a power of two, so that a mean cannot be rounded into the next cell."""
    cells, points, colors = reference.voxels(dense.points.astype(float), size, dense.colors)
    order = np.lexsort(np.floor(thin.points / size).T[::-1])
    assert len(thin.points) == len(cells)
    reference.assert_near(thin.points[order], points)
    assert abs(thin.colors[order] - colors).max() <= 0.501


@pytest.mark.parametrize("offset", [0, 4000])
def test_voxels_hold_the_means_of_their_cells(offset, kernel_style):
    pose = reference.pose_of((offset, -offset, 0.3), np.array([0.1, 0.2, 0.3, 0.9]))
    Path("turn.txt").write_text(rows(reference.pose_of((0, 0, 0), np.array([0.1, 0.2, 0.3, 0.9]))))
    Path("pose.txt").write_text(rows(pose))
    dense = convert(*SAMPLE, "--normals", "--poses", "turn.txt")
    cells, points, colors, normals = reference.voxels(
        dense.points + pose[:3, 3], 0.05, dense.colors, dense.normals
    )
    thin = convert(*SAMPLE, "--normals", "--poses", "pose.txt", "--voxel", 0.05)
    assert len(thin.points) == len(cells)
    partner = [np.argmin(abs(points - point).sum(-1)) for point in thin.points[::10]]
    reference.assert_near(thin.points[::10], points[partner], 3e-4 if offset else 5e-6)
    assert abs(thin.colors[::10] - colors[partner]).max() <= 0.501
    unit = normals / np.linalg.norm(normals, axis=-1, keepdims=True)
    assert reference.degrees_between(thin.normals[::10], unit[partner]).max() < 0.2


@pytest.mark.parametrize("size", [2**-10, 2**-5, 64], ids=["a point each", "some", "all in four"])
def test_a_frame_of_several_batches(size, kernel_style):
    save_frame(1001, 701)
    job = "d.png", "c.png", *KINECT
    assert_means(convert(*job, "--voxel", size), convert(*job), size)


def test_each_frame_of_a_recording_starts_from_an_empty_table(kernel_style):
    for i, side in enumerate([200, 20, 300]):
        save_frame(side, side, names=(f"r/depth/{i}.png", f"r/rgb/{i}.png"), seed=i)
    run("r", *KINECT, "-o", "thin", "--voxel", 1 / 16, "-j", 1)
    run("r", *KINECT, "-o", "dense")
    for i in range(3):
        assert_means(read_ply(f"thin/{i}.ply"), read_ply(f"dense/{i}.ply"), 1 / 16)


@pytest.mark.threaded
def test_a_table_that_grows_under_many_threads_loses_no_point(kernel_style):
    depth, color = images.random_frame(100, 100)
    for i in range(40):
        save(f"r/depth/{i}.png", np.where(depth > 0, depth + 3 * i, 0).astype(np.uint16))
        save(f"r/rgb/{i}.png", color + np.uint8(i))
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * 40)
    thin = convert("r", *KINECT, "--merge", "--voxel", 1 / 128, "-j", 5)
    assert_means(thin, convert("r", *KINECT, "--merge"), 1 / 128)


def test_both_kinds_of_kernel_and_any_number_of_cores_give_the_same_bytes():
    def merge(style, cores):
        env = {"RGBD2PLY_KERNEL_STYLE": style, "POCL_MAX_PTHREAD_COUNT": cores}
        return run(ROOM, "--merge", "--voxel", 0.01, "--device", "cpu", env=env).stdout

    assert merge("cpu", 1) == merge("cpu", 7) == merge("cpu", 32) == merge("gpu", 7)


@pytest.mark.plain_build
def test_more_voxels_than_the_device_can_hold(kernel_style):
    for i in range(6):
        save_frame(160, 120, names=(f"r/depth/{i}.png", f"r/rgb/{i}.png"), seed=i % 4)
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * 6)
    job = "r", *KINECT, "--merge", "--voxel", 1 / 256
    spilled = run(*job, env=fault("small")).stdout
    assert len(read_ply(spilled).points) * 64 > 2 << 20
    assert_means(read_ply(spilled), convert("r", *KINECT, "--merge"), 1 / 256)
    assert spilled == run(*job).stdout


def assert_colours_are_means_of_the_coloured(thin, dense, size, is_colored):
    """Each cell holds all its points, but only those with a colour give it one."""
    weights = is_colored[:, None].astype(float)
    cells, points, sums, shares = reference.voxels(
        dense.points.astype(float), size, dense.colors * weights, weights
    )
    assert ((shares > 0) & (shares < 1)).sum() > 20 and (shares == 0).sum() > 20
    order = np.lexsort(np.floor(thin.points / size).T[::-1])
    assert len(thin.points) == len(cells)
    reference.assert_near(thin.points[order], points)
    expected = np.where(shares > 0, sums / np.maximum(shares, 1e-9), UNCOLORED)
    assert abs(thin.colors[order] - expected).max() <= 0.501


def record_partly_coloured(count, *size):
    """Every other frame lacks colour, the first too. No true colour is the one for that."""
    for i in range(count):
        depth, color = images.random_frame(*size, seed=i % 3)
        save(f"r/depth/{i}.png", depth)
        if i % 2:
            save(f"r/rgb/{i}.png", color | 1)
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * count)
    return "r", *KINECT, "--merge", "--uncolored", ",".join(map(str, UNCOLORED))


@pytest.mark.parametrize("more", [(), ("--normals", "--labels", "l.png")], ids=["plain", "more"])
def test_frames_without_colour_do_not_enter_a_voxels_colour(more, kernel_style):
    job = *record_partly_coloured(3, 80, 60), *more
    save("l.png", np.full((60, 80), 7, "u1"))
    dense, thin = convert(*job), convert(*job, "--voxel", 1 / 16)
    is_colored = (dense.colors != UNCOLORED).any(-1)
    assert_colours_are_means_of_the_coloured(thin, dense, 1 / 16, is_colored)
    assert not more or set(thin.labels) == {7}


def test_points_that_the_colour_camera_misses_do_not_enter_a_voxels_colour(kernel_style):
    depth, color = images.random_frame(80, 60)
    job = save("d.png", depth), save("c.png", color | 1), "--uncolored", "250,0,128"
    job += "--color-intrinsics", "90,90,40,30", "--extrinsics", "1,0,0,0,1,0,0,0,1,0.1,0,0"
    dense = convert(*job)
    is_colored = (dense.colors != UNCOLORED).any(-1)
    assert is_colored.sum() == len(convert(*job, "--uncolored", "drop").points)
    thin = convert(*job, "--voxel", 1 / 8)
    assert_colours_are_means_of_the_coloured(thin, dense, 1 / 8, is_colored)


def test_a_true_colour_that_equals_the_one_for_none_counts():
    wall = np.full((60, 80), 1000, "u2")
    for i, level in enumerate([128, 0]):
        save(f"r/depth/{i}.png", wall)
        save(f"r/rgb/{i}.png", np.full((60, 80, 3), level, "u1"))
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * 2)
    assert (convert("r", "--merge", "--voxel", 1 / 16).colors == 64).all()


@pytest.mark.plain_build
def test_uncoloured_points_stay_out_when_the_voxels_spill_to_the_host(kernel_style):
    job = record_partly_coloured(5, 160, 120)
    dense, thin = convert(*job), convert(*job, "--voxel", 1 / 256, env=fault("small"))
    assert len(thin.points) * 64 > 2 << 20
    is_colored = (dense.colors != UNCOLORED).any(-1)
    assert_colours_are_means_of_the_coloured(thin, dense, 1 / 256, is_colored)
