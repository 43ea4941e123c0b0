"""The peers at their best: peers.py JOB LIST FX,FY,CX,CY,SCALE [MERGED_OUTPUT]

LIST holds DEPTH, COLOR and OUTPUT a line. Each job imports only what it uses, and uses all cores.
"""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

JOB = sys.argv[1]
with open(sys.argv[2]) as listing:
    FRAMES = [line.rstrip("\n").split("\t") for line in listing]
FX, FY, CX, CY, SCALE = CAMERA = tuple(map(float, sys.argv[3].split(",")))
CORES = min(len(os.sched_getaffinity(0)), len(FRAMES))


def decode(frame: list[str]) -> tuple[Any, Any]:
    import cv2

    color = cv2.cvtColor(cv2.imread(frame[1]), cv2.COLOR_BGR2RGB)
    return cv2.imread(frame[0], cv2.IMREAD_UNCHANGED), color


def with_numpy(frame: list[str]) -> None:
    from numpy_cloud import write_cloud

    write_cloud(frame[2], *decode(frame), CAMERA)


@cache
def rays_on_gpu(height: int, width: int) -> Any:
    import cupy

    from numpy_cloud import tables

    x, y, _, _ = tables(height, width, CAMERA)
    return cupy.stack([cupy.asarray(x), cupy.asarray(y), cupy.ones(x.size, "f4")], -1)


def with_cupy(frame: list[str]) -> None:
    import cupy

    from numpy_cloud import write_ply

    depth, color = decode(frame)
    stored = cupy.asarray(depth).ravel()
    points = rays_on_gpu(*depth.shape) * (stored * cupy.float32(1 / SCALE))[:, None]
    records = cupy.concatenate([points.view("u1"), cupy.asarray(color).reshape(-1, 3)], 1)
    write_ply(frame[2], records[(stored > 0) & (stored < 65535)].get())


def open3d_cloud(frame: list[str]) -> Any:
    import open3d as o3d

    depth, color = o3d.io.read_image(frame[0]), o3d.io.read_image(frame[1])
    pair = o3d.geometry.RGBDImage.create_from_color_and_depth(
        color, depth, SCALE, 65534.5 / SCALE, False
    )
    width, height = map(int, depth.get_max_bound())
    camera = o3d.camera.PinholeCameraIntrinsic(width, height, FX, FY, CX, CY)
    return o3d.geometry.PointCloud.create_from_rgbd_image(pair, camera)


def with_open3d(frame: list[str]) -> None:
    import open3d as o3d

    cloud = open3d_cloud(frame)
    if JOB == "open3d-clean":
        cloud, _ = cloud.remove_statistical_outlier(20, 2.0)
        cloud.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(30))
        cloud.orient_normals_towards_camera_location()
    o3d.io.write_point_cloud(frame[2], cloud)


def merge_with_open3d() -> None:
    """Threads, as processes would have to copy their clouds. Long runs are thinned as they go."""
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import open3d as o3d

    def placed(frame: list[str]) -> Any:
        return open3d_cloud(frame).transform(np.loadtxt(frame[0].replace("depth.png", "pose.txt")))

    def thinned(frames: list[list[str]]) -> Any:
        cloud = o3d.geometry.PointCloud()
        for frame in frames:
            cloud += placed(frame)
        return on_grid(cloud)

    def on_grid(cloud: Any) -> Any:
        # Open3D's cells start half a cell below the lowest point; this one aligns them with ours.
        cloud.points.append([-99.995] * 3)
        cloud.colors.append([0, 0, 0])
        return cloud.voxel_down_sample(0.01)

    with ThreadPoolExecutor(CORES) as pool:
        parts = list(pool.map(thinned, [FRAMES[i : i + 40] for i in range(0, len(FRAMES), 40)]))
    whole = parts[0]
    for part in parts[1:]:
        whole += part
    o3d.io.write_point_cloud(sys.argv[4], on_grid(whole) if len(parts) > 1 else whole)


def fuse_with_open3d() -> None:
    """Blocks of 8 and 16-bit sums were its fastest and smallest. It uses all cores by itself."""
    import numpy as np
    import open3d as o3d

    core = o3d.core
    camera = core.Tensor(np.array([[FX, 0, CX], [0, FY, CY], [0, 0, 1]]))
    volume = o3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight", "color"),
        (core.float32, core.uint16, core.uint16),
        (1, 1, 3),
        voxel_size=0.01,
        block_resolution=8,
        block_count=10000,
    )
    cuts = {"depth_scale": SCALE, "depth_max": 4.0, "trunc_voxel_multiplier": 4.0}
    for frame in FRAMES:
        depth, color = map(o3d.t.io.read_image, frame[:2])
        pose = core.Tensor(np.linalg.inv(np.loadtxt(frame[0].replace("depth.png", "pose.txt"))))
        blocks = volume.compute_unique_block_coordinates(depth, camera, pose, **cuts)
        volume.integrate(blocks, depth, color, camera, camera, pose, **cuts)
    o3d.t.io.write_triangle_mesh(sys.argv[4], volume.extract_triangle_mesh())


def track_with_open3d(block_side: int) -> None:
    """Its dense SLAM. Its example has blocks of 16; 8 is faster. Truncation is half a block."""
    import numpy as np
    import open3d as o3d

    core, slam = o3d.core, o3d.t.pipelines.slam
    camera, device = (
        core.Tensor(np.array([[FX, 0, CX], [0, FY, CY], [0, 0, 1]])),
        core.Device("CPU:0"),
    )
    pose, places = core.Tensor(np.eye(4)), []
    model = slam.Model(0.01, block_side, 160000 // block_side, pose, device)
    seen, cast = slam.Frame(480, 640, camera, device), slam.Frame(480, 640, camera, device)
    for i, frame in enumerate(FRAMES):
        seen.set_data_from_image("depth", o3d.t.io.read_image(frame[0]))
        seen.set_data_from_image("color", o3d.t.io.read_image(frame[1]))
        if i > 0:
            pose = pose @ model.track_frame_to_model(seen, cast, SCALE, 4.0, 0.07).transformation
        model.update_frame_pose(i, pose)
        model.integrate(seen, SCALE, 4.0, block_side / 2)
        model.synthesize_model_frame(cast, SCALE, 0.1, 4.0, block_side / 2, False)
        places.append([i, *pose.numpy()[:3, 3]])
    o3d.t.io.write_triangle_mesh(sys.argv[4], model.extract_trianglemesh())
    np.savetxt(os.path.join(os.path.dirname(sys.argv[4]), "poses.txt"), places)


def on_all_cores(convert: Callable[[list[str]], None]) -> None:
    """A process a core, each with one thread."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    share = 0
    for child in range(1, CORES):
        if os.fork() == 0:
            share = child
            break
    for frame in FRAMES[share::CORES]:
        convert(frame)
    os._exit(share == 0 and any(os.wait()[1] for _ in range(1, CORES)))


if JOB == "open3d-merge":
    merge_with_open3d()
elif JOB == "open3d-fuse":
    fuse_with_open3d()
elif JOB.startswith("open3d-track-"):
    track_with_open3d(int(JOB.removeprefix("open3d-track-")))
elif JOB == "cupy-threads":
    from concurrent.futures import ThreadPoolExecutor

    list(ThreadPoolExecutor(CORES).map(with_cupy, FRAMES))
else:
    on_all_cores({"numpy": with_numpy, "cupy": with_cupy}.get(JOB, with_open3d))
