"""Runs one command on the journal of a session that is not running. It starts no agent and adopts none."""

import asyncio
import os
import sys
from pathlib import Path

import msgspec

from tauwatch.host.greetings import ClientRequest, decode
from tauwatch.host.log import keep_log
from tauwatch.host.requests import answer
from tauwatch.host.session_lock import hold_session_lock
from tauwatch.host.start_faults import explain
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.runtime import Runtime


async def run(session: SessionView, directory: Path, config: Path, payload: bytes) -> object:
    runtime = await Runtime.open(session, directory, config)
    try:
        return await answer(decode(payload, ClientRequest), Executor(runtime), os.getpid())
    finally:
        await runtime.services.journal.close()


def main() -> None:
    session_id, directory, config, project_root = sys.argv[1:]
    session = SessionView(session_id, project_root, os.getpid())
    try:
        hold_session_lock(directory)
        keep_log("session.log")
        response = {
            "result": asyncio.run(run(session, Path(directory), Path(config), sys.stdin.buffer.read()))
        }
    except Exception as error:
        response = {"error": explain(error, Path(directory)).as_json()}
    try:
        sys.stdout.buffer.write(msgspec.json.encode(response))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # after a failed start, the journal's thread would keep the process, and so the lock


if __name__ == "__main__":
    main()
