"""Runs the binary as a user would, and reads what it writes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("RGBD2PLY_BUILD", "build")
BINARY = BUILD / "rgbd2ply"
ROOM = ROOT / "samples" / "room"
SAMPLE = (ROOM / "frame-0.depth.png", ROOM / "frame-0.color.png")
DATA = Path(os.environ["RGBD2PLY_DATA"]).resolve() if os.environ.get("RGBD2PLY_DATA") else None
DEVICE = os.environ.get("RGBD2PLY_DEVICE", "auto")
KINECT = ("--camera", "kinect")  # for frames of sizes that identify no sensor
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


# The environment in which the current test's calls share a warm device, if they may. conftest.py
# sets it.
sharing = None


def prepare_environment():
    # A call opens the device itself, unless run() lets it share one. The user's processes stay.
    os.environ["RGBD2PLY_KEEP_WARM"] = "0"
    os.environ["XDG_RUNTIME_DIR"] = str(ROOT / "build")
    os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "test-cache")
    os.environ["POCL_SIGFPE_HANDLER"] = "0"  # it would hide a division by zero on the host
    # ASan guesses the bounds of a driver's thread-local storage, and its leak check crashes if the
    # guess is wrong.
    os.environ["ASAN_OPTIONS"] = (
        "exitcode=66:protect_shadow_gap=0:use_sigaltstack=0:intercept_tls_get_addr=0"
    )
    os.environ["UBSAN_OPTIONS"] = "exitcode=66:print_stacktrace=1"
    os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/drivers.lsan:print_suppressions=0"
    os.environ["TSAN_OPTIONS"] = f"suppressions={ROOT}/tests/drivers.tsan:exitcode=66"


def command(*arguments):
    return [BINARY, "--device", DEVICE, *(a if isinstance(a, bytes) else str(a) for a in arguments)]


def run(*arguments, status=0, env=None, **how):
    """The finished process; `said` is its standard error as text. `status` may be a tuple."""
    if "input" not in how:
        how.setdefault("stdin", subprocess.DEVNULL)
    how.setdefault("stdout", subprocess.PIPE)
    # Opening the device is most of a small call's time. Faults and limits must reach the driver.
    if env is None and "preexec_fn" not in how:
        env = sharing
    environment = {k: str(v) for k, v in {**os.environ, **(env or {})}.items() if v is not None}
    done = subprocess.run(
        command(*arguments), stderr=subprocess.PIPE, env=environment, timeout=300, **how
    )
    done.said = done.stderr.decode()
    assert done.returncode in np.ravel(status), done.said
    return done


def refused(*arguments, naming, status=1, **how):
    """The run fails with one line that holds each of `naming`, and writes nothing."""
    before = set(Path().rglob("*"))
    done = run("-q", *arguments, status=status, **how)
    assert done.said.count("\n") == 1 and not done.stdout, done.said
    for words in [naming] if isinstance(naming, str) else naming:
        assert words in done.said, done.said
    assert set(Path().rglob("*")) == before


def peak_megabytes(*arguments, lines=b""):
    """Measured under a small parent, since a child starts with its parent's peak."""
    probe = (
        "import resource as r, subprocess as s, sys;"
        "s.run(sys.argv[1:], stdout=s.DEVNULL, check=1);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    job = [sys.executable, "-c", probe, *command("-q", "-j", 2, *arguments)]
    return int(subprocess.check_output(job, input=lines)) / 1024


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def hear_signals():
    """A shell that starts the tests in the background has them ignore SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def device_name():
    listing = subprocess.run(
        command(*SAMPLE, "-v", "-o", os.devnull), capture_output=True, text=True
    )
    return listing.stderr.rpartition("device ")[2].strip()


def fault(name, after=0):
    """The environment in which faults.c makes a call fail."""
    return {"LD_PRELOAD": str(BUILD / "faults.so"), "FAULT": name, "FAULT_AFTER": str(after)}


def reports(*arguments, **how):
    return [json.loads(line) for line in run(*arguments, "--json", **how).stdout.splitlines()]


def described(*arguments):
    """What --info finds. It opens no device, so it is quick."""
    return reports(*arguments, "--info")[0]


def statuses(*arguments, **how):
    return [line["status"] for line in reports(*arguments, **how)]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return path


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@dataclass
class Cloud:
    points: np.ndarray
    colors: np.ndarray | None
    normals: np.ndarray | None
    faces: np.ndarray | None
    labels: np.ndarray | None


def read_ply(source):
    """From a path or from bytes. The file must be exactly as long as its header says."""
    content = source if isinstance(source, bytes) else Path(source).read_bytes()
    header, body = content.split(b"end_header\n", 1)
    text = header.decode("ascii")
    counts = {name: int(count) for name, count in re.findall(r"element (\w+) (\d+)", text)}
    kinds = {"float": "<f4", "uchar": "u1", "uint": "<u4"}
    record = np.dtype(
        [(n, kinds[k]) for k, n in re.findall(r"property (float|uchar|uint) (\w+)", text)]
    )
    count, face_count = counts["vertex"], counts.get("face", 0)
    if "format ascii" in text:
        lines = body.decode().splitlines()
        assert len(lines) == count + face_count
        vertices = np.array([tuple(map(float, line.split())) for line in lines[:count]], record)
        faces = np.array([line.split()[1:] for line in lines[count:]], int)
    else:
        assert len(body) == count * record.itemsize + face_count * 13
        vertices = np.frombuffer(body, record, count)
        rows = np.frombuffer(body[count * record.itemsize :], [("n", "u1"), ("at", "<i4", 3)])
        assert (rows["n"] == 3).all()
        faces = rows["at"]

    def columns(*names):
        return np.stack([vertices[n] for n in names], -1) if names[0] in record.names else None

    return Cloud(
        columns("x", "y", "z"),
        columns("red", "green", "blue"),
        columns("nx", "ny", "nz"),
        faces if "face" in counts else None,
        vertices["label"] if "label" in record.names else None,
    )


def meshlab_read(path, *attributes):
    """What MeshLab makes of a file."""
    need("meshlabserver")
    display = ["xvfb-run", "-a", "-n", str(100 + os.getpid() % 500)]
    server = ["meshlabserver", "-i", path, "-o", "meshlab.ply", "-m", *attributes]
    subprocess.run([*display, *server], check=True, capture_output=True)
    return read_ply("meshlab.ply")


def records(content):
    """A PLY less its comment line, which tells the options."""
    return re.sub(rb"comment .*\n", b"", content, count=1)


def convert(*arguments, **how):
    return read_ply(run(*arguments, **how).stdout)


def grid(*arguments):
    """The cloud as an (h, w, c) array with NaN for missing points."""
    run(*arguments, "--organized", "-o", "grid.npy")
    return np.load("grid.npy")


def listed(numbers):
    return ",".join(repr(float(number)) for number in np.ravel(numbers))
