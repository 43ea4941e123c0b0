"""A run of several passes: what a later pass gets from the first, and outputs that go together."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from raycast import Box
from tool import PIPES, ROOM, SAMPLE, command, fault, refused, run, statuses, wait_for
from walks import CAMERA, record, save_frame, sense, stroll
from walks import ROOM as WALKED_ROOM

TRACKED = *CAMERA, "--track", "--fuse"
OUTPUTS = {"-o": "a.ply", "--preview": "a.png", "--save-poses": "a.txt"}


def lines_of(count):
    return [f"r/depth/{i}.png\tr/rgb/{i}.ppm\n".encode() for i in range(count)]


def decodes(said):
    """How often --profile says that a frame was read."""
    return int(next(row for row in said.splitlines() if "read and decode" in row).split()[4])


def test_a_pipe_and_a_file_give_the_same_scene_without_what_moves():
    for i, pose in enumerate(stroll(8, 0.5)):
        person = [Box((0.1 * i - 0.8, -0.2, 0.9), (0.1 * i - 0.4, 0.8, 1.1), (200, 40, 40))]
        save_frame(i, *sense(WALKED_ROOM + (person if i > 3 else []), pose, i))
    Path("list").write_bytes(b"".join(lines_of(8)))
    two = run("--list", "list", *TRACKED, "--profile")
    one = run("--list", "-", *TRACKED, "--profile", input=Path("list").read_bytes())
    assert (decodes(two.said), decodes(one.said)) == (16, 16)
    assert "on moving objects" in two.said and one.stdout == two.stdout


def test_a_plain_conversion_and_poses_alone_read_each_frame_once():
    record(stroll(3))
    assert decodes(run("r", *CAMERA, "-o", "o", "--profile").said) == 3
    assert decodes(run("r", *CAMERA, "--track", "--save-poses", "p", "--profile").said) == 3


def test_a_piped_list_is_answered_line_by_line_and_may_reuse_its_files():
    record(stroll(3))
    job = command("--list", "-", *TRACKED, "-o", "piped.ply", "--json")
    with subprocess.Popen(job, bufsize=0, **PIPES) as process:
        for i in range(3):
            Path("d.png").write_bytes(Path(f"r/depth/{i}.png").read_bytes())
            process.stdin.write(b"d.png\n")
            assert json.loads(process.stdout.readline())["status"] == "ok"
        process.stdin.close()
        assert process.wait() == 0
    Path("list").write_text("".join(f"r/depth/{i}.png\n" for i in range(3)))
    assert run("--list", "list", *TRACKED).stdout == Path("piped.ply").read_bytes()


def test_a_listed_fifo_is_read_once():
    record(stroll(3))
    Path("list").write_bytes(b"".join(lines_of(3)))
    expected = run("--list", "list", *TRACKED).stdout
    os.rename("r/rgb/1.ppm", "kept.ppm")
    os.mkfifo("r/rgb/1.ppm")
    with subprocess.Popen("cat kept.ppm >r/rgb/1.ppm", shell=True):
        assert run("--list", "list", *TRACKED).stdout == expected


def test_a_frame_that_changes_between_the_passes_fails():
    """The first answer comes in the second pass, and a full pipe holds that pass up."""
    record(stroll(6))
    job = command("r", *CAMERA, "--track", "--merge", "-o", "a.ply", "--json", "-j", 1)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(writer, b"\n" * 4096)
    with subprocess.Popen(job, stdout=writer, stderr=subprocess.PIPE) as process:
        os.close(writer)
        wait_for(lambda: has_begun_to_write(process))
        os.replace("r/depth/0.png", "r/depth/5.png")
        with open(reader, "rb") as answers:
            last = json.loads(answers.read().splitlines()[-1])
    assert process.returncode == 1 and "changed after it was tracked" in last["error"]


def has_begun_to_write(process):
    """The merge is open from the start, and gets bytes only in the second pass."""
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            is_here = Path(os.readlink(link)).parent == Path.cwd()
            if is_here and link.is_file() and link.stat().st_size > 0:
                return True
    return False


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "source, exists",
    [((ROOM, "--merge"), True), ((ROOM, "--merge"), False), ((*SAMPLE, "--track"), True)],
)
def test_the_cloud_the_preview_and_the_poses_are_replaced_together(source, exists):
    outputs = [word for pair in OUTPUTS.items() for word in pair]
    job = *source, "--stride", 4, "--preview-size", "80x60", *outputs
    if exists:
        run(*job, "--axes", "opengl", "--preview-size", "64x48")
        Path("a.txt").write_text(Path("a.txt").read_text() + "9 0 0 0 0 0 0 1\n")
    old = contents()
    for call, after in ("link", 2), ("rename", 1), ("rename tmpfile", 2):
        refused(*job, env=fault(call, after), naming="cannot write it")
        assert contents() == old
    run(*job)
    new = contents()
    assert set(new) == set(OUTPUTS.values()) and all(new[name] != old.get(name) for name in new)


@pytest.mark.plain_build
def test_an_old_file_that_cannot_be_put_back_is_kept_and_named():
    job = ROOM, "--merge", "--stride", 4, "-o", "a.ply", "--save-poses", "a.txt"
    run(*job, "--frames", ":2")
    old = Path("a.txt").read_bytes()
    said = run(*job, env=fault("rename always", 1), status=1).said
    assert Path(said.split("the old a.txt is kept as ")[1].strip()).read_bytes() == old


def test_a_lone_frame_is_not_reported_as_written_before_it_is():
    job = *SAMPLE, "--stride", 4, "--track", "-o", "a.ply", "--save-poses"
    assert statuses(*job, "/dev/full", status=1) == ["error"] and not contents()
    assert statuses(*job, "a.txt") == ["ok"] and set(contents()) == {"a.ply", "a.txt"}


@pytest.mark.plain_build
def test_errors_of_the_first_pass_are_told_once_even_if_it_stops():
    record(stroll(3))
    Path("r/depth/0.png").write_bytes(Path("r/depth/0.png").read_bytes()[:999])
    job = "r", *TRACKED, "-o", "a.ply", "--json", "-j", 1
    done = run(*job, status=1)
    assert done.said.count("0.png") == 1 and len(done.stdout.splitlines()) == 3
    done = run(*job, env=fault("launch always", 12), status=1)
    assert done.said.count("0.png") == 1 and json.loads(done.stdout)["status"] == "error"
