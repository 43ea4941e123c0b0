"""Each frame gets its own colour, mask and pose, however the files are named or go missing."""

import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
from images import save
from specimens import PLACES, POSES, QUATERNIONS, rows
from tool import command, convert, read_ply, refused, run, write

COUNT = 6
ALL = range(COUNT)
EPOCH = 1700000000


def shoot(depth_name, color_name=None, mask_name=None, frames=ALL):
    """Frame i lies 1000 + 10 i mm away and has colour 10 i. Its mask keeps i + 1 pixels."""
    for i in frames:
        save(f"r/depth/{depth_name(i)}.png", np.full((3, 4), 1000 + 10 * i, np.uint16))
        if color_name:
            save(f"r/rgb/{color_name(i)}.png", np.full((3, 4, 3), 10 * i, np.uint8))
        if mask_name:
            save(f"m/{mask_name(i)}.png", (np.arange(12).reshape(3, 4) <= i).astype(np.uint8))


def pose_lines(label=None, frames=ALL):
    """Frame i stands at x = 100 i."""
    return "".join(f"{label(i) if label else ''} {100 * i} 0 0 0 0 0 1\n" for i in frames)


def merged(*arguments, source=("r",), colorless=(), **how):
    """The frames in the merge, checked for their own colour, mask and pose; and what was said."""
    done = run(*source, "--merge", "--focal", 4, *arguments, **how)
    cloud = read_ply(done.stdout)
    owner = np.round((cloud.points[:, 2] - 1) * 100).astype(int)
    assert (np.round(cloud.points[:, 0] / 100) == owner).all()
    colors = np.where(np.isin(owner, colorless), 128, 10 * owner)
    assert cloud.colors is None or (cloud.colors[:, 0] == colors).all()
    frames = list(dict.fromkeys(owner))
    if "--mask" in arguments:
        assert [(owner == i).sum() for i in frames] == [i + 1 for i in frames]
    return frames, done.said


NUMBERED = {
    "plain": lambda i: f"{i}",
    "from one": lambda i: f"{i + 1}",
    "from a hundred, by fives": lambda i: f"{100 + 5 * i}",
    "camera last": lambda i: f"{i:04}_cam0",
    "camera first": lambda i: f"cam1_{i:04}",
    "size last": lambda i: f"f{i:04}_640x480",
    "take first": lambda i: f"{EPOCH}_{i:04}",
    "take last": lambda i: f"{i:04}_{EPOCH}",
    "six digits after a take": lambda i: f"{EPOCH}_{i:06}",
    "date first": lambda i: f"2024-03-01_12-00-00_{i:04}",
    "version first": lambda i: f"v1.5_{i:04}",
    "after a point": lambda i: f"take1.{i:04}",
    "six digits after a date": lambda i: f"20240101_120000_{i:06}",
}


@pytest.mark.parametrize("missing", [[], ["rgb"], ["depth"], ["depth", "rgb"]], ids=str)
@pytest.mark.parametrize("style", NUMBERED)
def test_numbered_frames_with_one_missing(style, missing):
    name = NUMBERED[style]
    shoot(name, name, name)
    write("r/traj.txt", pose_lines())
    for folder in missing:
        os.remove(f"r/{folder}/{name(2)}.png")
    frames, _ = merged("--mask", "m", colorless=[2] if "rgb" in missing else [])
    assert frames == [i for i in range(COUNT) if i != 2 or "depth" not in missing]


@pytest.mark.parametrize("folder", ["depth", "rgb"])
@pytest.mark.parametrize("lost", [0, COUNT - 1])
def test_frames_from_one_with_an_end_missing(folder, lost):
    shoot(NUMBERED["from one"], NUMBERED["from one"])
    write("r/traj.txt", pose_lines())
    os.remove(f"r/{folder}/{lost + 1}.png")
    assert merged(colorless=[lost])[0] == [i for i in range(COUNT) if i != lost or folder == "rgb"]


def test_names_that_agree_only_in_the_frame_number():
    shoot(lambda i: f"sync_d435_{i:05}", lambda i: f"left_{i}_v2", lambda i: f"obj7_{i:03}_seg")
    for i in range(COUNT):
        write(f"p/T_world_{i}_opt.txt", f"1 0 0 {100 * i}\n0 1 0 0\n0 0 1 0\n")
    os.remove("r/rgb/left_1_v2.png")
    os.remove("p/T_world_3_opt.txt")
    frames, said = merged("--mask", "m", "--poses", "p", colorless=[1], status=1)
    assert frames == [0, 1, 2, 4, 5] and "frame numbers agree" in said


def clock(i, late=0):
    """Nanoseconds, at 25 frames a second across the turn of a second."""
    return 900_000_000 + 40_000_000 * i + late


TIMED = {
    "seconds": lambda t: f"{EPOCH + t // 10**9}.{t % 10**9 // 1000:06}",
    "after a camera": lambda t: f"cam0_{EPOCH + t // 10**9}.{t % 10**9 // 1000:06}",
    "before a camera": lambda t: f"{EPOCH * 1000 + t // 10**6}_cam0",
    "milliseconds with a fraction": lambda t: f"shot_{EPOCH * 1000 + t // 10**6}.12345",
    "microseconds": lambda t: f"{EPOCH * 10**6 + t // 1000}",
    "nanoseconds": lambda t: f"d435_{EPOCH * 10**9 + t}",
    "seconds and nanoseconds": lambda t: f"{EPOCH + t // 10**9}_{t % 10**9:09}",
    "nanoseconds without their zeros": lambda t: f"{EPOCH + t // 10**9}.{t % 10**9}",
    "milliseconds without their zeros": lambda t: f"{EPOCH + t // 10**9}_{t % 10**9 // 10**6}",
    "a date": lambda t: f"20231114T2213{20 + t // 10**9}.{t % 10**9 // 1000:06}",
    "a date in parts": lambda t: f"2023-11-14-22-13-{20 + t // 10**9}-{t % 10**9 // 10**6:03}",
}


@pytest.mark.parametrize("poses", ["seconds", "microseconds"])
@pytest.mark.parametrize("style", TIMED)
def test_timed_frames_in_any_unit(style, poses):
    def late(by):
        return lambda i: TIMED[style](clock(i, by))

    shoot(late(0), late(3_000_000), late(-2_000_000))
    write("r/groundtruth.txt", pose_lines(lambda i: TIMED[poses](clock(i)), range(-1, COUNT + 1)))
    os.remove(f"r/rgb/{late(3_000_000)(1)}.png")
    os.remove(f"r/depth/{late(0)(4)}.png")
    assert merged("--mask", "m", colorless=[1])[0] == [0, 1, 2, 3, 5]


def planned_pairs():
    """Each depth image's colour image, or "" for none. A refusal gives no pairs."""
    done = subprocess.run(command("r", "--dry-run", "--focal", 4), capture_output=True, text=True)
    assert done.returncode == 0 or (done.returncode == 1 and not done.stdout), done.stderr
    return dict(line.split("\t") for line in done.stdout.splitlines())


def timed(style, late=0):
    return lambda i: TIMED[style](clock(i, late))


NAMINGS = {style: (name, name) for style, name in NUMBERED.items()}
NAMINGS |= {style: (timed(style), timed(style, 3_000_000)) for style in TIMED}
NAMINGS["unlike names"] = (lambda i: f"sync_d435_{i:05}", lambda i: f"left_{i}_v2")
LAYOUTS = ["r/{kind}/{name}.png", "r/{kind}_{name}.png", "r/{name}.{kind}.png"]

# How many files of each kind must stay. Fewer look exactly like a whole recording named by time:
# 100 and 130 beside 105 and 135 are two frames by a clock in milliseconds, and a lone take1.0006
# beside take1.0002 is one frame timed in seconds.
FEWEST = {"from a hundred, by fives": (5, 5), "after a point": (1, 2)}


@pytest.mark.parametrize("style", NAMINGS)
def test_removing_files_never_changes_the_remaining_pairs(style):
    draw = random.Random(style)
    layout = draw.choice(LAYOUTS)
    depth_name, color_name = NAMINGS[style]
    pairs = {}
    for i in range(9):
        depth = save(layout.format(kind="depth", name=depth_name(i)), np.full((3, 4), 999, "u2"))
        color = save(layout.format(kind="rgb", name=color_name(i)), np.zeros((3, 4, 3), "u1"))
        pairs[depth] = color
    assert planned_pairs() == pairs
    depths, colors = FEWEST.get(style, (1, 1))
    lost = draw.sample([*pairs], 9 - depths) + draw.sample([*pairs.values()], 9 - colors)
    for file in draw.sample(lost, len(lost)):
        os.remove(file)
        for depth, color in planned_pairs().items():
            assert color == (pairs[depth] if os.path.exists(pairs[depth]) else "")


def plan_of(style, depths, colors):
    depth_name, color_name = NAMINGS[style]
    shoot(depth_name, frames=depths)
    for i in colors:
        save(f"r/rgb/{color_name(i)}.png", np.zeros((3, 4, 3), "u1"))
    return planned_pairs()


@pytest.mark.parametrize(
    "style, depths, colors",
    [
        ("take first", [6], [2]),
        ("take last", [6], [2]),
        ("date first", [6], [2]),
        ("version first", [6], [2]),
        ("six digits after a date", [6], [2]),
        ("microseconds", [0, 8], [1, 7]),
        ("seconds and nanoseconds", [0, 3], [1, 8]),
        ("a date in parts", [0, 3], [1, 8]),
        ("unlike names", [2, 3], [7]),
        ("after a point", [0, 4], [1, 8]),
        ("milliseconds without their zeros", [0, 3], [4]),
        ("nanoseconds without their zeros", [3], [2, 7]),
    ],
    ids=str,
)
def test_a_few_files_of_different_frames_are_refused(style, depths, colors):
    assert not plan_of(style, depths, colors)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("style", TIMED)
def test_a_short_timed_recording_is_paired(style, count):
    depth_name, color_name = NAMINGS[style]
    pairs = {f"r/depth/{depth_name(i)}.png": f"r/rgb/{color_name(i)}.png" for i in range(count)}
    assert plan_of(style, range(count), range(count)) == pairs


def test_frame_numbers_after_a_point_are_no_times_where_some_are_missing():
    name = NUMBERED["after a point"]
    shoot(name, name, frames=[0, 4, 6, 8])
    shoot(name, frames=[1])
    save(f"r/rgb/{name(2)}.png", np.zeros((3, 4, 3), "u1"))
    pairs = planned_pairs()
    assert len(pairs) == 5 and pairs[f"r/depth/{name(1)}.png"] == ""


@pytest.mark.parametrize("nanoseconds", [1, 1000, 10**6])
def test_a_clock_that_does_not_tell_its_unit_is_warned_of(nanoseconds):
    def late(by):
        return lambda i: f"{(5 * 10**12 + clock(i, by)) // nanoseconds}"

    shoot(late(0), late(3_000_000))
    write("r/groundtruth.txt", pose_lines(lambda i: 5000 + clock(i) / 1e9, range(-1, COUNT + 1)))
    os.remove(f"r/rgb/{late(3_000_000)(1)}.png")
    frames, said = merged(colorless=[1])
    assert frames == list(ALL) and "unit that no file states" in said


def test_at_sixty_frames_a_second_a_neighbour_does_not_stand_in():
    def name(i):
        return f"{10 + i / 60:.4f}"

    shoot(name, name)
    write("r/groundtruth.txt", pose_lines(name))
    os.remove(f"r/rgb/{name(2)}.png")
    os.remove(f"r/depth/{name(3)}.png")
    assert merged(colorless=[2])[0] == [0, 1, 2, 4, 5]


def test_frame_numbers_are_not_taken_for_a_trajectorys_milliseconds():
    shoot(lambda i: 25 * i + 25)
    write("r/groundtruth.txt", pose_lines(lambda i: i / 30, range(300)))
    done = run("r", "--merge", "--focal", 4, status=1)
    assert f"want of a pose: {COUNT}, the first r/depth/25.png" in done.said
    assert "r/groundtruth.txt has no finite pose for it" in done.said and not done.stdout


@pytest.mark.parametrize("style", ["camera last", "camera first", "size last"])
@pytest.mark.parametrize("piped", [False, True])
def test_one_frame_alone_finds_its_number(style, piped):
    name = NUMBERED[style]
    shoot(name, mask_name=name)
    write("poses", pose_lines(lambda i: i, range(1, 500)))
    frame = f"r/depth/{name(3)}.png"
    how = {"source": ("--list", "-"), "input": frame.encode()} if piped else {"source": (frame,)}
    assert merged("--poses", "poses", "--mask", "m", **how)[0] == [3]
    os.remove(f"m/{name(3)}.png")
    refused(frame, "--mask", "m", naming="no mask")


def test_two_readings_are_refused_and_both_shown():
    shoot(lambda i: f"{i}_{COUNT - 1 - i}", lambda i: f"x{i}")
    refused("r", "-o", "o", naming=["two readings", "0_5.png", "rgb/x0.png", "rgb/x5.png"])
    write("poses", pose_lines(frames=range(20)))
    refused("r/depth", "--merge", "--poses", "poses", naming=["two readings", "pose 0", "pose 5"])


def test_a_counter_that_runs_on_past_a_dropped_frame_is_a_second_reading():
    shoot(lambda i: f"{i}_{5000 + 33 * i}")
    for count, i in enumerate([0, 1, 3, 4, 5, 6]):
        save(f"r/rgb/{count}_{5002 + 33 * i}.png", np.zeros((3, 4, 3), np.uint8))
    refused("r", "-o", "o", naming=["two readings", "by frame number", "by nearest value"])


def test_a_count_after_a_point_is_no_fraction():
    shoot(lambda i: f"scan1.{i + 1}", frames=range(12))
    write("r/traj.txt", pose_lines(frames=range(12)))
    assert merged()[0] == list(range(12))


def test_a_list_out_of_order_needs_labelled_poses():
    shoot(str, frames=range(3))
    write("list", "r/depth/2.png\nr/depth/1.png\nr/depth/0.png\n")
    write("poses", pose_lines(frames=[2, 1, 0]))
    both = ["pose 0 in order", "pose 2 by frame number"]
    refused("--list", "list", "--merge", "--poses", "poses", naming=both)
    write("poses", pose_lines(str, [2, 1, 0]))
    assert merged("--poses", "poses", source=("--list", "list"))[0] == [2, 1, 0]


def test_a_second_take_does_not_get_the_poses_of_the_first():
    shoot(lambda i: f"take{i // 3}_{i % 3}")
    write("r/traj.txt", pose_lines())
    assert merged()[0] == list(range(COUNT))


def test_a_spare_first_pose_is_warned_of():
    shoot(str, frames=range(1, COUNT))
    write("r/traj.txt", pose_lines())
    frames, said = merged()
    assert frames == [1, 2, 3, 4, 5] and "warning" in said and "count from 1" in said


def test_ignored_images_are_counted():
    shoot(lambda i: ["slow_0", "normal_0", "fast_0"][i], frames=range(3))
    save("r/plots/slow_0.png", np.zeros((4, 4), np.uint8))
    said = run("r", "-o", "o", "--focal", 4).said
    assert "format: 1, such as r/depth/normal_0.png" in said and "1 in r/plots" in said


W_FIRST = np.roll(QUATERNIONS, 1, 1)
TIMES = np.array([0, 0.04, 0.08])
TITLED = {
    "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],"
    "q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []": [
        (EPOCH + TIMES) * 1e9,
        PLACES,
        W_FIRST,
    ],
    "Time (ms);Position X (mm);Position Y (mm);Position Z (mm);Rot W;Rot X;Rot Y;Rot Z": [
        (EPOCH + TIMES) * 1e3,
        1000 * PLACES,
        W_FIRST,
    ],
    "%time,field.pose.orientation.w,field.pose.orientation.x,field.pose.orientation.y,"
    "field.pose.orientation.z,field.pose.position.x,field.pose.position.y,field.pose.position.z": [
        (EPOCH + TIMES) * 1e9,
        W_FIRST,
        PLACES,
    ],
    "# time\tx y z qw qx qy qz (frame: world)\t": [EPOCH + TIMES, PLACES, W_FIRST],
    "# time, position (x y z), quaternion (w x y z)": [EPOCH + TIMES, PLACES, W_FIRST],
    "# Format: t cam_x cam_y cam_z cam_qw cam_qx cam_qy cam_qz Units: m": [
        EPOCH + TIMES,
        PLACES,
        W_FIRST,
    ],
    "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
    "q_RS_z [], v_RS_R_x [m s^-1], v_RS_R_y [m s^-1], v_RS_R_z [m s^-1], "
    + ", ".join(f"b_{kind}_RS_S_{axis} [rad s^-1]" for kind in "wa" for axis in "xyz"): [
        (EPOCH + TIMES) * 1e9,
        PLACES,
        W_FIRST,
        np.full((3, 9), 0.25),
    ],
    "time x y z qx qy qz qw " + " ".join(f"covariance{i}" for i in range(72)): [
        EPOCH + TIMES,
        PLACES,
        QUATERNIONS,
        np.ones((3, 72)),
    ],
    "t acc_x acc_y acc_z foo_x foo_y foo_z x y z rx ry rz quality qx qy qz qw": [
        EPOCH + TIMES,
        np.ones((3, 6)),
        PLACES,
        np.ones((3, 4)),
        QUATERNIONS,
    ],
    "# time, then a matrix": [EPOCH + TIMES, np.reshape(POSES, (3, 16))],
    "# quaternion order: qx qy qz qw": [EPOCH + TIMES, PLACES, QUATERNIONS],
    "# pan tilt pitch roll motors were not used": [EPOCH + TIMES, PLACES, QUATERNIONS],
    "index time x y z qx qy qz qw": [[7, 8, 9], EPOCH + TIMES, PLACES, QUATERNIONS],
    "# t x y z w x y z": [EPOCH + TIMES, PLACES, W_FIRST],
    "# t [s] x [cm] y [cm] z [cm] q0 q1 q2 q3": [EPOCH + TIMES, 100 * PLACES, W_FIRST],
    "sec,nsec,tx,ty,tz,qx,qy,qz,qw": [EPOCH + 0 * TIMES, TIMES * 1e9, PLACES, QUATERNIONS],
    "# qx qy qz qw tx ty tz time\n# recorded in the lab": [QUATERNIONS, PLACES, EPOCH + TIMES],
}


@pytest.mark.parametrize("titles", TITLED)
def test_titles_are_obeyed(titles):
    shoot(lambda i: f"{EPOCH + TIMES[i]:.6f}", frames=range(3))
    separator = "," if "," in titles else ";" if ";" in titles else " "
    write("poses", f"{titles}\n" + rows(np.column_stack(TITLED[titles])).replace(" ", separator))
    clouds = [reference.points(np.full((3, 4), 1000 + 10 * i), (4, 4, 1.5, 1)) for i in range(3)]
    expected = np.vstack([reference.moved(*pair) for pair in zip(clouds, POSES, strict=True)])
    found = convert("r", "--merge", "--focal", 4, "--poses", "poses").points
    reference.assert_near(found, expected, 1e-4)


@pytest.mark.parametrize(
    "titles, row, cause",
    [
        ("t x y z qx qy qz qw gt_qx", "0 0 0 0 0 0 1 0", "several columns"),
        ("score x y z qx qy qz qw", "0 0 0 0 0 0 1", "does not rise"),
        ("n a b c tx[mm] d e f ty[mm] g h i tz[mm]", "1 0 0 0 0 1 0 0 0 0 1 0", "names a unit"),
    ],
)
def test_doubtful_columns_are_refused(titles, row, cause):
    shoot(str, frames=range(2))
    write("poses", f"{titles}\n1 {row}\n0 {row}\n")
    refused("r", "--poses", "poses", "--focal", 4, "--merge", naming=cause)


def test_a_leading_frame_number_says_which_frames_have_a_pose():
    shoot(str, frames=range(3))
    write("poses", rows([i, *POSES[i].ravel()[:12]] for i in (2, 0)))
    clouds = [reference.points(np.full((3, 4), 1000 + 10 * i), (4, 4, 1.5, 1)) for i in range(3)]
    found = convert("r", "--merge", "--focal", 4, "--poses", "poses", status=1).points
    reference.assert_near(found, np.vstack([reference.moved(clouds[i], POSES[i]) for i in (0, 2)]))
    write("poses", rows([[0, *PLACES[0], *W_FIRST[0], *[0.25] * 9]]))
    refused("r", "--merge", "--poses", "poses", naming=["line 1", "titles"])


@pytest.mark.parametrize("titles", ["t x[um] y[um] z[um] qx qy qz qw", "# measured to within 2 mm"])
def test_a_unit_that_is_not_obeyed_is_refused(titles):
    shoot(str, frames=[0])
    write("poses", f"{titles}\n0 0 0 0 0 0 0 1\n")
    refused("r", "--merge", "--focal", 4, "--poses", "poses", naming="names a unit")


@pytest.mark.parametrize("angles", ["roll pitch yaw", "rx ry rz"])
def test_angles_are_not_taken_for_a_quaternion(angles):
    shoot(str, frames=[0])
    Path("poses").write_text(f"# t x y z {angles}\n0 0 0 0 0 0 1\n")
    refused("r", "--merge", "--poses", "poses", naming="angles")


@pytest.mark.parametrize("titles", ["time x y z q1 q2 q3 q4", "# t,X,Y,Z,Q1,Q2,Q3,Q4"])
def test_q1_to_q4_do_not_say_which_is_the_scalar(titles):
    shoot(str, frames=[0])
    write("poses", f"{titles}\n0 0 0 0 0 0 0 1\n")
    refused("r", "--merge", "--focal", 4, "--poses", "poses", naming=["q1 to q4", "qx, qy, qz"])


@pytest.mark.parametrize("label", ["", "{} "], ids=["unlabelled", "labelled"])
def test_a_lone_name_with_two_numbers_gets_no_pose_until_a_neighbour_shows_which_counts(label):
    save("r/left_7_v2.png", np.full((3, 4), 999, "u2"))
    write("p.txt", "".join(f"{label.format(i)}{i} 0 0 0 0 0 1\n" for i in range(10)))
    job = "r/left_7_v2.png", "--poses", "p.txt", "--save-poses", "-"
    assert not run(*job, status=1).stdout
    save("r/left_8_v2.png", np.full((3, 4), 999, "u2"))
    assert run(*job).stdout.splitlines()[-1].split()[1] == b"7"
