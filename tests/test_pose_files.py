"""Trajectories as NumPy's arrays, as tables with a matrix and a camera, and as ARKitScenes'."""

import csv
import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import reference
from images import save
from specimens import INVERSES, PLACES, POSES, QUATERNIONS, SEVENS, rows
from tool import convert, described, refused, run, write

STACK, BACK = np.array(POSES), np.array(INVERSES)
WALL = np.full((12, 16), 1000, "u2")
TIMES = 1700000000 + np.array([0, 0.04, 0.08])
K4 = np.array([[20, 0, 7.5, 0], [0, 20, 5.5, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
ARRAYS = {
    "4x4": STACK,
    "3x4": STACK[:, :3],
    "float32": STACK.astype(">f4"),
    "by columns": np.asfortranarray(STACK),
    "batched": STACK[None],
    "stacked": STACK.reshape(-1, 4),
    "sixteen": STACK.reshape(3, 16),
    "twelve": STACK[:, :3].reshape(3, 12),
    "seven": SEVENS,
    "eight": np.c_[range(3), SEVENS],
    "thirteen": np.c_[[2, 1, 0], STACK[::-1, :3].reshape(3, 12)],
}
ARCHIVES = {
    "unnamed": {"arr_0": STACK},
    "among others": {
        "K": K4,
        "poses": SEVENS,
        "joints": np.ones((3, 7)),
        "names": ["a"],
    },
    "w2c": {"w2c": BACK[:, :3]},
    "both ways": {"extrinsics": BACK, "cam2world": STACK},
    "parts": {"positions": PLACES, "quats_xyzw": QUATERNIONS},
    "matrices": {"R_w2c": BACK[:, :3, :3], "t_w2c": BACK[:, :3, 3]},
    "numbered": {"poses": STACK[::-1], "frame_ids": [2, 1, 0]},
    "named": {"poses": STACK[::-1], "image_names": ["cam1/2.png", "cam1/1.png", "cam1/0.png"]},
    "a key a frame": {f"frame_{i:04}": STACK[i] for i in (2, 0, 1)},
    "times that no name has": {"poses": STACK, "timestamps": TIMES},
}


def record(names=(0, 1, 2), pattern="r/depth/{}.png"):
    for name in names:
        save(pattern.format(name), WALL)


def assert_poses(*arguments, expected=POSES, **how):
    saved = np.loadtxt(io.BytesIO(run(*arguments, "--save-poses", "-", **how).stdout), ndmin=2)
    found = [reference.pose_of(row[1:4], row[4:]) for row in saved]
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("form", ARRAYS)
def test_an_array_found_named_or_piped(form):
    record()
    np.save("r/poses.npy", ARRAYS[form])
    assert_poses("r")
    assert_poses("r", "--poses", "-", input=Path("r/poses.npy").read_bytes())


@pytest.mark.parametrize("form", ARCHIVES)
def test_keys_tell_the_poses_and_their_direction(form):
    record()
    np.savez("r/trajectory.npz", **ARCHIVES[form])
    assert_poses("r")


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(STACK.tolist()),
        json.dumps(np.array(SEVENS).tolist(), indent=1),
        json.dumps([{"frame": i, "w2c": BACK[i].tolist()} for i in (2, 0, 1)]),
        json.dumps({f"{i:06}.png": STACK[i].tolist() for i in (2, 0, 1)}),
        "0,1,2,3,4,5,6\n" + rows(SEVENS).replace(" ", ","),
        ",image,x,y,z,qx,qy,qz,qw\n"
        + "".join(f"{2 - i},{i}.png,{rows([SEVENS[i]]).replace(' ', ',')}" for i in (2, 1, 0)),
    ],
    ids=range(6),
)
def test_poses_as_python_dumps_them(content):
    record()
    assert_poses("r", "--poses", write("p", content))


def test_times_beside_the_poses():
    record(f"{time:.6f}" for time in TIMES[::2])
    np.savez("p.npz", poses=STACK, timestamps_ns=(TIMES * 1e9).astype("i8"))
    assert_poses("r", "--poses", "p.npz", expected=POSES[::2])


@pytest.mark.parametrize(
    "name, store",
    [
        ("r/pose/{}.npy", np.save),
        ("r/{:06}.pose.npy", np.save),
        ("r/w2c_pose_{}.npy", lambda name, pose: np.save(name, np.linalg.inv(pose))),
        ("r/poses/{}.npz", lambda name, pose: np.savez(name, pose=pose, K=K4[:3, :3])),
        ("r/{}_pose.json", lambda name, pose: write(name, json.dumps({"T": pose.tolist()}))),
    ],
    ids=range(5),
)
def test_a_file_for_each_frame(name, store):
    record(pattern="r/{:06}.depth.png")
    Path(name).parent.mkdir(exist_ok=True)
    for i, pose in enumerate(POSES):
        store(name.format(i), pose)
    assert_poses("r")


@pytest.mark.parametrize("name", ["poses.npy", "c2w.npy"])
def test_a_long_array_among_the_images_is_no_depth(name):
    record(range(18), "r/{}.png")
    np.save(f"r/{name}", np.tile(STACK.reshape(3, 16), (6, 1)))
    assert_poses("r", expected=6 * POSES)
    assert described("r")["frames"] == 18


def test_names_give_an_arrays_direction_or_ask_for_it():
    record()
    for name in "w2c.npy", "extrinsics.npy":
        np.save(name, BACK)
    assert_poses("r", "--poses", "w2c.npy")
    assert_poses("r", "--poses", write("poses_w2c.txt", rows(BACK.reshape(3, 16))))
    assert_poses("r", "--poses", write("extrinsics.txt", rows(STACK.reshape(3, 16))))
    refused("r", "--save-poses", "-", "--poses", "extrinsics.npy", naming="--pose-direction")
    assert_poses("r", "--poses", "extrinsics.npy", "--pose-direction", "w2c")


@pytest.mark.parametrize("lost", [np.nan, -np.inf, 0])
def test_a_lost_pose_leaves_its_frame_out(lost):
    record()
    array = STACK.copy()
    array[1] = lost
    np.save("p.npy", array)
    np.savez("p.npz", poses=array)
    for name in "p.npy", "p.npz":
        assert_poses("r", "--poses", name, expected=POSES[::2], status=1)


def test_text_is_preferred_to_arrays_beside_it():
    record()
    np.save("r/poses_bounds.npy", np.ones((3, 17)))
    write("r/traj.txt", rows(SEVENS))
    assert_poses("r")


def test_the_poses_beside_a_stack_of_frames():
    record()
    np.savez("results.npz", depths=[WALL] * 3, poses=STACK)
    assert_poses("r", "--poses", "results.npz")


@pytest.mark.parametrize(
    "arrays, naming",
    [
        ({"poses": STACK.transpose(0, 2, 1)}, "transposed"),
        ({"poses": SEVENS[:, [3, 4, 5, 6, 0, 1, 2]]}, "unit quaternion"),
        ({"gt_poses": STACK, "poses": BACK}, "'gt_poses' and 'poses'"),
        ({"poses": STACK, "times": [1, 2]}, "'times'"),
        ({"poses": STACK, "rgb_times": TIMES, "depth_times": TIMES}, "'rgb_times'"),
        ({"poses": np.array([{}, {}, {}]), "K": np.eye(3)}, "pickle"),
        ({"extrinsics": BACK}, "--pose-direction"),
        ({"cam2world_gl": STACK}, "--pose-axes"),
    ],
    ids=range(8),
)
def test_an_archive_that_does_not_settle_the_poses(arrays, naming):
    record()
    np.savez("p.npz", **arrays)
    refused("r", "--save-poses", "-", "--poses", "p.npz", naming=["p.npz", naming])


def test_cut_arrays_are_refused():
    record()
    np.save("p.npy", STACK)
    np.savez("p.npz", poses=STACK)
    for name in "p.npy", "p.npz":
        whole = Path(name).read_bytes()
        for size in 7, 60, len(whole) - 128:
            Path(name).write_bytes(whole[:size])
            refused("r", "--merge", "--poses", name, naming=name)


def test_a_log_of_zero_titles_goes_by_its_order():
    record([5, 6, 7])
    write("r/trajectory.log", "".join(f"0 0 0\n{rows(pose)}" for pose in POSES))
    assert_poses("r")


CAMERAS = [(20 + i, 21 + i, 7.5, 5.5 + i / 4) for i in range(3)]
BY_ROWS = [f"{row}{column}" for row in range(4) for column in range(4)]
MATRIX_TITLES = {
    "r00 r01 r02 tx r10 r11 r12 ty r20 r21 r22 tz": lambda m: m[:3].ravel(),
    "x y z R11 R21 R31 R12 R22 R32 R13 R23 R33": lambda m: [*m[:3, 3], *m[:3, :3].T.ravel()],
    " ".join(f"T_{cell}" for cell in BY_ROWS): np.ravel,
    " ".join(f"pose_{i}" for i in range(16)): np.ravel,
    " ".join(f"w2c_{cell}" for cell in BY_ROWS[:12]): lambda m: np.linalg.inv(m)[:3].ravel(),
}


def write_table(titles, name="frames.csv", first="frame", cameras=CAMERAS):
    with open(name, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow([first, *titles.split(), "fx", "fy", "cx", "cy"])
        for i, camera in reversed(list(enumerate(cameras))):
            table.writerow([i, *MATRIX_TITLES[titles](POSES[i % 3]), *camera])
    return name


def assert_world(*arguments, cameras=CAMERAS, **how):
    clouds = [reference.points(WALL, camera) for camera in cameras]
    expected = np.vstack([reference.moved(cloud, POSES[i % 3]) for i, cloud in enumerate(clouds)])
    reference.assert_near(convert(*arguments, "--merge", **how).points, expected)


@pytest.mark.parametrize("titles", MATRIX_TITLES, ids=range(len(MATRIX_TITLES)))
def test_titles_name_a_matrix_and_a_camera(titles):
    record()
    assert_world("r", "--poses", write_table(titles))


def test_a_tables_cameras_however_the_frames_are_named():
    cameras = [(20 + i, 21, 7.5, 5.5) for i in range(30)]
    record(range(30))
    titles = next(iter(MATRIX_TITLES))
    poses = "--poses", write_table(titles, "r/frames.csv", first="", cameras=cameras)
    assert_world("r", *poses, cameras=cameras)
    listed = "".join(f"r/depth/{i}.png\n" for i in range(30)).encode()
    assert_world("--list", "-", *poses, cameras=cameras, input=listed)
    Path("r/frames.csv").rename("r/poses.csv")
    assert_world("r", cameras=cameras)


def test_a_camera_beside_the_poses_serves_a_run_without_poses():
    record()
    titles = next(iter(MATRIX_TITLES))
    write_table(titles, "r/poses.csv")
    refused("r", "-o", "o", naming="poses.csv")
    expected = reference.points(WALL, CAMERAS[0])
    write_table(titles, "r/poses.csv", cameras=CAMERAS[:1] * 3)
    reference.assert_near(convert("r/depth/0.png").points, expected)
    Path("r/poses.csv").unlink()
    np.savez("r/poses.npz", poses=STACK, K=[[20, 0, 7.5], [0, 21, 5.5], [0, 0, 1]])
    reference.assert_near(convert("r/depth/0.png").points, expected)
    assert_world("r", cameras=CAMERAS[:1] * 3)


def test_an_archives_cameras_are_used_or_refused():
    record()
    matrices = [[[fx, 0, cx], [0, fy, cy], [0, 0, 1]] for fx, fy, cx, cy in CAMERAS]
    np.savez("r/poses.npz", c2w=STACK, intrinsics=matrices)
    assert_world("r")
    refused("r", "-o", "o", naming=["3 different cameras", "--poses"])
    Path("r/poses.npz").unlink()
    np.savez("p.npz", c2w=STACK, K=matrices[0])
    assert_world("r", "--poses", "p.npz", cameras=CAMERAS[:1] * 3)
    np.savez("p.npz", c2w=STACK, K=[matrices[0]] * 3, dist=np.zeros(5))
    refused("r", "--merge", "--poses", "p.npz", naming=["p.npz", "--camera"])
    assert_world("r", "--poses", "p.npz", "--camera", "p.npz", cameras=CAMERAS[:1] * 3)


def test_a_tables_camera_must_not_contradict_the_calibration():
    record()
    poses = "--poses", write_table(next(iter(MATRIX_TITLES)), cameras=CAMERAS[:1] * 3)
    write("r/intrinsics.txt", "20 0 7.5\n0 21 5.5\n0 0 1\n")
    assert_world("r", *poses, cameras=CAMERAS[:1] * 3)
    write("r/intrinsics.txt", "30 0 7.5\n0 30 5.5\n0 0 1\n")
    refused("r", "--merge", *poses, naming=["frames.csv", "intrinsics.txt", "--camera"])
    assert_world("r", *poses, "--camera", "r/intrinsics.txt", cameras=[(30, 30, 7.5, 5.5)] * 3)


def test_arkitscenes_is_refused_with_a_way_out():
    record(f"1_{100 + i / 10:.3f}" for i in range(3))
    lines = rows(
        [100 + i / 10, *cv2.Rodrigues(m[:3, :3])[0].ravel(), *m[:3, 3]] for i, m in enumerate(BACK)
    )
    titles = "time rvec_x rvec_y rvec_z x y z"
    write("r/lowres_wide.traj", lines)
    refused("r", "--merge", naming=["ARKitScenes", titles, "--pose-direction w2c"])
    refused("r", "--merge", "--poses", "-", input=lines.encode(), naming="ARKitScenes")
    refused("r", "--merge", "--poses", write("a.traj", rows(SEVENS)), naming="ARKitScenes")
    write("r/lowres_wide.traj", f"{titles}\n{lines}")
    refused("r", "--save-poses", "-", naming="--pose-direction")
    assert_poses("r", "--pose-direction", "w2c")
