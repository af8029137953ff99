"""Handlers of the `run` commands."""

import asyncio
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import heading_of, safe_text
from tauwatch.protocol.commands import runs as commands
from tauwatch.protocol.results.git import FileDiff
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.protocol.results.runs import Event, RunFile, RunState, RunView
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.memory import project_files
from tauwatch.runtime.runs.run import Run, RunRecord
from tauwatch.runtime.runtime import Runtime

_MOST_COMMITS = 100


@handles(commands.RunStart)
async def start(runtime: Runtime, caller: Caller, command: commands.RunStart) -> RunView:
    agent = None if command.agent is None else runtime.roster.find(command.agent)
    caller = replace(caller, environment=runtime.ssh_agent.linked(caller.environment))
    run = await asyncio.shield(
        runtime.services.tasks.start_for_caller(runtime.runs.start(command, caller, agent))
    )
    if command.wait:
        await runtime.services.bus.until(lambda: not run.is_running, None, "")
        await runtime.services.journal.settled()
        if run.view.state is not RunState.COMPLETED:
            message = f"The run {'failed' if run.view.state is RunState.FAILED else 'was cancelled'}."
            raise Failure("run_failed", message, run.view.error or "", result=run.view)
    return run.view


@handles(commands.RunList)
async def list_runs(runtime: Runtime, caller: Caller, command: commands.RunList) -> list[RunView]:
    latest = -1 if command.latest is None else min(max(command.latest, 0), 10**9)
    return [
        each.view
        for each in await runtime.services.journal.load("runs", RunRecord, latest=latest)
        if not each.is_deleted and rights.may_see(caller, each.agent_id, runtime.roster)
    ]


async def _seen(runtime: Runtime, caller: Caller, run_id: str) -> Run:
    """A run that the caller may look into: it holds the conversation of the agent that it was for."""
    run = await runtime.runs.find(run_id)
    rights.check_seen(caller, run.record.agent_id, runtime.roster)
    return run


@handles(commands.RunShow)
async def show(runtime: Runtime, caller: Caller, command: commands.RunShow) -> RunView:
    return (await _seen(runtime, caller, command.run)).view


@handles(commands.RunEvents)
async def events(runtime: Runtime, caller: Caller, command: commands.RunEvents) -> list[Event]:
    run = await _seen(runtime, caller, command.run)
    journal = runtime.services.journal
    if not 0 <= command.after < 2**63:
        raise Failure("bad_input", "--after takes an event's seq, or 0.")
    while True:
        was_running = run.is_running
        with journal.listening(run.id) as recorded:
            found = await journal.events(run.id, command.after, -1)
            if found or not (command.follow and was_running):
                return [Event(each.seq, each.at, each.kind, each.payload, run.id) for each in found]
            await recorded.wait()


@handles(commands.RunFiles)
async def files(runtime: Runtime, caller: Caller, command: commands.RunFiles) -> list[RunFile]:
    return await runtime.services.workers.run((await _seen(runtime, caller, command.run)).folder.files)


@handles(commands.RunRead)
async def read(runtime: Runtime, caller: Caller, command: commands.RunRead) -> str:
    run = await _seen(runtime, caller, command.run)
    return await runtime.services.workers.run(run.folder.read, caller.path(command.path, run.view.workspace))


@handles(commands.RunDiff)
async def diff(runtime: Runtime, caller: Caller, command: commands.RunDiff) -> list[FileDiff]:
    run = await _seen(runtime, caller, command.run)
    return await runtime.services.workers.run(run.folder.diff, run.view.state is RunState.COMPLETED)


def _check_state(run: Run, *states: RunState) -> None:
    if run.view.state not in states:
        raise Failure(
            "conflict",
            f"That run is {run.view.state}." if run.is_running else f"That run has ended: {run.view.state}.",
        )


@handles(commands.RunCancel)
async def cancel(runtime: Runtime, caller: Caller, command: commands.RunCancel) -> RunView:
    run = await runtime.runs.find(command.run)
    if run.is_running:
        await run.stop(RunState.CANCELLED)
    _check_state(run, RunState.CANCELLED)
    return run.view


@handles(commands.RunRollback)
async def roll_back(runtime: Runtime, caller: Caller, command: commands.RunRollback) -> RunView:
    _check_state(run := await runtime.runs.find(command.run), RunState.COMPLETED)
    if run.view.rolled_back:
        raise Failure("conflict", "That run is rolled back already.")
    await runtime.services.workers.run_long(run.folder.roll_back)
    await _refresh_readers(runtime, run)
    run.store(view=replace(run.view, rolled_back=True))
    return run.view


@handles(commands.RunDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.RunDelete) -> RunView:
    _check_state(run := await runtime.runs.find(command.run), *set(RunState) - {RunState.RUNNING})
    await run.process.end()
    await runtime.services.bus.until(lambda: not run.record.is_supervised, None, "")
    await asyncio.to_thread(run.folder.remove)
    runtime.inbox.close("", f"{run.id} failed")
    run.store(is_deleted=True)
    return run.view


@contextlib.contextmanager
def _tool_call(run: Run, call_id: str, tool: str, given: str = "") -> Iterator[None]:
    """Our own two tools are noted here, so that they look the same from every provider."""
    _check_state(run, RunState.RUNNING)
    call = {"call_id": call_id, "tool": tool}
    if call_id != run.record.own_call:
        run.note(own_call=call_id)
        run.emit("tool_call_requested", {**call, "input": given})
    try:
        yield
    except (Failure, OSError) as error:
        run.emit("tool_call_completed", {**call, "is_error": True, "output": str(error)})
        raise
    run.emit("tool_call_completed", {**call, "is_error": False, "output": ""})


async def _tell_agent(runtime: Runtime, run: Run, text: str) -> None:
    agent = runtime.roster.get(run.record.agent_id) if run.record.tells_agent else None
    if agent and safe_text(text).strip():
        await runtime.deliveries.send(runtime.deliveries.draft(agent, text, label=run.title))


async def _refresh_readers(runtime: Runtime, run: Run) -> None:
    """Renew the copies that running agents have of a memory that the run may have changed."""
    for agent in list(runtime.roster) if run.record.writes_back else ():
        if agent.launch and project_files(agent.workspace.project_root) == run.view.memory:
            await asyncio.to_thread(runtime.library.copy_memory, agent.record, agent.memory)


@handles(commands.RunCommit)
async def commit(runtime: Runtime, caller: Caller, command: commands.RunCommit) -> ItemView:
    run = runtime.runs.with_token(caller.environment.get("TAUWATCH_TOKEN"))
    workspace = run.view.workspace
    here = caller.cwd if Path(caller.cwd).is_relative_to(workspace) else workspace
    path = "output" if command.path is None else os.path.relpath(caller.path(command.path, here), workspace)
    async with run.deciding:
        if repeated := await runtime.inbox.stored(item_id := caller.id_for("i")):
            return runtime.inbox.view(repeated)
        with _tool_call(run, caller.id_for("call"), "commit", path):
            if run.view.commits >= _MOST_COMMITS:
                raise Failure("rate_limited", f"A run may commit {_MOST_COMMITS} times.", "Finish now.")
            text = await runtime.services.workers.run(run.folder.output, path)
            title = heading_of(text) or path
            item = runtime.inbox.post(
                "", new_id(run.id), ItemKind.COMPLETION, f"{run.title}: {title}", text, "run", run.id, item_id
            )
            run.emit("output_committed", {"path": path, "item_id": item.id}, commits=run.view.commits + 1)
        await _tell_agent(runtime, run, text)
    return runtime.inbox.view(item)


@handles(commands.RunFinish)
async def finish(runtime: Runtime, caller: Caller, command: commands.RunFinish) -> RunView:
    run = runtime.runs.with_token(caller.environment.get("TAUWATCH_TOKEN"))
    is_final = False
    call_id = caller.id_for("call")
    async with run.deciding:
        if run.view.state is RunState.COMPLETED and call_id == run.record.own_call:
            return run.view
        try:
            with _tool_call(run, call_id, "finish"):
                if run.view.presentation == "foreground" and not run.view.commits:
                    raise Failure("conflict", "A foreground run must commit first.", "Commit, then finish.")
                is_final = True
                await runtime.services.workers.run_long(run.folder.write_back, run.record.writes_back)
                await _refresh_readers(runtime, run)
        except (Failure, OSError) as error:
            if not is_final:
                raise
            if not await asyncio.to_thread(
                run.folder.was_written_back
            ):  # its worker may have died after that
                run.conclude(RunState.FAILED, str(error))
                raise
            await _refresh_readers(runtime, run)
        run.conclude(RunState.COMPLETED)
    return run.view
