"""The outer pty in which a multiplexer's client runs, as a person's terminal would hold it."""

import os
import select
import time

from ptyprocess import PtyProcess

PATIENCE = 30.0


class Client:
    def __init__(self, argv: list[str], environment: dict[str, str], size: tuple[int, int]) -> None:
        # The shell waits for a line, so that making the pty and the process is not timed.
        gate = ["/bin/sh", "-c", 'echo ready; read line; exec "$@"', "-", *argv]
        self._process = PtyProcess.spawn(gate, env=environment, dimensions=size[::-1], echo=False)
        self.pid: int = self._process.pid
        self._fd: int = self._process.fd
        self._latest = b""
        self.read_until(b"ready")
        self.started = time.perf_counter()
        self.press(b"\n")

    def press(self, keys: bytes) -> None:
        os.write(self._fd, keys)

    def _read(self, timeout: float) -> bytes:
        return os.read(self._fd, 1 << 16) if select.select([self._fd], [], [], timeout)[0] else b""

    def read_until(self, mark: bytes) -> int:
        """How many bytes came."""
        received = b""
        deadline = time.monotonic() + PATIENCE
        while mark not in received:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{mark!r} never reached the terminal")
            received += self._read(PATIENCE)
        self._latest = received
        return len(received)

    def wait_to_have_seen(self, mark: bytes) -> None:
        """As `read_until`, but the mark may also have come with the last one."""
        if mark not in self._latest:
            self.read_until(mark)

    def read_for(self, seconds: float) -> int:
        count = 0
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            count += len(self._read(left))
        return count

    def close(self) -> None:
        self._process.close(force=True)
