"""Sends a command that names something on another host to that host."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.base import Command, Value
from tauwatch.protocol.commands.inbox import InboxResolve
from tauwatch.protocol.commands.messages import Send
from tauwatch.protocol.commands.requests import Ask
from tauwatch.protocol.commands.tasks import StartTask
from tauwatch.protocol.parsing import fields
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.hosts.hosts import Hosts
from tauwatch.runtime.inbox.answers import check_device_may

Parts = dict[str | None, Command]  # by host; None is this one


def _place_of(command: Any) -> tuple[str | None, str | None]:
    """The host on which a command starts its agents, and their name there. A task's may be left to it."""
    name, _, host = (command.name or "").partition("@")
    if host and "@" not in host and (name or isinstance(command, StartTask)):
        return host, name or None
    return None, command.name


def divide(command: Command) -> Parts:
    """Split a command by the hosts that it names. Only a message can go to several."""
    parts: dict[str | None, Any] = {}
    if isinstance(command, Send | Ask):
        for there, host in map(naming.split, command.to.split(",")):
            parts.setdefault(host, []).append(there)
        return {host: replace(command, to=",".join(names)) for host, names in parts.items()}
    if command.starts_agents:
        host, name = _place_of(command)
        parts[host] = {"name": name}
    stays_here = command.works_offline or (command.starts_session and not command.starts_agents)
    for field in () if stays_here else fields(type(command)):
        if field.arg.value in (Value.AGENT, Value.ID) and (given := getattr(command, field.name)):
            there, host = naming.split(given)
            parts.setdefault(host, {})[field.name] = there
    if len(parts) > 1:
        raise Failure("bad_usage", f"`{command.words()}` cannot span hosts.", "Name things on one host.")
    return {host: replace(command, **changes) for host, changes in parts.items()} or {None: command}


async def forward(hosts: Hosts, host: str, command: Command, caller: Caller) -> object:
    """Run a command on a host, and give its result with the names that it has here."""

    async def received(value: Any) -> object:
        try:
            named = msgspec.convert(naming.result(value, host), command.returns)
        except msgspec.ValidationError:
            message = f"{host} answered, but as another version of tauwatch does."
            raise Failure("version_mismatch", message, "Install the same version on both.") from None
        if command.starts_agents:  # so that whatever comes next finds them
            started: list[AgentView] = named if isinstance(named, list) else [named]
            await hosts.find(host).hear_of([each.id for each in started])
        return named

    if caller.inbox_only and isinstance(
        command, InboxResolve
    ):  # the host takes this session for a full client
        if (item := hosts.current(f"{command.id}@{host}")) is None:
            raise Failure("conflict", "That item is not open.", "Nothing was sent.")
        check_device_may(caller, item, command)
    try:
        result = await received(await hosts.find(host).call(command, caller))
    except Failure as failure:
        if failure.result is not None:
            failure.result = await received(failure.result)
        if host not in failure.message:
            failure.message = f"On {host}: {failure.message}"
        raise
    if isinstance(result, ItemView):
        hosts.assume_changed(result.id, result.status, result.read)
    return result


async def _check_targets(hosts: Hosts, host: str, command: Send | Ask) -> None:
    await hosts.find(host).reached()
    for name in command.to.split(","):
        if name != "all" and ":" not in name and hosts.agent(f"{name}@{host}") is None:
            raise Failure("not_found", f"There is no agent {name[:80]!r} on {host}.", "Nothing was sent.")


async def route(
    hosts: Hosts,
    parts: Parts,
    caller: Caller,
    run_here: Callable[[Command], Awaitable[object]],
    check_here: Callable[[str], object],
) -> object:
    if caller.is_agent:
        raise rights.refusal("reach another host")

    def run(host: str | None) -> Awaitable[object]:
        return run_here(parts[host]) if host is None else forward(hosts, host, parts[host], caller)

    if len(parts) == 1:
        return await run(next(iter(parts)))
    for host, part in parts.items():  # so that a wrong name sends nothing
        assert isinstance(part, Send | Ask)
        if host is None:
            check_here(part.to)
        else:
            await _check_targets(hosts, host, part)
    outcomes: list[Any] = await asyncio.gather(*map(run, parts), return_exceptions=True)
    errors = [each for each in outcomes if isinstance(each, BaseException)]
    lists = (getattr(each, "result", None) if each in errors else each for each in outcomes)
    results = [each for listed in lists for each in listed or ()]
    if errors:
        if isinstance(errors[0], Failure):
            errors[0].result = results
        raise errors[0]
    return results
