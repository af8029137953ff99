"""A throwaway dev box: a home, an environment, and the installed command."""

import contextlib
import functools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import msgspec
import psutil
import pytest
import tomlkit

from tauwatch.clients.execution import execute
from tauwatch.clients.sessions import list_sessions
from tauwatch.common import sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import framing
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.sessions import SessionStart
from tauwatch.protocol.parsing import parse
from tests.support import fork_server
from tests.support.puppet import Puppet
from tests.support.terminal import Terminal
from tests.support.waiting import PATIENCE, until

TAUWATCH = str(Path(sys.executable).with_name("tauwatch"))
# PATH holds these and nothing else, so that no agent CLI on this machine can be found.
TOOLS = (
    *("sh", "bash", "cat", "stty", "env", "sleep", "touch", "ls", "seq", "yes", "head", "setsid", "mkfifo"),
    *("git", "vim", "less", "top", "tmux", "true", "false", "pwd", "printf", "rm", "mv", "id", "uname"),
    *("basename", "sed", "tr", "ssh-keygen", "mkdir"),
)


def is_running(pid):
    try:
        process = psutil.Process(pid)  # its other threads keep its sockets open a moment longer
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


def approval(
    text="Tests pass.",
    title="Ship it?",
    action="deploy",
    risk="downtime",
    choices=("ship", "hold"),
    expires_in="1h",
):
    """The words of `notify approval`."""
    options = ("--title", title, "--action", action, "--risk", risk, "--expires-in", expires_in)
    return "notify approval", text, *options, *(f"--choice={each}" for each in choices)


def _parse(cwd, *words):
    return msgspec.to_builtins(parse(words, TABLE, cwd=cwd))


_parse_once = functools.lru_cache(_parse)  # for the commands that a wait repeats


class Box:
    def __init__(self, root: Path):
        self.home, self.project, self.bin = root, root / "shop", root / "bin"
        self.tauwatch_home = root / "tw"
        self.session_directory = self.tauwatch_home / "state" / "sessions" / "main"
        for directory in (self.project, self.bin, root / "tmp", self.tauwatch_home):
            directory.mkdir()
        for tool in TOOLS:
            if found := shutil.which(tool):
                (self.bin / tool).symlink_to(found)
        (root / ".bashrc").write_text("PS1='$ '; HISTFILE=/dev/null\n")
        self.environment = {
            "HOME": str(root),
            "TAUWATCH_HOME": str(self.tauwatch_home),
            "PATH": str(self.bin),
            "TMPDIR": str(root / "tmp"),
            "SHELL": str(self.bin / "bash"),
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self._closing = contextlib.ExitStack()
        self._pool = ThreadPoolExecutor(8)

    def run(self, *words, stdin=b"", cwd=None, **environment):
        """The installed command, in a process of its own."""
        done = subprocess.run(
            [TAUWATCH, *map(str, words)],
            input=stdin,
            capture_output=True,
            cwd=cwd or self.project,
            env=self.environment | environment,
            timeout=3 * PATIENCE,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    def report(self, *words):
        done = self.run("--json", *words)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self):
        """As `session start` does, without the cost of a client process or of the session's imports."""
        with (
            mock.patch.dict(os.environ, self.environment, clear=True),
            mock.patch("subprocess.run", fork_server.run),
            contextlib.chdir(self.project),
        ):
            self.pid = execute(SessionStart(), "main")["pid"]
        return self

    def stop(self, number=signal.SIGTERM):
        os.kill(self.pid, number)
        until(lambda: not is_running(self.pid))

    def restart(self):
        done = self.run("session", "restart", "--json")
        assert done.returncode == 0, done.stderr
        self.pid = json.loads(done.stdout)["pid"]
        return self

    def run_later(self, *words, **options):
        return self._pool.submit(self.run, *words, **options)

    def connect(self):
        return sockets.connect(str(self.session_directory / "session.sock"), 3 * PATIENCE)

    def call(self, name, *words, key=None, **environment):
        """What the command would send, without the cost of a process. Raises Failure."""
        return self._request(name, *words, key=key, **environment)()

    def _request(self, name, *words, key=None, **environment):
        """Send it, and return the function that waits for its result."""
        parser = _parse_once if name.endswith((" show", " read", " list")) else _parse
        request = {
            "version": framing.VERSION,
            "command": parser(str(self.project), *name.split(), *map(str, words)),
            "key": key,
            "cwd": str(self.project),
            "environment": self.environment | environment,
        }
        connection = self.connect()

        def result():
            with connection:
                return framing.unpack(connection.makefile("rb").read()[5:])

        try:
            connection.sendall(framing.json_frame(framing.REQUEST, request))
        except OSError:
            connection.close()
            raise
        return result

    def wait_for_output(self, name, text):
        """An `agent wait --output` that has begun, as a future. A later one that has timed out shows that."""
        future = self._pool.submit(self._request("agent wait", name, "--output", text))
        assert self.refusal("agent wait", name, "--output", text, "--timeout", "0.2").code == "timed_out"
        return future

    def configure(self, text):
        (self.tauwatch_home / "config.toml").write_text(text)

    def agent(self, name):
        return self.call("agent show", name)

    def read(self, name):
        return self.call("agent read", name)["text"]

    def wait(self, name, state):
        return until(
            lambda: state in ((agent := self.agent(name))["input"]["state"], agent["lifecycle"]) and agent,
            lambda: f"{self.agent(name)}\n{self.read(name)}",
        )

    def wait_for_text(self, name, text):
        until(lambda: text in self.read(name), lambda: self.read(name))

    def send(self, name, text, *options):
        (delivery,) = self.call("send", name, *options, "--", text)
        return delivery

    def wait_for_delivery(self, delivery, **fields):
        def show():
            return self.call("message show", delivery["message_id"])

        return until(
            lambda: fields.items() <= (now := show()).items() and now,
            lambda: f"{show()}\n{self.read(delivery['agent'])}",
        )

    def inbox(self, kind=None):
        return [item for item in self.call("inbox list") if kind in (None, item["kind"])]

    def shell(self, name, *options):
        self.call("agent spawn", name, "--provider", "shell", *options)
        return self.wait(name, "ready")

    def refusal(self, name, *words, **environment):
        with pytest.raises(Failure) as caught:
            self.call(name, *words, **environment)
        return caught.value

    def later(self, name, *words, **environment):
        """A call that waits, as a future."""
        return self._pool.submit(self.call, name, *words, **environment)

    def provider(self, name, text):
        (self.tauwatch_home / "providers").mkdir(exist_ok=True)
        (self.tauwatch_home / "providers" / f"{name}.toml").write_text(text)

    def library_file(self, path, text):
        (file := self.tauwatch_home / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def profile(self, name, script, more='presentation = "background"'):
        """A run of a shell script."""
        text = f'provider = "command"\nargs = ["sh", "-c", {json.dumps(script)}]\n{more}\n'
        return self.library_file(f"profiles/{name}.toml", text)

    def blueprint(self, name, steps, **top):
        """`steps` are the steps' tables, by name. One with no kind is a shell step."""

        def typed(steps):
            return {
                name: {"kind": "shell", **step} | ({"steps": typed(step["steps"])} if "steps" in step else {})
                for name, step in steps.items()
            }

        return self.library_file(f"automations/{name}.toml", tomlkit.dumps({**top, "steps": typed(steps)}))

    def automate(self, steps, *options, **top):
        """Start a run of them, and give its id."""
        self.blueprint("flow", steps, **top)
        return self.call("automation run", "flow", *options)["run_id"]

    def wait_for_automation(self, run_id, state):
        def show():
            return self.call("automation show", run_id)

        return until(lambda: (now := show())["state"] == state and now, lambda: json.dumps(show(), indent=1))

    def wait_for_run(self, run):
        return until(lambda: (now := self.call("run show", run["run_id"]))["state"] != "running" and now)

    def puppet(self, name="bot", *options, ready=True):
        puppet = self._closing.enter_context(Puppet(self.home / f"puppet-{name}"))
        self.call("agent spawn", name, "--provider", "command", *options, "--", puppet.program)
        puppet.wait_for_launch()
        if ready:
            puppet.report("idle")
            self.wait(name, "ready")
        return puppet

    def terminal(self, *argv, size=(100, 30), colours=None, withholds=None, cwd=None, **environment):
        """A real pty that runs `argv`; by default the UI."""
        environment = self.environment | environment
        terminal = Terminal(
            list(argv or [TAUWATCH]), environment, cwd or self.project, size, colours, withholds
        )
        return self._closing.enter_context(terminal)

    def attach(self, **options):
        terminal = self.terminal(**options)
        terminal.wait_for("Inbox")
        return terminal

    def query(self, sql, *values):
        with (
            contextlib.closing(sqlite3.connect(self.session_directory / "journal.sqlite3")) as database,
            database,
        ):
            return database.execute(sql, values).fetchall()

    def close(self):
        """End the sessions that this box started, and fail if any of them logged a fault."""
        self._closing.close()
        with mock.patch.dict(os.environ, self.environment, clear=True):
            sessions, _ = list_sessions(None, str(self.project))
        for session in sessions:
            self.pid = session.pid
            self.stop()
        self._pool.shutdown()
        logs = "".join(path.read_text() for path in self.tauwatch_home.glob("state/sessions/*/session.log"))
        assert "Traceback" not in logs, logs
