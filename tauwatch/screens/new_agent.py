"""The dialog that starts a new agent."""

import asyncio
import itertools
import shlex
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.library import ClassView
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.choice import Choice
from tauwatch.widgets.client import Client
from tauwatch.widgets.directory_field import DirectoryField
from tauwatch.widgets.fields import Field, MessageField
from tauwatch.widgets.line import KeyFooter, Line


class NewAgent(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter", "start"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._offers = client.port.catalog.providers()
        caller = client.port.caller
        self._name_field = Field(max_length=64)
        self._provider = Choice([offer.name for offer in self._offers])
        self._directory = DirectoryField(client.short_path(caller.cwd), caller)
        self._arguments = Field()
        self._prompt = MessageField(placeholder="optional; sent once it is ready")
        self._agent_classes = client.port.catalog.classes()
        self._class = Choice(["none", *(each.name for each in self._agent_classes)])
        self._worktree = Choice(["no", "its own checkout and branch"])
        self._starting: asyncio.Task[None] | None = None

    def compose(self) -> ComposeResult:
        rows: dict[str, Widget] = {
            "Name": self._name_field,
            "Provider": self._provider,
            "Directory": self._directory,
            "Arguments": self._arguments,
            "Prompt": self._prompt,
            "Class": self._class,
            "Worktree": self._worktree,
        }
        with Vertical(classes="box") as box:
            box.border_title = "New agent"
            for label, field in rows.items():
                with Horizontal(classes="row"):
                    yield Static(label, classes="label")
                    yield field
                if field is self._directory:
                    yield Line(lambda _: Text(self._directory.candidates, "dim"), id="candidates")
            yield Static(classes="notice")
            yield KeyFooter(("Enter", "start"), ("Tab", "next"), ("Esc", "close"), ("←→", "choose"))

    def on_mount(self) -> None:
        self._suggest()

    @property
    def _agent_class(self) -> ClassView | None:
        return self._agent_classes[self._class.index - 1] if self._class.index else None

    def on_choice_changed(self) -> None:
        names = [offer.name for offer in self._offers]
        if self._class.has_focus and self._agent_class and self._agent_class.provider in names:
            self._provider.index = names.index(self._agent_class.provider)
            self._provider.refresh()
        self._suggest()

    def _suggest(self) -> None:
        offer = self._offers[self._provider.index]
        self._arguments.placeholder = "the program to run" if offer.takes_program else "optional"
        taken = {agent.view.name for agent in self.client.agents}
        names = itertools.chain([offer.name], (f"{offer.name}-{number}" for number in itertools.count(2)))
        self._name_field.placeholder = next(name for name in names if name not in taken)

    def on_directory_field_listed(self) -> None:
        self.query_one("#candidates", Line).redraw()

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_message_field_submitted(self) -> None:
        self.action_start()

    def action_start(self) -> None:
        if self._starting is None or self._starting.done():
            self._starting = self.client.opening = asyncio.create_task(self._start())

    async def _start(self) -> None:
        self.say("Starting…", "dim")
        try:
            agent = await self.client.port.execute(self._command())
        except Failure as failure:
            return self.say(str(failure))
        assert isinstance(agent, AgentView)
        self.client.select(agent.id)
        return self.action_close()

    def _command(self) -> AgentSpawn:
        try:
            arguments = tuple(shlex.split(self._arguments.value))
        except ValueError as error:
            raise Failure("bad_input", f"Arguments: {error}.", "Quote them as in a shell.") from None
        if self._offers[self._provider.index].takes_program and not arguments:
            raise Failure("bad_usage", "Put the program to run under Arguments.")
        return AgentSpawn(
            name=self._name_field.value.strip() or self._name_field.placeholder,
            provider=self._offers[self._provider.index].name,
            cwd=self._directory.value.strip(),
            prompt=self._prompt.text if self._prompt.text.strip() else None,
            class_=self._agent_class.name if self._agent_class else None,
            worktree=bool(self._worktree.index),
            args=arguments,
        )
