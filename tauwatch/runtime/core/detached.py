"""Runs a program that outlives the session process, for a run or a shell step.

A holder (`holder.py`) is its parent. Whichever session is running follows it through the holder's folder.
"""

import asyncio
import contextlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncGenerator
from pathlib import Path
from subprocess import DEVNULL

import msgspec
from msgspec import Struct

from tauwatch.common import sockets
from tauwatch.runtime.core.process_tree import end_tree

_HOLDER = Path(__file__).with_name("holder.py")


class Program(Struct, frozen=True, kw_only=True):
    """What a holder runs."""

    argv: list[str]
    cwd: str
    environment: dict[str, str]
    input: str | None  # a file; with none, it reads what `send` is given
    log: str | None = None  # a file for its errors, and with an `input` file for its output too
    longest_output: int | None = None  # bytes
    keeps_orphans: bool = False  # as the holder's children, so that their ancestry still tells; on Linux


class Result(Struct, frozen=True):
    """How a program has ended."""

    status: int | None  # minus a signal's number; none if it could not be started
    errors: str  # the end of them, unless it has a log; or why it could not be started
    is_truncated: bool = False


class Detached:
    """One program and its holder, whose processes carry `token`."""

    def __init__(self, folder: Path, token: str) -> None:
        self._folder = folder
        self._token = token
        self._socket = str(folder / "socket")
        self._writer: asyncio.StreamWriter | None = None
        self._unsent: list[bytes] = []
        self._pid: int | None = None
        self.output = folder / "output"

    async def start(self, program: Program) -> None:
        """Raises OSError."""
        self._folder.mkdir(parents=True)
        self.output.touch()
        marks = {key: value for key, value in program.environment.items() if key.startswith("TAUWATCH_")}
        environment = os.environ | marks  # what this Python needs to start, and what finds it again
        with sockets.listen(self._socket) as listener, tempfile.TemporaryFile(dir=self._folder) as given:
            # The standard encoder, because it alone carries the undecodable bytes of an environment.
            given.write(json.dumps(msgspec.to_builtins(program)).encode())
            given.seek(0)
            await asyncio.create_subprocess_exec(
                sys.executable, "-S", "-I", _HOLDER, self._folder, str(listener.fileno()),
                env=environment, cwd="/", start_new_session=True, pass_fds=[listener.fileno()],
                stdin=given, stdout=DEVNULL, stderr=DEVNULL,
            )  # fmt: skip

    def result(self) -> Result | None:
        with contextlib.suppress(OSError, ValueError):
            return msgspec.convert(json.loads((self._folder / "result").read_bytes()), Result)
        return None

    def is_lost(self) -> bool:
        """Whether there is neither a holder nor a result, as after a reboot."""
        try:
            sockets.connect(self._socket).close()
        except OSError:
            return self.result() is None
        return False

    def send(self, key: str, text: str | None) -> None:
        """Write to the program, unless any session has done so with this key. None closes its input."""
        line = json.dumps([key, text]).encode() + b"\n"
        if self._writer is None:
            self._unsent.append(line)
        elif not self._writer.is_closing():
            self._writer.write(line)

    async def changes(self) -> AsyncGenerator[None]:
        """Yield whenever there may be more output, and a last time when the program has ended or is lost."""
        with contextlib.suppress(OSError):
            reader, self._writer = await asyncio.open_unix_connection(sock=sockets.connect(self._socket))
            with contextlib.closing(self._writer):
                while self._unsent:
                    self._writer.write(self._unsent.pop(0))
                self._pid = int(await reader.readline() or 0) or None
                yield
                while await reader.read(1 << 16):
                    yield
        yield

    async def wait(self) -> Result | None:
        """Return the result once there is one, or None if the program is lost."""
        async with contextlib.aclosing(self.changes()) as changes:
            async for _ in changes:
                pass
        return self.result()

    async def end(self) -> None:
        """End the holder, the program and all that it has started."""
        pid = self._pid
        self._pid = None
        await asyncio.to_thread(end_tree, pid, self._token)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
