"""Any OpenCL device gives the right cloud or a clear error."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import images
import reference
import walks
from images import load, save, save_frame
from raycast import make_pose
from specimens import CUBE
from tool import (
    KINECT,
    ROOM,
    SAMPLE,
    command,
    convert,
    fault,
    read_ply,
    refused,
    run,
    statuses,
    write,
)

pytestmark = pytest.mark.plain_build

# Two of PoCL's devices and no real GPU, so that faults.c can have the first pose as one.
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def rusticl(monkeypatch):
    """The options that choose Mesa's driver for the CPU."""
    monkeypatch.setenv("RUSTICL_ENABLE", "llvmpipe")
    for line in run("--list-devices").stdout.decode().splitlines():
        if "llvmpipe" in line:
            return "--device", line.split()[0]
    pytest.skip("mesa-opencl-icd is not installed")


def assert_flat_mesh(*options, **how):
    wall = np.full((150, 200), 2000, np.uint16)
    mesh = convert(save("d.png", wall), *KINECT, "--mesh", "--normals", *options, **how)
    reference.assert_close(mesh.points, reference.points(wall))
    a = np.arange(wall.size).reshape(wall.shape)[:-1, :-1].ravel()
    b, c, d = a + 1, a + 200, a + 201
    assert (mesh.faces == np.stack([a, c, b, d, b, c], -1).reshape(-1, 3)).all()
    assert (mesh.normals == (0, 0, -1)).all()


def test_rusticl_meshes(rusticl, kernel_style):
    assert_flat_mesh(*rusticl)
    job = *SAMPLE, "--mesh", "--edge-filter", "--smooth", "--stride", 2
    ours, theirs = convert(*job), convert(*job, *rusticl)
    assert (ours.faces == theirs.faces).all() and (ours.colors == theirs.colors).all()
    reference.assert_near(theirs.points, ours.points)
    refused(*job, *rusticl, "--stride", 2000, naming="--stride")


def test_rusticl_voxels(rusticl, kernel_style):
    job = ROOM, "--merge", "--voxel", 0.005, "--frames", "0:3"
    ours, theirs = convert(*job), convert(*job, *rusticl)
    assert (ours.colors == theirs.colors).all()
    reference.assert_near(theirs.points, ours.points)


def test_rusticl_fuses(rusticl, kernel_style):
    job = ROOM, "--fuse", "--voxel", 0.04, "--stride", 2
    ours, theirs = convert(*job), convert(*job, *rusticl)
    assert len(theirs.faces) == pytest.approx(len(ours.faces), 0.002)
    assert theirs.points.mean(0) == pytest.approx(ours.points.mean(0), abs=0.002)
    assert theirs.colors.mean(0) == pytest.approx(ours.colors.mean(0), abs=0.5)


def assert_tracks(*options, **how):
    truth = walks.stroll(4, 2)
    truth[2] = make_pose((0, 0, 0), 150, 20)
    walks.record(truth)
    found, _ = walks.track(*options, status=1, **how)
    assert list(found) == [0, 1, 3]
    walks.assert_follows(found, truth)


@pytest.mark.own_device  # on a busy machine it compiles for longer than a warm process may take
def test_rusticl_tracks(rusticl, kernel_style):
    assert_tracks(*rusticl)


def test_tracking_needs_no_large_groups():
    assert_tracks(env=fault("narrow") | {"RGBD2PLY_KERNEL_STYLE": "gpu"})


@pytest.mark.parametrize("shapes", [(), ("--mesh",)])
def test_rusticl_draws_large_shapes_whole(rusticl, shapes):
    job = save("d.png", np.full((3, 4), 2000, np.uint16)), "--focal", 4, *shapes
    run(*job, "--preview", "a.png")
    run(*job, "--preview", "b.png", *rusticl)
    ours, theirs = load("a.png").astype(int), load("b.png")
    assert (ours < 255).mean() > 0.4 and (abs(ours - theirs) > 8).mean() < 0.01


def test_rusticl_large_clouds(rusticl):
    depth = (1000 + np.arange(8000 * 5000, dtype=np.uint32) % 999).astype(np.uint16)
    np.save("d.npy", depth.reshape(5000, 8000))
    run("d.npy", "--focal", 5000, "-o", "b.npy", *rusticl)
    assert abs(np.load("b.npy", mmap_mode="r")[:, 2] - depth / np.float32(1000)).max() < 1e-6
    os.remove("d.npy")
    os.remove("b.npy")


@pytest.mark.parametrize(
    "limit", [{"POCL_MAX_WORK_GROUP_SIZE": 12}, fault("narrow")], ids=["device", "kernel"]
)
def test_small_work_groups(limit, kernel_style):
    assert_flat_mesh("--device", "cpu", env=limit)


def test_a_frame_too_large_for_the_device_fails_alone():
    for i, side in enumerate([50, 400, 50]):
        save(f"r/{i}.png", np.full((side, side), 2000, np.uint16))
    assert statuses("r", *KINECT, "-o", "o", env=fault("small"), status=1) == ["ok", "error", "ok"]
    refused("r/1.png", *KINECT, env=fault("small"), naming=["r/1.png", "1 MiB a buffer"])


def test_a_point_too_far_for_its_voxel_fails_its_frame_alone():
    for i in range(3):
        wall = np.full((60, 80), 1.0 + i)
        wall[40, 40] = 1e10 if i == 1 else wall[40, 40]
        np.save(write(f"r/{i}.npy", ""), wall)
    write("r/traj.txt", "0 0 0 0 0 0 1\n" * 3)
    assert statuses("r", *KINECT, "-o", "o", "--voxel", 0.01, status=1) == ["ok", "error", "ok"]
    done = run("r", "--merge", "--as-given", "--voxel", 0.01, status=1)
    assert "r/1.npy" in done.said and set(read_ply(done.stdout).points[:, 2].round(3)) == {1, 3}


@pytest.mark.parametrize("flaw", ["", "compiler", "old", "embedded", "build"])
def test_auto_passes_over_a_gpu_that_cannot_run_the_kernels(flaw):
    depth, _ = save_frame(80, 60)
    cache = {"XDG_CACHE_HOME": os.path.abspath("cache")} if flaw == "build" else {}
    done = run("d.png", "--device", "auto", "-v", env=TWO_DEVICES | fault(f"gpu {flaw}") | cache)
    reference.assert_close(read_ply(done.stdout).points, reference.points(depth))
    assert ("False is passed over" in done.said) == bool(flaw)
    assert done.said.endswith("device False\n") != bool(flaw)


def test_the_summary_names_the_cpu_if_a_registered_driver_does_not_load():
    registered = Path(os.environ.get("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors").glob("*.icd")
    listing = [line.split("\t") for line in run("--list-devices").stdout.decode().splitlines()]
    if any(line[1] != "cpu" for line in listing):
        pytest.skip("a GPU is the default")
    for file in registered:
        if "pocl" in file.read_text():
            write("vendors/pocl.icd", file.read_text())
    if not Path("vendors").exists():
        pytest.skip("PoCL is not registered")
    save_frame(80, 60)
    vendors = {"OCL_ICD_VENDORS": os.path.abspath("vendors")}
    assert "device" not in run("d.png", "--device", "auto", env=vendors).said
    write("vendors/absent.icd", "libabsent-opencl.so.1\n")
    name = run("--list-devices", env=vendors).stdout.decode().split("\t")[2]
    assert run("d.png", "--device", "auto", env=vendors).said.endswith(f"; device {name}\n")
    assert "device" not in run("d.png", "--device", "cpu", env=vendors).said


def test_buffers_stand_in_where_the_image_kernels_do_not_compile():
    save_frame(80, 60)
    save("c.png", images.random_frame(160, 120)[1])
    job = "d.png", "c.png", "--lut", write("t.cube", CUBE)
    found = run(*job, env=fault("images") | {"RGBD2PLY_KERNEL_STYLE": "gpu"}).stdout
    assert found == run(*job, env={"RGBD2PLY_KERNEL_STYLE": "cpu"}).stdout


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


@pytest.mark.parametrize(
    "kind, size, name",
    [(resource.RLIMIT_AS, megabytes << 20, "ulimit -v") for megabytes in (250, 400, 500, 600)]
    + [(resource.RLIMIT_FSIZE, 10 << 10, "ulimit -f")],
)
def test_under_too_low_a_limit_the_last_line_names_it(kind, size, name):
    cold = {"XDG_CACHE_HOME": os.path.abspath("cache")}
    said = run(
        *SAMPLE, "-o", "x.ply", "--device", "cpu", env=cold, status=1, **limited(kind, size)
    ).said
    assert name in said.splitlines()[-1] and f"{size >> 10} KiB" in said
    assert os.listdir() == ["cache"] and not list(Path().glob("cache/*/*pocl*"))


@pytest.mark.parametrize("ending", ["abort", "exit"])
def test_a_driver_that_ends_the_process_leaves_no_stray_file(ending):
    Path("tmp").mkdir()
    run(*SAMPLE, "--stride", 8, "-o", "old.ply")
    old = Path("old.ply").read_bytes()
    places = {"XDG_CACHE_HOME": os.path.abspath("cache"), "TMPDIR": os.path.abspath("tmp")}
    job = ROOM, "--merge", "--view", "-o", "old.ply"
    limit = limited(resource.RLIMIT_FSIZE, 1 << 30)
    said = run(*job, env=places | fault(f"tmpfile {ending}"), status=1, **limit).said
    assert "driver aborted" in said and "ulimit -f" in said
    assert sorted(map(str, Path().rglob("*"))) == ["cache", "cache/rgbd2ply", "old.ply", "tmp"]
    assert Path("old.ply").read_bytes() == old


def serve(cache, **how):
    """A process that has converted a frame and waits for the next."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen(
        command("--list", "-", "--json", "-q"), env=os.environ | cache, **pipes, **how
    )
    print(f"{SAMPLE[0]}\t\t{os.devnull}", file=server.stdin, flush=True)
    assert '"ok"' in server.stdout.readline()
    return server


def test_under_an_ample_limit_all_is_as_usual():
    limit = limited(resource.RLIMIT_FSIZE, 1 << 30)
    assert run(*SAMPLE, **limit).stdout == run(*SAMPLE).stdout
    refused("missing.png", naming="missing.png", **limit)
    with serve({}, **limit) as server:
        server.terminate()
        assert server.wait(60) == -signal.SIGTERM and server.stdout.read() == ""


def test_a_killed_runs_scratch_folder_is_swept_and_a_live_ones_is_not():
    cache = {"XDG_CACHE_HOME": os.path.abspath("cache")}
    with serve(cache) as server:
        (scratch,) = Path("cache/rgbd2ply").glob("*pocl*")
        run(SAMPLE[0], env=cache)
        assert scratch.exists() and Path("cache/rgbd2ply").stat().st_mode & 0o777 == 0o700
        server.kill()
    run(SAMPLE[0], env=cache)
    assert not scratch.exists()


def test_kernels_compile_without_a_linker_on_the_path_and_a_relative_cache_is_ignored():
    depth, _ = save_frame(80, 60)
    bare = {"PATH": "/nowhere", "XDG_CACHE_HOME": "relative", "HOME": os.path.abspath("home")}
    reference.assert_close(
        convert("d.png", "--device", "cpu", env=bare).points, reference.points(depth)
    )
    assert not Path("relative").exists() and Path("home/.cache/rgbd2ply").is_dir()
