"""--labels and --sample: clouds for a training set."""

import collections
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import bags
import reference
from images import has_reading, save, save_frame
from test_guard import harmless
from tool import (
    BINARY,
    KINECT,
    convert,
    fault,
    grid,
    need,
    read_ply,
    records,
    refused,
    reports,
    run,
    write,
)

FRAME = "d.png", "c.png", *KINECT


def random_labels(depth, count=5):
    return np.random.default_rng(2).integers(0, count, depth.shape)


def record(count, *size):
    """Frames in r/ that all stand at the origin. Each label tells its frame and its pixel."""
    for i in range(count):
        depth, _ = save_frame(*size, names=(f"r/depth/{i}.png", f"r/rgb/{i}.png"), holes=0)
        save(
            f"r/ids/{i}.png",
            (i * depth.size + np.arange(depth.size)).reshape(depth.shape).astype("u2"),
        )
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * count)
    return "r", *KINECT, "--labels", "r/ids"


@pytest.mark.parametrize("name, top", [("l.png", 255), ("l.tiff", 65535), ("l.npy", 2**24 - 1)])
def test_each_point_has_its_pixels_label(name, top, kernel_style):
    depth, color = save_frame()
    labels = random_labels(depth) * top // 4
    np.save("l.npy", labels)
    save("l.png", labels.astype("u1"))
    save("l.tiff", labels.astype("u2"))
    cloud = convert(*FRAME, "--labels", name)
    assert np.array_equal(cloud.labels, labels[has_reading(depth)])
    assert np.array_equal(cloud.colors, color[has_reading(depth)])
    reference.assert_close(cloud.points, reference.points(depth))


def test_labels_in_every_format_and_pipeline():
    depth, _ = save_frame()
    labels = random_labels(depth, 200)
    job = *FRAME, "--labels", save("l.png", labels.astype("u1"))
    expected = labels[has_reading(depth)]
    for options in "--ascii", "--pipeline staged":
        assert np.array_equal(convert(*job, *options.split()).labels, expected)
    assert np.array_equal(
        convert(*job, "--mirror").labels, labels[:, ::-1][has_reading(depth)[:, ::-1]]
    )
    assert np.array_equal(
        grid(*job, "--stride", 3)[..., 6],
        np.where(has_reading(depth), labels, np.nan)[::3, ::3],
        True,
    )
    header, body = run(*job, "--format", "pcd").stdout.split(b"DATA binary\n")
    assert b"FIELDS x y z rgb label\nSIZE 4 4 4 4 4\nTYPE F F F F U\nCOUNT 1 1 1 1 1\n" in header
    assert np.array_equal(np.frombuffer(body, "<u4")[4::5], expected)

    viewer = {"RGBD2PLY_VIEWER": write("./viewer", '#!/bin/sh\ncp "$1" viewed.ply\n')}
    Path("viewer").chmod(0o755)
    for options in [], ["--ascii"]:
        piped = run(*job, *options).stdout
        subprocess.run([BINARY, "--view"], input=piped, env=os.environ | viewer, check=True)
        viewed = read_ply("viewed.ply")
        reference.assert_close(viewed.points, reference.points(depth) * (1, -1, -1))
        assert np.array_equal(viewed.labels, expected)


@pytest.mark.plain_build
def test_pcl_reads_the_labels():
    need("pcl_convert_pcd_ascii_binary")
    depth, _ = save_frame()
    run(*FRAME, "--labels", "d.png", "-o", "l.pcd")
    subprocess.run(["pcl_convert_pcd_ascii_binary", "l.pcd", "text.pcd", "0"], check=True)
    assert np.array_equal(np.loadtxt("text.pcd", skiprows=11)[:, 4], depth[has_reading(depth)])


def test_what_cannot_be_labels_is_refused():
    depth, _ = save_frame()
    save("l.jpg", (depth // 20).astype("u1"))
    save("small.png", depth[::2, ::2])
    for name, values in [("minus", -1), ("half", 0.5), ("huge", 2**24 + 1), ("float", -2.0)]:
        np.save(name, np.full(depth.shape, values))
    for name, cause in [
        ("c.png", "colours"),
        ("l.jpg", "JPEG"),
        ("small.png", "32x24"),
        ("minus.npy", "negative"),
        ("float.npy", "negative"),
        ("half.npy", "whole"),
        ("huge.npy", "16777215"),
    ]:
        refused(*FRAME, "--labels", name, naming=[name, cause])


def test_a_labelled_array_is_a_cloud_and_a_matrix_is_not():
    depth, _ = save_frame()
    job = "d.png", "--focal", 60, "--labels", save("l.png", depth), "--sample", 4
    run(*job, "-o", "x.npy")
    run(*job, "-o", "x.npy")
    assert np.load("x.npy").shape == (4, 4)
    assert "warning" not in run(*job, "-o", "x.npy", "--skip-existing").said
    np.save("pose.npy", np.eye(4, dtype="f4"))
    harmless(*job, "-o", "pose.npy", naming="pose.npy")
    harmless(*job, "--format", "npy", "-o", "l.png", naming="also an input")


def assert_votes(thin, dense, size):
    votes = collections.defaultdict(list)
    for cell, label in zip(np.floor(dense.points / size).tolist(), dense.labels, strict=True):
        votes[tuple(cell)].append(label)
    expected = {}
    for cell, labels in votes.items():
        values, counts = np.unique(labels, return_counts=True)
        expected[cell] = values[counts.argmax()]  # the first of those that tie
    found = dict(zip(map(tuple, np.floor(thin.points / size).tolist()), thin.labels, strict=True))
    assert found == expected and len(thin.points) == len(expected)


@pytest.mark.parametrize("size, count", [(0.25, 3), (64, 2**24)], ids=["ties", "all different"])
def test_a_voxel_takes_the_commonest_label_and_then_the_lowest(size, count, kernel_style):
    depth, _ = save_frame(100, 75)
    np.save("l.npy", random_labels(depth, count) * ((2**24 - 1) // (count - 1)))
    job = *FRAME, "--labels", "l.npy"
    thin, plain = convert(*job, "--voxel", size), convert(*FRAME, "--voxel", size)
    assert_votes(thin, convert(*job), size)
    assert np.array_equal(thin.points, plain.points) and np.array_equal(thin.colors, plain.colors)


@pytest.mark.plain_build
def test_votes_count_across_frames_and_when_the_device_is_full():
    job = *record(3, 160, 120), "--merge"
    dense = convert(*job)
    assert_votes(convert(*job, "--voxel", 0.125, env=fault("small")), dense, 0.125)
    far = "--transform", "1,0,0,0,1,0,0,0,1,0,0,-9000", "--voxel", 2**-10
    assert "2^23 cells" in run(*job, *far, status=1).said


def test_a_sample_has_exactly_so_many_of_the_points():
    job = *record(1), "--frames", "0:1", "--merge"
    alone = "r/depth/0.png", "r/rgb/0.png", *KINECT, "--labels", "r/ids/0.png"
    whole = convert(*alone)
    total = len(whole.points)
    for arguments in alone, job:
        for count in 1, 1000, total, total + 1, 3 * total + 7:
            done = run(*arguments, "--sample", count)
            cloud = read_ply(done.stdout)
            times = np.bincount(cloud.labels, minlength=total)
            assert len(cloud.points) == count and times.max() - times.min() <= 1
            assert np.array_equal(cloud.points, whole.points[cloud.labels])
            assert ("repeat" in done.said) == (count > total)
            assert f" {count} point" in done.said


@pytest.mark.threaded
def test_every_point_is_as_likely_as_any_other():
    """Each of 48 pixels is drawn with a chance of 1/4 in each of 400 frames."""
    job = record(400, 8, 6)
    assert {line["points"] for line in reports(*job, "--sample", 12, "-o", "out")} == {12}
    drawn = np.array([read_ply(file).labels % 48 for file in Path("out").iterdir()])
    assert len(np.unique(drawn, axis=0)) == 400
    merged = convert(*job, "--merge", "--sample", 4800).labels
    assert len(set(merged)) == 4800
    for bins in drawn.ravel(), merged % 48, merged // 400:
        chi_squared = ((np.bincount(bins, minlength=48) - 100) ** 2 / 75).sum()
        assert 20 < chi_squared < 90  # each bound is passed by chance less than once in 1,000


def test_frames_larger_than_the_sample_count_alike_in_a_merge():
    """Each of 48 bands of 400 points, in four frames, holds 50 of the 2400 on average."""
    merged = convert(*record(4, 80, 60), "--merge", "--sample", 2400).labels
    assert len(set(merged)) == 2400
    for bins in merged % 48, merged // 400:
        assert 20 < ((np.bincount(bins, minlength=48) - 50) ** 2 / (50 * 7 / 8)).sum() < 90


@pytest.mark.threaded
def test_a_sample_depends_on_the_seed_and_the_name_alone():
    record(4)
    shutil.copytree("r", "moved/elsewhere")
    job = *KINECT, "--sample", 100, "--seed", 7

    def made(recording, output, *more):
        run(recording, "-o", output, *job, *more)
        return bags.clouds_in(output)

    whole = made("r", "whole", "-j", 1)
    made("moved/elsewhere", "parts", "--shard", "1/2")
    assert made("r", "parts", "--skip-existing", "-j", 3) == whole
    assert records(run("r/depth/2.png", "r/rgb/2.png", *job).stdout) == whole["2.ply"]
    assert len(set(whole.values())) == 4
    assert not set(made("r", "other", "--seed", 8).values()) & set(whole.values())
    assert made("r", "other", "--skip-existing") == whole
    assert len({run("r", "--merge", *job, "-j", jobs).stdout for jobs in (1, 3)}) == 1


def test_the_sample_follows_the_crop_and_the_voxels():
    record(2)
    for job in ("r/depth/0.png", "r/rgb/0.png"), ("r", "--merge"):
        job = *job, *KINECT, "--crop", "-9,9,-9,9,0,2", "--voxel", 0.125
        cells, drawn = (convert(*job, *more).points for more in ([], ["--sample", 200]))
        assert len({*map(bytes, drawn)} & {*map(bytes, cells)}) == len(drawn) == 200 < len(cells)
