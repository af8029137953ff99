"""A field that completes directory names as a shell does."""

import asyncio
import os

from textual import events
from textual.message import Message

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.runtime.port import Caller
from tauwatch.widgets.fields import Field


def completions(value: str, caller: Caller) -> list[str]:
    """The directories that the last part of `value` begins. Hidden ones only if it starts with a dot."""
    parent, start = os.path.split(value)
    try:
        with os.scandir(caller.directory(parent or ".")) as entries:
            names = [entry.name for entry in entries if entry.name.startswith(start) and entry.is_dir()]
    except (Failure, OSError):
        return []
    return sorted(name for name in names if name.isprintable() and (start or not name.startswith(".")))


class DirectoryField(Field):
    """A field for a directory. Tab completes while there is something to add, and otherwise moves on."""

    class Listed(Message):
        pass

    def __init__(self, value: str, caller: Caller) -> None:
        super().__init__(value)
        self.candidates = ""
        self._caller = caller

    def _remainder(self, names: list[str]) -> str:
        start = os.path.basename(self.value)
        if not start or start in names:
            return ""
        return os.path.commonprefix(names)[len(start) :] + os.sep * (len(names) == 1)

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and (remainder := self._remainder(completions(self.value, self._caller))):
            self.fill(self.value + remainder)
            event.stop()

    def on_input_changed(self) -> None:
        if self.has_focus:
            self.run_worker(self._list, exclusive=True)  # type: ignore[arg-type]

    async def _list(self) -> None:
        names = await asyncio.to_thread(completions, self.value, self._caller)
        others = [] if names == [os.path.basename(self.value)] else names[:40]
        self.candidates = "  ".join(one_line(name) + os.sep for name in others)
        self.post_message(self.Listed())
