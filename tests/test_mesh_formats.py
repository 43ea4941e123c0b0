"""OBJ, GLB and STL: read back by Open3D, MeshLab and assimp, and held to their specifications."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
from images import save_frame
from tool import (
    ROOM,
    ROOT,
    SAMPLE,
    convert,
    meshlab_read,
    need,
    read_ply,
    refused,
    run,
    statuses,
    write,
)

FUSED = (ROOM, "--fuse", "--voxel", 0.05)
MESHES = [FUSED, (*SAMPLE, "--mesh", "--stride", 8), (ROOM, "--merge", "--mesh", "--stride", 8)]
Y_DOWN_TO_UP = np.array([1, -1, -1])


def linear(colors):
    """IEC 61966-2-1."""
    levels = colors / 255
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def read_glb(content):
    """The one primitive and its arrays by name, with the checks that glTF 2.0 asks for."""
    magic, version, length, json_size, kind = struct.unpack_from("<4sIII4s", content)
    assert (magic, version, length, kind) == (b"glTF", 2, len(content), b"JSON")
    tree, body = json.loads(content[20 : 20 + json_size]), content[28 + json_size :]
    assert struct.unpack_from("<I4s", content, 20 + json_size) == (len(body), b"BIN\0")
    assert json_size % 4 == 0 and tree["buffers"] == [{"byteLength": len(body)}]
    (primitive,) = tree["meshes"][tree["nodes"][tree["scenes"][0]["nodes"][0]]["mesh"]][
        "primitives"
    ]
    assert tree["materials"][primitive["material"]]["pbrMetallicRoughness"]["metallicFactor"] == 0
    arrays = {}
    for name, number in {**primitive["attributes"], "indices": primitive.get("indices")}.items():
        if number is None:
            continue
        accessor = tree["accessors"][number]
        view = tree["bufferViews"][accessor["bufferView"]]
        arrays[name] = np.ndarray(
            (accessor["count"], {"SCALAR": 1, "VEC3": 3}[accessor["type"]]),
            {5125: "<u4", 5126: "<f4"}[accessor["componentType"]],
            body[view.get("byteOffset", 0) :][: view["byteLength"]],
            accessor.get("byteOffset", 0),
            (view.get("byteStride", 4), 4),
        )
        if name == "POSITION":
            assert accessor["min"] == arrays[name].min(0).tolist()
            assert accessor["max"] == arrays[name].max(0).tolist()
    return primitive["mode"], arrays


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
    mode, arrays = read_glb(run("d.png", "--mesh", "--format", "glb").stdout)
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
        turn = Y_DOWN_TO_UP if name == "a.glb" else 1
        reference.assert_near(corners, plain.points[plain.faces] * turn)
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
    assert (facets["at"] == plain.points[plain.faces]).all() and not facets["x"].any()
    reference.assert_near(facets["normal"], normals / np.linalg.norm(normals, axis=1)[:, None])


def test_what_a_format_cannot_hold_is_refused():
    save_frame()
    refused("d.png", "-o", "a.stl", naming="--fuse or --mesh", status=2)
    refused("d.png", "-o", "a.glb", "--ascii", naming="no text form", status=2)
    refused("d.png", "-o", "a.obj", "--organized", naming="no grid", status=2)
    write("askew.txt", "3e38 3e38 3e38 0.3 -0.2 0.35 0.864581\n")
    refused("d.png", "--poses", "askew.txt", "-o", "a.glb", naming="infinite")


@pytest.mark.parametrize(
    "name, text", [("a.obj", ()), ("a.glb", ()), ("a.stl", ()), ("a.stl", ("--ascii",))]
)
@pytest.mark.parametrize("job", [(*SAMPLE, "--mesh", "--stride", 8, "--normals"), MESHES[2]])
def test_skip_existing_knows_a_whole_file_from_a_cut_one(name, text, job):
    job = *job, *text, "-o", name, "--skip-existing"
    run(*job)
    whole, made = Path(name).read_bytes(), Path(name).stat().st_ino
    assert "warning" not in run(*job).said and Path(name).stat().st_ino == made
    assert "other options" in run(*job, "--max-depth", 3).said
    for size in 70, len(whole) - 30:
        Path(name).write_bytes(whole[:size])
        assert "made again" in run(*job).said and Path(name).read_bytes() == whole


def test_the_suffixes_still_serve_for_a_ply_a_folder_or_anothers_file():
    run(*SAMPLE, "--stride", 8, "--format", "ply", "-o", "x.obj")
    assert len(read_ply("x.obj").points)
    assert "add --fuse" in run(ROOM, "--stride", 8, "-o", "dish.obj").said
    assert [file.suffix for file in Path("dish.obj").iterdir()] == [".ply"] * 3
    mine = write("mine.obj", "v 0 0 0\n")
    assert statuses(*SAMPLE, "--format", "ply", "-o", mine, "--skip-existing") == ["skipped"]
    assert Path(mine).read_text() == "v 0 0 0\n"
