import os

import pytest

import tool

pytest.register_assert_rewrite("reference")


def pytest_configure():
    tool.prepare_environment()


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"device under test: {tool.device_name()}")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    """The folder of real recordings."""
    if not tool.DATA:
        pytest.skip("RGBD2PLY_DATA names no folder of real recordings")
    return tool.DATA


@pytest.fixture(params=["cpu", "gpu"])
def kernel_style(request, monkeypatch):
    """Both ways of packing and sampling, on whichever device is under test."""
    monkeypatch.setitem(os.environ, "RGBD2PLY_KERNEL_STYLE", request.param)
