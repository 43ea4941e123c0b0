"""Depth in three channels, PFM, CSV and NPZ; colour in WebP and in arrays of every layout."""

import io
import struct
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import images
from images import put
from test_depth_files import assert_depths, assert_refusals, npy
from tool import KINECT, convert, described, read_ply, refused, reports, run, write

ROWS, COLUMNS = np.mgrid[:30, :40]
WHOLE = (1500 + 7 * ROWS + 3 * COLUMNS + 400 * (COLUMNS > 25)).astype("u2")
STORED = np.where((ROWS == 0) | (COLUMNS == 39) | (ROWS == COLUMNS), 0, WHOLE).astype("u2")
Z = (STORED / 1000).astype("f4")
COLOR = images.random_frame(40, 30)[1]


def thrice(array):
    return np.dstack([array] * 3)


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def npz(save=np.savez, **arrays):
    content = io.BytesIO()
    save(content, **arrays)
    return content.getvalue()


def csv(array, **how):
    content = io.BytesIO()
    np.savetxt(content, array, **{"delimiter": ",", **how})
    return content.getvalue()


def webp(pixels, **how):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "WEBP", **how)
    return content.getvalue()


def colors_of(*arguments):
    return convert(images.save("depth.png", WHOLE), *arguments, *KINECT).colors.reshape(30, 40, 3)


def pairs(*arguments):
    lines = run(*arguments, *KINECT, "--dry-run", "-o", "out/").stdout.decode().splitlines()
    return [tuple(Path(path).name for path in line.split("\t")[:2]) for line in lines]


def test_depth_in_three_equal_channels():
    with_alpha = np.dstack([thrice(STORED), np.full_like(STORED, 65535)])
    files = [encoded(suffix, thrice(STORED)) for suffix in (".png", ".tif", ".ppm")]
    files += [encoded(".png", with_alpha), encoded(".tif", with_alpha), npy(with_alpha)]
    files += [
        npy(thrice(STORED)),
        npy(thrice(Z)),
        npy(np.stack([Z] * 3)),
        encoded(".pfm", thrice(Z)),
    ]
    assert "RGB" not in assert_depths([(content, Z) for content in files])


def test_a_grey_picture_in_three_channels_stays_a_picture():
    rough, bright = COLOR[..., 0].astype("u2") * 16, (WHOLE // 12) * 257
    depth = images.save("a.png", thrice(WHOLE))
    for grey, white in ((rough, 4095), (bright, 65535)):
        picture = images.save("b.png", thrice(grey))
        refused(picture, *KINECT, naming="grey picture")
        for order in ((depth, picture), (picture, depth)):
            assert (
                np.abs(convert(*order, *KINECT).colors[:, 0] - grey.ravel() / white * 255).max() < 1
            )
    smooth = images.save("b.png", thrice(WHOLE + 1))
    assert pairs(images.save("one.png", WHOLE), smooth) == [("one.png", "b.png")]
    assert pairs(depth, smooth) == [("a.png", ""), ("b.png", "")]


def test_pfm():
    def by_hand(order, scale, ending="\n"):
        return f"Pf{ending}40 30{ending}{scale}{ending}".encode() + Z[::-1].astype(order).tobytes()

    files = [encoded(".pfm", Z), by_hand(">f4", "1.0"), by_hand("<f4", "-0.5")]
    cases = [(each, cv2.imread(put("a.pfm", each), cv2.IMREAD_UNCHANGED)) for each in files]
    assert_depths([*cases, (by_hand("<f4", "-1.000000", "\r\n"), Z)])
    damaged = [files[0][:-1], files[0][:9], by_hand("<f4", "0"), by_hand("<f8", "-1")]
    assert_refusals([(each, "truncated PFM") for each in damaged] + [(2 * files[0], "several")])


def test_an_array_called_inverse_depth_is_not_metres():
    for name in put("a.npz", npz(disparity=Z)), put("inv_depth.npy", npy(Z)):
        refused(name, *KINECT, naming="--depth-encoding inverse")


@pytest.mark.parametrize("name", ["disp0GT.pfm", "disparity/TRAIN/A/0000/left/0006.pfm"])
def test_a_pfm_called_disparity_is_not_metres(name):
    images.save(name, (12 / (WHOLE / 1000)).astype("f4"))
    refused(name, *KINECT, naming=["disparity", "--depth-encoding inverse"])
    cloud = convert(name, *KINECT, "--depth-encoding", "inverse", "--depth-scale", 12)
    assert cloud.points[:, 2] == pytest.approx(WHOLE.ravel() / 1000, rel=1e-5)


def test_csv_as_people_save_it():
    plain, holes = csv(STORED, fmt="%d"), np.where(Z > 0, Z, np.nan)
    files = [csv(STORED, fmt="%d", delimiter=each) for each in (",", ";", "\t", " ", ", ", "|")]
    files += [csv(STORED), csv(Z), csv(holes, fmt="%.3f"), csv(STORED, fmt="%6d", delimiter="")]
    files += [csv(STORED, fmt='"%d"'), csv(holes, fmt="%.3f").replace(b"nan", b"")]
    files += [csv(Z, fmt="%.3f", delimiter=each).replace(b".", b",") for each in ";\t"]
    files += [plain.replace(b"\n", each) for each in (b"\r\n", b"\r", b",\n", b"\n\n")]
    files += [each + plain for each in (b"\xef\xbb\xbf", b"Depth of frame 12\n", b"# mm\n")]
    files += [b"Depth" + b"," * 39 + b"\n" + plain + b"," * 39 + b"\n", plain.rstrip()]
    assert_depths([(content, Z) for content in files])


def test_csv_from_pandas():
    pandas = pytest.importorskip("pandas")
    tables = [pandas.DataFrame(each) for each in (STORED, np.where(Z > 0, Z, np.nan))]
    tables += [pandas.DataFrame(np.where(STORED, STORED, np.nan))]
    ways = [{}, {"index": False}, {"header": False}, {"index": False, "header": False}]
    ways += [{"sep": ";", "decimal": ","}, {"sep": "\t"}, {"index_label": "row"}]
    cases = [(table.to_csv(**how).encode(), Z) for table in tables for how in ways]
    assert_depths([*cases, (tables[0].iloc[5:, 8:].to_csv().encode(), Z[5:, 8:])])


def test_tables_that_are_no_images():
    plain = csv(STORED, fmt="%d")
    cases = [(plain[:-30], "line 30", "expected 40"), (plain.replace(b"1513", b"15x3"), "'15x3'")]
    cases += [
        (csv(np.ones(shape) * 2), "no image's shape") for shape in ((3, 3), (99, 7), (1, 999))
    ]
    cases += [(csv(WHOLE / 1000) + b"," * 39, "fill them with nan")]
    assert_refusals(cases)


def test_npz():
    files = [npz(depth=Z), npz(np.savez_compressed, arr_0=STORED), npz(d=Z[None], timestamp=1.5)]
    assert_depths([(content, Z) for content in files])
    cases = [(npz(depth=Z, K=np.eye(3)), "'K'", "unpack-frames.py")]
    cases += [(npz(depth=STORED, depth_scale=5000), "'depth_scale'", "unpack-frames.py")]
    cases += [(npz(depth=Z, rgb=COLOR), "several images"), (npz(depth=Z, more={"a": 1}), "pickle")]
    flipped = files[0][:999] + bytes([files[0][999] ^ 1]) + files[0][1000:]
    assert_refusals(cases + [(each, "truncated") for each in (files[1][:-30], flipped)])


def test_an_npz_is_not_inflated_past_the_limits():
    def archive(shape, claimed=None):
        content, member = io.BytesIO(), io.BytesIO()
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("depth.npy", member.getvalue() + bytes(1 << 16))
        true = struct.pack("<I", member.tell() + (1 << 16))
        return content.getvalue().replace(true, struct.pack("<I", claimed) if claimed else true)

    cases = [(archive((9000, 7000), 4_000_000_000), "limit of 500 MiB")]
    cases += [(archive((99999, 99999)), "too large"), (archive((8, 8)), "contradicts")]
    assert_refusals(cases)


def test_webp():
    with_alpha = np.dstack([COLOR, COLOR[..., 0] | 1])
    for pixels in (COLOR, with_alpha):
        for lossless in (True, False):
            name = put("c.webp", webp(pixels, lossless=lossless))
            assert (colors_of(name) == np.asarray(Image.open(name))[..., :3]).all()
    moving = webp(COLOR, save_all=True, append_images=[Image.fromarray(255 - COLOR)])
    refused("depth.png", put("c.webp", moving), *KINECT, naming="animated WebP")
    for lossless in (True, False):
        cut = put("c.webp", webp(COLOR, lossless=lossless)[:-9])
        refused("depth.png", cut, *KINECT, naming="truncated WebP")


def test_colour_arrays_of_every_layout():
    rgba = np.dstack([COLOR, COLOR[..., 0]])
    arrays = [rgba, COLOR / 255, (rgba / 255).astype("f2"), COLOR.astype("f4"), COLOR.astype("i8")]
    arrays += [COLOR.astype("u2") * 257, np.ascontiguousarray(COLOR.transpose(2, 0, 1))]
    arrays += [np.asfortranarray(rgba.transpose(2, 0, 1)), COLOR.transpose(2, 0, 1)[None] / 255]
    for content in [*map(npy, arrays), npz(image=COLOR / 255)]:
        assert (colors_of(put("c.array", content)) == COLOR).all()
    highlight = np.where(ROWS[..., None] == 3, 40, COLOR / 255)
    for array in (
        highlight,
        COLOR / 100,
        COLOR / 128 - 1,
        COLOR * 9.0,
        np.where(COLOR, COLOR, np.nan),
    ):
        refused("depth.png", put("c.npy", npy(array)), *KINECT, naming="from 0 to 255")


@pytest.mark.parametrize("white", [1, 255])
def test_a_dark_float_frame_has_its_neighbours_scale(white):
    frames = [COLOR // 128, COLOR, COLOR // 32]
    for i, color in enumerate(frames):
        images.save(f"in/depth_{i}.png", WHOLE)
        np.save(f"in/rgb_{i}.npy", color * (white / 255))
    run("in", "-o", "out/", *KINECT)
    for i, color in enumerate(frames):
        assert (read_ply(f"out/depth_{i}.ply").colors == color.reshape(-1, 3)).all()


def test_points_are_neither_depth_nor_colour():
    images.save("depth.png", WHOLE // 4)
    run("depth.png", "--intrinsics", "99,99,0,0", "--as-given", "--organized", "-o", "ours.npy")
    points = np.load("ours.npy")
    assert 0 <= points.min() < points.max() < 1
    np.save("xyz.npy", points)
    np.save("map.npy", points - (0.1, 0.1, 0))
    for name in ("ours.npy", "xyz.npy", "map.npy"):
        refused(name, *KINECT, naming="not one image")
        refused("depth.png", name, *KINECT, naming="not one image")


DEPTHS = {
    "csv": csv(STORED, fmt="%d"),
    "npz": npz(depth=Z),
    "pfm": encoded(".pfm", Z),
    "png": encoded(".png", thrice(STORED)),
    "ppm": encoded(".ppm", thrice(STORED)),
}
COLORS = {"webp": webp(COLOR), "npz": npz(rgb=COLOR), "npy": npy(COLOR / 255)}
COLORS["png"] = encoded(".png", COLOR)


def fill(pattern, content):
    names = [pattern.replace("#", str(i)) for i in range(3)]
    Path(names[0]).parent.mkdir(parents=True, exist_ok=True)
    return [put(name, content) for name in names]


@pytest.mark.parametrize("depth, color", zip(DEPTHS, [*COLORS, "webp"], strict=True))
def test_whole_folders(depth, color):
    layouts = {"a": ("depth/#", "rgb/#"), "b": ("depth_#", "color_#"), "c": ("z/#", "color/#")}
    if depth != "ppm" and color != "npz":
        layouts["d"] = ("#", "#") if depth != color else layouts["b"]
    for root, patterns in layouts.items():
        if (root, depth) == ("c", "ppm"):
            continue
        depths = fill(f"{root}/{patterns[0]}.{depth}", DEPTHS[depth])
        colors = fill(f"{root}/{patterns[1]}.{color}", COLORS[color])
        put(f"{root}/frames.csv", csv(np.tile(np.eye(4).ravel(), (20, 1))))
        put(f"{root}/K.csv", csv(np.diag([60, 60, 1])))
        fill(f"{root}/joints_#.csv", csv(np.random.default_rng(0).normal(size=(40, 40))))
        expected = [(Path(d).name, Path(c).name) for d, c in zip(depths, colors, strict=True)]
        assert pairs(root) == expected
        assert root not in "ab" or pairs(*colors, *depths) == expected
    assert pairs("a/rgb", "a/depth") == pairs("a")
    assert len(pairs("a", "--recursive")) == 3


def test_copies_in_other_formats_change_nothing():
    for depth, color in (
        ("a/depth/#", "a/rgb/#"),
        ("b/depth_#", "b/rgb_#"),
        ("c/depth_png/#", "c/rgb/#"),
    ):
        fill(f"{depth}.png", encoded(".png", STORED))
        fill(f"{color}.jpg", encoded(".jpg", COLOR))
        before = pairs(depth[0])
        for suffix in ("csv", "npz", "pfm"):
            fill(f"{depth.replace('png', suffix)}.{suffix}", DEPTHS[suffix])
        fill(f"{color}.webp", COLORS["webp"])
        assert pairs(depth[0]) == before
    fill("d/depth_#.png", encoded(".png", STORED))
    put("d/logo.webp", COLORS["webp"])
    assert pairs("d") == [(f"depth_{i}.png", "") for i in range(3)]


def test_a_table_beside_its_colourised_picture_and_a_damaged_one():
    fill("in/depth_#.png", COLORS["png"])
    first, *_ = fill("in/depth_#.csv", DEPTHS["csv"])
    write("in/depth_timestamps.csv", "0,0.1\n1,0.2\n2,0.3\n")
    put(first, DEPTHS["csv"][:999])
    assert described("in", *KINECT)["frames"] == 3
    lines = reports("in", "-o", "out/", *KINECT, status=1)
    assert [bool(line["error"]) for line in lines] == [True, False, False]
