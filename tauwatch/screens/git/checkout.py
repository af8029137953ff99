"""The part of the Git screen that its tabs and actions work through."""

from typing import Any

from msgspec.structs import replace

from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.git import CommentView, Done, Status
from tauwatch.screens.browser import WorkspaceBrowser
from tauwatch.widgets.client import Client


class CheckoutBrowser(WorkspaceBrowser):
    """A browser that runs commands in one agent's checkout, and holds its status and review comments."""

    def __init__(self, client: Client, agent_id: str, tab: int = 0) -> None:
        super().__init__(client, agent_id)
        self.tab_number = tab
        self.status: Status | None = None
        self.comments: list[CommentView] = []

    async def fetch(self, command: Command) -> Any:
        return await super().fetch(replace(command, agent=self.agent_id))

    async def do(self, command: Command) -> Any:
        """Run a command that changes the checkout, load the list again, and say what was done."""
        try:
            result = await self.execute(
                replace(command, agent=self.agent_id) if hasattr(command, "agent") else command
            )
        finally:
            await self.reload()
        if isinstance(result, Done):
            self.say(result.summary, "green")
        return result
