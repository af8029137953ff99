"""Handlers of the `inbox` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tauwatch.protocol.commands.messages import InboxDismiss, InboxList
from tauwatch.protocol.results import ItemView
from tauwatch.runtime.dispatch import Caller, handles

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


@handles(InboxList)
async def list_items(runtime: Runtime, caller: Caller, command: InboxList) -> list[ItemView]:
    items = await runtime.inbox.all_items() if command.all else runtime.inbox.open_items()
    return [runtime.inbox.view(item) for item in items]


@handles(InboxDismiss)
async def dismiss(runtime: Runtime, caller: Caller, command: InboxDismiss) -> ItemView:
    return runtime.inbox.view(await runtime.inbox.dismiss(command.id))
