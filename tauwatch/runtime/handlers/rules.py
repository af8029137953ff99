"""Handlers of the `rule` commands."""

import asyncio
import contextlib

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import rules as commands
from tauwatch.protocol.results.rules import RuleView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.hosts import routing
from tauwatch.runtime.inbox.dialogs import ALLOW
from tauwatch.runtime.runtime import Runtime

_HOST_ANSWERS_WITHIN = 5


@handles(commands.RuleAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.RuleAdd) -> RuleView:
    item = await runtime.inbox.find_open(command.id)
    if item.rule_scope is None:
        message = "Only a shell command whose directory and sandbox are known can have a rule."
        raise Failure("bad_input", message, "Answer it with `tauwatch inbox resolve`.")
    await runtime.dialogs.decide(runtime.roster.find(item.agent_id), item, ALLOW, caller.device)
    return runtime.rules.add(item.rule_scope, item.id).view


async def _rules_on(runtime: Runtime, caller: Caller, host: str) -> list[RuleView]:
    """A host's rules. One that is down, or too old to have any, is left out."""
    with contextlib.suppress(Failure, TimeoutError):
        async with asyncio.timeout(_HOST_ANSWERS_WITHIN):
            found = await routing.forward(runtime.hosts, host, commands.RuleList(here=True), caller)
            assert isinstance(found, list)
            return found
    return []


@handles(commands.RuleList)
async def list_rules(runtime: Runtime, caller: Caller, command: commands.RuleList) -> list[RuleView]:
    hosts = [] if command.here else [peer.name for peer in runtime.hosts if peer.link]
    elsewhere = await asyncio.gather(*(_rules_on(runtime, caller, host) for host in hosts))
    return [rule.view for rule in runtime.rules.in_force()] + [rule for rules in elsewhere for rule in rules]


@handles(commands.RuleRevoke)
async def revoke(runtime: Runtime, caller: Caller, command: commands.RuleRevoke) -> RuleView:
    return runtime.rules.revoke(command.id).view
