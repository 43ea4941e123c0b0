"""--faces, and the simplifying of a fused GLB."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import make_room
import models
import reference
import scans
from clouds import read_cloud, read_glb
from raycast import Box, Sphere
from specimens import rows
from test_fuse import all_round, area, edges_of
from test_mesh_formats import linear
from tool import ROOM, SAMPLE, convert, refused, run, write
from walks import distance_to

VOXEL = 0.01
FUSED = "r", "--fuse", "--voxel", VOXEL


def record(scene, views=14):
    camera = scans.Camera(128, 96, 170, has_color=False, noise=0.001)
    for i, pose in enumerate(camera.film(scene, list(all_round(views)))):
        write(f"r/pose/{i}.txt", rows(pose))


def urchin(seed):
    """A ball with thin fins and spikes, which a collapse would readily pinch."""
    random, scene = np.random.default_rng(seed), [Sphere((0, 0, 0), 0.1, scans.GREY)]
    for _ in range(8):
        half = random.permutation([0.008, random.uniform(0.008, 0.06), 0.13])
        middle = random.uniform(-0.07, 0.07, 3)
        scene.append(Box(middle - half, middle + half, scans.GREY))
    return scene


def faults(mesh):
    """Counts the edges that two faces run along the same way, and those with only one face."""
    edges = Counter(map(tuple, edges_of(mesh.faces).tolist()))
    assert all(a != b for a, b in edges)
    return sum(n > 1 for n in edges.values()), sum((b, a) not in edges for a, b in edges)


def normals_of(mesh):
    a, b, c = mesh.points[mesh.faces].astype(float).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def volume(mesh):
    return np.linalg.det(mesh.points[mesh.faces].astype(float)).sum() / 6


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_closed_thing_with_thin_parts_stays_a_closed_manifold(seed):
    record(urchin(seed), 30)
    fine = convert(*FUSED)
    assert faults(fine) == (0, 0)
    for most in 3000, 600, 150:
        mesh = convert(*FUSED, "--faces", most)
        assert 0.7 * most < len(mesh.faces) <= most and faults(mesh) == (0, 0)
        assert len({*map(frozenset, mesh.faces.tolist())}) == len(mesh.faces)
        assert volume(mesh) == pytest.approx(volume(fine), rel=0.25 if most < 200 else 0.08)


@pytest.mark.parametrize("most", [2000, 300, 40])
def test_every_face_of_a_ball_still_faces_out(most):
    record([Sphere((0, 0, 0), 0.2, scans.GREY)])
    mesh = convert(*FUSED, "--faces", most, "--normals")
    assert (np.einsum("nc,nkc->nk", normals_of(mesh), mesh.points[mesh.faces]) > 0).all()
    assert (np.einsum("nc,nc->n", mesh.normals, mesh.points) > 0.17).all()


def test_a_glb_spends_little_on_flat_sides_and_keeps_the_edges():
    block = [Box((-0.15, -0.12, -0.1), (0.15, 0.12, 0.1), scans.GREY)]
    record(block, 30)
    fine = convert(*FUSED)
    assert faults(fine) == (0, 0)
    run(*FUSED, "-o", "o.glb")
    mesh = read_cloud("o.glb")
    assert len(mesh.faces) < len(fine.faces) / 10 and faults(mesh) == (0, 0)
    assert area(mesh) == pytest.approx(area(fine), rel=0.03)
    assert abs(volume(mesh) - volume(fine)) / area(fine) < VOXEL / 4
    for name in "o.obj", "o.stl":
        run(*FUSED, "-o", name)
        assert len(read_cloud(name).faces) == len(fine.faces)


@pytest.mark.plain_build
def test_a_rooms_glb_stays_within_half_a_voxel():
    run(ROOM, "--smooth", "--voxel", 0.02, "-o", "o.glb")
    points = models.sample(models.read_model("o.glb"))[0] * (1, -1, -1)
    assert np.quantile(distance_to(make_room.ROOM, points), 0.9) < 0.01


@pytest.mark.parametrize(
    "job", [(*SAMPLE, "--mesh", "--stride", 4), (ROOM, "--merge", "--mesh", "--stride", 4)]
)
def test_a_mesh_of_pixels_keeps_its_shape_and_its_colours(job):
    fine, mesh = convert(*job), convert(*job, "--faces", 5000)
    assert 4000 < len(mesh.faces) <= 5000 and faults(mesh)[0] == 0
    assert area(mesh) == pytest.approx(area(fine), rel=0.1)
    colors = dict(zip(map(tuple, fine.points), map(tuple, fine.colors), strict=True))
    pairs = zip(map(tuple, mesh.points), map(tuple, mesh.colors), strict=True)
    assert np.mean([colors.get(point) == color for point, color in pairs]) > 0.95
    assert (convert(*job, "--faces", 10**9).faces == fine.faces).all()


@pytest.mark.parametrize("name", ["o.glb", "o.obj", "o.stl"])
@pytest.mark.parametrize("source", [SAMPLE, (ROOM, "--merge")])
def test_every_format_gets_the_same_simplified_mesh(name, source):
    job = *source, "--mesh", "--stride", 8, "--faces", 2000
    plain = convert(*job)
    run(*job, "--units", "m", "-o", name)
    mesh = read_cloud(name)
    turn = (1, -1, -1) if name == "o.glb" else 1
    reference.assert_near(mesh.points[mesh.faces] * turn, plain.points[plain.faces])
    if name == "o.glb":
        reference.assert_close(
            read_glb(Path(name).read_bytes())[1]["COLOR_0"], linear(plain.colors)
        )


def test_each_frame_of_a_folder_is_simplified():
    run(ROOM, "--mesh", "--stride", 4, "--faces", 2000, "-o", "o")
    assert all(1500 < len(read_cloud(f"o/frame-{i}.ply").faces) <= 2000 for i in range(3))


def test_what_cannot_be_simplified_is_refused():
    refused(*SAMPLE, "--faces", 100, naming="--mesh", status=2)
    record([Sphere((0, 0, 0), 0.2, scans.GREY)])
    refused(*FUSED, "--faces", 2, "-o", "o.ply", naming="--faces")
