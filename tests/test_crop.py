"""--transform, --crop and --mask-id: the part of a scene that matters, in the user's own axes."""

import json
from pathlib import Path

import numpy as np
import pytest

import images
import reference
from images import save, save_frame
from specimens import as_people_save, rows
from test_fuse import area, camera, record, wall
from test_guard import harmless
from tool import (
    KINECT,
    ROOM,
    SAMPLE,
    convert,
    fault,
    grid,
    listed,
    read_ply,
    refused,
    reports,
    run,
    write,
)

PLACE, TURN = (0.4, -0.2, 1.1), np.array([0.5, -0.1, 0.3, 0.8]) / np.sqrt(0.99)
MOUNT = reference.pose_of(PLACE, TURN)
NUMBERS = listed([*MOUNT[:3, :3].ravel(), *PLACE])
BOX = np.array([[-0.6, 0.5], [-0.3, 1], [1.8, 3.3]], np.float32)
FRAME = "d.png", "c.png", *KINECT


def inside(points, box=BOX):
    return ((points >= box[:, 0]) & (points <= box[:, 1])).all(-1)


def test_a_transform_in_any_form():
    depth, _ = save_frame()
    expected = reference.moved(reference.points(depth), MOUNT)
    open3d = {"parameters": [{"extrinsic": list(np.linalg.inv(MOUNT).T.ravel())}]}
    texts = [rows(MOUNT), rows(MOUNT[:3]), rows([MOUNT.ravel()]), rows([[*PLACE, *TURN]])]
    files = [text.encode() for text in [*texts, json.dumps(open3d)]]
    files += [text.encode() for text in as_people_save(texts[0]).values()]
    forms = [images.put(f"{i}.txt", content) for i, content in enumerate(files)]
    for form in [NUMBERS, NUMBERS.replace(",", " "), *forms]:
        done = run(*FRAME, "--transform", form)
        reference.assert_near(read_ply(done.stdout).points, expected)
        assert "--transform" not in done.said


def test_the_transform_comes_between_the_pose_and_the_axes():
    depth, _ = save_frame()
    pose = reference.pose_of((1, 2, 3), np.array([0.1, 0.7, 0.1, 0.7]))
    job = *FRAME, "--normals", "--poses", write("pose.txt", rows(pose))
    cloud = convert(
        *job, "--transform", NUMBERS, "--axes", "opengl", "--save-poses", "saved", "-o", "-"
    )
    turn = reference.AXES["opengl"]
    reference.assert_near(
        cloud.points, reference.moved(reference.points(depth), MOUNT @ pose) @ turn
    )
    reference.assert_near(cloud.normals, convert(*job).normals @ MOUNT[:3, :3].T @ turn)
    assert np.loadtxt("saved")[1:4] == pytest.approx([1, 2, 3])


def test_what_is_not_a_rotation_is_refused():
    for matrix, cause in [
        (np.diag([2, 2, 2, 1]), "scales"),
        (np.diag([1, 1, -1, 1]), "mirrors"),
        (np.diag([0, 0, 0, 1]), "zero"),
        (np.full((3, 4), np.nan), "not finite"),
        (MOUNT.T, "m.txt"),
        (np.vstack([MOUNT, MOUNT]), "2 poses"),
    ]:
        refused(*SAMPLE, "--transform", write("m.txt", rows(matrix)), naming=["m.txt", cause])
    for numbers, cause in [
        ("1,0,0,0,1,0,0,0,-1,0,0,0", "mirrors"),
        ("2,0,0,0,2,0,0,0,2,0,0,0", "rotation"),
        (listed(MOUNT[:3]), "3x4"),
        ("1,0,0", "twelve"),
    ]:
        refused(*SAMPLE, "--transform", numbers, naming=cause, status=2)
    harmless(*SAMPLE, "--transform", write("m.txt", rows(MOUNT)), "-o", "m.txt", naming="input")
    assert "distorts" in run(*SAMPLE, "--transform", "1.005,0,0,0,1,0,0,0,1,0,0,0").said
    assert "millimetres" in run(*SAMPLE, "--transform", "1,0,0,0,1,0,0,0,1,0,0,750").said


@pytest.mark.parametrize("options", ["", "--normals --distortion 0.1,0,0,0", "--pipeline staged"])
def test_a_crop_keeps_the_points_in_its_box_as_they_were(options, kernel_style):
    save_frame()
    job = *FRAME, "--transform", NUMBERS, "--axes", "ros", *options.split()
    whole = convert(*job)
    box = np.sort(whole.points, 0)[[300, -300]].T  # its sides pass through points
    part, kept = convert(*job, "--crop", listed(box)), inside(whole.points, box)
    assert 900 < kept.sum() < len(kept) - 600
    assert np.array_equal(part.points, whole.points[kept])
    assert np.array_equal(part.colors, whole.colors[kept])
    assert part.normals is None or np.array_equal(part.normals, whole.normals[kept])


def test_a_crop_of_a_grid_of_voxels_and_of_a_merge():
    whole = convert(ROOM, "--merge").points
    job = ROOM, "--merge", "--crop", listed(BOX)
    assert np.array_equal(convert(*job).points, whole[inside(whole)])
    cells, _ = reference.voxels(whole[inside(whole)].astype(float), 0.25)
    assert len(convert(*job, "--voxel", 0.25).points) == len(cells)
    z = grid(*SAMPLE)[..., 2]
    cut = grid(*SAMPLE, "--crop", "-inf,inf,-inf,inf,2,inf")[..., 2]
    assert np.array_equal(cut, np.where(z >= 2, z, np.nan), equal_nan=True)


def triangles(mesh, box):
    corners = mesh.points[mesh.faces]
    return {triangle.tobytes() for triangle in corners[inside(corners, box).all(1)]}


@pytest.mark.parametrize("how", ["--mesh", "--fuse", "--fuse --track"])
def test_a_cropped_mesh_is_the_whole_one_within_the_box(how):
    job = [*SAMPLE, *how.split()] + ["--voxel", 0.04, "--min-triangles", 0] * ("fuse" in how)
    whole, part = triangles(convert(*job), BOX), convert(*job, "--crop", listed(BOX))
    assert len(whole) > 500 and inside(part.points).all()
    assert whole <= triangles(part, BOX)
    assert len(part.faces) - len(whole) <= (0 if "fuse" in how else 1000)  # squares cut in half


@pytest.mark.plain_build
def test_a_crop_lets_a_fine_volume_fit_the_device():
    record([wall(1)])
    job = "r", "--fuse", "--voxel", 0.004, *camera()
    assert "does not fit" in run(*job, env=fault("small"), status=1).said
    mesh = convert(*job, "--crop", "-0.1,0.1,0,0.2,0,2", env=fault("small"))
    assert (0.2 - 2 * 0.004) ** 2 < area(mesh) < 0.2**2


@pytest.mark.parametrize("name", ["grey.png", "deep.png", "palette.png", "wide.npy", "thrice.png"])
def test_mask_ids(name):
    depth, _ = save_frame()
    step = {"deep.png": 13001, "wide.npy": 3_000_001}.get(name, 1)
    ids = np.random.default_rng(1).integers(0, 5, depth.shape)
    if name == "wide.npy":
        np.save(name, ids * step)
    elif name == "palette.png":
        images.put(name, images.indexed_png(ids.astype(np.uint8), 4, 3, [[9, 9, 9]] * 5))
    elif name == "thrice.png":
        save(name, np.dstack([ids.astype(np.uint8)] * 3))
    else:
        save(name, (ids * step).astype(np.uint8 if step == 1 else np.uint16))
    for chosen in [2], [4, 0, 3]:
        cloud = convert(
            *FRAME, "--mask", name, "--mask-id", ",".join(str(i * step) for i in chosen)
        )
        reference.assert_close(cloud.points, reference.points(depth * np.isin(ids, chosen)))


def test_a_mask_whose_ids_are_unclear_is_refused():
    depth, _ = save_frame()
    np.save("m.npy", np.where(depth > 1500, -1, 1))
    refused(*FRAME, "--mask", "c.png", "--mask-id", 2, naming=["c.png", "colours"])
    refused(*FRAME, "--mask", "m.npy", "--mask-id", 0, naming=["m.npy", "negative"])
    cloud = convert(*FRAME, "--mask", "m.npy", "--mask-id", 1)
    reference.assert_close(cloud.points, reference.points(depth * (depth <= 1500)))


@pytest.mark.parametrize(
    "name, options",
    [("e.ply", "--mesh"), ("e.ply", "--voxel 0.1"), ("e.pcd", ""), ("e.npy", ""), ("e.glb", "")],
)
def test_a_frame_with_no_point_left_replaces_its_old_cloud(name, options):
    depth, _ = save_frame()
    save("m.png", np.ones(depth.shape, np.uint8))
    job = *FRAME, "-o", name, *options.split()
    for choice in "--crop 9,10,9,10,9,10", "--mask m.png --mask-id 7":
        run(*job)
        (line,) = reports(*job, *choice.split())
        assert (line["status"], line["points"], line["error"]) == ("empty", 0, None)
        content = Path(name).read_bytes()
        if name == "e.ply":
            assert len(read_ply(content).points) == 0
        elif name == "e.pcd":
            assert content.endswith(b"POINTS 0\nDATA binary\n")
        elif name == "e.npy":
            assert np.load(name).shape == (0, 6)
        else:
            assert "meshes" not in json.loads(content[20:])
        done = run(*job, *choice.split(), "--skip-existing")
        assert "already there" in done.said and (name == "e.glb" or "warning" not in done.said)


def test_no_point_left_is_told_and_no_fault_unless_a_whole_scene_is_empty():
    depth, _ = save_frame()
    nowhere = "--crop", "9,10,9,10,9,10"
    said = run(*FRAME, *nowhere, "--preview", "p.png", "--preview-size", "16x16").said
    assert f"{images.has_reading(depth).sum()} outside --crop" in said
    assert (images.load("p.png") == 255).all()
    assert "3 with no point left" in run(ROOM, *nowhere, "-o", "all").said
    refused(ROOM, *nowhere, "--merge", "-o", "m.ply", naming="--crop")
    refused(*SAMPLE, *nowhere, "--fuse", "-o", "m.ply", naming="within --crop")
    run(*FRAME, "-o", "e.ply")
    save("d.png", 0 * depth)
    assert "no valid pixel" in run(*FRAME, *nowhere, "-o", "e.ply", status=1).said
    assert len(read_ply("e.ply").points) == 0


def test_the_box_that_a_scene_spans_is_shown_as_crop_takes_it():
    save("wall.png", np.full((48, 64), 2000, "u2"))
    job = "wall.png", "--focal", 63, "--merge", "--poses", write("pose.txt", "0 0 1 0 0 0 1\n")
    said = run(*job, "--voxel", 0.001, "-v", "-o", "w.ply").said
    assert "--crop -1.000,1.000,-0.746,0.746,3.000,3.000" in said


def test_an_empty_glb_counts_as_done():
    save_frame()
    job = *FRAME, "--crop", "9,10,9,10,9,10", "-o", "none.glb", "--skip-existing"
    run(*job)
    assert run(*job).said == "rgbd2ply: none.glb: already there\n"
