"""OBJ, GLB and STL: read back by Open3D, MeshLab and assimp, and held to their specifications."""

import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
import tiny
from clouds import read_cloud, read_glb
from images import save_frame
from tool import (
    KINECT,
    ROOM,
    ROOT,
    SAMPLE,
    convert,
    meshlab_read,
    need,
    read_ply,
    refused,
    run,
    write,
)

FUSED = (ROOM, "--fuse", "--voxel", 0.05, "--texture=0", "--faces", 10**9)
MESHES = [FUSED, (*SAMPLE, "--mesh", "--stride", 8), (ROOM, "--merge", "--mesh", "--stride", 8)]
Y_DOWN_TO_UP = np.array([1, -1, -1])


def linear(colors):
    """IEC 61966-2-1."""
    levels = colors / 255
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("job", [*MESHES, (*SAMPLE, "--stride", 8), (SAMPLE[0], "--voxel", 0.1)])
@pytest.mark.plain_build
def test_a_glb_has_y_up_and_linear_colours(job):
    plain = convert(*job, "--normals")
    run(*job, "--normals", "-o", "a.GLB")
    assert Path("a.GLB").read_bytes() == run(*job, "--normals", "--format", "glb").stdout
    mode, arrays = read_glb(Path("a.GLB").read_bytes())
    assert (arrays["POSITION"] == plain.points * Y_DOWN_TO_UP).all()
    assert (arrays["NORMAL"] == plain.normals * Y_DOWN_TO_UP).all()
    assert abs(np.linalg.norm(arrays["NORMAL"], axis=1) - 1).max() < 5e-4
    if plain.colors is not None:
        reference.assert_close(arrays["COLOR_0"], linear(plain.colors))
    assert mode == (0 if plain.faces is None else 4)
    assert mode == 0 or (arrays["indices"].reshape(-1, 3) == plain.faces).all()


def test_a_glb_without_a_triangle_holds_its_points():
    save_frame(1, 1, holes=0)
    mode, arrays = read_glb(run("d.png", *KINECT, "--mesh", "--format", "glb").stdout)
    assert mode == 0 and list(arrays) == ["POSITION"]


def by_open3d(name):
    mesh = pytest.importorskip("open3d").io.read_triangle_mesh(name)
    faces = np.asarray(mesh.triangles)
    colors = np.asarray(mesh.vertex_colors)[faces] if mesh.has_vertex_colors() else None
    return np.asarray(mesh.vertices)[faces], colors


def by_meshlab(name):
    """Through its makers' package, as Debian's build reads no GLB and aborts on any OBJ's faces."""
    python = ROOT / "build/meshlab/bin/python"
    need(python)
    script = "import pymeshlab, sys; s = pymeshlab.MeshSet(); s.load_new_mesh(sys.argv[1]); "
    script += "s.save_current_mesh('b.ply')"
    subprocess.run([python, "-c", script, name], check=True, capture_output=True)
    return by_open3d("b.ply")


def by_assimp(name):
    need("assimp")
    subprocess.run(["assimp", "export", name, "b.glb", "-fglb2"], check=True, capture_output=True)
    return by_open3d("b.glb")


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "reader, name, options",
    [
        (reader, name, options)
        for reader in (by_open3d, by_meshlab, by_assimp)
        for name, *options in (
            ["a.obj"],
            ["a.obj", "--normals"],
            ["a.glb", "--normals"],
            ["a.stl"],
            ["a.stl", "--ascii"],
        )
    ],
)
def test_peers_read_the_same_triangles(reader, name, options):
    for job in MESHES[::2]:
        plain = convert(*job)
        run(*job, *options, "-o", name)
        corners, colors = reader(name)
        turn, scale = Y_DOWN_TO_UP if name == "a.glb" else 1, 1000 if name == "a.stl" else 1
        reference.assert_near(corners / scale, plain.points[plain.faces] * turn)
        if name != "a.stl":
            levels = linear(plain.colors) if name == "a.glb" else plain.colors / 255
            reference.assert_near(
                colors,
                levels[plain.faces],
                2e-6 if (reader, name) != (by_meshlab, "a.glb") else 1 / 255,
            )


@pytest.mark.plain_build
def test_meshlab_reads_an_obj_of_points():
    job = *SAMPLE, "--stride", 8, "--normals"
    run(*job, "-o", "a.obj")
    plain, theirs = convert(*job), meshlab_read("a.obj", "vc")
    assert (theirs.points == plain.points).all() and (theirs.colors == plain.colors).all()
    lines = [line.split() for line in Path("a.obj").read_text().splitlines()]
    assert (
        np.array([line[1:] for line in lines if line[:1] == ["vn"]], "f4") == plain.normals
    ).all()


def test_an_stl_has_its_count_and_outward_unit_normals():
    content, plain = run(*FUSED, "--format", "stl").stdout, convert(*FUSED)
    facets = np.frombuffer(content[84:], [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("x", "u2")])
    assert struct.unpack_from("<I", content, 80) == (len(plain.faces),) and content[:5] != b"solid"
    a, b, c = plain.points[plain.faces].astype(float).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    assert (facets["at"] == plain.points[plain.faces] * np.float32(1000)).all() and not facets[
        "x"
    ].any()
    reference.assert_near(facets["normal"], normals / np.linalg.norm(normals, axis=1)[:, None])


def test_what_a_format_cannot_hold_is_refused():
    save_frame(80, 60)
    refused("d.png", "-o", "a.stl", naming="--fuse or --mesh", status=2)
    refused("d.png", "-o", "a.glb", "--ascii", naming="no text form", status=2)
    refused("d.png", "-o", "a.obj", "--organized", naming="no grid", status=2)
    write("askew.txt", "3e38 3e38 3e38 0.3 -0.2 0.35 0.864581\n")
    refused("d.png", "--poses", "askew.txt", "--as-given", "-o", "a.glb", naming="infinite")


@pytest.mark.parametrize(
    "name, text", [("a.obj", ()), ("a.glb", ()), ("a.stl", ()), ("a.stl", ("--ascii",))]
)
@pytest.mark.parametrize("job", [(*SAMPLE, "--mesh", "--stride", 8, "--normals"), MESHES[2]])
def test_skip_existing_knows_a_whole_file_from_a_cut_one(name, text, job):
    job = *job, *text, "-o", name, "--skip-existing"
    run(*job)
    whole, made = Path(name).read_bytes(), Path(name).stat().st_ino
    assert "warning" not in run(*job).said and Path(name).stat().st_ino == made
    assert "made again" in run(*job, "--max-depth", 3).said and Path(name).read_bytes() != whole
    for size in 70, len(whole) - 30:
        Path(name).write_bytes(whole[:size])
        assert "made again" in run(*job).said and Path(name).read_bytes() == whole


def test_the_format_option_overrules_a_meshs_suffix():
    job = *SAMPLE, "--stride", 8, "--format", "ply"
    run(*job, "-o", "x.obj")
    assert len(read_ply("x.obj").points)


@pytest.mark.parametrize("name", ["x.glb", "x.obj", "x.stl"])
def test_a_recording_given_a_meshs_name_becomes_that_file(name):
    tiny.record(2)
    write("list", "r/depth/0.png\tr/rgb/0.png\nr/depth/1.png\tr/rgb/1.png\n")
    kind, voxel = ("--format", name[2:]), ("--voxel", 0.1)
    for given, meant in [
        (("r", *voxel), ["--fuse"]),
        (("r", *voxel, "--frames", "0:1"), ["--fuse"]),
        (("--list", "list", "--poses", "r/pose", *voxel), ["--fuse"]),
        (("r", "--merge", "--mesh"), []),
        (("r", "--mesh", "--frames", "0:1"), []),
    ]:
        run(*given, "-o", name)
        assert len(read_cloud(name).faces) > 20
        assert Path(name).read_bytes() == run(*given, *meant, *kind, "-o", "-").stdout
        Path(name).unlink()
    refused("r", "--mesh", "-o", name, naming=[name, "--merge"], status=2)


def test_a_merge_given_a_meshs_name_is_not_fused():
    frames = tiny.record(2)
    run("r", "--merge", "-o", "x.obj")
    cloud = read_cloud("x.obj")
    reference.assert_near(cloud.points, tiny.in_world(frames))
    assert len(cloud.faces) == 0
    refused("r", "--merge", "-o", "x.stl", naming="--mesh", status=2)


def test_a_slash_or_a_folder_that_is_there_makes_a_meshs_name_a_folder():
    tiny.record(2)
    for name in "x.glb/", "x.glb":
        run("r", "-o", name)
        assert sorted(os.listdir("x.glb")) == ["0.ply", "1.ply"]


@pytest.mark.parametrize("job", [["r/depth/0.png"], ["r"], ["r", "--merge"], ["r", "--fuse"]])
def test_no_cloud_or_folder_gets_a_pictures_name(job):
    tiny.record(2)
    refused(*job, "-o", "look.png", naming=["look.png", "--preview"], status=2)
    refused(*job, "-o", "scan.bag", naming=["scan.bag", ".ply"], status=2)
