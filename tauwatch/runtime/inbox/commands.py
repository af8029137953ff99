"""Handlers of `notify` and the `inbox` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tauwatch.protocol.commands.inbox import InboxDismiss, InboxList, NotifyUpdate
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import ItemKind, ItemView
from tauwatch.protocol.texts import check_title
from tauwatch.runtime.dispatch import Caller, handles
from tauwatch.runtime.stamps import new_id

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime

_LONGEST_UPDATE = 4000
_MOST_UPDATES = 20  # open at once, for each agent


@handles(InboxList)
async def list_items(runtime: Runtime, caller: Caller, command: InboxList) -> list[ItemView]:
    items = await runtime.inbox.all_items() if command.all else runtime.inbox.open_items()
    return [runtime.inbox.view(item) for item in items]


@handles(InboxDismiss)
async def dismiss(runtime: Runtime, caller: Caller, command: InboxDismiss) -> ItemView:
    return runtime.inbox.view(await runtime.inbox.dismiss(command.id))


@handles(NotifyUpdate)
async def notify(runtime: Runtime, caller: Caller, command: NotifyUpdate) -> ItemView:
    inbox, agent = runtime.inbox, runtime.roster.get(caller.agent_id or "")
    if agent is None or agent.launch is None:
        raise Failure("unauthorized", "Only a live agent can notify.", "Run it from inside one.")
    title = check_title(command.title)
    if len(command.text) > _LONGEST_UPDATE:
        raise Failure("too_large", f"An update has at most {_LONGEST_UPDATE:,} characters.", "Shorten it.")
    earlier = [
        item for item in inbox.open_items() if (item.agent_id, item.kind) == (agent.id, ItemKind.UPDATE)
    ]
    if len(earlier) >= _MOST_UPDATES:
        message = f"The user has yet to read your last {_MOST_UPDATES} updates."
        raise Failure("rate_limited", message, "Carry on without.")
    return inbox.view(inbox.post(agent.id, new_id("u"), ItemKind.UPDATE, title, command.text, "notify"))
