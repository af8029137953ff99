"""The session's connection to the keeper, the process that spawns agents and holds their ptys."""

import asyncio
import base64
import logging
import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from tauwatch.common import sockets
from tauwatch.common.errors import Failure
from tauwatch.protocol import keeper as wire
from tauwatch.runtime.core.installation import INSTALLATION

log = logging.getLogger(__name__)

# Read before the session raises its own, so that agents get the limit that the user set.
_USERS_FILE_LIMIT = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
_TIMEOUT = 10


def _silent(code: str) -> Failure:
    hint = "If it has been stopped, continue it with `pkill -CONT -f tauwatch.host.keeper`."
    return Failure(code, "The keeper process does not answer.", hint)


class KeptProcess(Struct):
    """A process that the keeper holds, with the pty that it has lent to this session."""

    key: str
    pid: int
    fd: int
    backlog: bytes  # what it wrote while no session was reading
    is_adopted: bool
    code: int | None = None
    on_exit: Callable[[], None] | None = None


class KeeperLink:
    """Asks the keeper to spawn and release processes, and learns of their exits. It starts one if need be."""

    def __init__(self, directory: Path, on_lost: Callable[[], object]) -> None:
        self._directory = directory
        self._on_lost = on_lost
        self._loop = asyncio.get_running_loop()
        self._connection: socket.socket | None = None
        self._turn = asyncio.Lock()  # one order at a time, or a stopped keeper's socket would fill and block
        self._children: dict[str, KeptProcess] = {}
        self._answers: dict[str, asyncio.Future[KeptProcess]] = {}
        self._is_overdue = False  # the keeper owes the answer to an order that was given up

    async def connect(self) -> dict[str, KeptProcess]:
        """Reach the keeper if there is one, and return the children that it holds."""
        try:
            connection = sockets.connect(str(self._directory / wire.SOCKET), _TIMEOUT)
            self._connection = connection
            while self._receive(connection) != "ready":
                pass
        except TimeoutError:  # its agents are alive, and must not be taken for lost
            self.close()
            raise _silent("failed") from None
        except OSError:
            self.close()
            return {}
        self._loop.add_reader(connection, self._readable, connection)
        return dict(self._children)

    async def spawn(
        self, key: str, argv: list[str], cwd: str, env: Mapping[str, str], size: tuple[int, int]
    ) -> KeptProcess:
        order = {"key": key, "argv": argv, "cwd": cwd, "env": env, "columns": size[0], "lines": size[1]}
        async with self._turn:
            if self._is_overdue:
                raise _silent("timed_out")
            if self._connection is None:
                await self._start_keeper()
            answer: asyncio.Future[KeptProcess] = self._loop.create_future()
            self._answers[key] = answer
            self._send({"op": "spawn", **order})
            try:
                return await asyncio.wait_for(answer, _TIMEOUT)
            except TimeoutError:
                self._is_overdue = key in self._answers
                raise _silent("timed_out") from None

    async def _start_keeper(self) -> None:
        INSTALLATION.check(afresh=True)
        starter = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "tauwatch.host.keeper", str(_USERS_FILE_LIMIT)),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            cwd=self._directory,
            start_new_session=True,
        )
        await starter.wait()
        await self.connect()
        if self._connection is None:
            raise Failure(
                "failed", "The keeper process did not start.", f"See {self._directory}/session.log."
            )

    def holds(self, key: str) -> bool:
        return key in self._children

    def release(self, key: str) -> None:
        if self._children.pop(key, None):
            self._send({"op": "release", "key": key})

    def _send(self, message: dict[str, object]) -> None:
        try:
            if self._connection:
                wire.send(self._connection, message)
        except OSError:
            self._lost()

    def _readable(self, connection: socket.socket) -> None:
        try:
            self._receive(connection)
        except OSError:
            self._lost()

    def _receive(self, connection: socket.socket) -> str:
        message, fd = wire.receive(connection)
        key = message.get("key", "")
        answer = None if message["op"] == "exited" else self._answers.pop(key, None)
        if answer:
            self._is_overdue = False
        if message["op"] == "child" and fd is not None:
            os.set_inheritable(fd, False)
            self._children[key] = KeptProcess(
                key, message["pid"], fd, base64.b64decode(message["backlog"]), not answer
            )
            if answer and not answer.cancelled():
                answer.set_result(self._children[key])
            elif answer:  # its command has failed, so nobody would look after it
                os.close(fd)
                self.release(key)
        elif message["op"] == "exited" and (child := self._children.get(key)):
            child.code = message["code"]
            if child.on_exit:
                child.on_exit()
        elif answer and not answer.cancelled():
            cause = message.get("message", "too many open files")
            answer.set_exception(Failure("failed", f"The program could not be started: {cause}."))
        return str(message["op"])

    def _lost(self) -> None:
        """Agents live on through the ptys that were lent; only their exit codes are lost."""
        log.error("The keeper has gone")
        self.close()
        self._on_lost()

    def close(self) -> None:
        if self._connection:
            self._loop.remove_reader(self._connection)
            self._connection.close()
        self._connection = None
        self._is_overdue = False
        self._children.clear()
        while self._answers:
            _, answer = self._answers.popitem()
            if not answer.cancelled():
                answer.set_exception(Failure("failed", "The keeper process died.", "Try again."))
