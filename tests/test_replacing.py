"""An output replaces an empty file or one of its own kind, and never any other."""

import os
import random
import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import images
import tiny
import videos
from clouds import STYLES
from images import put, save
from specimens import CALIBRATIONS, CUBE, TRAJECTORIES
from test_guard import harmless
from tool import command, reports, run, write

FRAME = "r/depth/0.png", "r/rgb/0.png"
PREVIEW = "--preview-size", "16x16", "--preview"
STAGES = "metres.npy", "depth.npy", "xyzw.npy", "points8d.npy", "color.png"


def make_containers():
    _, depth, _ = tiny.frame(0)
    with closing(sqlite3.connect("p/a.db3")) as database:
        database.execute("CREATE TABLE messages(id INTEGER PRIMARY KEY, data BLOB)")
    put("p/a.bag", b"#ROSBAG V2.0\n" + depth.tobytes())
    put("p/a.mcap", b"\x89MCAP0\r\n" + depth.tobytes())
    videos.mkv("p/a.mkv", [("DEPTH", "b16g", *tiny.SIZE)], [(0, "DEPTH", depth.tobytes())])
    for name in "ab":
        tiny.sens(f"p/{name}.sens", tiny.frames(2))


def make_images():
    _, depth, color = tiny.frame(0)
    for suffix in "png", "jpg", "tiff", "ppm", "bmp":
        save(f"p/color.{suffix}", color)
    for suffix in "png", "tiff", "pgm":
        save(f"p/depth.{suffix}", depth)
    metres = (depth / 1000).astype("f4")
    put("p/depth.exr", images.exr({"Z": metres}))
    put("p/depth.raw", depth.tobytes())
    arrays = {"depth": metres, "doubles": depth / 1000, "stored": depth, "color": color}
    arrays |= {"stack": np.stack([metres] * 2), "channel": metres[..., None]}
    arrays |= {"K": np.eye(3, dtype="f4"), "K64": np.eye(3), "pose": np.eye(4, dtype="f4")}
    arrays |= {"poses": np.ones((9, 7), "f4"), "lens": np.ones((1, 5), "f4"), "t": np.ones(3, "f4")}
    arrays |= {"normals": color / 255, "path": np.ones((50, 6)), "Ks": np.ones((5, 3, 3), "f4")}
    arrays |= {"floats": (color / 255).astype("f4")}
    for name, array in arrays.items():
        np.save(f"p/{name}.npy", array)
    np.savez("p/calibration.npz", K=np.eye(3))


def make_texts():
    texts = {f"{name}.cal": text for name, (text, _, _) in CALIBRATIONS.items()}
    texts |= {"groundtruth.txt": TRAJECTORIES["tum"], "traj.log": TRAJECTORIES["log"]}
    texts |= {"t.cube": CUBE, "run.sh": "#!/bin/sh\nrgbd2ply r -o out\n", "blank.txt": "\n"}
    texts |= {"README.md": "# rgbd2ply notes\n\nScan slowly.\n", "job.txt": "rgbd2ply r -o out\n"}
    texts |= {"wood.txt": "plywood, 3 sheets\n", "walls.txt": "solid walls, no windows\n" * 9}
    texts |= {"versions.txt": "v 1.0 first scan\nv 1.1 with the table\n"}
    texts |= {"format.txt": "VERSION 0.7.2\nThe sensor's firmware.\n"}
    texts |= {"points.xyz": "0 0 1\n0 1 1\n", "glTF.txt": "glTF is for the web.\n"}
    for name, text in texts.items():
        write(f"p/{name}", text)


def make_precious_files():
    """Each is also there under a suffix that belies it. Returns their bytes by path."""
    Path("p").mkdir()
    make_containers()
    make_images()
    make_texts()
    for size in 1, 84, 134, 5000:
        put(f"p/{size}.bin", np.random.default_rng(size).bytes(size))
    suffixes = ["ply", "pcd", "npy", "obj", "glb", "stl", "png"]
    for i, (name, content) in enumerate(sorted(tiny.files("p").items())):
        put(f"p/{name}.{suffixes[i % len(suffixes)]}", content)
    return {f"p/{name}": content for name, content in sorted(tiny.files("p").items())}


def by_some_route(draw, victim, link):
    Path(link).parent.mkdir(parents=True, exist_ok=True)
    route = draw.choice([None, None, os.symlink, os.link])
    if route:
        route(os.path.abspath(victim), link)
    return link if route else victim


def aimed_command(draw, victim, place):
    """One output leads to the victim. Links and other outputs go into the folder `place`."""
    scenes = [
        ("r", "--merge"),
        ("r", "--fuse"),
        ("r", "--track", "--fuse"),
        ("p/b.sens", "--merge"),
    ]
    scene = *draw.choice(scenes), "--voxel", 0.1
    one = draw.choice([FRAME, scene, ("--recursive", "r", "--merge"), ("r", "--frames", "0:1")])
    kind = draw.choice(["-o", "-o", "glob", "--preview", "--save-poses", "dump", "list", "folder"])
    link = f"{place}/link" + draw.choice(["", ".png" if kind == "--preview" else ".ply"])
    if kind == "glob":
        return *scene[1:], "-o", victim, "p/b.sens"
    if kind == "-o":
        return *one, "-o", by_some_route(draw, victim, link)
    if kind == "--preview":
        return *one, *PREVIEW, by_some_route(draw, victim, link)
    if kind == "--save-poses":
        return (
            *draw.choice([("r",), (*scene, "-o", os.devnull)]),
            kind,
            by_some_route(draw, victim, link),
        )
    if kind == "list":
        line = "\t".join([*FRAME, by_some_route(draw, victim, link)])
        return "--list", draw.choice([write(f"{place}/list", line), "-"])
    Path(place).mkdir(parents=True)
    name = draw.choice(STAGES) if kind == "dump" else "0.ply"
    os.symlink(os.path.abspath(victim), f"{place}/{name}")
    if kind == "dump":
        return *FRAME, "-o", os.devnull, "--dump-stages", place
    return *draw.choice([(), ("--recursive",)]), "r", "-o", place


@pytest.mark.parametrize("seed", range(2))
def test_no_command_changes_any_other_file(seed):
    draw, precious = random.Random(seed), make_precious_files()
    tiny.record(2)
    inputs, damaged = tiny.files("r"), {}
    for number, victim in enumerate(precious):
        job = aimed_command(draw, victim, f"work/{number}")
        for option in ["--format", "ply"], ["--as-given"], ["--skip-existing"]:
            job += tuple(option) if draw.random() < 0.4 else ()
        lines = Path(f"work/{number}/list").read_bytes() if "--list" in job else b""
        done = subprocess.run(command(*job), input=lines, capture_output=True, timeout=300)
        if done.returncode not in (1, 2) or Path(victim).read_bytes() != precious[victim]:
            damaged[victim] = job
    assert damaged == {}
    assert {f"p/{name}": content for name, content in tiny.files("p").items()} == precious
    assert tiny.files("r") == inputs


def test_no_precious_file_is_taken_for_a_cloud():
    precious = make_precious_files()
    tiny.record(1)
    write("list", "".join(f"{FRAME[0]}\t\t{name}\n" for name in precious))
    found = reports("--list", "list", "--format", "ply", status=1)
    assert [line["output"] for line in found if line["status"] != "error"] == []
    assert all(Path(name).read_bytes() == content for name, content in precious.items())


def test_a_glob_after_an_output_option_costs_no_bag():
    bags = pytest.importorskip("bags")
    names = [bags.bag(name, bags.capture(2)) for name in ("a.bag", "b.bag")]
    job = "--track", "--fuse"
    harmless(*job, "-o", *names, naming="a.bag", status=2)
    harmless(*job, "--preview", *names, naming=".png", status=2)
    harmless(*job, "--format", "ply", "-o", *names, naming="is no cloud")
    harmless("--track", "--save-poses", *names, naming="a.bag: it is there already")


def cuts(content, most):
    """At every length up to `most`, and at a few beyond."""
    sizes = {*range(most), len(content) // 2, len(content) - 1, len(content)}
    return [content[:size] for size in sorted(sizes) if size <= len(content)]


def assert_all_are_replaced(contents, suffix, *options):
    names = [put(f"{i}.{suffix}", content) for i, content in enumerate(contents)]
    write("list", "".join("\t".join([*FRAME, f"{name}\n"]) for name in names))
    done = subprocess.run(command("--list", "list", *options), capture_output=True, timeout=300)
    new = run(*FRAME, "--format", suffix, *options).stdout
    kept = [
        len(old)
        for name, old in zip(names, contents, strict=True)
        if Path(name).read_bytes() != new
    ]
    assert kept == [] and done.returncode == 0


@pytest.mark.parametrize("style", STYLES, ids=" ".join)
def test_a_cloud_replaces_its_own_kind_cut_at_any_length(style):
    tiny.record(1)
    job = *style[1:], "--stride", 4
    old = run(*FRAME, "--format", style[0], *job, "--max-depth", 2).stdout
    assert_all_are_replaced(cuts(old, 140), style[0], *job)


def test_a_copy_of_a_grid_without_colour_is_still_a_cloud():
    tiny.record(1)
    old = run(FRAME[0], "--organized", "--format", "npy").stdout
    assert_all_are_replaced([old], "npy", "--stride", 4)


def test_a_cloud_replaces_one_of_another_format():
    tiny.record(1)
    olds = [run(*FRAME, "--stride", 4, "--format", *style).stdout for style in STYLES]
    assert_all_are_replaced(olds, "ply", "--stride", 4)


TRIANGLE = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0)
PCD_FIELDS = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\nPOINTS 1\n"
PLY_FIELDS = "element vertex 1\nproperty double x\nproperty double y\nproperty double z\n"
FOREIGN = {
    "ply": [
        f"ply\nformat ascii 1.0\ncomment VCGLIB generated\n{PLY_FIELDS}end_header\n0 0 1\n",
        f"ply\nformat ascii 1.0\n{PLY_FIELDS}end_header\n0 0 1\n".replace("\n", "\r\n"),
        f"ply\nformat binary_big_endian 1.0\n{PLY_FIELDS}end_header\n" + "\0" * 24,
    ],
    "pcd": [
        f"# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\n{PCD_FIELDS}DATA ascii\n0 0 1\n",
        f"VERSION .7\n{PCD_FIELDS}DATA binary\n" + "\0" * 12,
    ],
    "obj": [
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "# Blender 4.0\n# www.blender.org\nmtllib a.mtl\no Cube\nv -1.0 1.0 1.0\n",
        "####\r\n#\r\n# OBJ File\r\n\r\nvn 0 0 1\r\nv  .5 0 0\r\n",
    ],
    "glb": [struct.pack("<4sIII4s", b"glTF", 2, 48, 28, b"JSON") + b'{"asset":{"version":"2.0"}} '],
    "stl": [
        "solid a\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n   vertex 1 0 0\n"
        "   vertex 0 1 0\n  endloop\n endfacet\nendsolid a\n",
        b"Exported from a modeller".ljust(80, b"\0") + struct.pack("<I", 2) + 2 * TRIANGLE,
        b"solid, though binary".ljust(80) + struct.pack("<I", 1) + TRIANGLE,
    ],
}


@pytest.mark.parametrize("suffix", FOREIGN)
def test_another_programs_cloud_is_replaced_but_never_counts_as_done(suffix):
    tiny.record(1)
    job = "--stride", 4, *["--mesh"] * (suffix == "stl")
    olds = [old if isinstance(old, bytes) else old.encode() for old in FOREIGN[suffix]]
    for old in olds:
        name = put(f"x.{suffix}", old)
        harmless(*FRAME, *job, "-o", name, "--skip-existing", naming="another program")
    assert_all_are_replaced(olds, suffix, *job)


@pytest.mark.parametrize(
    "job, name, sizes",
    [
        ((*FRAME, *PREVIEW), "p.png", [0, 1, 33, 53, 54, -1, None]),
        (("r", "--save-poses"), "poses", [0, 1, 40, 72, -1, None]),
    ],
    ids=["preview", "poses"],
)
def test_a_preview_and_poses_replace_their_own_kind_whole_or_cut(job, name, sizes):
    tiny.record(2)
    run(*job, name)
    whole = Path(name).read_bytes()
    for size in sizes:
        run(*job, put(name, whole[:size]))
        assert Path(name).read_bytes() == whole


@pytest.mark.parametrize("size", [0, 60, 200])
def test_a_dump_replaces_an_earlier_one_with_any_file_cut(size):
    tiny.record(1)
    job = *FRAME, "-o", os.devnull, "--dump-stages", "s"
    run(*job)
    whole = tiny.files("s")
    for names in ["metres.npy"], whole.keys() - {"metres.npy"}:
        for name in names:
            put(f"s/{name}", whole[name][:size])
        run(*job)
        assert tiny.files("s") == whole


def test_no_kind_of_output_replaces_another():
    tiny.record(2)
    run(*FRAME, "-o", "cloud", *PREVIEW, "picture", "--dump-stages", "s")
    run("r", "--save-poses", "poses")
    owners = {"-o": "cloud", "--preview": "picture", "--save-poses": "poses"}
    for option, own in owners.items():
        for victim in sorted({*owners.values(), "s/depth.npy"} - {own}):
            os.symlink(victim, "link")
            job = "r", "--merge", "-o", os.devnull, option, "link"
            harmless(*job, naming="link: it is there already")
            os.remove("link")


@pytest.mark.parametrize("option", [("-o",), PREVIEW, ("--save-poses",)], ids=lambda o: o[-1])
def test_fifos_and_devices_are_written_through(option):
    tiny.record(2)
    job = "r", "--merge", "--stride", 4, "-o", "x.ply", *option
    run(*job, "file")
    os.mkfifo("fifo")
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as fifo:
        run(*job, "fifo")  # all of it fits the FIFO's buffer
        assert fifo.read() == Path("file").read_bytes()
    run(*job, os.devnull)
    assert Path("fifo").is_fifo() and Path(os.devnull).is_char_device()
