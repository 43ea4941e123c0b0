"""A textured model's files: other programs open them, and side files go with their mesh."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import images
import models
from easel import JOB, error_on_wall, film, paint
from test_viewer import viewer
from tiny import files
from tool import ROOT, fault, need, refused, run

TEXTURED = *JOB, "--texture", "--faces", 400
SIDES = {"o.obj": ["o.obj.jpg", "o.obj.mtl"], "o.ply": ["o.ply.jpg"]}
# Each script leaves the faces' corners, their places from the image's bottom left, and the image.
BLENDER = """
import sys, bpy, numpy as np
np.bool = bool  # Debian 12's Blender is older than its NumPy
bpy.ops.wm.read_factory_settings(use_empty=True)
name = sys.argv[-1]
(bpy.ops.import_scene.gltf if name.endswith("glb") else bpy.ops.wm.obj_import)(filepath=name)
thing = bpy.context.selected_objects[0]
nodes = thing.active_material.node_tree.nodes
image = next(node.image for node in nodes if node.type == "TEX_IMAGE" and node.outputs[0].links)
corners = [thing.matrix_world @ thing.data.vertices[at.vertex_index].co for at in thing.data.loops]
np.savez(
    "read.npz",
    corners=np.array(corners)[:, [0, 2, 1]] * (1, 1, -1),
    uvs=[at.uv for at in thing.data.uv_layers[0].data],
    image=np.reshape(image.pixels[:], (image.size[1], -1, 4))[::-1, :, :3] * 255,
)
"""
MESHLAB = """
import sys, numpy as np, pymeshlab
meshes = pymeshlab.MeshSet()
meshes.load_new_mesh(sys.argv[-1])
mesh = meshes.current_mesh()
mesh.texture(0).save("read.png")
corners = mesh.vertex_matrix()[mesh.face_matrix()]
np.savez("read.npz", corners=corners, uvs=mesh.wedge_tex_coord_matrix())
"""


@pytest.fixture(autouse=True)
def recording(in_empty_folder):
    film()


def what_was_read():
    read = np.load("read.npz")
    image = read["image"] if "image" in read else images.load("read.png")[..., :3]
    points = read["corners"].reshape(-1, 3)
    faces = np.arange(len(points)).reshape(-1, 3)
    return models.Model(points, faces, image.astype("f4"), models.from_bottom(read["uvs"]))


def by_blender(name):
    need("blender")
    job = ["blender", "-b", "--python-exit-code", "1", "--python-expr", BLENDER, "--"]
    subprocess.run([*job, os.path.abspath(name)], check=True, capture_output=True)
    return what_was_read()


def by_meshlab(name):
    """Its makers' package has no JPEG reader, so it borrows that of Debian's MeshLab."""
    python = ROOT / "build/meshlab/bin/python"
    need(python)
    plugins = {"QT_PLUGIN_PATH": str(next(Path("/usr/lib").glob("*/qt5/plugins")))}
    subprocess.run([python, "-c", MESHLAB, name], check=True, env=os.environ | plugins)
    return what_was_read()


def by_assimp(name):
    need("assimp")
    job = ["assimp", "export", name, "read.glb", "-fglb2", "-embtex", "-ptv"]
    subprocess.run(job, check=True, capture_output=True)
    return models.read_model("read.glb")


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "reader, suffix",
    [
        (reader, suffix)
        for reader in (by_blender, by_meshlab, by_assimp)
        for suffix in ("glb", "obj")
    ]
    + [(by_meshlab, "ply")],
)
def test_peers_show_the_pattern_whatever_the_name(reader, suffix):
    name = f"Küche #2.{suffix}"
    run(*TEXTURED, "-o", name)
    model = reader(name)
    model.points = model.points * ((1, -1, -1) if suffix == "glb" else 1)
    assert error_on_wall(model) < 4


def test_a_glb_is_textured_unasked_and_needs_no_extension():
    content = run(*JOB, "--format", "glb").stdout
    tree = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    assert tree["extensionsUsed"] == ["KHR_materials_unlit"] and "extensionsRequired" not in tree
    assert "COLOR_0" not in tree["meshes"][0]["primitives"][0]["attributes"]
    assert tree["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] == 0


def test_a_text_ply_has_the_same_texture():
    assert error_on_wall(paint("--ascii", "--normals")) < 4


def test_names_that_differ_share_no_side_file():
    names = ["a b.ply", "a_b.ply", "a\nb.ply", "-a.ply", "ж" * 120 + ".ply", "a b.obj"]
    for name in names:
        run(*TEXTURED, "-o", f"./{name}")
        assert error_on_wall(models.read_model(name)) < 4
    assert len(list(Path().glob("*.jpg"))) == len(names)


@pytest.mark.parametrize("name, side", [(name, side) for name in SIDES for side in SIDES[name]])
def test_a_side_file_replaces_only_its_own_kind(name, side):
    photo = (ROOT / "samples/lounge/frame-00.color.jpg").read_bytes()
    Path(side).write_bytes(photo)
    refused(*TEXTURED, "-o", name, naming=side)
    Path("tree").mkdir()
    Path("r").rename("tree/o")
    refused("tree", "--recursive", *TEXTURED[1:], "--format", name[2:], "-o", ".", naming=side)
    assert Path(side).read_bytes() == photo


@pytest.mark.parametrize("name", SIDES)
def test_side_files_are_replaced_with_their_mesh_or_not_at_all(name):
    Path("out").mkdir()
    run(*TEXTURED, "--rgb-norm", "-o", f"out/{name}")
    old = files("out")
    assert sorted(os.listdir("out")) == [name, *SIDES[name]]
    for after in range(len(old)):
        run(*TEXTURED, "-o", f"out/{name}", env=fault("rename", after), status=1)
        assert files("out") == old
    run(*TEXTURED, "-o", f"out/{name}")
    assert error_on_wall(models.read_model(f"out/{name}")) < 4


@pytest.mark.parametrize("name", ["o.glb", *SIDES])
def test_skip_existing_wants_the_side_files_too(name):
    job = *TEXTURED, "-o", name, "--skip-existing"
    run(*job)
    made = Path(name).stat().st_ino
    assert "warning" not in run(*job).said and Path(name).stat().st_ino == made
    for side in SIDES.get(name, []):
        Path(side).unlink()
        run(*job)
        assert Path(side).exists()
    assert "made again" in run(*job, "--texture=256").said


def test_a_texture_needs_a_format_and_a_place_for_it():
    refused(*TEXTURED, naming=["several files", ".glb"], status=2)
    refused(*TEXTURED, "-o", "o.stl", naming="texture", status=2)


def test_a_texture_beside_the_frames_is_not_taken_for_one():
    for path in Path("r").glob("*/*"):
        path.rename(f"r/{path.stem}.{path.parent.name}{path.suffix}")
    for name in "depth", "rgb", "pose":
        Path("r", name).rmdir()
    for _ in range(2):
        assert "warning" not in run(*TEXTURED, "-o", "r/0.obj").said


def test_the_viewer_gets_the_texture():
    run(*JOB, "--view", "-o", "o.glb", env=viewer('cp "$(dirname "$1")"/*.jpg .'))
    model = models.read_model("seen.ply")
    in_glb = models.read_model("o.glb")
    assert (model.colors == in_glb.colors).all() and abs(model.uvs - in_glb.uvs).max() < 1e-6
    assert os.listdir("tmp") == []
