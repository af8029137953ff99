"""The package, installed outside the checkout as a user would."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import box as boxes
from tests.support.terminal import PREFIX

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[1]


def run(*words, **environment):
    return subprocess.run(
        words, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "-w",
        folder := tmp_path_factory.mktemp("dist"),
        CHECKOUT,
    )
    return next(folder.glob("*.whl"))


def test_wheel_holds_the_whole_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert set(run("git", "-C", CHECKOUT, "ls-files", "tauwatch").split()) <= set(archive.namelist())


def install(installer, source, place):
    """Returns the command."""
    run(sys.executable, "-m", "venv", venv := place / "venv")
    run(venv / "bin/pip", "install", source if installer == "pip" else installer)
    if installer == "pipx":
        run(
            venv / "bin/pipx",
            "install",
            source,
            PIPX_HOME=place / "tools",
            PIPX_BIN_DIR=place / "bin",
            PIPX_MAN_DIR=place,
        )
    if installer == "uv":
        words = "tool", "install", "--python", sys.executable, source
        run(
            venv / "bin/uv",
            *words,
            UV_TOOL_DIR=place / "tools",
            UV_TOOL_BIN_DIR=place / "bin",
            UV_CACHE_DIR=place / "cache",
        )
    return (venv if installer == "pip" else place) / "bin/tauwatch"


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_installed_command_runs_the_demo_and_delivers(box, wheel, tmp_path, monkeypatch, installer, source):
    command = install(installer, wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}", tmp_path)
    monkeypatch.setattr(boxes, "TAUWATCH", str(command))
    demo = box.terminal(str(command), "demo")
    demo.wait_for("Scripted demo agent", "[y/n]")
    demo.press(PREFIX, "d")
    assert demo.wait_for_exit() == 0

    box.report("session", "start")
    box.shell("sh")
    box.run("send", "sh", "tauwatch --version")
    box.wait_for_text("sh", box.run("--version").stdout.strip())
    bot = box.puppet()
    sending = box.run_later("send", "bot", "hello", "--wait", "answered")
    assert bot.prompt(1) == "hello"
    bot.take_turn("hello yourself")
    assert "hello yourself" in sending.result().stdout
    assert str(tmp_path) in (box.session_directory / "bin/tauwatch").read_text()
    assert len(box.report("automation", "list")) == 3 and box.report("class", "list")
