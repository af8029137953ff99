"""Gives each of tauwatch's worktrees a block of TCP ports, so that their servers do not collide.

A block is held by a link in the state directory, from its first port to the worktree. It is free again once
the worktree has gone.
"""

import fcntl
import itertools
import os
import socket
import zlib
from pathlib import Path

from tauwatch.common import paths
from tauwatch.runtime.git.marker import marked_root

VARIABLE = "TAUWATCH_PORT"
BLOCK = 10
_BLOCKS = range(20_000, 30_000, BLOCK)  # below the ports that systems lend to outgoing connections


def _is_unused(first: int) -> bool:
    try:
        for port in range(first, first + BLOCK):
            with socket.socket() as probe:
                probe.bind(("", port))
    except OSError:
        return False
    return True


def _claim(root: str, folder: Path) -> int | None:
    for link in folder.glob("[0-9]*"):
        if not link.exists():
            link.unlink()
        elif os.readlink(link) == root:
            return int(link.name)
    # Other users of the machine keep their own links, so each worktree starts its search elsewhere.
    start = zlib.crc32(os.fsencode(root)) % len(_BLOCKS)
    for first in itertools.chain(_BLOCKS[start:], _BLOCKS[:start]):
        if not (folder / str(first)).is_symlink() and _is_unused(first):
            (folder / str(first)).symlink_to(root)
            return first
    return None


def port_variables(directory: str) -> dict[str, str]:
    """TAUWATCH_PORT for what runs in that directory, if it is in a worktree of tauwatch's. Blocks."""
    return ports_for(root) if (root := marked_root(directory)) else {}


def ports_for(root: str) -> dict[str, str]:
    """TAUWATCH_PORT for a block that is this folder's for as long as it exists. Blocks."""
    folder = Path(paths.state_directory(), "ports")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        first = _claim(root, folder)
    return {} if first is None else {VARIABLE: str(first)}
