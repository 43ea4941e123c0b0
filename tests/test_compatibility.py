"""What scripts and stored files from release 1.0.0 rely on.

The expectations are those of that release's manual. These tests pass on 1.0.0 itself: build commit
c26dea1, and name its build folder in RGBD2PLY_BUILD. test_viewer.py shows its clouds.
"""

import io
import os
import re
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from tool import read_ply, reports, run, statuses, write

pytestmark = pytest.mark.plain_build

WIDTH, HEIGHT = 32, 24
PIXELS = WIDTH * HEIGHT
WALL = np.full((HEIGHT, WIDTH), 2000, np.uint16)
FRAME = "r/0.depth.png", "r/0.color.png"
IDENTITY = "1,0,0,0,1,0,0,0,1,0,0,0"
PRESETS = """kinect primesense redwood kinect2 tum tum-fr1 tum-fr2 tum-fr3 icl-nuim 7scenes replica
sun nyu nyu-raw"""

# Every option that takes part in a conversion, and each of its words. A line is one call.
FRAME_OPTIONS = [
    "--output out --format ply --ascii --axes opengl --quiet --device auto",
    "-o out --format pcd --axes ros --organized -v --pipeline auto",
    "-o out --format npy --axes camera --verbose --profile --json",
    "--view --preview p.png -q",
    "--depth-scale 900 --depth-encoding linear --min-depth 0.1 --max-depth 9 --stride 2",
    "--depth-encoding sun --mask mask.png --mask-min 2 --mirror",
    "--camera primesense --focal 30",
    "--camera camera.txt --intrinsics 30,-30,16,12 --distortion 0.1,0,0,0,0,0,0,0",
    f"--color-camera camera.txt --extrinsics {IDENTITY} --uncolored drop",
    "--color-intrinsics 30,30,16,12 --color-distortion 0.1,0,0,0,0 --extrinsics same.txt"
    " --uncolored 1,2,3",
    "--rgb-norm --lut same.cube --pipeline staged --dump-stages stages",
    "--edge-filter --smooth --normals --mesh",
    "--edge-filter=5 --smooth=1 --voxel 0.1",
]
OTHER_CALLS = [
    *(f"raw.png --depth-encoding {encoding}" for encoding in ("disparity", "nyu")),
    "r --merge --poses poses.txt --pose-direction w2c --pose-axes opengl --jobs 2",
    "r -o out --poses poses.txt --pose-direction c2w --pose-axes camera -j 1",
    "r -o out --frames 0:3:2 --shard 0/2 --max-time-diff 0.1 --skip-existing",
    "r -o out.obj",
    "r --dry-run",
    "--list list.txt -o out",
    *["--list-cameras", "--list-devices", "--help", "-h", "--version", "--bash-completion"],
]


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    for number in range(3):
        images.save(f"r/{number}.depth.png", WALL)
        images.save(f"r/{number}.color.png", np.full((HEIGHT, WIDTH, 3), (51, 102, 255), "u1"))
    images.save("raw.png", WALL // 3)
    images.save("blind.png", 0 * WALL)
    images.save("mask.png", np.full(WALL.shape, 2, "u1"))
    write("camera.txt", "30 0 16\n0 30 12\n0 0 1\n")
    write("same.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
    write("same.cube", images.cube(images.identity_table(2)))
    write("poses.txt", "0 0 0 0 0 0 1\n" * 3)
    write("list.txt", "\t".join(FRAME) + "\n")


@pytest.mark.parametrize(
    "call", [f"{' '.join(FRAME)} {options}" for options in FRAME_OPTIONS] + OTHER_CALLS
)
def test_every_option_is_still_taken(call):
    done = run(*shlex.split(call), env={"RGBD2PLY_VIEWER": "true"})
    assert done.stdout or any(Path().glob("out*")) or Path("p.png").exists()


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("absent.png", 1),
        ("camera.txt", 1),
        ("blind.png -o out.ply", 1),
        ("raw.png -o /dev/full", 1),
        ("raw.png --camera absent.json", 1),
        ("raw.png --device 99", 1),
        ("r --merge -o out.ply", 1),
        ("", 2),
        ("raw.png --no-such-option", 2),
        ("raw.png --stride 0", 2),
        ("raw.png --mesh --voxel 1", 2),
        ("raw.png --mesh -o out.pcd", 2),
        ("raw.png --ascii -o out.npy", 2),
        ("raw.png -o out.las", 2),
    ],
)
def test_failures_keep_their_status(call, status):
    done = run(*shlex.split(call), status=status)
    assert done.said and not done.stdout and not any(Path().glob("out*"))


def test_a_closed_pipe_ends_the_run_by_its_signal():
    reader, writer = os.pipe()
    os.close(reader)
    run(*FRAME, stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)


def test_json_has_the_same_fields_in_the_same_order():
    run(*FRAME, "-o", "there.ply")
    lines = [
        f"{FRAME[0]}\t{FRAME[1]}\tnew.ply",
        f"{FRAME[0]}\t\tthere.ply",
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


def test_dumped_stages_keep_their_names_and_shapes():
    run(*FRAME, "--normals", "--dump-stages", "s")
    shapes = {file.stem: np.load(file).shape[2:] for file in Path("s").glob("*.npy")}
    four = dict.fromkeys(["xyzw", "geometry", "rgba", "normals"], (4,))
    assert shapes == {"metres": (), "depth": (), "points8d": (8,), **four}
    assert images.load("s/color.png").shape == (HEIGHT, WIDTH, 3)


def test_listings_keep_their_columns():
    cameras = run("--list-cameras").stdout.decode().splitlines()[1:]
    assert {line.split()[0] for line in cameras} >= set(PRESETS.split())
    assert re.match(r"0\t(cpu|gpu)\t[^\t]+\t[^\t]+", run("--list-devices").stdout.decode())
    assert re.fullmatch(r"rgbd2ply \d+\.\d+\.\d+\n", run("--version").stdout.decode())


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
def test_clouds_keep_their_header_and_records(suffix, options):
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


def store_cloud(path):
    """As 1.0.0 wrote it."""
    header, color = LAYOUTS[Path(path).suffix[1:]]()
    points = reference.points(WALL).astype("<f4")
    return images.put(path, header + b"".join(point.tobytes() + color for point in points))


@pytest.mark.parametrize("suffix", LAYOUTS)
def test_a_stored_plan_resumes_over_stored_clouds(suffix):
    write("plan", "".join(f"r/{n}.depth.png\tr/{n}.color.png\t{n}.{suffix}\n" for n in range(2)))
    stored = Path(store_cloud(f"0.{suffix}")).read_bytes()
    assert statuses("--list", "plan", "--skip-existing") == ["skipped", "ok"]
    assert Path(f"0.{suffix}").read_bytes() == stored
    assert statuses("--list", "plan") == ["ok", "ok"]
