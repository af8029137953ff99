"""The dialog that starts another CLI as a reviewer in an agent's worktree."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.git import GitStatus
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.git import Status
from tauwatch.protocol.results.tasks import REVIEWER
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.choice import Choice
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter


def _prompt(author: AgentView, base: str | None) -> str:
    task = f" Its task was: {author.task.title}" if author.task else ""
    since = f"`git diff --merge-base {base}`" if base else "`git diff HEAD`"
    return (
        f"Review the changes that another agent has made in this checkout.{task}\n"
        f"{since} shows them, and `git status` lists new files. Edit nothing, and answer with your findings."
    )


class ReviewWith(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "start")]

    def __init__(self, client: Client, agent_id: str) -> None:
        super().__init__(client)
        author = client.agent(agent_id)
        if author is None or author.view.host:
            raise Failure("conflict", "A reviewer can only be started on this machine.")
        if author.view.task and author.view.task.waiting:
            raise Failure("conflict", f"@{author.view.name}'s task has not begun.")
        self._author = author.view
        names = [offer.name for offer in client.port.catalog.providers() if offer.is_a_cli]
        if not names:
            raise Failure("not_found", "No agent CLI is installed.")
        self._provider = Choice(sorted(names, key=lambda name: name == author.view.provider))
        self._is_starting = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(f"Review @{self._author.name} with…")
            yield self._provider
            yield Static(classes="notice")
            yield KeyFooter(("Enter", "start"), ("←→", "choose"), ("Esc", "close"))

    async def action_start(self) -> None:
        if not self._is_starting:
            self._is_starting = True
            await self.wait_briefly(self._start())

    async def _start(self) -> None:
        author = self._author
        try:
            status = await self.client.port.execute(GitStatus(agent=author.id))
            assert isinstance(status, Status)
            reviewer = await self.client.port.execute(
                AgentSpawn(
                    name=self.client.free_name(f"{author.name[:50]}-review"),
                    provider=self._provider.word,
                    cwd=author.cwd,
                    class_=REVIEWER,
                    parent=author.id,
                    prompt=_prompt(author, status.base),
                )
            )
        except Failure as failure:
            self._is_starting = False
            return self.say(str(failure))
        assert isinstance(reviewer, AgentView)
        self.client.select(reviewer.id)
        return self.action_close()
