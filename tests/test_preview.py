"""--preview: what the picture shows, and its options."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import images
from images import save
from raycast import Plane, Sphere, cast, make_pose, pinhole_rays
from specimens import save_posed_frame
from tool import KINECT, SAMPLE, refused, run

CAMERA = ("--intrinsics", "100,100,79.5,59.5")
RED, GREEN, BLUE = (220, 20, 20), (20, 220, 20), (20, 20, 220)
KINDS = [("--merge",), ("--merge", "--mesh"), ("--fuse", "--voxel", 0.03)]


def record(scene, poses):
    for i, pose in enumerate(poses):
        view = cast(scene, pinhole_rays(160, 120, (100, 100, 79.5, 59.5)), pose)
        save_posed_frame(i, view.depth, view.colors, pose)


def draw(*arguments):
    """As RGBA, on no background."""
    run(
        "--preview-size",
        "320x240",
        *arguments,
        "--preview",
        "p.png",
        "--preview-background",
        "none",
    )
    return cv2.imread("p.png", cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]].astype(int)


def where(picture, color):
    strongest = picture[..., np.argmax(color)]
    return (picture[..., 3] > 0) & (strongest > 2 * (picture[..., :3].sum(-1) - strongest))


def holes_in(picture):
    return (
        cv2.connectedComponents(np.pad(picture[..., 3] < 255, 1, constant_values=1).astype("u1"))[0]
        - 2
    )


def test_a_preview_is_framed_on_the_bulk_and_repeatable():
    depth, color = (images.load(file).copy() for file in SAMPLE)
    depth[5:8, 5:8] = 60000
    done = run(save("d.png", depth), save("c.png", color), "--preview", "a.png")
    run("d.png", "c.png", "--preview", "b.png", "--axes", "ros", "-o", "b.ply")
    picture = images.load("a.png").astype(int)
    assert done.stdout == b"" and picture.shape == (768, 1024, 3)
    assert (abs(picture - images.load("b.png")).max(-1) > 8).mean() < 0.01
    assert run("d.png", "c.png", "--preview", "-").stdout == Path("a.png").read_bytes()
    assert 0.5 < (picture.min(-1) < 255).mean() < 0.95
    rug = (picture[..., 0] > 2 * picture[..., 1]) & (picture[..., 0] > 2 * picture[..., 2])
    sofa = picture[..., 2] > 2 * picture[..., 0]
    assert rug.nonzero()[0].mean() > sofa.nonzero()[0].mean()


@pytest.mark.parametrize("kind", KINDS)
def test_a_ball_is_round_whole_shaded_and_fills_the_frame(kind):
    poses = [make_pose((-np.sin(a), 0, -np.cos(a)), np.degrees(a)) for a in (-0.7, 0, 0.7)]
    record([Sphere((0, 0, 0), 0.4, RED)], poses)
    picture = draw("r", *CAMERA, *kind)
    v, u = where(picture, RED).nonzero()
    assert (
        (picture[50:190, 90:230, 3] == 255).all()
        and 0.85 * 240 < np.ptp(v) < 240
        and abs(u.mean() - 160) < 8
    )
    assert len(u) == pytest.approx(np.pi / 4 * np.ptp(u) * np.ptp(v), 0.06)
    assert np.ptp(u) == pytest.approx(np.ptp(v), 0.15)  # no camera saw its poles
    assert picture[80, 130, 0] > 1.1 * picture[180, 210, 0]  # the light is at the upper left


@pytest.mark.parametrize("size", ["64x48", "1200x900"])
@pytest.mark.parametrize("stride", [1, 12])
@pytest.mark.plain_build
def test_a_slanted_noisy_cloud_has_no_speckle_at_any_density(size, stride):
    depth = cast(
        [Plane((0, 0, 2), (0.3, -1, -1), RED)], pinhole_rays(320, 240, (300, 300, 159.5, 119.5))
    ).depth
    noise = np.random.default_rng(0).normal(0, 0.001, depth.shape) * depth**2
    save("d.png", (1000 * (depth + noise)).astype("u2"))
    picture = draw("d.png", "--focal", 300, "--stride", stride, "--preview-size", size)
    assert holes_in(picture) == 0 and (picture[..., 3] == 255).mean() > 0.3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.plain_build
def test_no_wall_or_ceiling_hides_the_inside_of_a_room(kind):
    walls = [
        Plane(side, tuple(-np.sign(side)), BLUE)
        for side in [(1.5, 0, 0), (-1.5, 0, 0), (0, 0, 1.5), (0, 0, -1.5), (0, -0.6, 0)]
    ]
    scene = [*walls, Plane((0, 0.8, 0), (0, -1, 0), GREEN), Sphere((0, 0.6, 0), 0.2, RED)]
    record(
        scene,
        [make_pose((0, 0, 0), yaw, pitch) for yaw in range(0, 360, 60) for pitch in (-20, 55)],
    )
    for yaw in 0, 150:
        picture = draw("r", *CAMERA, *kind, "--preview-angle", f"{yaw},0")
        floor, wall = where(picture, GREEN), where(picture, BLUE)
        assert floor.mean() > 0.1 and where(picture, RED).sum() > 50
        assert floor.nonzero()[0].mean() > wall.nonzero()[0].mean()


def test_the_angle_moves_the_eye_right_and_up_and_behind():
    scene = [Plane((0, 0, 2), (0, 0, -1), BLUE), Sphere((0, 0, 1.2), 0.15, RED)]
    record(scene, [np.eye(4)])

    def ball_against_wall(angle):
        picture = draw("r", "--merge", *CAMERA, "--preview-angle", angle)
        return np.subtract(*(np.mean(where(picture, c).nonzero(), axis=1) for c in (RED, BLUE)))

    start = ball_against_wall("0,0")
    assert (ball_against_wall("30,0") - start)[1] < -20 and (ball_against_wall("0,30") - start)[
        0
    ] > 20
    assert where(draw("r", "--merge", *CAMERA, "--preview-angle", "180,0"), BLUE).mean() > 0.3


def test_the_background_shows_through_by_the_alpha():
    job = *SAMPLE, "--stride", 4, "--preview-size", "101X77"
    clear = draw(*job)
    run(*job, "--preview", "p.png", "--preview-background", "10,200,30")
    alpha = clear[..., 3:] / 255
    assert clear.shape == (77, 101, 4) and {0, 1} < set(alpha.ravel())
    assert (
        abs(clear[..., :3] * alpha + (1 - alpha) * (10, 200, 30) - images.load("p.png")).max() < 2
    )


@pytest.mark.parametrize("size", [(1, 1), (2, 1), (3, 3)])
def test_the_least_cloud_is_drawn(size):
    images.save_frame(*size, holes=0)
    assert draw("d.png", "c.png", *KINECT, "--mesh")[..., 3].any()


@pytest.mark.parametrize(
    "option, value",
    [
        ("angle", "30"),
        ("angle", "nan,0"),
        ("size", "800"),
        ("size", "8193x100"),
        ("size", "0x0"),
        ("background", "white"),
        ("background", "0,0,256"),
    ],
)
def test_a_wrong_value_is_named(option, value):
    refused(*SAMPLE, "--preview", "p.png", f"--preview-{option}", value, naming=value, status=2)


def test_its_options_need_a_preview():
    refused(*SAMPLE, "--preview-size", "80x60", naming="need --preview", status=2)


def test_a_thin_arm_of_a_fused_mesh_stays_in_the_picture():
    depth = np.zeros((110, 210), "u2")
    depth[5:105, 5:105] = depth[52:58, 5:205] = 1000
    images.save("arm.png", depth)
    run("arm.png", "--focal", 200, "--fuse", "--preview", "p.png", "--preview-size", "200x200")
    is_drawn = (images.load("p.png") != 255).any(-1)
    assert not is_drawn[:, [0, -1]].any() and is_drawn[:, 180:].any()
