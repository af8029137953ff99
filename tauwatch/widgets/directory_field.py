"""A field that completes directory names as a shell does, on this machine or on a host."""

import asyncio
import os

from textual import events
from textual.message import Message

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.runtime.port import Folder
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field


class DirectoryField(Field):
    """A field for a directory. Tab completes while there is something to add, and otherwise moves on."""

    class Listed(Message):
        pass

    def __init__(self, client: Client, value: str, checkout: str | None) -> None:
        super().__init__(value)
        self.host: str | None = None
        self.checkout = checkout  # the root of the Git checkout that holds it
        self.candidates = ""
        self._client = client

    def move_to(self, host: str | None, value: str, checkout: str | None) -> None:
        self.host = host
        self.checkout = checkout
        self.candidates = ""
        self.fill(value)
        self.post_message(self.Listed())

    async def look(self) -> Folder:
        """Find out about the directory. Raises Failure if its host cannot be asked."""
        asked = self.host, self.value
        folder = await self._client.port.catalog.folder(*asked)
        if asked == (self.host, self.value):
            names = folder.completions
            others = names[:40] if self.has_focus and names != [os.path.basename(self.value)] else []
            self.candidates = "  ".join(one_line(name) + os.sep for name in others)
            self.checkout = folder.checkout
            self.post_message(self.Listed())
        return folder

    async def _completions(self) -> list[str]:
        try:
            return (await self.look()).completions
        except Failure:  # which starting the agent will report
            return []

    def on_input_changed(self) -> None:
        if self.has_focus:
            self.run_worker(self._completions, exclusive=True)  # type: ignore[arg-type]

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab":
            self._client.opening = asyncio.create_task(self._complete_or_leave())
            event.stop()

    async def _complete_or_leave(self) -> None:
        value = self.value
        names = await self._completions()
        if not (self.is_attached and self.has_focus and self.value == value):
            return
        start = os.path.basename(value)
        rest = os.path.commonprefix(names)[len(start) :] + os.sep * (len(names) == 1)
        if start and start not in names and rest:
            self.fill(value + rest)
        else:
            self.candidates = ""
            self.screen.focus_next()
