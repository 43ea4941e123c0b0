"""The five jobs in samples/, each from a capture of the ray caster's to a result it can judge."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

import images
import models
import reference
import walks
from raycast import Box, Plane, Sphere, cast, make_pose
from tool import BINARY, DEVICE, ROOM, ROOT, read_ply, write

pytestmark = pytest.mark.plain_build

CALIBRATION = json.dumps(dict(zip(["fx", "fy", "cx", "cy"], walks.INTRINSICS, strict=True)))


def follow(recipe, *arguments, lines=""):
    """Its standard output. A recipe warns of nothing but an empty table."""
    done = subprocess.run(
        [ROOT / "samples" / recipe, *arguments, "--device", DEVICE],
        env={**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"},
        input=lines,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("warning") == done.stderr.count("bare.depth.png: no point is left")
    return done.stdout


def pcd_points(path):
    header, body = Path(path).read_bytes().split(b"DATA binary\n")
    assert b"FIELDS x y z rgb\n" in header
    return np.frombuffer(body, "<f4").reshape(-1, 4)[:, :3]


def test_a_robot_gets_what_lies_on_its_table():
    table, wall = Plane((0, 0, 0), (0, 0, 1), (9, 9, 9)), Plane((1.2, 0, 0), (-1, 0, 0), (9, 9, 9))
    box = Box((0.5, 0.1, 0), (0.6, 0.2, 0.1), (200, 0, 0))
    ball = Sphere((0.6, -0.15, 0.06), 0.06, (0, 200, 0))
    camera = make_pose((0, -0.6, 0), pitch=40)
    camera[:3] = reference.AXES["ros"] @ camera[:3]
    np.savetxt("camera-pose.txt", camera)
    write("calibration.json", CALIBRATION)
    for name, scene in {"full": [table, wall, box, ball], "bare": [table, wall]}.items():
        view = cast(scene, walks.RAYS, camera)
        images.save(f"{name}.depth.png", images.millimetres(view.depth))
        images.save(f"{name}.color.png", view.colors.astype("u1"))
        images.save(f"{name}.mask.png", view.shapes.astype("u1"))

    def latest(names, *options, mask=""):
        line = "{0}.depth.png\t{0}.color.png\tlatest.pcd" + mask + "\n"
        lines = "".join(map(line.format, names))
        answers = follow("robot.sh", "calibration.json", "camera-pose.txt", *options, lines=lines)
        assert [json.loads(line)["error"] for line in answers.splitlines()] == [None] * len(names)
        return pcd_points("latest.pcd")

    points = latest(["bare", "full"])
    assert walks.distance_to([box, ball], points).max() < 0.002
    assert min((points[:, 1] > 0).sum(), (points[:, 1] < 0).sum()) > 300
    points = latest(["full"], "--mask-id", "2", mask="\t{0}.mask.png")
    assert len(points) > 300 and walks.distance_to([box], points).max() < 0.002
    assert len(latest(["full", "bare"])) == 0


def test_a_training_set_has_true_labels_whatever_each_recordings_camera():
    recordings = {"train/a": 1000, "train/b": 5000, "test/a": 4000}
    for (name, scale), pose in zip(recordings.items(), walks.stroll(3, pace=5), strict=True):
        view = cast(walks.ROOM, walks.RAYS, pose)
        write(f"set/{name}/camera.json", CALIBRATION.replace("}", f', "depth_scale": {scale}}}'))
        np.save(f"{scale}.npy", pose)
        for frame in range(2):
            images.save(f"set/{name}/depth/{frame}.png", np.round(view.depth * scale).astype("u2"))
            images.save(f"set/{name}/rgb/{frame}.png", view.colors.astype("u1"))
            images.save(f"set/{name}/labels/{frame}.png", view.shapes.astype("u1"))
    follow("training-set.sh", "set", "out", "--shard", "1/2")
    assert len(list(Path("out").rglob("*.npy"))) == 3
    follow("training-set.sh", "set", "out")
    for name, scale in recordings.items():
        for frame in range(2):
            rows = np.load(f"out/{name}/{frame}.npy")
            assert rows.shape == (4096, 10) and len(set(rows[:, 9])) > 4
            points = reference.moved(rows[:, :3], np.load(f"{scale}.npy"))
            for label in set(rows[:, 9]):
                shape, is_own = walks.ROOM[int(label)], rows[:, 9] == label
                assert walks.distance_to([shape], points[is_own]).max() < 0.001
                assert np.allclose(rows[is_own, 6:9] * 255, shape.color)


def test_a_scan_becomes_one_mesh_of_the_room():
    """The first camera is level, so the file's axes are its own with y and z reversed."""
    poses = [pose @ make_pose((0, 0, 0), pitch=-10) for pose in walks.stroll(20)]
    walks.record(poses)
    write("r/intrinsics.json", CALIBRATION)
    follow("scan.sh", "r", "my room")
    found = walks.read_poses("my room-poses.txt")
    assert len(found) == len(poses)
    walks.assert_follows(found, poses)
    points, _ = models.sample(models.read_model("my room.glb"), 30000)
    walks.assert_on_surface(points * (1, -1, -1), walks.ROOM, poses[0])
    assert images.load("my room.png").shape == (768, 1024, 3)


def test_a_figure_fills_its_transparent_picture():
    follow("figure.sh", ROOM, "figure.png")
    picture = cv2.imread("figure.png", cv2.IMREAD_UNCHANGED)
    assert picture.shape == (1500, 2000, 4) and picture[0, 0, 3] == 0
    assert 0.3 < (picture[..., 3] == 255).mean() < 0.9
    blue, _, red, alpha = np.moveaxis(picture.astype(int), -1, 0)
    sofa, rug = (np.nonzero((alpha == 255) & (a > 2 * b))[0] for a, b in [(blue, red), (red, blue)])
    assert np.median(sofa) < np.median(rug), "the sofa stands behind and above the rug"


def test_kinect_frames_become_upright_lit_clouds():
    shutil.copytree(ROOM, "my frames", ignore=shutil.ignore_patterns("*.txt"))
    follow("kinect-frames.sh", "my frames")
    for number in range(3):
        cloud = read_ply(f"my frames/frame-{number}.ply")
        expected = reference.points(images.load(ROOM / f"frame-{number}.depth.png"))
        reference.assert_close(cloud.points, expected * (1, -1, -1))
        assert ((cloud.normals * cloud.points).sum(1) < 0).all()
