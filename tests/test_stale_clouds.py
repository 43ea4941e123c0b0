"""In a recording's output folder, no old cloud passes for a new one."""

import os
import re
import shutil
from pathlib import Path

import pytest

import reference
import tiny
from clouds import STYLES, read_cloud
from images import save
from test_guard import harmless
from tool import read_ply, run, statuses, write

OTHER = "another recording"


@pytest.mark.parametrize("style", [*STYLES[:6], STYLES[-1]], ids=" ".join)
def test_a_frame_that_became_blind_or_unposed_gets_an_empty_cloud(style):
    tiny.record(3)
    job = "r", "--poses", "r/pose", "-o", "o", "--format", *style
    run(*job)
    whole = tiny.files("o")
    save("r/depth/1.png", tiny.BLANK)
    os.remove("r/pose/2.txt")
    assert statuses(*job, status=1) == ["ok", "empty", "skipped"]
    assert [len(read_cloud(f"o/{name}").points) > 0 for name in sorted(whole)] == [
        True,
        False,
        False,
    ]
    tiny.record(3)
    run(*job, "--skip-existing")
    assert tiny.files("o") == whole


@pytest.mark.parametrize(
    "job",
    [
        "r",
        "r --skip-existing",
        "r --organized",
        "r --sample 9",
        "r --voxel 0.1",
        "--list l",
        "--recursive r",
    ],
)
def test_a_blind_frame_is_no_failure_and_leaves_no_old_point(job):
    tiny.record(2)
    write("l", "r/depth/0.png\nr/depth/1.png\n")
    run(*job.split(), "-o", "o")
    save("r/depth/1.png", tiny.BLANK)
    assert statuses(*job.split(), "-o", "o")[1] == "empty" and len(read_ply("o/1.ply").points) == 0


def test_a_frame_that_the_tracker_now_loses_gets_an_empty_cloud():
    tiny.record(3)
    job = "r", "--track", "-o", "o", "--skip-existing"
    run(*job)
    save("r/depth/2.png", tiny.BLANK + 400)
    run(*job, status=1)
    assert len(read_ply("o/2.ply").points) == 0 < len(read_ply("o/1.ply").points)


def test_a_frame_that_lost_its_colour_loses_it_in_the_cloud_too():
    tiny.record(3)
    run("r", "-o", "o")
    os.remove("r/rgb/1.png")
    assert statuses("r", "-o", "o", "--skip-existing") == ["skipped", "ok", "skipped"]
    colors = read_ply("o/1.ply").colors
    assert colors is None or (colors == 128).all()


def test_an_old_cloud_that_must_stay_is_named_with_status_1():
    tiny.record(2)
    run("r", "-o", "o")
    save("r/depth/1.png", tiny.BLANK)
    for job in ["r/depth/1.png"], ["r", "--merge", "--max-depth", 0.1]:
        harmless(*job, "-o", "o/1.ply", "-q", naming="the old o/1.ply still stands")
    os.truncate("r/depth/1.png", 60)
    for resume in [], ["--skip-existing"]:
        harmless("r", "-o", "o", "-q", *resume, naming="the old o/1.ply still stands")


@pytest.mark.parametrize("style", STYLES[:6], ids=" ".join)
def test_another_recording_that_would_replace_only_some_clouds_is_refused(style):
    if style[0] == "npy" and not tiny.has_extended_attributes():
        pytest.skip("this file system has no extended attributes")
    tiny.record(4, "long")
    tiny.record(2, "short", first=4)
    run("long", "-o", "o", "--format", *style)
    harmless("short", "-o", "o", "--format", *style, naming=OTHER)


@pytest.mark.parametrize(
    "job",
    [
        "short --skip-existing",
        "short --as-given",
        "short/depth short/rgb",
        "--recursive short",
        "equal --frames :2",
        "equal --shard 1/2",
    ],
)
def test_no_option_lets_two_recordings_mix(job):
    tiny.record(4, "long")
    tiny.record(2, "short", first=4)
    tiny.record(4, "equal", first=4)
    run("long", "-o", "o")
    harmless(*job.split(), "-o", "o", naming=OTHER)


def test_two_containers_do_not_mix():
    run(tiny.sens("long.sens", tiny.frames(4)), "-o", "o")
    harmless(tiny.sens("short.sens", tiny.frames(2, first=4)), "-o", "o", naming=OTHER)


def test_a_recording_of_which_only_some_names_are_taken_does_not_mix():
    tiny.record(4, "early")
    tiny.record(6, "late", first=4)
    for file in Path("late").glob("*/[01].*"):
        file.unlink()
    run("early", "-o", "o")
    harmless("late", "-o", "o", naming=OTHER)


def test_recordings_whose_frames_are_named_by_words_do_not_mix():
    for folder, names, first in ("long", "abcd", 0), ("short", "ab", 4):
        for i, name in enumerate(names):
            save(f"{folder}/depth/{name}.png", tiny.frame(first + i)[1])
    run("long", "-o", "o")
    harmless("short", "-o", "o", naming=OTHER)


def test_clouds_that_do_not_name_their_images_do_not_mix_either():
    tiny.record(4, "long")
    tiny.record(2, "short", first=4)
    run("long", "-o", "o")
    for file in Path("o").iterdir():
        file.write_bytes(re.sub(rb" depth=\w+", b"", file.read_bytes(), count=1))
    harmless("short", "-o", "o", naming=OTHER)
    run("long", "-o", "o", "--frames", ":2")


def test_another_recording_may_replace_all_clouds_or_none():
    tiny.record(2, "short")
    tiny.record(3, "long", first=4)
    run("short", "-o", "o")
    write("o/notes.txt", "precious")
    run("long", "-o", "o")
    run("short", "-o", "o", "--format", "pcd")
    run("long", "-o", "fresh")
    assert tiny.files("fresh").items() <= tiny.files("o").items() and len(os.listdir("o")) == 6


def test_one_recording_may_fill_and_refill_its_folder_in_any_parts():
    tiny.record(4)
    for part in "--shard 1/2", "--frames 1:3", "--shard 0/2", "", "--frames :1 --max-depth 2":
        run("r", "-o", "o", *part.split())
    save("r/depth/2.png", tiny.frame(9)[1])
    assert statuses("r", "-o", "o", "--frames", "2:3") == ["ok"]
    save("r/depth/3.png", tiny.frame(8)[1])
    assert statuses("r", "-o", "o", "--skip-existing") == ["ok", "skipped", "skipped", "ok"]


def test_lists_and_single_frames_may_share_any_folder():
    tiny.record(4, "long")
    frames = tiny.record(2, "short", first=4)
    run("long", "-o", "o")
    run("short/depth/0.png", "-o", "o/0.ply")
    run("--list", write("list", "short/depth/1.png\n"), "-o", "o")
    for i, (_, depth, _) in enumerate(frames):
        reference.assert_close(read_ply(f"o/{i}.ply").points, reference.points(depth))


@pytest.mark.parametrize("style", [("ply",), ("npy",), ("glb",)], ids=" ".join)
def test_no_byte_depends_on_a_path_or_a_time_and_no_side_file_appears(style):
    tiny.record(2)
    write("r/camera.txt", "70 0 39.5\n0 70 29.5\n0 0 1\n")
    moved = shutil.copytree("r", Path("far/away/take 2").absolute())
    for file in moved.rglob("*.*"):
        os.utime(file, (1e9, 1e9))
    inputs, suffix = set(tiny.files()), style[0]
    for source, output in ("r", "a"), (moved, "b"):
        job = source, "--poses", f"{source}/pose", "--format", *style
        run(*job, "-o", output)
        run(*job, "--merge", "-o", f"{output}/all.{suffix}")
    assert tiny.files("a") == tiny.files("b")
    names = {f"{output}/{name}.{suffix}" for output in "ab" for name in ("0", "1", "all")}
    assert set(tiny.files()) - inputs == names
