"""Has Copilot CLI copy a conversation. It has no option for that, so it is asked as a server."""

import asyncio
import contextlib
import json

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.process_tree import end_tree
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.headless import Json, request

_PATIENCE = 30
_METHOD = "sessions.fork"


async def _ask(server: asyncio.subprocess.Process, message: Json) -> Json:
    """Send one request, and return its response. Each message follows a header that has its length."""
    assert server.stdin and server.stdout
    body = json.dumps(message).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    while True:
        header = await server.stdout.readuntil(b"\r\n\r\n")
        reply: Json = json.loads(await server.stdout.readexactly(int(header.rpartition(b":")[2])))
        if reply.get("id") == message["id"]:
            return reply


async def fork(program: str, plan: LaunchPlan) -> str:
    """Copy the conversation that `plan` forks, and return the copy's id."""
    cause = "it gave no answer"
    with contextlib.suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
        server = await asyncio.create_subprocess_exec(
            program,
            "--headless",
            "--stdio",
            cwd=plan.cwd,
            env=plan.environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            match await asyncio.wait_for(_ask(server, request(_METHOD, sessionId=plan.forks)), _PATIENCE):
                case {"result": {"sessionId": str(copy)}}:
                    return copy
                case {"error": {"message": str(words)}}:
                    cause = words
        finally:
            await asyncio.to_thread(end_tree, server.pid)
    raise Failure("failed", f"Copilot CLI did not copy the conversation {plan.forks}: {cause}.")
