"""Poses and merging."""

import os
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from images import has_reading, save_frame
from specimens import INVERSES, POSES, TRAJECTORIES, as_people_save, rows
from tool import KINECT, ROOM, SAMPLE, convert, peak_megabytes, read_ply, refused, run


def record(names, size=(80, 60)):
    frames = [
        save_frame(*size, names=(f"r/depth/{name}.png", f"r/rgb/{name}.png"), seed=i)
        for i, name in enumerate(names)
    ]
    return [reference.points(depth) for depth, _ in frames]


def world(clouds, poses):
    return np.vstack([reference.moved(*pair) for pair in zip(clouds, poses, strict=True)])


@pytest.mark.parametrize("style", TRAJECTORIES)
def test_each_style_of_poses_however_it_was_saved(style):
    clouds = record(range(3))
    Path("poses").write_text(TRAJECTORIES[style])
    reference.assert_near(convert("r", "--merge", "--poses", "poses").points, world(clouds, POSES))
    saving = "r", "--poses", "poses", "--save-poses", "-"
    clean = run(*saving).stdout
    for name, variant in as_people_save(TRAJECTORIES[style]).items():
        Path("poses").write_bytes(variant.encode())
        assert run(*saving).stdout == clean, name


def test_a_file_a_frame_with_lost_and_missing_poses():
    clouds = record(range(4))
    Path("r/pose").mkdir()
    for name, pose in {0: POSES[0], 1: np.full((4, 4), -np.inf), 3: POSES[2][:3]}.items():
        Path(f"r/pose/{name}.txt").write_text(rows(pose))
    done = run("r", "--merge", status=1)
    reference.assert_near(read_ply(done.stdout).points, world(clouds[::3], POSES[::2]))
    assert "2 without a pose" in done.said


def test_direction_and_axes_of_poses():
    clouds = record(range(3))
    Path("poses").write_text(rows((np.diag([1, -1, -1, 1]) @ m).ravel() for m in INVERSES))
    run("r", "-o", "o", "--poses", "poses", "--pose-direction", "w2c", "--pose-axes", "opengl")
    reference.assert_near(
        np.vstack([read_ply(f"o/{i}.ply").points for i in range(3)]), world(clouds, POSES)
    )


def test_timed_poses_are_interpolated_but_not_across_gaps():
    clouds = record(["10.025", "10.2", "11.0"])

    def turned(degrees):
        return np.array([0, np.sin(np.radians(degrees) / 2), 0, np.cos(np.radians(degrees) / 2)])

    lines = [(10, 0, 0, 0, *turned(0)), (10.1, 4, 0, 0, *-turned(80)), (10.3, 9, 9, 9, *turned(0))]
    Path("r/groundtruth.txt").write_text(rows(lines))
    done = run("r", "--merge", status=1)
    reference.assert_near(
        read_ply(done.stdout).points, world(clouds[:1], [reference.pose_of((1, 0, 0), turned(20))])
    )
    assert "2 without a pose" in done.said


@pytest.mark.parametrize(
    "names, used", [([1, 2, 3], [0, 1, 2]), ([0, 2], [0, 2]), ([0, 25, 50], [0, 1, 2])]
)
def test_bare_lines_go_by_order_if_counts_agree_and_else_by_number(names, used):
    clouds = record(names)
    Path("r/traj.txt").write_text(TRAJECTORIES["sixteen"])
    reference.assert_near(convert("r", "--merge").points, world(clouds, [POSES[i] for i in used]))


@pytest.mark.parametrize(
    "text, naming",
    [
        (TRAJECTORIES["sixteen"], ["3 poses for 2 frames"]),
        ("1 2 3 4 5\n", ["line 1", "expected"]),
        (TRAJECTORIES["seven"] + "1 2 3\n", ["line 4", "expected 7"]),
        (rows([POSES[0].T.ravel()]), ["line 1", "transposed"]),
        (rows([(2 * POSES[0]).ravel()]), ["line 1", "rotation"]),
        ("#N/A" + TRAJECTORIES["seven"][3:] * 2, ["line 1", "#N/A"]),
        ("t,frame,x,y,z,qx,qy,qz\n1,0,0,0,0,0,0,1\n", ["line 2", "titles"]),
    ],
    ids=["count", "width", "ragged", "transposed", "scaled", "lost cell", "no qw"],
)
def test_unusable_poses(text, naming):
    record([0, 25])
    Path("r/traj.txt").write_text(text)
    refused("r", "--merge", "-o", "x.ply", naming=naming)


@pytest.mark.threaded
@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--mesh", "--normals"),
        ("--voxel", 0.02, "--normals"),
        ("--format", "pcd"),
        ("--format", "npy"),
        ("--ascii", "--stride", 8),
    ],
)
def test_a_merge_is_the_same_at_any_jobs_in_either_pipeline_and_in_a_pipe(options):
    run(ROOM, "--merge", "-o", "file", "-j", 1, *options)
    piped = run(ROOM, "--merge", "-j", 3, "--pipeline", "staged", *options).stdout
    assert piped == Path("file").read_bytes()


@pytest.mark.parametrize("kind", ["npy", "pcd"])
def test_a_merge_in_the_other_formats_holds_every_point(kind):
    expected = world(record(range(3)), POSES)
    Path("r/traj.txt").write_text(TRAJECTORIES["sixteen"])
    run("r", "--merge", "-o", f"all.{kind}")
    if kind == "npy":
        points = np.load("all.npy")[:, :3]
    else:
        header, body = Path("all.pcd").read_bytes().split(b"DATA binary\n")
        assert f"WIDTH {len(expected)}\n".encode() in header
        assert f"POINTS {len(expected)}\n".encode() in header
        points = np.frombuffer(body, "<f4").reshape(-1, 4)[:, :3]
    reference.assert_near(points, expected)


def test_merged_meshes_are_joined():
    run(ROOM, "--poses", ROOM, "--mesh", "--stride", 4, "-o", "o")
    parts = [read_ply(f"o/frame-{i}.ply") for i in range(3)]
    merged = convert(ROOM, "--merge", "--mesh", "--stride", 4)
    assert (
        merged.points[merged.faces] == np.vstack([part.points[part.faces] for part in parts])
    ).all()


def test_frames_kilometres_apart_share_no_cell():
    clouds = record(range(3), (16, 12))
    poses = [
        reference.pose_of((2**16 * 0.01 * i**4, 0, -3e6), np.array([0.0, 0, 0, 1]))
        for i in range(3)
    ]
    Path("r/traj.txt").write_text(rows(pose.ravel() for pose in poses))
    cells = [tuple(cell) for cell in np.floor(world(clouds, poses) / 0.01)]
    assert len(convert("r", *KINECT, "--merge", "--voxel", 0.01).points) == len(set(cells))


@pytest.mark.plain_build
def test_7scenes_merged_at_a_centimetre_matches_double_precision(data):
    clouds = [
        reference.moved(
            reference.points(images.load(file), (585, 585, 320, 240)),
            np.loadtxt(str(file).replace("depth.png", "pose.txt")),
        )
        for file in (data / "7scenes").glob("*.depth.png")
    ]
    cells, points = reference.voxels(np.vstack(clouds), 0.01)
    merged = convert(data / "7scenes", "--merge", "--voxel", 0.01)
    assert len(merged.points) == pytest.approx(len(cells), rel=0.001)
    assert merged.points.mean(0, float) == pytest.approx(points.mean(0), abs=1e-4)


@pytest.mark.parametrize("source", ["list", "-"])
@pytest.mark.parametrize("order", [1, -1], ids=["colour first", "colour last"])
def test_a_listed_frame_without_colour_is_grey_in_a_merge(source, order):
    depth, color = save_frame(80, 60, names=("0.png", "c.png"))
    Path("1.png").symlink_to("0.png")
    Path("poses").write_text(TRAJECTORIES["seven"])
    Path("list").write_text("".join(["0.png c.png\n", "1.png\n"][::order]))
    cloud = convert(
        "--list", source, "--merge", "--poses", "poses", input=Path("list").read_bytes()
    )
    own = color[has_reading(depth)]
    assert np.array_equal(cloud.colors, np.vstack([own, np.full_like(own, 128)][::order]))


@pytest.mark.plain_build
@pytest.mark.parametrize("source", ["list", "-"])
def test_memory_does_not_grow_with_the_frames(source):
    def peak(count):
        lines = f"{SAMPLE[0]}\t{SAMPLE[1]}\t{os.devnull}\n".encode() * count
        Path("list").write_bytes(lines)
        return peak_megabytes("--list", source, "--device", "cpu", lines=lines)

    peak(1)  # the kernels are compiled once
    short, long = peak(200), peak(2000)
    assert long < 300 and long < short + 10
