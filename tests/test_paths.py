"""A recording's own files name nothing outside it, and its links lead somewhere."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import reference
from images import save
from specimens import TRAJECTORIES
from tool import read_ply, refused, run, write

WALL = np.full((60, 80), 2000, np.uint16)
RED = np.full((60, 80, 3), (255, 0, 0), np.uint8)
IMAGES = {"depth": WALL, "color": RED, "mask": np.ones(WALL.shape, np.uint8)}


def name_in_transforms(paths):
    keys = {"depth": "depth_file_path", "color": "file_path", "mask": "mask_path"}
    item = {keys[kind]: path for kind, path in paths.items()}
    write("r/transforms.json", json.dumps({"fl_x": 70, "w": 80, "h": 60, "frames": [item]}))
    return "transforms.json"


def name_in_lists(paths):
    write("r/depth.txt", f"# rgbd_dataset_freiburg1_xyz\n1.0 {paths['depth']}\n")
    write("r/rgb.txt", f"1.0 {paths['color']}\n")
    return ".txt"


def name_in_associations(paths):
    write("r/associations.txt", f"# freiburg1\n1.0 {paths['color']} 1.0 {paths['depth']}\n")
    return "associations.txt"


PLACES = [(name_in_transforms, kind) for kind in IMAGES]
PLACES += [
    (name, kind) for name in (name_in_lists, name_in_associations) for kind in ("depth", "color")
]
each_place = pytest.mark.parametrize("name, kind", PLACES, ids=lambda x: getattr(x, "__name__", x))


def save_inside_and_outside():
    for kind, image in IMAGES.items():
        for folder in ("r/files", "private", "r2"):
            save(f"{folder}/{kind}.png", image)
    return {kind: f"files/{kind}.png" for kind in IMAGES}


@each_place
def test_a_path_that_leads_out_of_the_folder_is_refused(name, kind):
    paths = save_inside_and_outside()
    for way in (
        "../private",
        "files/../../private",
        "..\\private",
        "../r2",
        Path("private").absolute(),
    ):
        file = name(paths | {kind: f"{way}/{kind}.png"})
        refused("r", "-o", "o", naming=[file, f"{kind}.png", "--as-given"])
    run("r", "-o", "o", "--as-given")
    assert (read_ply("o/depth.ply").colors == (255, 0, 0)).all()


@each_place
def test_a_path_that_stays_inside_may_be_absolute_or_roundabout(name, kind):
    paths = save_inside_and_outside()
    os.symlink("r", "link")
    for way in ("files/../files", Path("r/files").absolute()):
        name(paths | {kind: f"{way}/{kind}.png"})
        for recording in ("r", "link", Path("r").absolute()):
            depth, color = run(recording, "--dry-run", "--camera", "tum").stdout.split()[:2]
            assert os.path.samefile(depth, "r/files/depth.png")
            assert os.path.samefile(color, "r/files/color.png")


def test_a_frame_alone_takes_no_mask_from_outside_its_recording():
    name_in_transforms(save_inside_and_outside() | {"mask": "../private/mask.png"})
    refused("r/files/depth.png", naming=["private/mask.png", "--as-given"])


def record():
    for i in range(3):
        save(f"r/depth/{i}.png", WALL)
        save(f"r/rgb/{i}.png", RED)
    write("r/calib/intrinsics.txt", "70 0 39.5\n0 70 29.5\n0 0 1\n")
    write("r/poses.txt", TRAJECTORIES["sixteen"])


def annex(*paths):
    """Moves each to a store, under a name that tells nothing, and leaves a link."""
    Path("store").mkdir(exist_ok=True)
    for path in paths:
        target = Path("store", f"object-{len(os.listdir('store'))}").absolute()
        os.rename(path, target)
        os.symlink(target, path)


@pytest.mark.parametrize("layout", ["folders", "lists", "transforms"])
def test_links_to_a_store_outside_are_followed(layout):
    if layout == "folders":
        record()
    else:
        {"lists": name_in_lists, "transforms": name_in_transforms}[layout](
            save_inside_and_outside()
        )
    plan = run("r", "--dry-run", "-o", "o").stdout
    first = plan.split()[:2]
    before = run(*first).stdout
    annex(*(path for path in list(Path("r").rglob("*")) if path.is_file()))
    assert run("r", "--dry-run", "-o", "o").stdout == plan and run(*first).stdout == before
    annex(*(path for path in list(Path("r").iterdir()) if path.is_dir()))
    run("r", "-o", "o")
    assert Path(os.fsdecode(plan.split()[2])).read_bytes() == before


@pytest.mark.parametrize("path", ["calib/intrinsics.txt", "calib", "poses.txt", "rgb", "depth"])
def test_a_dangling_link_in_place_of_a_part_of_the_recording_is_an_error(path):
    record()
    annex(f"r/{path}")
    shutil.rmtree("store")
    refused("r", "--merge", naming=[f"r/{path}", "link"])
    if "calib" in path:
        refused("r/depth/0.png", naming=[path, "link"])
        run("r/depth/0.png", "--focal", 70)


@pytest.mark.parametrize("path", ["depth/1.png", "rgb/1.png"])
def test_a_dangling_link_in_place_of_an_image_fails_its_frame(path):
    record()
    annex(f"r/{path}")
    shutil.rmtree("store")
    assert path in run("r", "-o", "o", status=1).said
    assert sorted(os.listdir("o")) == ["0.ply", "2.ply"]


def test_a_dangling_link_to_something_else_does_no_harm():
    record()
    for name in ("notes.txt", "video.mp4", "latest"):
        os.symlink("nowhere", f"r/{name}")
    assert "warning" not in run("r", "-o", "o").said
    expected = reference.points(WALL, (70, 70, 39.5, 29.5))
    reference.assert_close(read_ply("o/0.ply").points, expected)
