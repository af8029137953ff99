"""Handlers of the `message` commands."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import messages as commands
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Phase
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import Mailbox
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime

_NOT_ARRIVED = (DeliveryState.QUEUED, DeliveryState.FAILED)


@handles(commands.MessageList)
async def list_messages(
    runtime: Runtime, caller: Caller, command: commands.MessageList
) -> list[DeliveryView]:
    agent = runtime.roster.find(command.agent) if command.agent is not None else None
    if command.latest is not None and not 0 <= command.latest < 2**31:
        raise Failure("bad_input", "--latest takes a count.", "Give 0 or more.")
    history = await runtime.deliveries.history(agent, command.latest)
    # A continuation that has arrived is a part of the message that it continues.
    shown = (each for each in history if not each.is_continuation or each.state in _NOT_ARRIVED)
    seen = (each for each in shown if rights.may_see(caller, each.agent_id, runtime.roster))
    return await runtime.deliveries.views(seen)


@handles(commands.MessageShow)
async def show(runtime: Runtime, caller: Caller, command: commands.MessageShow) -> DeliveryView:
    delivery = await runtime.deliveries.find(command.id)
    rights.check_seen(caller, delivery.agent_id, runtime.roster)
    return runtime.deliveries.view(delivery)


async def _own(runtime: Runtime, caller: Caller, message_id: str) -> Delivery:
    delivery = await runtime.deliveries.find(message_id)
    rights.check_own(caller, delivery.sender_id, "change a message that it did not send")
    return runtime.deliveries.current(delivery.agent_id, message_id) or delivery


def _queue_of(runtime: Runtime, delivery: Delivery, action: str) -> Mailbox:
    now = runtime.deliveries.current(delivery.agent_id, delivery.id)
    if now is None or now.phase is not Phase.MAILBOX:
        progress = "being typed" if delivery.state is DeliveryState.QUEUED else delivery.state
        raise Failure(
            "conflict", f"Message {delivery.id} is {progress}.", f"Only a queued one can be {action}."
        )
    return runtime.deliveries.mailbox(runtime.roster.find(delivery.agent_id))


async def _view(runtime: Runtime, message_id: str) -> DeliveryView:
    return runtime.deliveries.view(await runtime.deliveries.find(message_id))


@handles(commands.MessageCancel)
async def cancel(runtime: Runtime, caller: Caller, command: commands.MessageCancel) -> DeliveryView:
    delivery = await _own(runtime, caller, command.id)
    if delivery.state is not DeliveryState.CANCELLED:
        _queue_of(runtime, delivery, "cancelled").apply(delivery.id, tx.Cancelled())
    return await _view(runtime, command.id)


@handles(commands.MessageEdit)
async def edit(runtime: Runtime, caller: Caller, command: commands.MessageEdit) -> DeliveryView:
    check_message(command.text)
    delivery = await _own(runtime, caller, command.id)
    _queue_of(runtime, delivery, "edited").apply(delivery.id, tx.Edited(command.text))
    return await _view(runtime, command.id)


@handles(commands.MessageMove)
async def move(runtime: Runtime, caller: Caller, command: commands.MessageMove) -> DeliveryView:
    if command.before and command.after:
        raise Failure("bad_usage", "A message cannot go to two places.", "Use --before or --after.")
    beside = await runtime.deliveries.find(command.before or command.after or command.id)
    mailbox = _queue_of(runtime, await _own(runtime, caller, command.id), "moved")
    order = [each.id for each in mailbox.queued]
    if beside.id not in order:
        raise Failure("conflict", f"Message {beside.id} is not in the same queue.", "See `message list`.")
    if beside.id != command.id or not (command.before or command.after):
        order.remove(command.id)
        index = 0 if beside.id == command.id else order.index(beside.id) + bool(command.after)
        mailbox.move(command.id, index)
    return await _view(runtime, command.id)


@handles(commands.MessageRetry)
async def retry(runtime: Runtime, caller: Caller, command: commands.MessageRetry) -> DeliveryView:
    delivery = await _own(runtime, caller, command.id)
    if delivery.phase is not Phase.FINISHED:
        raise Failure("conflict", f"Message {delivery.id} is still under way.", "Wait for it to finish.")
    if not (delivery.retry_safe or command.force):
        verdict = "may have arrived" if delivery.state is DeliveryState.FAILED else "has arrived"
        hint = "Look at its terminal; --force sends it again."
        raise Failure("conflict", f"Message {delivery.id} {verdict}.", hint)
    runtime.deliveries.rate.spend(caller, [runtime.roster.find(delivery.agent_id)])
    runtime.deliveries.requeue(delivery)
    return await _view(runtime, command.id)
