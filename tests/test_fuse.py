"""--fuse, against geometry."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import reference
from images import save
from raycast import Box, Plane, Sphere, cast, make_pose, pinhole_rays
from specimens import save_posed_frame
from test_merge import peak_megabytes
from tool import PIPES, command, convert, device_name, fault, read_ply, refused, run

WIDTH, HEIGHT, FOCAL, RADIUS = 320, 240, 300, 0.3
PAINT, BLUE = (200, 90, 30), (20, 60, 220)
VOXEL = 0.01
RAYS = pinhole_rays(WIDTH, HEIGHT, (FOCAL, FOCAL, 159.5, 119.5))
HOME = np.eye(4)


def camera(fy=FOCAL):
    return "--intrinsics", f"{FOCAL},{fy},159.5,119.5", "--depth-scale", "1000"


def fuse(*options, **how):
    return convert("r", "--fuse", *camera(), *options, **how)


def wall(z, color=PAINT):
    return Plane((0, 0, z), (0, 0, -1), color)


def save_view(i, depth, color=PAINT, pose=HOME):
    size = HEIGHT, WIDTH
    save_posed_frame(i, np.broadcast_to(depth, size), np.full((*size, 3), color), pose)


def record(scene, poses=(HOME,), rays=RAYS):
    for i, pose in enumerate(poses):
        view = cast(scene, rays, pose)
        save_view(i, view.depth, view.colors, pose)


def all_round(views):
    """Poses 1 m from the origin, evenly spread, that look at it."""
    for i in range(views):
        z, turn = 1 - (2 * i + 1) / views, i * np.pi * (3 - 5**0.5)
        ahead = np.array([np.cos(turn), np.sin(turn), 0]) * (1 - z * z) ** 0.5 + [0, 0, z]
        right = np.array([-np.sin(turn), np.cos(turn), 0])
        yield np.vstack([np.column_stack([right, np.cross(ahead, right), ahead, -ahead]), HOME[3]])


def edges_of(faces):
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2)


def rim(mesh):
    """The places at which an edge has a triangle on one side only."""
    edges, counts = np.unique(np.sort(edges_of(mesh.faces)), axis=0, return_counts=True)
    return mesh.points[edges[counts == 1].ravel()]


def pixels_of(points):
    return points[:, :2] / points[:, 2:] * FOCAL + (159.5, 119.5)


def area(mesh):
    a, b, c = mesh.points[mesh.faces].astype("f8").transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def distance_to(box, points):
    outside = np.maximum(np.subtract(box.low, points), points - box.high)
    return abs(np.linalg.norm(np.maximum(outside, 0), axis=1) + np.minimum(outside.max(1), 0))


def record_ball(views, fy=FOCAL):
    """From all round, 1 m from its centre, with 3 mm of noise."""
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    square = ((u - 159.5) / FOCAL) ** 2 + ((v - 119.5) / fy) ** 2 + 1
    reach = 1 - square * (1 - RADIUS**2)
    depth = (1 - np.sqrt(abs(reach))) / square
    noise = np.random.default_rng(0).normal(0, 0.003, (views, HEIGHT, WIDTH))
    for i, pose in enumerate(all_round(views)):
        save_view(i, (reach > 0) * (depth + noise[i]), pose=pose)


@pytest.mark.parametrize("fy", [FOCAL, -FOCAL])
@pytest.mark.plain_build
def test_a_noisy_ball_is_closed_true_and_wound_outward(fy, kernel_style):
    record_ball(60, fy)
    mesh = read_ply(run("r", "--fuse", *camera(fy)).stdout)
    points, faces = mesh.points.astype("f8"), np.asarray(mesh.faces)
    edges = edges_of(faces).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
    assert len(points) - len(edges) // 2 + len(faces) == 2  # one piece, with no handle
    assert abs(np.linalg.norm(points, axis=1) - RADIUS).mean() < 0.001
    assert np.linalg.det(points[faces]).sum() / 6 == pytest.approx(4 / 3 * np.pi * RADIUS**3, 0.02)
    assert (mesh.colors == PAINT).all()


@pytest.mark.threaded
def test_the_bytes_do_not_depend_on_jobs():
    record_ball(12)
    outputs = {run("r", "--fuse", "--normals", *camera(), "-j", jobs).stdout for jobs in "125"}
    assert len(outputs) == 1


def test_one_frame_of_a_wall_has_nothing_behind_it():
    save("d.png", np.full((HEIGHT, WIDTH), 1003, "u2"))
    mesh = read_ply(run("d.png", "--fuse", *camera()).stdout)
    assert abs(mesh.points[:, 2] - 1.003).max() < 1e-4
    a, b, c = mesh.points[np.asarray(mesh.faces)].transpose(1, 0, 2)
    facing_area = -np.cross(b - a, c - a)[:, 2].sum() / 2
    assert facing_area == pytest.approx(WIDTH * HEIGHT * (1.003 / FOCAL) ** 2, 0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.plain_build
def test_a_bumpy_shape_is_a_closed_manifold(seed):
    random = np.random.default_rng(seed)
    places = random.normal(size=(30, 3))
    places *= 0.13 / np.linalg.norm(places, axis=1, keepdims=True)
    bumps = [Sphere(place, random.uniform(0.03, 0.06), PAINT) for place in places]
    for i, pose in enumerate(all_round(30)):
        depth = np.zeros((HEIGHT, WIDTH))
        middle = np.s_[55:185, 95:225]
        depth[middle] = cast([Sphere((0, 0, 0), 0.15, PAINT), *bumps], RAYS[middle], pose).depth
        save_view(i, (depth > 0) * random.normal(depth, 0.003), pose=pose)
    mesh = fuse()
    edges = list(map(tuple, edges_of(mesh.faces).tolist()))
    assert len(set(edges)) == len(edges) and set(edges) == {edge[::-1] for edge in edges}
    # Round each vertex the triangles form one fan.
    following = dict(zip(edges, np.roll(mesh.faces, 1, axis=1).ravel().tolist(), strict=True))
    degrees = np.bincount(mesh.faces.ravel(), minlength=len(mesh.points))
    assert degrees.min() >= 3
    for vertex, neighbour in dict(edges).items():
        fan = set()
        while neighbour not in fan:
            fan.add(neighbour)
            neighbour = following[vertex, neighbour]
        assert len(fan) == degrees[vertex]


def test_normals_are_unit_and_point_outward():
    record_ball(20)
    mesh = fuse("--normals")
    assert abs(np.linalg.norm(mesh.normals, axis=1) - 1).max() < 1e-5
    outward = mesh.points / np.linalg.norm(mesh.points, axis=1, keepdims=True)
    errors = reference.degrees_between(mesh.normals, outward)
    assert errors.mean() < 10 and errors.max() < 60


@pytest.mark.parametrize("degrees", [60, 75, 80])
@pytest.mark.parametrize("across", [(1, 0), (0, 1), (0.6, -0.8)], ids=["x", "y", "diagonal"])
@pytest.mark.plain_build
def test_a_steep_plane_has_no_holes(degrees, across, kernel_style):
    angle = np.radians(degrees)
    normal = np.array([*np.multiply(across, np.sin(angle)), -np.cos(angle)])
    record([Plane((0, 0, 1), normal, PAINT)])
    mesh = fuse("--max-depth", 1.3)
    assert abs((mesh.points - (0, 0, 1)) @ normal).max() < VOXEL / 2
    # It may end only at the cut, or within two voxels of the picture's border.
    ends = rim(mesh)
    border = ((WIDTH / 2, HEIGHT / 2) - abs(pixels_of(ends) - (159.5, 119.5))).min(1)
    assert ((ends[:, 2] > 1.15) | (border * ends[:, 2] / FOCAL < 2 * VOXEL)).all()
    assert np.linalg.norm(mesh.points - (0, 0, 1), axis=1).min() < VOXEL


@pytest.mark.parametrize("gap", [0.12, 0.5])
@pytest.mark.parametrize("sides", [[0], [-0.4, 0, 0.4]], ids=["one view", "three views"])
@pytest.mark.plain_build
def test_a_box_before_a_wall_has_no_false_wall(gap, sides, kernel_style):
    """A gap of less than two truncations, 8 voxels, may be bridged."""
    box = Box((-0.152, -0.103, 1.003), (0.148, 0.097, 1.103), BLUE)
    back = 1.103 + gap
    record([box, wall(back)], [make_pose((x, 0, 0), yaw=-50 * x) for x in sides])
    mesh = fuse()
    to_box, to_wall = distance_to(box, mesh.points), abs(mesh.points[:, 2] - back)
    assert np.minimum(to_box, to_wall).max() < VOXEL
    assert (to_box < VOXEL).sum() > 0.8 * 0.3 * 0.2 / VOXEL**2 and (to_wall < VOXEL).sum() > 5000


def test_no_wall_joins_the_sides_of_a_step():
    save_view(0, np.where(RAYS[..., 0] + 0.3 * RAYS[..., 1] < 0.05, 1.003, 1.103))
    z = fuse("--min-triangles", 0).points[:, 2]
    assert np.minimum(abs(z - 1.003), abs(z - 1.103)).max() < VOXEL


@pytest.mark.parametrize("near", [0, 4], ids=["near first", "near last"])
def test_far_readings_weigh_less(near):
    """Four frames from 4 m put the wall 2 cm too far; a plain mean would move it by 16 mm."""
    for i in range(5):
        if i == near:
            save_view(i, 1.003)
        else:
            save_view(i, 4.023, BLUE, make_pose((0, 0, -3)))
    mesh = fuse()
    shared = abs(mesh.points[:, :2]).max(1) < 0.3
    assert abs(mesh.points[shared, 2] - 1.003).max() < 0.006
    assert abs(mesh.colors[shared] - np.array(PAINT)).max() < 64


@pytest.mark.plain_build
def test_far_noise_does_not_fill_memory():
    """Blocks for all the space that the noise reaches would take over 1 GB."""
    random = np.random.default_rng(0)

    def peak(far):
        for i in range(20):
            save_view(i, np.where(RAYS[..., 0] < -0.3, 1.003, far()))
        fuse("--device", "cpu")  # the compiler's memory must not count
        return peak_megabytes("r", "--fuse", *camera(), "--device", "cpu")

    assert peak(lambda: random.uniform(5, 11, (HEIGHT, WIDTH))) < peak(lambda: 0) + 100


def test_min_views_keeps_what_enough_frames_saw():
    """Each frame sees 1.07 m of the wall, and the next one stands 0.3 m to the right."""
    record([wall(1.003)], [make_pose((x, 0, 0)) for x in (0, 0.3, 0.6)])
    half = 1.003 * WIDTH / 2 / FOCAL
    for views in 1, 2, 3:
        x, lost = fuse("--min-views", views).points[:, 0], 0.3 * (views - 1)
        assert (x.min(), x.max()) == pytest.approx((lost - half, 0.6 + half - lost), abs=0.02)
    refused("r", "--fuse", *camera(), "--min-views", 4, "-o", "x.ply", naming="--min-views")


@pytest.mark.parametrize("frames", [49, 50, 120])
@pytest.mark.plain_build
def test_what_one_frame_saw_stays_however_long_the_recording(frames):
    """The views of the wall hardly overlap."""
    for i in range(frames):
        save_view(i, 0.503, pose=make_pose((0.5 * i, 0, 0)))
    width, height = 0.503 * WIDTH / FOCAL, 0.503 * HEIGHT / FOCAL
    assert area(fuse()) == pytest.approx((0.5 * (frames - 1) + width) * height, 0.04)


@pytest.mark.parametrize("frames, ghost", [(6, 0), (6, 5), (150, 149)])
@pytest.mark.plain_build
def test_what_other_frames_saw_through_is_dropped_and_counted(frames, ghost, kernel_style):
    for i in range(frames):
        save_view(i, np.where((abs(RAYS[..., :2]).max(-1) < 0.1) & (i == ghost), 0.703, 1.203))
    done = run("r", "--fuse", *camera())
    assert abs(read_ply(done.stdout).points[:, 2] - 1.203).max() < VOXEL
    if ghost:  # its square of 14 cm has about 340 triangles
        assert 250 < int(re.search(r"(\d+) that other frames saw through", done.said)[1]) < 400


def test_small_things_that_all_frames_saw_are_kept():
    ball, box = Sphere((-0.2, 0, 1), 0.035, BLUE), Box((0.1, 0, 1), (0.19, 0.09, 1.09), BLUE)
    record([ball, box, wall(1.5)], [make_pose((0.01 * i, 0, 0)) for i in range(10)])
    points = fuse().points
    assert (np.linalg.norm(points - ball.centre, axis=1) < 0.04).sum() > 30
    assert (distance_to(box, points) < VOXEL / 2).sum() > 60


def test_specks_and_slivers_are_dropped_and_counted():
    speck = Box((-0.3, 0, 1.003), (-0.27, 0.03, 1.004), PAINT)
    sliver = Box((0.3, -0.2, 1.003), (0.32, 0.2, 1.004), PAINT)
    record([speck, sliver, wall(1.5)])
    done, whole = run("r", "--fuse", *camera()), fuse("--min-triangles", 0)
    mesh = read_ply(done.stdout)
    assert mesh.points[:, 2].min() > 1.49 and (whole.points[:, 2] < 1.1).sum() > 80
    assert f"faces dropped: {len(whole.faces) - len(mesh.faces)} in specks" in done.said


def test_a_few_false_far_pixels_are_not_fused():
    """One pixel in 50 reads 8 m, and would give more surface than the desk."""
    depth = np.full((HEIGHT, WIDTH), 0.803)
    depth[-20:, :77] = 8
    save_view(0, depth)
    done = run("r", "--fuse", *camera())
    assert read_ply(done.stdout).points[:, 2].max() < 0.81 and "1540 too far" in done.said
    assert fuse("--max-depth", 9).points[:, 2].max() == pytest.approx(8, abs=VOXEL)


def test_a_true_far_wall_is_fused():
    save_view(0, np.where(RAYS[..., 0] < 0.3, 0.803, 8.003))
    assert fuse().points[:, 2].max() == pytest.approx(8.003, abs=VOXEL)


@pytest.mark.parametrize("kept", [(2, 2), (3, 1), (1, 3)])
def test_depth_with_a_lattice_of_gaps_fuses(kept, kernel_style):
    normal = np.array([0.36, -0.48, -0.8])
    view = cast([Plane((0, 0, 1), normal, PAINT)], RAYS)
    save_view(0, view.depth)
    whole = area(fuse())
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    save_view(0, view.depth * (u % kept[0] == 0) * (v % kept[1] == 0))
    mesh = fuse()
    assert abs((mesh.points - (0, 0, 1)) @ normal).max() < VOXEL / 3
    assert area(mesh) == pytest.approx(whole, 0.03) and (mesh.colors == PAINT).all()


def test_min_triangles_drops_small_pieces():
    """Squares of 6, 20 and 50 cm have about 50, 720 and 4,800 triangles."""
    sides = {-0.4: 0.06, -0.3: 0.2, 0: 0.5}
    record([Box((x, -s / 2, 1.003), (x + s, s / 2, 1.004), PAINT) for x, s in sides.items()])

    def left_end(*options):
        mesh = fuse(*options)
        assert len(np.unique(mesh.faces)) == len(mesh.points)
        return pytest.approx(mesh.points[:, 0].min(), abs=0.02)

    assert left_end("--min-triangles", 0) == left_end("--min-triangles", 20) == -0.4
    assert left_end() == -0.4
    assert left_end("--min-triangles", 200) == -0.3 and left_end("--min-triangles", 1000) == 0
    job = "r", "--fuse", *camera(), "-o", "x.ply"
    refused(*job, "--min-triangles", 6000, naming="--min-triangles")


def test_a_scene_that_is_small_itself_is_kept():
    record([Box((0, 0, 1.003), (0.06, 0.06, 1.004), PAINT)])
    assert 0.04**2 < area(fuse()) < 0.07**2


@pytest.mark.parametrize("offset", [(-7.7, 3.3, -5.5), (4000.123, -2500.456, 900.789)])
def test_poses_far_from_the_origin(offset):
    poses = [make_pose(offset) @ pose for pose in all_round(20)]
    record([Sphere(offset, RADIUS, PAINT)], poses)
    mesh = fuse()
    errors = abs(np.linalg.norm(mesh.points - np.array(offset), axis=1) - RADIUS)
    assert errors.mean() < 0.001 and errors.max() < VOXEL / 2 and len(rim(mesh)) == 0


def test_a_pose_beyond_the_grid_is_refused():
    save_view(0, 1.003, pose=make_pose((1e8, 0, 0)))
    job = "r", "--fuse", "--as-given", *camera(), "-o", "x.ply"
    assert "subtract an offset" in run(*job, status=1).said
    assert not Path("x.ply").exists()


@pytest.mark.plain_build
def test_a_volume_too_large_names_a_voxel_that_fits():
    """PoCL then allows buffers of 256 MiB, which hold 670 square metres; these walls have 1,100."""
    if f"{device_name()}\tPortable Computing Language" not in run("--list-devices").stdout.decode():
        pytest.skip("only PoCL's memory can be limited")
    for i in range(20):
        save_view(i, 8.0, pose=make_pose((10 * i, 0, 0)))
    job, limit = ("r", "--fuse", *camera(), "-o", "x.npy"), {"POCL_MEMORY_LIMIT": 1}
    said = run(*job, env=limit, status=1).said
    assert not Path("x.npy").exists()
    voxel = float(re.search(r"give --voxel ([\d.]+)", said)[1])
    assert VOXEL < voxel < 3 * VOXEL
    run(*job, "--voxel", voxel, env=limit)
    walls = 20 * WIDTH * HEIGHT * (8 / FOCAL) ** 2
    assert len(np.load("x.npy")) == pytest.approx(walls / voxel**2, 0.05)


@pytest.mark.plain_build
@pytest.mark.parametrize("call", ["allocate", "launch"])
def test_a_device_that_fails_at_any_call_leaves_a_message_and_no_file(call):
    record([wall(0.503)], [make_pose((x, 0, 0)) for x in (0, 3, 6)])
    job = command("r", "--fuse", *camera(), "-q", "-j", 1, "-o", "x.ply")
    for after in range(200):
        done = subprocess.run(job, env=os.environ | fault(call, after), text=True, **PIPES)
        if done.returncode == 0:
            break
        assert done.returncode == 1 and done.stderr.count("\n") == 1, (after, done.stderr)
        assert "CL_" in done.stderr or "does not fit" in done.stderr, (after, done.stderr)
        assert os.listdir() == ["r"]
    assert after > 5 and Path("x.ply").read_bytes() == run("r", "--fuse", *camera()).stdout


@pytest.mark.plain_build
def test_a_real_room_agrees_with_open3d(data):
    open3d = pytest.importorskip("open3d")
    folder, core = data / "7scenes-300", open3d.core
    if not folder.is_dir():
        pytest.skip("RGBD2PLY_DATA has no 7scenes-300")
    intrinsics = core.Tensor(np.loadtxt(folder / "camera-intrinsics.txt"))
    volume = open3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight"), (core.float32, core.float32), (1, 1), VOXEL, 8, 10000
    )
    for path in sorted(map(str, folder.glob("*.depth.png"))):
        pose = core.Tensor(np.linalg.inv(np.loadtxt(path.replace("depth.png", "pose.txt"))))
        frame = open3d.t.io.read_image(path), intrinsics, pose, 1000.0, 4.0, 4.0
        volume.integrate(volume.compute_unique_block_coordinates(*frame), *frame)
    ours, theirs = (
        open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float)))
        for points in (
            convert(folder, "--fuse", "--max-depth", 4).points,
            volume.extract_triangle_mesh().vertex["positions"].numpy(),
        )
    )
    assert (np.asarray(ours.compute_point_cloud_distance(theirs)) < 0.015).mean() >= 0.9
    assert (np.asarray(theirs.compute_point_cloud_distance(ours)) < 0.015).mean() >= 0.75
