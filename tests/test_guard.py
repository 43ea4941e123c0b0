"""No output destroys an input, another output, or an image."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import images
from images import save, save_frame
from specimens import CALIBRATIONS, CUBE, TRAJECTORIES
from tiny import files
from tool import ROOM, command, read_ply, refused, run, statuses, write


def harmless(*arguments, naming, status=1, **how):
    before = files()
    said = run(*arguments, status=status, **how).said
    assert naming in said and files() == before, said


@pytest.fixture
def room():
    shutil.copytree(ROOM, "r")


@pytest.mark.parametrize("flag", ["-o", "--preview"])
@pytest.mark.parametrize(
    "victim",
    ["r/frame-2.color.png", "r/frame-1.pose.txt", "r/camera-intrinsics.txt", "m/2.png", "t.cube"],
)
@pytest.mark.parametrize("route", [None, os.link, os.symlink])
def test_no_input_of_a_merge_is_replaced_by_any_route(room, flag, victim, route):
    for i in range(3):
        save(f"m/{i}.png", np.ones((480, 640, 3), np.uint8))
    write("t.cube", CUBE)
    if route:
        route(victim, "other")
    job = "r", "--merge", "--frames", ":1", "--mask", "m", "--lut", "t.cube", "--format", "ply"
    if flag == "--preview" and not route and not victim.endswith(".png"):
        harmless(*job, flag, victim, naming="name a .png", status=2)
    else:
        harmless(*job, flag, "other" if route else f"./{victim}", naming="also an input")


@pytest.mark.parametrize(
    "victim", ["r/depth.txt", "r/rgb.txt", "r/groundtruth.txt", "k/calib_ir.yaml"]
)
def test_lists_trajectories_and_calibration_folders_are_inputs(victim):
    save_frame(80, 60, names=("r/depth/a.png", "r/rgb/a.png"))
    write("r/depth.txt", "0 depth/a.png\n")
    write("r/rgb.txt", "0 rgb/a.png\n")
    write("r/groundtruth.txt", TRAJECTORIES["tum"])
    for name in ("ir", "color"):
        write(f"k/calib_{name}.yaml", CALIBRATIONS["opencv"][0])
    write("k/calib_pose.yaml", "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nT: [0, 0, 0]\n")
    harmless("r", "--merge", "--camera", "k", "-o", victim, naming="also an input")


def test_standard_streams_are_files_too():
    save_frame(80, 60)
    with open("d.png", "ab") as appended:
        harmless("d.png", stdout=appended, naming="also an input")
    with open("c.png", "rb") as color:
        harmless("d.png", "-", "--preview", "c.png", stdin=color, naming="also an input")


def test_a_piped_frame_stops_a_merge_whose_preview_is_its_image(room):
    shutil.copy("r/frame-1.color.png", "photo.png")
    lines = "r/frame-0.depth.png\tr/frame-0.color.png\nr/frame-1.depth.png\tphoto.png\n"
    job = "--list", "-", "--merge", "--poses", "r", "--preview", "photo.png"
    harmless(*job, input=lines.encode(), naming="photo.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "tiff", "pgm", "npy", "bmp"])
@pytest.mark.parametrize("disguised", [False, True])
def test_a_cloud_never_replaces_an_image(suffix, disguised):
    depth, _ = save_frame(80, 60)
    name = f"photo.{suffix}"
    if suffix == "npy":
        np.save(name, depth / 1000)
    else:
        save(name, depth.astype(np.uint8))
    if disguised:
        name = shutil.move(name, "photo.ply")
    harmless("d.png", "--format", "ply", "-o", name, naming="is no cloud or mesh")


def test_a_preview_replaces_no_other_picture_and_no_cloud():
    depth, _ = save_frame(80, 60)
    run("d.png", "-o", "a.ply")
    np.save("other.npy", depth)
    for victim in (
        save("other.png", depth),
        save("other.tiff", depth),
        "other.npy",
        "a.ply",
        "c.png",
    ):
        shutil.copy(victim, "look.png")
        harmless("--preview", "look.png", "d.png", naming="is no earlier preview")


def test_a_preview_is_not_taken_for_a_frames_colour():
    save("r/depth.png", images.random_frame(80, 60)[0])
    run("r/depth.png", "--preview", "r/look.png")
    assert "look.png" in run("r", "-o", "o").said and read_ply("o/depth.ply").colors is None


@pytest.mark.parametrize("second", ["./a", "link", "here/a"])
def test_the_cloud_and_the_preview_never_share_a_file(second):
    save_frame(80, 60)
    os.symlink("a", "link")
    os.symlink(".", "here")
    refused("d.png", "-o", "a", "--preview", second, naming="a file each", status=2)


@pytest.mark.parametrize("second", ["o//x.ply", "./o/./x.ply", "o/new/../x.ply", "here/o/x.ply"])
def test_two_spellings_of_one_listed_output(second):
    save_frame(80, 60)
    os.symlink(".", "here")
    lines = write("list", f"d.png\t\to/x.ply\nd.png\tc.png\t{second}\n")
    refused("--list", lines, naming="also written")
    assert statuses("--list", "-", input=Path(lines).read_bytes()) == ["ok", "ok"]
    assert read_ply("o/x.ply").colors is not None


@pytest.mark.parametrize("source", ["list", "-"])
def test_a_list_replaces_only_clouds_and_empty_files(source):
    depth, _ = save_frame(80, 60)
    for name in ("a.ply", "a.pcd", "a.npy"):
        run("d.png", "--stride", 2, "-o", name)
    write("empty.ply", "")
    spared = [
        write("notes.txt", "precious"),
        write("notes.ply", "precious"),
        "c.png",
        "list",
        "k/K.npy",
    ]
    Path("k").mkdir()
    np.save("k/K.npy", np.eye(3))
    outputs = ["a.ply", "a.pcd", "a.npy", "empty.ply", *spared]
    write("list", "".join(f"d.png\t\t{name}\n" for name in outputs))
    before = [Path(name).read_bytes() for name in spared]
    found = statuses("--list", source, input=Path("list").read_bytes(), status=1)
    assert found == ["ok"] * 4 + ["error"] * 5
    assert [Path(name).read_bytes() for name in spared] == before
    assert len(np.load("a.npy")) == images.has_reading(depth).sum()


def test_dumps_replace_only_dumps_and_never_each_other():
    first, _ = save_frame(80, 60, names=("a/d.png", "a/color.png"))
    second, _ = save_frame(80, 60, names=("b/d.png", "b/c.png"), seed=1)
    harmless("b/d.png", "b/c.png", "--dump-stages", "a", "-o", "x.ply", naming="a/color.png")
    run("b/d.png", "--dump-stages", "a")  # without colour it writes no picture
    harmless("b/d.png", "--dump-stages", "s", "-o", "s/depth.npy", naming="another output")
    lines = b"a/d.png\ta/color.png\ta.ply\nb/d.png\t\tb.ply\n"
    for _ in range(2):
        assert "s/d-2" in run("--list", "-", "--dump-stages", "s", input=lines).said
    for folder, depth in [("d", first), ("d-2", second)]:
        assert (np.round(1000 * np.load(f"s/{folder}/depth.npy")) == depth % 65535).all()
    write("list", "a/d.png\ta/color.png\ta.ply\nb/d.png\ts/d/color.png\tb.ply\n")
    picture = Path("s/d/color.png").read_bytes()
    assert statuses("--list", "list", "--dump-stages", "s", status=1) == ["error", "ok"]
    assert Path("s/d/color.png").read_bytes() == picture


@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1, 2)])
def test_closed_descriptors_are_not_reused(closed):
    def close():
        for descriptor in closed:
            os.close(descriptor)

    job = ROOM, "--merge", "--stride", 4
    run(*job, "-o", "y.ply", "--json", "-v", preexec_fn=close, status=int(1 in closed))
    assert Path("y.ply").read_bytes() == run(*job).stdout
    run(*job, preexec_fn=close, status=int(1 in closed))


def test_a_replaced_file_keeps_its_mode_and_owner():
    save_frame(80, 60)
    Path("x.ply").touch()
    owner = (1234, 4321) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown("x.ply", *owner)
    os.chmod("x.ply", 0o640)
    run("d.png", "-o", "x.ply")
    status = os.stat("x.ply")
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (*owner, 0o640)
    assert status.st_size > 0


def test_a_link_to_standard_output_is_written_through():
    save_frame(80, 60)
    os.symlink("/dev/stdout", "s.ply")
    with open(write("log", "earlier\n"), "ab") as log:
        run("d.png", "-o", "s.ply", stdout=log)
    assert Path("log").read_bytes() == b"earlier\n" + run("d.png").stdout


def test_one_bad_output_fails_alone():
    save_frame(80, 60)
    os.symlink("loop.ply", "loop.ply")
    Path("folder.ply").mkdir()
    outputs = ["c.png/x.ply", "loop.ply", "folder.ply", "/dev/full", "x" * 300, "good.ply"]
    lines = "".join(f"d.png\t\t{name}\n" for name in outputs).encode()
    answers = run("--list", "-", "--json", input=lines, status=1).stdout.splitlines()
    assert all(
        name in json.loads(line)["error"]
        for name, line in zip(outputs[:-1], answers[:-1], strict=True)
    )
    assert Path("good.ply").read_bytes() == run("d.png").stdout


def test_a_fifo_that_gets_no_cloud_is_closed():
    save_frame(80, 60)
    os.mkfifo("fifo")
    with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
        run("d.png", "--max-depth", 0.1, "-o", "fifo", status=1)
        assert reader.communicate(timeout=60)[0] == b""


def test_pipes_that_do_not_block():
    save_frame(320, 240)
    (source, to_source), (sink, to_sink) = os.pipe(), os.pipe()
    os.set_blocking(source, False)
    os.set_blocking(to_sink, False)
    with subprocess.Popen(command("-", "-q"), stdin=source, stdout=to_sink) as process:
        os.close(source)
        os.close(to_sink)
        expected = run("d.png").stdout
        with open(to_source, "wb") as pipe:
            pipe.write(Path("d.png").read_bytes())
        with open(sink, "rb") as pipe:
            assert pipe.read() == expected
    assert process.returncode == 0
