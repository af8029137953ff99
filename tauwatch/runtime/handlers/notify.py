"""Handlers of the `notify` commands, by which an agent tells the user something or asks for approval.

A decision is stored for the agent to fetch, and never typed.
"""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length, check_title, one_line
from tauwatch.protocol.commands.inbox import NotifyApproval, NotifyResult, NotifyUpdate
from tauwatch.protocol.results.inbox import ApprovalView, ItemKind, ItemStatus, ItemView
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.journal.faults import no_room
from tauwatch.runtime.runtime import Runtime

_SUBJECT = "approval"
_LONGEST_CHOICE = 80
_MOST_UPDATES = 20  # unread at once, for each agent


def _view(item: Item) -> ApprovalView:
    if item.status is ItemStatus.OPEN:
        return ApprovalView(item.id, "pending", None)
    return ApprovalView(item.id, "expired" if item.choice is None else "decided", item.choice)


async def _outcome(runtime: Runtime, item: Item, timeout: float | None) -> ApprovalView:
    try:
        view = _view(await runtime.inbox.until_closed(item, timeout))
    except Failure as failure:
        if failure.code == "timed_out":
            failure.result = _view(item)
        raise
    if view.status == "expired":
        raise Failure("timed_out", "The approval expired with no answer.", "Do not go ahead.", result=view)
    return view


def _choices(given: tuple[str, ...]) -> tuple[str, ...]:
    choices = tuple(one_line(check_length(each, _LONGEST_CHOICE, "A choice")) for each in given)
    if not 2 <= len(set(choices)) == len(choices) <= 5:
        raise Failure("bad_input", "An approval has two to five different choices.", "Repeat --choice.")
    return choices


@handles(NotifyApproval)
async def request(runtime: Runtime, caller: Caller, command: NotifyApproval) -> ApprovalView:
    agent = rights.live_agent(caller, runtime.roster)
    title = check_title(command.title)
    body = check_length(command.text, 4000, "The text")
    details = {
        "action": check_length(command.action, 1000, "The action"),
        "risk": check_length(command.risk, 1000, "The risk"),
        "choices": _choices(command.choice),
        "expires_at": runtime.services.now() + command.expires_in,
    }
    if not command.expires_in > 0:
        raise Failure("bad_input", "An approval needs some time to be answered.", "Raise --expires-in.")
    if (item := await runtime.inbox.stored(item_id := caller.id_for("i"))) is None:
        if earlier := runtime.inbox.get(agent.id, _SUBJECT):
            hint = f"Wait for it with `notify result {earlier.id} --wait`."
            raise Failure("conflict", f"@{agent.name} already has an open approval.", hint)
        item = runtime.inbox.post(
            agent.id, _SUBJECT, ItemKind.APPROVAL, title, body, "notify", "", item_id, **details
        )
        await runtime.services.journal.settled()
        if fault := runtime.services.journal.fault:
            runtime.inbox.close(agent.id, _SUBJECT, ItemStatus.EXPIRED)
            raise no_room(fault, is_done=False)
    return await _outcome(runtime, item, None) if command.wait else _view(item)


@handles(NotifyResult)
async def result(runtime: Runtime, caller: Caller, command: NotifyResult) -> ApprovalView:
    item = await runtime.inbox.find(command.id)
    if item.kind is not ItemKind.APPROVAL:
        raise Failure(
            "not_found", f"{item.id} is not an approval.", "Use the id that `notify approval` gave."
        )
    rights.check_own(caller, item.agent_id, "read another agent's approval")
    return await _outcome(runtime, item, command.timeout) if command.wait else _view(item)


@handles(NotifyUpdate)
async def update(runtime: Runtime, caller: Caller, command: NotifyUpdate) -> ItemView:
    inbox = runtime.inbox
    agent = rights.live_agent(caller, runtime.roster)
    title = check_title(command.title)
    body = check_length(command.text, 4000, "The text")
    if (
        sum(item.kind is ItemKind.UPDATE and not item.is_read for item in inbox.items_of(agent.id))
        >= _MOST_UPDATES
    ):
        message = f"The user has yet to read your last {_MOST_UPDATES} updates."
        raise Failure("rate_limited", message, "Carry on without.")
    return inbox.view(inbox.post(agent.id, new_id("u"), ItemKind.UPDATE, title, body, "notify"))
