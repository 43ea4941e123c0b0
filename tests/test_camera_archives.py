"""Cameras in NPZ files, and the large files that are no cameras."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import reference
from images import put, save
from specimens import LENS, MATRIX, PINHOLE
from test_cameras import opencv_grid
from test_found_cameras import KINECT_WALL, RED, WALL
from tool import convert, described, read_ply, refused, run

K, D = np.reshape(MATRIX, (3, 3)), np.array([LENS])
OTHER = np.array([[40.0, 0, 31], [0, 41, 24], [0, 0, 1]])
NEW, ROI = cv2.getOptimalNewCameraMatrix(K, D, (64, 48), 1)
VIEWS = {"rvecs": [np.full((3, 1), 0.1)] * 4, "tvecs": [np.full((3, 1), 9.0)] * 4}
MAPS = dict(zip("uv", np.random.default_rng(1).random((2, 480, 640), "f4"), strict=True))

ARCHIVES = {
    "tutorial": {"ret": 0.2, "mtx": K, "dist": D, **VIEWS},
    "undistortion": {"newcameramtx": NEW, "roi": ROI, "mtx": K, "dist": D},
    "long names": {"camera_matrix": K, "dist_coeffs": D.ravel(), "image_size": (64, 48)},
    "camel case": {"cameraMatrix": K.astype("f4"), "distCoeffs": D.T},
    "letters": {"K": np.asfortranarray(K), "D": D, "new_K": NEW, "rms": 0.3},
    "with tables": {**MAPS, "mtx": K, "dist": D},
    "with a pickle": {"mtx": K, "dist": D, "corners": np.array([[1], [1, 2]], object)},
    "with a model": {"K": K, "D": D, "distortion_model": "plumb_bob"},
    "scalars": dict(zip(("fx", "fy", "ppx", "ppy"), PINHOLE, strict=True)) | {"coeffs": LENS},
}


def camera_of(*arguments, role="depth_camera"):
    info = described(*arguments)
    assert not info["problem"] and not info["warnings"], info
    return [info[role][key] for key in ("fx", "fy", "cx", "cy")] + info[role]["distortion"][:5]


@pytest.mark.parametrize("kind", ARCHIVES)
@pytest.mark.parametrize("name, saver", [("B", np.savez), ("calibration", np.savez_compressed)])
def test_an_archive_gives_its_camera_and_lens_however_it_is_reached(kind, name, saver):
    save("r/depth.png", WALL), save("r/color.png", RED)
    saver(f"r/{name}", **ARCHIVES[kind])
    expected = [*PINHOLE, *LENS]
    assert camera_of("r") == camera_of("r", "--camera", f"r/{name}.npz") == expected
    assert described("r")["frames"] == 1
    assert camera_of("r", "--color-camera", f"r/{name}.npz", role="color_camera") == expected


def test_the_points_are_opencvs_and_the_views_do_not_move_them():
    np.savez("k.npz", **ARCHIVES["tutorial"])
    cloud = convert(save("d.png", WALL), save("c.png", RED), "--camera", "k.npz")
    reference.assert_near(cloud.points, opencv_grid(WALL / 1000, PINHOLE, LENS).reshape(-1, 3))
    assert (cloud.colors == (255, 0, 0)).all()


def test_arrays_without_names_are_the_matrix_and_the_lens():
    save("r/depth.png", WALL)
    np.savez("r/calib.npz", K, D)
    assert camera_of("r") == [*PINHOLE, *LENS]
    np.savez("r/calib.npz", K, np.eye(3)[0])
    refused("r", "-o", "o", naming=["calib.npz", "--distortion"])


@pytest.mark.parametrize(
    "names, pick",
    [
        ("K1 D1 K2 D2", "2"),
        ("M1 d1 M2 d2", "2"),
        ("mtxL distL mtxR distR", "r"),
        ("cameraMatrix1 distCoeffs1 cameraMatrix2 distCoeffs2", "2"),
        ("left_camera_matrix left_dist_coeffs right_camera_matrix right_dist_coeffs", "right"),
    ],
)
def test_of_a_stereo_pair_the_user_picks_one(names, pick):
    pair = OTHER, -D, K, D
    moved = {"R": np.eye(3), "T": np.array([[-0.1], [0], [0]])}
    results = cv2.stereoRectify(*pair, (64, 48), *moved.values())
    rectified = dict(zip("R1 R2 P1 P2 Q roi1 roi2".split(), results, strict=True))
    np.savez("s.npz", **dict(zip(names.split(), pair, strict=True)), **moved, **rectified)
    refused(save("r/d.png", WALL), "--camera", "s.npz", naming=["s.npz#", "--intrinsics"])
    assert camera_of("r", "--camera", f"s.npz#{pick}") == [*PINHOLE, *LENS]


@pytest.mark.parametrize(
    "arrays, naming",
    [
        ({"mtx": K, "dist": np.full(14, 0.01)}, "14 coefficients"),
        ({"mtx": K, "dist": D, "roi": (4, 4, 20, 20)}, "'roi'"),
        ({"K": K, "D": D[0, :4], "model": "fisheye"}, "a fisheye"),
        ({"K": K * np.nan}, "nan"),
        ({"camera": np.array({"K": K})}, "pickle"),
        ({"ret": 0.2}, "no camera"),
    ],
    ids=range(6),
)
def test_an_archive_that_cannot_be_used_never_becomes_the_kinects(arrays, naming):
    save("r/depth.png", WALL)
    np.savez("r/calibration.npz", **arrays)
    refused("r", "-o", "o", naming=["calibration.npz", naming])


def test_a_cut_or_damaged_archive_is_refused():
    frame = save("r/depth.png", KINECT_WALL)
    np.savez("whole.npz", mtx=K, dist=D)
    whole = Path("whole.npz").read_bytes()
    for content in (whole[:100], whole[:-30], whole.replace(K.tobytes(), OTHER.tobytes())):
        put("r/calibration.npz", content)
        refused(frame, naming=["calibration.npz", "damaged"])


@pytest.mark.parametrize("stem", ["front_camera_depth", "camera", "z"])
def test_tables_and_arrays_of_pixels_are_no_cameras(stem):
    frame, metres = save("r/a.png", KINECT_WALL), KINECT_WALL / 1000
    np.save(f"r/{stem}.npy", metres)
    np.savez_compressed(f"r/{stem}.npz", depth=metres)
    np.savetxt(f"r/{stem}.csv", metres, delimiter=",")
    np.savetxt(f"r/{stem}.txt", KINECT_WALL[:20], "%d")
    cv2.imwrite(f"r/{stem}.pfm", metres.astype("f4"))
    done = run(frame)
    reference.assert_close(read_ply(done.stdout).points, reference.points(KINECT_WALL))
    assert "warning" not in done.said + run(frame, "--focal", 60).said
