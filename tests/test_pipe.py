"""A list on a pipe, as a robot keeps it open for weeks."""

import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import bags
import reference
from images import save, save_frame
from specimens import rows
from test_guard import harmless
from tool import (
    KINECT,
    PIPES,
    command,
    peak_megabytes,
    read_ply,
    refused,
    reports,
    run,
    statuses,
    write,
)

LIST = "--list", "-", "--focal", 59.5


@contextlib.contextmanager
def server(*options, status=0, env=None):
    """Yields a function that sends one line and waits for its answer."""
    job = command(*LIST, "--json", *options)
    with subprocess.Popen(job, **PIPES, text=True, env={**os.environ, **(env or {})}) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        ask.hear = process.stderr.readline
        yield ask
        process.communicate()
    assert process.returncode == status


def assert_holds(path, depth):
    reference.assert_close(read_ply(path).points, reference.points(depth))


@pytest.mark.threaded
@pytest.mark.parametrize("output, column", [("o/d.ply", ""), ("latest.ply", "\t\tlatest.ply")])
def test_each_line_is_answered_and_a_name_may_repeat_even_after_a_failure(output, column):
    with server("-o", "o", "-j", 3, status=1) as ask:
        assert ask(f"d.png{column}")["status"] == "error"
        for seed in range(3):
            depth, _ = save_frame(seed=seed)
            answer = ask(f"d.png{column}")
            assert (answer["status"], answer["output"]) == ("ok", output)
            assert_holds(output, depth)


@pytest.mark.threaded
def test_the_last_line_wins_though_an_earlier_frame_is_slower():
    save_frame(2000, 1500, names=("slow.png", "c.png"))
    depth, _ = save_frame()
    lines = b"slow.png\t\tlatest.ply\nd.png\t\t./latest.ply\n"
    job = "--list", "-", *KINECT
    assert run(*job, "-j", 4, input=lines * 2).said.count("the last line wins") == 1
    assert_holds("latest.ply", depth)
    os.remove("latest.ply")
    again = lines + b"d.png\t\tlatest.ply\n"
    assert statuses(*job, "-j", 4, "--skip-existing", input=again) == ["ok", "ok", "skipped"]
    assert_holds("latest.ply", depth)


def test_two_inputs_of_one_name_and_a_list_in_a_file_still_may_not_share_an_output():
    depth, _ = save_frame(names=("a/0.png", "c.png"))
    save_frame(names=("b/0.png", "c.png"), seed=1)
    assert statuses(*LIST, "-o", "o", input=b"a/0.png\nb/0.png\n", status=1) == ["ok", "error"]
    assert_holds("o/0.ply", depth)
    refused(*LIST[2:], "--list", write("list", "a/0.png\t\tx.ply\n" * 2), naming="x.ply")


def test_a_fourth_column_gives_the_mask():
    depth, _ = save_frame()
    ids = np.random.default_rng(1).integers(0, 4, (2, *depth.shape)).astype(np.uint8)
    save("own.png", ids[0])
    save("common.png", ids[1])
    lines = b"d.png\t\t0.ply\town.png\nd.png - 1.ply\n"
    run(*LIST, "--mask", "common.png", "--mask-id", 2, input=lines)
    for i in 0, 1:
        assert_holds(f"{i}.ply", depth * (ids[i] == 2))
    first, second = reports(*LIST, "--mask-min", 3, input=lines, status=1)
    assert first["status"] == "ok" and "no mask" in second["error"]
    assert_holds("0.ply", depth * (ids[0] == 3))
    assert run(*LIST, "--dry-run", input=lines).stdout.startswith(lines.splitlines(True)[0])

    save("own.png", 0 * ids[0])
    assert statuses(*LIST, input=lines) == ["empty", "ok"] and len(read_ply("0.ply").points) == 0
    np.save("m.npy", np.ones((48, 6), "f4"))  # it would pass for a cloud
    harmless("--list", write("list", "d.png\t\tm.npy\tm.npy\n"), naming="also an input")


def test_a_wait_for_the_end_is_told_before_it_begins():
    save_frame()
    for options, cause in [
        (["--poses", write("two.txt", rows(np.eye(4)) * 2), "-o", "o"], "poses with times"),
        (["--track", "--merge", "--skip-existing", "-o", "m.ply"], "--skip-existing"),
    ]:
        with subprocess.Popen(command(*LIST, *options), **PIPES, text=True) as process:
            line = process.stderr.readline()
            process.kill()
        assert "until the list ends" in line and cause in line


def test_a_frame_without_a_pose_is_told_at_once():
    save_frame(names=("1700000009.5.png", "c.png"))
    poses = write("poses", "1700000000.0 0 0 0 0 0 0 1\n1700000000.1 0 0 0 0 0 0 1\n")
    with server("--poses", poses, "-o", "o", status=1) as ask:
        assert ask("1700000009.5.png")["status"] == "skipped"
        assert "no finite pose" in ask.hear()


@pytest.mark.plain_build
def test_it_survives_a_deleted_cache():
    depth, _ = save_frame()
    np.save("metres.npy", reference.metres(depth).astype("f4"))
    with server(env={"XDG_CACHE_HOME": os.path.abspath("cache")}) as ask:
        for name in "d.png", "metres.npy":  # the second needs kernels of its own
            assert ask(f"{name}\t\tx.ply")["status"] == "ok"
            assert_holds("x.ply", depth)
            shutil.rmtree("cache")


def test_no_answer_or_message_is_lost_in_pipes_that_do_not_block():
    """A good frame comes first, since an error that all frames share is said only once."""
    save_frame()
    ends = [os.pipe() for _ in range(2)]
    for _, end in ends:
        fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, 4096)
        os.set_blocking(end, False)
    (source, to_source), (answers, to_answers) = ends
    os.set_blocking(source, False)
    job = command(*LIST, "-o", "o", "--json")
    with subprocess.Popen(job, stdin=source, stdout=to_answers, stderr=to_answers) as process:
        os.close(source)
        os.close(to_answers)
        os.write(to_source, b"d.png\n" + b"absent.png\n" * 300)
        os.close(to_source)
        with open(answers) as pipe:
            lines = [pipe.readline()]
            time.sleep(0.2)  # the pipe fills
            lines += pipe.readlines()
    assert process.returncode == 1
    assert sum(line.startswith("{") for line in lines) == 301
    assert sum(line.startswith("rgbd2ply: absent.png") for line in lines) == 300


@pytest.mark.plain_build
def test_memory_is_flat_over_a_million_lines():
    """Each has names of its own. They are only planned, as a million files would take minutes."""

    def peak(count):
        lines = "".join(f"far/{i}.depth.png\tc{i}.png\t\tm{i}.png\n" for i in range(count))
        return peak_megabytes(*LIST, "-o", "o", "--dry-run", lines=lines.encode())

    assert peak(1_000_000) < peak(5000) + 8


@pytest.mark.plain_build
def test_memory_is_flat_while_frames_replace_one_array():
    save_frame(4, 4)
    folder = Path("/".join(["far" * 80] * 12))
    folder.mkdir(parents=True)
    for i in range(5000):
        shutil.copy("d.png", folder / f"{i}.png")

    def peak(cycle):
        lines = "".join(f"{folder}/{i % cycle}.png\t\tlatest.npy\n" for i in range(5000))
        return peak_megabytes(*LIST, lines=lines.encode())

    run("d.png", *LIST[2:], "-o", "latest.npy")  # so that neither run compiles kernels
    assert peak(5000) < peak(1) + 6


def test_a_mistyped_folder_does_not_take_the_name_from_the_corrected_line():
    depth, _ = save_frame()
    with server("-o", "o", status=1) as ask:
        assert [ask(line)["status"] for line in ("typo/d.png", "d.png")] == ["error", "ok"]
    assert_holds("o/d.ply", depth)


def test_a_cloud_that_a_later_line_replaces_is_not_called_stale():
    save_frame()
    lines = b"d.png\t\tl.ply\nabsent.png\t\tl.ply\nd.png\t\tl.ply\n"
    assert "old clouds" not in run(*LIST, input=lines, status=1).said


def replace_bag(depth):
    bags.bag("new.bag", [bags.image(bags.DEPTH, bags.stamp(0), depth, "16UC1")])
    os.replace("new.bag", "snap.bag")


@pytest.mark.threaded
def test_a_container_is_read_anew_when_it_has_changed_or_was_long_unused():
    line = f"snap.bag#{bags.DEPTH}/000000\t\tlatest.ply"
    save("tiny.png", np.full((1, 1), 1000, "u2"))
    with server("-q") as ask:
        for seed, pause in enumerate([0, 0, 4200]):  # twice as many lines as are remembered
            for _ in range(pause):
                ask(f"tiny.png\t\t{os.devnull}")
            depth, _ = save_frame(seed=seed)
            replace_bag(depth)
            assert ask(line)["status"] == "ok"
            assert_holds("latest.ply", depth)
