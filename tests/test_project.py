"""The unit tests, the manual, completion and installation."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import images
from tool import BINARY, BUILD, ROOM, ROOT, SAMPLE, need, read_ply, run

MANUAL = (ROOT / "man/rgbd2ply.1").read_text().replace("\\-", "-")


@pytest.mark.parametrize(
    "source", sorted((ROOT / "tests/unit").glob("test_*.c")), ids=lambda s: s.stem
)
def test_unit(source):
    done = subprocess.run(BUILD / "tests/unit" / source.stem, capture_output=True, text=True)
    assert done.returncode == 0 and "PASSED" in done.stderr, done.stdout + done.stderr


def helped_options():
    return set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", run("--help").stdout.decode(), re.M))


def test_the_manual_and_help_list_the_same_options():
    assert set(re.findall(r"^\.TP\n.*?(--[a-z-]+)", MANUAL, re.M)) == helped_options()
    assert run("--version").stdout.decode().strip() in MANUAL


def test_the_manual_lists_the_presets():
    formats = (ROOT / "man/rgbd2ply-formats.5").read_text().replace("\\-", "-")
    presets = [line.split()[0] for line in run("--list-cameras").stdout.decode().splitlines()[1:]]
    assert len(presets) == 14 and all(re.search(rf"\b{name}\b", formats) for name in presets)


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "example", re.findall(r"^\.EX\n(.*?)^\.EE", MANUAL.partition(".SH EXAMPLES")[2], re.M | re.S)
)
def test_the_manuals_examples_run(example):
    shutil.copytree(ROOM, "recording")
    shutil.copy(SAMPLE[0], "depth.png")
    shutil.copy(SAMPLE[1], "color.png")
    shutil.copy(ROOM / "camera-intrinsics.txt", "calibration.json")
    Path("viewer").write_text('#!/bin/sh\ncp "$1" viewed.ply\n')
    Path("viewer").chmod(0o755)
    path = f"{BINARY.parent}:{ROOT / 'samples'}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "RGBD2PLY_VIEWER": "./viewer"}
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", example.replace("\\e", "\\")], env=environment, check=True
    )
    assert min(len(read_ply(file).points) for file in Path().rglob("*.ply")) > 1000


def test_completion_offers_options_choices_and_presets():
    def complete(previous, word):
        script = f'_rgbd2ply rgbd2ply "{word}" "{previous}"; echo "${{COMPREPLY[@]}}"'
        source = run("--bash-completion").stdout.decode() + script
        return subprocess.check_output(["bash", "-c", source], text=True).split()

    assert set(complete("rgbd2ply", "--")) == helped_options()
    assert complete("--axes", "") == ["camera", "opengl", "ros"]
    assert complete("--camera", "tum-") == ["tum-fr1", "tum-fr2", "tum-fr3"]


@pytest.mark.plain_build
def test_the_sample_is_what_its_script_draws():
    pytest.importorskip("PIL")
    subprocess.run([sys.executable, ROOT / "samples/make_room.py", "room"], check=True)
    assert sorted(os.listdir("room")) == sorted(os.listdir(ROOM))
    for file in ROOM.glob("*.png"):
        assert (images.load(file) != images.load(Path("room", file.name))).mean() < 1e-3


@pytest.mark.plain_build
def test_the_tarball_installs_runs_without_its_sources_and_uninstalls():
    if subprocess.run(
        "cc -E -include jansson.h -include yaml.h -include tiff.h -",
        shell=True,
        input=b"",
        capture_output=True,
    ).returncode:
        pytest.skip("the libraries' headers are not installed")
    need("make")

    def make(folder, *arguments):
        subprocess.run(
            ["make", "-s", "-C", folder, *arguments], env={"PATH": os.environ["PATH"]}, check=True
        )

    make(ROOT, "dist", f"BUILD={Path.cwd()}")
    shutil.unpack_archive(*Path().glob("*.tar.gz"), "unpacked")
    (sources,) = Path("unpacked").iterdir()
    where = f"DESTDIR={Path.cwd()}/staged root", "PREFIX=/opt/x"
    make(sources, "install", "CFLAGS=-O0", *where)
    shutil.rmtree(sources)
    prefix = Path("staged root/opt/x")
    installed = sorted(file.name for file in prefix.rglob("*") if file.is_file())
    assert installed == [
        "meshlab-stdin",
        "rgbd2ply",
        "rgbd2ply",
        "rgbd2ply-formats.5",
        "rgbd2ply.1",
    ]
    cloud = subprocess.check_output([prefix / "bin/rgbd2ply", *SAMPLE])
    assert len(read_ply(cloud).points) == images.has_reading(images.load(SAMPLE[0])).sum()
    make(ROOT, "uninstall", *where)
    assert not [file for file in prefix.rglob("*") if file.is_file()]
