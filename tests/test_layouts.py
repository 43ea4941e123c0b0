"""The layout of all that a script reads: headers and records, JSON, plans, dumps and listings."""

import io
import os
import re
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from tool import read_ply, reports, run, write

WIDTH, HEIGHT = 80, 60
PIXELS = WIDTH * HEIGHT
WALL = np.full((HEIGHT, WIDTH), 2000, np.uint16)
FRAME = "r/0.depth.png", "r/0.color.png"
PRESETS = """kinect primesense redwood kinect2 tum tum-fr1 tum-fr2 tum-fr3 icl-nuim 7scenes replica
sun nyu nyu-raw"""


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    for number in range(3):
        images.save(f"r/{number}.depth.png", WALL)
        images.save(f"r/{number}.color.png", np.full((HEIGHT, WIDTH, 3), (51, 102, 255), "u1"))
    images.save("blind.png", 0 * WALL)


def ply_file(has_normals=False, is_organized=False):
    names = ["x", "y", "z"] + ["nx", "ny", "nz"] * has_normals
    lines = ["ply", "format binary_little_endian 1.0", "comment rgbd2ply"]
    lines += [f"obj_info num_cols {WIDTH}", f"obj_info num_rows {HEIGHT}"] * is_organized
    lines += [f"element vertex {PIXELS}", *(f"property float {name}" for name in names)]
    lines += [f"property uchar {name}" for name in ("red", "green", "blue")]
    return "\n".join([*lines, "end_header\n"]).encode(), bytes([51, 102, 255])


def pcd_file(has_normals=False, is_organized=False):
    names = ["x", "y", "z", *["normal_x", "normal_y", "normal_z"] * has_normals, "rgb"]
    width, height = (WIDTH, HEIGHT) if is_organized else (PIXELS, 1)
    lines = ["# .PCD v0.7 from rgbd2ply", "VERSION 0.7", f"FIELDS {' '.join(names)}"]
    lines += [key + value * len(names) for key, value in [("SIZE", " 4"), ("TYPE", " F")]]
    lines += ["COUNT" + " 1" * len(names), f"WIDTH {width}", f"HEIGHT {height}"]
    lines += ["VIEWPOINT 0 0 0 1 0 0 0", f"POINTS {PIXELS}", "DATA binary\n"]
    return "\n".join(lines).encode(), bytes([255, 102, 51, 0])


def npy_file(has_normals=False, is_organized=False):
    shape = (*(WALL.shape if is_organized else [PIXELS]), 9 if has_normals else 6)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return header.getvalue(), np.array([0.2, 0.4, 1], "<f4").tobytes()


# Each gives a file's header, and the bytes of colour that end each of its records.
LAYOUTS = {"ply": ply_file, "pcd": pcd_file, "npy": npy_file}


@pytest.mark.parametrize("suffix", LAYOUTS)
@pytest.mark.parametrize("options", [[], ["--normals", "--organized"]])
def test_clouds_have_their_header_and_records(suffix, options):
    header, color = LAYOUTS[suffix](bool(options), bool(options))
    content = run(*FRAME, "--format", suffix, *options).stdout
    content = re.sub(rb"(?<= rgbd2ply) .*", b"", content, count=1)  # the comment may say more
    assert content.startswith(header)
    rows = np.frombuffer(content[len(header) :], "u1").reshape(PIXELS, -1)
    assert rows[:, -len(color) :].tobytes() == color * PIXELS
    floats = rows[:, : -len(color)].copy().view("<f4")
    reference.assert_close(floats[:, :3], reference.points(WALL))
    assert np.allclose(floats[:, 3:], [0, 0, -1] if options else [], atol=1e-4)


def test_faces_follow_the_vertices():
    content = run(*FRAME, "--mesh").stdout
    faces = 2 * (WIDTH - 1) * (HEIGHT - 1)
    ending = f"blue\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    assert ending.encode() in content and len(read_ply(content).faces) == faces


def test_json_has_its_fields_in_order():
    run(*FRAME, "-o", "there.ply")
    lines = [
        f"{FRAME[0]}\t{FRAME[1]}\tnew.ply",
        f"{FRAME[0]}\t{FRAME[1]}\tthere.ply",
        "blind.png\t\tempty.ply",
        "absent.png\t\tfailed.ply",
    ]
    write("list.txt", "\n".join(lines))
    found = reports("--list", "list.txt", "--skip-existing", status=1)
    assert {tuple(line) for line in found} == {("inputs", "output", "points", "status", "error")}
    assert list(found[0].values()) == [list(FRAME), "new.ply", PIXELS, "ok", None]
    assert [line["status"] for line in found[1:]] == ["skipped", "empty", "error"]
    assert [line["points"] for line in found[1:]] == [0, 0, 0]
    assert "absent.png" in found[3]["error"]
    assert not Path("empty.ply").exists() and not Path("failed.ply").exists()


def test_a_recording_and_its_plan_name_the_same_files():
    plan = run("r", "--dry-run", "-o", "out", "--format", "pcd").stdout.decode()
    assert plan == "".join(f"r/{n}.depth.png\tr/{n}.color.png\tout/{n}.pcd\n" for n in range(3))
    run("r", "-o", "out", "--format", "pcd")
    assert sorted(os.listdir("out")) == ["0.pcd", "1.pcd", "2.pcd"]


def test_dumped_stages_have_their_names_and_shapes():
    run(*FRAME, "--normals", "--dump-stages", "s")
    shapes = {file.stem: np.load(file).shape[2:] for file in Path("s").glob("*.npy")}
    four = dict.fromkeys(["xyzw", "geometry", "rgba", "normals"], (4,))
    assert shapes == {"metres": (), "depth": (), "points8d": (8,), **four}
    assert images.load("s/color.png").shape == (HEIGHT, WIDTH, 3)


def test_listings_have_their_columns():
    cameras = run("--list-cameras").stdout.decode().splitlines()[1:]
    assert {line.split()[0] for line in cameras} >= set(PRESETS.split())
    assert re.match(r"0\t(cpu|gpu)\t[^\t]+\t[^\t]+", run("--list-devices").stdout.decode())
    assert re.fullmatch(r"rgbd2ply \d+\.\d+\.\d+(-dev)?\n", run("--version").stdout.decode())


def test_a_name_cannot_turn_a_messages_text_round():
    name = "gnp.\u202eply"
    os.symlink(FRAME[0], name)
    for job, status in [((name,), 0), ((f"absent{name}",), 1)]:
        said = run(*job, status=status).said
        assert "\u202e" not in said and r"gnp.\xe2\x80\xaeply" in said
    assert reports(name, "-o", "x.ply")[0]["inputs"] == [name]
