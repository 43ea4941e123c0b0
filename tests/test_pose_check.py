"""Given poses are checked against the depth, and are read as they fit or refused."""

import io
import re
from pathlib import Path

import numpy as np
import pytest

import bags
import images
import reference
import rooms
import walks
from clouds import read_cloud
from raycast import Box, Sphere, cast, make_pose
from rooms import AXES, CONVENTIONS, PLAIN, Convention
from specimens import rows
from tool import convert, listed, read_ply, records, refused, run, write

WAYS_OUT = ["--track", "--mount", "--as-given"]
INVERSE = Convention(is_inverse=True)
MOUNT = make_pose((0.06, -0.03, 0.04)) @ rooms.turn((0, 0, np.pi / 2))


def scan(frames=6, seed=0, folder="r"):
    """The true poses, and all points in the world."""
    random = np.random.default_rng(seed)
    scene, poses = rooms.room(random), rooms.walk(random, frames)
    return poses, np.vstack(rooms.film(folder, scene, poses))


def parsed(saved):
    table = np.loadtxt(io.BytesIO(saved), ndmin=2)
    return np.array([reference.pose_of(row[1:4], row[4:]) for row in table])


def saved_poses(*arguments):
    return parsed(run(*arguments, "--save-poses", "-").stdout)


def assert_scene(points, *arguments):
    """Depth is rounded to millimetres. Returns what was said."""
    done = run(*arguments, "--merge")
    assert abs(read_ply(done.stdout).points - points).max() < 0.001
    return done.said


def is_mended(truth, *arguments):
    """False if the run is refused. Any other poses than the true ones fail the test."""
    done = run(*arguments, "--save-poses", "-", status=(0, 1))
    if done.returncode == 0:
        assert parsed(done.stdout) == pytest.approx(np.array(truth), abs=1e-4), done.said
    else:
        assert "--as-given" in done.said and not done.stdout
    return done.returncode == 0


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.plain_build
def test_every_convention_is_mended_or_refused(seed):
    random = np.random.default_rng(seed)
    scene, poses = rooms.room(random), rooms.walk(random, (5, 9, 30)[seed % 3])
    rooms.film("r", scene, poses, random=random, has_people=seed % 2)
    job = "r", "--depth-scale", 1000, "--poses"
    mended = [is_mended(poses, *job, write("p", other.table(poses))) for other in CONVENTIONS]
    assert mended[0] and np.mean(mended) > 0.9


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.plain_build
def test_good_poses_stand_with_noise_people_and_errors_of_ten_centimetres(seed):
    random = np.random.default_rng(100 + seed)
    scene, poses = rooms.room(random), rooms.walk(random, (2, 5, 9, 30)[seed % 4])
    rooms.film("r", scene, poses, random=random, has_people=True)
    for metres, degrees in (0, 0), (0.01, 0.2), (0.1, 0), (0.1, 2):
        rough = rooms.roughened(random, poses, metres, degrees)
        assert is_mended(rough, "r", "--poses", write("p", PLAIN.table(rough)))


@pytest.mark.parametrize("seed", range(4))
def test_poses_that_no_convention_mends_are_refused(seed):
    poses, _ = scan(8, seed)
    other = rooms.walk(np.random.default_rng(50), 8)
    for wrong in [pose @ MOUNT for pose in poses], other[::-1], [poses[0]] * 8:
        write("p", PLAIN.table(wrong))
        refused("r", "--poses", "p", "--merge", "-o", "x.ply", naming=["p: ", *WAYS_OUT])
        refused("r", "--poses", "p", "-o", "clouds", naming=WAYS_OUT)
        assert saved_poses("r", "--poses", "p", "--as-given") == pytest.approx(np.array(wrong))


def real_poses(data, name):
    own = data / name / "reference.txt"
    done = run(data / name, *(("--poses", own) if own.exists() else ()), "--save-poses", "-")
    assert "disagree" not in done.said
    return np.loadtxt(io.BytesIO(done.stdout))[:, 0], parsed(done.stdout)


@pytest.mark.parametrize(
    "name",
    "7scenes 7scenes-300 cushion flat-keyframes iphone-chair iphone-stray record3d redwood replica "
    "tum-fr1-rpy tum-fr1-rpy-420 containers/tum-lz4.mcap".split(),
)
@pytest.mark.plain_build
def test_real_poses_stand_and_no_other_convention_does(data, name):
    labels, poses = real_poses(data, name)
    for other in CONVENTIONS:
        write(
            "p", rows([label, *other.row(pose)] for label, pose in zip(labels, poses, strict=True))
        )
        assert is_mended(poses, data / name, "--poses", "p") or other != PLAIN


@pytest.mark.parametrize(
    "convention, options",
    [
        (INVERSE, "--pose-direction w2c"),
        (Convention(axes="ros"), "--pose-axes ros"),
        (Convention(True, "opengl"), "--pose-direction w2c and --pose-axes opengl"),
    ],
)
def test_what_was_used_is_told_with_options_that_give_the_same(convention, options):
    poses, points = scan()
    write("r/poses.txt", convention.table(poses))
    assert options in assert_scene(points, "r")
    stated = run("r", "--merge", *options.replace(" and", "").split())
    assert "disagree" not in stated.said and stated.stdout == run("r", "--merge").stdout


def test_inverse_poses_are_interpolated_as_the_cameras_own():
    poses, _ = scan()
    for i in range(6):
        Path(f"r/depth/{i}.png").rename(f"r/depth/{1700000000.02 + i:.6f}.png")
    away = make_pose((300, 0, 0))
    sway = [rooms.turn((0, side * 0.03, 0)) for side in (-1, 1)]
    write(
        "p",
        "".join(
            f"{1700000000 + i + 0.04 * k:.6f} " + INVERSE.table([away @ pose @ sway[k]])
            for i, pose in enumerate(poses)
            for k in (0, 1)
        ),
    )
    assert saved_poses("r", "--poses", "p") == pytest.approx(away @ poses, abs=1e-4)


@pytest.mark.parametrize(
    "convention, head, options, naming",
    [
        (INVERSE, "", "--pose-direction c2w", "--pose-direction w2c"),
        (INVERSE, "# camera to world", "", "--pose-direction w2c"),
        (PLAIN, "# w2c", "", "--pose-direction c2w"),
        (Convention(axes="opengl"), "", "--pose-axes camera", "--pose-axes opengl"),
        (Convention(is_scalar_first=True), "x y z qx qy qz qw", "", "qw qx qy qz"),
        (Convention(per_metre=1000), "x[m] y[m] z[m] qx qy qz qw", "", "millimetres"),
    ],
)
def test_what_is_stated_is_never_overruled(convention, head, options, naming):
    write("p", f"{head}\n{convention.table(scan()[0])}")
    refused("r", "--poses", "p", "--merge", *options.split(), naming=["stated", naming])


@pytest.mark.parametrize(
    "convention, head",
    [
        (INVERSE, "# these are world to camera poses (w2c)"),
        (Convention(per_metre=1000), "# the robot logs its positions in mm"),
        (PLAIN, "x y z qx qy qz qw gt_qx"),
    ],
)
def test_the_depth_settles_a_doubt_that_one_frame_cannot(convention, head):
    poses, points = scan()
    table = convention.table(poses)
    write("p", f"{head}\n" + (table.replace("\n", " 0\n") if "gt_" in head else table))
    assert "warning" not in assert_scene(points, "r", "--poses", "p")
    refused("r/depth/2.png", "--poses", "p", naming=["p: ", "--as-given"])
    assert "warning" in run("r/depth/2.png", "--poses", "p", "--as-given").said


def test_a_comment_states_the_unit_of_any_table():
    poses, points = scan(2)
    for head, per_metre in ("# unit: mm", 1000), ("#Positions in centimetres", 100):
        stored = Convention(per_metre=per_metre)
        for body in stored.table(poses), "".join(rows(stored.matrix(pose)) for pose in poses):
            assert_scene(points[19200:], "r/depth/1.png", "--poses", write("p", f"{head}\n{body}"))


def test_a_camera_that_only_turns_shows_its_convention():
    poses = [make_pose((0.2, 0, 0.1), 12 * i, 5 + i * i) for i in range(5)]
    points = np.vstack(rooms.film("r", rooms.room(np.random.default_rng(0)), poses))
    assert_scene(points, "r", "--poses", write("p", Convention(axes="ros").table(poses)))


def test_a_turntables_poses_stand_for_what_is_cropped():
    """The things turn before a fixed camera, so the room moves in their world."""
    things = [
        Box((-0.3, 0, -0.1), (0.2, 0.6, 0.15), rooms.GREY),
        Sphere((0.2, -0.1, 0.2), 0.2, rooms.GREY),
    ]
    camera = make_pose((0, -0.3, -1.3), 0, 20)
    poses = [make_pose((0, 0, 0), 20 * i) @ camera for i in range(6)]
    room = cast(rooms.room(np.random.default_rng(0)), rooms.RAYS, camera).depth
    rooms.film("r", things, poses)
    for file in Path("r/depth").iterdir():
        images.save(file, np.where(images.load(file), images.load(file), images.millimetres(room)))
    job = "r", "--merge", "--poses", write("p", PLAIN.table(poses))
    refused(*job, naming="--as-given")
    assert (
        walks.distance_to(things, convert(*job, "--crop", "-.6,.6,-.6,.7,-.6,.6").points).max()
        < 0.001
    )


def test_a_ratio_of_units_is_mended_only_where_the_scenes_size_settles_it():
    poses, points = scan()
    write("r/poses.txt", Convention(per_metre=0.1).table(poses))
    refused("r", "--merge", naming=["scale by 10", "--depth-scale 10000"])
    assert_scene(points / 10, "r", "--depth-scale", 10000)
    refused("r", "--merge", "--depth-scale", 1000, naming="scale by 10")

    write("r/poses.txt", Convention(per_metre=100).table(poses))  # or mm, beside tenths of a mm
    refused("r", "--merge", naming="scale by 100")
    assert "centimetres" in assert_scene(points, "r", "--depth-scale", 1000)

    write("r/poses.txt", Convention(per_metre=1 / 0.0254).table(poses))
    refused("r", "--merge", naming=WAYS_OUT)


def test_the_poses_show_a_depth_unit():
    """As metres, these floats would put a room 20 m away and more."""
    poses, points = scan()
    for i in range(6):
        np.save(f"r/depth/{i}.npy", images.load(f"r/depth/{i}.png") / np.float32(100))
        Path(f"r/depth/{i}.png").unlink()
    write("r/poses.txt", PLAIN.table(poses))
    assert "--depth-scale 10," in assert_scene(points, "r")


def test_poses_stand_where_no_frames_overlap():
    poses = [make_pose((0.2 * i, 0, 0), 90 * i, 10) for i in range(4)]
    points = rooms.film("r", rooms.room(np.random.default_rng(0)), poses)
    assert_scene(np.vstack(points), "r", "--poses", write("p", PLAIN.table(poses)))


def test_all_parts_of_a_job_read_the_poses_alike():
    poses, points = scan(20)
    write("r/poses.txt", INVERSE.table(poses))
    assert_scene(points.reshape(20, -1, 3)[7], "r", "--frames", "7:8")
    assert_scene(points.reshape(20, -1, 3)[1::10].reshape(-1, 3), "r", "--shard", "1/10")
    job = "r", "--merge", "-o", "all.ply", "--skip-existing"
    assert "already" not in run(*job).said and "already there" in run(*job).said


def test_frames_with_good_poses_can_be_chosen_among_bad_ones():
    poses, points = scan(12)
    write("r/poses.txt", PLAIN.table(poses[:6] + [pose @ MOUNT for pose in poses[:5:-1]]))
    refused("r", "--merge", naming=WAYS_OUT)
    assert_scene(points[: len(points) // 2], "r", "--frames", ":6")


def test_a_damaged_frame_does_not_stop_the_check():
    poses, _ = scan()
    write("r/poses.txt", INVERSE.table(poses))
    write("r/depth/0.png", "no image")
    assert "w2c" in run("r", "--merge", status=1).said


def test_a_piped_list_is_checked_at_its_end():
    poses, points = scan(40)
    lines = "".join(f"r/depth/{i}.png\n" for i in range(40)).encode()
    for i, pose in enumerate(poses):
        write(f"p/{i}.txt", rows(INVERSE.matrix(pose)))
    job = "--list", "-", "--poses", "p"
    refused(*job, "--merge", "-o", "x.ply", input=lines, naming="--pose-direction w2c")
    assert "misplaced" in run(*job, "-o", "clouds", input=lines, status=1).said
    found = convert(*job, "--merge", "--pose-direction", "w2c", input=lines).points
    assert abs(found - points).max() < 0.001
    assert_scene(points, "--list", write("list", lines.decode()), "--poses", "p")


def test_each_of_several_recordings_has_its_own_convention():
    clouds = {}
    for name, convention in ("a", INVERSE), ("b", Convention(axes="ros")), ("c", PLAIN):
        poses, clouds[name] = scan(folder=f"t/{name}")
        write(f"t/{name}/poses.txt", convention.table(poses))
    assert_scene(np.vstack(list(clouds.values())), "--recursive", "t", "-o", "-")
    write("t/c/poses.txt", PLAIN.table([pose @ MOUNT for pose in poses]))
    assert "t/c" in run("--recursive", "t", "--poses", "poses.txt", "-o", "o", status=1).said
    assert abs(read_ply("o/b/5.ply").points - clouds["b"][-19200:]).max() < 0.001
    assert not Path("o/c").exists()


def test_recordings_in_one_file_must_share_a_world():
    for name, world in ("a", np.eye(4)), ("b", make_pose((0.5, 0, 0.5), 20)):
        write(f"{name}/poses.txt", PLAIN.table(world @ scan(folder=name)[0]))
    refused("a", "b", "--merge", "-o", "all.ply", naming="one world")


def test_a_mount_leads_from_the_poses_to_the_camera():
    poses, points = scan()
    write("r/poses.txt", INVERSE.table(poses @ np.linalg.inv(MOUNT)))
    assert "w2c" in assert_scene(points, "r", "--mount", write("m", rows(MOUNT)))
    assert_scene(points, "r", "--mount", listed([*MOUNT[:3, :3].ravel(), *MOUNT[:3, 3]]))
    link = write("link", rows(MOUNT @ np.linalg.inv(AXES["ros"])))
    assert_scene(points, "r", "--mount", link, "--pose-axes", "ros")
    refused("r", "--merge", "--mount", "1,0,0,0,1,0,0,0,1,60,30,40", naming="in metres")
    refused("r", "--mount", "m", "-o", "o", naming="--poses", status=2)
    refused("r", "--mount", "m", "--track", "--merge", naming="--track", status=2)


def test_rtab_maps_local_transform_applies_to_a_robots_poses_alone():
    poses, points = scan()
    Path("r/intrinsics.txt").unlink()
    local = make_pose((0.3, 0, 0.5), 0, 15) @ AXES["ros"]
    for i in range(6):
        write(
            f"r/calib/{i}.yaml",
            "%YAML:1.0\n---\nimage_width: 160\nimage_height: 120\n"
            "camera_matrix: {rows: 3, cols: 3, data: [130, 0, 79.5, 0, 130, 59.5, 0, 0, 1]}\n"
            f"local_transform: {{rows: 3, cols: 4, data: [{listed(local[:3])}]}}\n",
        )
    write("r/poses.txt", PLAIN.table(poses @ np.linalg.inv(local)))
    assert "disagree" not in assert_scene(points, "r")
    assert_scene(points[:19200], "r/depth/0.png", "--poses", "r/poses.txt")
    run("r", "--save-poses", "saved")
    assert "disagree" not in assert_scene(points, "r", "--poses", "saved")
    assert "--pose-axes camera" in assert_scene(
        points, "r", "--poses", write("p", PLAIN.table(poses))
    )


def bag_of(poses, frame, is_static=False):
    Path("r.bag").unlink(missing_ok=True)
    messages = []
    for i, pose in enumerate(poses):
        time, depth = bags.stamp(i), images.load(f"r/depth/{i}.png")
        messages += [
            bags.camera_info("/depth/camera_info", time, rooms.PINHOLE, frame, size=rooms.SIZE),
            bags.image("/depth/image", time, depth, "16UC1", frame),
        ]
        if i == 0 or not is_static:
            topic = "/tf_static" if is_static else "/tf"
            messages.append(bags.tf(time, "map", frame, pose[:3, 3], rooms.quaternion(pose), topic))
    return bags.bag("r.bag", messages)


def test_a_bags_body_frame_is_told_by_the_depth():
    poses, points = scan()
    bodies = poses @ np.linalg.inv(AXES["ros"])
    assert "--pose-axes ros" in assert_scene(points, bag_of(bodies, "camera_link"))
    assert "warning" not in assert_scene(points, bag_of(poses, "camera_link"))
    refused(bag_of(bodies, "depth_optical_frame"), "--merge", naming="--pose-axes ros")
    refused(bag_of(bodies[:1], "camera_link"), "--merge", naming=["camera_link", "--pose-axes"])
    assert_scene(points[:19200], "r.bag", "--pose-axes", "ros")
    refused(bag_of(poses, "optical", is_static=True), "--merge", naming=["fixed", *WAYS_OUT])


def test_one_pose_is_that_of_a_fixed_camera():
    random, pose = np.random.default_rng(0), make_pose((0.3, 0, 0), 40, 15)
    points = rooms.film("r", rooms.room(random), [pose] * 3)
    for text in rows(pose), "5.5 " + PLAIN.table([pose]):
        write("r/pose.txt", text)
        assert_scene(np.vstack(points), "r")
    rooms.film("r", rooms.room(random), [pose] * 3, random=random, has_people=True)
    assert len(convert("r", "--merge").points) == 3 * 19200


UTM = np.array([500123.456, 4649776.224, 87.5])


@pytest.mark.parametrize("suffix", ["ply", "pcd", "obj"])
def test_map_coordinates_keep_their_millimetres(suffix):
    poses, points = scan()
    write("r/poses.txt", INVERSE.table(make_pose(UTM) @ poses))
    assert "500000,4650000,0" in run("r", "--merge", "-o", f"all.{suffix}").said
    assert b" origin=500000,4650000,0" in Path(f"all.{suffix}").read_bytes()[:300]
    assert abs(read_cloud(f"all.{suffix}").points - (points + UTM - (5e5, 465e4, 0))).max() < 0.001


def test_an_npy_that_would_lose_its_origin_is_refused():
    write("r/poses.txt", INVERSE.table(make_pose(UTM) @ scan()[0]))
    piped = ("r", "--merge", "--format", "npy", "-o", "-")
    refused(*piped, naming=["origin would be lost", "--transform", "--as-given"])
    assert run(*piped, "--as-given").stdout.startswith(b"\x93NUMPY")


def test_all_clouds_of_a_map_have_one_origin():
    poses, points = scan()
    edge = np.array([500500, 4649000, 0]) - (poses[0][:3, 3] + poses[5][:3, 3]) / 2
    write("p", PLAIN.table(make_pose(edge) @ poses))
    run("r", "--poses", "p", "-o", "o")
    run("r", "--poses", "p", "--fuse", "--voxel", 0.05, "-o", "all.stl")
    lone = run("r/depth/5.png", "--poses", "p").stdout
    files = [lone, *(Path(name).read_bytes() for name in ("o/0.ply", "o/5.ply", "all.stl"))]
    assert len({re.search(rb"origin=[-\d,]+", file)[0] for file in files}) == 1
    assert records(lone) == records(files[2])
    assert saved_poses("r", "--poses", "p") == pytest.approx(make_pose(edge) @ poses, abs=1e-6)
    assert (
        abs(convert("r", "--poses", "p", "--merge", "--as-given").points - points - edge).max() < 1
    )
