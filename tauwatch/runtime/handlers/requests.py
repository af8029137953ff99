"""Handlers of `ask`, `reply` and the `request` commands."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import requests as commands
from tauwatch.protocol.commands.agents import AGENTS_WAIT
from tauwatch.protocol.results.requests import RequestStatus, RequestView
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.delivery import targets
from tauwatch.runtime.delivery.service import RELEASE_HINT, check_message, still_queued
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.requests.asking import deliver, request_for
from tauwatch.runtime.requests.request import Request
from tauwatch.runtime.runtime import Runtime


async def _make(runtime: Runtime, caller: Caller, messages: list[Delivery]) -> None:
    """Make and send the requests. Those that an earlier try of the command made are only waited for again."""
    ledger = runtime.requests
    async with runtime.deliveries.keyed:
        new = []
        for message in messages:
            if (known := await ledger.get(message.request_id or "")) is None:
                new.append(message)
            elif known.id in ledger.awaited:
                ledger.awaited[known.id] = known
                runtime.follow_up.take_back(known)
        runtime.deliveries.rate.spend(caller, [runtime.roster.find(each.agent_id) for each in new])
        await asyncio.gather(
            *(deliver(runtime.requests, runtime.roster, runtime.deliveries, each) for each in new)
        )


@handles(commands.Ask)
async def ask(runtime: Runtime, caller: Caller, command: commands.Ask) -> list[RequestView]:
    ledger = runtime.requests
    services = runtime.services
    agents = targets.resolve(command.to, caller, runtime.roster, runtime.teams)
    check_message(command.text)
    if shell := next((agent for agent in agents if not agent.provider.takes_tasks), None):
        raise Failure("bad_usage", f"@{shell.name} would run the request.", "Use `send`.")
    messages = [
        runtime.deliveries.draft(each, command.text, caller, request_id=caller.id_for("r", each.id))
        for each in agents
    ]
    asked = {request.id: request for request in map(request_for, messages)}
    patience = AGENTS_WAIT if command.timeout is None and caller.is_agent else command.timeout

    def is_held(request: Request) -> bool:
        return runtime.deliveries.is_held_after_failure(request.agent_id, request.message_id)

    def awaited() -> list[str]:
        requests = map(ledger.awaited.__getitem__, asked)
        return [each.agent_id for each in requests if each.is_pending and not is_held(each)]

    failure = None
    is_heard = False
    with runtime.waits.during(caller, [] if command.no_wait else agents, awaited):
        ledger.awaited |= asked
        ledger.heeded |= asked.keys()
        try:
            await asyncio.shield(services.tasks.start_for_caller(_make(runtime, caller, messages)))
            if not command.no_wait:
                try:
                    await services.bus.until(lambda: not awaited(), patience, "a reply")
                except Failure as timeout:
                    failure = timeout
                    where = "be sent to you" if caller.agent_id else "go to the Inbox"
                    failure.hint = f"The request stands, and a later reply will {where}."
            is_heard = True
        finally:
            requests = [ledger.awaited.pop(request_id) for request_id in asked]
            for request in requests:
                if is_heard and request.unreported and request.id in ledger.heeded:
                    ledger.heeded.remove(request.id)
                    ledger.reported(request)
            runtime.follow_up.stop_heeding(requests)
    views = [ledger.view(request) for request in requests]
    for request, view in zip(requests, views, strict=True):
        if not request.is_pending and request.reply is None:
            failure = failure or Failure(
                "ask_failed", f"The request to @{view.agent} ended.", request.outcome
            )
        elif request.is_pending and not command.no_wait:
            failure = failure or Failure("ask_failed", still_queued(view.agent), RELEASE_HINT)
    if failure:
        failure.result = views
        raise failure
    return views


def _check_pending(request: Request) -> None:
    if not request.is_pending:
        raise Failure("conflict", f"Request {request.id} is {request.status}.", "Nobody waits for it now.")


@handles(commands.Reply)
async def reply(runtime: Runtime, caller: Caller, command: commands.Reply) -> RequestView:
    check_message(command.text)
    ledger = runtime.requests
    request = await ledger.find(command.request_id)
    rights.check_own(caller, request.agent_id, "reply to what another agent was asked")
    if request.reply is not None:
        raise Failure("duplicate_reply", f"Request {request.id} has its reply.", "Use `send` to say more.")
    if request.status is not RequestStatus.FAILED:  # a reply shows that the task arrived after all
        _check_pending(request)
    changes = {"reply": command.text, "replier_id": caller.agent_id, "reason": None, "undelivered": False}
    await ledger.settle(request, RequestStatus(command.status), **changes)
    return ledger.view(await ledger.find(request.id))


@handles(commands.RequestCancel)
async def cancel(runtime: Runtime, caller: Caller, command: commands.RequestCancel) -> RequestView:
    ledger = runtime.requests
    request = await ledger.find(command.request_id)
    rights.check_own(caller, request.asker_id, "cancel a request that it did not make")
    if request.status is not RequestStatus.CANCELLED:
        _check_pending(request)
        await ledger.settle(request, RequestStatus.CANCELLED)
    return ledger.view(await ledger.find(request.id))


@handles(commands.RequestList)
async def list_requests(runtime: Runtime, caller: Caller, command: commands.RequestList) -> list[RequestView]:
    agent_id = runtime.roster.find(command.agent).id if command.agent is not None else None
    stored = await runtime.services.journal.load("requests", Request, agent_id=agent_id)
    return [runtime.requests.view(request) async for request in in_slices(stored, runtime.services.pacing)]


@handles(commands.RequestShow)
async def show(runtime: Runtime, caller: Caller, command: commands.RequestShow) -> RequestView:
    return runtime.requests.view(await runtime.requests.find(command.request_id))
