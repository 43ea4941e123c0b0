"""Folders and lists: layouts, pairing, names, selection and reports."""

import contextlib
import json
import os
import pty
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from images import save, save_frame
from specimens import LIST, PINHOLE, as_people_save, rows
from tool import (
    BINARY,
    KINECT,
    ROOT,
    command,
    convert,
    need,
    read_ply,
    refused,
    reports,
    run,
    wait_for,
)


def touch(names):
    for name in names.split():
        Path("r", name).parent.mkdir(parents=True, exist_ok=True)
        Path("r", name).touch()


def plan(*arguments):
    lines = run("r", "--dry-run", *KINECT, *arguments).stdout.decode().splitlines()
    return [
        " ".join(field.removeprefix("r/") for field in line.split("\t")).strip() for line in lines
    ]


def record(count, **how):
    return [
        save_frame(80, 60, names=(f"r/depth/{i}.png", f"r/rgb/{i}.png"), seed=i, **how)
        for i in range(count)
    ]


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "files, expected",
    [
        (
            "depth/10.png depth/9.png color/09.jpg color/10.jpg depth/.9.png depth/Thumbs.db",
            ["depth/9.png color/09.jpg o/9.ply", "depth/10.png color/10.jpg o/10.ply"],
        ),
        ("Depth/1.PNG Image/1.JPG ir/1.png", ["Depth/1.PNG Image/1.JPG o/1.ply"]),
        (
            "frame-1.depth.png frame-1.color.jpg frame-1.thumb.jpg",
            ["frame-1.depth.png frame-1.color.jpg o/frame-1.ply"],
        ),
        ("1_depth.png 1_rgb.png 1_ir.png 1_depth_vis.png", ["1_depth.png 1_rgb.png o/1.ply"]),
        (
            "a/results/depth01.png a/results/frame01.jpg",
            ["a/results/depth01.png a/results/frame01.jpg o/depth01.ply"],
        ),
        ("2.png 2.jpg", ["2.png 2.jpg o/2.ply"]),
        ("depth/2.png confidence/2.png", ["depth/2.png  o/2.ply"]),
        (
            "depth/1.5.png depth/1.25.png rgb/1.26.png rgb/1.49.png",
            ["depth/1.25.png rgb/1.26.png o/1.25.ply", "depth/1.5.png rgb/1.49.png o/1.5.ply"],
        ),
    ],
)
def test_layouts(files, expected):
    touch(files)
    assert plan("-o", "o") == expected


@pytest.mark.parametrize(
    "files, naming",
    [
        ("depth/1.png rgb/1.png color/1.png", ["r/rgb", "r/color"]),
        ("depth/1.png depth/2.png rgb/3.png rgb/4.png", ["depth/1.png", "rgb/3.png", "--list"]),
        ("depth/1.png depth/01.tif", ["1.png", "01.tif"]),
        ("depth/1.png camera.json intrinsics.txt", ["camera.json", "intrinsics.txt", "--camera"]),
        ("a/depth/1.png b/depth/1.png", ["a/", "b/"]),
        ("notes.txt", ["no depth images", "notes.txt"]),
    ],
)
def test_ambiguous_folders(files, naming):
    touch(files)
    refused("r", "-o", "o", naming=naming)


def test_unpaired_frames_are_reported_and_shift_nothing():
    touch("depth/1.png depth/2.png depth/3.png rgb/1.png rgb/3.png rgb/4.png")
    assert plan() == ["depth/1.png rgb/1.png", "depth/2.png", "depth/3.png rgb/3.png"]
    said = run("r", "--dry-run").said
    assert "depth/2.png" in said and "rgb/4.png" in said


def test_tum_lists_pair_one_to_one_closest_first():
    touch("x")
    Path("r/rgb.txt").write_text("1.012 rgb/a.png\n2.05 rgb/b.png\n")
    text = "1.0 depth/a.png\n1.015 depth/b.png\n2.0 depth/c.png\n"
    for variant in [
        text,
        *(v for name, v in as_people_save(text).items() if name != "decimal commas"),
    ]:
        Path("r/depth.txt").write_bytes(variant.encode())
        assert plan() == ["depth/a.png", "depth/b.png rgb/a.png", "depth/c.png"]
    assert plan("--max-time-diff", 0.1) == [
        "depth/a.png",
        "depth/b.png rgb/a.png",
        "depth/c.png rgb/b.png",
    ]


@pytest.mark.parametrize(
    "folder, header, intrinsics",
    [
        ("r", "", (525, 525, 319.5, 239.5)),
        ("r", "# file: 'rgbd_dataset_freiburg2_desk.bag'\n", (520.9, 521.0, 325.1, 249.7)),
        ("rgbd_dataset_freiburg3_cabinet", "", (535.4, 539.2, 320.1, 247.6)),
        ("living_room_traj2_frei_png", "", (481.2, -480, 319.5, 239.5)),
    ],
)
def test_the_sequence_picks_the_preset(folder, header, intrinsics):
    depth, _ = save_frame(640, 480, names=(f"{folder}/depth/0.png", f"{folder}/rgb/0.png"))
    depth = images.load(save(f"{folder}/depth/0.png", depth % 65535 * 5))
    Path(folder, "associations.txt").write_text(header + "0 rgb/0.png 0 depth/0.png\n")
    run(folder, "-o", "o")
    reference.assert_close(read_ply("o/0.ply").points, reference.points(depth, intrinsics, 5000))


def test_scannet_takes_both_cameras():
    depth, _ = save_frame(640, 480, names=("r/depth/0.png", "unused.png"))
    save("r/color/0.jpg", np.full((968, 1296, 3), 200, np.uint8))
    Path("r/intrinsic").mkdir()
    for name, (f, cx, cy) in {"depth": (577, 319, 242), "color": (1100, 647, 483)}.items():
        matrix = [[f, 0, cx, 0], [0, f, cy, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
        Path(f"r/intrinsic/intrinsic_{name}.txt").write_text(rows(matrix))
    assert "warning" not in run("r", "-o", "o").said
    reference.assert_close(
        read_ply("o/0.ply").points, reference.points(depth, (577, 577, 319, 242))
    )
    assert (read_ply("o/0.ply").colors == 200).all()


def test_bop_gives_each_frame_its_camera_and_scale():
    frames = record(3)
    cameras = {
        i: {"cam_K": [60 + i, 0, 38, 0, 61, 26, 0, 0, 1], "depth_scale": 0.5 + i} for i in range(2)
    }
    Path("r/scene_camera.json").write_text(json.dumps(cameras))
    assert "key '2'" in run("r", "-o", "o", status=1).said
    for i in range(2):
        expected = reference.points(frames[i][0], (60 + i, 61, 38, 26), 1000 / (0.5 + i))
        reference.assert_close(read_ply(f"o/{i}.ply").points, expected)


def test_a_broken_calibration_stops_the_run_unless_a_camera_is_given():
    ((depth, _),) = record(1)
    Path("r/camera.json").write_text("{")
    refused("r", "-o", "o", naming="camera.json")
    run("r", "-o", "o", "--intrinsics", ",".join(map(str, PINHOLE)))
    reference.assert_close(read_ply("o/0.ply").points, reference.points(depth, PINHOLE))


REPLICA = (600, 600, 599.5, 339.5), 6553.5
STRAY_F, STRAY_CX, STRAY_CY = np.array([1352.0168, 962.04865 + 0.5, 722.88153 + 0.5]) / 7.5


@pytest.mark.parametrize(
    "name, frames, intrinsics, scale",
    [
        ("7scenes", 40, (585, 585, 320, 240), 1000),
        ("tum-fr1-rpy", 8, (517.3, 516.5, 318.6, 255.3), 5000),
        ("redwood", 5, (525, 525, 319.5, 239.5), 1000),
        ("replica", 4, *REPLICA),
        ("replica/room0_test", 4, *REPLICA),
        ("replica/room0_test/results", 4, *REPLICA),
        ("iphone-stray", 6, (STRAY_F, STRAY_F, STRAY_CX - 0.5, STRAY_CY - 0.5), 1000),
        ("pcl", 1, (525, 525, 320, 240), 1000),
        ("realsense", 1, (383.26013184, 383.26013184, 325.90032959, 237.86862183), 1000),
        ("bop", 1, None, None),
    ],
)
@pytest.mark.plain_build
def test_real_recordings_give_their_published_geometry(data, name, frames, intrinsics, scale):
    if name == "bop":
        camera = json.loads((data / "bop/scene_camera.json").read_text())["10"]
        intrinsics, scale = np.array(camera["cam_K"])[[0, 4, 2, 5]], 1000 / camera["depth_scale"]
    done = run(data / name, "-o", "o", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(lines) == frames and "warning" not in done.said
    for line in lines:
        depth, cloud = images.load(line["inputs"][0]), read_ply(line["output"])
        reference.assert_near(cloud.points, reference.points(depth, tuple(intrinsics), scale))
        if len(line["inputs"]) == 2 and name != "realsense":
            color = images.load(line["inputs"][1])[images.has_reading(depth)]
            assert abs(cloud.colors - color.astype(int)).max() <= 1


@pytest.mark.parametrize("name", ["kinect2", "azure-kinect"])
def test_real_recordings_with_lenses_take_their_whole_calibration(data, name):
    ((line,), folder) = reports(data / name, "-o", "o"), data / name
    camera = folder / "calibration.json" if name == "azure-kinect" else folder
    assert Path(line["output"]).read_bytes() == run(*line["inputs"], "--camera", camera).stdout


@pytest.mark.parametrize("name", ["iphone-arkit", "containers/spot-raw.bag"])
def test_real_recordings_without_a_camera_are_told_the_cure(data, name):
    refused(data / name, "-o", "o", naming=["--focal", "--intrinsics", "--camera kinect"])


@pytest.mark.threaded
@pytest.mark.parametrize(
    "options", [(), ("--edge-filter", "--smooth", "--normals", "--mesh"), ("--voxel", 0.05)]
)
def test_a_folder_equals_one_frame_calls_at_any_jobs_and_sizes(options):
    expected = {}
    for i, size in enumerate([(64, 48), (7, 5), (200, 150), (64, 48), (3, 3), (320, 240)] * 2):
        names = f"r/depth/{i}.png", f"r/rgb/{i}.png"
        depth, _ = save_frame(*size, names=names, seed=i, holes=0.05)
        save(names[0], np.where(depth < 65535, depth // 1000 + 1000, 0).astype(np.uint16))
        expected[f"{i}.ply"] = run(*names, *options, *KINECT).stdout
    for jobs in (1, 2, 7):
        run("r", "-o", f"o{jobs}", "-j", jobs, *options, *KINECT)
        assert contents(f"o{jobs}") == expected


def readers_of(pipes):
    """Those that the run has open, as descriptors to write to."""
    for pipe in pipes:
        with contextlib.suppress(OSError):  # ENXIO without a reader
            yield pipe, os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)


@pytest.mark.threaded
@pytest.mark.parametrize(
    "width, options, at_once", [(64, [], 4), (64, ["-j", 2], 2), (2000, [], 2)], ids=str
)
def test_two_spare_workers_join_on_a_cpu_for_small_frames_unless_jobs_is_given(
    width, options, at_once
):
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        pytest.skip("needs two cores")
    wall = Path(save("wall.png", np.full((600, width), 2000, np.uint16))).read_bytes()
    pipes = [f"{i}.png" for i in range(8)]
    for pipe in pipes:
        os.mkfifo(pipe)
    Path("list").write_text("\n".join(pipes))
    job = command("--list", "list", "-o", "o", "--device", "cpu", *KINECT, *options)
    waiting = {}

    def find_readers():
        waiting.update(readers_of(set(pipes) - set(waiting)))
        return len(waiting)

    def send(some):
        for pipe in some:
            wait_for(lambda pipe=pipe: find_readers() and pipe in waiting)
            assert os.write(waiting[pipe], wall) == len(wall)
            os.close(waiting[pipe])

    with subprocess.Popen(job, preexec_fn=lambda: os.sched_setaffinity(0, cores)) as process:
        try:
            wait_for(lambda: find_readers() == 2)
            send(pipes[:2])
            wait_for(lambda: find_readers() >= 2 + at_once)
            time.sleep(0.3)  # for any worker too many to show itself
            assert find_readers() == 2 + at_once
            send(pipes[2:])
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert list(contents("o").values()) == [
        run("wall.png", "--device", "cpu", *KINECT).stdout
    ] * len(pipes)


@pytest.mark.threaded
def test_frames_may_keep_growing_while_many_are_under_way():
    """Each is wider than any before, which PoCL cannot take while a narrower one runs."""
    for i in range(40):
        save(f"r/depth/{i}.png", np.full((30, 64 * (i + 1)), 1000, np.uint16))
    lines = reports("r", "-o", "o", "-j", 16, "--focal", 600, "--normals", "--stride", 2)
    assert [line["points"] for line in lines] == [15 * 32 * (i + 1) for i in range(40)]


@pytest.mark.threaded
def test_bad_and_empty_frames_are_reported_in_order_and_the_rest_go_on():
    frames = record(5)
    Path("r/depth/1.png").write_text("junk")
    save("r/depth/3.png", np.zeros((60, 80), np.uint16))
    lines = reports("r", "-o", "o", "-j", 3, status=1)
    assert [line["status"] for line in lines] == ["ok", "error", "ok", "empty", "ok"]
    count = int(images.has_reading(frames[0][0]).sum())
    assert lines[0] == {
        "inputs": ["r/depth/0.png", "r/rgb/0.png"],
        "output": "o/0.ply",
        "points": count,
        "status": "ok",
        "error": None,
    }
    assert "r/depth/1.png" in lines[1]["error"] and sorted(contents("o")) == [
        "0.ply",
        "2.ply",
        "4.ply",
    ]
    assert "warning: r/depth/3.png" in run("r", "-o", "o", "--frames", "2:").said
    run("r", "-o", "o", "--frames", "3:4", status=1)


def test_skip_existing_passes_over_finished_frames_unless_their_images_have_changed():
    record(4)
    run("r", "-o", "o", "--frames", ":3")
    Path("r/depth/0.png").write_text("junk")
    lines = reports("r", "-o", "o", "--skip-existing", status=1)
    assert [line["status"] for line in lines] == ["error", "skipped", "skipped", "ok"]


def test_frames_and_shards_leave_no_overlap_or_gap():
    touch(" ".join(f"{i}.png" for i in range(20)))
    assert plan("--frames", "2:11:3") == ["2.png", "5.png", "8.png"]
    shards = [plan("--frames", "1:18:2", "--shard", f"{k}/4") for k in range(4)]
    assert sorted(sum(shards, [])) == sorted(f"{i}.png" for i in range(1, 18, 2))
    refused("r", "--dry-run", "--frames", "20:", naming="20 frames")


def test_a_dry_run_is_a_list_whatever_the_names():
    for i, name in enumerate(["a b", 'q"\\', "tab\t", "new\nline", "#c", os.fsdecode(b"\xff")]):
        save_frame(names=(f"r/{name}_depth.png", f"r/{name}_color.png"), seed=i)
    lines = reports(
        "--list", "-", *KINECT, input=run("r", "-o", "listed", "--dry-run", *KINECT).stdout
    )
    run("r", "-o", "direct", *KINECT)
    assert len(lines) == 6 and contents("listed") == contents("direct")
    assert {"listed/new\nline.ply", "listed/\\xff.ply"} < {line["output"] for line in lines}


def test_a_list_however_it_was_saved():
    save_frame()
    expected = {
        "a.ply": run("d.png", "c.png", *KINECT).stdout,
        "b.ply": run("d.png", *KINECT).stdout,
    }
    others = {
        "commas": LIST.replace("\t", ","),
        "title": "Lab frames\nDepth\tColor\tOutput\n" + LIST,
    }
    others["spaces"] = LIST.replace("\t\t", " - ").replace("\t", "  ")
    for name, variant in {**as_people_save(LIST), **others}.items():
        Path("list").write_bytes(variant.encode())
        run("--list", "list", *KINECT)
        assert contents("out") == expected, name
        for file in Path("out").iterdir():
            file.unlink()


def test_two_frames_never_share_a_name():
    save_frame(names=("a/0.png", "c.png"))
    save_frame(names=("b/0.png", "c.png"), seed=1)
    Path("list").write_text("a/0.png\nb/0.png\n")
    refused("--list", "list", "-o", "o", *KINECT, naming=["b/0.png", "o/0.ply"])
    run("--list", "-", "-o", "o", *KINECT, input=Path("list").read_bytes(), status=1)
    assert contents("o") == {"0.ply": run("a/0.png", *KINECT).stdout}


def test_a_folder_of_masks_is_matched_by_name():
    frames = record(3)
    masks = np.random.default_rng(0).integers(0, 3, (2, 60, 80)).astype(np.uint8)
    for i, mask in enumerate(masks):
        save(f"m/mask_00{i}.png", mask)
    assert "no mask" in run("r", "-o", "o", "--mask", "m", "--mask-min", 2, status=1).said
    for i, mask in enumerate(masks):
        reference.assert_close(
            read_ply(f"o/{i}.ply").points, reference.points(frames[i][0] * (mask == 2))
        )


def test_progress_is_drawn_on_a_terminal_only():
    record(3)
    assert "\r" not in run("r", "-o", "o").said
    keyboard, screen = pty.openpty()
    subprocess.run(command("r", "-o", "o"), stderr=screen, check=True)
    os.close(screen)
    shown = b""
    with contextlib.suppress(OSError):
        while part := os.read(keyboard, 4096):
            shown += part
    os.close(keyboard)
    assert b"1/3" in shown and b"left" in shown and b"from 3 frames" in shown


@pytest.mark.plain_build
@pytest.mark.parametrize("gpus", ["", "1"])
def test_the_gnu_parallel_recipe(gpus):
    need("parallel")
    record(7)
    recipe = [ROOT / "samples/parallel-shards.sh", "3", "r", "the clouds", "--axes", "ros"]
    subprocess.run(recipe, env={**os.environ, "RGBD2PLY": str(BINARY), "GPUS": gpus}, check=True)
    assert len(contents("the clouds")) == 7
    assert (
        read_ply("the clouds/6.ply").points == convert("r/depth/6.png", "--axes", "ros").points
    ).all()
