"""The base of every screen that opens in front of the main one."""

import asyncio
from collections.abc import Coroutine
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.protocol.commands.base import Command
from tauwatch.widgets.client import Client

_QUICK = 1.0


class Dialog(ModalScreen[None]):
    """A screen in front of the main one. At most one is open. Esc closes it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "close")]

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client

    @property
    def chosen_agents(self) -> list[str]:
        """The ids of the agents that its cursor or its marks are on, if it lists any."""
        return []

    def redraw(self) -> None:
        """Called when something in the session has changed."""

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def say(self, words: str, style: str = "red") -> None:
        """Show progress or a fault in the dialog's `.notice`, or once it has closed, in the status bar."""
        if not self.is_attached:
            self.client.announce(words)
        for notice in self.query(".notice").results(Static):
            notice.update(Text(safe_text(words), style))
            notice.display = bool(words)

    async def attempt(self, command: Command) -> bool:
        """Run a command, and say why if it fails."""
        try:
            await self.client.port.execute(command)
        except Failure as failure:
            self.say(str(failure))
            return False
        self.say("")
        return True

    async def wait_briefly(self, work: Coroutine[Any, Any, object]) -> None:
        """Start some work, and hold the next key back for up to a second while it runs.

        So the next key sees the result of quick work, and a host that does not answer cannot hold the keys.
        """
        task = asyncio.ensure_future(work)
        self.app.run_worker(task)
        if not (await asyncio.wait([task], timeout=_QUICK))[0]:
            self.say("Waiting for an answer… It goes on if you leave.", "dim")
