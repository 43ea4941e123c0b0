"""Reads textured meshes after their formats' specifications, and draws any mesh from a camera."""

import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import images
from clouds import obj_cloud, read_glb


@dataclass
class Model:
    points: np.ndarray
    faces: np.ndarray
    colors: np.ndarray  # of the points, or the texture's image
    uvs: np.ndarray | None = None  # for each corner of each face, from the top left


def from_bottom(uvs):
    return np.abs(np.reshape(uvs, (-1, 3, 2)) - (0, 1))


def glb_model(path):
    content = path.read_bytes()
    size = struct.unpack_from("<I", content, 12)[0]
    tree, arrays = json.loads(content[20 : 20 + size]), read_glb(content)[1]
    material = tree["materials"][tree["meshes"][0]["primitives"][0]["material"]]
    texture = material["pbrMetallicRoughness"]["baseColorTexture"]["index"]
    view = tree["bufferViews"][tree["images"][tree["textures"][texture]["source"]]["bufferView"]]
    jpeg = np.frombuffer(content, "u1", view["byteLength"], 28 + size + view["byteOffset"])
    faces, image = arrays["indices"].reshape(-1, 3), cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return Model(arrays["POSITION"], faces, image[..., ::-1], arrays["TEXCOORD_0"][faces])


def obj_model(path):
    text, cloud = path.read_text(), obj_cloud(path.read_bytes())
    material = path.with_name(re.search("^mtllib (.*)", text, re.M)[1]).read_text()
    image = images.load(path.with_name(re.search("^map_Kd (.*)", material, re.M)[1]))
    uvs = np.array(re.findall(r"^vt (\S+) (\S+)", text, re.M), float)
    wedges = np.array(re.findall(r" \d+/(\d+)", text), int) - 1
    return Model(cloud.points, cloud.faces, image, from_bottom(uvs[wedges]))


def ply_model(path):
    header, body = path.read_bytes().split(b"end_header\n", 1)
    count, width = int(re.search(rb"vertex (\d+)", header)[1]), header.count(b"property float")
    image = images.load(path.with_name(re.search("TextureFile (.*)", header.decode())[1]))
    if b"format ascii" in header:
        numbers = np.array(body.split(), float)
        points, rows = numbers[: count * width], numbers[count * width :].reshape(-1, 11)
        faces, uvs = rows[:, 1:4].astype(int), rows[:, 5:]
    else:
        points = np.frombuffer(body, "<f4", count * width)
        rows = np.frombuffer(body[points.nbytes :], "u1,3<i4,u1,6<f4")
        faces, uvs = rows["f1"], rows["f3"]
    return Model(points.reshape(-1, width)[:, :3], faces, image, from_bottom(uvs))


def read_model(path):
    return {".glb": glb_model, ".obj": obj_model, ".ply": ply_model}[Path(path).suffix](Path(path))


def rasterise(corners, width, height):
    """Takes each face's corners as pixels times depth, and depth. Gives the pixels that a face
    covers, that face, and the weights of its corners."""
    depths = corners[..., 2]
    flat = corners[..., :2] / np.maximum(depths, 1e-6)[..., None]
    low = np.ceil(flat.min(1).clip(0, (width, height))).astype(int)
    sides = (np.floor(flat.max(1).clip(-1, (width - 1, height - 1))).astype(int) - low + 1).clip(0)
    counts = sides.prod(1) * (depths.max(1) > 0) * (np.linalg.det(corners) != 0)
    inverses = np.zeros(corners.shape)
    inverses[counts > 0] = np.linalg.inv(corners[counts > 0])
    face = np.repeat(np.arange(len(corners)), counts)
    down, across = np.divmod(
        np.arange(len(face)) - (counts.cumsum() - counts)[face], sides[face, 0]
    )
    x, y = low[face, 0] + across, low[face, 1] + down
    weights = inverses[face, 0] * x[:, None] + inverses[face, 1] * y[:, None] + inverses[face, 2]
    inside = np.flatnonzero(weights.min(1) >= 0)
    inside = inside[np.argsort(-weights[inside].sum(1))]
    pixels, nearest = np.unique((y * width + x)[inside], return_index=True)
    weights = weights[inside[nearest]]
    return pixels, face[inside[nearest]], weights / weights.sum(1, keepdims=True)


def draw(model, pose, pinhole, width, height):
    """Unlit, with NaN where there is no face. `pose` leads from the camera to the model."""
    fx, fy, cx, cy = pinhole
    seen = (model.points - pose[:3, 3]) @ pose[:3, :3] @ [[fx, 0, 0], [0, fy, 0], [cx, cy, 1]]
    pixels, face, weights = rasterise(seen[model.faces], width, height)
    values = model.colors[model.faces] if model.uvs is None else model.uvs
    picture = np.full((height * width, values.shape[-1]), np.nan, "f4")
    picture[pixels] = np.einsum("nk,nkc->nc", weights, values[face])
    picture = picture.reshape(height, width, -1)
    if model.uvs is None:
        return picture
    places = np.nan_to_num(picture * model.colors.shape[1::-1] - 0.5).astype("f4")
    colors = cv2.remap(np.ascontiguousarray(model.colors), places, None, cv2.INTER_LINEAR)
    return np.where(np.isnan(picture[..., :1]), np.nan, colors)


def psnr(pictures, truths):
    """In decibels, over the pixels that are drawn."""
    return -10 * np.log10(np.nanmean(((np.array(pictures) - truths) / 255) ** 2))


def sample(model, count=20000):
    """Random points of a textured surface, and their colours."""
    random, corners = np.random.default_rng(0), model.points[model.faces].astype(float)
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)), axis=1)
    face = random.choice(len(areas), count, p=areas / areas.sum())
    weights = random.dirichlet([1, 1, 1], count)
    uvs = np.einsum("nk,nkc->nc", weights, model.uvs[face])
    places = (uvs * model.colors.shape[1::-1] - 0.5).astype("f4")
    colors = cv2.remap(np.ascontiguousarray(model.colors), places[None], None, cv2.INTER_LINEAR)
    return np.einsum("nk,nkc->nc", weights, corners[face]), colors[0].astype(float)
