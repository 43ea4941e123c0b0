"""--fuse, against geometry."""

from pathlib import Path

import numpy as np
import pytest

from images import save
from specimens import rows
from tool import read_ply, refused, run

WIDTH, HEIGHT, FOCAL, RADIUS = 320, 240, 300, 0.3
PAINT = (200, 90, 30)


def camera(fy=FOCAL):
    return "--intrinsics", f"{FOCAL},{fy},159.5,119.5", "--depth-scale", "1000"


def record_ball(views, fy=FOCAL):
    """From all round, 1 m from its centre, with 3 mm of noise."""
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    square = ((u - 159.5) / FOCAL) ** 2 + ((v - 119.5) / fy) ** 2 + 1
    reach = 1 - square * (1 - RADIUS**2)
    depth = (1 - np.sqrt(abs(reach))) / square
    noise = np.random.default_rng(0).normal(0, 0.003, (views, HEIGHT, WIDTH))
    for folder in "depth", "rgb", "pose":
        Path("r", folder).mkdir(parents=True)
    for i in range(views):
        z, turn = 1 - (2 * i + 1) / views, i * np.pi * (3 - 5**0.5)
        ahead = np.array([np.cos(turn), np.sin(turn), 0]) * (1 - z * z) ** 0.5 + [0, 0, z]
        right = np.array([-np.sin(turn), np.cos(turn), 0])
        pose = np.column_stack([right, np.cross(ahead, right), ahead, -ahead])
        Path(f"r/pose/{i}.txt").write_text(rows(pose))
        save(f"r/depth/{i}.png", ((reach > 0) * (depth + noise[i]) * 1000).round().astype("u2"))
        save(f"r/rgb/{i}.png", np.full((HEIGHT, WIDTH, 3), PAINT, "u1"))


@pytest.mark.parametrize("fy", [FOCAL, -FOCAL])
def test_a_noisy_ball_is_closed_true_and_wound_outward(fy, kernel_style):
    record_ball(60, fy)
    mesh = read_ply(run("r", "--fuse", *camera(fy)).stdout)
    points, faces = mesh.points.astype("f8"), np.asarray(mesh.faces)
    edges = np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
    assert len(points) - len(edges) // 2 + len(faces) == 2  # one piece, with no handle
    assert abs(np.linalg.norm(points, axis=1) - RADIUS).mean() < 0.001
    assert np.linalg.det(points[faces]).sum() / 6 == pytest.approx(4 / 3 * np.pi * RADIUS**3, 0.02)
    assert (mesh.colors == PAINT).all()


def test_the_bytes_do_not_depend_on_jobs():
    record_ball(12)
    outputs = {run("r", "--fuse", "--normals", *camera(), "-j", jobs).stdout for jobs in "125"}
    assert len(outputs) == 1


def test_one_frame_of_a_wall_has_nothing_behind_it():
    save("d.png", np.full((HEIGHT, WIDTH), 1003, "u2"))
    mesh = read_ply(run("d.png", "--fuse", *camera()).stdout)
    assert abs(mesh.points[:, 2] - 1.003).max() < 1e-4
    a, b, c = mesh.points[np.asarray(mesh.faces)].transpose(1, 0, 2)
    facing_area = -np.cross(b - a, c - a)[:, 2].sum() / 2
    assert facing_area == pytest.approx(WIDTH * HEIGHT * (1.003 / FOCAL) ** 2, 0.05)


def test_frames_without_poses_are_refused():
    for name in "01":
        save(f"r/depth/{name}.png", np.full((HEIGHT, WIDTH), 1000, "u2"))
    refused("r", "--fuse", *camera(), naming="--poses")
