"""Writes a fuzzer's first corpus: corpus.py KIND FOLDER"""

import contextlib
import io
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import apps
import bags
import images
import videos
from specimens import CALIBRATIONS, CUBE, LENS, LIST, POSES, TRAJECTORIES
from test_spellings import LENSES, MOVED, PAIR, PINHOLES, SEVERAL
from test_typed_text import FORMS


def container_corpus(kind):
    """Small files, so that a mutation often meets a length or a count."""
    depth, color = images.random_frame(6, 4)
    png, time = bags.encoded(".png", depth), bags.stamp
    ros = [bags.tf(time(0), "base", name, (0, 0.1, 0), topic="/tf_static") for name in "dc"]
    for i in range(2):
        ros += [bags.image(bags.DEPTH, time(i), depth, "16UC1", "d")]
        ros += [bags.image(bags.COLOR, time(i), color[..., :2], "yuv422", "c")]
        ros += [bags.camera_info(bags.DEPTH_INFO, time(i), (5, 5, 3, 2), "d", LENS, (6, 4))]
        ros += [bags.tf(time(i), "map", "base", (i, 0, 0))]
    sensor = "/device_0/sensor_0"
    texts = {
        "Depth_0/camera_info": "width=6;height=4;fx=5;ppx=3;fy=5;ppy=2;model=None;coeffs=0,0,0,0,0",
        "Depth_0/image/metadata": "timestamp=1000.5;",
        "option/Depth_Units/value": "0.001",
    } | {
        f"{name}_0/tf/ref_0": "rotation=1,0,0,0,1,0,0,0,1;translation=0,0,0"
        for name in ("Depth", "Color")
    }
    realsense = [
        bags.Message(f"{sensor}/{name}", time(0), "std_msgs/msg/String", {"data": text})
        for name, text in texts.items()
    ]
    inverse = bytes(4) + np.float32([100, -9]).tobytes() + bags.rvl(depth)
    realsense += [
        bags.compressed(f"{sensor}/Depth_0/image", time(0), inverse, "32FC1; compressedDepth rvl"),
        bags.compressed(f"{sensor}/Color_0/image", time(0), bags.encoded(".png", color), "png"),
    ]
    tracks = [("DEPTH", "b16g", 6, 4), ("COLOR", "NV12", 6, 4)]
    blocks = [(0, "DEPTH", depth.tobytes()), (0, "COLOR", bytes(36)), (9, "DEPTH", png)]
    frames = [(POSES[0], depth, color.tobytes())] * 2
    makers = {
        "bag": [partial(bags.bag, messages=ros, codec=c, chunk=600) for c in (None, "LZ4", "BZ2")],
        "mcap": [
            partial(bags.mcap_file, messages=messages, codec=codec, chunk=600, **how)
            for messages in (ros, realsense)
            for codec, how in [("ZSTD", {}), ("NONE", {"enable_crcs": False})]
            + [("NONE", {"use_chunking": False})]
        ],
        "db3": [partial(bags.db3, messages=messages) for messages in (ros, realsense)],
        "mkv": [partial(videos.mkv, tracks=tracks, blocks=blocks, has_sizes=b) for b in (0, 1)],
        "sens": [partial(videos.sens, frames=frames, cameras=[((5, 5, 3, 2), (6, 4))] * 2)],
    }
    with tempfile.TemporaryDirectory() as work:
        return [Path(make(f"{work}/{i}")).read_bytes() for i, make in enumerate(makers[kind])]


def app_corpus():
    frames = [(np.ones((2, 2)), None, [1500, 1500, 2, 2], pose) for pose in POSES[:2]]
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        files = [app(frames) for app in apps.APPS]
        files += [apps.viewer_snapshot("a", np.ones((2, 2)), (5, 5, 1, 1))]
        return [bytes([i]) + Path(file).read_bytes() for i, file in enumerate(files)]


def calibration_texts():
    documents = [*PINHOLES.values(), *LENSES.values(), PAIR | {"depth_to_color": MOVED.tolist()}]
    documents += [text for text, *_ in [*CALIBRATIONS.values(), *SEVERAL.values()]]
    documents += FORMS.values()
    return [each if isinstance(each, str) else json.dumps(each) for each in documents]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def image_corpus(depth, color):
    grey, jpeg = color[..., 0], bags.encoded(".jpg", color)
    exif = b"Exif\0\0II*\0\x08\0\0\0\1\0" + b"\x12\1\3\0\1\0\0\0\6\0\0\0" + bytes(4)
    progressive = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_PROGRESSIVE, 1])[1].tobytes()
    bits, orientation, photometric, planar = 258, 274, 262, 284
    pages = [
        (depth, {orientation: 6}),
        (depth.astype("f4"), {}),
        (np.dstack([depth, depth]).astype("i4"), {}),
        (color, {photometric: 2, planar: 1}),
        (grey, {bits: 4, photometric: 0}),
    ]
    arrays = depth, color, depth > 900, depth.astype(">i8")[None], np.asfortranarray(depth, "f4")
    archive = io.BytesIO()
    np.savez_compressed(archive, depth=depth, time=1)
    rows = [";".join(f"{value / 1000:.3e}" for value in row) for row in depth]
    return [
        *(b"P1 2 1 01", b"P2 2 1 300 1 300", b"P3 1 1 9 1 2 3", b"P4 9 1\n\1\2"),
        *(b"P5 2 1 65535\n\1\2\3\4", b"P6 # a\n1 1 255\n\1\2\3"),
        *(jpeg, progressive, jpeg[:2] + b"\xff\xe1\0" + bytes([len(exif) + 2]) + exif + jpeg[2:]),
        *(bags.encoded(kind, each) for kind in (".bmp", ".tif", ".png") for each in (color, grey)),
        *(bags.encoded(kind, depth) for kind in (".tif", ".png")),
        *(bags.encoded(kind, np.dstack([color, grey])) for kind in (".tif", ".png")),
        *(images.tiff((pixels, tags, None)) for pixels, tags in pages),
        *(npy(each) for each in (*arrays, (depth // 2).astype("f2"))),
        *(npy(each) for each in (color / 255, np.dstack([color, grey]).T, np.dstack([depth] * 3))),
        *(bags.encoded(".pfm", each.astype("f4")) for each in (depth, color)),
        bags.encoded(".webp", color),
        archive.getvalue(),
        "\n".join(rows).encode(),
        "\n".join(["title", *(f"{i};{row};" for i, row in enumerate(rows))]).encode(),
    ]


def corpus(kind):
    if kind == "app":
        return app_corpus()
    if kind in ("bag", "mcap", "db3", "mkv", "sens"):
        return container_corpus(kind)
    depth, color = images.random_frame(19, 9)
    z = (depth // 512).astype("f2")
    texts = {
        "calibration": calibration_texts(),
        "poses": list(TRAJECTORIES.values()),
        "list": [
            LIST,
            '"a\\x0ab" c,d\n',
            "1700000000_033.png\t2024-01-02T030405.5.jpg\n1.5_c0.png\t7.jpg\n",
        ],
        "cloud": [
            "ply\nformat ascii 1.0\ncomment rgbd2ply options=1 frames=2 view=1,0\n"
            "element vertex 1\nproperty float x\n"
            "element face 1\nproperty list uchar int a\nend_header\n1\n",
            *(
                f"ply\nformat {form} 1.0\ncomment rgbd2ply\nelement vertex 1\nproperty float x\n"
                "property float y\nproperty float z\nproperty uint label\nelement face 1\n"
                f"property list uchar int vertex_indices\nend_header\n{body}"
                for form, body in [
                    ("ascii", "1 2 3 4\n3 0 0 0\n"),
                    ("binary_little_endian", "\0" * 16 + "\3" + "\0" * 12),
                    ("binary_big_endian", "A" * 16 + "\4" + "\0" * 16),
                ]
            ),
            *(
                f"ply\r\nformat ascii 1.0\r\ncomment {comment}\r\nobj_info num_cols 2\n"
                "obj_info num_rows 1\nelement vertex 2\n"
                + "".join(f"property double {name}\n" for name in ["x", "y", "z", *more.split()])
                + "property float rgb\nelement face 1\nproperty list uchar uint vertex_index\n"
                "property list uchar float texcoord\nproperty int texnumber\nelement camera 1\n"
                "property int viewportx\nend_header\n1e5 2 3.5 0 0.6 0.8 255\nnan 2 3 1 1 1 4e-39\n"
                "4 0 1 1 0 8 0 0 1 0 1 1 0 1 0\n2\n"
                for comment, more in [
                    ("TextureFile a.png", "s t alpha"),
                    ("rgbd2ply options=0 derived units=mm origin=1,2,3 partial", "nx ny nz"),
                    ("rgbd2ply view=1,0,0,0,0,1,0,0,0,0,1,0", "red green blue"),
                ]
            ),
            "# .PCD v0.7 from rgbd2ply\nFIELDS x rgb\nSIZE 4 4\nPOINTS 1\nDATA binary\n",
            "# rgbd2ply options=1\n# vertices, normals, colours 1\n# faces 1\n\nv 0 0 0\n",
            "solid rgbd2ply options=1 facets 1\n",
            "rgbd2ply options=1".ljust(80) + "\1\0\0\0",
            'glTF....\0\7\0\0....JSON{"asset":{"version":"2.0","generator":"rgbd2ply","NORMAL"',
        ],
        "cube": [CUBE],
    }
    pictures = {
        "image": image_corpus(depth, color),
        "exr": [images.exr({"Z": z}, compression=c) for c in range(8)]
        + [
            images.exr(dict.fromkeys("RGBA", z.astype("f4")), compression=3, tile=(8, 4)),
            images.exr(
                {"a.Depth.Z": depth.astype("u4"), "a.N.X": z}, corner=(-2, 3), display=(0, 0, 9, 9)
            ),
            images.exr_file([images.exr_part({"R": z}, name=name) for name in ("rgb", "depth")]),
        ],
        "png": [
            bytes([width, 9, kind]) + images.filtered(pixels[:, :width], (4, 4, 1, 3, 2))
            for kind, pixels in {
                0: depth,
                1: color,
                16: color[..., 0],
                17: 0 * color[..., 0],
            }.items()
            for width in (3, 19)
        ]
        + [bytes([200, 9, 0]) + images.filtered(np.full((9, 200), 300, "u2"), (4, 4, 1))],
    }
    specimens = pictures.get(kind) or [text.encode() for text in texts[kind]]
    return specimens + [npy(np.diag([9.0, 9, 1]))] * (kind in ("cloud", "calibration"))


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(corpus(sys.argv[1])):
        (folder / f"specimen-{number}").write_bytes(content)
