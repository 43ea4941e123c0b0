"""A camera as people type, print and paste it."""

import csv
import io

import numpy as np
import pytest

from images import put, save
from specimens import CX, CY, FX, FY, LENS, MATRIX, PINHOLE
from test_found_cameras import WALL, pinhole
from tool import described, refused, write

K = np.reshape(MATRIX, (3, 3))
K4 = np.block([[K, np.zeros((3, 1))], [np.eye(4)[3]]])
ENTRIES = f"fx = {FX}\nfy = {FY}\ncx = {CX}\ncy = {CY}\n"


def table(cells, **dialect):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", **dialect).writerows(cells)
    return file.getvalue()


def as_pandas(matrix, titles=True, index=True, **dialect):
    """What DataFrame(matrix).to_csv(header=titles, index=index) writes."""
    cells = [["", *range(len(matrix))]] * titles + [[i, *r] for i, r in enumerate(matrix.tolist())]
    return table([row[not index :] for row in cells], **dialect)


def as_matlab(between, within=" "):
    return "[" + between.join(within.join(f"{v:g}" for v in row) for row in K) + "]"


TENSOR = repr(K).replace("array", "tensor")[:-1] + ", device='cuda:0',\n   dtype=torch.float64)"
FORMS = {
    "pandas": as_pandas(K),
    "pandas 4x4": as_pandas(K4),
    "pandas titles": as_pandas(K, index=False),
    "pandas index": as_pandas(K, titles=False),
    "pandas quoted": as_pandas(K4, titles=False, quoting=csv.QUOTE_ALL),
    "pandas tabs": as_pandas(K, delimiter="\t"),
    "pandas german": as_pandas(K, delimiter=";").replace(".", ","),
    "pandas names": table([["", "a", "b", "c"], *([i, *r] for i, r in enumerate(K.tolist()))]),
    "pandas record": table([["", "fx", "fy", "cx", "cy"], [0, *PINHOLE]]),
    "titles of words": table([["name", "focal x", "focal y", "cx", "cy"], ["my cam", *PINHOLE]]),
    "title and empty cells": table([["Camera matrix", "", "", ""], *K.tolist(), ["width", 64]]),
    "print": str(K),
    "repr": repr(K.astype("f4")),
    "tensor": TENSOR,
    "named tensor": f"K: {TENSOR}\nsaved: yes\n",
    "python": f"K = np.array({K.tolist()}, np.float32).reshape(3, 3)\n",
    "nested dictionary": repr({"depth": {"K": K.astype("f4")}, "fps": np.int64(30)}),
    "tuple": str(PINHOLE),
    "tuples": f"fx, fy = {FX}, {FY}\ncx, cy = {CX}, {CY}  # pixels\n",
    "matlab": f"K = {as_matlab('; ')};\n",
    "matlab lines": "K = " + as_matlab("; ...\n") + ";\n",
    "matlab bare": as_matlab(";\n", ","),
    "decimal commas": table(K.tolist(), delimiter="\t").replace(".", ","),
    "entries with them": ENTRIES.replace(" = ", "\t").replace(".", ","),
    "no-break spaces": str(K).replace(" ", "\u00a0"),
    "entries with those": ENTRIES.replace(" ", "\u202f"),
    "yaml with those": ENTRIES.replace(" = ", ":\u00a0"),
    "fence": f"```\n{K}\n```\n",
    "fenced json": f'```json\n{{"K": {K.tolist()}}}\n```\n',
    "markdown table": f"| fx | fy | cx | cy |\n|--|--|--|--|\n| {FX} | {FY} | {CX} | {CY} |\n",
    "four words above entries": f"The depth camera intrinsics\nfx {FX} fy {FY}\ncx {CX} cy {CY}\n",
    "other entries": f"date = 2024-01-02\nexposure = 1/30\n{ENTRIES}",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_camera(form):
    save("r/depth/0.png", WALL)
    write("r/intrinsics.txt", FORMS[form])
    assert pinhole("r") == PINHOLE


def test_a_pasted_lens_goes_with_its_matrix():
    save("r/depth/0.png", WALL)
    write("r/c.txt", f"mtx = {K.astype('f4')!r}\ndist = {np.array([LENS], 'f4')!r}\n")
    assert described("r")["depth_camera"]["distortion"][:5] == list(LENS)


@pytest.mark.parametrize(
    "text, naming",
    [
        ("fx,fy,cx,cy\n\n60,sixty,32,24\n", ["line 3", "'fy'", "'sixty'"]),
        ("fx,fy,cx,cy\n60,60,,24\n", ["line 2", "'cx'"]),
        ("fx,fy,cx,cy\n60,60,#N/A,24\n", ["line 2", "#N/A"]),
        ("fx,fy,cx,cy\n60,5,60,5,32,24\n", ["line 2", "60,5,60,5"]),
        ("fx fy cx cy\n60 6O 32 24\n", ["line 2", "'6O'"]),
        (",0,1,2\n0,60,0,32\n1,0,6O,24\n2,0,0,1\n", ["line 3", "'6O'"]),
        ("K\n60 0 32\n0 fy 24\n0 0 1\n", ["line 3", "'fy'"]),
        ("fx = 60\nfy = 120 / 2\ncx = 32\ncy = 24\n", ["line 2", "'/'"]),
        (ENTRIES + "k1 \u22120.2\n", ["'k1'", "--distortion"]),
        (f"K = np.array({K.tolist()}) * 2\n", ["line 1", "'*'"]),
        (f"K = np.array({K.tolist()}).T\n", ["line 1", "'.T'"]),
        (f"K = {as_matlab('; ')}';\n", ["line 1", "]'"]),
        (f"K = np.linalg.inv({K.tolist()})\n", []),
        (ENTRIES.encode("utf-16"), ["UTF-16", "save it as UTF-8"]),
    ],
    ids=range(14),
)
def test_what_breaks_the_grammar_is_refused_by_its_place(text, naming):
    put("lab.txt", text if isinstance(text, bytes) else text.encode())
    refused(save("d.png", WALL), "--camera", "lab.txt", naming=["lab.txt", *naming])


@pytest.mark.parametrize(
    "focal",
    ["focal length: 85 mm", "f (mm) = 85", "fx_mm = 85\nfy_mm = 85", "fx 85 mm fy 85 mm", "f = 12"],
)
def test_a_focal_length_in_millimetres_is_not_taken_for_pixels(focal):
    save("r/depth/0.png", WALL)
    write("r/intrinsics.txt", f"{focal}\ncx = {CX}\ncy = {CY}\n")
    refused("r", "-o", "o", naming=["intrinsics.txt", "in millimetres", "fx and fy"])
    write("r/intrinsics.txt", f"{focal}\n{ENTRIES}")
    assert pinhole("r") == PINHOLE and not described("r")["warnings"]


def test_a_size_with_spaces_scales_the_camera():
    save("r/depth/0.png", WALL)
    write("r/intrinsics.txt", "resolution: 128 x 96\nfx 100 fy 100 cx 63.5 cy 47.5\n")
    assert pinhole("r") == (50, 50, 31.5, 23.5)
