"""The dialog that starts a new agent. With a prompt and a worktree, that is a task."""

import asyncio
import secrets
import shlex
from typing import Any, ClassVar

from msgspec.structs import replace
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
from tauwatch.runtime.port import Catalog, FormChoices, ProviderOffer
from tauwatch.screens.conversation_picker import ConversationPicker
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.choice import Choice
from tauwatch.widgets.client import Client
from tauwatch.widgets.directory_field import DirectoryField
from tauwatch.widgets.fields import Field, MessageField
from tauwatch.widgets.line import KeyFooter, Line

_AROUND_THE_ROWS = 6  # lines for the border, the keys and a notice
_NONE = "none"
_HERE = "this machine"  # no host has a space in its name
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
        self._local = catalog = client.port.catalog.here(client.short_path(client.port.caller.cwd))
        self._offers = {offer.name: offer for offer in catalog.providers}
        self._agent_classes = {each.name: each for each in catalog.classes}
        self._offers_classes = catalog.has_classes_in_use
        self._hosts = [host.name for host in client.port.agents.hosts()]
        self._host = Choice([_HERE, *self._hosts])
        self._prompt = MessageField(placeholder="the task; leave it empty to just open the agent")
        self._provider = Choice(list(self._offers))
        self._rival = Choice([_NONE, *(name for name, each in self._offers.items() if each.is_a_cli)])
        self._model = Field(placeholder="the CLI's own choice")
        self._mode = Choice(list(_MODES))
        self._worktree = Choice([_FOR_A_PROMPT, _ALWAYS, _NEVER])
        self._base = Field(placeholder="your branch")
        self._then = Choice(list(_THEN))
        self._name_field = Field(max_length=64)
        self._directory = DirectoryField(client, catalog.directory, catalog.checkout)
        self._class = Choice([_NONE, *self._agent_classes])
        self._arguments = Field()
        self._warning = Static(Text(_UNSANDBOXED, "yellow"), id="warning")
        self._rows: dict[Widget, Horizontal] = {}
        self._checkout = catalog.checkout
        self._is_customised = False  # so another directory does not undo what was just chosen
        self._starting: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[None] | None = None  # the chosen host's catalog
        self._in_doubt: dict[object, str] = {}  # the keys of starts that a host cut off

    def compose(self) -> ComposeResult:
        fields: dict[str, Widget] = {
            "Prompt": self._prompt,
            "Host": self._host,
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
    def _chosen_host(self) -> str | None:
        return None if self._host.word == _HERE else self._host.word

    @property
    def _is_loaded(self) -> bool:
        """Whether the rows hold what the chosen host offers."""
        return self._chosen_host == self._directory.host

    @property
    def _project(self) -> str:
        """What the choices are remembered for."""
        host = self._directory.host
        return f"{host}:" * bool(host) + (self._checkout or self._directory.value)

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
        last = self.client.port.catalog.last_choices(self._project)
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
            self.client.port.catalog.remember_choices(self._project, choices)

    async def _load(self) -> None:
        """Offer what the chosen host has, or say why that is not known."""
        host = self._chosen_host
        try:
            if host and not self._is_loaded:
                self.say(f"Asking {host}…", "dim")
            if not self._is_loaded:
                self._take(host, await self.client.port.catalog.of_host(host) if host else self._local)
            self.say("")
        except Failure as failure:
            self.say(str(failure))

    def _take(self, host: str | None, catalog: Catalog) -> None:
        self._offers = {offer.name: offer for offer in catalog.providers}
        self._agent_classes = {each.name: each for each in catalog.classes}
        self._offers_classes = catalog.has_classes_in_use
        self._provider.offer(list(self._offers))
        self._rival.offer([_NONE, *(name for name, each in self._offers.items() if each.is_a_cli)])
        self._class.offer([_NONE, *self._agent_classes])
        self._mode.offer(list(_MODES))
        self._directory.move_to(host, catalog.directory, catalog.checkout)
        self._checkout = catalog.checkout
        self._is_customised = False
        self._recall()
        self._adapt()

    def _load_anew(self) -> asyncio.Task[None]:
        if self._loading:
            self._loading.cancel()
        self._loading = self.client.opening = asyncio.create_task(self._load())
        return self._loading

    def on_unmount(self) -> None:
        if self._loading:
            self._loading.cancel()

    def _adapt(self) -> None:
        """Show the rows that apply to what is chosen, and what an empty field would mean."""
        offer = self._offer
        self._mode.offer([word for word, mode in _MODES.items() if mode in (None, *offer.modes)])
        applies: dict[Widget, bool] = {
            self._model: offer.takes_model,
            self._mode: bool(offer.modes),
            self._worktree: self._checkout is not None,
            self._base: self._can_be_a_task,
            self._rival: self._can_be_a_task and offer.is_a_cli,
            self._then: self._can_be_a_task and not self._has_rival,
            self._class: self._offers_classes,
        }
        for field, row in self._rows.items():
            row.display = field is self._prompt or (self._is_loaded and applies.get(field, True))
        self._rows[self._host].display = bool(self._hosts)
        checks_unasked = self._has_rival or self._then.word == "land"
        self._warning.display = self._is_loaded and self._can_be_a_task and checks_unasked
        self._arguments.placeholder = "the program to run" if offer.takes_program else "optional"
        self._name_field.placeholder = "from the prompt" if self._is_a_task else self._free_name

    @property
    def _free_name(self) -> str:
        return self.client.free_name(self._offer.name, self._chosen_host)

    def on_choice_changed(self, event: Choice.Changed) -> None:
        if event.choice is self._host:
            self._load_anew()
            self._adapt()
            return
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
        self._is_customised |= event.input.has_focus and event.input in (self._model, self._base)

    def _follow_directory(self) -> None:
        if self._directory.checkout != self._checkout:
            self._checkout = self._directory.checkout
            if self._checkout and not self._is_customised:
                self._recall()
            self._adapt()

    def on_directory_field_listed(self) -> None:
        self._follow_directory()
        self.query_one("#candidates", Line).redraw()

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_message_field_submitted(self) -> None:
        self.action_start()

    def action_continue_one(self) -> None:
        if self._chosen_host:
            self.say("Only this machine's conversations are listed here.")
        else:
            self.app.switch_screen(ConversationPicker(self.client, self._name_field.value.strip()))

    def action_start(self) -> None:
        if self._starting is None or self._starting.done():
            self._starting = self.client.opening = asyncio.create_task(self._start())

    async def _start(self) -> None:
        if not self._is_loaded:  # nothing starts with choices that were not shown
            self._load_anew()
            return None
        self.say("Starting…", "dim")
        try:
            started = await self._execute()
        except Failure as failure:
            if not failure.result:  # or there is an agent, and the Inbox says what stops it
                return self.say(str(failure))
            started = failure.result
        agent = started[0] if isinstance(started, list) else started
        assert isinstance(agent, AgentView)
        self._remember()
        self.client.select(agent.id)
        return self.action_close()

    async def _execute(self) -> object:
        """Start it. The same form again, after a host has cut it off, is a repeat that starts no second."""
        host = self._chosen_host
        await self._directory.look()
        if host != self._chosen_host:
            raise Failure("conflict", "The host was changed, so nothing was started.")
        self._follow_directory()
        command = self._command()
        as_filled_in = host, replace(command, name=self._name_field.value.strip())
        key = self._in_doubt.pop(as_filled_in, None) or secrets.token_hex()
        if host:
            command = replace(command, name=f"{command.name or ''}@{host}")
        try:
            return await self.client.port.execute(command, key)
        except Failure as failure:
            if failure.code == "host_down":
                self._in_doubt[as_filled_in] = key
            raise

    def _command(self) -> AgentSpawn | StartTask:
        offer = self._offer
        try:
            arguments = tuple(shlex.split(self._arguments.value))
        except ValueError as error:
            raise Failure("bad_input", f"Arguments: {error}.", "Quote them as in a shell.") from None
        if offer.takes_program and not arguments:
            raise Failure("bad_usage", "Put the program to run under Arguments.")
        name = self._name_field.value.strip()
        if "@" in name:
            raise Failure("bad_input", "A name has no @.", "Choose the host under Host." * bool(self._hosts))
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
            name=name or self._free_name,
            provider=offer.name,
            prompt=self._prompt.text if self._prompt.text.strip() else None,
            worktree=self._checkout is not None and self._worktree.word == _ALWAYS,
            args=(*offer.modes.get(mode, ()), *arguments),
            **shared,
        )


class Rows(VerticalScroll, can_focus=False, inherit_bindings=False):
    """The form's rows, which scroll on a small screen. The arrows go on to the form."""
