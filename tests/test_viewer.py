"""--view and meshlab-stdin: what the viewer is given, and what is left afterwards."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from make_room import POSES, ROOM
from raycast import cast, pinhole_rays
from tool import BINARY, ROOT, SAMPLE, convert, read_ply, records, refused, run, write

SCRIPT = ROOT / "samples/meshlab-stdin"


def viewer(commands=""):
    """The environment with a stand-in for MeshLab, which keeps its file and that file's path."""
    script = Path("my viewer").resolve()
    write(
        script,
        f'#!/bin/sh\n[ $# = 1 ] && cp "$1" seen.ply\nprintf %s "$1" >seen.path\n{commands}\n',
    )
    script.chmod(0o755)
    Path("tmp").mkdir(exist_ok=True)
    mine = {"RGBD2PLY_VIEWER": script, "RGBD2PLY": BINARY, "TMPDIR": Path("tmp").resolve()}
    return {**os.environ, **{name: str(value) for name, value in mine.items()}}


def pipe(content, commands="", status=0):
    done = subprocess.run(SCRIPT, input=content, env=viewer(commands), stderr=subprocess.PIPE)
    assert done.returncode == status, done.stderr
    return done.stderr.decode()


def test_view_opens_an_upright_copy_with_normals_and_removes_it():
    run(*SAMPLE, "--view", "--axes", "ros", "-o", "kept.ply", env=viewer())
    upright, seen = convert(*SAMPLE, "--normals", "--axes", "opengl"), read_ply("seen.ply")
    reference.assert_near(seen.points, upright.points)
    reference.assert_near(seen.normals, upright.normals)
    assert (seen.colors == upright.colors).all() and os.listdir("tmp") == []
    assert Path("kept.ply").read_bytes() == run(*SAMPLE, "--axes", "ros").stdout


def test_the_viewer_gets_the_users_environment_and_not_the_drivers():
    run(*SAMPLE, "--view", env=viewer('echo "$PATH:$POCL_WORK_GROUP_SPECIALIZATION" >seen'))
    assert Path("seen").read_text() == os.environ["PATH"] + ":\n"


def test_a_viewer_is_a_program_not_a_shell_command():
    images.save_frame(80, 60)
    refused("d.png", "--view", env={"RGBD2PLY_VIEWER": "touch x; true"}, naming="RGBD2PLY_VIEWER")


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--axes", "opengl", "--normals"),
        ("--axes", "ros", "--ascii"),
        ("--poses", SAMPLE[0].with_name("frame-1.pose.txt")),
        ("--merge", "--poses", SAMPLE[0].with_name("frame-1.pose.txt")),
        ("--organized",),
    ],
)
def test_a_piped_cloud_opens_upright_and_lit(options):
    depth = images.load(SAMPLE[0])
    assert pipe(run(*SAMPLE, *options).stdout) == "" and os.listdir("tmp") == []
    seen, flip, kept = read_ply("seen.ply"), np.array([1, -1, -1]), images.has_reading(depth)
    reference.assert_near(seen.points, reference.points(depth) * flip, 2e-5)
    assert (seen.colors == images.load(SAMPLE[1])[kept]).all()
    truth = cast(ROOM, pinhole_rays(640, 480, (595, 595, 319.5, 239.5)), POSES[0]).normals[kept]
    errors = reference.degrees_between(seen.normals, truth @ POSES[0][:3, :3] * flip)
    assert np.median(errors) < 12 and ((seen.normals * seen.points).sum(-1) < 1e-3).all()
    assert abs(np.linalg.norm(seen.normals, axis=-1) - 1).max() < 1e-4


@pytest.mark.parametrize("options", [("--mesh",), ("--mesh", "--ascii"), ("--camera", "icl-nuim")])
def test_a_pipe_and_view_show_the_same(options):
    run(*SAMPLE, "--stride", 4, *options, "--view", env=viewer())
    viewed = read_ply("seen.ply")
    pipe(run(*SAMPLE, "--stride", 4, *options).stdout)
    reference.assert_near(read_ply("seen.ply").points, viewed.points)
    assert np.array_equal(read_ply("seen.ply").faces, viewed.faces)


def test_another_programs_cloud_opens_upright_and_a_bad_one_not_at_all():
    whole = run(*SAMPLE, "--stride", 8).stdout
    assert "cut short" in pipe(whole[:-7], status=1) and "no cloud" in pipe(b"", status=1)
    assert "not a PLY" in pipe(run(*SAMPLE, "--format", "pcd").stdout, status=1)
    assert not Path("seen.ply").exists()
    pipe(records(whole))
    seen, world = read_ply("seen.ply"), read_ply(whole).points @ POSES[0][:3, :3].T
    assert np.ptp(seen.points[:, 1] + world[:, 1]) < 0.05 and seen.normals is not None
    assert os.listdir("tmp") == []


@pytest.mark.parametrize("options", [(), ("--normals",)])
def test_a_mesh_with_a_corner_beyond_its_vertices_is_refused(options):
    whole = run(*SAMPLE, "--stride", 8, "--mesh", *options).stdout
    assert "damaged" in pipe(whole[:-1] + b"\x7f", status=1)
    assert not Path("seen.ply").exists()


@pytest.mark.parametrize("options", [(), ("--ascii",), ("--mesh",)])
def test_several_clouds_on_one_pipe_are_refused(options):
    ours = run(*SAMPLE, "--stride", 8, *options).stdout
    for joined in ours * 2, records(ours) * 3:
        assert "--merge" in pipe(joined, status=1)
    assert not Path("seen.ply").exists() and os.listdir("tmp") == []


@pytest.mark.parametrize("name", ["cleaned.ply", "cloud.ply"])
@pytest.mark.parametrize("piped", [False, True])
def test_what_is_saved_beside_or_over_the_copy_is_kept(piped, name):
    save, job = f'echo work >"${{1%/*}}/{name}"', (*SAMPLE, "--stride", 8)
    said = pipe(run(*job).stdout, save) if piped else run(*job, "--view", env=viewer(save)).said
    (folder,) = Path("tmp").iterdir()
    assert os.listdir(folder) == [name] and (folder / name).read_text() == "work\n"
    assert folder.name in said


def test_a_signal_ends_the_wait_for_the_viewer_and_keeps_what_was_saved():
    waiting = viewer('echo work >"${1%/*}/cleaned.ply"; echo ready; read -r _ <fifo')
    run(*SAMPLE, "--stride", 8, "-o", "a.ply")
    os.mkfifo("fifo")
    with (
        open("a.ply") as cloud,
        subprocess.Popen(SCRIPT, stdin=cloud, stdout=subprocess.PIPE, env=waiting) as process,
    ):
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
        Path("fifo").write_text("\n")
    assert [file.name for file in Path("tmp").glob("*/*")] == ["cleaned.ply"]


def test_the_copy_is_named_after_the_input():
    run(*SAMPLE, "-o", "-my scan.ply")
    for job, name in [(SAMPLE, "frame-0.ply"), ((SAMPLE[0].parent, "--frames", ":1"), "room.ply")]:
        run(*job, "--view", env=viewer())
        assert Path(Path("seen.path").read_text()).name == name
    subprocess.run([SCRIPT, "-my scan.ply"], env=viewer(), input=b"not this", check=True)
    assert Path(Path("seen.path").read_text()).name == "-my scan.ply" and os.listdir("tmp") == []
    reference.assert_near(read_ply("seen.ply").points, convert(*SAMPLE).points * (1, -1, -1))


def test_a_named_file_of_another_format_opens_where_it_is():
    subprocess.run([SCRIPT, write("mesh.obj", "v 0 0 0\n")], env=viewer(), check=True)
    assert Path("seen.path").read_text() == "mesh.obj"
    done = subprocess.run([SCRIPT, "gone.ply"], env=viewer(), stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"gone.ply: no such file" in done.stderr


def test_a_few_frames_are_shown_together_by_their_poses_if_they_have_any():
    depths = [images.save_frame(80, 60, names=(f"in/{i}.png", "c.png"), seed=i)[0] for i in (0, 1)]
    clouds = [reference.points(depth) for depth in depths]
    for job in ["in"], ["in/0.png", "in/1.png"]:
        assert "no poses found" in run(*job, "--view", env=viewer()).said
        reference.assert_near(read_ply("seen.ply").points * (1, -1, -1), np.vstack(clouds))
    write("in/traj.txt", "0 0 0 0 0 0 1\n2 0 0 0 0 0 1\n")
    run("in", "--view", env=viewer())
    clouds[1] += (2, 0, 0)
    reference.assert_near(read_ply("seen.ply").points * (1, -1, -1), np.vstack(clouds))
    for i in range(33):
        images.save(f"many/{i}.png", depths[0])
    refused("many", "--view", env=viewer(), naming=["32 frames", "--frames"], status=2)


@pytest.mark.parametrize("launcher", ["true", 'head -c 3 "$1"; cat gate >/dev/null 2>&1 &'])
def test_the_copy_survives_a_launcher_and_a_later_run_removes_it(launcher):
    os.mkfifo("gate")
    write("launch", f"#!/bin/sh\n{launcher}\n")
    os.chmod("launch", 0o755)
    said = run(*SAMPLE, "--view", env={**viewer(), "RGBD2PLY_VIEWER": "./launch"}).said
    if "gate" in launcher:
        Path("gate").write_text("")
    (copy,) = Path("tmp").glob("*/*.ply")
    run(*SAMPLE, "--view", env=viewer())
    assert str(copy) in said and copy.read_bytes() == Path("seen.ply").read_bytes()
    for file in copy.parent.iterdir():
        os.utime(file, (1000, 1000))
    saved = write(copy.with_name("saved.ply"), "mine")
    run(*SAMPLE, "--view", env=viewer())
    assert list(Path("tmp").glob("*/*")) == [saved]
