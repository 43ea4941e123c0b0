"""One reader serves --transform, --extrinsics and a frame's pose file."""

import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import reference
from images import put, save
from specimens import rows
from tool import convert, described, refused, run, write

PLACE, TURN = np.array([0.04, -0.02, 0.11]), np.array([0.5, -0.1, 0.3, 0.8]) / np.sqrt(0.99)
MOVE = reference.pose_of(PLACE, TURN)
BACK = np.linalg.inv(MOVE)
ROTATION, VECTOR = MOVE[:3, :3], cv2.Rodrigues(MOVE[:3, :3])[0]
POSITION = dict(zip("xyz", PLACE.tolist(), strict=True))
NAMED = dict(zip("xyzw", TURN.tolist(), strict=True))
FLAT = POSITION | {f"q{axis}": value for axis, value in NAMED.items()}
WALL = np.full((3, 4), 1000, "u2")
FRAME = "d.png", "--focal", 4
PAIR = "d.png", "c.png", "--focal", 4, "--color-intrinsics", "4,4,1.5,1"


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def keyed(**keys):
    return json.dumps(keys, default=np.ndarray.tolist, indent=1)


def opencv(suffix, **matrices):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, matrix in matrices.items():
        storage.write(key, matrix)
    return storage.releaseAndGetString()


def yaml(keys, indent=""):
    return "".join(
        f"{indent}{key}:\n{yaml(value, indent + '  ')}"
        if isinstance(value, dict)
        else f"{indent}{key}: {value}\n"
        for key, value in keys.items()
    )


def words(numbers):
    return " ".join(map(str, np.ravel(numbers).tolist()))


def launch(arguments):
    return (
        '<launch>\n<!-- xyz="0.04 -0.02 0.11" rpy="1 2 3" -->\n<node pkg="tf2_ros" '
        f'type="static_transform_publisher" name="a"\n args="{arguments}" />\n</launch>\n'
    )


OPTICAL = "camera_optical_frame"
FORMS = {
    "text": rows(MOVE),
    "seven": rows([[*PLACE, *TURN]]),
    "rotation, translation": rows([*ROTATION, PLACE]),
    "on one line": rows([[*ROTATION.ravel(), *PLACE]]),
    "a column": rows(MOVE.reshape(16, 1)),
    "npy": npy(MOVE),
    "npy by columns": npy(np.asfortranarray(MOVE[:3], "f4")),
    "npy of seven": npy(np.r_[PLACE, TURN]),
    "npz": npz(arr_0=MOVE[None]),
    "npz of a frame": npz(
        depth=np.ones((48, 64)), K=[[4, 0, 1.5], [0, 4, 1], [0, 0, 1]], pose=MOVE, name="a"
    ),
    "npz of parts": npz(R_cam2gripper=ROTATION, t_cam2gripper=PLACE[:, None]),
    "any key": keyed(hand_eye=MOVE, error=0.1, note="lab"),
    "nested": keyed(result={"matrix": MOVE.ravel()}, camera={"K": np.eye(3)}),
    "bare list": json.dumps(MOVE.tolist(), indent=1),
    "parts": keyed(rotation=ROTATION, translation=PLACE),
    "redundant": keyed(matrix=MOVE, translation=PLACE, quaternion=TURN),
    "with angles": keyed(translation=POSITION, quaternion=NAMED, rpy=[1, 2, 3]),
    "yaml list": "".join("- - " + "\n  - ".join(map(str, row)) + "\n" for row in MOVE.tolist()),
    "flat R": keyed(R=ROTATION.ravel(), T=PLACE),
    "millimetres": keyed(rotation_matrix=ROTATION, translation_mm=1000 * PLACE),
    "typed millimetres": f"R =\n{rows(ROTATION)}\nt = {words(1000 * PLACE)} mm\n",
    "typed parts": "x {} cm y {} cm z {} cm\n".format(*100 * PLACE)
    + "qw {3} qx {0} qy {1} qz {2}\n".format(*TURN),
    "unit twice": keyed(
        units="mm",
        **{f"{axis}_mm": 1000 * value for axis, value in POSITION.items()},
        **{f"q{axis}": value for axis, value in NAMED.items()},
    ),
    "unit": keyed(R=ROTATION, t=100 * PLACE, units="cm"),
    "xyzw": keyed(position=PLACE, quaternion_xyzw=TURN),
    "wxyz": keyed(position=PLACE, quatWxyz=np.roll(TURN, 1)),
    "several ways": keyed(T=MOVE, translation=PLACE, quaternion=TURN, euler=[1, 2, 3]),
    "one yaml key": yaml({"T": MOVE.tolist()}),
    "opencv yaml": opencv(".yml", T=MOVE),
    "opencv xml": opencv(".xml", R=ROTATION, T=PLACE, E=np.ones((3, 3)), Q=np.ones((4, 4))),
    "easy_handeye": yaml(
        {"parameters": {"eye_on_hand": "true", "tracking_base_frame": OPTICAL}}
        | {"transformation": dict(sorted(FLAT.items()))}
    ),
    "easy_handeye2": yaml(
        {"parameters": {"name": "a"}, "transform": {"translation": POSITION, "rotation": NAMED}}
    ),
    "ros pose": "# a remark\n" + yaml({"position": POSITION, "orientation": NAMED}),
    "moveit": launch(f"{words(PLACE)}   {words(TURN)} tool0 {OPTICAL}"),
    "moveit2": 'Node(\n executable="static_transform_publisher",\n arguments=[\n'
    + "".join(f'  "--{key}",\n  "{value}",\n' for key, value in FLAT.items())
    + f'  "--frame-id", "tool0", "--child-frame-id", "{OPTICAL}",\n  # "--roll",\n  # "1",\n])',
    "pandas": ",0,1,2,3\n" + rows(np.c_[range(4), MOVE]).replace(".0 ", " ").replace(" ", ","),
    "repr": repr(MOVE),
    "assigned": f"T = np.{MOVE!r}",
    "matlab": "T = [" + "; ".join(map(words, MOVE)) + "];",
    "printed parts": f"R =\n{ROTATION}\nt = {PLACE}\n",
    "printed dict": str({"R": ROTATION, "t": PLACE}),
    "ini": "[camera]\n" + "".join(f"{key} = {value}\n" for key, value in FLAT.items()),
}


@pytest.fixture(autouse=True)
def frame(in_empty_folder):
    save("d.png", WALL)
    save("c.png", np.zeros((3, 4, 3), "u1"))


def file_of(content, name="m"):
    return put(name, content.encode() if isinstance(content, str) else content)


def assert_transform(name, expected, **how):
    points = reference.moved(reference.points(WALL, (4, 4, 1.5, 1)), expected)
    reference.assert_near(convert(*FRAME, "--transform", name, **how).points, points)


def assert_extrinsics(name, expected):
    save("pair/depth/0.png", WALL)
    save("pair/rgb/0.png", np.zeros((3, 4, 3), "u1"))
    found = described("pair", *PAIR[2:], "--extrinsics", name)["depth_to_color"]
    assert np.array(found) == pytest.approx(expected[:3], abs=1e-6)


def assert_pose(content, expected, *options):
    save("r/depth/0.png", WALL)
    Path("r/pose").mkdir(exist_ok=True)
    file_of(content, "r/pose/0.txt")
    saved = np.loadtxt(io.BytesIO(run("r", "--save-poses", "-", *options).stdout))
    assert reference.pose_of(saved[1:4], saved[4:]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_what_one_takes_all_take(form):
    assert_transform(file_of(FORMS[form]), MOVE)
    assert_extrinsics("m", MOVE)
    assert_pose(FORMS[form], MOVE)


@pytest.mark.parametrize("form", ["npy", "npz", "repr", "parts"])
def test_through_a_pipe(form):
    assert_transform("/dev/stdin", MOVE, input=Path(file_of(FORMS[form])).read_bytes())


@pytest.mark.parametrize(
    "content",
    [
        keyed(w2c=BACK),
        npz(cam_from_world=BACK),
        keyed(Tcw=BACK, T_world_camera=MOVE),
        f"world_to_camera = {BACK!r}",
        "world to camera\n" + rows(BACK),
        "# w2c\n" + rows(BACK),
        keyed(world2cam=BACK),
        keyed(convention="world_to_camera", T=BACK),
        keyed(cam_R_w2c=BACK[:3, :3].ravel(), cam_t_w2c=1000 * BACK[:3, 3]),
        keyed(class_name="PinholeCameraParameters", extrinsic=BACK.T.ravel()),
        keyed(header={"frame_id": OPTICAL}, child_frame_id="base", transform=BACK),
    ],
    ids=range(11),
)
def test_world_to_camera_is_inverted(content):
    assert_transform(file_of(content), MOVE)
    assert_pose(content, MOVE)


@pytest.mark.parametrize(
    "content",
    [
        npz(color_to_depth=BACK),
        keyed(depth_to_imu=np.eye(4), R_rgb2depth=BACK[:3, :3], t_rgb2depth=BACK[:3, 3]),
        keyed(extrinsics={"from": "color", "R": BACK[:3, :3], "T": BACK[:3, 3]}),
        keyed(T_color_depth=MOVE),
        keyed(rgb2ir=BACK),
        keyed(imu_extrinsics=np.eye(4), extrinsics={"R": ROTATION, "T": PLACE}),
        f"color_to_depth:\n{rows(BACK)}",
    ],
    ids=range(7),
)
def test_extrinsics_go_the_way_that_their_key_says(content):
    assert_extrinsics(file_of(content), MOVE)


@pytest.mark.parametrize(
    "content", [opencv(".yml", rvec=VECTOR, tvec=PLACE), keyed(extrinsics=MOVE)], ids=range(2)
)
def test_names_used_for_either_direction_need_it_stated_for_poses(content):
    assert_transform(file_of(content), MOVE)
    assert_extrinsics("m", MOVE)
    assert_pose(content, BACK, "--pose-direction", "w2c")
    refused("r", "--save-poses", "-", naming=["r/pose", "--pose-direction"])


def test_a_direction_in_doubt_is_refused():
    poses = "--poses", write("p.txt", rows(MOVE))
    refused(*FRAME, *poses, "--transform", file_of(keyed(w2c=MOVE)), naming="after poses")
    refused(*FRAME, "--transform", file_of(keyed(base_to_camera=MOVE)), naming="camera_to_world")
    assert_transform(file_of(keyed(camera_to_world=MOVE)), MOVE)
    for comment in "# not w2c", "# made from COLMAP's world to camera", "# world -> camera":
        refused(*FRAME, "--transform", file_of(f"{comment}\n{rows(MOVE)}"), naming="direction")
    for key in "T_depth_color", "w2c":
        refused(
            *PAIR, "--extrinsics", file_of(keyed(**{key: MOVE})), naming=[key, "depth_to_color"]
        )


@pytest.mark.parametrize(
    "content, cause",
    [
        (npy(MOVE.T), "transposed"),
        (keyed(pose=MOVE.T.ravel(), other=np.eye(4)), "transposed"),
        (f"T = {MOVE.T!r}", "transposed"),
        (npy(MOVE[:3].T), "(4, 3)"),
        (npy(ROTATION), "(3, 3)"),
        (rows([np.eye(3).ravel()]), "rotation alone"),
        (npy(np.array([{"R": ROTATION}])), "pickle"),
        (npz(a=MOVE, b=BACK), "'a' and 'b'"),
        (keyed(T=np.eye(4), position=POSITION, orientation=NAMED), "several"),
        (keyed(T=np.diag([2, 2, 2, 1])), "scales"),
        (keyed(T=[[1, 0, 0, 0], [0, 1, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1]]), "equal length"),
        (keyed(position=PLACE, quaternion=TURN), "quaternion_xyzw"),
        (keyed(position=PLACE, quaternion_xyzw=2 * TURN), "unit quaternion"),
        (keyed(translation=PLACE, rotation=VECTOR), "rvec"),
        (keyed(translation=PLACE, rotation_matrix=ROTATION.ravel()), "three rows"),
        (keyed(**POSITION, roll=1, pitch=2, yaw=3), "angles"),
        (keyed(**POSITION, q1=1, q2=0, q3=0, q4=0), "scalar"),
        ("x,y,z,q1,q2,q3,q4\n0,0,0,1,0,0,0\n", "scalar"),
        (keyed(cam2world_gl=MOVE), "OpenGL"),
        (keyed(fx=500, fy=500), "no transform"),
        (launch(f"{words(PLACE)} 1 2 3 tool0 {OPTICAL}"), "angles"),
        (launch(f"{words(PLACE)} {words(TURN)} tool0 camera_link"), "optical"),
        (2 * FORMS["moveit"], "several"),
    ],
    ids=range(23),
)
def test_what_does_not_settle_a_transform_is_refused(content, cause):
    name = file_of(content, "moved")
    refused(*FRAME, "--transform", name, naming=[name, cause])
    refused(*PAIR, "--extrinsics", name, naming=[name, cause])


def test_a_files_name_gives_the_direction():
    assert_transform(file_of(rows(BACK), "w2c.txt"), MOVE)
    assert_transform(file_of(npy(BACK), "Tcw.npy"), MOVE)
    assert_extrinsics(file_of(rows(BACK), "color_to_depth.txt"), MOVE)


def test_a_flat_rotation_is_librealsenses_only_if_it_is_small():
    slight = reference.pose_of(PLACE, [0.01, 0.02, 0.03, 0.9993])
    content = keyed(rotation=slight[:3, :3].T.ravel(), translation=PLACE)
    assert_transform(file_of(content), slight)
    assert_extrinsics("m", slight)
    assert_pose(content, slight)
    turned = file_of(keyed(rotation=ROTATION.ravel(), translation=PLACE))
    refused(*FRAME, "--transform", turned, naming="three rows")


@pytest.mark.parametrize("unit", ["mm", "Millimetern"])
def test_a_unit_that_is_only_mentioned_is_refused(unit):
    content = f"R =\n{ROTATION}\nt = 120 -50 300 # {unit}\n"
    refused(*FRAME, "--transform", file_of(content), naming=[unit, "in metres"])


def test_a_stated_unit_serves_a_long_translation_too():
    content = "translation: 0 0 4000 mm\nquaternion xyzw: 0 0 0 1\n"
    moved = convert(*FRAME, "--transform", file_of(content)).points
    assert moved == pytest.approx(convert(*FRAME).points + [0, 0, 4], abs=1e-5)


def test_axes_in_different_units_are_refused():
    content = "x (cm),y (mm),z (m),qx,qy,qz,qw\n1,2,1,0,0,0,1\n"
    refused(*FRAME, "--transform", file_of(content), naming="different units")


def test_a_similarity_transform_is_refused():
    refused(*FRAME, "--transform", file_of(keyed(T=MOVE, scale=2)), naming="scales")


def test_a_found_file_whose_name_and_key_give_the_direction_is_inverted_once():
    save("r/depth/0.png", WALL)
    save("r/rgb/0.png", np.zeros((3, 4, 3), "u1"))
    for name in "depth", "color":
        write(f"r/{name}_intrinsics.txt", "4 0 1.5\n0 4 1\n0 0 1\n")
    for content in keyed(color_to_depth=BACK), keyed(T=BACK):
        write("r/color_to_depth_extrinsics.json", content)
        assert np.array(described("r")["depth_to_color"]) == pytest.approx(MOVE[:3], abs=1e-6)
