"""ROS recordings for tests, serialised and written by `rosbags` and `mcap`."""

import io
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from images import random_frame, save
from specimens import PINHOLE
from tool import listed, records, run

pytest.importorskip("rosbags")
from mcap import reader as mcap_reader  # noqa: E402
from mcap import writer as mcap  # noqa: E402
from rosbags import rosbag1, rosbag2, typesys  # noqa: E402

START, PERIOD = 1_700_000_000 * 10**9, 33_000_000
DEPTH, COLOR = "/camera/depth/image_raw", "/camera/color/image_raw"
DEPTH_INFO, COLOR_INFO = "/camera/depth/camera_info", "/camera/color/camera_info"
CAMERA = "--intrinsics", listed(PINHOLE)
TF = "tf2_msgs/msg/TFMessage"


@dataclass
class Message:
    """`fields` are nested dictionaries, so that either ROS can serialise them."""

    topic: str
    time: int
    type: str
    fields: dict


def header(stamp, frame):
    stamp = {"sec": stamp // 10**9, "nanosec": stamp % 10**9}
    return {"seq": 0, "stamp": stamp, "frame_id": frame}


def image(topic, stamp, pixels, encoding, frame="optical", padding=0, size=None, late=0):
    rows = np.frombuffer(pixels.tobytes(), "u1").reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    height, width = size or pixels.shape[:2]
    fields = {"header": header(stamp, frame), "height": height, "width": width}
    fields |= {"encoding": encoding, "is_bigendian": int(pixels.dtype.byteorder == ">")}
    fields |= {"step": rows.shape[1], "data": rows.ravel()}
    return Message(topic, stamp + late, "sensor_msgs/msg/Image", fields)


def compressed(topic, stamp, content, format, frame="optical"):
    fields = {"header": header(stamp, frame), "format": format}
    fields["data"] = np.frombuffer(content, "u1")
    return Message(topic, stamp, "sensor_msgs/msg/CompressedImage", fields)


def camera_info(topic, stamp, pinhole=PINHOLE, frame="optical", lens=(), size=(64, 48), **more):
    fx, fy, cx, cy = pinhole
    roi = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
    fields = {"header": header(stamp, frame), "width": size[0], "height": size[1]}
    fields |= {"distortion_model": "plumb_bob", "d": lens, "k": [fx, 0, cx, 0, fy, cy, 0, 0, 1]}
    fields |= {"r": np.eye(3).ravel(), "p": [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0]}
    fields |= {"binning_x": 0, "binning_y": 0} | more | {"roi": roi | more.get("roi", {})}
    fields |= {key: np.array(fields[key], float) for key in "dkrp"}
    return Message(topic, stamp, "sensor_msgs/msg/CameraInfo", fields)


def tf(stamp, parent, child, place, quaternion=(0, 0, 0, 1), topic="/tf"):
    move = {"translation": dict(zip("xyz", place, strict=True))}
    move["rotation"] = dict(zip("xyzw", quaternion, strict=True))
    link = {"header": header(stamp, parent), "child_frame_id": child, "transform": move}
    return Message(topic, stamp, TF, {"transforms": [link]})


def stamp(i):
    return START + i * PERIOD


def frames(count):
    return [random_frame(seed=i) for i in range(count)]


def capture(count=4, late=0):
    """Registered depth and colour, each with its CameraInfo. Colour is recorded `late`."""
    messages = []
    for i, (depth, color) in enumerate(frames(count)):
        messages += [camera_info(DEPTH_INFO, stamp(i)), image(DEPTH, stamp(i), depth, "16UC1")]
        messages += [camera_info(COLOR_INFO, stamp(i) + 10**6)]
        messages += [image(COLOR, stamp(i) + 10**6, color, "rgb8", late=late)]
    return messages


def without(messages, *topics):
    return [message for message in messages if message.topic not in topics]


@cache
def store_of(is_ros1):
    store = typesys.get_typestore(typesys.Stores["ROS1_NOETIC" if is_ros1 else "ROS2_HUMBLE"])
    if is_ros1:
        store.register(
            typesys.get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF)
        )
    return store


def build(store, type, fields):
    values = {}
    for name, (kind, detail) in store.fielddefs[type][1]:
        value = fields[name.lower()]
        if kind.name == "NAME":
            value = build(store, detail, value)
        elif isinstance(value, list):
            value = [build(store, detail[0][1], item) for item in value]
        values[name] = value
    return store.types[type](**values)


def serialised(messages, is_ros1, **how):
    store = store_of(is_ros1)
    for message in sorted(messages, key=lambda message: message.time):
        built = build(store, message.type, message.fields)
        serialise = store.serialize_ros1 if is_ros1 else store.serialize_cdr
        yield message, bytes(serialise(built, message.type, **how))


def write_with_rosbags(writer, messages, is_ros1):
    connections = {}
    with writer:
        for message, content in serialised(messages, is_ros1):
            if message.topic not in connections:
                connections[message.topic] = writer.add_connection(
                    message.topic, message.type, typestore=store_of(is_ros1)
                )
            writer.write(connections[message.topic], message.time, content)


def bag(path, messages, codec=None, chunk=12000):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = chunk
    if codec:
        writer.set_compression(writer.CompressionFormat[codec])
    write_with_rosbags(writer, messages, True)
    return path


def folder(path, messages, storage="SQLITE3", mode=None):
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if mode:
        writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    write_with_rosbags(writer, messages, False)
    return path


def db3(path, messages):
    next(Path(folder(f"{path}.folder", messages)).glob("*.db3")).rename(path)
    return path


def mcap_file(path, messages, codec="NONE", coding="cdr", chunk=12000, how=None, **options):
    channels = {}
    with open(path, "wb") as file:
        writer = mcap.Writer(file, chunk, mcap.CompressionType[codec], **options)
        writer.start()
        for message, content in serialised(messages, coding == "ros1", **(how or {})):
            if message.topic not in channels:
                type = message.type.replace("/msg", "") if coding == "ros1" else message.type
                schema = writer.register_schema(type, "", b"")
                channels[message.topic] = writer.register_channel(message.topic, coding, schema)
            writer.add_message(channels[message.topic], message.time, content, message.time)
        writer.finish()
    return path


def mcap_messages(content):
    return mcap_reader.NonSeekingReader(io.BytesIO(content)).iter_messages()


UNINDEXED = {"index_types": mcap.IndexType.NONE, "repeat_channels": False, "repeat_schemas": False}
UNINDEXED |= {"use_statistics": False, "use_summary_offsets": False}

# Each takes a path and messages.
WRITERS = {
    "bag": bag,
    "bag lz4": lambda *job: bag(*job, "LZ4"),
    "bag bz2": lambda *job: bag(*job, "BZ2"),
    "mcap": mcap_file,
    "mcap lz4": lambda *job: mcap_file(*job, "LZ4"),
    "mcap zstd": lambda *job: mcap_file(*job, "ZSTD"),
    "mcap unindexed": lambda *job: mcap_file(*job, "ZSTD", **UNINDEXED),
    "mcap unchunked": lambda *job: mcap_file(*job, use_chunking=False),
    "mcap ros1": lambda *job: mcap_file(*job, coding="ros1"),
    "mcap big-endian": lambda *job: mcap_file(*job, how={"little_endian": False}),
    "db3": db3,
    "folder db3": folder,
    "folder mcap": lambda *job: folder(*job, "MCAP"),
    "folder of compressed messages": lambda *job: folder(*job, mode="MESSAGE"),
}


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def rvl(depth):
    """After Wilson, "Fast lossless depth image compression" (2017)."""
    values, numbers, at, last = depth.ravel().tolist(), [], 0, 0
    while at < len(values):
        first = next((i for i in range(at, len(values)) if values[i]), len(values))
        end = next((i for i in range(first, len(values)) if not values[i]), len(values))
        numbers += [first - at, end - first]
        for value in values[first:end]:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        at = end
    digits = ""
    for number in numbers:
        *lower, top = reversed(f"{number:o}")
        digits += "".join(f"{int(digit) + 8:x}" for digit in lower) + top
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *depth.shape[::-1], *words)


def clouds_in(path):
    return {file.name: records(file.read_bytes()) for file in sorted(Path(path).iterdir())}


def clouds_of(recording, *options, **how):
    """By name. Also what was said."""
    output = f"out-{len(list(Path().glob('out-*')))}"
    Path(output).mkdir()
    said = run(recording, "-o", output, *options, **how).said
    return clouds_in(output), said


def as_folder(pairs, *options):
    """The clouds of the same frames as image files. A colour may be None."""
    root = f"folder-{len(list(Path().glob('folder-*')))}"
    lines = ""
    for i, (depth, color) in enumerate(pairs):
        lines += save(f"{root}/depth/{i:06}.{'tiff' if depth.dtype.kind == 'f' else 'png'}", depth)
        lines += "\n" if color is None else f"\t{save(f'{root}/rgb/{i:06}.png', color)}\n"
    return clouds_of("--list=-", *(options or CAMERA), input=lines.encode())[0]
