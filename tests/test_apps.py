"""The folders of capture apps: a camera and a pose for each frame, in the right axes."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import apps
import reference
from images import has_reading, random_frame, save
from make_room import POSES as ROOM_POSES
from make_room import ROOM
from raycast import cast, pinhole_rays
from specimens import PINHOLE, POSES, rows
from test_guard import harmless
from test_mesh_formats import read_glb
from test_viewer import viewer
from tool import convert, described, listed, read_ply, refused, reports, run, statuses, write

CAMERAS = [(60 + i, 61 - i, 31 + i / 4, 24 - i / 4) for i in range(3)]
RED = np.full((96, 128, 3), (254, 0, 0), np.uint8)
each_app = pytest.mark.parametrize("app", apps.APPS, ids=lambda app: app.__name__)


def doubled(fx, fy, cx, cy):
    return [2 * fx, 2 * fy, 2 * cx + 0.5, 2 * cy + 0.5]


def record(app, colored=(1,)):
    """Returns each frame's points, and the app's last text file."""
    depths = [reference.metres(random_frame(seed=i)[0]) for i in range(3)]
    frames = [
        (depths[i], RED if i in colored else None, doubled(*CAMERAS[i]), POSES[i]) for i in range(3)
    ]
    clouds = [reference.unproject(depths[i], CAMERAS[i])[depths[i] > 0] for i in range(3)]
    return clouds, app(frames)


def in_world(clouds):
    return np.vstack([reference.moved(*pair) for pair in zip(clouds, POSES, strict=True)])


@each_app
def test_each_frame_has_its_camera_and_pose_and_counts_without_colour(app):
    clouds, _ = record(app)
    done = run("r", "--merge", "--uncolored", "1,2,3")
    merged = read_ply(done.stdout)
    reference.assert_near(merged.points, in_world(clouds))
    colors = np.repeat([(1, 2, 3), (254, 0, 0), (1, 2, 3)], list(map(len, clouds)), 0)
    assert abs(merged.colors - colors).max() <= 1
    assert "warning" not in done.said and "2 frames without colour" in done.said
    for line, cloud in zip(reports("r", "-o", "o"), clouds, strict=True):
        reference.assert_near(read_ply(line["output"]).points, cloud)


@each_app
def test_the_users_camera_and_poses_win_and_no_output_replaces_the_apps_files(app):
    clouds, last = record(app)
    assert described("r", "--focal", 99)["depth_camera"]["fx"] == 99
    write("poses", rows(np.eye(4).ravel() for _ in clouds))
    reference.assert_near(convert("r", "--merge", "--poses", "poses").points, np.vstack(clouds))
    refused("r", "--merge", "--format", "ply", "-o", last, naming=last)


def test_the_poses_axes_may_be_stated():
    clouds, _ = record(apps.nerfstudio)
    reference.assert_near(convert("r", "--merge", "--pose-axes", "opengl").points, in_world(clouds))
    flipped = in_world([cloud * (1, -1, -1) for cloud in clouds])
    reference.assert_near(convert("r", "--merge", "--pose-axes", "camera").points, flipped)


def test_a_transforms_file_takes_nothing_from_an_ordinary_recording():
    clouds, file = record(apps.nerfstudio, colored=range(3))
    reference.assert_near(convert("r/z", "r/pictures", "--merge").points, in_world(clouds))
    os.rename("r/z", "r/depth")
    write("r/intrinsics.txt", "40 0 32\n0 40 24\n0 0 1\n")
    write("r/poses.txt", rows(np.eye(4).ravel() for _ in clouds))
    info = described("r")
    assert (info["camera"], info["poses"]) == ("r/intrinsics.txt", "r/poses.txt")
    assert sum(file in warning for warning in info["warnings"]) == 2 and info["frames"] == 3
    harmless("r", "--merge", "-o", file, naming="also an input")


@pytest.mark.parametrize(
    "shape, stated, expected",
    [
        ((48, 64), (1500, 959.5, 719.5), (50, 31.5, 23.5)),
        ((1536, 2048), (970, 1024, 768), (970, 1024, 768)),
    ],
    ids=["Stray's video", "an Azure Kinect's own size"],
)
def test_a_camera_matrix_csv_given_by_name(shape, stated, expected):
    focal, cx, cy = stated
    write("camera_matrix.csv", f"{focal},0,{cx}\n0,{focal},{cy}\n0,0,1\n")
    depth = np.zeros(shape, np.uint16)
    depth[::8, ::8] = 1000
    cloud = convert(save("d.png", depth), "--camera", "camera_matrix.csv")
    points = reference.unproject(reference.metres(depth), (expected[0], *expected))
    reference.assert_near(cloud.points, points[depth > 0])


@pytest.mark.parametrize("app", [apps.polycam, apps.scanner], ids=lambda app: app.__name__)
def test_a_bad_or_missing_file_costs_one_frame(app):
    _, last = record(app)
    write(last, "{")
    assert statuses("r", "-o", "o", status=1) == ["ok", "ok", "error"]
    os.remove(last)
    assert statuses("r", "-o", "o", status=1) == ["ok", "ok", "error"]
    assert statuses("r", "-o", "o", "--intrinsics", listed(PINHOLE)) == ["ok"] * 3


@pytest.mark.plain_build
@pytest.mark.parametrize("app", [apps.record3d, apps.scanner, apps.polycam, apps.stray])
def test_a_phone_held_on_its_side_gives_an_upright_mesh(app):
    """The sample room has y down, and ARKit's world has it up."""
    camera = (150, 150, 79.5, 59.5)
    roll = reference.pose_of((0, 0, 0), np.array([0, 0, 1.0, 1]))
    frames = []
    for i, pose in enumerate(ROOM_POSES):
        view = cast(ROOM, pinhole_rays(160, 120, camera), pose @ roll)
        color = None if i % 2 else view.colors.astype("u1").repeat(2, 0).repeat(2, 1)
        frames.append(
            (view.depth * (view.depth < 5), color, doubled(*camera), apps.OPENGL @ pose @ roll)
        )
    app(frames)
    fuse = "r", "--fuse", "--voxel", 0.05, "--texture=0", "--faces", 10**9
    mesh = read_ply(run(*fuse, "--view", "-o", "-", env=viewer()).stdout)
    truth = [
        reference.moved(reference.unproject(metres, camera)[metres > 0], pose)
        for metres, _, _, pose in frames
    ]
    assert np.percentile(mesh.points[:, 1], 2) == pytest.approx(
        np.vstack(truth)[:, 1].min(), abs=0.02
    )
    reference.assert_near(
        read_glb(run(*fuse, "--format", "glb").stdout)[1]["POSITION"], mesh.points
    )
    assert np.ptp(read_ply("seen.ply").points[:, 1] - mesh.points[:, 1]) < 1e-4


@pytest.mark.parametrize(
    "keys, naming",
    [({"camera_model": "OPENCV_FISHEYE"}, "FISHEYE"), ({"k4": 0.1}, "k4"), ({"w": 0}, "'w'")],
)
def test_what_nerfstudio_can_state_and_we_cannot_follow_is_refused(keys, naming):
    file = Path(record(apps.nerfstudio)[1])
    file.write_text(json.dumps(json.loads(file.read_text()) | keys))
    refused("r", "-o", "o", naming=["transforms.json", naming])


def test_nerfstudios_importers_say_that_z_is_up_however_the_phone_was_held():
    """A GLB has y up, so its y is the world's z."""
    clouds, file = record(apps.nerfstudio)
    write(file, json.dumps(json.loads(Path(file).read_text()) | {"orientation_override": "none"}))
    found = read_glb(run("r", "--merge", "--format", "glb").stdout)[1]["POSITION"]
    reference.assert_near(found[:, 1], in_world(clouds)[:, 2])


@pytest.mark.parametrize("lost", [-np.inf, np.nan])
def test_a_pose_that_python_wrote_as_no_number_costs_only_its_frame(lost):
    clouds, file = record(apps.nerfstudio)
    whole = json.loads(Path(file).read_text())
    whole["frames"][0]["transform_matrix"] = np.full((4, 4), lost).tolist()  # the last frame's
    write(file, json.dumps(whole))
    assert statuses("r", "-o", "o") == ["ok"] * 3
    done = run("r", "--merge", status=1)
    reference.assert_near(read_ply(done.stdout).points, in_world(clouds)[: -len(clouds[2])])
    assert "1 without a pose" in done.said


def test_a_broken_transforms_file_is_shown_with_its_line():
    _, file = record(apps.nerfstudio)
    os.rename("r/z", "r/depth")
    write(file, Path(file).read_text().replace('"frames"', "frames"))
    for job in (("-o", "o"), ("--fuse",), ("--fuse", "--focal", 60)):
        refused("r", *job, naming=["transforms.json", "line 5"])


def test_instant_ngp_has_other_keys():
    save("r/images/0.png", RED)
    save("r/images/0.depth.png", np.full((96, 128), 13107, np.uint16))
    item = {"file_path": "images/0", "depth_path": "images/0.depth.png"}
    whole = {"camera_angle_x": np.pi / 2, "integer_depth_scale": 10 / 65535, "frames": [item]}
    write(
        "r/transforms.json",
        json.dumps(whole | {"distortion_params": [0.1, 0.2, 0.3, 0, 0.01, 0.02]}),
    )
    info = described("r")
    camera = info["depth_camera"]
    assert [camera[key] for key in ("fx", "fy", "cx", "cy")] == pytest.approx([64, 64, 63.5, 47.5])
    assert camera["distortion"][:5] == [0.1, 0.2, 0.01, 0.02, 0.3]
    assert info["depth_scale"] == pytest.approx(6553.5) and len(info["streams"]) == 2


def test_an_export_without_depth_says_which_would_have_it():
    write("r/metadata", '{"K": [], "w": 1, "poses": []}')
    save("r/rgbd/0.jpg", RED)
    refused("r", "-o", "o", naming=["Record3D", "EXR + JPG"])


def test_the_realsense_viewers_snapshots():
    depth, _ = random_frame()
    metadata = apps.viewer_snapshot("a", depth, PINHOLE)
    done = run("a_Depth.raw")
    reference.assert_close(read_ply(done.stdout).points, reference.points(depth, PINHOLE))
    assert "warning" not in done.said
    run(".", "-o", "o")
    run("--list", "-", input=run(".", "--dry-run", "-o", "p").stdout)
    assert Path("o/a.ply").read_bytes() == Path("p/a.ply").read_bytes() == done.stdout
    clean = Path(metadata).read_text()
    for text in (clean.replace(",", ";").replace(".", ","), "My shot\n" + clean.replace(",", "\t")):
        write(metadata, text)
        assert run("a_Depth.raw").stdout == done.stdout
    refused("a_Depth.png", naming="a_Depth.raw")
    Path("a_Depth.raw").write_bytes(bytes(100))
    refused("a_Depth.raw", naming=["100 bytes", "64x48"])
    os.remove(metadata)
    refused("a_Depth.raw", naming=metadata)
    Path("a_Depth.raw").write_bytes(np.full((480, 640), 1000, "<u2").tobytes())
    refused("a_Depth.raw", naming=[metadata, "--intrinsics"])


def test_a_snapshots_colour_needs_its_camera():
    depth, color = random_frame()
    apps.viewer_snapshot("a", depth, PINHOLE)
    frame = "a_Depth.raw", save("a_Color.png", color)
    refused(*frame, naming=["a_Color.png", "--color-intrinsics", "--extrinsics"])
    assert "no colour is used" in run(".", "-o", "o").said and read_ply("o/a.ply").colors is None
    second = "--color-intrinsics", listed(PINHOLE), "--extrinsics", "1,0,0,0,1,0,0,0,1,0,0,0"
    for options in (second, ["--as-given"]):
        run(".", "-o", "o", *options)
        for cloud in (convert(*frame, *options), read_ply("o/a.ply")):
            assert abs(cloud.colors - color[has_reading(depth)].astype(int)).max() <= 1


def test_scannets_info_file():
    depth, _ = random_frame()
    save("r/frame-000000.depth.pgm", depth)
    save("r/frame-000000.color.jpg", RED[:72])
    text = "m_versionNumber = 4\nm_sensorName = tangoDevice (calibrated)\nm_colorWidth = 128\n"
    text += "m_colorHeight = 72\nm_depthWidth = 64\nm_depthHeight = 48\nm_depthShift = 2000\n"
    for name, (fx, fy, cx, cy) in {"Color": (99, 75, 63, 36), "Depth": PINHOLE}.items():
        text += f"m_calibration{name}Intrinsic = {fx} 0 {cx} 0 0 {fy} {cy} 0 0 0 1 0 0 0 0 1 \n"
        text += f"m_calibration{name}Extrinsic = " + rows([np.eye(4).ravel()])
    write("r/_info.txt", text + "m_frames.size = 1\n")
    assert "warning" not in run("r", "-o", "o").said
    cloud = read_ply("o/frame-000000.ply")
    reference.assert_close(cloud.points, reference.points(depth, PINHOLE, 2000))
    assert abs(cloud.colors - np.array([254, 0, 0])).max() <= 1


@pytest.mark.plain_build
def test_record3ds_real_desk_is_level(data):
    """The picture's lower right shows a bare desk, which only the right axes lay flat."""
    assert "warning" not in run(data / "record3d", "-o", "o").said
    own = read_ply("o/0.ply").points
    assert own[:, 2].sum(dtype=float) == pytest.approx(21692.04, abs=0.01)
    desk = convert(data / "record3d", "--merge").points.reshape(5, 256, 192, 3)[:, 140:, 90:]
    desk = desk.reshape(-1, 3).astype(float)
    normal = np.linalg.svd(desk - desk.mean(0), full_matrices=False)[2][2]
    assert reference.degrees_between(abs(normal), np.array([0, 1, 0])) < 3
