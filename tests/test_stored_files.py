"""Stored files always open. Each is written here byte by byte, as release 1.0.0 or 1.1.0 did."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

import reference
import tiny
from clouds import read_cloud
from images import put
from test_viewer import pipe
from tool import convert, read_ply, statuses, write

POINTS = np.array([[-1, -0.5, 2], [-1, 0.5, 2], [1, -0.5, 2]], "<f4")
COLOR = bytes([51, 102, 255])
FIRST, SECOND = "rgbd2ply", "rgbd2ply options=24ab4720 cameras=dca85a17"


def ply(comment, points=POINTS):
    lines = ["ply", "format binary_little_endian 1.0", f"comment {comment}", "element vertex 3"]
    lines += [f"property float {name}" for name in "xyz"]
    lines += [f"property uchar {name}" for name in ("red", "green", "blue")]
    return "\n".join([*lines, "end_header\n"]).encode() + b"".join(bytes(p) + COLOR for p in points)


def pcd(comment):
    header = f"# .PCD v0.7 from {comment}\nVERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\n"
    header += "TYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 3\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
    header += "POINTS 3\nDATA binary\n"
    return header.encode() + b"".join(bytes(point) + COLOR[::-1] + b"\0" for point in POINTS)


def npy():
    header = b"\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (3, 6), }"
    return header.ljust(127) + b"\n" + np.c_[POINTS, [[0.2, 0.4, 1]] * 3].astype("<f4").tobytes()


def obj():
    vertices = "".join(f"v {x:g} {y:g} {z:g} 0.2 0.4 1\n" for x, y, z in POINTS)
    return f"# {SECOND}\n# vertices, colours 3\n# faces 1\n\n{vertices}f 1 2 3\n".encode()


def glb():
    primitive = {"attributes": {"POSITION": 0}, "material": 0, "mode": 0}
    accessor = {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    material = {"name": "scan", "doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}
    tree = {
        "asset": {"version": "2.0", "generator": SECOND},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"name": "points", "primitives": [primitive]}],
        "materials": [material],
        "accessors": [accessor | {"min": POINTS.min(0).tolist(), "max": POINTS.max(0).tolist()}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12, "target": 34962}],
        "buffers": [{"byteLength": 36}],
    }
    text = json.dumps(tree, separators=(",", ":")).encode().ljust(1508)
    start = struct.pack("<4sIII4s", b"glTF", 2, 1572, len(text), b"JSON")
    return start + text + struct.pack("<I4s", 36, b"BIN\0") + POINTS.tobytes()


def stl():
    return SECOND.encode().ljust(80) + struct.pack("<I3f", 1, 0, 0, -1) + bytes(POINTS) + b"\0\0"


CLOUDS = {
    "1.0.0.ply": ply(FIRST),
    "1.0.0.pcd": pcd(FIRST),
    "1.0.0.npy": npy(),
    "1.1.0.ply": ply(SECOND),
    "1.1.0.pcd": pcd(SECOND),
    "1.1.0.obj": obj(),
    "1.1.0.glb": glb(),
    "1.1.0.stl": stl(),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_a_stored_cloud_is_known_as_one_and_made_again(name):
    tiny.record(1)
    assert np.array_equal(read_cloud(put(name, CLOUDS[name])).points, POINTS)
    mesh = ["--mesh"] * name.endswith("stl")
    assert statuses("r/depth/0.png", "r/rgb/0.png", *mesh, "-o", name, "--skip-existing") == ["ok"]
    assert len(read_cloud(name).points) >= tiny.BLANK.size


@pytest.mark.parametrize(
    "content",
    [
        ply(FIRST),
        ply(SECOND),
        ply(
            f"{SECOND} view=0,-1,0,0,0,0,1,0,-1,0,0,0",
            POINTS @ reference.AXES["ros"].T.astype("f4"),
        ),
        ply(
            f"{SECOND} frames=3 view=1,0,0,0,0,1,0,0,0,0,1,0{' ' * 61}",
            POINTS * np.float32([1, -1, -1]),
        ),
    ],
    ids=["1.0.0", "1.1.0", "1.1.0 with other axes", "1.1.0 merged"],
)
def test_the_viewer_shows_a_stored_cloud_upright(content):
    pipe(content)
    seen = read_ply("seen.ply")
    assert np.array_equal(seen.points, POINTS * (1, -1, -1))
    assert seen.colors.tobytes() == COLOR * 3 and seen.normals is not None


def test_a_stored_plan_is_still_a_list():
    frames = tiny.record(3)
    lines = ["r/depth/0.png\tr/rgb/0.png\tout/0.ply", "r/depth/1.png\t\tout/1.ply"]
    write("plan", "\n".join([*lines, "r/depth/2.png\tr/rgb/2.png\n"]))
    assert statuses("--list", "plan", "-o", "out") == ["ok"] * 3
    for i, (_, depth, _) in enumerate(frames):
        cloud = read_ply(f"out/{i}.ply")
        reference.assert_close(cloud.points, reference.points(depth))
        assert (cloud.colors is None) == (i == 1)


def test_stored_poses_place_their_frames_and_are_known_as_saved_ones():
    frames = tiny.record(2)
    stored = (
        "# rgbd2ply poses: camera to world; a frame that is not listed has none\n"
        "# time tx ty tz qx qy qz qw\n0 0 0 0 0 0 0 1\n1 0.5 0 -0.25 0 0.59999999999999998 0 0.8\n"
    )
    poses = np.eye(4), reference.pose_of((0.5, 0, -0.25), np.array([0, 0.6, 0, 0.8]))
    placed = [(pose, *frame[1:]) for pose, frame in zip(poses, frames, strict=True)]
    cloud = convert("r", "--merge", "--poses", write("stored", stored))
    reference.assert_near(cloud.points, tiny.in_world(placed))
    assert statuses("r", "--save-poses", "stored") == ["ok"] * 2
    assert Path("stored").read_text() != stored
