"""Handlers of `send` and the `message` commands."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from tauwatch.protocol.commands import messages as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import DeliveryState, DeliveryView, Phase
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.dispatch import Caller, handles

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


@handles(commands.Send)
async def send(runtime: Runtime, caller: Caller, command: commands.Send) -> list[DeliveryView]:
    service = runtime.deliveries
    targets = list(dict.fromkeys(runtime.roster.find(name.strip()) for name in command.to.split(",")))
    check_message(command.text)
    if command.as_command and caller.agent_id:
        raise Failure("unauthorized", "An agent may not use --as-command.", "Send it as text.")
    sent = await asyncio.gather(
        *(
            service.send(
                agent,
                command.text,
                sender_id=caller.agent_id,
                as_command=command.as_command,
                only_now=command.policy == "live",
            )
            for agent in targets
        )
    )
    mailboxes = [service.mailbox(agent) for agent in targets]

    def has_arrived() -> bool:
        still_open = (box.open.get(each.id) for box, each in zip(mailboxes, sent, strict=True))
        return all(
            now is None or (command.wait == "accepted" and now.phase is Phase.IN_TURN) for now in still_open
        )

    failure = None
    if command.wait:
        try:
            await runtime.services.bus.until(
                has_arrived, command.timeout, f"the message to be {command.wait}"
            )
        except Failure as timeout:
            failure = timeout
            failure.hint = "It has not been withdrawn; see `tauwatch message list`."
    views = [service.view(await service.find(each.id)) for each in sent]
    if failure := failure or _first_failure(views):
        failure.result = views
        raise failure
    return views


def _first_failure(views: list[DeliveryView]) -> Failure | None:
    for view in views:
        if view.delivery_state in (DeliveryState.FAILED, DeliveryState.CANCELLED):
            cause = view.reason.explanation if view.reason else "it was cancelled"
            hint = (
                "It is safe to send again."
                if view.retry_safe
                else "Look at its terminal before sending again."
            )
            return Failure("delivery_failed", f"The message to @{view.agent} failed: {cause}.", hint)
    return None


@handles(commands.MessageList)
async def list_messages(
    runtime: Runtime, caller: Caller, command: commands.MessageList
) -> list[DeliveryView]:
    agent = runtime.roster.find(command.agent) if command.agent is not None else None
    return [runtime.deliveries.view(each) for each in await runtime.deliveries.history(agent)]


@handles(commands.MessageShow)
async def show(runtime: Runtime, caller: Caller, command: commands.MessageShow) -> DeliveryView:
    return runtime.deliveries.view(await runtime.deliveries.find(command.id))


@handles(commands.MessageCancel)
async def cancel(runtime: Runtime, caller: Caller, command: commands.MessageCancel) -> DeliveryView:
    return runtime.deliveries.view(await runtime.deliveries.cancel(command.id))
