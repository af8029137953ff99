"""Sets up the demo's session, shows it, and removes it."""

import contextlib
import os
import shlex
import signal
import site
import sys
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from tauwatch.clients.attach import attach, require_terminal
from tauwatch.clients.connection import reach_or_start, request
from tauwatch.clients.demo import project, scripts
from tauwatch.clients.demo.agent import TOUR_FLAG
from tauwatch.clients.sessions import kill_session
from tauwatch.common import demo
from tauwatch.common.errors import Failure
from tauwatch.config import settings
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxList, InboxResolve
from tauwatch.protocol.commands.messages import Send
from tauwatch.protocol.commands.tasks import StartTask

_SESSION = "demo"
_OPENING = (
    StartTask(scripts.RATE_LIMIT.task, name="login", args=(TOUR_FLAG,)),
    StartTask(scripts.ROUNDING.task, name="cart"),
    StartTask(scripts.README.task, name="docs"),
    Send("docs", scripts.CHANGELOG.task),
)
# How the names of variables begin that would lead back to the user's own files.
_NOT_INHERITED = ("TAUWATCH_", "GIT_", "XDG_CONFIG_", "XDG_STATE_", "XDG_DATA_", "XDG_CACHE_", "ZDOTDIR")


def _move_home(home: Path) -> None:
    """Make `home` the home of this process and all that it starts, so the user's settings play no part."""
    config = home / ".tauwatch"
    config.mkdir()
    (config / settings.FILE).write_text(f'[agents]\ndefault_provider = "{demo.PROVIDER}"\n')
    (home / ".zshrc").touch()  # or zsh would offer to write one
    python = home / ".bin" / "python"  # for the project's tests
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o700)

    for name in [name for name in os.environ if name.startswith(_NOT_INHERITED)]:
        del os.environ[name]
    os.environ.setdefault("XAUTHORITY", os.path.expanduser("~/.Xauthority"))  # for the clipboard
    os.environ.update(
        {
            "PYTHONUSERBASE": site.getuserbase(),  # tauwatch may be installed there
            "HOME": str(home),
            "TAUWATCH_HOME": str(config),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PATH": os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)]),
            demo.VARIABLE: str(home),
        }
    )


def _run(command: Command) -> Any:
    with reach_or_start(_SESSION) as connection:
        return request(connection, msgspec.to_builtins(command))


def _start_tasks() -> None:
    for command in _OPENING:
        _run(command)
    for item in _run(InboxList(kind="approval")):  # of the project's check, which is the demo's own
        _run(InboxResolve(item["id"], "allow"))


def run_demo() -> None:
    require_terminal()
    project.require_git()
    # A session that is still starting cannot be stopped, so a signal waits until it has started.
    signals: list[int] = []
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    with tempfile.TemporaryDirectory(prefix="tauwatch-demo-") as folder:
        home = Path(folder).resolve()
        _move_home(home)
        project.create(home / project.NAME)
        os.chdir(home / project.NAME)
        try:
            _start_tasks()
            if not signals:
                attach(_SESSION)
        finally:
            with contextlib.suppress(Failure):
                kill_session(_SESSION)
    with contextlib.suppress(OSError):
        print("[the demo has been removed; `tauwatch` starts a real session]", flush=True)
