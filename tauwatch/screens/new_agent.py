"""The dialog that starts a new agent. With a prompt and a worktree, that is a task."""

import asyncio
import shlex
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.tasks import StartTask
from tauwatch.protocol.results.agents import AgentView
from tauwatch.runtime.port import FormChoices, ProviderOffer
from tauwatch.screens.conversation_picker import ConversationPicker
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.choice import Choice
from tauwatch.widgets.client import Client
from tauwatch.widgets.directory_field import DirectoryField
from tauwatch.widgets.fields import Field, MessageField
from tauwatch.widgets.line import KeyFooter, Line

_AROUND_THE_ROWS = 6  # lines for the border, the keys and a notice
_NONE = "none"
_MODES: dict[str, Any] = {"as set up": None, "ask first": "ask", "edit freely": "edit", "never ask": "all"}
_THEN: dict[str, Any] = {"ask me": "ask", "land": "land", "pull request": "pr"}
_FOR_A_PROMPT = "for a prompt"
_ALWAYS = "always"
_NEVER = "never"
_UNSANDBOXED = "The check runs the agent's code unasked, outside its sandbox."


class NewAgent(Dialog):
    AUTO_FOCUS = "MessageField"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter", "start"),
        Binding("ctrl+r", "continue_one"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        catalog = client.port.catalog
        caller = client.port.caller
        self._offers = {offer.name: offer for offer in catalog.providers()}
        self._agent_classes = {each.name: each for each in catalog.classes()}
        self._offers_classes = catalog.has_classes_in_use()
        self._prompt = MessageField(placeholder="the task; leave it empty to just open the agent")
        self._provider = Choice(list(self._offers))
        self._rival = Choice([_NONE, *(name for name, each in self._offers.items() if each.is_a_cli)])
        self._model = Field(placeholder="the CLI's own choice")
        self._mode = Choice(list(_MODES))
        self._worktree = Choice([_FOR_A_PROMPT, _ALWAYS, _NEVER])
        self._base = Field(placeholder="your branch")
        self._then = Choice(list(_THEN))
        self._name_field = Field(max_length=64)
        self._directory = DirectoryField(client.short_path(caller.cwd), caller)
        self._class = Choice([_NONE, *self._agent_classes])
        self._arguments = Field()
        self._warning = Static(Text(_UNSANDBOXED, "yellow"), id="warning")
        self._rows: dict[Widget, Horizontal] = {}
        self._checkout = catalog.checkout_around(self._directory.value)
        self._is_customised = False  # so another directory does not undo what was just chosen
        self._starting: asyncio.Task[None] | None = None

    def compose(self) -> ComposeResult:
        fields: dict[str, Widget] = {
            "Prompt": self._prompt,
            "Provider": self._provider,
            "Model": self._model,
            "Mode": self._mode,
            "Worktree": self._worktree,
            "Base": self._base,
            "Rival": self._rival,
            "Then": self._then,
            "Class": self._class,
            "Directory": self._directory,
            "Arguments": self._arguments,
            "Name": self._name_field,
        }
        with Vertical(classes="box") as box:
            box.border_title = "New agent"
            with Rows():
                for label, field in fields.items():
                    self._rows[field] = Horizontal(Static(label, classes="label"), field, classes="row")
                    yield self._rows[field]
                    if field is self._directory:
                        yield Line(lambda _: Text(self._directory.candidates, "dim"), id="candidates")
            yield self._warning
            yield Static(classes="notice")
            yield KeyFooter(
                ("Enter", "start"),
                ("Tab", "next"),
                ("Esc", "close"),
                ("^R", "earlier conversation"),
                ("←→", "choose"),
            )

    def on_mount(self) -> None:
        self._recall()
        self._adapt()

    def on_resize(self) -> None:
        self.query_one(Rows).styles.max_height = max(self.size.height - _AROUND_THE_ROWS, 1)

    @property
    def _offer(self) -> ProviderOffer:
        return self._offers[self._provider.word]

    @property
    def _can_be_a_task(self) -> bool:
        return self._checkout is not None and self._offer.takes_tasks and self._worktree.word != _NEVER

    @property
    def _is_a_task(self) -> bool:
        return self._can_be_a_task and bool(self._prompt.text.strip())

    @property
    def _has_rival(self) -> bool:
        return self._offer.is_a_cli and self._rival.word != _NONE

    def _recall(self) -> None:
        last = self.client.port.catalog.last_choices(self._checkout or self._directory.value)
        self._provider.pick(last.provider)
        is_same_provider = self._provider.word == last.provider
        self._model.value = last.model if is_same_provider else ""
        self._mode.pick(last.mode if is_same_provider else "")
        self._worktree.pick(last.worktree)
        self._base.value = last.base
        self._rival.pick(last.rival)
        self._then.pick(last.then)
        self._class.pick(last.agent_class)
        self._offers_classes |= self._class.word != _NONE

    def _remember(self) -> None:
        """Only an agent CLI's choices are kept, or the next prompt would go to a shell."""
        if self._offer.is_a_cli:
            choices = FormChoices(
                provider=self._provider.word,
                rival=self._rival.word,
                model=self._model.value.strip(),
                mode=self._mode.word,
                then=self._then.word,
                base=self._base.value.strip(),
                worktree=self._worktree.word,
                agent_class=self._class.word,
            )
            self.client.port.catalog.remember_choices(self._checkout or self._directory.value, choices)

    def _adapt(self) -> None:
        """Show the rows that apply to what is chosen, and what an empty field would mean."""
        offer = self._offer
        self._mode.offer([word for word, mode in _MODES.items() if mode in (None, *offer.modes)])
        applies = {
            self._model: offer.takes_model,
            self._mode: bool(offer.modes),
            self._worktree: self._checkout is not None,
            self._base: self._can_be_a_task,
            self._rival: self._can_be_a_task and offer.is_a_cli,
            self._then: self._can_be_a_task and not self._has_rival,
            self._class: self._offers_classes,
        }
        for field, is_shown in applies.items():
            self._rows[field].display = is_shown
        self._warning.display = self._can_be_a_task and (self._has_rival or self._then.word == "land")
        self._arguments.placeholder = "the program to run" if offer.takes_program else "optional"
        self._name_field.placeholder = (
            "from the prompt" if self._is_a_task else self.client.free_name(offer.name)
        )

    def on_choice_changed(self) -> None:
        self._is_customised = True
        before = self._provider.word
        role = self._agent_classes.get(self._class.word)
        if self._class.has_focus and role and role.provider in self._offers:
            self._provider.pick(role.provider)
        if self._provider.has_focus or self._provider.word != before:
            self._model.value = ""  # it was another CLI's
        self._adapt()

    def on_text_area_changed(self) -> None:
        self._adapt()

    def on_input_changed(self, event: Field.Changed) -> None:
        if event.input is not self._directory:
            self._is_customised |= event.input.has_focus and event.input in (self._model, self._base)
        elif (checkout := self.client.port.catalog.checkout_around(event.value)) != self._checkout:
            self._checkout = checkout
            if checkout and not self._is_customised:
                self._recall()
            self._adapt()

    def on_directory_field_listed(self) -> None:
        self.query_one("#candidates", Line).redraw()

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_message_field_submitted(self) -> None:
        self.action_start()

    def action_continue_one(self) -> None:
        self.app.switch_screen(ConversationPicker(self.client, self._name_field.value.strip()))

    def action_start(self) -> None:
        if self._starting is None or self._starting.done():
            self._starting = self.client.opening = asyncio.create_task(self._start())

    async def _start(self) -> None:
        self.say("Starting…", "dim")
        try:
            started = await self.client.port.execute(self._command())
        except Failure as failure:
            if not failure.result:  # or there is an agent, and the Inbox says what stops it
                return self.say(str(failure))
            started = failure.result
        agent = started[0] if isinstance(started, list) else started
        assert isinstance(agent, AgentView)
        self._remember()
        self.client.select(agent.id)
        return self.action_close()

    def _command(self) -> AgentSpawn | StartTask:
        offer = self._offer
        try:
            arguments = tuple(shlex.split(self._arguments.value))
        except ValueError as error:
            raise Failure("bad_input", f"Arguments: {error}.", "Quote them as in a shell.") from None
        if offer.takes_program and not arguments:
            raise Failure("bad_usage", "Put the program to run under Arguments.")
        name = self._name_field.value.strip()
        mode = _MODES[self._mode.word]
        shared: dict[str, Any] = {
            "cwd": self._directory.value.strip(),
            "model": (offer.takes_model and self._model.value.strip()) or None,
            "class_": None if self._class.word == _NONE else self._class.word,
        }
        if self._is_a_task:
            return StartTask(
                self._prompt.text,
                provider=f"{offer.name},{self._rival.word}" if self._has_rival else offer.name,
                name=name or None,
                base=self._base.value.strip() or None,
                mode=mode,
                then="ask" if self._has_rival else _THEN[self._then.word],
                args=arguments,
                **shared,
            )
        return AgentSpawn(
            name=name or self.client.free_name(offer.name),
            provider=offer.name,
            prompt=self._prompt.text if self._prompt.text.strip() else None,
            worktree=self._checkout is not None and self._worktree.word == _ALWAYS,
            args=(*offer.modes.get(mode, ()), *arguments),
            **shared,
        )


class Rows(VerticalScroll, can_focus=False, inherit_bindings=False):
    """The form's rows, which scroll on a small screen. The arrows go on to the form."""
