"""Records frames with RealSense's SDK, from a software device: record_realsense.py JOB.npz OUTPUT

sdk.npz gets where the SDK puts the first frame's pixels, in space and in the colour image.
"""

import sys
import time

import numpy as np
import pyrealsense2 as rs

job = np.load(sys.argv[1])
device = rs.software_device()
depth_sensor, color_sensor = device.add_sensor("Stereo Module"), device.add_sensor("RGB Camera")


def add_stream(sensor, kind, format, images, numbers):
    camera, stream = rs.intrinsics(), rs.video_stream()
    camera.height, camera.width = stream.height, stream.width = images.shape[1:3]
    camera.fx, camera.fy, camera.ppx, camera.ppy, *camera.coeffs = numbers
    camera.model = getattr(rs.distortion, str(job["model"]))
    stream.type, stream.fmt, stream.intrinsics = kind, format, camera
    stream.uid, stream.fps, stream.bpp = int(kind), 30, images[0, 0, 0].nbytes
    return sensor.add_video_stream(stream).as_video_stream_profile(), camera


depths, colors, unit = job["depths"], job["colors"], float(job["unit"])
color_format = getattr(rs.format, str(job["format"]))
depth, depth_camera = add_stream(
    depth_sensor, rs.stream.depth, rs.format.z16, depths, job["depth_camera"]
)
color, color_camera = add_stream(
    color_sensor, rs.stream.color, color_format, colors, job["color_camera"]
)
depth_sensor.add_read_only_option(rs.option.depth_units, unit)
extrinsics = rs.extrinsics()
extrinsics.rotation = job["depth_to_color"][:3, :3].T.ravel().tolist()
extrinsics.translation = job["depth_to_color"][:3, 3].tolist()
depth.register_extrinsics_to(color, extrinsics)

recorder = rs.recorder(sys.argv[2], device)
streams = [(depth_sensor, depth, depths), (color_sensor, color, colors)]
for sensor, (_, profile, _) in zip(recorder.query_sensors(), streams, strict=True):
    sensor.open(profile)
    sensor.start(lambda frame: None)
for i in range(len(depths)):
    for sensor, profile, images in streams:
        frame = rs.software_video_frame()
        frame.pixels, frame.profile, frame.depth_units = images[i], profile, unit
        frame.bpp, frame.stride = images[i, 0, 0].nbytes, images[i, 0].nbytes
        frame.timestamp, frame.frame_number = 1000 + 33.0 * i, i + 1
        frame.domain = rs.timestamp_domain.hardware_clock
        sensor.on_video_frame(frame)
        time.sleep(0.03)  # so colour arrives nearer to the next depth than its stamp says
for sensor in recorder.query_sensors():
    sensor.stop()
    sensor.close()
del sensor, recorder

points = [
    rs.rs2_deproject_pixel_to_point(depth_camera, [u, v], depths[0, v, u] * unit)
    for v, u in np.argwhere(depths[0])
]
pixels = [
    rs.rs2_project_point_to_pixel(color_camera, rs.rs2_transform_point_to_point(extrinsics, point))
    for point in points
]
np.savez("sdk.npz", points=points, pixels=pixels)
