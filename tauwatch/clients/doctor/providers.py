"""Checks that each agent CLI is there, in a version that was tested, and reports what it does."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from tauwatch.clients import connection
from tauwatch.clients.doctor.programs import output_of
from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import SHIPPED, read_definition
from tauwatch.config.versions import AGENT_CLIS, is_older, unsupported, version_in
from tauwatch.protocol.commands.agents import AgentExplain, AgentList
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.messages import MessageList
from tauwatch.protocol.results.agents import AgentView, InputState, Lifecycle
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Reason
from tauwatch.protocol.results.setup import Finding

_PATIENCE = 5.0


def _ask(session_id: str, command: Command) -> Any:
    with connection.reach(session_id, _PATIENCE) as session:
        return msgspec.convert(connection.request(session, msgspec.to_builtins(command)), command.returns)


def _shipped(name: str, environment: Mapping[str, str]) -> Finding:
    program = read_definition(SHIPPED[name]).program
    if not shutil.which(program, path=environment.get("PATH")):
        return Finding(name, "note", "not on your PATH", f"If you want it, install `{program}`.")
    return Finding(name, "ok", "on your PATH; its version is not checked")


def _version(name: str, environment: Mapping[str, str]) -> Finding:
    if name in SHIPPED:
        return _shipped(name, environment)
    install = AGENT_CLIS[name].install_command
    if not shutil.which(name, path=environment.get("PATH")):
        return Finding(name, "note", "not on your PATH", f"If you want it: {install}")
    if not (version := version_in(output_of(environment, name, "--version") or "")):
        return Finding(name, "problem", f"`{name} --version` gives no version", install)
    if verdict := unsupported(name, version):
        return Finding(name, "warning", verdict.fault, verdict.fix)
    line = AGENT_CLIS[name].line_of(version)
    if version == line.tested:
        return Finding(name, "ok", f"{version}, as tested")
    if is_older(version, line.tested) and not is_older(version, line.oldest):
        return Finding(name, "ok", f"{version}, between the tested {line.oldest} and {line.tested}")
    fix = f"Try it with `tauwatch doctor --live`. If messages wait or fail: {line.install_command}"
    return Finding(name, "warning", f"{version}, and {line.tested} was tested", fix)


def versions(names: Sequence[str], environment: Mapping[str, str]) -> list[Finding]:
    """One finding for each CLI's version, named after the CLI. It is a note if that is not installed."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: _version(name, environment), names))


def _evidence(name: str, session_id: str, agents: list[AgentView]) -> Iterator[Finding]:
    check = f"{name} evidence"
    receipts = 0
    live = [
        each
        for each in agents
        if each.provider == name and each.lifecycle is Lifecycle.LIVE and not each.host
    ]
    for agent in live:
        messages: list[DeliveryView] = _ask(session_id, MessageList(agent.id, latest=5))
        settled = [
            each for each in messages if each.delivery_state in (DeliveryState.ACCEPTED, DeliveryState.FAILED)
        ]
        lacks_receipt = settled and settled[-1].reason is Reason.NO_RECEIPT
        if lacks_receipt or agent.input.state in (InputState.UNKNOWN, InputState.BOOTING):
            why = _ask(session_id, AgentExplain(agent.id)).why
            detail = (
                "gave no receipt for its last message" if lacks_receipt else "does not show that it is ready"
            )
            yield Finding(check, "problem" if lacks_receipt else "warning", f"@{agent.name} {detail}", why)
            return
        receipts += any(each.delivery_state is DeliveryState.ACCEPTED for each in settled)
    if receipts:
        yield Finding(check, "ok", "readiness and receipts arrive")
    elif live:
        yield Finding(
            check,
            "note",
            "readiness arrives; no receipt yet",
            f"To see one: tauwatch send {live[0].name} hello",
        )
    else:
        fix = "To see it, spawn one." if name in SHIPPED else "To see it: tauwatch doctor --live"
        yield Finding(check, "note", "no such agent runs in this session", fix)


def findings(names: Sequence[str], session_id: str, environment: Mapping[str, str]) -> list[Finding]:
    found: list[Finding] = []
    agents: list[AgentView] = []
    try:
        agents = _ask(session_id, AgentList()) if connection.is_running(session_id) else []
    except (Failure, OSError) as error:
        found.append(
            Finding("session", "problem", f"it does not answer: {error}", "tauwatch session restart")
        )
    for version in versions(names, environment):
        found.append(version)
        with contextlib.suppress(Failure, OSError):  # an agent has just gone
            found += _evidence(version.check, session_id, agents) if version.status != "note" else ()
    return found
