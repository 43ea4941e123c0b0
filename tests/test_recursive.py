"""--recursive: every recording below some roots, as each would be converted by itself."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import bags
import reference
from images import has_reading, random_frame, save
from specimens import rows
from tiny import files
from tool import convert, peak_megabytes, read_ply, refused, reports, run, write

SPLIT, FLAT, BARE = ("depth/{}.png", "rgb/{}.png"), ("{}.depth.png", "{}.color.png"), ("{}.png",)


def record(folder, names=SPLIT, focal=50, count=3):
    """Returns each frame's points. Frame N stands N metres along x."""
    pinhole, points = (focal, focal, 31.5, 23.5), []
    for i in range(count):
        pair = random_frame(seed=focal + i)
        for name, pixels in zip(names, pair, strict=False):
            save(Path(folder, name.format(i)), pixels)
        points.append(reference.points(pair[0], pinhole))
    write(Path(folder, "intrinsics.txt"), rows([pinhole]))
    write(Path(folder, "traj.txt"), "".join(f"{i} 0 0 0 0 0 1\n" for i in range(count)))
    return points


def in_world(frames):
    return np.vstack([points + (i, 0, 0) for i, points in enumerate(frames)])


def found(*roots):
    """The output folders of a plan."""
    done = run("--recursive", *roots, "-o", "out", "--dry-run")
    outputs = [line.split("\t")[2] for line in done.stdout.decode().splitlines()]
    return sorted({os.path.relpath(Path(name).parent, "out") for name in outputs}), done.said


@pytest.fixture
def tree():
    places = {"a": SPLIT, "b/one take": FLAT, "b/v1.2/deep": BARE}
    return {name: record(f"t/{name}", places[name], 50 + 10 * i) for i, name in enumerate(places)}


@pytest.mark.threaded
@pytest.mark.parametrize("jobs", [1, 5])
def test_each_recording_has_its_own_camera_and_place(tree, jobs):
    bags.bag("t/b/scan.bag", bags.capture(2))
    bags.folder("t/ros2", bags.capture(2))
    done = run("--recursive", "t", "-o", "out", "-j", jobs)
    assert "13 frames of 5 recordings" in done.said and "warning" not in done.said
    for name, frames in tree.items():
        for i, points in enumerate(frames):
            reference.assert_close(read_ply(f"out/{name}/{i}.ply").points, points)
    assert (
        bags.clouds_in("out/b/scan") == bags.clouds_in("out/ros2") == bags.as_folder(bags.frames(2))
    )
    assert len(files("out")) == 13


def test_what_lies_in_and_around_recordings_is_no_recording():
    depth, color = random_frame()
    for name in "a", "a/second take", "only/child", "replica/results", "out/old", ".hidden":
        record(f"t/{name}")
    record("t/depth_only", BARE)
    record("t/guessed", ("z/{}.png", "pictures/{}.png"))
    for name in "a/label-filt", "a/instance", "guessed/conf":
        save(f"t/{name}/0.png", depth)
    save("t/docs/plot.png", color)
    Path("t/clouds").mkdir()
    np.save("t/clouds/0.npy", np.ones((99, 6), "f4"))
    Path("t/only/loop").symlink_to("..")
    Path("out").symlink_to("t/out")
    expected = ["a", "a/second take", "depth_only", "guessed", "only/child", "replica"]
    names, said = found("t")
    assert names == expected and "not taken" not in said

    for name in "a/gt", "labels/a":
        save(f"t/{name}/0.png", depth)
    names, said = found("t")
    assert names == expected and "not taken for recordings: 2, such as t/" in said


def test_real_recordings_are_all_found(data):
    names = "tum-fr1-rpy", "7scenes", "redwood", "bop", "iphone-stray", "record3d", "pcl"
    for name in names:
        alone = run(data / name, "--dry-run").stdout
        assert alone and run("--recursive", data / name, "--dry-run").stdout == alone, name


def test_roots(tree):
    assert found("t/a")[0] == ["."]
    assert found("t/a/", "t/b/v1.2/deep/..")[0] == ["a", "v1.2/deep"]
    assert found(bags.bag("x.bag", bags.capture(1)))[0] == ["x"]
    Path("empty").mkdir()
    assert "empty: no recording" in found("t/a", "empty")[1]
    refused("--recursive", "empty", "-o", "out", naming=["empty", "no recording"])
    refused("--recursive", "t", "typo", "-o", "out", naming=["typo", "no such"])
    refused("t", "-o", "out", naming="--recursive")


@pytest.mark.parametrize("options", [[], ["--merge"]])
def test_colliding_names_are_refused_before_any_work(tree, options):
    job = "-o", "out", *options, "--recursive"
    shutil.copytree("t/a", "u/a")
    refused(*job, "t/a", "u/a", naming=["t/a and u/a", "out/a"])
    bags.bag("t/z.bag", bags.capture(1))
    bags.mcap_file("t/z.mcap", bags.capture(1))
    refused(*job, "t", naming=["t/z.bag and t/z.mcap", "out/z"])


def test_masks_and_labels_are_each_recordings_own():
    expected = {}
    for number, name in enumerate(["a", "b"]):
        record(f"t/{name}", FLAT, count=2)
        mask = np.random.default_rng(number).integers(0, 2, (48, 64)).astype("u1")
        save(f"t/{name}/m/all.png", mask)
        for i in range(2):
            save(f"t/{name}/gt/{i}.png", np.full((48, 64), 10 * number + i, "u2"))
            count = (has_reading(random_frame(seed=50 + i)[0]) & (mask > 0)).sum()
            expected[f"{name}/{i}.ply"] = [10 * number + i] * count
    record("t/c")
    done = run("--recursive", "t", "-o", "out", "--mask", "m/all.png", "--labels", "gt", status=1)
    assert {name: list(read_ply(ply).labels) for name, ply in files("out").items()} == expected
    assert "t/c/m/all.png: no such file" in done.said and "warning" not in done.said


def test_containers_that_share_a_folder_do_not_share_labels():
    Path("t/alone").mkdir(parents=True)
    for label, (bag, folder) in enumerate([("x", "x"), ("y", "y"), ("alone/z", "alone")]):
        bags.bag(f"t/{bag}.bag", bags.capture(1))
        save(f"t/{folder}/gt/000000.png", np.full((48, 64), label, "u2"))
    run("--recursive", "t", "-o", "out", "--labels", "gt")
    for label, name in enumerate(["x", "y", "alone/z"]):
        assert set(read_ply(f"out/{name}/000000.ply").labels) == {label}


@pytest.mark.parametrize("options", ["", "--sample 50", "--merge"])
def test_shards_and_resumed_runs_give_the_same_tree(tree, options):
    job = "--recursive", "t", *options.split(), "-o"
    whole = len(reports(*job, "whole"))
    parts = [reports(*job, "parts", "--shard", f"{k}/3") for k in range(3)]
    assert [len(part) for part in parts] == [whole // 3] * 3 and files("parts") == files("whole")
    kept = os.stat(Path("parts", min(files("parts"))))
    os.truncate(Path("parts", max(files("parts"))), 300)
    run(*job, "parts", "--skip-existing")
    assert files("parts") == files("whole")
    assert os.stat(Path("parts", min(files("parts")))).st_ino == kept.st_ino


def test_a_merge_gives_a_file_for_each_recording_or_one_for_all(tree):
    run("--recursive", "t", "--merge", "-o", "out")
    assert sorted(files("out")) == [f"{name}.ply" for name in tree]
    for name, frames in tree.items():
        reference.assert_near(read_ply(f"out/{name}.ply").points, in_world(frames))
    run("--recursive", "t/a/", "--merge", "--format", "npy", "-o", "lone")
    assert list(files("lone")) == ["a.npy"]

    shutil.rmtree("t/b/v1.2")
    job = "--recursive", "t", "--merge", "-o", "all.ply"
    run(*job)
    expected = np.vstack([in_world(tree[name]) for name in ("a", "b/one take")])
    reference.assert_near(read_ply("all.ply").points, expected)
    assert "already there" in run(*job, "--skip-existing").said
    record("t/c")
    assert "made again" in run(*job, "--skip-existing").said
    assert len(read_ply("all.ply").points) == len(expected) + len(in_world(tree["a"]))


@pytest.mark.parametrize("options", [[], ["--track"]])
def test_each_recording_is_fused_as_it_is_alone(options):
    for name, z in ("near", 1000), ("far", 1500):
        save(f"t/{name}/depth/0.png", np.full((60, 80), z, "u2"))
    job = "--fuse", "--voxel", 0.05, *options
    for k in 0, 1:
        run("--recursive", "t", *job, "-o", "out", "--shard", f"{k}/2")
    for name, z in ("near", 1), ("far", 1.5):
        assert Path(f"out/{name}.ply").read_bytes() == run(f"t/{name}", *job).stdout
        assert abs(convert(f"t/{name}", *job).points[:, 2] - z).max() < 0.005


@pytest.mark.parametrize("options, good", [([], 9), (["--merge"], 3)])
def test_bad_recordings_do_not_stop_the_rest(tree, options, good):
    record("t/0 camera")
    write("t/0 camera/intrinsics.txt", "1 2 3 4 5\n")
    write("t/1 empty.bag", "")
    write("t/2 image/depth/0.png", "no image")
    done = run("--recursive", "t", *options, "-o", "out", "--json", status=1)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["status"] for line in lines] == ["error"] * 3 + ["ok"] * 9
    for line, name in zip(lines, ["t/0 camera", "t/1 empty.bag", "t/2 image"], strict=False):
        assert line["inputs"][0].startswith(name) and line["error"] in done.said
    assert len(files("out")) == good


def test_each_recording_without_a_camera_is_refused_once():
    for name in "a", "b":
        for i in range(2):
            save(f"t/{name}/{i}.png", random_frame()[0])
    record("t/c")
    first, second = run("--recursive", "t", "-o", "out", "-q", status=1).said.splitlines()
    assert "t/a" in first and "t/b" in second and "--focal" in first and "--focal" in second
    assert sorted(files("out")) == [f"c/{i}.ply" for i in range(3)]


def test_each_recording_gets_its_own_warnings():
    for name in "a", "b":
        record(f"t/{name}")
    run("--recursive", "t", "-o", "o")
    for file in files("o"):
        os.truncate(f"o/{file}", 99)
    said = run("--recursive", "t", "-o", "o", "--skip-existing").said
    first, second = (line for line in said.splitlines() if "warning" in line)
    assert "t/a: " in first and "t/b: " in second


@pytest.mark.plain_build
def test_finished_recordings_are_closed():
    bags.bag("scan.bag", bags.capture(1))
    for i in range(400):
        Path(f"t/{i // 20}").mkdir(parents=True, exist_ok=True)
        os.link("scan.bag", f"t/{i // 20}/{i}.bag")
    run("scan.bag", "-o", "warm")
    few, many = (peak_megabytes("--recursive", root, "-o", "out") for root in ("t/0", "t"))
    assert many < few + 8


@pytest.mark.parametrize(
    "arguments, why",
    [
        ("--recursive t", "name a folder"),
        ("--recursive t --fuse", "name a folder"),
        ("--recursive t -o x.ply", "many files"),
        ("--recursive t -o x.ply --fuse --track --shard 0/2", "--shard"),
        ("--recursive t -o o --view", "one cloud"),
        ("--recursive t -o o --track --save-poses p", "one recording"),
        ("--recursive t --info", "--dry-run"),
        ("--recursive --list l -o o", "choose one"),
        ("t -o o --seed 1", "needs --sample"),
        ("t -o o --sample 0", "from 1"),
        ("t -o o --sample 9 --mesh", "no mesh"),
        ("t -o o --sample 9 --organized", "grid"),
        ("t -o o --sample 9 --fuse", "no mesh"),
        ("t -o o --labels l --fuse", "no labels"),
        ("t -o o --labels l --format obj", "no labels"),
        ("t -o o --mask-id 1", "needs --mask"),
        ("t -o o --mask m --mask-id 1 --mask-min 2", "choose one"),
        ("t -o o --mask m --mask-id 1,,2", "whole numbers"),
        ("t -o o --crop 0,0,0,1,1,1,1", "six numbers"),
        ("t -o o --crop -1,-1,2,1,1,3", "along y"),
        ("t -o o --crop 0,nan,0,1,0,1", "along x"),
        ("t --save-poses p --crop 0,1,0,1,0,1", "not poses"),
    ],
)
def test_options_that_make_no_sense_together(arguments, why):
    Path("t").mkdir()
    refused(*arguments.split(), naming=why, status=2)


def test_a_recording_and_the_name_of_one_file():
    frames = record("r")
    refused("r", "--mesh", "-o", "dish.obj", naming="--fuse", status=2)
    run("r", "--frames", "1:2", "-o", "one.ply")
    reference.assert_close(read_ply("one.ply").points, frames[1])
    refused("r", "--frames", "1:3", "-o", "two.ply", naming="--fuse", status=2)
    assert "z up already" in run("r", "--merge", "--axes", "ros").said


@pytest.mark.parametrize("output", ["--preview t/b/images/0.png", "-o t/b/cloud.ply"])
def test_one_output_for_all_replaces_no_file_of_a_later_recording(output):
    record("t/a")
    record("t/b", ("depth/{}.png", "images/{}.png"))
    os.symlink("traj.txt", "t/b/cloud.ply")
    before = files("t")
    refused("--recursive", "t", "--merge", *output.split(), naming=output.split()[-1])
    assert files("t") == before


def test_metadata_claims_only_the_containers_that_it_lists():
    bags.folder("t/ros2", bags.capture(1))
    for name in "t/ros2/other.bag", "t/notes/a.bag", "t/notes/b.bag":
        Path(name).parent.mkdir(exist_ok=True)
        bags.bag(name, bags.capture(1))
    write("t/notes/metadata.yaml", "author: unknown\n")
    assert found("t")[0] == ["notes/a", "notes/b", "ros2", "ros2/other"]


@pytest.mark.parametrize("flaw", ["no depth", "output"])
def test_what_was_meant_as_a_recording_is_not_passed_over_in_silence(flaw):
    record("t/a")
    record("t/b", count=1)
    if flaw == "no depth":
        Path("t/b/depth/0.png").unlink()
    said = run("--recursive", "t", "-o", "t/b" if flaw == "output" else "out", "--dry-run").said
    assert "not taken for recordings: 1, such as t/b;" in said


def test_a_dead_link_fails_and_the_rest_is_converted():
    record("t/a")
    Path("t/b").symlink_to("unmounted")
    assert "t/b: " in run("--recursive", "t", "-o", "out", "-q", status=1).said
    assert len(files("out")) == 3


def test_a_compressed_container_fails_with_the_way_out():
    record("t/a")
    Path("t/z.mcap.zstd").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(99))
    assert "unzstd" in run("--recursive", "t", "-o", "out", "--dry-run", status=1).said


def test_arrays_of_two_widths_get_a_warning(tree):
    said = run("--recursive", "t", "-o", "out", "--format", "npy").said
    assert said.count("warning") == 1 and "out/b/v1.2/deep/0.npy has no colour" in said
