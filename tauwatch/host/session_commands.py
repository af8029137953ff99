"""The session's handlers of commands that the CLI carries out by itself, such as `config set`.

They are for when such a command comes over the socket or from the `:` line.
"""

import asyncio
import sys

from tauwatch.clients import sessions
from tauwatch.protocol import framing
from tauwatch.protocol.commands import machines, setup
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.sessions import SessionKill, SessionList, SessionRestart, SessionStart
from tauwatch.protocol.results.machines import HostView
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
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
    runtime.services.stop_requested.set()
    return runtime.services.session


@handles(SessionRestart)
async def restart(runtime: Runtime, caller: Caller, command: SessionRestart) -> SessionView:
    """Start a client that restarts this session, since this process ends half way.

    So this returns only to say why there was no restart.
    """
    session = runtime.services.session
    client = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tauwatch", "--json", "-s", session.session_id, "session", "restart"),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    framing.unpack((await client.communicate())[1] or b"{}")
    return session


@handles(machines.HostAdd)
@handles(machines.HostRemove)
@handles(machines.RemotePair)
@handles(machines.RemoteList)
@handles(machines.RemoteRevoke)
@handles(machines.RemoteCheck)
async def on_this_machine(runtime: Runtime, caller: Caller, command: machines.MachineCommand) -> object:
    from tauwatch.clients.machines import run_command

    services = runtime.services
    config = str(services.settings.directory)
    result = await asyncio.to_thread(run_command, command, services.session.session_id, config, caller.cwd)
    runtime.hosts.reload()
    return result


@handles(setup.ConfigShow)
@handles(setup.ConfigGet)
@handles(setup.ConfigSet)
@handles(setup.ConfigUnset)
@handles(setup.ConfigPath)
@handles(setup.Doctor)
@handles(setup.Completion)
async def set_up(runtime: Runtime, caller: Caller, command: Command) -> object:
    from tauwatch.clients.setup import run_command

    session = runtime.services.session
    settings = runtime.services.settings
    result = await asyncio.to_thread(
        run_command, command, session.session_id, str(settings.directory), caller.environment, caller.cwd
    )
    settings.catch_up()
    return result


@handles(machines.HostList)
async def list_hosts(runtime: Runtime, caller: Caller, command: machines.HostList) -> list[HostView]:
    if fault := runtime.hosts.reload():
        raise fault
    return [peer.view for peer in runtime.hosts]
