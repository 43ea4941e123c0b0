"""Reads each format that is written, after its specification."""

import json
import re
import struct
from pathlib import Path

import numpy as np

from tool import Cloud, read_ply

# A suffix and the options for each way in which a frame or a merge can be written.
STYLES = [
    ("ply",),
    ("pcd",),
    ("npy",),
    ("obj",),
    ("glb",),
    ("stl", "--mesh"),
    ("ply", "--ascii"),
    ("pcd", "--ascii"),
    ("stl", "--mesh", "--ascii"),
]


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
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        arrays[name] = np.ndarray(
            (accessor["count"], width),
            {5125: "<u4", 5126: "<f4"}[accessor["componentType"]],
            body[view.get("byteOffset", 0) :][: view["byteLength"]],
            accessor.get("byteOffset", 0),
            (view.get("byteStride", 4 * width), 4),
        )
        if name == "POSITION":
            assert accessor["min"] == arrays[name].min(0).tolist()
            assert accessor["max"] == arrays[name].max(0).tolist()
    return primitive["mode"], arrays


def glb_cloud(content):
    if b'"meshes"' not in content[:2000]:
        return Cloud(np.zeros((0, 3)), None, None, None, None)
    arrays = read_glb(content)[1]
    faces = arrays["indices"].reshape(-1, 3) if "indices" in arrays else None
    return Cloud(arrays["POSITION"], arrays.get("COLOR_0"), arrays.get("NORMAL"), faces, None)


def table_cloud(table, fields):
    """A field that is no position or normal counts as colour, or else as the label."""
    has_normals, has_labels = "normal_x" in fields, "label" in fields
    colors = table[:, 3 + 3 * has_normals : len(fields) - has_labels]
    normals, labels = table[:, 3:6] if has_normals else None, table[:, -1] if has_labels else None
    return Cloud(table[:, :3].astype("f4"), colors, normals, None, labels)


def pcd_cloud(content):
    header, coding, body = re.split(rb"DATA (\w+)\n", content, maxsplit=1)
    lines = {line.split()[0]: line.split()[1:] for line in header.decode().splitlines()}
    shape = int(lines["POINTS"][0]), len(lines["FIELDS"])
    if coding == b"ascii":
        return table_cloud(np.array(body.split(), float).reshape(shape), lines["FIELDS"])
    is_whole = np.isin(lines["FIELDS"], ["rgb", "label"])
    floats, words = (np.frombuffer(body, kind).reshape(shape) for kind in ("<f4", "<u4"))
    return table_cloud(np.where(is_whole, words, floats), lines["FIELDS"])


def obj_cloud(content):
    lines = [line.split() for line in content.decode().splitlines() if line]
    vertices, normals, faces = (
        np.array(
            [[word.split("/")[0] for word in line[1:]] for line in lines if line[0] == key], "f4"
        )
        for key in ("v", "vn", "f")
    )
    vertices = vertices if len(vertices) else np.zeros((0, 3))
    normals = normals if len(normals) else None
    return Cloud(vertices[:, :3], vertices[:, 3:], normals, faces.astype(int) - 1, None)


def stl_cloud(content):
    """Each triangle has three points of its own, and one normal."""
    if content.startswith(b"solid"):
        rows = re.findall(rb"^(?:facet normal|vertex) (\S+) (\S+) (\S+)$", content, re.MULTILINE)
        facets = np.array(rows, "f4").reshape(-1, 4, 3)
    else:
        facets = np.frombuffer(content[84:], [("rows", "<f4", (4, 3)), ("spare", "u2")])["rows"]
        assert struct.unpack_from("<I", content, 80) == (len(facets),)
    faces = np.arange(3 * len(facets)).reshape(-1, 3)
    return Cloud(facets[:, 1:].reshape(-1, 3), None, facets[:, 0], faces, None)


def read_cloud(path):
    """By its suffix. Colours are as stored; an array's are all its columns after the position."""
    suffix = Path(path).suffix[1:]
    if suffix == "npy":
        rows = np.load(path)
        rows = rows.reshape(-1, rows.shape[-1])
        return Cloud(rows[:, :3], rows[:, 3:], None, None, None)
    readers = {"ply": read_ply, "pcd": pcd_cloud, "obj": obj_cloud, "glb": glb_cloud}
    return {**readers, "stl": stl_cloud}[suffix](Path(path).read_bytes())


def is_marked_partial(path):
    return b"partial" in Path(path).read_bytes()[:200]
