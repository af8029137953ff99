"""Calls the user's attention to new Inbox items, in each client's terminal and by their own command."""

import asyncio
from typing import Protocol

import msgspec

from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.runtime.core import child_process
from tauwatch.runtime.hosts.hosts import Hosts
from tauwatch.runtime.hosts.peer import HostChanged
from tauwatch.runtime.inbox.inbox import Inbox, InboxChanged
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services

_SETTLE = 0.3  # a dialog's details come just after it, and some dialogs close by themselves
_COMMAND_LIMIT = 30
_FAULT = "alert command"


class AlertListener(Protocol):
    """An attached client, which can show an alert."""

    def is_looking_at(self, agent_id: str) -> bool: ...

    def alert(self, item: ItemView) -> None: ...


class Alerts:
    """Tells clients of each new item that they are not looking at, and runs `alerts.command`."""

    def __init__(self, services: Services, inbox: Inbox, hosts: Hosts) -> None:
        self._services = services
        self._inbox = inbox
        self._hosts = hosts
        # Not on the bus, since each is also asked what it is looking at.
        self.listeners: list[AlertListener] = []
        self._one_command = asyncio.Lock()
        services.bus.subscribe(InboxChanged, lambda event: self._posted([event.item] * event.is_new))
        services.bus.subscribe(HostChanged, lambda event: self._posted(event.new_items))

    def _posted(self, items: list[Item]) -> None:
        for item in items:
            if self._services.settings.current.inbox.of(item.kind) == "alert":
                self._services.tasks.start(self._alert(item))

    def _is_echo(self, item: Item) -> bool:
        """A message that is held behind a dialog is the same blocker."""
        others = (each for each in self._inbox.items_of(item.agent_id) if each.id != item.id)
        return (
            item.evidence_source == "delivery"
            and item.kind.blocks
            and any(each.kind.blocks for each in others)
        )

    async def _alert(self, posted: Item) -> None:
        await asyncio.sleep(_SETTLE)
        item = self._inbox.current(posted) or self._hosts.current(posted.id)
        if item is None or item.is_read or self._is_echo(item):
            return
        view = self._hosts.view(item)
        # An approval shows in no terminal, so looking at its agent is not seeing it.
        unaware = [
            each
            for each in self.listeners
            if item.kind is ItemKind.APPROVAL or not each.is_looking_at(item.agent_id)
        ]
        for listener in unaware:
            listener.alert(view)
        command = self._services.settings.current.alerts.command
        if command and len(unaware) == len(self.listeners) and item.subject != _FAULT:
            async with self._one_command:
                self._report(await self._run(command, view))

    async def _run(self, command: str, view: ItemView) -> str | None:
        """Run the user's alert command, and return what went wrong, if anything did."""
        session = self._services.session
        details = msgspec.json.encode({"session": session.session_id, **msgspec.to_builtins(view)}) + b"\n"
        try:
            ended = await child_process.run(
                ["/bin/sh", "-c", command],
                _COMMAND_LIMIT,
                cwd=self._services.settings.directory,
                input=details,
                stderr=asyncio.subprocess.PIPE,
            )
        except (OSError, ValueError) as error:
            return str(error)
        if ended is None:
            return f"It was ended after {_COMMAND_LIMIT} seconds."
        errors = ended.stderr[-1000:].decode(errors="replace")
        return f"It exited with status {ended.status}.\n{errors}" if ended.status else None

    def _report(self, fault: str | None) -> None:
        if fault is None:
            self._inbox.close("", _FAULT)
        elif not self._inbox.get("", _FAULT):
            self._inbox.post("", _FAULT, ItemKind.PROBLEM, "alerts.command failed", fault, "config")
