"""Handlers of the `inbox` commands."""

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import inbox as commands
from tauwatch.protocol.results.inbox import ItemStatus, ItemView
from tauwatch.protocol.results.messages import DeliveryState
from tauwatch.protocol.results.tasks import TASK_SOURCE
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.core.slices import in_slices, sorted_in_slices
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.inbox.answers import check_device_may, checked_answer
from tauwatch.runtime.inbox.item import Item, urgency
from tauwatch.runtime.recovery import limits
from tauwatch.runtime.runtime import Runtime


async def _may_see(runtime: Runtime, caller: Caller, item: Item) -> bool:
    is_of_a_run = caller.is_agent and item.evidence_source == "run"
    agent_id = await runtime.runs.agent_id_of(item.evidence_id) if is_of_a_run else item.agent_id
    return rights.may_see(caller, agent_id, runtime.roster)


@handles(commands.InboxList)
async def list_items(runtime: Runtime, caller: Caller, command: commands.InboxList) -> list[ItemView]:
    agent_id = None if command.agent is None else runtime.roster.find(command.agent).id
    items = await runtime.inbox.all_items() if command.all else runtime.inbox.open_items()
    elsewhere = [] if caller.is_agent else runtime.hosts.items
    pacing = runtime.services.pacing
    return [
        runtime.hosts.view(item)
        async for item in in_slices(await sorted_in_slices(items + elsewhere, urgency, pacing), pacing)
        if command.kind in (None, item.kind) and agent_id in (None, item.agent_id)
        if not (command.unread and item.is_read) and await _may_see(runtime, caller, item)
    ]


@handles(commands.InboxRead)
@handles(commands.InboxUnread)
async def mark(
    runtime: Runtime, caller: Caller, command: commands.InboxRead | commands.InboxUnread
) -> ItemView:
    inbox = runtime.inbox
    is_read = isinstance(command, commands.InboxRead)
    return inbox.view(inbox.change(await inbox.find(command.id), "inbox_marked", is_read=is_read))


@handles(commands.InboxDismiss)
async def dismiss(runtime: Runtime, caller: Caller, command: commands.InboxDismiss) -> ItemView:
    item = await runtime.inbox.find(command.id)
    if item.status is ItemStatus.OPEN:
        item = runtime.inbox.change(item, "inbox_closed", status=ItemStatus.DISMISSED, device=caller.device)
    return runtime.inbox.view(item)


async def _follow_up(runtime: Runtime, item: Item, text: str) -> Item:
    """Queue a message for a completion's agent. The same words for the same item go only once."""
    check_message(text)
    agent = runtime.roster.find(item.agent_id)
    if not agent.provider.takes_tasks:
        raise Failure("bad_input", f"@{agent.name} would run that text, so it takes no follow-up.")
    deliveries = runtime.deliveries
    message = replace(deliveries.draft(agent, text), id=f"m.{digest(item.id, text)}")
    async with deliveries.keyed:
        while (earlier := (await deliveries.stored([message])).get(message.id)) and earlier.retry_safe:
            message = replace(message, id=f"m.{digest(message.id)}")  # none of that one was typed
        if earlier is None:
            await deliveries.send(message, refusable=True)
        elif earlier.state in (DeliveryState.FAILED, DeliveryState.CANCELLED):
            raise Failure("conflict", "That follow-up was typed, with no receipt.", "It is not sent again.")
    return runtime.inbox.change(await runtime.inbox.find(item.id), "inbox_marked", is_read=True)


@handles(commands.InboxResolve)
async def resolve(runtime: Runtime, caller: Caller, command: commands.InboxResolve) -> ItemView:
    inbox = runtime.inbox
    runtime.expiry.check(await inbox.find(command.id))  # timers stand still while a machine sleeps
    item = await inbox.find_open(command.id)
    check_device_may(caller, item, command)
    if item.takes_follow_up and command.text and not command.choice:
        return inbox.view(await _follow_up(runtime, item, command.text))
    answer = checked_answer(item, command)
    if item.screen is not None:
        return inbox.view(await runtime.holds.resolve(item, command.choice, caller.device))
    if item.evidence_source == TASK_SOURCE:
        await runtime.tasks.make_way(runtime.roster.find(item.agent_id), command.choice)
        item = await inbox.find_open(item.id)
    if item.evidence_source == limits.SOURCE and command.choice.startswith(limits.CONTINUE_WITH):
        await runtime.forks.continue_with(item.subject, command.choice.removeprefix(limits.CONTINUE_WITH))
        if (now := await inbox.find(item.id)).status is ItemStatus.RESOLVED:  # the limit has ended meanwhile
            return inbox.view(now)
        item = await inbox.find_open(item.id)
    if item.question:
        return inbox.view(await runtime.questions.answer(item, answer, caller.device))
    if item.permission and item.agent_id:  # a run fetches the decision itself
        return inbox.view(
            await runtime.dialogs.decide(
                runtime.roster.find(item.agent_id), item, command.choice, caller.device
            )
        )
    return inbox.view(inbox.decide(item, "approval_decided", command.choice, caller.device))
