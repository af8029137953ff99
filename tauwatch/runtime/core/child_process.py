"""Runs a program to its end, and stops its process group if its time runs out.

The program gets a session of its own, so it has no /dev/tty to prompt on. One that may have to be found
again after a crash, such as an agent, a run or a shell step, carries a token and is ended by `process_tree`.
"""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL, PIPE
from typing import IO, NamedTuple

from tauwatch.common.texts import safe_text

_GRACE = 2  # seconds after each signal
_LONGEST_OUTPUT = 4000  # bytes

Stream = IO[bytes] | int


class ProgramExit(NamedTuple):
    status: int
    stderr: bytes  # empty unless it was a pipe


def run_blocking(
    argv: Sequence[str],
    timeout: float,
    *,
    cwd: str,
    env: Mapping[str, str],
    stdin: Stream = DEVNULL,
    stdout: Stream,
    stderr: Stream,
) -> int | None:
    """Run a program from a worker, and return its exit status, or None if its time ran out."""
    process = subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    with contextlib.suppress(subprocess.TimeoutExpired):
        return process.wait(timeout)
    for number in (signal.SIGTERM, signal.SIGKILL):  # the first lets git remove its lock files
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_GRACE)
    return None


async def run(
    argv: Sequence[str],
    timeout: float,
    *,
    cwd: str | os.PathLike[str],
    env: Mapping[str, str] | None = None,
    input: bytes | None = None,
    stdout: Stream = DEVNULL,
    stderr: Stream = DEVNULL,
) -> ProgramExit | None:
    """Run a program from the loop, and return how it exited, or None if its time ran out.

    Then, or if the caller is cancelled, it is killed with no grace.
    """
    stdin = DEVNULL if input is None else PIPE
    process = await asyncio.create_subprocess_exec(
        *argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    try:
        _, errors = await asyncio.wait_for(process.communicate(input), timeout)
        return ProgramExit(await process.wait(), errors or b"")
    except TimeoutError:
        return None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def how_it_failed(status: int | None, timeout: float) -> str:
    """A sentence for an exit status, or for None if the time ran out."""
    return f"It was stopped after {timeout:g}s." if status is None else f"It exited with status {status}."


def tail(file: IO[bytes]) -> str:
    """The end of what a program wrote to that file, made safe to show."""
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_OUTPUT, 0))
    return safe_text(file.read().decode(errors="replace")).strip()
