"""Tracking finds a focal length that nothing states, where the motion shows it."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import rooms
import scans
from raycast import Plane, make_pose
from scans import GREY, LOOKS, errors_of, furnished_room, orbit, pan
from tiny import files
from tool import refused, run, write
from walks import read_poses

ROOM = furnished_room()
TRACK = "--track", "--save-poses", "found"
slow = pytest.mark.plain_build


def film(poses, focal=120, size=(160, 120), scene=ROOM, folder="r", **look):
    scans.Camera(*size, focal, range=6, **look).film(scene, poses, folder)
    Path(folder, "intrinsics.txt").unlink()
    return poses


def focals_in(said):
    return [float(word) for word in re.findall(r"again, give --focal ([\d.]+)", said)]


@pytest.mark.threaded
def test_the_option_and_the_saved_poses_give_the_same_again():
    poses = film(pan(4, 0, 8), grain=0.12)
    (focal,) = focals_in(run("r", *TRACK, "-o", "first").said)
    assert focal == pytest.approx(120, rel=0.01) and errors_of(read_poses(), poses)[0].max() < 0.01
    assert not focals_in(run("r", "--track", "--focal", focal, "--save-poses", "again").said)
    assert np.array_equal(np.loadtxt("again"), np.loadtxt("found"))
    run("r", "--poses", "found", "--format", "npy", "-o", "saved")
    run("r", "--poses", "again", "--focal", focal, "--format", "npy", "-o", "stated")
    assert files("saved") == files("stated")


def test_a_saved_focal_length_survives_a_spreadsheet_or_is_refused():
    film(pan(1, 0, 0), size=(320, 240))
    text = (
        "# rgbd2ply poses: camera to world; a frame that is not listed has none; "
        "the focal length was found to be 262.5 at 320x240\n0 0 0 0 0 0 0 1\n"
    )
    job = "r", "-o", "o", "--poses"
    for retyped in text.upper(), text.replace(" ", "\t"), text.replace(" ", ","):
        assert "(f 262.5" in run(*job, write("poses", retyped)).said
    refused(*job, write("poses", text.replace("262.5", "262,5")), naming=["poses: ", "--focal"])


@slow
@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(
    "poses, focal",
    [(pan(24, 0, 2), 110), (pan(24, 90, 1), 420), (pan(12, 0, 20)[::-1], 170)],
    ids=["a wide lens", "a narrow lens", "photos"],
)
def test_it_is_found_to_one_percent(poses, focal, look):
    film(poses, focal, (256, 192), **LOOKS[look])
    assert focals_in(run("r", *TRACK).said) == pytest.approx([focal], rel=0.01)
    assert len(read_poses()) == len(poses)


@slow
def test_a_registered_kinect_is_told_from_the_default():
    film(pan(4, 0, 8), 525 / 2, (320, 240), grain=0.12)
    assert focals_in(run("r", "-o", "a.glb").said) == pytest.approx([525 / 2], rel=0.01)
    for option in ("--as-given",), ("--camera", "kinect"):
        assert "(f 297.5" in run("r", *TRACK, *option).said


UNTELLING = {
    "still": ([make_pose((0, 0, 0), 0, 20)] * 3, ROOM),
    "sliding": ([make_pose((0.04 * i, 0, 0.02 * i), 0, 20) for i in range(6)], ROOM),
    "rolling": (
        [make_pose((0, 0, 0), 0, 20) @ rooms.turn((0, 0, 0.06 * i)) for i in range(6)],
        ROOM,
    ),
    "a bare wall": (pan(6, -10, 4), [Plane((0, 0, 1.5), (0, 0, -1), GREY)]),
}


@slow
@pytest.mark.parametrize("motion", UNTELLING)
def test_where_it_does_not_show_only_a_kinect_has_a_default(motion):
    poses, scene = UNTELLING[motion]
    look = {"grain": 0.12} if scene is ROOM else {}
    film(poses, scene=scene, **look)
    refused("r", *TRACK, naming=["no Kinect's size", "--focal", "camera turns"])
    film(poses, 280, (320, 240), scene, **look)
    assert "kinect, assumed (f 297.5" in run("r", *TRACK, status=(0, 1)).said


@slow
def test_a_slight_turn_without_colour_gives_no_rough_guess():
    film(pan(20, 175.66, 0.481), 216.3, scene=furnished_room(19), has_color=False)
    done = run("r", *TRACK, status=(0, 1))
    if done.returncode:
        assert "camera turns far enough" in done.said
    else:
        assert focals_in(done.said) == pytest.approx([216.3], rel=0.02)


@slow
def test_each_recording_of_a_scene_has_its_own():
    film(pan(4, 0, 8), 110, folder="monday", grain=0.12)
    film(pan(4, 20, 8, (0.2, 0, 0)), 150, folder="tuesday", grain=0.12)
    scans.Camera(160, 120, 134, grain=0.12).film(ROOM, pan(2, 10, 2), "wednesday")
    said = run("monday", "tuesday", "wednesday", "--merge", "-o", "a.ply").said
    assert focals_in(said) == pytest.approx([110, 150], rel=0.01) and "tracked 10 of 10" in said


@slow
def test_a_pipe_gives_what_its_files_do():
    film(pan(4, 0, 8), has_color=False)
    lines = "".join(f"r/depth/{i}.png\n" for i in range(4))
    job = "--merge", "--json", "-o"
    piped = run("--list", "-", *job, "piped.ply", input=lines.encode())
    run("--list", write("list", lines), *job, "listed.ply")
    assert Path("piped.ply").read_bytes() == Path("listed.ply").read_bytes()
    assert len(piped.stdout.splitlines()) == 4 and len(focals_in(piped.said)) == 1
    assert "already there" in run("--list", "list", *job, "listed.ply", "--skip-existing").said
    assert (
        "--focal" in run("--list", "-", "--track", "-o", "o", input=lines.encode(), status=1).said
    )


@slow
def test_it_is_found_beside_given_poses_and_in_a_rig():
    poses = film(pan(4, 0, 8), grain=0.12)
    said = run(
        "r", *TRACK, "--poses", write("given", rooms.Convention(axes="ros").table(poses))
    ).said
    assert focals_in(said) == pytest.approx([120], rel=0.01)
    for i, pose in enumerate(orbit([0, 25, 50], 1.3, 25, (0.75, 0.5, 1.1))):
        film([pose], folder=f"rig/{i}", grain=0.12)
    said = run("--rig", "rig", *TRACK, "-o", "a.npy").said
    run("--rig", "rig", "--poses", "found", "-o", "b.npy")
    assert focals_in(said) == pytest.approx([120], rel=0.01)
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


@slow
@pytest.mark.parametrize(
    "name, focal, scale",
    [("cushion", 540.69, 1000), ("flat-keyframes", 583, 1000), ("tum-fr1-rpy-420", 517, 5000)],
)
def test_real_cameras_to_three_percent(data, name, focal, scale):
    shutil.copytree(data / name, "r", ignore=shutil.ignore_patterns("*.txt"))
    said = run("r", *TRACK, "--depth-scale", scale).said
    assert focals_in(said) == pytest.approx([focal], rel=0.03)


@slow
def test_a_real_kinects_raw_frames_keep_its_default(data):
    shutil.copytree(data / "7scenes", "r", ignore=shutil.ignore_patterns("*.txt"))
    assert "kinect, assumed (f 595" in run("r", *TRACK).said
