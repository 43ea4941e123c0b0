"""What stays unread is refused by its name, and the recipe that the refusal names works."""

import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from images import put, save
from raycast import make_pose
from test_depth_files import npy
from test_everyday_images import COLOR, WHOLE, npz
from tool import KINECT, ROOT, convert, refused

RECIPE = "samples/unpack-frames.py"
DEPTHS = np.stack([WHOLE / 1000 + i / 10 for i in range(3)]).astype("f4")
COLORS = np.stack([COLOR, 255 - COLOR, COLOR // 2])
CAMERAS = np.array([[[60 + i, 0, 19.5], [0, 60 + i, 14.5], [0, 0, 1]] for i in range(3)])
POSES = np.stack([make_pose((i, 0.2, 0), pitch=10 * i) for i in range(3)])


def zipped(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    return content.getvalue()


def gif():
    content = io.BytesIO()
    Image.fromarray(COLOR).save(content, "GIF")
    return content.getvalue()


FILES = {
    "0.hdf5": (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5", RECIPE),
    "nyu.mat": (b"MATLAB 7.3 MAT-file".ljust(512, b"\0") + b"\x89HDF", "MATLAB", "imwrite"),
    "a.pkl": (pickle.dumps(WHOLE), "pickle", "numpy.save"),
    "old.data": (pickle.dumps({"depth": 1}, 0), "pickle", "numpy.save"),
    "a.pt": (zipped("a/data.pkl", "a/version"), "PyTorch", "numpy.save"),
    "objects.npy": (npy(np.array({"depth": WHOLE})), "pickle", "numpy.save"),
    "scan.r3d": (zipped("icon", "metadata", "rgbd/0.depth"), "Record3D", "EXR + JPG"),
    "a.zip": (zipped("depth/0.png"), "ZIP", "unzip"),
    "a.gif": (gif(), "GIF", "PNG"),
    "a.heic": (b"\0\0\0\x18ftypheic" + bytes(99), "HEIC", "PNG"),
    "results.npz": (npz(depth=DEPTHS, image=COLORS), "stack of frames", RECIPE),
    "three.npy": (npy(DEPTHS), "stack of frames", RECIPE),
    "six.npy": (npy(np.vstack([DEPTHS, DEPTHS])), "stack of frames", RECIPE),
}


@pytest.mark.parametrize("name", FILES)
def test_refused_by_name_whatever_the_call(name):
    content, *naming = FILES[name]
    Path("in").mkdir()
    path = put(f"in/{name}", content)
    for options in (["--merge", "-o", "a.ply"], ["--dry-run", "-o", "out/"]):
        refused(path, *options, naming=[path, *naming])
        refused("in", *options, naming=[path, *naming])
    refused(path, "--info", naming=naming)
    refused("-", *KINECT, input=content, naming="ZIP" if "r3d" in name else naming)


@pytest.mark.parametrize("name", ["0.hdf5", "nyu.mat", "a.pkl", "a.pt"])
def test_refused_by_name_as_numbers(name):
    content, kind, _ = FILES[name]
    depth, path = save("d.png", WHOLE), put("numbers", content)
    for option in ("--camera", "--poses", "--transform"):
        refused(depth, option, path, naming=kind)
    refused("--list", path, "-o", "out/", naming=kind)


def test_bare_pixels_may_start_as_a_pickle_does():
    bare = np.full((60, 80), 0x0480, "<u2")
    assert convert(put("a.raw", bare.tobytes()), *KINECT).points[:, 2] == pytest.approx(1.152)


def test_orbbec_bags():
    bags = pytest.importorskip("bags")
    topic = "/cam/sensor_3/frameType_3"
    path = bags.bag("a.bag", [bags.image(topic, bags.stamp(0), WHOLE, "mono16")])
    for options in ([], ["--depth-topic", topic]):
        refused(path, *options, "-o", "out/", naming=["Orbbec SDK v2", "ROS driver"])


def assert_unpacks(files, *options, poses=POSES, cameras=CAMERAS):
    subprocess.run([sys.executable, ROOT / RECIPE, *files, "-o", "frames"], check=True)
    cloud = convert("frames", "--merge", "--as-given", *options)
    expected = []
    for depth, k, pose in zip(DEPTHS, cameras, poses, strict=True):
        rows, columns = np.indices(depth.shape)
        rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(k).T
        expected += [(rays * depth[..., None]).reshape(-1, 3) @ pose[:3, :3].T + pose[:3, 3]]
    assert cloud.points == pytest.approx(np.vstack(expected), abs=1e-4)
    assert (cloud.colors == COLORS.reshape(-1, 3)).all()


def test_the_recipe_unpacks_an_npz_stack():
    extrinsics = np.linalg.inv(POSES)[:, :3]
    np.savez("results.npz", image=COLORS, depth=DEPTHS, intrinsics=CAMERAS, extrinsics=extrinsics)
    assert_unpacks(["results.npz"], "--pose-direction", "w2c")
    refused("frames", "--merge", naming="--pose-direction")


def test_the_recipe_heeds_a_batch_axis_and_what_names_say():
    arrays = {"depth": DEPTHS, "inv_depth": 1 / DEPTHS, "image_bgr": COLORS[..., ::-1]}
    arrays |= {"cam2world_gl": POSES @ np.diag([1, -1, -1, 1]), "focals": CAMERAS[:, 0, :1]}
    arrays |= {"principal_points": CAMERAS[:, :2, 2]}
    np.savez("a.npz", settings={"a": 1}, **{name: each[None] for name, each in arrays.items()})
    assert_unpacks(["a.npz"], "--pose-axes", "opengl")
    refused("frames", "--merge", naming="--pose-axes")


def test_the_recipe_keeps_the_camera_and_unit_of_single_frames():
    for i in range(3):
        stored = np.round(DEPTHS[i] * 5000).astype("u2")
        color = COLORS[i].transpose(2, 0, 1) / 255
        np.savez(f"{i}.npz", depth=stored, rgb=color, K=CAMERAS[i], depth_scale=5000, pose=POSES[i])
    assert_unpacks(["0.npz", "1.npz", "2.npz"])


def test_the_recipe_unpacks_blenderprocs_files():
    h5py = pytest.importorskip("h5py")
    for i, name in enumerate(["2.hdf5", "10.hdf5", "11.hdf5"]):
        camera = {"cam_K": CAMERAS[i].tolist()}
        camera["cam2world_matrix"] = (POSES[i] @ np.diag([1, -1, -1, 1])).tolist()
        with h5py.File(name, "w") as file:
            file["colors"], file["depth"] = COLORS[i], DEPTHS[i]
            file["normals"], file["campose"] = COLORS[i] / 255, np.bytes_(json.dumps([camera]))
    assert_unpacks(["10.hdf5", "11.hdf5", "2.hdf5"])


def test_the_recipe_unpacks_a_robots_episode():
    h5py = pytest.importorskip("h5py")
    with h5py.File("episode.h5", "w") as file:
        file["obs/front_depth"], file["obs/front_image"] = DEPTHS[..., None], COLORS
        file["obs/camera_pose"], file["obs/eef_pose"] = POSES, np.linalg.inv(POSES)
        file.attrs["intrinsics"] = CAMERAS[0]
    assert_unpacks(["episode.h5"], cameras=CAMERAS[[0, 0, 0]])


def test_the_recipe_loads_no_pickle():
    np.savez("a.npz", depth=np.array({"a": DEPTHS}))
    done = subprocess.run([sys.executable, ROOT / RECIPE, "a.npz", "-o", "x"], capture_output=True)
    assert done.returncode == 1 and b"depth" in done.stderr and not list(Path("x").iterdir())
