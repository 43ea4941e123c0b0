"""Matroska and .sens files for tests, byte by byte: no library writes them as recorders do."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np

UNKNOWN_SIZE = b"\x01" + b"\xff" * 7


def element(id, *parts, size=None):
    content = b"".join(
        part.to_bytes(4)
        if isinstance(part, int)
        else part.encode()
        if isinstance(part, str)
        else part
        for part in parts
    )
    return bytes.fromhex(id) + (size or (len(content) | 1 << 56).to_bytes(8)) + content


def azure_calibration():
    def camera(location, parameters, translation):
        model = "CALIBRATION_LensDistortionModelBrownConrady"
        return {
            "Location": f"CALIBRATION_CameraLocation{location}",
            "Intrinsics": {"ModelType": model, "ModelParameters": parameters + [0] * 9},
            "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": translation},
        }

    depth = camera("D0", [0.5, 0.51, 0.49, 0.49, 0.05], [0, 0, 0])
    color = camera("PV0", [0.5, 0.5, 0.47, 0.63, 0.02], [-0.032, -0.002, 0.004])
    return json.dumps({"CalibrationInformation": {"Cameras": [depth, color]}})


def mkv(path, tracks, blocks, delay=0, has_sizes=True, calibration=None, start=0, has_crcs=False):
    """Tracks are (name, FourCC, width, height), and blocks (microseconds, track's name, bytes)."""

    def section(id, *parts, size=None):
        crc = element("BF", struct.pack("<I", zlib.crc32(b"".join(parts))))
        return element(id, *[crc] * has_crcs, *parts, size=size)

    entries = []
    for number, (name, fourcc, width, height) in enumerate(tracks, 1):
        bitmap = struct.pack("<IiiHH4s20x", 40, width, height, 1, 16, fourcc.encode())
        video = element("E0", element("B0", width), element("BA", height))
        identity = element("D7", number), element("73C5", number), element("83", 1)
        codec = element("86", "V_MS/VFW/FOURCC"), element("63A2", bitmap)
        entries.append(element("AE", *identity, element("536E", name), *codec, video))
    attached = element("466E", "calibration.json"), element("4660", "application/octet-stream")
    attached += element("465C", calibration or azure_calibration(), b"\0"), element("46AE", 1)
    tags = [
        element("67C8", element("45A3", name), element("4487", str(nanoseconds)))
        for name, nanoseconds in [("K4A_DEPTH_DELAY_NS", delay), ("K4A_START_OFFSET_NS", start)]
    ]
    parts = [
        section(
            "1549A966", element("2AD7B1", 1000), element("4D80", "test"), element("5741", "test")
        ),
        section("1654AE6B", *entries),
        section("1941A469", element("61A7", *attached)),
        section("1254C367", *(element("7373", element("63C0"), tag) for tag in tags)),
    ]
    size = None if has_sizes else UNKNOWN_SIZE
    for time, name, content in sorted(blocks, key=lambda block: block[0]):
        number = [track[0] for track in tracks].index(name) + 1
        block = element("A3", struct.pack(">BhB", 0x80 | number, time % 1000, 0x80), content)
        parts.append(section("1F43B675", element("E7", time - time % 1000), block, size=size))
    head = element("1A45DFA3", element("4282", "matroska"), element("4287", 2), element("4285", 2))
    Path(path).write_bytes(head + element("18538067", *parts, size=size))
    return path


def sens(path, frames, cameras, codings=(0, 1), depth_to_color=None, period=33000, scale=1000):
    """Frames are (pose, depth, colour's bytes); cameras (pinhole, size) for colour, then depth."""
    content = struct.pack("<IQ", 4, 6) + b"Sensor"
    extrinsics = np.eye(4), np.eye(4) if depth_to_color is None else depth_to_color
    for ((fx, fy, cx, cy), _), moved in zip(cameras, extrinsics, strict=True):
        matrix = [[fx, 0, cx, 0], [0, fy, cy, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
        content += np.array([matrix, moved], "<f4").tobytes()
    content += struct.pack("<2i4IfQ", *codings, *cameras[0][1], *cameras[1][1], scale, len(frames))
    for i, (pose, depth, color) in enumerate(frames):
        stored = zlib.compress(depth.tobytes()) if codings[1] == 1 else depth.tobytes()
        content += np.array(pose, "<f4").tobytes()
        content += struct.pack("<4Q", i * period, i * period, len(color), len(stored))
        content += color + stored
    Path(path).write_bytes(content + bytes(8))
    return path
