"""Simulators' depth: OpenGL depth buffers, and bytes packed into colour channels."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import reference
import walks
from images import save
from raycast import Plane, Sphere, cast, make_pose, pinhole_rays
from tool import convert, described, listed, read_ply, records, refused, run, statuses, write

PINHOLE = 130, 130, 79.5, 59.5
CAMERA = "--intrinsics", listed(PINHOLE)
RAYS = pinhole_rays(160, 120, PINHOLE)
GREY = 128, 128, 128


def depth_of(scene, pose=None):
    return cast(scene, RAYS, pose).depth


ROOM = depth_of(walks.ROOM, make_pose((0, 0, 0), 20, 15))
OBJECTS = depth_of(walks.ROOM[5:])
BALL = depth_of([Sphere((0, 0, 2), 0.5, GREY)])
SPECK = depth_of([Sphere((0, 0, 2), 0.03, GREY)])
TABLE = depth_of([Plane((0, 0, 0.94), (0.03, 0.06, -1), GREY)])
PACKED = ["rgb24", "bgr24", "rg16", "gr16", "gb16", "bg16"]


def z_buffer(depth, near, far):
    """By the projection matrix of glFrustum, and the default depth range."""
    z = np.where((depth > 0) & (depth < far), depth, far)
    clip = ((far + near) * z - 2 * far * near) / (far - near)
    return np.where(z < far, (clip / z + 1) / 2, 1)


def linearised(values, near, far):
    metres = 2 * near * far / (far + near - (2 * values.astype(float) - 1) * (far - near))
    return np.where(values < 1, metres, 0)


def pack(depth, name, least, most):
    """The picture, and the depth that it holds."""
    white = 2 ** int(name[-2:]) - 1
    values = np.where(depth > 0, np.round((depth - least) / (most - least) * white), white)
    picture = np.zeros((*depth.shape, 3), np.uint8)
    for place, letter in enumerate(name[:-2]):
        picture[..., "rgb".index(letter)] = values // 256**place % 256
    return picture, np.where(depth > 0, least + values / white * (most - least), 0)


def encoded(value):
    return *CAMERA, "--depth-encoding", value


def assert_depth(points, depth):
    expected = reference.unproject(depth, PINHOLE)[depth > 0]
    np.testing.assert_allclose(points, expected, rtol=1e-6, atol=1e-6)


def save_arrays(*arrays):
    Path("r/depth").mkdir(parents=True, exist_ok=True)
    for i, array in enumerate(arrays):
        np.save(f"r/depth/{i}.npy", array)


def problem(array, *options):
    """Why a folder of this one frame is refused, if it is."""
    save_arrays(array)
    return described("r", *CAMERA, *options)["problem"] or ""


@pytest.mark.parametrize("near, far", [(0.1, 10), (0.001, 1000), (1, 2)])
@pytest.mark.parametrize("bits", [None, 16, 24])
def test_a_depth_buffer_gives_the_depth_of_double_precision(near, far, bits):
    values = z_buffer(np.where(np.eye(120, 160), 0, ROOM), near, far)
    if bits is None:
        values = values.astype("f4")
        np.save(path := "d.npy", values)
    else:
        whole = np.round(values * (2**bits - 1))
        values = whole / (2**bits - 1)
        path = save("d.png", whole.astype("u2")) if bits == 16 else "d.npy"
        np.save("d.npy", whole.astype("u4"))
    job = path, *encoded(f"opengl:{near},{far}")
    done = run(*job)
    assert_depth(read_ply(done.stdout).points, linearised(values, near, far))
    assert f"opengl:{near},{far}" in done.said and "warning" not in done.said
    assert run(*job, "--pipeline", "staged").stdout == done.stdout


def test_a_depth_buffer_of_32_bits_or_of_doubles():
    values = z_buffer(OBJECTS, 0.1, 10)
    for array in values, np.round(values * (2**32 - 1)).astype("u4"):
        np.save("d.npy", array)
        found = convert("d.npy", *encoded("opengl:0.1,10")).points
        reference.assert_near(found, reference.unproject(OBJECTS, PINHOLE)[OBJECTS > 0], 1e-5)


@pytest.mark.parametrize("name", PACKED)
def test_packed_bytes_are_read_in_their_order_and_refused_in_another(name):
    picture, depth = pack(np.where(np.eye(120, 160), 0, ROOM), name, 0.5, 4.5)
    job = save("d.png", picture), *encoded(f"{name}:0.5,4.5")
    done = run(*job)
    assert_depth(read_ply(done.stdout).points, depth)
    assert run(*job, "--pipeline", "staged").stdout == done.stdout
    refused("d.png", *CAMERA, naming=f"--depth-encoding {name}:MIN,MAX,")
    save("r/depth/0.png", picture)
    for other in set(PACKED) - {name}:
        assert f" {name}:MIN,MAX" in described("r", *encoded(f"{other}:0.5,4.5"))["problem"]


def test_packed_millimetres():
    picture, depth = pack(ROOM, "rg16", 0, 65.535)
    save("d.png", picture)
    Image.fromarray(picture[..., :2].copy()).save("grey-and-alpha.png")
    for path, name in ("d.png", "rg16"), ("d.png", "rgb24"), ("grey-and-alpha.png", "rg16"):
        assert_depth(convert(path, *encoded(name), "--depth-scale", 1000).points, depth)
    refused("d.png", *encoded("rgb24"), naming=["16 packed bits", "rg16:MIN,MAX"])
    assert_depth(convert("d.png", *encoded("rg16:0,65.535")).points, depth)
    assert "warning" in run("d.png", *encoded("rgb24"), "--as-given").said
    save("d.png", pack(ROOM, "gr16", 0, 65.535)[0])
    for name in "rgb24", "bgr24":
        refused("d.png", *encoded(name), "--depth-scale", 1000, naming="--depth-encoding gr16")


@pytest.mark.parametrize("name", ["rgb24", "bgr24", "gr16"])
def test_the_right_order_is_never_doubted(name):
    steps = np.kron(np.random.default_rng(0).uniform(1, 3, (6, 8)), np.ones((20, 20)))
    for depth in ROOM, ROOM.round(3), OBJECTS, SPECK, TABLE, steps, 0 * ROOM + 2:
        for most in 4.096, 65.535, 65.536, 1000:
            save("r/depth/0.png", pack(depth, name, 0, most)[0])
            assert not described("r", *encoded(f"{name}:0,{most}"))["problem"]


def test_carla_within_four_metres_leaves_its_high_byte_unused():
    picture, depth = pack(ROOM, "rgb24", 0, 1000)
    assert not picture[..., 2].any()
    assert_depth(convert(save("d.png", picture), *encoded("rgb24")).points, depth)


@pytest.mark.parametrize("near, far", [(0.01, 1000), (0.1, 10), (0.5, 5)])
def test_a_depth_buffer_is_not_taken_for_linear_depth(near, far):
    for depth in ROOM, OBJECTS, BALL, SPECK, 2 * TABLE:
        values = z_buffer(depth, near, far)
        assert "--depth-encoding opengl:NEAR,FAR" in problem(values.astype("f4"))
        assert not problem(values, "--depth-encoding", f"opengl:{near},{far}")
        for kind, white in [("u2", 0xFFFF), ("i4", 0xFFFFFF)] if near < 0.5 else []:
            for scale in (), ("--depth-scale", 1000):
                assert "opengl:NEAR,FAR" in problem(np.round(values * white).astype(kind), *scale)
    rough = ROOM + np.random.default_rng(0).normal(0, 0.02, ROOM.shape)
    scanned = z_buffer(np.where(OBJECTS > 0, 0, rough), 0.1, 10)
    assert "opengl:NEAR,FAR" in problem(scanned.astype("f4"))
    masked = np.where(OBJECTS > 0, z_buffer(ROOM, near, far), 0)
    assert "opengl:NEAR,FAR" in problem(masked)


def test_scenes_within_a_metre_pass():
    noise = np.random.default_rng(0).normal(0, 0.001, ROOM.shape)
    wall = np.full(ROOM.shape, 0.95)
    assert TABLE.min() > 0.89 and TABLE.max() < 0.99
    scenes = [TABLE, wall, wall + noise, 0 * wall + 1, 0.99 * ROOM / ROOM.max(), BALL / 2]
    scenes += [np.minimum(depth, 1) for depth in (1.05 * TABLE, ROOM / 2 + noise, ROOM / 2)]
    for depth in scenes:
        assert not problem(depth.astype("f4")) and not problem(depth.round(3))
    for depth in TABLE / 2, ROOM / 6, BALL / 4:
        assert not problem(depth.astype("f2")) and not problem(np.round(depth * 6553.5) / 6553.5)


def test_where_the_values_cannot_tell_both_ways_out_work():
    values = z_buffer(np.where(BALL > 0, BALL, 2.7), 0.1, 10).astype("f4")
    np.save("d.npy", values)
    refused("d.npy", *CAMERA, naming=["opengl:NEAR,FAR", "--depth-scale 1 ", "--as-given"])
    refused("d.npy", *encoded("inverse"), naming=["opengl:NEAR,FAR", "--depth-scale 1 "])
    assert_depth(convert("d.npy", *encoded("opengl:0.1,10")).points, linearised(values, 0.1, 10))
    for way in ("--depth-scale", 1), ("--as-given",):
        assert_depth(convert("d.npy", *CAMERA, *way).points, values)


@pytest.mark.parametrize("unit", ["", ', "depth_scale": 1000'])
def test_other_frames_lift_a_suspicion(unit):
    dome = np.where(BALL > 0, 0.6 + BALL / 5, 0.987654)
    save_arrays(dome, dome, ROOM, dome)
    write("r/camera.json", '{"fx": 130, "fy": 130, "cx": 79.5, "cy": 59.5' + unit + "}")
    assert statuses("r", "-o", "o") == ["ok"] * 4
    assert_depth(convert("r/depth/0.npy").points, dome)
    save_arrays(dome, dome, dome, dome)
    refused("r", "-o", "p", naming="opengl:NEAR,FAR")


def test_linear_depth_is_not_taken_for_a_depth_buffer():
    for depth in ROOM, ROOM / 5, np.round(ROOM * 1000).astype("u2"):
        assert "leave out --depth-encoding" in problem(depth, "--depth-encoding", "opengl:0.1,10")
    refused(save("d.png", np.uint8(ROOM * 50)), *encoded("opengl:0.1,10"), naming="8 bits")


@pytest.mark.parametrize("value", ["opengl:0.1,10", "bgr24:0.1,10"])
def test_a_recording_gives_what_its_metres_give(value):
    poses = walks.stroll(4)
    Path("metres/depth").mkdir(parents=True)
    depths = [depth_of(walks.ROOM, pose) for pose in poses]
    for i, depth in enumerate(depths):
        np.save(f"metres/depth/{i}.npy", depth)
        if "bgr" in value:
            save(f"r/depth/{i}.png", pack(depth, "bgr24", 0.1, 10)[0])
    if "opengl" in value:
        save_arrays(*(z_buffer(depth, 0.1, 10) for depth in depths))
    np.savetxt("poses.txt", np.reshape(poses, (-1, 16)))
    wrong = encoded("rgb24:0.1,10" if "bgr" in value else "linear")
    for scene in "--merge", "--fuse":
        refused("r", *wrong, scene, "--poses", "poses.txt", "-o", "a.ply", naming=value[:6])
    names = "".join(f"{path}\n" for path in sorted(Path("r/depth").iterdir()))
    assert value[:6] in run("--list", write("list", names), *wrong, "-o", "o", status=1).said
    assert not list(Path().glob("o/*.ply"))

    merge = "--merge", "--poses", "poses.txt", "--smooth", "--max-depth", 2.0005
    expected = convert("metres", *CAMERA, *merge).points
    reference.assert_near(convert("r", *encoded(value), *merge).points, expected, 1e-4)
    mesh = convert("r", *encoded(value), "--track", "--fuse", "--voxel", 0.015)
    walks.assert_on_surface(mesh.points, walks.ROOM, poses[0])


def test_the_planes_are_shown_and_remembered():
    save_arrays(z_buffer(ROOM, 0.1, 10))
    found = described("r", *encoded("OpenGL:1e-1,10"))
    assert found["depth_encoding"] == "opengl:0.1,10" and found["depth_scale"] is None
    job = "r", "-o", "o", "--skip-existing"
    for planes, is_new in ("0.1,10", 1), ("0.10,10.0", 0), ("0.1,20", 1), ("0.2,20", 1):
        assert (statuses(*job, *encoded(f"opengl:{planes}")) == ["ok"]) == is_new


@pytest.mark.parametrize(
    "options, naming",
    [
        *((f"opengl{n}", "0 < NEAR < FAR") for n in ["", ":", ":1", ":0,5", ":5,1", ":1,inf"]),
        *((f"rgb24:{n}", "0 <= MIN < MAX") for n in ["1,1", "-1,5", "0,5m", "0,1,2", "0:5"]),
        ("bgr24", ":MIN,MAX"),
        ("sun:0,5", "takes no numbers"),
        ("zbuffer:1,5", "opengl"),
        ("opengl:1,5 --depth-scale 1", "leave out --depth-scale"),
        ("rg16:1,5 --depth-scale 1 --info", "leave out --depth-scale"),
        ("opengl:1,5 --radial-depth", "leave out --radial-depth"),
    ],
)
def test_wrong_usage(options, naming):
    refused("d.png", "--depth-encoding", *options.split(), naming=naming, status=2)


def test_bash_completes_the_names():
    script = run("--bash-completion").stdout.decode()
    script += '_rgbd2ply rgbd2ply "" --depth-encoding; echo "${COMPREPLY[@]}"'
    assert {"opengl", *PACKED} <= set(
        subprocess.check_output(["bash", "-c", script], text=True).split()
    )


@pytest.mark.parametrize("path", ["distance_to_camera_0000.npy", "distance_to_camera/0.npy"])
def test_isaac_sims_name_for_ray_lengths(path):
    lengths = ROOM * np.linalg.norm(RAYS, axis=-1)
    Path(path).parent.mkdir(exist_ok=True)
    np.save(path, lengths)
    done = run(path, *CAMERA)
    assert_depth(read_ply(done.stdout).points, ROOM)
    assert records(run(path, *CAMERA, "--radial-depth").stdout) == records(done.stdout)
    assert_depth(convert(path, *CAMERA, "--as-given").points, lengths)
    np.save("distance_to_image_plane_0000.npy", ROOM)
    assert_depth(convert("distance_to_image_plane_0000.npy", *CAMERA).points, ROOM)
