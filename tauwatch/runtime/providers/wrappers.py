"""Finds the arguments that a wrapper script on the PATH puts before tauwatch's, which could displace them."""

import asyncio
import contextlib
import json
import re
from collections.abc import Sequence

import psutil

from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.processes import command_lines, with_descendants

_HANDS_ON_ARGUMENTS = re.compile(
    rb"^(?!\s*(?:printf|echo|#)).*(?:\$\{?[@*]|argv)", re.MULTILINE | re.IGNORECASE
)
_ANSWER_WITHIN = 15
_GREETING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "tauwatch", "version": "1"},
    },
}


def _script(program: str) -> bytes | None:
    with contextlib.suppress(OSError), open(program, "rb") as file:
        start = file.read(64 * 1024)
        return start if start.startswith(b"#!") else None
    return None


def is_script(program: str) -> bool:
    return _script(program) is not None


def _is_wrapper(program: str) -> bool:
    return _HANDS_ON_ARGUMENTS.search(_script(program) or b"") is not None


def can_be_asked(program: str) -> bool:
    """Whether the program heeds its arguments, and so can be asked for its version.

    A script that does not would start an agent, whatever it is asked.
    """
    script = _script(program)
    return script is None or b"version" in script or b"$1" in script or _is_wrapper(program)


def _added(pid: int, command: Sequence[str]) -> list[str] | None:
    lines = command_lines(with_descendants(pid))
    served = [line[1 : -len(command)] for line in lines if line[-len(command) :] == list(command)]
    return max(served, key=len) if served else None


async def added_arguments(program: str, plan: LaunchPlan, *command: str) -> list[str] | None:
    """The arguments that the program adds, if it is a wrapper. None if they cannot be told.

    `command` makes the CLI a JSON-RPC server, which waits while its command line is read.
    """
    if not _is_wrapper(program):
        return []
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        *(program, *command),
        stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, cwd=plan.cwd, env=plan.environment,
    )  # fmt: skip
    assert server.stdin and server.stdout
    try:
        async with asyncio.timeout(_ANSWER_WITHIN):
            server.stdin.write(json.dumps(_GREETING).encode() + b"\n")
            async for line in server.stdout:
                if b'"result"' in line:
                    return await asyncio.to_thread(_added, server.pid, command)
    except (TimeoutError, ValueError):
        pass
    finally:
        for process in with_descendants(server.pid):
            with contextlib.suppress(psutil.Error):
                process.kill()
        server.stdin.close()
    return None
