"""Runs one command on the journal of a session that is not running. It starts no agent and adopts none."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

import msgspec

from tauwatch.host.log import keep_log
from tauwatch.host.requests import Request, answer, decode
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import SessionView
from tauwatch.runtime.runtime import Runtime


async def run(session: SessionView, directory: Path, config: Path, payload: bytes) -> object:
    runtime = await Runtime.open(session, directory, config)
    try:
        return await answer(decode(payload, Request), runtime, os.getpid())
    finally:
        await runtime.services.journal.close()


def main() -> None:
    session_id, directory, config, project_root = sys.argv[1:]
    fcntl.flock(os.open("session.lock", os.O_WRONLY | os.O_CREAT, 0o600), fcntl.LOCK_EX)
    keep_log("session.log")
    session = SessionView(session_id, project_root, os.getpid())
    try:
        response = {
            "result": asyncio.run(run(session, Path(directory), Path(config), sys.stdin.buffer.read()))
        }
    except Failure as failure:
        response = {"error": failure.as_json()}
    sys.stdout.buffer.write(msgspec.json.encode(response))


if __name__ == "__main__":
    main()
