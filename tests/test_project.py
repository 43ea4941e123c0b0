"""The unit tests, the manual, completion and installation."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import images
import make_lounge
import reference
from tool import BINARY, BUILD, ROOM, ROOT, SAMPLE, need, read_ply, run, write

MANUAL = (ROOT / "man/rgbd2ply.1").read_text().replace("\\-", "-")


@pytest.mark.parametrize(
    "source", sorted((ROOT / "tests/unit").glob("test_*.c")), ids=lambda s: s.stem
)
def test_unit(source):
    done = subprocess.run(BUILD / "tests/unit" / source.stem, capture_output=True, text=True)
    assert done.returncode == 0 and "PASSED" in done.stderr, done.stdout + done.stderr


OPTIONS = set(re.findall(r"^\.TP\n.*?(--[a-z-]+)", MANUAL, re.M))


def test_the_manual_documents_every_option_of_this_version():
    table = (ROOT / "src/cli/options.c").read_text()
    assert {f"--{name}" for name in re.findall(r'^ +\{"([a-z-]+)"', table, re.M)} == OPTIONS
    assert run("--version").stdout.decode().strip() in MANUAL


def test_every_option_is_accepted_and_is_suggested_for_a_typo():
    for option in sorted(OPTIONS):
        # The last word ends the run, unless the option takes it as its value.
        done = subprocess.run([BINARY, option, "--version"], capture_output=True, text=True)
        assert "no such option" not in done.stderr, option
        typo = option[:-1] + "z" + option[-1]
        assert re.search(rf"mean.* {option}[ ?]", run(typo, status=2).said), option


def test_the_manual_lists_the_presets():
    formats = (ROOT / "man/rgbd2ply-formats.5").read_text().replace("\\-", "-")
    presets = [line.split()[0] for line in run("--list-cameras").stdout.decode().splitlines()[1:]]
    assert len(presets) == 14 and all(re.search(rf"\b{name}\b", formats) for name in presets)


def examples():
    """Each command of the README, --help and the manual."""
    manual = "".join(re.findall(r"^\.EX\n(.*?)^\.EE", MANUAL, re.M | re.S))
    manual = re.sub(r"\\e\n|(?<=\|)\n", "", manual)
    text = manual + (ROOT / "README.md").read_text() + run("--help").stdout.decode()
    found = re.findall(
        r"^(?: {0,4})(?:ssh lab )?(rgbd2ply (?:depth|recording|samples).*)", text, re.M
    )
    return sorted({re.sub(r" +#.*", "", line) for line in found})


@pytest.mark.plain_build
def test_every_example_is_right_for_a_kinect_frame_in_millimetres():
    """A wall 2 m away. The recording's own camera differs from the default, so losing it shows."""
    wall, own = np.full((480, 640), 2000, np.uint16), (500, 500, 319.5, 239.5)
    matrix = "500 0 319.5\n0 500 239.5\n0 0 1\n"
    path = f"{BINARY.parent}:{ROOT / 'samples'}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "RGBD2PLY_VIEWER": "./viewer"}
    assert len(examples()) >= 10
    for number, example in enumerate(examples()):
        folder = Path(str(number))
        for name in ["{}", "recording/0.{}", "recording/1.{}", "{}/0", "{}/1"]:
            color = "rgb" if name.startswith("{}/") else "color"
            images.save(folder / f"{name.format('depth')}.png", wall)
            images.save(folder / f"{name.format(color)}.png", np.full((480, 640, 3), 200, np.uint8))
        write(folder / "recording/traj.txt", "0 0 0 0 0 0 1\n" * 2)
        write(folder / "recording/intrinsics.txt", matrix)
        write(folder / "viewer", '#!/bin/sh\ncp "$1" viewed.ply\n').chmod(0o755)
        if "calibration.json" in example:
            write(folder / "calibration.json", matrix)
        (folder / "samples").mkdir()
        (folder / "samples/lounge").symlink_to("../recording")
        shell = ["bash", "-eo", "pipefail", "-c", example]
        done = subprocess.run(shell, env=environment, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0 and "warning" not in done.stderr, (example, done.stderr)

        is_own = re.search("recording|samples|calibration", example)
        corner = abs(reference.points(wall, own if is_own else None)).max(0)
        clouds = [read_ply(file) for file in folder.rglob("*.ply")]
        assert clouds or any(folder.glob("*.glb")), example
        for cloud in clouds:
            assert abs(cloud.points).max(0) == pytest.approx(corner, abs=0.01), example
            assert abs(abs(cloud.points[:, 2]) - 2).max() < 1e-5 and (cloud.colors == 200).all()


def test_help_is_short_and_leaves_the_other_options_to_the_manual():
    text = run("--help", "--bogus").stdout.decode()
    lines = text.splitlines()
    assert len(lines) <= 36 and max(map(len, lines)) <= 80 and "man rgbd2ply" in lines[-1]
    assert {"--output", "--camera", "--fuse"} < set(re.findall(r"--[a-z-]+", text)) < OPTIONS
    assert "meshlab-stdin" in text and run("-h").stdout.decode() == text


def test_completion_offers_options_choices_and_presets():
    def complete(previous, word):
        script = f'_rgbd2ply rgbd2ply "{word}" "{previous}"; echo "${{COMPREPLY[@]}}"'
        source = run("--bash-completion").stdout.decode() + script
        return subprocess.check_output(["bash", "-c", source], text=True).split()

    assert set(complete("rgbd2ply", "--")) == OPTIONS
    assert complete("--axes", "") == ["camera", "opengl", "ros", "floor"]
    assert complete("--camera", "tum-") == ["tum-fr1", "tum-fr2", "tum-fr3"]


@pytest.mark.plain_build
def test_the_sample_is_what_its_script_draws():
    pytest.importorskip("PIL")
    subprocess.run([sys.executable, ROOT / "samples/make_room.py", "room"], check=True)
    assert sorted(os.listdir("room")) == sorted(os.listdir(ROOM))
    for file in ROOM.glob("*.png"):
        assert (images.load(file) != images.load(Path("room", file.name))).mean() < 1e-3


@pytest.mark.plain_build
def test_a_corner_of_the_lounge_is_what_its_script_draws():
    drawn = make_lounge.photograph(make_lounge.POSES[5], (256, 192), make_lounge.INTRINSICS)
    stored = images.load(ROOT / "samples/lounge/frame-05.color.jpg")[:192, :256]
    assert abs(stored * drawn.mean((0, 1)) / stored.mean((0, 1)) - drawn).mean() < 4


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
    make(sources, "install", "-j2", "CFLAGS=-O0", *where)
    shutil.rmtree(sources)
    prefix = Path("staged root/opt/x")
    installed = sorted(file.name for file in prefix.rglob("*") if file.is_file())
    assert installed == [
        "CHANGELOG.md",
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
