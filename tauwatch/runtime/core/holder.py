"""The holder: a small process that runs one program, and keeps its output and exit status for any session.

`detached.py` starts it as `holder.py FOLDER LISTENER`, with a `Program` as JSON on its standard input. It
imports only the standard library. It outlives the release that started it, so its arguments and these stay:

    FOLDER/output   the program's standard output, unless that goes to its log
    FOLDER/result   a `Result` as JSON, once the program has ended
    the socket      to a session, the program's pid on a line: at once, and whenever there is more output.
                    From a session, lines of JSON, `[key, text]`. Each key's text goes to the program once,
                    and null for a text closes its input. The socket closes when the result is there.
"""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from typing import IO, Any

_LONGEST_ERROR = 2000  # bytes, from the end of stderr
_OUTPUT_GRACE = 0.25  # seconds; what it left in the background may hold the pipes open, and write on
_SET_CHILD_SUBREAPER = 36
_CHUNK = 1 << 20  # more than a pipe holds


def _append(path: str, data: bytes) -> None:
    """Add to a file, however long the disk stays full."""
    while data:
        try:
            with open(path, "ab", buffering=0) as file:
                data = data[file.write(data) :]
        except FileNotFoundError:  # its folder has been removed, so nobody wants it
            return
        except OSError:
            time.sleep(1)


def _report(folder: str, **result: object) -> None:
    _append(f"{folder}/result.new", json.dumps(result).encode())
    with contextlib.suppress(FileNotFoundError):
        os.replace(f"{folder}/result.new", f"{folder}/result")


def _start(program: dict[str, Any]) -> subprocess.Popen[bytes]:
    if program["keeps_orphans"]:
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_long, (1, 0, 0, 0)))
    with contextlib.ExitStack() as files:
        stdin = files.enter_context(open(program["input"], "rb")) if program["input"] else subprocess.PIPE
        log = files.enter_context(open(program["log"], "ab")) if program["log"] else subprocess.PIPE
        return subprocess.Popen(
            program["argv"],
            cwd=program["cwd"], env=program["environment"], start_new_session=True,
            stdin=stdin, stdout=log if program["input"] else subprocess.PIPE, stderr=log,
        )  # fmt: skip


class Holder:
    """Passes a program's input and output, while it runs."""

    def __init__(self, folder: str, process: subprocess.Popen[bytes], longest_output: int | None) -> None:
        self._folder = folder
        self._process = process
        self._room = sys.maxsize if longest_output is None else longest_output
        self._pipes = [each for each in (process.stdout, process.stderr) if each]
        self._errors = b""
        self._is_truncated = False
        self._sessions: list[socket.socket] = []
        self._taken: set[str] = set()
        self._writing = threading.Lock()
        self._exited, exiting = os.pipe()
        self._reaper = threading.Thread(target=self._reap, args=(exiting,), daemon=True)

    def hold(self, listener: socket.socket) -> None:
        """Return once the program has ended, and its result is stored."""
        self._reaper.start()
        while self._exited not in (ready := self._ready(self._exited, listener)):
            if listener in ready:
                self._sessions.append(session := listener.accept()[0])
                threading.Thread(target=self._listen, args=(session,), daemon=True).start()
            self._read(ready)
        deadline = time.monotonic() + _OUTPUT_GRACE
        left = _OUTPUT_GRACE
        while self._pipes and left > 0:
            self._read(self._ready(timeout=left))
            left = deadline - time.monotonic()
        errors = self._errors.decode(errors="replace")
        _report(self._folder, status=self._process.returncode, errors=errors, is_truncated=self._is_truncated)
        listener.close()
        for session in self._sessions:
            with contextlib.suppress(OSError):
                session.shutdown(socket.SHUT_RDWR)

    def drain(self) -> None:
        """Drop what the program's background jobs write, since a closed pipe would end them."""
        self._room = 0
        while self._pipes:
            self._read(self._ready())
        self._reaper.join()

    def _reap(self, exiting: int) -> None:
        """Wait for the program, and for any orphans that it has left to this process."""
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == self._process.pid and self._process.returncode is None:
                    self._process.returncode = os.waitstatus_to_exitcode(status)
                    os.close(exiting)

    def _ready(self, *others: Any, timeout: float | None = None) -> list[Any]:
        return select.select([*others, *self._pipes], [], [], timeout)[0]

    def _read(self, ready: list[Any]) -> None:
        for pipe in [each for each in self._pipes if each in ready]:
            if not (data := os.read(pipe.fileno(), _CHUNK)):
                self._pipes.remove(pipe)
            elif pipe is self._process.stderr:
                self._errors = (self._errors + data)[-_LONGEST_ERROR:]
            else:
                kept = data[: self._room]
                self._is_truncated |= bool(data[self._room :].strip(b"\n"))
                self._room -= len(kept)
                _append(f"{self._folder}/output", kept)
        for session in self._sessions:
            with contextlib.suppress(OSError):  # it has gone, or has yet to read the last line
                session.send(b"%d\n" % self._process.pid, socket.MSG_DONTWAIT)

    def _listen(self, session: socket.socket) -> None:
        # A session that dies may leave half a line, which the next one sends whole.
        with contextlib.suppress(OSError, ValueError):
            for line in session.makefile("rb"):
                if self._process.stdin:
                    self._write(self._process.stdin, *json.loads(line))

    def _write(self, stdin: IO[bytes], key: str, text: str | None) -> None:
        with self._writing, contextlib.suppress(OSError, ValueError):  # its input may be closed
            if text is None:
                stdin.close()
            elif key not in self._taken:
                self._taken.add(key)
                stdin.write(text.encode())
                stdin.flush()


def main(folder: str, listener: str) -> None:
    program = json.load(sys.stdin.buffer)
    os.ftruncate(0, 0)  # it holds the program's keys
    try:
        process = _start(program)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        _report(folder, status=None, errors=str(error))
        return
    holder = Holder(folder, process, program["longest_output"])
    with socket.socket(fileno=int(listener)) as inherited:
        low = inherited.dup()  # the session's number for it may be too high for `select`
    holder.hold(low)
    holder.drain()


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # a thread may still be writing to the program
