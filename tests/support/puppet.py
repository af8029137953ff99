"""A scripted agent that prints whatever a test tells it to, and keeps every byte that it is sent."""

import base64
import fcntl
import json
import os
import re
import subprocess
import termios
from pathlib import Path

from tauwatch.runtime.providers.assistant import HOOK_COMMAND
from tests.support.waiting import until

COMPOSER = "\x1b[2J\x1b[H❯ \r\n──────\x1b[1;3H"  # as Claude Code draws its prompt box
_PROGRAM = r"""#!/bin/sh
here='{here}'
stty raw -echo
printf '\033[?2004h'
cat 0<>"$here/say" &
printf '%s\n' "$@" >"$here/arguments"
env -0 >"$here/environment.new" && mv "$here/environment.new" "$here/environment"
exec cat >>"$here/received"
"""


def pasted(text):
    """How a message is typed."""
    return b"\x1b[200~" + text.encode() + b"\x1b[201~\r"


def request_in(prompt):
    return re.search(r"tauwatch reply (\S+)", prompt)[1]


class Puppet:
    def __init__(self, directory: Path):
        directory.mkdir()
        self._directory, self.program = directory, directory / "puppet"
        self.program.write_text(_PROGRAM.format(here=directory))
        self.program.chmod(0o755)
        (directory / "received").touch()
        os.mkfifo(directory / "say")
        self._mouth = os.open(directory / "say", os.O_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._mouth)

    def wait_for_launch(self):
        """Call once for each launch."""
        path = self._directory / "environment"
        until(path.exists)
        self.environment = dict(entry.split("=", 1) for entry in path.read_text().split("\0") if entry)
        self.arguments = (self._directory / "arguments").read_text().splitlines()
        path.unlink()

    def say(self, output):
        os.write(self._mouth, output.encode() if isinstance(output, str) else output)

    def flush(self):
        """Wait until it has taken all that it was told to say."""
        until(lambda: fcntl.ioctl(self._mouth, termios.FIONREAD, bytes(4)) == bytes(4))

    def report(self, state, message=""):
        self.say(f"\x1b]7501;state={state}:msg={base64.b64encode(message.encode()).decode()}\x1b\\")

    def hook(self, event, environment=None, **payload):
        body = json.dumps({"hook_event_name": event, "session_id": "conversation-1", **payload}).encode()
        environment = environment or self.environment
        done = subprocess.run(HOOK_COMMAND, shell=True, input=body, env=environment, capture_output=True)
        return done.returncode, done.stdout + done.stderr

    @property
    def identity(self):
        """What marks a command as this agent's."""
        return {"TAUWATCH_TOKEN": self.environment["TAUWATCH_TOKEN"]}

    def prompt(self, number):
        """Wait for the text of its first, second... message."""
        until(lambda: self.received.count(b"\x1b[201~\r") >= number, lambda: self.received)
        return self.received.decode().split("\x1b[201~\r")[number - 1].removeprefix("\x1b[200~")

    def take_turn(self, answer="ok"):
        self.report("working")
        self.report("done", answer)

    @property
    def received(self):
        return (self._directory / "received").read_bytes()

    def wait_for(self, expected):
        """Wait until it has received exactly these bytes in all."""
        until(lambda: self.received == expected, lambda: f"{self.received[-300:]} != {expected[-300:]}")
