"""Folders as capture apps write them. Each takes frames of (metres, colour or None, camera, pose).

A camera is fx, fy, cx, cy for the colour's size, which is twice the depth's. A pose has our camera
axes.
"""

import json

import cv2
import numpy as np

import images
from images import millimetres, put, save
from tool import write

OPENGL = np.diag([1.0, -1, -1, 1])


def matrix_of(fx, fy, cx, cy):
    return [fx, 0, cx, 0, fy, cy, 0, 0, 1]


def quaternion_of(pose):
    turn = cv2.Rodrigues(pose[:3, :3])[0].ravel()
    angle = np.linalg.norm(turn)
    return [*(turn * np.sinc(angle / 2 / np.pi) / 2), np.cos(angle / 2)]


def size_of(frames, *keys):
    return dict(zip(keys, (2 * side for side in frames[0][0].shape[::-1]), strict=True))


def save_images(frames, depth_name, color_name):
    for i, (metres, color, _, _) in enumerate(frames):
        if depth_name.endswith("exr"):
            write(depth_name.format(i), "")
            put(depth_name.format(i), images.exr({"R": metres.astype("f4")}))
        else:
            save(depth_name.format(i), millimetres(metres))
        if color is not None:
            save(color_name.format(i), color)


def record3d(frames):
    save_images(frames, "r/depth/{}.exr", "r/rgb/{}.jpg")
    metadata = size_of(frames, "w", "h") | {
        "K": np.reshape(matrix_of(*frames[0][2]), (3, 3)).T.ravel().tolist(),
        "perFrameIntrinsicCoeffs": [camera for _, _, camera, _ in frames],
        "poses": [[*quaternion_of(pose @ OPENGL), *pose[:3, 3]] for *_, pose in frames],
    }
    return write("r/metadata.json", json.dumps(metadata, indent=1))


def scanner(frames):
    save_images(frames, "r/depth_{:05}.png", "r/frame_{:05}.jpg")
    for name in ("textured_output.jpg", "thumb_00000.jpg"):
        save(f"r/{name}", np.zeros((8, 8), np.uint8))
    save("r/conf_00000.png", np.full(frames[0][0].shape, 2, np.uint8))
    for i, (_, _, camera, pose) in enumerate(frames):
        own = {"intrinsics": matrix_of(*camera), "cameraPoseARFrame": list((pose @ OPENGL).ravel())}
        last = write(f"r/frame_{i:05}.json", json.dumps(own, indent=1))
    return last


def polycam(frames):
    save_images(frames, "r/keyframes/depth/8{}0123.png", "r/keyframes/images/8{}0123.jpg")
    save("r/cover.png", np.zeros((8, 8, 3), np.uint8))
    for i, (_, _, camera, pose) in enumerate(frames):
        own = size_of(frames, "width", "height") | dict(
            zip(("fx", "fy", "cx", "cy"), camera, strict=True)
        )
        for folder, matrix in [("corrected_cameras", pose @ OPENGL), ("cameras", np.eye(4))]:
            own |= {f"t_{row}{column}": matrix[row, column] for row, column in np.ndindex(3, 4)}
            last = write(f"r/keyframes/{folder}/8{i}0123.json", json.dumps(own, indent=1))
    return last


def nerfstudio(frames):
    save_images(frames, "r/z/{}.png", "r/pictures/p{}.jpg")
    items = [
        {"file_path": f"./pictures/p{i}.jpg", "depth_file_path": f"z/{i}.png"}
        | {"fl_x": fx, "fl_y": fy, "cx": cx + 0.5, "cy": cy + 0.5}
        | {"transform_matrix": (pose @ OPENGL).tolist()}
        for i, (_, _, (fx, fy, cx, cy), pose) in enumerate(frames)
    ]
    whole = size_of(frames, "w", "h") | {"camera_model": "OPENCV", "frames": items[::-1]}
    return write("r/transforms.json", json.dumps(whole, indent=1))


def stray(frames):
    """Its numbers are for 1920x1440, whatever size the pictures have."""
    save_images(frames, "r/depth/{:06}.png", "r/rgb/{:06}.jpg")
    scale = 1920 / size_of(frames, "w", "h")["w"]
    text = "timestamp, frame, x, y, z, qx, qy, qz, qw, fx, fy, cx, cy"
    text += ", distortion_center_x, distortion_center_y\n"
    for i, (_, _, camera, pose) in enumerate(frames):
        camera = (np.array(camera) + (0, 0, 0.5, 0.5)) * scale - (0, 0, 0.5, 0.5)
        values = [258528.3 + i / 60, f"{i:06}", *pose[:3, 3], *quaternion_of(pose), *camera]
        text += ", ".join(map(str, values + ([960, 720] if i % 2 else ["", ""]))) + "\n"
    write("r/camera_matrix.csv", "999, 0, 960\n0, 999, 720\n0, 0, 1\n")
    return write("r/odometry.csv", text)


def viewer_snapshot(stem, depth, camera):
    put(f"{stem}_Depth.raw", depth.astype("<u2").tobytes())
    save(f"{stem}_Depth.png", np.full((*depth.shape, 3), (0, 0, 255), np.uint8))
    return write(
        f"{stem}_Depth_metadata.csv",
        "Frame Info: \nType,Depth\nFormat,Z16\nFrame Number,1\nTimestamp (ms),1000.00\n"
        f"Resolution x,{depth.shape[1]}\nResolution y,{len(depth)}\nBytes per pixel,2\n\n"
        "Intrinsic:,\nFx,{}\nFy,{}\nPPx,{}\nPPy,{}\nDistorsion,Brown Conrady\n".format(*camera),
    )


APPS = [record3d, scanner, polycam, nerfstudio, stray]
