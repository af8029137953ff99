"""Keeps alive the processes of agents that are set aside, because their records cannot be read."""

import asyncio
import os
from pathlib import Path

from tauwatch.runtime.agents.keeper_link import KeeperLink, KeptProcess
from tauwatch.runtime.core.process_tree import end_tree
from tauwatch.runtime.terminal.ring import Ring


class SetAsideProcess:
    """Keeps one such process running, and stores its output for a session that can read its record."""

    def __init__(self, child: KeptProcess, keeper: KeeperLink, files: Path) -> None:
        self._child = child
        self._keeper = keeper
        self._ring = Ring(files / child.key)
        rest = memoryview(child.backlog)
        child.backlog = b""
        while rest:
            rest = rest[len(self._ring.append(rest)) :]
        # The keeper reads no pty while a session is connected, and a full one would block the program.
        asyncio.get_running_loop().add_reader(child.fd, self._read)

    def _read(self) -> None:
        try:
            has_hung_up = not self._ring.read(self._child.fd)
        except BlockingIOError:
            return
        except OSError:
            has_hung_up = True
        if has_hung_up:
            asyncio.get_running_loop().remove_reader(self._child.fd)

    async def stop(self) -> None:
        """End it and its descendants, as the user has stopped the session."""
        if self._child.code is None:
            await asyncio.to_thread(end_tree, self._child.pid)
        asyncio.get_running_loop().remove_reader(self._child.fd)
        os.close(self._child.fd)
        self._keeper.release(self._child.key)
