"""A saved PLY as input: ours, those of Open3D, PCL and MeshLab, and those built here by hand."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import images
import reference
import tiny
from clouds import is_marked_partial, read_cloud
from images import put
from make_room import FLOOR, POSES
from test_stored_files import CLOUDS, COLOR, POINTS, SECOND
from test_stored_files import ply as stored_ply
from test_viewer import viewer
from tool import (
    ROOT,
    SAMPLE,
    convert,
    described,
    need,
    read_ply,
    records,
    refused,
    reports,
    run,
)

KINDS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
KINDS |= {"float": "f4", "double": "f8", "float32": "f4", "uint8": "u1"}
FORMS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
RANDOM = np.random.default_rng(0)
CLOUD = RANDOM.uniform(-2, 2, (500, 3)).astype("f4")
COLORS = RANDOM.integers(0, 256, (500, 3))
NORMALS = CLOUD / np.linalg.norm(CLOUD, axis=-1, keepdims=True)
LABELS = RANDOM.integers(0, 70000, 500)
TILT = np.array([np.sin(0.2), 0, 0, np.cos(0.2)])
XYZ, RGB = "x y z", "red green blue"


def columns(kind, names, values):
    table = np.reshape(values, (len(values), -1))
    return [(f"{kind} {name}", table[:, i]) for i, name in enumerate(names.split())]


def ply(form="binary_little_endian", comments=(), **elements):
    """Each element is a list of a property's declaration and its values."""
    lines, body = ["ply", f"format {form} 1.0", *(f"comment {line}" for line in comments)], b""
    for name, properties in elements.items():
        lines += [f"element {name} {len(properties[0][1])}"]
        lines += [f"property {declared}" for declared, _ in properties]
        for row in zip(*(values for _, values in properties), strict=True):
            fields = []
            for (declared, _), value in zip(properties, row, strict=True):
                kinds = [
                    FORMS[form] + KINDS[kind] for kind in declared.split()[:-1] if kind != "list"
                ]
                fields += [np.array([len(value)], kinds[0])] if len(kinds) == 2 else []
                fields += [np.ravel(value).astype(kinds[-1])]
            text = " ".join(str(number) for field in fields for number in field) + "\n"
            body += text.encode() if form == "ascii" else b"".join(map(bytes, fields))
    return "\n".join([*lines, "end_header\n"]).encode() + body


def save(name, points=CLOUD, more=(), **rest):
    return put(name, ply(vertex=[*columns("float", XYZ, points), *more], **rest))


def sheet(side=12):
    """A bent square of 1 m, as vertices and triangles."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side)] * 2))
    a = (np.arange(side - 1) + side * np.arange(side - 1)[:, None]).ravel()
    faces = np.r_[np.c_[a, a + 1, a + side], np.c_[a + 1, a + side + 1, a + side]]
    return np.c_[x, y, 0.1 * x * x].astype("f4"), faces


def corners(faces):
    return [("list uchar int vertex_indices", faces)]


def room():
    """The sample frame's points in its camera's axes, and their heights above the floor."""
    points = reference.points(images.load(SAMPLE[0]))[::23]
    return points, FLOOR - reference.moved(points, POSES[0])[:, 1]


@pytest.mark.parametrize("form", FORMS)
def test_any_order_and_type_of_properties_is_read_and_the_rest_is_named(form):
    vertex = [
        *columns("uint8", "diffuse_blue diffuse_green diffuse_red", COLORS[:, ::-1]),
        ("list uchar short neighbours", [range(i % 3) for i in range(500)]),
        *columns("double", "z y x", CLOUD[:, ::-1]),
        *columns("float32", "nx ny nz", 3 * NORMALS),
        ("int label", LABELS),
        ("uchar alpha", [255] * 500),
        ("short intensity", -LABELS % 999),
    ]
    polygons = [[0, 1, 2], [3, 4, 5, 6, 7], [8, 9]]
    face = [("char flags", [1, 2, 3]), ("list ushort uint vertex_index", polygons)]
    content = ply(form, edge=[("int from", [1, 2])], face=face, vertex=vertex)
    head, body = content.split(b"end_header\n")
    body = body.replace(b"\n", b" \r\n") if form == "ascii" else body
    done = run(put("a.ply", head.replace(b"\n", b"\r\n") + b"end_header\r\n" + body))
    cloud = read_ply(done.stdout)
    assert np.array_equal(cloud.points, CLOUD) and np.array_equal(cloud.colors, COLORS)
    assert np.array_equal(cloud.labels, LABELS) and abs(cloud.normals - NORMALS).max() < 1e-6
    assert len(cloud.faces) == 4 and cloud.faces[0].tolist() == [0, 1, 2]
    assert set(cloud.faces[1:].ravel()) == set(polygons[1])
    assert "three corners, each edge, the faces' flags, neighbours, intensity\n" in done.said


@pytest.mark.parametrize("faces_lead", [False, True])
def test_concave_polygons_are_covered_exactly_from_any_first_corner(faces_lead):
    shapes = [
        ([(0, 0), (1, 0), (0, 1)], 0.5),
        ([(0, 0), (2, 1), (0, 2), (1, 1)], 1),
        ([(0, 0), (1, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)], 5),
        ([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], 8),
    ]
    points, polygons, area = [], [], 0
    for outline, size in shapes:
        polygons += [len(points) + np.roll(range(len(outline)), i) for i in range(len(outline))]
        points += [(x, 5, y) for x, y in outline]
        area += size * len(outline)
    elements = [("vertex", columns("float", XYZ, points)), ("face", corners(polygons))]
    found = convert(put("a.ply", ply(**dict(elements[:: -1 if faces_lead else 1]))))
    a, b, c = found.points[found.faces].transpose(1, 0, 2)
    areas = -np.cross(b - a, c - a)[:, 1] / 2
    assert areas.min() >= 0 and areas.sum() == area


PACKED = (COLORS @ (1 << 16, 1 << 8, 1)).astype("u4")


@pytest.mark.parametrize("form", ["ascii", "binary_big_endian"])
@pytest.mark.parametrize(
    "colors",
    [
        columns("float", RGB, COLORS / 255),
        columns("double", RGB, COLORS),
        columns("ushort", RGB, COLORS * 257),
        columns("int", RGB, COLORS),
        [("float rgb", PACKED.view("f4"))],
        [("uint rgba", PACKED | 0xFF000000)],
    ],
    ids=lambda colors: colors[0][0],
)
def test_each_form_of_colour_gives_the_same_bytes(colors, form):
    assert np.array_equal(convert(save("a.ply", more=colors, form=form)).colors, COLORS)


def test_negative_labels_and_true_transparency_are_said_to_be_left_out():
    done = run(save("a.ply", more=[("int label", LABELS - 9999), ("uchar alpha", LABELS % 256)]))
    assert "left out: label, alpha" in done.said and read_ply(done.stdout).labels is None


@pytest.mark.plain_build
@pytest.mark.parametrize("as_text", [False, True])
def test_open3ds_clouds_and_meshes(as_text):
    open3d = pytest.importorskip("open3d")
    vectors = open3d.utility.Vector3dVector
    cloud = open3d.geometry.PointCloud(vectors(CLOUD))
    cloud.colors, cloud.normals = vectors(COLORS / 255), vectors(NORMALS)
    open3d.io.write_point_cloud("cloud.ply", cloud, write_ascii=as_text)
    found = convert("cloud.ply")
    assert abs(found.points - CLOUD).max() < 1e-5 and abs(found.normals - NORMALS).max() < 1e-5
    assert np.array_equal(found.colors, COLORS)
    box = open3d.geometry.TriangleMesh.create_box(3, 2, 1)
    open3d.io.write_triangle_mesh("box.ply", box, write_ascii=as_text)
    run("box.ply", "-o", "box.stl")
    again = open3d.io.read_triangle_mesh("box.stl").remove_duplicated_vertices()
    assert again.get_surface_area() == pytest.approx(22e6)
    assert sorted(described("box.ply")["size"]) == pytest.approx([1, 2, 3], abs=0.01)


@pytest.mark.plain_build
@pytest.mark.parametrize("how", ["-format 0", "-format 1", "-format 1 -use_camera 0"])
def test_pcls_organized_clouds(how):
    need("pcl_pcd2ply")
    points, is_there = CLOUD.copy(), LABELS % 5 > 0
    points[~is_there] = np.nan
    header = "VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\n"
    header += "WIDTH 25\nHEIGHT 20\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 500\nDATA binary\n"
    put("a.pcd", header.encode() + np.c_[points.view("u4"), PACKED].tobytes())
    subprocess.run(["pcl_pcd2ply", *how.split(), "a.pcd", "a.ply"], check=True, capture_output=True)
    found = convert("a.ply")
    assert abs(found.points - CLOUD[is_there]).max() < 1e-6
    assert np.array_equal(found.colors, COLORS[is_there])
    if "camera" not in how:
        run("a.ply", "--organized", "-o", "grid.npy")
        assert np.allclose(np.load("grid.npy")[..., :3], points.reshape(20, 25, 3), equal_nan=True)


def quarters(name, colors):
    """A picture of four plain quarters, from the top left by rows."""
    images.save(name, np.kron(np.reshape(colors, (2, 2, 3)), np.ones((8, 8, 1))).astype("u1"))


def colors_of_quarters(points, colors):
    """For a sheet that is painted so that x is u, and y is v from the bottom."""
    return colors[(points[:, 0] > 0.5) + 2 * (points[:, 1] < 0.5)]


@pytest.mark.plain_build
def test_meshlabs_textured_mesh_keeps_its_colour():
    python = ROOT / "build/meshlab/bin/python"
    need(python)
    points, faces = sheet()
    quarters("paint.png", COLORS[:4])
    lines = ["mtllib a.mtl", "usemtl paint", *(f"v {x} {y} {z}\nvt {x} {y}" for x, y, z in points)]
    lines += ["f " + " ".join(f"{i}/{i}" for i in face) for face in faces + 1]
    put("a.obj", "\n".join([*lines, ""]).encode())
    put("a.mtl", b"newmtl paint\nmap_Kd paint.png\n")
    script = "import pymeshlab; s = pymeshlab.MeshSet(); s.load_new_mesh('a.obj'); "
    script += "s.save_current_mesh('a.ply'); s.save_current_mesh('b.ply', binary=False)"
    subprocess.run([python, "-c", script], check=True, capture_output=True)
    for name in "a.ply", "b.ply":
        found = convert(name)
        assert abs(found.points[found.faces] - points[faces]).max() < 1e-6
        assert np.array_equal(found.colors, colors_of_quarters(found.points, COLORS))


def textured(name="a.ply", image="my paint.png"):
    points, faces = sheet()
    face = [*corners(faces), ("list uchar float texcoord", points[faces, :2].reshape(-1, 6))]
    return save(name, points, face=face, comments=[f"TextureFile {image}"])


def test_a_texture_is_found_only_beside_its_mesh_and_is_an_input():
    quarters("scan/my paint.png", COLORS[:4])
    found = convert(textured("scan/a.ply", r"C:\scans\my paint.png"), "--crop", "0.3,1,0,0.8,0,1")
    assert np.array_equal(found.colors, colors_of_quarters(found.points, COLORS))
    refused("scan/a.ply", "--preview", "scan/my paint.png", naming="also an input")
    refused("scan/a.ply", "--texture", "--faces", 9, "-o", "b.glb", naming="--faces keeps no")
    quarters("private.png", COLORS[:4])
    refused(textured("scan/b.ply", "../private.png"), naming=["scan/private.png", "--texture=0"])
    assert convert("scan/b.ply", "--texture=0").colors is None
    assert described("scan/b.ply")["textures"] == ["scan/private.png"]


@pytest.mark.parametrize("name", ["b.glb", "b.obj", "b.ply"])
def test_a_cropped_mesh_keeps_its_texture(name):
    quarters("my paint.png", COLORS[:4])
    job = textured(), "--crop", "0.3,1,0,0.8,0,1", "-o", name
    run(*job)
    content = Path(name if name == "b.glb" else f"{name}.jpg").read_bytes()
    image = images.load(put("found.jpg", content[content.index(b"\xff\xd8\xff\xe0") :]))
    assert abs(image[2::11, 2::11].reshape(4, 3) - COLORS[:4]).max() < 16
    if name == "b.ply":
        found = convert(name)
        is_clear = (abs(found.points[:, :2] - 0.5) > 0.15).all(-1) & (found.points[:, 0] > 0.3)
        errors = found.colors - colors_of_quarters(found.points, COLORS)
        assert is_clear.any() and abs(errors[is_clear]).max() < 16
        os.rename("b.ply", "c.ply")
        refused("c.ply", "-o", "b.ply", naming="b.ply.jpg: the output is also an input")


def test_a_texture_may_be_placed_by_vertices_or_lie_in_several_images():
    points, faces = sheet()
    quarters("0.png", COLORS[:4])
    quarters("1.png", COLORS[4:8])
    comments = ["TextureFile 0.png", "TextureFile 1.png"]
    save("a.ply", points, columns("float", "s t", points), comments=comments[:1])
    assert np.array_equal(convert("a.ply").colors, colors_of_quarters(points, COLORS))
    uvs = ("list uchar float texcoord", points[faces, :2].reshape(-1, 6))
    face = [*corners(faces), uvs, ("int texnumber", [1] * len(faces))]
    found = convert(save("b.ply", points, face=face, comments=comments))
    assert np.array_equal(found.colors, colors_of_quarters(points, COLORS[4:]))
    face[1] = uvs[0], uvs[1] + 1
    save("c.ply", points, face=face, comments=comments)
    assert "several images that repeat, so only the points" in run("c.ply", "-o", "c.glb").said


@pytest.mark.parametrize("name", [name for name in CLOUDS if name.endswith("ply")])
def test_what_earlier_releases_wrote_opens_whole(name):
    cloud = convert(put(name, CLOUDS[name]))
    assert np.array_equal(cloud.points, POINTS) and cloud.colors.tobytes() == COLOR * 3


@pytest.mark.parametrize("options", [("--mesh", "--normals"), ("--ascii",), ("--organized",)])
def test_our_own_file_is_written_again_as_it_was_and_opens_no_device(options):
    run(*SAMPLE, "--stride", 8, *options, "-o", "a.ply")
    same = [option for option in options if option != "--mesh"]
    again = run("a.ply", *same, env={"OCL_ICD_VENDORS": "none"}).stdout
    assert records(again) == records(Path("a.ply").read_bytes())


def test_the_recorded_unit_and_view_are_honoured_through_every_move():
    view = "view=1,0,0,500,0,1,0,0,0,0,1,0"
    put("a.ply", stored_ply(f"{SECOND} units=mm {view}", POINTS * 1000))
    turn = "--transform", "0,-1,0,1,0,0,0,0,1,5,6,7"
    moved = (POINTS @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + (5, 6, 7)) @ reference.AXES["ros"].T
    run("a.ply", *turn, "--axes", "ros", "--units", "cm", "-o", "b.ply")
    reference.assert_near(read_ply("b.ply").points, 100 * moved, 1e-3)
    run("b.ply", "--view", env=viewer())
    reference.assert_near(read_ply("seen.ply").points, POINTS + (0.5, 0, 0))
    assert described("b.ply")["unit"] == "cm"
    assert len(convert("a.ply", "--crop", "-2,0,-1,1,0,3").points) == 2


def test_far_coordinates_get_an_origin_that_later_runs_honour():
    world = CLOUD.astype(float) + (500_123.4567, 5_400_789.1234, 321)
    put("a.ply", ply(vertex=columns("double", XYZ, world)))
    assert "500000,5401000,0 m is subtracted" in run("a.ply", "-o", "b.ply").said
    reference.assert_near(read_ply("b.ply").points, world - (500_000, 5_401_000, 0), 1e-4)
    assert described("b.ply")["origin"] == [500_000, 5_401_000, 0]
    back = "--transform", "1,0,0,0,1,0,0,0,1,-500123.4567,-5400789.1234,-321"
    for job in ["b.ply"], ["a.ply", "--as-given"]:
        reference.assert_near(convert(*job, *back).points, CLOUD, 1e-4)
    put("c.ply", ply(vertex=columns("double", XYZ, np.r_[[[0, 0, 0]], world])))
    refused("c.ply", naming=["floats would move", "--as-given"])


def test_partial_stays_partial_and_replaces_no_complete_file():
    put("a.ply", stored_ply(f"{SECOND} frames=3 partial"))
    assert "partial" in run("a.ply", "-q", "-o", "b.ply", status=1).said
    assert is_marked_partial("b.ply")
    run(save("whole.ply"), "-o", "c.ply")
    refused("a.ply", "-o", "c.ply", naming="old file is kept")
    shards = [put(f"{i}.ply", stored_ply(f"{SECOND} frames=1 shard={i}/3")) for i in range(3)]
    run(*shards, "--merge", "-o", "all.ply")
    run(*shards[:2], "--merge", "-o", "some.ply", status=1)
    assert is_marked_partial("some.ply") and not is_marked_partial("all.ply")


@pytest.mark.parametrize("suffix", ["pcd", "npy", "obj", "stl", "glb"])
def test_a_mesh_goes_to_every_format(suffix):
    points, faces = sheet()
    run(save("a.ply", points, face=corners(faces)), "--units", "m", "-o", f"b.{suffix}")
    found = read_cloud(f"b.{suffix}")
    found = found.points[faces if found.faces is None else found.faces]
    if suffix == "glb":  # it is turned upright, which keeps each triangle's shape
        found, points = (
            np.linalg.norm(p - p[:, [1, 2, 0]], axis=-1) for p in (found, points[faces])
        )
    assert abs(found - (points if suffix == "glb" else points[faces])).max() < 1e-6


def test_a_crop_follows_the_transform_and_keeps_whole_faces():
    points, faces = sheet()
    job = save("a.ply", points, face=corners(faces)), "--transform", "1,0,0,0,1,0,0,0,1,2,0,0"
    found, kept = convert(*job, "--crop", "2.4,9,-9,9,-9,9"), (points[faces, 0] > 0.4).all(-1)
    reference.assert_near(found.points[found.faces] - (2, 0, 0), points[faces[kept]])
    assert len(found.points) == len(np.unique(faces[kept]))
    refused(*job, "--crop", "0,1,0,1,0,1", naming=["--crop", "2.000,3.000,0.000,1.000"])


def test_voxels_are_the_means_of_their_points(kernel_style):
    labels = (np.floor(CLOUD) + 2).astype(int) @ (1, 300, 70000)
    more = [*columns("uchar", RGB, COLORS), ("uint label", labels)]
    found = convert(save("a.ply", more=more), "--voxel", 1)
    assert len(found.points) == len(set(labels))
    for point, color, label in zip(found.points, found.colors, found.labels, strict=True):
        assert abs(point - CLOUD[labels == label].mean(0)).max() < 1e-6
        assert abs(color - COLORS[labels == label].mean(0)).max() <= 0.5


def test_a_large_cloud_reaches_the_voxels_whole():
    points = RANDOM.uniform(0, 1, (300_001, 3)).astype("f4")
    points[-1] = 5
    header = ply(vertex=columns("float", XYZ, CLOUD[:1]))[:-12].replace(b"x 1", b"x 300001")
    found = convert(put("a.ply", header + points.tobytes()), "--voxel", 2).points
    reference.assert_near(
        found[found[:, 0].argsort()], np.array([points[:-1].mean(0, float), points[-1]])
    )


def test_a_mesh_is_sampled_simplified_or_given_normals():
    points, faces = sheet(30)
    save("a.ply", points, face=corners(faces))
    drawn = convert("a.ply", "--sample", 50, "--normals")
    assert drawn.faces is None and len({*map(tuple, drawn.points)} & {*map(tuple, points)}) == 50
    truth = np.c_[-0.2 * drawn.points[:, 0], np.zeros(50), np.ones(50)]
    assert reference.degrees_between(drawn.normals, truth / np.hypot(truth[:, :1], 1)).max() < 1
    small = convert("a.ply", "--faces", 40)
    a, b, c = small.points[small.faces].transpose(1, 0, 2)
    assert len(a) <= 40 and np.cross(b - a, c - a)[:, 2].sum() / 2 == pytest.approx(1, abs=0.01)


def test_several_files_are_merged_with_all_that_any_has():
    points, faces = sheet()
    names = (
        save("a.ply", more=columns("uchar", RGB, COLORS)),
        save("b.ply", points, face=corners(faces)),
    )
    (line,) = reports(*names, "--merge", "-o", "c.ply")
    assert line == dict(inputs=list(names), output="c.ply", points=644, status="ok", error=None)
    found = read_ply("c.ply")
    assert np.array_equal(found.points[:500], CLOUD) and np.array_equal(found.colors[:500], COLORS)
    assert np.array_equal(found.points[found.faces], points[faces])
    assert (found.colors[500:] == 128).all()


def test_another_programs_room_is_stood_upright_by_its_shape():
    depths = [images.load(SAMPLE[0].with_name(f"frame-{i}.depth.png")) for i in range(3)]
    parts = [reference.moved(reference.points(d)[::61], POSES[i]) for i, d in enumerate(depths)]
    points = np.concatenate(parts)
    heights = FLOOR - points[:, 1]
    turn = reference.pose_of((3, 1, 2), np.array([0.2, 0.1, 0.1, 1]))
    save("a.ply", reference.moved(points, turn))
    assert abs(convert("a.ply", "--axes", "floor").points[:, 2] - heights).max() < 0.05
    low = convert("a.ply", "--axes", "floor", "--crop", "-99,99,-99,99,-1,0.6").points
    assert len(low) == pytest.approx((heights < 0.6).sum(), rel=0.03)
    run("a.ply", "-o", "copy.ply")  # a copy must not claim to know the view
    run("copy.ply", "-o", "a.glb", "--preview", "a.png", "--preview-size", "160x120")
    assert np.ptp(read_cloud("a.glb").points[:, 1] - heights) < 0.08
    assert 0.2 < (images.load("a.png") < 255).any(-1).mean() < 0.95
    refused(save("noise.ply"), "--axes", "floor", naming="--transform")


def test_our_scene_is_levelled_in_a_glb_the_viewer_and_a_plan():
    points, heights = room()
    save("a.ply", points, comments=[f"{SECOND} frames=5"])
    run("a.ply", "-o", "a.glb", "--view", env=viewer())
    for found in read_cloud("a.glb"), read_ply("seen.ply"):
        assert np.ptp(found.points[:, 1] - heights) < 0.08
    run("a.ply", "--crop", "-9,9,-9,-0.3,-9,9", "-o", "top.ply")  # it has no floor left
    run("top.ply", "-o", "top.glb")
    assert np.ptp(read_cloud("top.glb").points[:, 1] - heights[points[:, 1] <= -0.3]) < 0.08


def test_a_plan_of_a_saved_floor_has_its_shape():
    x, z = (axis.ravel() for axis in np.meshgrid(np.linspace(-2, 2, 161), np.linspace(1, 3, 81)))
    floor = reference.moved(np.c_[x, 0 * x + 1, z], reference.pose_of((0, 0, 0), TILT))
    red = columns("uchar", RGB, np.tile((255, 0, 0), (len(x), 1)))
    save("b.ply", floor, red, comments=[f"{SECOND} frames=5"])
    run("b.ply", "--axes", "floor", "-o", "c.ply")
    assert abs(read_ply("c.ply").points[:, 2]).max() < 1e-3

    def shape(*job):
        run(*job, "--preview", "a.png", "--preview-size", "320x240")
        image = images.load("a.png").astype(int)
        rows, across = np.nonzero(image[..., 0] - image[..., 1] > 60)
        return np.ptp(rows) / np.ptp(across)

    for name in "b.ply", "c.ply":
        assert shape(name, "--preview-angle", "top") == pytest.approx(0.5, abs=0.02)
    assert shape("c.ply") > 0.5 * np.sin(np.radians(20))  # the floor is not seen edge-on


def test_another_programs_frame_without_a_floor_is_seen_from_its_camera():
    save("a.ply", CLOUD + np.float32([0, 0, 3]))
    run("a.ply", "--view", env=viewer())
    reference.assert_near(read_ply("seen.ply").points, (CLOUD + (0, 0, 3)) * (1, -1, -1))


def test_the_summary_and_info_state_the_size_in_metres():
    x, y = (
        axis.ravel() for axis in np.meshgrid(np.linspace(0, 3000, 31), np.linspace(0, 2000, 21))
    )
    save("a.ply", np.c_[x, 0 * x + 1000, y], comments=[f"{SECOND} units=mm"])
    size = "3.00 x 2.00 m, 0.00 m high"
    assert f"b.ply: 651 points; {size}" in run("a.ply", "-o", "b.ply").said
    text = run("a.ply", "--info").stdout.decode()
    assert size in text and "--crop 0.000,3.000,1.000,1.000,0.000,2.000" in text


def test_a_saved_file_is_never_overwritten_and_a_pattern_loses_none():
    tiny.record(2)
    run("r", "-o", ".")
    save("other.ply")
    before = {path: path.read_bytes() for path in Path().glob("*.ply")}
    os.symlink("0.ply", "link")
    for first in "0.ply", "other.ply":
        for options in (), ("--format", "pcd"), ("--as-given",):
            refused(*options, "-o", first, "1.ply", naming="not made from a saved file")
    refused("-o", "0.ply", "1.ply", "other.ply", naming="--merge", status=2)
    refused("--merge", "-o", "0.ply", "1.ply", "other.ply", naming="not made from a saved file")
    refused("0.ply", "-o", "link", naming="also an input")
    with open("0.ply", "ab") as same:
        refused("0.ply", stdout=same, naming="also an input")
    run("0.ply", "-o", "made.ply")
    run("other.ply", "-o", "made.ply")
    refused("made.ply", "-o", "made.ply", naming="also an input")
    assert np.array_equal(read_ply("made.ply").points, CLOUD)
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize(
    "arguments, naming, status",
    [
        ("a.ply --fuse", "--fuse is for depth frames", 2),
        ("a.ply --focal 500 --info", "--focal is for depth frames", 2),
        ("a.ply a.ply -o b.ply", "--merge", 2),
        ("a.ply b.ply", "put -o", 2),
        ("d.png a.ply", "a.ply is a saved cloud", 2),
        ("a.ply --faces 9 --voxel 1", "choose one", 2),
        ("a.ply --faces 9", "needs a mesh", 1),
        ("a.ply -o b.stl", "needs a mesh", 1),
        ("a.ply --organized", "no pixel grid", 1),
        ("gone.ply", "cannot open", 1),
        *((f"1.1.0.{kind} --view", f".{kind} files are", 1) for kind in ("glb", "obj", "stl")),
    ],
)
def test_what_makes_no_sense_is_refused(arguments, naming, status):
    save("a.ply")
    images.save_frame()
    for name, content in CLOUDS.items():
        put(name, content)
    refused(*arguments.split(), naming=naming, status=status)


TEXT = ply("ascii", vertex=columns("float", XYZ, POINTS), face=corners([[0, 1, 2]]))
BYTES = ply(vertex=columns("float", XYZ, POINTS), face=corners([[0, 1, 2]]))


@pytest.mark.parametrize(
    "content, naming",
    [
        (BYTES[:-1], "face 1 of 1 is cut short"),
        (BYTES + b"more", "4 bytes more"),
        (BYTES[:40], "end_header"),
        (BYTES[:-4] + b"\3\0\0\0", "face 1 of 1 has a corner that is no vertex"),
        (TEXT.replace(b"\n", b"\r"), "line feeds"),
        (TEXT.replace(b"3 0 1 2", b"300" + b" 0 1 2" * 100), "over 255 corners"),
        (BYTES.replace(b"vertex 3", b"vertex 99999999999999999999"), "promises more"),
        (BYTES.replace(b"vertex 3", b"vertex -3"), "line 3"),
        (BYTES.replace(b"float y", b"real y"), "line 5"),
        (BYTES.replace(b"float y", b"float w"), "x, y and z"),
        (TEXT.replace(b"0 1 2", b"0 1 3"), "no vertex"),
        (TEXT.replace(b"3 0 1 2", b"1e18 0 1 2"), "impossible length"),
        (TEXT.replace(b" 0.5", b" 0,5"), "vertex 2 of 3 has a comma"),
        (TEXT.replace(b" 0.5", b""), "too few"),
        (TEXT.replace(b" 0.5", b" 0.5 1"), "too many"),
        (TEXT.replace(b" 0.5", b" 1e300"), "too large"),
        (b"<html>", "not a PLY"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_the_cause(content, naming):
    refused(put("a.ply", content), "-o", "b.ply", naming=["a.ply", naming])
