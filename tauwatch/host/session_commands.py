"""Handlers of the `session` commands, as the socket and the `:` line reach them."""

import asyncio

from tauwatch.clients import sessions
from tauwatch.protocol.commands.sessions import SessionKill, SessionList, SessionStart
from tauwatch.protocol.results import SessionView
from tauwatch.runtime.dispatch import Caller, handles
from tauwatch.runtime.runtime import Runtime


@handles(SessionStart)
async def start(runtime: Runtime, caller: Caller, command: SessionStart) -> SessionView:
    return runtime.services.session


@handles(SessionList)
async def list_sessions(runtime: Runtime, caller: Caller, command: SessionList) -> list[SessionView]:
    directory = None if command.dir is None else caller.directory(command.dir)
    found, _ = await asyncio.to_thread(sessions.list_sessions, directory, caller.cwd)
    return found


@handles(SessionKill)
async def kill(runtime: Runtime, caller: Caller, command: SessionKill) -> SessionView:
    if command.id != runtime.services.session.session_id:
        return await asyncio.to_thread(sessions.kill_session, command.id)
    runtime.stop_requested.set()
    return runtime.services.session
