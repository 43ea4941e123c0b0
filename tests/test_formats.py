"""What is written, read back by NumPy, Open3D, PCL and MeshLab."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
from images import has_reading, save_frame
from tool import KINECT, SAMPLE, convert, grid, meshlab_read, need, read_ply, refused, run

FRAME = "d.png", "c.png", *KINECT
EVERYTHING = (*SAMPLE, "--normals", "--stride", 4)


def test_the_default_header_holds_nothing_else():
    save_frame(2, 1, holes=0)
    lines = run(*FRAME).stdout.split(b"end_header")[0].decode().splitlines()
    assert [line for line in lines if not line.startswith("comment")] == [
        "ply",
        "format binary_little_endian 1.0",
        "element vertex 2",
        *(f"property float {name}" for name in "xyz"),
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
    ]


def test_the_suffix_of_another_format_does_not_get_a_ply_unasked():
    save_frame(80, 60)
    refused("d.png", "-o", "cloud.LAS", naming=".ply, .pcd, .npy, .obj, .glb or .stl", status=2)
    Path("frames.list").write_text("d.png\tc.png\tcloud.LAS\nd.png\tc.png\tnext.ply\n")
    assert ".ply, .pcd, .npy, .obj, .glb or .stl" in run("--list", "frames.list", status=1).said
    assert not Path("cloud.LAS").exists() and Path("next.ply").exists()
    run("d.png", "-o", "cloud.LAS", "--format", "ply")
    assert Path("cloud.LAS").read_bytes().startswith(b"ply\n")


def test_ascii_round_trips_in_any_locale():
    binary, text = (
        convert(*EVERYTHING),
        convert(*EVERYTHING, "--ascii", env={"LC_ALL": "de_DE.UTF-8"}),
    )
    for part in ("points", "normals", "colors"):
        assert (getattr(binary, part) == getattr(text, part)).all()


def test_npy_rows_and_grid(kernel_style):
    depth, color = save_frame(67, 31)
    valid = has_reading(depth)
    run(*FRAME, "-o", "rows.NPY")
    rows, organized = np.load("rows.NPY"), grid(*FRAME, "--normals")
    assert rows.dtype == np.float32 and organized.shape == (31, 67, 9)
    reference.assert_close(rows, np.c_[reference.points(depth), color[valid] / 255])
    assert np.isnan(organized[~valid]).all()
    assert (organized[valid][:, [0, 1, 2, 6, 7, 8]] == rows).all()


def test_organized_pcd_keeps_the_grid(kernel_style):
    depth, color = save_frame(67, 31)
    header, body = run(*FRAME, "--organized", "--format", "pcd").stdout.split(b"DATA binary\n")
    assert b"WIDTH 67\nHEIGHT 31\n" in header
    records = np.frombuffer(body, [("xyz", "<f4", 3), ("bgr", "u1", 4)]).reshape(31, 67)
    assert (np.isnan(records["xyz"]).all(-1) == ~has_reading(depth)).all()
    assert (records["bgr"][..., 2::-1] == color)[has_reading(depth)].all()


def assert_same(cloud, points, colors, normals):
    reference.assert_near(np.asarray(points), cloud.points, 1e-5)
    reference.assert_near(np.asarray(normals), cloud.normals, 1e-5)
    assert (np.asarray(colors) == cloud.colors).all()


@pytest.mark.plain_build
@pytest.mark.parametrize("name", ["a.ply", "a.pcd"])
@pytest.mark.parametrize("text", [(), ("--ascii",)])
class TestPeersRead:
    def test_open3d(self, name, text):
        open3d = pytest.importorskip("open3d")
        run(*EVERYTHING, *text, "-o", name)
        read = open3d.io.read_point_cloud(name)
        assert_same(
            convert(*EVERYTHING), read.points, np.round(255 * np.asarray(read.colors)), read.normals
        )

    def test_pcl(self, name, text):
        need("pcl_ply2pcd")
        run(*EVERYTHING, *text, "-o", name)
        if name == "a.ply":
            subprocess.run(["pcl_ply2pcd", name, "a.pcd"], check=True, capture_output=True)
        subprocess.run(
            ["pcl_convert_pcd_ascii_binary", "a.pcd", "b.pcd", "0", "9"],
            check=True,
            capture_output=True,
        )
        table = np.loadtxt("b.pcd", skiprows=11)
        colors = table[:, 6].astype(np.uint32)[:, None] >> (16, 8, 0) & 255
        assert_same(convert(*EVERYTHING), table[:, :3], colors, table[:, 3:6])


@pytest.mark.plain_build
def test_open3d_and_pcl_read_faces():
    open3d = pytest.importorskip("open3d")
    need("pcl_ply2obj")
    run(*EVERYTHING, "--mesh", "-o", "a.ply")
    faces = read_ply("a.ply").faces
    assert (np.asarray(open3d.io.read_triangle_mesh("a.ply").triangles) == faces).all()
    subprocess.run(["pcl_ply2obj", "a.ply", "a.obj"], capture_output=True)
    found = [
        line.split()[1:] for line in Path("a.obj").read_text().splitlines() if line[:2] == "f "
    ]
    assert (np.array(found, int) - 1 == faces).all()


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "how",
    [
        (),
        ("--ascii",),
        ("--mesh",),
        ("--mesh", "--merge", "--poses", SAMPLE[0].with_name("frame-0.pose.txt")),
    ],
)
def test_meshlab_reads_points_colours_normals_and_faces(how):
    run(*EVERYTHING, *how, "-o", "a.ply")
    ours, theirs = read_ply("a.ply"), meshlab_read("a.ply", "vc", "vn")
    assert (theirs.points == ours.points).all() and (theirs.colors == ours.colors).all()
    assert np.median(reference.degrees_between(theirs.normals, ours.normals)) < 0.1
    assert "--mesh" not in how or (theirs.faces == ours.faces).all()


@pytest.mark.plain_build
def test_pcls_own_cloud_is_reproduced(data):
    run(data / "pcl", "-o", "out")
    (ours,), (theirs,) = Path("out").iterdir(), (data / "pcl").glob("*.pcd")
    content = theirs.read_bytes().split(b"DATA binary_compressed\n")[1]
    planes = np.frombuffer(
        lzf_decompress(content[8 : 8 + int.from_bytes(content[:4], "little")]), "<f4"
    )
    points = planes.reshape(4, -1)[:3].T
    reference.assert_near(read_ply(ours).points, points[np.isfinite(points[:, 2])], 1e-6)


def lzf_decompress(packed):
    plain, at = bytearray(), 0
    while at < len(packed):
        control, at = packed[at], at + 1
        if control < 32:
            plain += packed[at : at + control + 1]
            at += control + 1
            continue
        length = control >> 5
        if length == 7:
            length, at = length + packed[at], at + 1
        back, at = ((control & 31) << 8) + packed[at] + 1, at + 1
        plain += (plain[-back:] * (length // back + 3))[: length + 2]
    return bytes(plain)
