"""What cameras' own software records: RealSense's files, an Azure Kinect's Matroska, and .sens."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import bags
import reference
import videos
from bags import as_folder, clouds_of, frames
from images import put, random_frame, save
from specimens import PINHOLE, POSES
from tool import (
    KINECT,
    ROOT,
    convert,
    listed,
    need,
    read_ply,
    records,
    refused,
    reports,
    run,
    statuses,
    write,
)

DEPTH_TO_COLOR = reference.pose_of((0.015, 0.001, 0.002), (0.01, -0.02, 0.05, 1))


def record_with_sdk(version, name, **job):
    sdk = next((ROOT / "build/realsense").glob(f"{version}*"), None)
    if not sdk:
        pytest.skip("pyrealsense2 is not installed")
    np.savez("job.npz", **job)
    script = [sys.executable, ROOT / "tests/record_realsense.py", "job.npz", name]
    subprocess.run(script, env={**os.environ, "PYTHONPATH": sdk}, check=True, timeout=120)
    return name


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "version, name, format", [("2.55", "r.bag", "uyvy"), ("2.59", "r.db3", "yuyv")]
)
def test_realsense_recordings_of_yuv(version, name, format):
    yuv = np.random.default_rng(1).integers(16, 240, (1, 48, 64, 2)).astype("u1")
    job = {"depths": np.full((1, 48, 64), 1000, "u2"), "colors": yuv, "format": format}
    job |= dict.fromkeys(["depth_camera", "color_camera"], [*PINHOLE, 0.1, 0, 0, 0, 0])
    record_with_sdk(version, name, **job, model="none", unit=0.001, depth_to_color=np.eye(4))
    cloud = convert(name, "--merge", "--poses", write("p", "0 0 0 0 0 0 1\n"))
    expected = cv2.cvtColor(yuv[0], getattr(cv2, f"COLOR_YUV2RGB_{format.upper()}"))
    assert abs(cloud.colors - expected.reshape(-1, 3).astype(int)).max() <= 1
    reference.assert_close(cloud.points, reference.points(job["depths"][0], PINHOLE))


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "version, name, format, model",
    [
        ("2.55", "r.bag", "rgb8", "brown_conrady"),
        ("2.55", "r.bag", "bgra8", "inverse_brown_conrady"),
        ("2.59", "r.db3", "bgr8", "brown_conrady"),
        ("2.59", "r.db3", "rgba8", "inverse_brown_conrady"),
    ],
)
def test_realsense_recordings_agree_with_the_sdk_that_wrote_them(version, name, format, model):
    v, u = np.mgrid[:48, :64]
    depths = np.array([4000 + 400 * i + 9 * u + 5 * v for i in range(3)], "u2")
    colors = np.array([np.dstack([4 * u, 5 * v, 0 * u + 50 * i, 0 * u]) for i in range(3)], "u1")
    lens = [-0.055, 0.065, -0.005, 0.007, -0.02]  # a D455's, with ten times its p1 and p2
    record_with_sdk(
        version,
        name,
        depths=depths,
        colors=np.ascontiguousarray(colors[..., ["rgba".index(c) for c in format[:-1]]]),
        format=format,
        model=model,
        unit=0.00025,
        depth_camera=[*PINHOLE, *lens],
        color_camera=[45, 46, 32, 23, *lens],
        depth_to_color=DEPTH_TO_COLOR,
    )
    clouds, said = clouds_of(name)
    found, expected = [read_ply(cloud) for cloud in clouds.values()], np.load("sdk.npz")
    assert [set(cloud.colors[:, 2]) for cloud in found] == [{0}, {50}, {100}]
    reference.assert_near(found[0].points, expected["points"], 1e-5)
    assert abs(found[0].colors[:, :2] - expected["pixels"] * (4, 5)).max() < 0.6
    assert "warning" not in said
    refused(name, "--save-poses", "p", naming=["no poses", "--track"])


AZURE_DEPTH = "DEPTH", "b16g", 320, 288


def azure_depths(count):
    v, u = np.mgrid[:288, :320]
    return [(1000 + 100 * i + u + 2 * v).astype("u2") for i in range(count)]


def azure_blocks(depths, colors, delay=0):
    blocks = [(50000 + 66000 * i, "COLOR", color) for i, color in enumerate(colors) if color]
    for i, depth in enumerate(depths):
        blocks.append((50000 + 66000 * i + delay, "DEPTH", depth.byteswap().tobytes()))
        blocks.append((50000 + 66000 * i + delay, "IR", (depth // 2).byteswap().tobytes()))
    return blocks


def azure_tracks(fourcc):
    return [("COLOR", fourcc, 1280, 720), ("IR", *AZURE_DEPTH[1:]), AZURE_DEPTH]


@pytest.mark.parametrize("fourcc", ["MJPG", "BGRA", "NV12", "YUY2"])
def test_a_matroska_file_gives_what_its_images_and_calibration_do(fourcc):
    color = cv2.resize(random_frame()[1], (1280, 720))
    yuv = np.clip(color, 16, 235).ravel()
    if fourcc == "MJPG":
        stored = Path(name := save("c.jpg", color)).read_bytes()
    elif fourcc == "BGRA":
        stored, name = color[..., [2, 1, 0, 0]].tobytes(), save("c.ppm", color)
    else:
        yuv = np.resize(yuv, (1080, 1280) if fourcc == "NV12" else (720, 1280, 2))
        stored = yuv.tobytes()
        name = save("c.ppm", cv2.cvtColor(yuv, getattr(cv2, f"COLOR_YUV2RGB_{fourcc}")))
    depths = azure_depths(1)
    clouds, said = clouds_of(videos.mkv("r", azure_tracks(fourcc), azure_blocks(depths, [stored])))
    camera = write("k.json", videos.azure_calibration())
    found, expected = (
        read_ply(clouds["000000.ply"]),
        convert(save("d.png", depths[0]), name, "--camera", camera),
    )
    assert np.array_equal(found.points, expected.points) and "warning" not in said
    assert abs(found.colors - expected.colors.astype(int)).max() <= (fourcc in "NV12 YUY2")


@pytest.mark.parametrize("is_remuxed", [False, True])
def test_a_depth_delay_and_captures_that_lack_an_image(is_remuxed):
    depths = azure_depths(3)
    colors = [bags.encoded(".jpg", np.full((720, 1280, 3), 60 * i, "u1")) for i in range(4)]
    colors[1] = None
    videos.mkv("r.mkv", azure_tracks("MJPG"), azure_blocks(depths, colors, 50000), 50_000_000)
    if is_remuxed:
        need("mkvmerge")
        subprocess.run(["mkvmerge", "-q", "-o", "other.mkv", "r.mkv"], check=True)
    clouds, said = clouds_of("other.mkv" if is_remuxed else "r.mkv", "--uncolored", "7,7,7")
    found = [read_ply(cloud).colors for cloud in clouds.values()]
    assert set(found[0].ravel()) - {7} == {0} and found[1] is None
    assert set(found[2].ravel()) - {7} == {120} and "1 frame without colour" in said


def test_times_include_the_start_offset_and_poses_saved_without_it_still_match():
    start = 0.132  # two frames, so that a pose of either clock lies at each time
    videos.mkv("r", [AZURE_DEPTH], azure_blocks(azure_depths(4), [])[::2], start=132_000_000)
    times = 0.05 + 0.066 * np.arange(4)

    def places_by(poses):
        run("r", "--poses", poses, "--save-poses", "saved", "--as-given")
        assert np.loadtxt("saved")[:, 0] == pytest.approx(times + start)
        return np.loadtxt("saved")[:, 1]

    write("sdk", "".join(f"{t:.1f} {t:.1f} 0 0 0 0 0 1\n" for t in np.arange(10) / 10))
    assert places_by("sdk") == pytest.approx(times + start)
    title = Path("saved").read_text().splitlines(keepends=True)
    title = "".join(line for line in title if line.startswith("#"))
    for shift in (0, start):  # as release 1.1.0 saved them, and as this one does
        write(
            "own",
            title + "".join(f"{t + shift:.6f} {i} 0 0 0 0 0 1\n" for i, t in enumerate(times)),
        )
        assert list(places_by("own")) == [0, 1, 2, 3]


def test_a_matroska_file_that_cannot_be_used_says_why():
    blocks = azure_blocks(azure_depths(1), [b"\0\0\0\1"])
    refused(videos.mkv("a", azure_tracks("H264"), blocks), "-o", "o", naming="'H264'")
    videos.mkv("b", azure_tracks("MJPG")[1:2], blocks[2:])
    refused("b", "-o", "o", naming=["no depth", "IR (b16g)"])
    videos.mkv("c", [AZURE_DEPTH], blocks[1:2], calibration='{"CalibrationInformation": {}}')
    refused("c", "-o", "o", naming=["Cameras", "--camera"])
    assert statuses("c", "-o", "o", "--focal", 250) == ["ok"]


@pytest.mark.parametrize("codings", [(0, 0), (1, 1)])
def test_a_sens_file_gives_its_cameras_and_unit(codings):
    pairs = [(depth, cv2.resize(color, (96, 72))) for depth, color in frames(3)]
    stored = [bags.encoded(".png", c) if codings[0] else c.tobytes() for _, c in pairs]
    cameras = [((90, 91, 47, 35), (96, 72)), (PINHOLE, (64, 48))]
    moved = np.array([[1, 0, 0, 0.03125], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    content = [(np.eye(4), depth, color) for (depth, _), color in zip(pairs, stored, strict=True)]
    videos.sens("r", content, cameras, codings, moved, scale=5000)
    options = *bags.CAMERA, "--color-intrinsics", "90,91,47,35", "--depth-scale", 5000
    options += "--extrinsics", listed([*np.eye(3).ravel(), *moved[:3, 3]])
    assert clouds_of("r")[0] == as_folder(pairs, *options)


@pytest.mark.parametrize("period", [0, 33000])
def test_a_sens_file_has_a_pose_for_each_frame_that_was_tracked(period):
    poses, pairs = [POSES[0], np.full((4, 4), -np.inf), POSES[2]], frames(3)
    content = [(p, d, bags.encoded(".jpg", c)) for p, (d, c) in zip(poses, pairs, strict=True)]
    videos.sens("r", content, [(PINHOLE, (64, 48))] * 2, (2, 1), period=period)
    done = run("r", "--merge", "--save-poses", "saved", status=1)
    expected = [reference.moved(reference.points(pairs[i][0], PINHOLE), poses[i]) for i in (0, 2)]
    reference.assert_near(read_ply(done.stdout).points, np.vstack(expected))
    assert "1 without a pose" in done.said
    assert list(np.loadtxt("saved")[:, 0]) == [0, 0.066 if period else 2]
    again = convert("r", "--merge", "--poses", "saved", "--frames", "0:3:2")
    reference.assert_near(again.points, np.vstack(expected))
    videos.sens("occipital", content, [(PINHOLE, (64, 48))] * 2, (2, 2))
    refused("occipital", "-o", "o", naming="'Occipital'")


def stored_depth(cloud, scale):
    values = np.round(read_ply(cloud).points[:, 2].astype(float) * scale)
    return len(values), values.sum()


D435 = 2, 1000, 286520, 357542766
TUM = 3, 1000, 229875, 328068420


@pytest.mark.parametrize(
    "name, count, scale, readings, total",
    [
        ("azure.mkv", 1, 1000, 281945, 380924829),
        *[(f"realsense-d435{end}", *D435) for end in (".bag", "-2.58.db3", "-2.59.db3")],
        *[(f"realsense-ramp.{end}", 5, 4000, 76800, 76800 * 4279) for end in ("bag", "db3")],
        *[
            (f"spot-{end}.bag", 1, 1000, 65429, 118696281)
            for end in ("raw", "compressed", "compressedDepth")
        ],
        *[(f"tum-{end}", *TUM) for end in ("float-bz2.bag", "float-zstd.mcap", "lz4.mcap")],
        *[(f"tum-ros2-{end}", *TUM) for end in ("db3", "mcap")],
    ],
)
def test_real_files_hold_what_other_readers_find(data, name, count, scale, readings, total):
    camera = KINECT if "spot" in name else ()  # those bags have no CameraInfo
    clouds = list(clouds_of(data / "containers" / name, *camera)[0].values())
    assert len(clouds) == count and stored_depth(clouds[0], scale) == (readings, total)
    assert (read_ply(clouds[0]).colors is None) == ("spot" in name or "d435" in name)


@pytest.mark.parametrize(
    "codec, readings, total", [("png", 264564, 575108055), ("rvl", 518400, 1509218075)]
)
def test_real_compressed_depth(data, codec, readings, total):
    content = (data / f"containers/payload-{codec}.bin").read_bytes()
    format = f"16UC1; compressedDepth {codec}"
    bags.bag("r", [bags.compressed(bags.DEPTH, bags.START, content, format)])
    assert stored_depth(clouds_of("r", *KINECT)[0]["000000.ply"], 1000) == (readings, total)


def test_a_real_azure_file_equals_its_unpacked_images(data):
    unpacked = run(data / "azure-kinect", "--merge", "--poses", write("p", "0 0 0 0 0 0 1\n"))
    assert clouds_of(data / "containers/azure.mkv")[0] == {"000000.ply": records(unpacked.stdout)}


def test_a_real_azure_file_has_the_sdks_time_and_its_checksums_are_verified(data):
    content = bytearray((data / "containers/azure.mkv").read_bytes())
    (line,) = reports(put("whole.mkv", content), "-o", "o")
    assert line["time"] == pytest.approx(0.8, abs=1e-3)
    content[593315:633315] = bytes(40000)
    assert "checksum" in run(put("damaged.mkv", content), "-o", "p", status=1).said
