"""A call that shares a device differs from a cold one only in speed, whatever goes wrong."""

import contextlib
import json
import os
import pty
import re
import resource
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reference
import walks
from images import random_frame, save, save_frame
from specimens import CUBE, SECOND_CAMERA
from tool import (
    BINARY,
    KINECT,
    PIPES,
    ROOM,
    SAMPLE,
    command,
    convert,
    fault,
    hear_signals,
    read_ply,
    refused,
    run,
    wait_for,
    write,
)

pytestmark = pytest.mark.own_device

WARM = "--keep-warm"
NOBODY = 65534
# A call that can share nothing, and ends no server either.
ALONE = {"env": {"XDG_RUNTIME_DIR": "/proc/none"}}
OLD_CLOUD = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n1\n"
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")


@pytest.fixture(autouse=True)
def sockets(tmp_path_factory, monkeypatch):
    """The folder of this test's servers, none of which outlives it."""
    runtime = tmp_path_factory.mktemp("run")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
    monkeypatch.delenv("RGBD2PLY_KEEP_WARM")
    yield runtime / f"rgbd2ply-{os.getuid()}"
    run(f"{WARM}=0")
    for server in servers():
        os.kill(server, signal.SIGKILL)


def servers():
    mark = f"XDG_RUNTIME_DIR={os.environ['XDG_RUNTIME_DIR']}".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            title = (process / "cmdline").read_bytes().rstrip(b"\0")
            if title == b"rgbd2ply --keep-warm" and mark in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def convert_a_frame(*options, **how):
    """The cloud must be right, and nothing may be said about the server."""
    depth, _ = save_frame(80, 60)
    done = run("d.png", "c.png", *options, **how)
    reference.assert_close(read_ply(done.stdout).points, reference.points(depth))
    assert "kept warm" not in done.said


def start_server(**how):
    convert_a_frame(WARM, **how)
    (server,) = servers()
    return server


def jobs():
    """Between them they make every kind of request."""
    save_frame(80, 60)
    save("large.png", random_frame(160, 120)[1])
    write("t.cube", CUBE)
    return [
        SAMPLE,
        ("d.png", "--ascii", "--stride", 2),
        ("d.png", "c.png", "--edge-filter=1000", "--smooth", "--normals", "--mesh"),
        ("d.png", "large.png", "--lut", "t.cube", "--distortion", "0.1,0,0,0"),
        ("d.png", "large.png", *SECOND_CAMERA.split(), "--preview", "out/p.png"),
        ("d.png", "c.png", "--dump-stages", "out"),
        (ROOM, "-o", "out", "--json"),
        (ROOM, "--merge", "--voxel", 0.01),
    ]


def outcome(*arguments, **how):
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    done = run(*arguments, **how)
    files = {file: file.read_bytes() for file in Path("out").rglob("*.*")}
    return done.stdout, re.sub(r"[\d.]+ (s|frames/s)\b", "", done.said), files


def test_warm_calls_give_the_bytes_and_messages_of_cold_ones(kernel_style):
    server = start_server()
    for job in jobs():
        cold = outcome(*job, **ALONE)
        assert outcome(*job, WARM) == outcome(*job, WARM) == cold, job
    assert servers() == [server]


def test_a_warm_call_tracks_as_a_cold_one():
    walks.record(walks.stroll(4))
    results = []
    for warmth in (f"{WARM}=0",), (WARM,):
        walks.track("--fuse", "-o", "scene.ply", *warmth)
        results.append((Path("found").read_bytes(), Path("scene.ply").read_bytes()))
    assert results[0] == results[1] and len(servers()) == 1


@pytest.mark.plain_build
def test_a_warm_call_launches_no_kernel_itself():
    start_server(env=fault("none"))
    refused("d.png", env=fault("launch") | ALONE["env"], naming="CL_OUT_OF_RESOURCES")
    for job in jobs():
        outcome(*job, WARM, env=fault("launch"))


def test_a_call_keeps_its_own_folder_umask_environment_and_streams():
    server = start_server(umask=0o777)
    depth, _ = save_frame(80, 60, seed=1, names=("other/d.png", "other/c.png"))
    run("d.png", "-o", "x.ply", WARM, cwd="other", umask=0o027)
    assert Path("other/x.ply").stat().st_mode & 0o777 == 0o640
    reference.assert_close(read_ply("other/x.ply").points, reference.points(depth))
    piped = convert("-", WARM, input=Path("other/d.png").read_bytes())
    reference.assert_close(piped.points, reference.points(depth))
    viewer = Path(write("viewer", '#!/bin/sh\necho "$WORD" >seen\n'))
    viewer.chmod(0o700)
    run("d.png", "--view", WARM, env={"RGBD2PLY_VIEWER": viewer.resolve(), "WORD": "mine"})
    assert Path("seen").read_text() == "mine\n" and servers() == [server]


@pytest.mark.plain_build
def test_a_bad_frame_fails_as_it_does_cold_and_harms_no_later_call():
    small = {"env": fault("small")}
    server = start_server(**small)
    Path("cut.png").write_bytes(Path("d.png").read_bytes()[:200])
    for job in [("cut.png",), ("missing.png",), ("d.png", "--max-depth", 0.001), SAMPLE]:
        assert outcome(*job, WARM, status=1, **small) == outcome(
            *job, status=1, env=small["env"] | ALONE["env"]
        )
        convert_a_frame(WARM, **small)
    assert servers() == [server]


@pytest.mark.plain_build
def test_a_server_whose_device_fails_says_so_and_makes_way():
    save_frame(80, 60)
    refused("d.png", WARM, env=fault("launch"), naming="CL_OUT_OF_RESOURCES")
    wait_for(lambda: not servers())
    start_server(env=fault("none"))


def test_a_missing_device_is_reported_as_it_is_cold():
    job = SAMPLE[0], "--device", 30
    assert outcome(*job, WARM, status=1) == outcome(*job, status=1)
    wait_for(lambda: not servers())


def test_some_calls_never_leave_a_server(sockets):
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (999, 999))

    for _ in range(2):
        convert_a_frame(env={"RGBD2PLY_KEEP_WARM": 0})
        convert_a_frame(f"{WARM}=0", env={"RGBD2PLY_KEEP_WARM": 60})
        convert_a_frame(preexec_fn=limit)
        convert_a_frame(WARM, preexec_fn=limit)
        run(ROOM, "--dry-run", WARM)
        run("--list-devices", WARM)
    assert not servers() and not sockets.exists()


def test_a_lone_call_leaves_no_server_and_the_next_one_that_soon_leaves():
    convert_a_frame()
    time.sleep(2.1)
    convert_a_frame(env={"RGBD2PLY_KEEP_WARM": ""})
    assert not servers()
    cold = outcome(*SAMPLE, "-v", "--device", 0)
    assert not servers() and outcome(*SAMPLE, "-v", "--device", 0) == cold
    assert len(servers()) == 1
    ended = time.monotonic()
    wait_for(lambda: not servers())
    assert time.monotonic() - ended < 30  # and not the 60 of --keep-warm


@pytest.mark.plain_build
def test_a_loop_shares_the_device_unasked_and_keeps_a_longer_stay():
    convert_a_frame(env=fault("none"))
    convert_a_frame(env=fault("none"))
    convert_a_frame(env=fault("launch"))  # it launches no kernel itself
    convert_a_frame(WARM, env=fault("launch"))
    convert_a_frame(env=fault("launch"))
    time.sleep(2.6)
    assert len(servers()) == 1


def test_calls_that_start_together_end_up_with_one_server():
    depth, _ = save_frame(80, 60)
    calls = [subprocess.Popen(command("d.png", "-q"), **PIPES) for _ in range(8)]
    for cloud, said in [call.communicate() for call in calls]:
        reference.assert_close(read_ply(cloud).points, reference.points(depth))
        assert said == b""
    assert len(servers()) <= 1 and start_server()


def test_a_long_run_opens_no_second_device():
    save_frame(80, 60)
    write("list", f"d.png\t-\t{os.devnull}\n" * 65)
    for _ in range(2):
        run("--list", "list")
    for server in servers():
        assert len(os.listdir(f"/proc/{server}/task")) <= 3


def test_zero_harms_no_call_under_way():
    start_server()
    with merge_under_way() as call:
        run(f"{WARM}=0")
        Path("late").write_bytes(Path("d.png").read_bytes())
        assert call.wait(60) == 0


@pytest.mark.parametrize("value", ["soon", "-1", "nan", "60s"])
def test_a_bad_time_is_a_usage_error(value):
    refused(SAMPLE[0], f"{WARM}={value}", naming=[WARM, value], status=2)
    refused(SAMPLE[0], env={"RGBD2PLY_KEEP_WARM": value}, naming="RGBD2PLY_KEEP_WARM", status=2)


def test_the_variable_starts_a_server_and_zero_ends_it_at_once(sockets):
    convert_a_frame(env={"RGBD2PLY_KEEP_WARM": 600})
    assert len(servers()) == 1
    assert run(f"{WARM}=0").said == ""
    assert not servers() and not os.listdir(sockets)


def test_an_idle_server_leaves_after_the_time_that_the_last_call_gave(sockets):
    convert_a_frame(f"{WARM}=600")
    convert_a_frame(f"{WARM}=0.2")
    wait_for(lambda: not servers())
    assert not os.listdir(sockets)


def test_the_server_holds_nothing_of_its_first_caller():
    reader, writer = os.pipe()
    terminal, line = pty.openpty()
    name = os.ttyname(line)
    # The first terminal that a session's leader opens becomes its controlling one.
    how = {"start_new_session": True, "preexec_fn": lambda: os.close(os.open(name, os.O_RDWR))}
    server = start_server(stdin=line, pass_fds=[writer], **how)
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    held = {os.path.realpath(link) for link in Path(f"/proc/{server}/fd").iterdir()}
    assert not [path for path in held if path == name or path.startswith(os.getcwd())]
    assert os.readlink(f"/proc/{server}/cwd") == "/" and os.getsid(server) == server
    for descriptor in reader, terminal, line:
        os.close(descriptor)


def test_another_build_device_or_driver_setting_gets_a_server_of_its_own():
    start_server()
    convert_a_frame(WARM, env={"UNRELATED": 1})
    assert len(servers()) == 1
    shutil.copy(BINARY, "copy")
    differences = [
        ((), {"executable": "./copy"}),
        (("--device", 0), {}),
        ((), {"preexec_fn": lambda: os.nice(1)}),
        ((), {"env": {"POCL_MAX_PTHREAD_COUNT": 1}}),
        ((), {"env": {"CUDA_DEVICE_MAX_CONNECTIONS": 2}}),
    ]
    for count, (options, how) in enumerate(differences, 2):
        convert_a_frame(WARM, *options, **how)
        assert len(servers()) == count
    run(f"{WARM}=0")
    assert not servers()


@pytest.mark.parametrize(
    "flaw", ["open to others", "a link", pytest.param("another's", marks=needs_root)]
)
def test_a_folder_that_is_not_private_gets_a_warning_and_no_socket(sockets, flaw):
    if flaw == "a link":
        os.mkdir("elsewhere", 0o700)
        sockets.symlink_to(os.path.abspath("elsewhere"))
    else:
        sockets.mkdir(0o700)
        sockets.chmod(0o750) if flaw == "open to others" else os.chown(sockets, NOBODY, NOBODY)
    done = run(SAMPLE[0], WARM)
    assert f"{sockets}: is not a folder of yours with mode 0700" in done.said
    for unasked in run(SAMPLE[0]), run(SAMPLE[0]):
        assert unasked.stdout == done.stdout and unasked.said.count("\n") == 1
    assert not servers() and not os.listdir(sockets)


@contextlib.contextmanager
def socket_in(folder, monkeypatch):
    """By a relative name, as an address is short."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as end, monkeypatch.context() as at:
        at.chdir(folder)
        end.settimeout(60)
        yield end


@contextlib.contextmanager
def as_another_user():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@needs_root
def test_the_server_answers_no_other_user(sockets, monkeypatch):
    server = start_server()
    (address,) = sockets.iterdir()
    assert sockets.stat().st_mode & 0o777 == 0o700
    sockets.chmod(0o711)
    address.chmod(0o777)
    with socket_in(sockets, monkeypatch) as end:
        with as_another_user():
            end.connect(address.name)
        assert end.recv(1) == b""
    sockets.chmod(0o700)
    assert start_server() == server


@needs_root
def test_a_call_tells_another_users_socket_nothing(sockets, monkeypatch):
    start_server()
    (address,) = sockets.iterdir()
    run(f"{WARM}=0")
    with socket_in(sockets, monkeypatch) as listener:
        listener.bind(address.name)
        with as_another_user():
            listener.listen()
        run(SAMPLE[0], WARM)
        with listener.accept()[0] as caller:
            assert caller.recv(1) == b""


def test_a_folder_too_long_for_an_address(monkeypatch):
    far = Path("x" * 200).resolve()
    far.mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(far))
    assert start_server() == start_server()


@pytest.mark.parametrize("mishap", ["socket removed", "ended", "killed", "stuck"])
def test_a_call_works_whatever_became_of_the_server(sockets, mishap):
    old = start_server()
    if mishap == "socket removed":
        shutil.rmtree(sockets)
    elif mishap == "stuck":
        os.kill(old, signal.SIGSTOP)
    else:
        os.kill(old, signal.SIGTERM if mishap == "ended" else signal.SIGKILL)
        wait_for(lambda: old not in servers())  # or it could end in the middle of the call
    convert_a_frame(WARM)
    wait_for(lambda: old not in servers())
    assert start_server() != old


def test_zero_ends_a_stuck_server_too():
    os.kill(start_server(), signal.SIGSTOP)
    run(f"{WARM}=0")
    assert not servers()


@contextlib.contextmanager
def merge_under_way():
    """It has added one frame, and waits for the second to be written to the FIFO `late`."""
    os.mkfifo("late")
    write("list", "d.png\nlate\n")
    write("poses", "0 0 0 0 0 0 1\n" * 2)
    write("out/all.ply", OLD_CLOUD)
    job = "--list", "list", "--merge", "--poses", "poses", "-o", "out/all.ply", "--json", "-j", 1
    with subprocess.Popen(command(*job, WARM), preexec_fn=hear_signals, **PIPES) as call:
        try:
            assert json.loads(call.stdout.readline())["status"] == "ok"
            yield call
        finally:
            call.kill()


def assert_nothing_was_written():
    assert os.listdir("out") == ["all.ply"] and Path("out/all.ply").read_text() == OLD_CLOUD


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_caller_that_is_ended_leaves_no_file_and_no_job(number):
    server = start_server()
    with merge_under_way() as call:
        call.send_signal(number)
        assert call.wait(60) == -number
    assert_nothing_was_written()
    assert start_server() == server
    convert_a_frame(f"{WARM}=0.1")
    wait_for(lambda: not servers())  # it stays for as long as it has a job


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_call_that_loses_its_server_fails_clearly(number):
    server = start_server()
    with merge_under_way() as call:
        os.kill(server, number)
        if number == signal.SIGSTOP:  # threads run on until one of them has taken the signal
            threads = list(Path(f"/proc/{server}/task").glob("*/status"))
            wait_for(lambda: all("State:\tT" in status.read_text() for status in threads))
        Path("late").write_bytes(Path("d.png").read_bytes())
        assert call.wait(60) == 1 and b"--keep-warm has ended or is stuck" in call.stderr.read()
    assert_nothing_was_written()
    wait_for(lambda: not servers())


def test_a_call_that_waits_holds_up_no_other():
    server = start_server()
    with merge_under_way() as call:
        assert start_server() == server
        Path("late").write_bytes(Path("d.png").read_bytes())
        assert call.wait(60) == 0
    assert len(read_ply("out/all.ply").points) == 2 * len(convert("d.png").points)


@pytest.mark.threaded
def test_calls_side_by_side_get_their_own_clouds_and_leave_one_server():
    def call(i):
        depth, _ = save_frame(40 + 7 * i, 30 + i, names=(f"d{i}.png", f"c{i}.png"), seed=i)
        cloud = convert(f"d{i}.png", f"c{i}.png", *KINECT, WARM)
        reference.assert_close(cloud.points, reference.points(depth))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(call, range(48)))
    wait_for(lambda: len(servers()) == 1)


@pytest.mark.plain_build
def test_a_thousand_calls_leak_nothing():
    server = Path(f"/proc/{start_server()}")
    save_frame(96, 80, names=("e.png", "f.png"))
    kinds = [
        ("d.png", "c.png"),
        ("e.png", *KINECT, "--normals"),
        ("d.png", "--voxel", 0.1),
        ("none.png",),
    ]

    def use(calls):
        for i in range(calls):
            job = kinds[i % len(kinds)]
            run(*job, WARM, "-o", os.devnull, status=int("none.png" in job))
        resident = int((server / "statm").read_text().split()[1]) * resource.getpagesize()
        return len(os.listdir(server / "fd")), len(os.listdir(server / "task")), resident

    descriptors, threads, resident = use(100)
    more_descriptors, more_threads, more_resident = use(1000)
    # The last call's connection and thread may not have closed yet.
    assert more_descriptors <= descriptors + 2 and more_threads <= threads + 2
    assert more_resident < resident + (4 << 20)
