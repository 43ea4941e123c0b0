"""When the disk, the device, the cache or the user gets in the way, nothing is lost."""

import ctypes
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from images import save_frame
from tool import PIPES, ROOM, SAMPLE, command, fault, hear_signals, read_ply, refused, run, wait_for


def long_recording(count=300):
    Path("r").mkdir()
    for i in range(count):
        Path(f"r/{i}.png").symlink_to(SAMPLE[0])
    return "r", "-o", "o", "--stride", 2


def obey_permissions():
    """Takes from root its power to write anywhere: PR_CAPBSET_DROP, CAP_DAC_OVERRIDE."""
    if os.getuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


@pytest.mark.plain_build
@pytest.mark.parametrize("faults", ["full", "full tmpfile"])
def test_a_full_disk_keeps_the_old_file_and_stops_a_run(faults):
    run(*SAMPLE, "-o", "old.ply")
    old = Path("old.ply").read_bytes()
    refused(*SAMPLE, "-o", "old.ply", env=fault(faults), naming=["old.ply", "No space left"])
    refused(ROOM, "--merge", "-o", "old.ply", env=fault(faults, 1), naming="No space left")
    assert Path("old.ply").read_bytes() == old
    said = run(ROOM, "-o", "o", "-j", 1, env=fault(faults, 1), status=1).said
    assert said.count("No space left") == 1 and os.listdir("o") == ["frame-0.ply"]


def test_a_full_device_and_a_file_size_limit():
    refused(*SAMPLE, "-o", "/dev/full", naming="No space left")

    def confine():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

    refused(*SAMPLE, "-o", "x.ply", preexec_fn=confine, naming=["x.ply", "too large"])


@pytest.mark.plain_build
@pytest.mark.parametrize("after", [0, 1, 3])
@pytest.mark.parametrize(
    "call, naming",
    [("allocate", "CL_MEM_OBJECT_ALLOCATION_FAILURE"), ("launch", "CL_OUT_OF_RESOURCES")],
)
def test_a_failing_device_stops_the_run(call, naming, after):
    refused(ROOM, "--merge", "--normals", "-o", "x.ply", env=fault(call, after), naming=naming)


@pytest.mark.plain_build
@pytest.mark.parametrize("after, naming", [(0, "thread"), (1, "worker 1"), (2, "worker 2")])
def test_a_thread_that_cannot_start(after, naming):
    job = ROOM, "--merge", "--as-given", "-j", 3, "-o", "x.ply"
    refused(*job, env=fault("thread", after), naming=naming)


def test_a_read_only_folder_or_file():
    Path("o").mkdir(0o555)
    Path("x.ply").touch(0o444)
    refused(ROOM, "-o", "o", preexec_fn=obey_permissions, naming="Permission denied")
    refused(*SAMPLE, "-o", "x.ply", preexec_fn=obey_permissions, naming="Permission denied")


@pytest.mark.threaded
def test_a_vanishing_folder_stops_the_run_while_its_list_stays_open():
    with subprocess.Popen(
        command("--list", "-", "-o", "o", "--json"), text=True, **PIPES
    ) as server:
        print(SAMPLE[0], file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["status"] == "ok"
        shutil.rmtree("o")
        print(ROOM / "frame-1.depth.png", file=server.stdin, flush=True)
        assert server.wait(60) == 1
        assert "o/frame-1.ply" in server.stderr.read()


@pytest.mark.plain_build
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR2, signal.SIGKILL])
def test_after_a_signal_every_file_is_whole_and_the_job_can_be_finished(number):
    job = long_recording()
    expected = run(SAMPLE[0], "--stride", 2).stdout
    with subprocess.Popen(command(*job, "-j", 2), preexec_fn=hear_signals, **PIPES) as process:
        wait_for(Path("o/1.ply").exists)
        process.send_signal(number)
        assert process.wait(60) == -number
        assert number == signal.SIGKILL or b"stopped by a signal" in process.stderr.read()
    assert len(os.listdir("o")) < 300
    assert all(file.read_bytes() == expected for file in Path("o").iterdir())
    run(*job, "--skip-existing")
    assert len(os.listdir("o")) == 300
    shutil.rmtree("o")


@pytest.mark.plain_build
def test_a_signal_removes_a_named_temporary_file():
    run(*SAMPLE, "-o", "old.ply", "--stride", 8)
    old, environment = Path("old.ply").read_bytes(), {**os.environ, **fault("tmpfile stall")}
    with subprocess.Popen(command(*SAMPLE, "-o", "old.ply"), env=environment, **PIPES) as process:
        wait_for(lambda: len(os.listdir()) == 2)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert os.listdir() == ["old.ply"] and Path("old.ply").read_bytes() == old


@pytest.mark.parametrize("arguments", [SAMPLE, (ROOM, "--merge"), (ROOM, "-o", "o", "--json")])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert run("-q", *arguments, stdout=writer, status=-signal.SIGPIPE).said == ""
    os.close(writer)


def test_special_outputs_behave_as_with_cp():
    save_frame(80, 60)
    expected = run("d.png").stdout
    run("d.png", "-o", os.devnull)
    assert Path(os.devnull).is_char_device()
    Path("real.ply").touch(0o600)
    Path("link.ply").symlink_to("real.ply")
    run("d.png", "-o", "link.ply")
    assert Path("link.ply").is_symlink() and Path("real.ply").read_bytes() == expected
    assert Path("real.ply").stat().st_mode & 0o777 == 0o600
    os.mkfifo("fifo")
    with subprocess.Popen(command("d.png", "-q", "-o", "fifo")):
        assert Path("fifo").read_bytes() == expected
    assert Path("fifo").is_fifo()


@pytest.mark.plain_build
def test_two_runs_share_a_cold_cache_and_an_output_folder():
    job, environment = (
        long_recording(20),
        {**os.environ, "XDG_CACHE_HOME": os.path.abspath("cache")},
    )
    runs = [subprocess.Popen(command(*job, "-q"), env=environment) for _ in range(2)]
    assert [process.wait(120) for process in runs] == [0, 0]
    expected = run(SAMPLE[0], "--stride", 2).stdout
    assert [file.read_bytes() == expected for file in Path("o").iterdir()] == [True] * 20
    # Where there are several devices, the trial of the first is cached too.
    assert {file.suffix for file in Path("cache/rgbd2ply").iterdir()} == {".bin"}
    run(*job, env={"XDG_CACHE_HOME": os.path.abspath("alone")})
    assert sorted(os.listdir("cache/rgbd2ply")) == sorted(os.listdir("alone/rgbd2ply"))


@pytest.mark.plain_build
def test_a_damaged_cache_is_replaced():
    save_frame(80, 60)
    cache = {"XDG_CACHE_HOME": os.path.abspath("cache")}
    expected = run("d.png", env=cache).stdout
    file = max(Path("cache/rgbd2ply").iterdir(), key=lambda file: file.stat().st_size)
    whole = file.read_bytes()
    for damaged in [whole[: len(whole) // 2], whole[:-99] + bytes(99 * [7])]:
        file.write_bytes(damaged)
        assert run("d.png", env=cache).stdout == expected
        assert file.read_bytes() != damaged


@pytest.mark.plain_build
@pytest.mark.parametrize("cache", [None, "/proc/none"])
def test_no_home_and_no_writable_cache(cache):
    depth, _ = save_frame(80, 60, holes=0)
    done = run("d.png", env={"HOME": None, "XDG_CACHE_HOME": cache})
    assert len(read_ply(done.stdout).points) == depth.size
