"""Depth and masks in EXR, and in NPY and TIFF of every type of sample."""

import io
import os
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest

import images
import reference
from images import exr, exr_file, exr_part, has_reading, put, tiff
from tool import KINECT, convert, read_ply, refused, reports, run, write

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"

BITS, COMPRESSION, PHOTOMETRIC, ORIENTATION = 258, 259, 262, 274
STORED, COLOR = images.random_frame(37, 35)
# In steps that compress well, and that 16-bit floats hold exactly.
Z = (STORED % 65535 // 256 / 4).astype("f4")
OTHER = Z + 1


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def assert_depths(cases, *options):
    """Each case is a file's content and its metres. One run converts them all."""
    names = [put(f"{i}.image", content) for i, (content, _) in enumerate(cases)]
    done = run("--list", write("all.txt", "\n".join(names)), "-o", "out/", *options, *KINECT)
    for i, (_, metres) in enumerate(cases):
        expected = reference.unproject(metres.astype(float))[(metres > 0) & (metres < np.inf)]
        reference.assert_close(read_ply(f"out/{i}.ply").points, expected)
    return done.said


def assert_refusals(cases):
    """Each case is a file's content and the words of its error."""
    names = [put(f"{i}.image", content) for i, (content, *_) in enumerate(cases)]
    lines = reports("--list", write("all.txt", "\n".join(names)), *KINECT, "-o", "out/", status=1)
    for name, line, (_, *naming) in zip(names, lines, cases, strict=True):
        assert all(words in line["error"] for words in [f"{name}: ", *naming]), line


def kept_by(mask, *options):
    """Which pixels the mask keeps, and what was said."""
    wall = images.save("wall.png", np.full(Z.shape, 1000, np.uint16))
    camera = ("--intrinsics", "10,10,17,17")
    done = run(wall, "--mask", put("mask", mask), *camera, *options)
    x, y = (10 * read_ply(done.stdout).points[:, :2] + 17).round().astype(int).T
    kept = np.zeros(Z.shape, bool)
    kept[y, x] = True
    return kept, done.said


def test_exr_types_and_layouts():
    halves = np.arange(0, 0x7C00, 31, dtype="u2").view("f2").reshape(32, 32).copy()
    halves[5, :3] = -1, np.nan, np.inf
    cases = [(exr({"Z": halves}), np.nan_to_num(halves, posinf=0))]
    cases += [(exr({"Z": STORED.astype("u4")}, compression=3), reference.metres(STORED))]
    for how in [{}, {"compression": 2}, {"compression": 3}, {"compression": 3, "tile": (16, 8)}]:
        for kind in ("f2", "f4"):
            channels = {"B": OTHER.astype("f2"), "R": OTHER, "Z": Z.astype(kind), "id": OTHER}
            cases += [(exr(channels, **how), Z)]
    cases += [(exr({"Z": Z}, tile=(64, 64)), Z), (exr({"Z": Z}, corner=(-9, 70), compression=3), Z)]
    assert "EXR" not in assert_depths(cases)


def test_exr_from_opencv_in_each_compression():
    if not cv2.haveImageWriter(".exr"):
        pytest.skip("this OpenCV lacks EXR")
    cases = []
    for compression in range(8):
        for kind in (cv2.IMWRITE_EXR_TYPE_HALF, cv2.IMWRITE_EXR_TYPE_FLOAT):
            how = [cv2.IMWRITE_EXR_COMPRESSION, compression, cv2.IMWRITE_EXR_TYPE, kind]
            for pixels in (Z, np.dstack([Z, Z, Z, OTHER])):
                assert cv2.imwrite("d.exr", pixels, how)
                cases += [(Path("d.exr").read_bytes(), np.atleast_3d(images.load("d.exr"))[..., 0])]
    assert "B44 compression is lossy" in assert_depths(cases)


def test_which_exr_channel_is_the_depth():
    def layer(name, leaves, plane):
        return {f"{name}{leaf}": plane + (leaf == "A") for leaf in leaves}

    color = {"R": OTHER, "G": OTHER + 1, "B": OTHER + 2, "A": OTHER}
    passes = layer("View.Combined.", "RGBA", OTHER) | layer("View.Normal.", "XYZ", OTHER)
    files = [{name: Z} for name in ("Z", "Y", "V", "R", "distance")]
    files += [layer("", "RGB", Z), layer("", "RGBA", Z), layer("", "YA", Z)]
    files += [color | {name: Z} for name in ("Z", "depth", "depth.V", "Depth.R")]
    files += [color | layer("Depth.", "RGBA", Z), color | layer("Depth.", "XYZ", Z)]
    files += [passes | {"View.Depth.Z": Z, "View.Mist.Z": OTHER}]
    cases = [exr(channels) for channels in files]
    for channels, how in [({"Z": Z}, {"tile": (16, 16)}), (layer("", "RGB", Z), {})]:
        cases += [exr_file([exr_part(color, name="rgba"), exr_part(channels, name="depth", **how)])]
    assert "EXR" not in assert_depths([(content, Z) for content in cases])
    two = exr({"View.Depth.Z": Z, "View.Denoising Depth.Z": OTHER})
    assert "several of the EXR's channels" in assert_depths([(two, Z)])
    likely = [color | {"left.Z": Z}, color | layer("WorldDepth.", "RGBA", Z)]
    assert "whose name holds" in assert_depths([(exr(channels), Z) for channels in likely])


def test_an_exr_is_its_display_window():
    region = exr({"Z": Z}, corner=(4, 3), display=(0, 0, 49, 39), compression=3)
    overscan = exr({"Z": Z}, corner=(-2, -3), display=(0, 0, 29, 19), tile=(8, 8))
    cases = [(region, np.pad(Z, ((3, 2), (4, 9)))), (overscan, Z[3:23, 2:32])]
    assert "display window" in assert_depths(cases)


def test_exr_refusals():
    plain = exr({"Z": Z})
    parts = [exr_part({"Z": Z}, name=name) for name in ("left", "right")]
    window = struct.pack("<4i", 0, 0, 36, 34)
    assert_refusals(
        [
            (exr({"R": Z, "G": Z, "B": OTHER}), "colours", "B, G, R"),
            (exr({"X": OTHER, "Y": OTHER, "Z": Z}), "vectors", "X, Y, Z"),
            (exr({"a.Depth.Z": Z, "b.Depth.Z": Z}), "several", "a.Depth.Z, b.Depth.Z"),
            (exr({"Z": Z, "depth.V": OTHER}), "several", "Z, depth.V"),
            (exr({"R": Z, "View.Mist.Z": Z}), "none of", "R, View.Mist.Z"),
            (exr({"A": Z}), "none of"),
            (exr_file(parts), "Z in part left, Z in part right"),
            (exr_file([exr_part({"Z": Z}, name="a", kind=b"deepscanline")], 0x800), "deep"),
            (exr({"Z": Z}, compression=8), "DWAA", "ZIP"),
            (exr({"Z": Z}, compression=10), "compression", "ZIP"),
            (exr({"Z": Z}, display=(0, 0, 19999, 9)), "20000x10 is too large"),
            (plain.replace(window, struct.pack("<4i", 0, 0, 36, 19999), 1), "too large"),
            (plain.replace(b"displayWindow", b"displayWidget"), "a bad header"),
        ]
    )
    images.save("d.png", STORED)
    refused("d.png", put("c.exr", exr({"R": Z, "G": Z, "B": OTHER})), naming=["c.exr", "PNG"])


def test_damaged_exr():
    cases = []
    for how in [{}, {"compression": 3}, {"compression": 3, "tile": (16, 16)}]:
        whole = exr({"Z": Z}, **how)
        cases += [whole[:size] for size in range(len(whole) - 1, 4, -len(whole) // 25)]
    # Chunks that are well formed but hold too little.
    short = zlib.compress(bytes(20))
    for compression in range(8):
        header, _ = exr_part({"Z": Z[:1].astype("f2")}, compression)
        cases += [exr_file([(header, [struct.pack("<ii", 0, len(short)) + short])], 0)]
    assert_refusals([(content, "damaged or truncated EXR") for content in cases])


def test_real_exr(data):
    z = convert(data / "record3d/depth/0.exr").points[:, 2].astype(float)
    assert [z.min(), z.max(), z.sum()] == pytest.approx([0.228, 2.021, 21692.04], abs=0.005)


def test_a_folder_of_exr():
    Path("r/depth").mkdir(parents=True)
    for i in range(2):
        put(f"r/depth/{i}.exr", exr({"R": Z}))
    assert [line["points"] for line in reports("r", "-o", "out/", *KINECT)] == [(Z > 0).sum()] * 2


def test_every_type_of_sample():
    signed = np.where(has_reading(STORED), STORED.astype(int), -7)
    arrays = [(Z.astype(kind), Z) for kind in ("f2", "f4", "f8")]
    arrays += [(signed.astype(kind), signed / 1000) for kind in ("i2", "i4", "i8")]
    arrays += [(STORED.astype(kind), reference.metres(STORED)) for kind in ("u2", "u4", "u8")]
    cases = []
    for array, metres in arrays:
        swapped = np.asfortranarray(array.astype(array.dtype.newbyteorder(">")))
        cases += [(npy(array), metres), (npy(swapped), metres), (tiff((array, {}, None)), metres)]
        cases += [(tiff((array, {ORIENTATION: 6, PHOTOMETRIC: 0}, None)), np.rot90(metres, -1))]
    assert_depths(cases)


def test_integers_beyond_16_bits_keep_their_values():
    wide = STORED.astype("u4") * 200
    files = [npy(wide), npy(wide.astype("i8")), tiff((wide, {}, None)), exr({"Z": wide})]
    assert_depths([(content, wide / 1e6) for content in files], "--depth-scale", 1e6)


def test_npy_shapes():
    arrays = [Z[None], Z[None, None], Z[..., None], Z[None, ..., None], np.asfortranarray(Z[None])]
    assert_depths([(npy(array), Z) for array in arrays] + [(npy(Z[20:21, :, None]), Z[20:21])])
    shapes = [(2, 5, 7), (1, 2, 5, 7), (5, 7, 3), (1, 7, 3), (1, 7, 6), (7,), (1, 1, 1, 5, 7)]
    cases = [(npy(np.ones(shape, "f4")), "not one image") for shape in shapes]
    cases += [(npy(Z > 1), "booleans"), (npy(Z.astype("c8")), "dtype"), (npy(COLOR), "not depth")]
    assert_refusals(cases + [(npy(Z.astype("i8"))[:-1], "truncated")])


def test_colour_from_arrays():
    images.save("d.png", STORED)
    for array in (COLOR, np.asfortranarray(COLOR[None])):
        done = run("d.png", put("c.npy", npy(array)), *KINECT)
        assert (read_ply(done.stdout).colors == COLOR[has_reading(STORED)]).all()
        assert "RGB is assumed" in done.said
    wide = tiff((COLOR.astype("i4"), {PHOTOMETRIC: 2}, None))
    refused("d.png", put("c.tif", wide), naming=["c.tif", "cannot be colour"])


def test_masks_of_any_numbers():
    mask = Z > 1.5
    for array in (mask, mask.astype("f2"), np.where(mask, 1, -1).astype("i1"), mask * 1):
        assert (kept_by(npy(array))[0] == mask).all()
    assert (kept_by(npy(np.where(mask, 1 << 40, 65534)), "--mask-min", 65535)[0] == mask).all()
    refused("wall.png", "--mask", put("m.npy", npy(Z)), naming=["m.npy", "whole numbers"])


def test_masks_of_one_bit_keep_what_is_white():
    mask = Z > 1.5
    rows, black = np.packbits(mask, axis=1).tobytes(), np.packbits(~mask, axis=1).tobytes()
    digits = "\n".join("".join(map(str, row)) for row in ~mask * 1)
    for content in [
        b"P4 37 35\n" + black,
        f"P1 # plain\n37 35\n{digits}\n".encode(),
        tiff((mask, {BITS: 1}, rows)),
    ]:
        kept, said = kept_by(content)
        assert (kept == (cv2.imread("mask", cv2.IMREAD_GRAYSCALE) > 0)).all()
        assert (kept == mask).all() and "warning" not in said
    for content in [
        tiff((mask, {BITS: 1, PHOTOMETRIC: 0}, black)),
        tiff((~mask * np.uint8(255), {PHOTOMETRIC: 0}, None)),
    ]:
        refused(
            "wall.png", *KINECT, "--mask", put("m.tif", content), naming=["m.tif", "white as 0"]
        )
    # In a fax, a bit of 1 repeats the row above, so these 16 end halfway.
    fax = tiff((mask, {BITS: 1, COMPRESSION: 4}, b"\xff\xff"))
    cut = [b"P4 37 35\n" + black[:-1], b"P1 2 2 011", fax]
    assert_refusals([(content, "truncated") for content in cut] + [(b"P1 1 1 0", "8 bits")])


def test_a_colour_image_may_be_packed_depth():
    refused(images.save("c.png", COLOR), naming=["not depth", "--depth-encoding rgb24"])
    assert "rgb24" not in run(images.save("c.jpg", COLOR), status=1).said
