"""The keeper: spawns agents and holds their ptys, so that they outlive the session process.

It lends each pty to the session and reads it only while no session is connected. It exits when it
has neither a session nor a child. The wire format is in `tauwatch.protocol.keeper`.
"""

import base64
import contextlib
import fcntl
import os
import resource
import selectors
import signal
import socket
import sys
import termios
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ptyprocess import PtyProcess

from tauwatch.common import sockets
from tauwatch.protocol import keeper as wire

_KEEP_EXITED_FOR = 24 * 3600  # seconds; exit codes and last output, for a session that may yet come
_IUTF8 = 0x4000  # termios names it only from Python 3.13; the same bit on Linux and macOS


@dataclass
class Child:
    """One agent's process, with the output and exit code that are kept for the session."""

    process: PtyProcess
    backlog: bytearray = field(default_factory=bytearray)
    code: int | None = None


def _prepare_child(cwd: str, file_limits: tuple[int, int]) -> None:
    """Runs between fork and exec, where ptyprocess reports an error back instead of carrying on."""
    os.chdir(cwd)
    resource.setrlimit(resource.RLIMIT_NOFILE, file_limits)
    # Ignored signals survive exec, and Python, nohup and background jobs all ignore some.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    settings = termios.tcgetattr(0)
    settings[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, settings)


class Keeper:
    """The keeper's event loop. It serves one session process at a time."""

    def __init__(self, listener: socket.socket, file_limits: tuple[int, int]) -> None:
        self._listener = listener
        self._file_limits = file_limits
        self._children: dict[str, Child] = {}
        self._session: socket.socket | None = None
        self._selector = selectors.DefaultSelector()
        self._selector.register(listener, selectors.EVENT_READ, self._accept)
        self._signals, self._wakeup = socket.socketpair()
        self._wakeup.setblocking(False)
        signal.set_wakeup_fd(self._wakeup.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._selector.register(self._signals, selectors.EVENT_READ, self._reap)

    def run(self) -> None:
        self._listener.settimeout(60)
        self._accept()
        while self._session or self._children:
            is_needed = self._session or any(child.code is None for child in self._children.values())
            if not (ready := self._selector.select(None if is_needed else _KEEP_EXITED_FOR)):
                return
            # One at a time, because a handler may unregister what else was ready.
            ready[0][0].data()

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        if not sockets.is_own_user(connection):
            return connection.close()
        self._disconnect()
        self._session = connection
        self._selector.register(connection, selectors.EVENT_READ, self._handle_message)
        for child in self._children.values():
            self._stop_draining(child)
        for key, child in self._children.items():
            self._lend(key, child)
            if child.code is not None:
                self._send({"op": "exited", "key": key, "code": child.code})
        return self._send({"op": "ready", "pid": os.getpid()})

    def _disconnect(self) -> None:
        if self._session is None:
            return
        self._selector.unregister(self._session)
        self._session.close()
        self._session = None
        for child in self._children.values():
            self._selector.register(child.process.fd, selectors.EVENT_READ, partial(self._drain, child))

    def _drain(self, child: Child) -> None:
        try:
            data = os.read(child.process.fd, 65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._stop_draining(child)
        child.backlog += data
        del child.backlog[: -wire.BACKLOG_BYTES]

    def _stop_draining(self, child: Child) -> None:
        with contextlib.suppress(KeyError):
            self._selector.unregister(child.process.fd)

    def _send(self, message: dict[str, Any], fd: int | None = None) -> None:
        try:
            if self._session:
                wire.send(self._session, message, fd)
        except OSError:
            self._disconnect()

    def _lend(self, key: str, child: Child) -> None:
        backlog = base64.b64encode(child.backlog).decode()
        self._send(
            {"op": "child", "key": key, "pid": child.process.pid, "backlog": backlog}, child.process.fd
        )
        if self._session:
            child.backlog.clear()

    def _handle_message(self) -> None:
        assert self._session
        try:
            message, _ = wire.receive(self._session)
        except OSError:
            return self._disconnect()
        if message["op"] == "spawn":
            self._spawn(message)
        elif message["op"] == "release" and (child := self._children.pop(message["key"], None)):
            child.process.delayafterclose = 0
            child.process.close()
        return None

    def _spawn(self, request: dict[str, Any]) -> None:
        key = request["key"]
        own_pid = os.getpid()
        try:
            process = PtyProcess.spawn(
                request["argv"],
                env=request["env"],
                dimensions=(request["lines"], request["columns"]),
                preexec_fn=partial(_prepare_child, request["cwd"], self._file_limits),
            )
        except Exception as error:  # ptyprocess raises whatever the child met
            if os.getpid() != own_pid:
                os._exit(127)  # it lets a ValueError from exec escape in the child
            return self._send({"op": "refused", "key": key, "message": str(error)})
        os.set_blocking(process.fd, False)
        child = Child(process)
        self._children[key] = child
        return self._lend(key, child)

    def _reap(self) -> None:
        self._signals.recv(4096)
        for key, child in self._children.items():
            process = child.process
            if child.code is None and not process.isalive():
                child.code = -process.signalstatus if process.signalstatus else process.exitstatus
                self._send({"op": "exited", "key": key, "code": child.code})


def main() -> None:
    """Listen in the working directory, then leave the caller, which returns to connect."""
    inherited_limits = (int(sys.argv[1]), resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    with open("keeper.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a keeper that no longer answers is on its way out
        with sockets.listen(wire.SOCKET) as listener:
            if os.fork():
                os._exit(0)
            Keeper(listener, inherited_limits).run()


if __name__ == "__main__":
    main()
