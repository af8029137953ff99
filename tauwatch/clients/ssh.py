"""Connects to a session on another host, over ssh's standard input and output."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import msgspec

from tauwatch.clients import identity
from tauwatch.clients.connection import CutOff, Note, exchange
from tauwatch.clients.waiting import Wait
from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.config import hosts
from tauwatch.protocol import framing
from tauwatch.protocol.commands.base import Command

_LONGEST_PAUSE = 15


def pauses() -> Iterator[float]:
    """The seconds to wait before each new try, doubling up to a limit."""
    pause = 0.25
    while True:
        pause = min(pause * 2, _LONGEST_PAUSE)
        yield pause


class Ssh:
    """Reaches one session on another host, with a new ssh process for each connection."""

    def __init__(self, name: str, session_id: str | None) -> None:
        if identity.is_agent():
            raise Failure("unauthorized", "An agent may not reach another host.", "Ask a person.")
        self.name = name
        self._host = hosts.read_hosts(paths.config_directory()).get(name) or hosts.Host(name).checked()
        self.session_id = self._host.session if session_id is None else session_id

    @contextlib.contextmanager
    def connect(self) -> Iterator[socket.socket]:
        """Start ssh, and yield the connection once tauwatch has answered there.

        Until then ssh may use the terminal, as for a password.
        """
        ours, theirs = socket.socketpair()
        with ours, tempfile.TemporaryFile() as stderr:
            try:
                with theirs:
                    fd = theirs.fileno()
                    ssh = subprocess.Popen(self._host.ssh_command(), stdin=fd, stdout=fd, stderr=stderr)
            except FileNotFoundError:
                raise Failure("not_found", "The program 'ssh' was not found.", "Install OpenSSH.") from None
            try:
                received = bytearray()
                while not received.endswith(hosts.GREETING):
                    if not (data := ours.recv(65536)) or len(received) > hosts.LONGEST_PREAMBLE:
                        ours.close()
                        status = ssh.wait()
                        stderr.seek(0)
                        raise hosts.unreachable(self.name, status, stderr.read())
                    received += data
                yield ours
            finally:
                ssh.terminate()
                ssh.wait()

    def call(self, command: Command, note: Note = None) -> Any:
        """Run a command there. One that is cut off is repeated, if that cannot run it twice."""
        request = {
            "version": framing.VERSION,
            "session": self.session_id,
            "command": msgspec.to_builtins(command),
            "key": os.urandom(16).hex(),
        }
        deadline = None
        waits = pauses()
        wait = None
        while True:
            try:
                with self.connect() as connection:
                    # From the first login on, since that may have asked for a password.
                    wait = wait or Wait(None, getattr(command, "timeout", None), note)
                    return exchange(
                        connection, framing.REQUEST, request | {"is_repeat": deadline is not None}, wait
                    )
            except CutOff:
                deadline = time.monotonic() + hosts.REPEATS_FOR if command.is_repeatable else 0
            except Failure as failure:
                failure.hint = failure.hint.replace("`tauwatch", f"`tauwatch --host {self.name}")
                if deadline is None or failure.code not in ("host_down", "unauthorized", "no_session"):
                    raise
                if failure.code != "host_down":
                    raise hosts.cut_off(self.name) from None
            if time.monotonic() > deadline:
                raise hosts.cut_off(self.name)
            time.sleep(min(next(waits), (wait and wait.left()) or _LONGEST_PAUSE))
