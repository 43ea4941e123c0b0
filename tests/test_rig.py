"""--rig: a cloud for each instant, from several cameras."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import bags
import images
import reference
import rooms
from raycast import Plane, Sphere, make_pose
from rooms import CONVENTIONS, PLAIN, Convention
from specimens import rows
from tiny import files
from tool import convert, listed, read_ply, refused, reports, run, statuses, write

ROOM = rooms.room(np.random.default_rng(3), 12)
POSES = {
    "left": make_pose((-0.6, -0.2, -0.5), 20, 20),
    "middle": make_pose((0.1, -0.5, -0.8), 3, 30) @ rooms.turn((0, 0, 0.2)),
    "right": make_pose((0.7, -0.1, -0.4), -25, 15),
}
RIG = "--rig", "left", "right"


def film(camera, names, instants=None, folder=None):
    """A ball rolls through the room. Returns the points by instant."""
    points, folder = {}, folder or camera
    for instant, name in zip(instants or range(len(names)), names, strict=True):
        ball = Sphere((0.15 * instant - 0.3, 0.5, 1.3), 0.25, rooms.GREY)
        (points[instant],) = rooms.film(folder, [*ROOM, ball], [POSES[camera]], [name])
    write(f"{folder}/pose.txt", rows(POSES[camera]))
    return points


def assert_holds(path, *parts):
    assert abs(read_ply(path).points - np.vstack(parts)).max() < 0.001


@pytest.mark.threaded
def test_each_instant_gets_a_cloud_and_a_dropped_frame_shifts_nothing():
    left, right = film("left", [0, 1, 3], [0, 1, 3]), film("right", [0, 2, 3], [0, 2, 3])
    assert "2 of 4 instants lack a camera" in run(*RIG, "-o", "o").said
    assert sorted(files("o")) == ["0.ply", "1.ply", "2.ply", "3.ply"]
    for i in range(4):
        assert_holds(f"o/{i}.ply", *(own[i] for own in (left, right) if i in own))
    run(*RIG, "-o", "alone", "-j", 1)
    assert files("alone") == files("o")
    assert reports(*RIG, "-o", "o")[3]["inputs"] == ["left/depth/3.png", "right/depth/3.png"]
    assert run(*RIG, "-o", "o", "--dry-run").stdout.count(b"o/3.ply") == 2


@pytest.mark.parametrize("seed", range(4))
def test_cameras_that_run_freely_are_matched_by_time(seed):
    random, points = np.random.default_rng(seed), {}
    for camera in POSES:
        kept = sorted(random.choice(8, 7, replace=False))
        times = (
            1700000000 + np.array(kept) / 30 + random.uniform(0, 0.01) + random.normal(0, 5e-4, 7)
        )
        points[camera] = film(camera, [f"{time:.6f}" for time in times], kept, f"rig/{camera}")
    lines = reports("--rig", "rig", "-o", "o")
    instants = sorted(set().union(*points.values()))
    for line, instant in zip(lines, instants, strict=True):
        assert_holds(line["output"], *(own[instant] for own in points.values() if instant in own))


def test_cameras_half_a_period_apart_keep_their_partners():
    random = np.random.default_rng(0)
    for camera, offset in ("left", 0), ("right", 1 / 60):
        write(f"{camera}/pose.txt", rows(POSES[camera]))
        for time in 1700000000 + offset + np.arange(60) / 30 + random.normal(0, 5e-4, 60):
            images.save(f"{camera}/depth/{time:.6f}.png", np.full((6, 8), 1000, "u2"))
    lines = reports(*RIG, "--focal", 8, "-o", "o")
    assert sum(len(line["inputs"]) == 2 for line in lines) >= 59


def ring(count, place, scene, convention=PLAIN, random=None):
    """Cameras around the origin, each at `place` in its own heading."""
    shutil.rmtree("r", ignore_errors=True)
    poses = [
        make_pose((0, 0, 0), 360 / count * i) @ place @ make_pose((0, 0, 0), 0, 2 * i)
        for i in range(count)
    ]
    given = rooms.roughened(random, poses, 0.02, 1) if random else poses
    for i, pose in enumerate(poses):
        rooms.film(f"r/{i}", scene, [pose], random=random)
        write(f"r/{i}/pose.txt", convention.table([given[i]]))


@pytest.mark.parametrize("seed", range(3))
def test_good_rigs_stand_however_little_they_share(seed):
    random = np.random.default_rng(seed)
    floor, ball = Plane((0, 0, 0), (0, -1, 0), rooms.GREY), Sphere((0, 0, 0), 0.15, rooms.GREY)
    ring(6, make_pose((0, 0, -0.6)), [ball], random=random)
    assert "disagree" not in run("--rig", "r", "-o", "x.ply").said
    ring(3 + seed, make_pose((0, -1, 1.5), 0, 45), [floor])  # they look outwards
    refused("--rig", "r", "-o", "y.ply", naming="--pose-axes")  # in OpenGL's, they share a ceiling
    assert "too little" in run("--rig", "r", "-o", "x.ply", "--pose-axes", "camera").said
    ring(2, make_pose((0, 0, -0.6)), [ball], Convention(per_metre=1000))
    refused("--rig", "r", "-o", "y.ply", naming="# unit: mm")


def test_cameras_may_have_a_subfolder_of_each_kind():
    points = []
    for shade, camera in enumerate(("left", "right")):
        points.append(film(camera, [0])[0])
        images.save(f"r/rgb/{camera}/0.png", np.full((120, 160, 3), shade, "u1"))
        shutil.move(f"{camera}/depth", f"r/depth/{camera}")
        shutil.move(f"{camera}/intrinsics.txt", "r/intrinsics.txt")
        write(f"r/poses/{camera}.txt", rows(POSES[camera]))
    run("--rig", "r", "-o", "x.ply")
    assert_holds("x.ply", *points)
    assert list(read_ply("x.ply").colors[::19200, 0]) == [0, 1]


def test_cameras_that_share_no_instants_are_refused():
    film("left", [0, 1, 2])
    film("right", [100, 101, 102])
    refused(*RIG, "-o", "o", naming=["right", "same number"])
    for camera, start in ("left", 1700000000), ("right", 1700000060):
        shutil.rmtree(camera)
        film(camera, [f"{start + i / 10:.3f}" for i in range(3)])
    refused(*RIG, "-o", "o", naming=["right", "one clock"])


def test_one_file_takes_a_merge_a_mesh_or_one_instant():
    left, right = film("left", range(2)), film("right", range(2))
    run(*RIG, "--merge", "-o", "all.ply")
    assert_holds("all.ply", left[0], right[0], left[1], right[1])
    refused(*RIG, "-o", "one.ply", naming=["2 instants", "--merge"])
    run(*RIG, "--frames", "1:", "-o", "one.ply")
    assert_holds("one.ply", left[1], right[1])
    mesh = convert(*RIG, "--fuse", "--voxel", 0.04, "--frames", ":1", "-o", "-")
    seen = np.vstack([left[0], right[0]])
    assert np.median([np.linalg.norm(seen - at, axis=1).min() for at in mesh.points[::200]]) < 0.03
    assert np.ptp(mesh.points, axis=0) == pytest.approx(np.ptp(seen, axis=0), abs=0.3)


@pytest.mark.parametrize(
    "options",
    [("--voxel", 0.1), ("--sample", 500), ("--mesh", "--normals"), ("--format", "npy8d")],
    ids=lambda options: options[0],
)
def test_an_instant_is_the_merge_of_its_frames(options):
    film("left", range(3)), film("right", range(3))
    images.save("right/rgb/1.png", np.full((120, 160, 3), 77, "u1"))
    run(*RIG, *options, "-o", "o", "-j", 1)
    merged = run(*RIG, *options, "--merge", "--frames", "2:", "-o", "-").stdout
    (own,) = Path("o").glob("2.*")
    words = rb"(cameras|view)=\S+"  # only a merge is stood upright by its surface
    assert re.sub(words, b"", own.read_bytes()) == re.sub(words, b"", merged)


def test_a_job_is_shared_resumed_and_survives_a_damaged_frame():
    film("left", range(4)), film("right", range(4))
    run(*RIG, "-o", "o", "--shard", "1/2")
    assert sorted(files("o")) == ["1.ply", "3.ply"]
    assert statuses(*RIG, "-o", "o", "--skip-existing") == ["ok", "skipped", "ok", "skipped"]
    before = files("o")
    shutil.copy("right/depth/0.png", "right/depth/1.png")
    write("right/depth/3.png", "no image")
    found = statuses(*RIG, "-o", "o", "--skip-existing", status=1)
    assert found == ["skipped", "ok", "skipped", "error"] and files("o")["3.ply"] == before["3.ply"]
    run(*RIG, "-o", "o", "--frames", ":1", "--crop", "50,51,0,1,0,1")
    assert len(read_ply("o/0.ply").points) == 0


@pytest.mark.parametrize("convention", CONVENTIONS[::5], ids=str)
def test_the_cameras_show_their_convention_to_each_other(convention):
    points = [film(camera, [0], folder=f"rig/{camera}")[0] for camera in POSES]
    for camera, pose in POSES.items():
        write(f"rig/{camera}/pose.txt", convention.table([pose]))
    for how in "--rig", "--recursive":
        run(how, "rig", "--merge", "--depth-scale", 1000, "-o", "all.ply")
        assert_holds("all.ply", *points)


def test_a_camera_in_the_wrong_place_is_refused_by_name():
    for camera in POSES:
        film(camera, [0], folder=f"rig/{camera}")
    write("rig/middle/pose.txt", rows(POSES["middle"] @ make_pose((0.3, 0, 0.6), 15)))
    refused("--rig", "rig", "-o", "o", naming=["rig/middle: ", "--as-given"])
    Path("rig/middle/pose.txt").unlink()
    refused("--rig", "rig", "-o", "o", naming=["'middle'", "pose.txt", "--poses"])
    refused("--rig", "rig/left", "-o", "o", naming="finds 1")
    refused("--rig", "rig/left", "rig/left", "-o", "o", naming="twice")


def test_one_file_may_hold_all_cameras():
    points = [film(camera, [0], folder=f"rig/{camera}")[0] for camera in POSES]
    for file in [*Path("rig").glob("*/*.txt")]:
        file.unlink()
    text = "".join(
        f"{camera}:\n  k: [130, 0, 79.5, 0, 130, 59.5, 0, 0, 1]\n  t: [{listed(pose[:3, 3])}]\n"
        f"  q: [{listed(np.roll(rooms.quaternion(pose), 1))}]\n"
        for camera, pose in POSES.items()
    )
    write("rig/camera_info.yaml", text)
    assert "scalar first" in run("--rig", "rig", "-o", "a.ply").said
    assert_holds("a.ply", *points)
    moved = make_pose((1, 2, 3))
    write(
        "p.json",
        str({name: {"pose": (moved @ pose).tolist()} for name, pose in POSES.items()}).replace(
            "'", '"'
        ),
    )
    run("--rig", "rig", "--poses", "p.json", "-o", "b.ply")
    assert_holds("b.ply", *(own + (1, 2, 3) for own in points))


@pytest.mark.parametrize("pattern", ["{camera}_{kind}", "{kind}-{camera}"])
def test_cameras_may_share_a_folder(pattern):
    names, points = {"left": "arm", "right": "arm_2"}, []
    for shade, (camera, name) in enumerate(names.items()):
        points.append(film(camera, [0])[0])
        images.save(
            f"r/{pattern.format(camera=name, kind='rgb')}/0.png",
            np.full((120, 160, 3), shade, "u1"),
        )
        shutil.move(f"{camera}/depth", f"r/{pattern.format(camera=name, kind='depth')}")
        shutil.move(f"{camera}/intrinsics.txt", f"r/{name}_intrinsics.txt")
    run("--recursive", "r", "-o", "o")
    assert [read_ply(f"o/{name}/0.ply").colors.max() for name in names.values()] == [0, 1]
    shutil.move("left/pose.txt", "r/arm_pose.txt")
    refused("--rig", "r", "-o", "x.ply", naming="arm_2_pose.txt")
    shutil.move("right/pose.txt", "r/arm_2_pose.txt")
    run("--rig", "r", "-o", "x.ply")
    assert_holds("x.ply", *points)


def test_a_bags_depth_streams_are_its_cameras():
    messages, points = [], {}
    for camera, kept in ("left", [0, 1, 2]), ("middle", [0, 1, 2]), ("right", [0, 2]):
        points[camera], pose, frame = film(camera, kept, kept), POSES[camera], f"{camera}_optical"
        place = pose[:3, 3], rooms.quaternion(pose)
        messages.append(bags.tf(bags.stamp(0), "base", frame, *place, "/tf_static"))
        for i in kept:
            time, depth = bags.stamp(i), images.load(f"{camera}/depth/{i}.png")
            messages += [
                bags.camera_info(
                    f"/{camera}/depth/camera_info", time, rooms.PINHOLE, frame, size=rooms.SIZE
                ),
                bags.image(f"/{camera}/depth/image", time, depth, "16UC1", frame),
            ]
    bags.bag("r.bag", sorted(messages, key=lambda message: message.time))
    refused("r.bag", "-o", "o", naming="--rig")
    run("r.bag", "--rig", "-o", "o")
    assert_holds("o/000001.ply", points["left"][1], points["middle"][1])
    assert_holds("o/000002.ply", *(own[2] for own in points.values()))
    topics = "--depth-topic", "/right/depth/image", "--depth-topic", "/left/depth/image"
    refused("r.bag", *topics, "-o", "p", naming="--rig", status=2)
    run("r.bag", *topics, "--rig", "-o", "p")
    assert_holds("p/000002.ply", points["right"][2], points["left"][2])
    messages.append(bags.tf(bags.stamp(1), "own", "right_optical", (0, 0, 0), topic="/tf_static"))
    bags.bag("apart.bag", sorted(messages, key=lambda message: message.time))
    refused("apart.bag", "--rig", "-o", "q", naming=["'own'", "'base'"])


@pytest.mark.plain_build
def test_a_real_rig_is_read_by_its_calibration_in_any_convention(data):
    shutil.copytree(data / "robot-rig", "r")
    text = Path("r/camera_info.yaml").read_text()
    lists = [
        np.array(part.split()[1::2], float)
        for part in re.findall(r" [tq]:\n((?: +- .*\n?)+)", text)
    ]
    poses = [reference.pose_of(*lists[i : i + 2]) for i in (0, 2, 4)]
    apart = [convert(f"r/cam{i + 1}", "--frames", ":1", "-o", "-").points for i in range(3)]
    truth = np.vstack([reference.moved(*both) for both in zip(apart, poses, strict=True)])
    reference.assert_near(convert("--rig", "r", "-o", "-").points, truth, 1e-5)
    for convention in CONVENTIONS:
        for i, pose in enumerate(poses):
            write(f"r/cam{i + 1}/pose.txt", convention.table([pose]))
        done = run("--rig", "r", "-o", "-", status=(0, 1))
        if done.returncode == 0 or convention == PLAIN:
            reference.assert_near(read_ply(done.stdout).points, truth, 1e-5)
