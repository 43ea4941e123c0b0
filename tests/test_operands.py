"""What a shell hands over: any number of images or recordings, in any order."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
from images import has_reading, load, random_frame, save, save_frame
from tool import BINARY, PIPES, command, convert, grid, read_ply, refused, reports, run, write


def record(depth="depth/{}.png", color="rgb/{}.png", count=3, seed=0):
    return [
        save_frame(80, 60, names=(depth.format(i), color.format(i)), seed=seed + i)
        for i in range(count)
    ]


def files(*patterns):
    return [path for pattern in patterns for path in sorted(Path().glob(pattern))]


def assert_frame(path, depth, color=None, intrinsics=None):
    cloud = read_ply(path)
    reference.assert_close(cloud.points, reference.points(depth, intrinsics))
    if color is None:
        assert cloud.colors is None
    else:
        assert (cloud.colors == color[has_reading(depth)]).all()


def slope(start):
    """Smooth, as real depth is."""
    return (start + 3 * np.add.outer(np.arange(60), np.arange(80))).astype(np.uint16)


def speckle():
    return np.random.default_rng(0).integers(0, 65536, (60, 80)).astype(np.uint16)


@pytest.mark.parametrize(
    "depth, color, cloud",
    [
        ("depth/{}.png", "rgb/{}.png", "{}"),
        ("a/{}.png", "b/{}.png", "{}"),
        ("depth_{}.png", "color_{}.bmp", "depth_{}"),
        ("f/frame-{}.depth.png", "f/frame-{}.color.ppm", "frame-{}"),
        ("z/1700000000.{}00.png", "image/1700000000.{}07.png", "1700000000.{}00"),
    ],
)
def test_images_in_any_order_are_paired_as_a_folders_are(depth, color, cloud):
    frames = record(depth, color)
    named = [name.format(i) for i in range(3) for name in (depth, color)]
    random.Random(1).shuffle(named)
    lines = reports(*named, named[0], "-o", "out")
    assert [line["inputs"] for line in lines] == [
        [depth.format(i), color.format(i)] for i in range(3)
    ]
    for i, frame in enumerate(frames):
        assert_frame(f"out/{cloud.format(i)}.ply", *frame)


def test_all_that_find_finds_gives_the_folders_clouds_with_its_camera():
    frames = record("take/depth/{}.png", "take/rgb/{}.png")
    save("take/mask/0.png", np.ones((60, 80), np.uint8))
    write("take/intrinsics.txt", "70 0 39.5\n0 70 29.5\n0 0 1\n")
    find = "find", "take", "-type", "f", "-exec", *command("-o", "out/"), "{}", "+"
    said = subprocess.run(find, check=True, capture_output=True, text=True).stderr
    assert "mask/0.png" in said and sorted(os.listdir("out")) == ["0.ply", "1.ply", "2.ply"]
    for i, frame in enumerate(frames):
        assert_frame(f"out/{i}.ply", *frame, (70, 70, 39.5, 29.5))


def test_one_frames_images_go_into_one_file_in_any_order():
    depth, color = save_frame(80, 60, names=("7_depth.png", "7_color.png"))
    save("7_ir.png", speckle())
    write("7_pose.txt", "0 0 0 0 0 0 1\n")
    for named in files("7_*"), ["7_color.png", "7_depth.png"]:
        assert_frame(run(*named).stdout, depth, color)


@pytest.mark.parametrize(
    "names",
    [
        ("depth/0.png", "depth/1.png"),
        ("a.png", "b.png"),
        ("depth.png", "filled.png"),
        ("red_box.png", "grey_box.png"),
    ],
)
def test_two_depth_images_are_two_frames(names):
    depths = slope(1000), slope(1400)
    for name, depth in zip(names, depths, strict=True):
        save(name, depth)
    assert "; no colour" in run(*names, "-o", "out").said
    for name, depth in zip(names, depths, strict=True):
        assert_frame(f"out/{Path(name).stem}.ply", depth)
    refused(*names, "-o", "a.ply", naming=["2 depth images", "name a folder"])
    write("list", "\t".join(names))
    refused("--list", "list", "-o", "out", naming="holds depth too")


@pytest.mark.parametrize(
    "name, picture",
    [("ir.png", slope(9000)), ("infrared/0.png", slope(9000)), ("b.png", speckle())],
)
def test_infrared_is_colour_by_its_name_or_its_roughness(name, picture):
    save("a.png", slope(1000))
    save(name, picture | 0x8000)
    for named in ("a.png", name), (name, "a.png"):
        done = run(*named)
        cloud = read_ply(done.stdout)
        reference.assert_close(cloud.points, reference.points(slope(1000)))
        assert abs(cloud.colors - (picture | 0x8000).reshape(-1, 1) / 257).max() <= 0.51
        assert "warning" not in done.said


def test_two_depth_images_of_8_bits_are_two_frames():
    depth = (slope(0) // 4 + 50).astype(np.uint8)
    run(save("0.png", depth), save("1.png", depth), "--depth-scale", 50, "-o", "out")
    assert_frame("out/1.ply", depth.astype(int) * 20)


def test_real_infrared_is_painted_through_the_depths_own_camera(data):
    depth, infrared = (data / f"kinect2/0000_sync_{kind}.png" for kind in ("depth", "ir"))
    levels = grid(depth, infrared)[..., 3]
    assert (
        np.isfinite(levels).mean() > 0.9 and np.nanmax(abs(levels * 65535 - load(infrared))) < 0.1
    )
    refused(infrared, naming="this is infrared")
    unnamed = convert(shutil.copy(infrared, "a.png"), shutil.copy(depth, "b.png"))
    assert abs(unnamed.colors[:, 0] - load(infrared)[load(depth) > 0] / 257).max() <= 0.51


def test_named_infrared_images_are_the_colour_where_no_other_is():
    frames = record()
    for i in range(3):
        save(f"ir/{i}.png", np.full((60, 80), 257 * (200 + i), np.uint16))
    for named in files("*/*.png"), ["rgb", "depth"]:
        run(*named, "-o", "out")
        assert_frame("out/2.ply", *frames[2])
    for named in files("depth/*", "ir/*"), ["depth", "ir"]:
        run(*named, "-o", "out")
        assert (read_ply("out/2.ply").colors == 202).all()


def test_images_that_make_no_frames_are_refused():
    record()
    refused(*files("depth/*"), "gone.png", "-o", "out", naming="gone.png: no such file")
    refused(*files("depth/*"), "out.ply", naming="put -o before", status=2)
    refused(*files("rgb/*"), "-o", "out", naming="no depth image is among them")
    refused("depth/0.png", "rgb", "-o", "out", naming="either images or recordings", status=2)
    shutil.copy("depth/0.png", "unnamed")
    refused(*files("depth/*"), "unnamed", "-o", "out", naming=["unnamed", "suffix"])


def test_a_list_states_which_is_the_depth():
    save_frame(80, 60)
    refused("--list", write("list", "c.png\td.png\ta.ply\n"), naming="swapped")
    refused("--list", write("list", "c.png\t-\ta.ply\n"), naming="arguments are sorted and paired")


def test_named_images_merge_by_the_poses_given():
    frames = record()
    write("poses", "".join(f"{i} 0 0 0 0 0 1\n" for i in range(3)))
    refused(
        *files("*/*.png"), "--save-poses", "p", naming=["--track", "--poses", "name the folder"]
    )
    cloud = convert(*files("*/*.png"), "--merge", "--poses", "poses")
    expected = [reference.points(depth) + (i, 0, 0) for i, (depth, _) in enumerate(frames)]
    reference.assert_near(cloud.points, np.vstack(expected))


def test_one_frame_goes_into_a_folder():
    frame = save_frame(80, 60, names=("a.depth.png", "c.png"))
    assert "new/out/a.ply: " in run("a.depth.png", "c.png", "-o", "new/out/").said
    assert_frame("new/out/a.ply", *frame)
    run("a.depth.png", "-o", "new", "--format", "npy", "--preview", "p.png")
    reference.assert_close(np.load("new/a.npy"), reference.points(frame[0]))
    assert load("p.png").size
    refused("-", "-o", "new", input=b"", naming="no name", status=2)


def test_several_recordings_need_no_recursive_and_nothing_below_them_is_taken():
    takes = {
        name: record(f"{name}/depth/{{}}.png", f"{name}/rgb/{{}}.png", seed=3 * i)
        for i, name in enumerate(["take1", "take2", "take1/inner"])
    }
    run("take1", "take2/", "-o", "out")
    assert len(files("out/**/*.ply")) == 6
    for name in "take1", "take2":
        assert_frame(f"out/{name}/2.ply", *takes[name][2])


def test_two_folders_of_depth_alone_are_two_recordings():
    save("left/0.png", slope(1000))
    save("right/0.png", slope(1400))
    run("left", "right", "-o", "out")
    assert_frame("out/left/0.ply", slope(1000))
    assert_frame("out/right/0.ply", slope(1400))


def test_a_pixel_types_name_is_no_frame_number():
    frame = save_frame(80, 60, names=("take/depth_16UC1.png", "take/rgb_8UC3.png"))
    run("take", "-o", "out")
    assert_frame("out/depth_16UC1.ply", *frame)


@pytest.mark.parametrize("output", ["a.ply.gz", "a.PLY.ZST", "a.tar", "a.vtk"])
def test_a_suffix_that_promises_another_kind_of_file_is_refused(output):
    record()
    for source in "depth/0.png", ".":
        refused(source, "-o", output, naming=output, status=2)
    refused("depth/0.png", "--format", "ply", "-o", "a.gz", naming="gzip", status=2)
    refused(".", "--track", "--save-poses", "p.txt.gz", naming="gzip", status=2)


def test_the_summary_says_when_there_is_no_colour():
    save_frame(80, 60)
    assert "; no colour" in run("d.png").said and "colour" not in run("d.png", "c.png").said


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("--fx", "--intrinsics"),
        ("--scale=1000", "--depth-scale"),
        ("-r", "--recursive"),
        ("-focal", "--focal"),
        ("--colour-camera", "--color-camera"),
        ("--max_depth", "--max-depth"),
        ("--nromals", "--normals"),
        ("--organised", "--organized"),
        ("--voxel-size", "--voxel"),
        ("--depth", "--depth-encoding"),
    ],
)
def test_a_mistyped_option_gets_a_suggestion(typed, meant):
    refused("d.png", typed, "1", naming=[f"{typed.split('=')[0]}: no such", meant], status=2)


def test_an_option_like_no_other_gets_none():
    assert "mean" not in run("--zzzzzz", status=2).said


def test_names_that_end_in_a_nul_are_taken_as_they_are_and_answered_one_by_one():
    names = ["plain.png", "a b,c.png", "new\nline.png", "#tab\t.png", '"quoted".png', " x\r.png"]
    depth, _ = random_frame(80, 60)
    with subprocess.Popen(command("--list", "-", "-o", "out", "--json"), **PIPES) as call:
        for name in names:
            call.stdin.write(f"{save(name, depth)}\0".encode())
            call.stdin.flush()
            assert b'"ok"' in call.stdout.readline()
            assert_frame(f"out/{name[:-4]}.ply", depth)
        call.stdin.close()
        assert call.wait(60) == 0
    write("list", "\0".join(["./" * 2000 + "plain.png"] * 40))
    assert subprocess.check_output([BINARY, "--list", "list", "--dry-run"]).count(b"\n") == 40
    for encoding in "utf-16", "utf-16-le", "utf-16-be", "utf-32":
        Path("list").write_text("plain.png\n", encoding)
        refused("--list", "list", "-o", "out", naming="UTF-16")
