"""The base of full screens whose keys start actions, which may ask questions at the foot of the screen."""

import asyncio
import contextlib
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.protocol.commands.base import Command
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import MessageField
from tauwatch.widgets.line import Line, key_hints

_SLOW = 1.0


class KeyAction(NamedTuple):
    """What a key does, and its label in the hints."""

    meaning: str
    run: Callable[[], Awaitable[object]]
    is_rare: bool = False  # so only `?` lists it


class Dismissed(Exception):
    """Ends an action whose question was left unanswered."""


def _key_name(event: events.Key) -> str:
    if event.is_printable and event.character and event.character != " ":
        return event.character
    return "Esc" if event.key in ("escape", "ctrl+c") else event.key.replace("ctrl+", "^").title()


class ActionScreen(Dialog):
    """A screen on which each key runs a coroutine, which can await `ask`, `choose` and `confirm`."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._question = Static(id="question")
        self._answer = MessageField(id="answer")
        self._keys = Line(self._hints).add_class("inset")
        self._awaited: asyncio.Future[str] | None = None
        self._options: Mapping[str, str] = {}
        self._unsent: dict[str, str] = {}  # by question: an answer that was left, or came to nothing
        self._held: asyncio.Future[None] | None = None
        self._latest_action: asyncio.Task[Any] | None = None

    @abstractmethod
    def key_actions(self) -> Mapping[str, KeyAction]:
        """The actions on offer now, by key, the most needed first."""

    def offered(self) -> Mapping[str, KeyAction]:
        """`key_actions`, unless a text field has the keys."""
        return self.key_actions()

    @property
    def is_asking(self) -> bool:
        return self._awaited is not None

    def foot(self) -> ComposeResult:
        """The widgets at the foot of the screen: the notice, the question, its answer and the hints."""
        self._question.display = False
        self._answer.display = False
        yield from (Static(classes="notice"), self._question, self._answer, self._keys)

    def _hints(self, width: int) -> Text:
        if self._awaited:
            lines = [] if self._options else [("Enter", "done"), ("^J", "new line")]
            return key_hints(("Esc", "cancel"), *lines, width=width)
        key_actions = {key: act.meaning for key, act in self.offered().items() if not act.is_rare}
        first = [(key, key_actions.pop(key)) for key in ("?", "Esc") if key in key_actions]
        return key_hints(*first, *key_actions.items(), width=width)

    def redraw(self) -> None:
        self.redraw_lines()

    def redraw_lines(self) -> None:
        for line in self.query(Line):
            line.redraw()

    def on_descendant_focus(self) -> None:
        self._keys.redraw()

    def on_key(self, event: events.Key) -> None:
        key = _key_name(event)
        if self._awaited and not self._awaited.done():
            if key == "Esc":
                self._awaited.set_exception(Dismissed())
            elif key in self._options:
                self._awaited.set_result(key)
            elif not self._options and key != "Tab":
                return
            if self._awaited.done():
                self._hold_keys()
        elif act := self.offered().get(key):
            self.begin(act.run)
        else:
            return
        event.stop()
        event.prevent_default()

    def on_message_field_submitted(self) -> None:
        if self._awaited and not self._awaited.done():
            self._awaited.set_result(self._answer.text)
            self._hold_keys()

    def on_unmount(self) -> None:
        if self._awaited and not self._awaited.done():
            self._awaited.set_exception(Dismissed())

    def _hold_keys(self) -> None:
        """What is typed ahead may be the answer to a question that is about to be asked."""
        self._release_keys()
        self._held = self.client.opening = asyncio.get_running_loop().create_future()

    def _release_keys(self) -> None:
        if self._held:
            self._held.cancel()

    def begin(self, run: Callable[[], Awaitable[object]]) -> None:
        """Start an action, and show its failure if it has one. It goes on if the screen is closed."""

        async def supervise() -> None:
            self._latest_action = asyncio.current_task()
            try:
                await run()
            except Dismissed:
                pass
            except Failure as failure:
                self.failed(failure)
            finally:
                if self._latest_action is asyncio.current_task():  # a later one holds the keys for itself
                    self._release_keys()

        self._hold_keys()
        self._latest_action = None
        self.say("")
        self.app.run_worker(supervise())

    def failed(self, failure: Failure) -> None:
        self.say(str(failure))

    async def execute(self, command: Command) -> Any:
        """Run a command and return its result. If it needs confirming, ask the user."""
        slow = asyncio.get_running_loop().call_later(_SLOW, self.say, f"{command.words()}…", "dim")
        try:
            return await self.client.port.execute(command)
        except Failure as failure:
            if not (command.asks_first and failure.code == "unconfirmed"):
                raise
            question = failure
        finally:
            if slow.when() <= asyncio.get_running_loop().time():
                self.say("")
            slow.cancel()
        await self.confirm(question.message)
        return await self.execute(command.confirmed(question.result))

    @contextlib.contextmanager
    def _asking(self, question: Text, focus: Widget | None) -> Iterator[asyncio.Future[str]]:
        if not self.is_attached:
            raise Dismissed
        if self._awaited:  # a slow command has come back in the middle of another question
            self.say(question.plain)
            raise Dismissed
        before = self.focused
        self._awaited = asyncio.get_running_loop().create_future()
        self._question.update(question)
        self._question.display = True
        self._answer.display = focus is not None
        self.set_focus(focus)
        self._keys.redraw()
        self._release_keys()
        try:
            yield self._awaited
        finally:
            self._awaited = None
            self._options = {}
            if self.is_attached:
                self.set_focus(before)
                self._question.display = False
                self._answer.display = False
                self._keys.redraw()

    async def choose(self, question: str, options: Mapping[str, str]) -> str:
        """Ask the user to press one of the keys in `options`, and return that key."""
        text = Text(safe_text(question), "bold")
        width = self.size.width - 2
        for key, meaning in options.items():
            option = Text.assemble((key, "cyan"), (f" {meaning}", "not bold"))
            fits = cell_len(text.plain.rpartition("\n")[2]) + 2 + option.cell_len <= width
            text += Text.assemble(("  " if fits else "\n") if text else "", option)
        with self._asking(text, None) as answer:
            self._options = options
            self._keys.redraw()
            return await answer

    async def confirm(self, question: str) -> None:
        """Ask yes or no. Anything but yes ends the action."""
        if await self.choose(question, {"y": "yes", "n": "no"}) != "y":
            raise Dismissed

    async def ask(self, question: str, start: str = "") -> str:
        """Ask for a text, with `start` already in the field."""
        with self._asking(Text(safe_text(question), "bold"), self._answer) as answer:
            self._answer.fill(self._unsent.pop(question, "") or start)
            try:
                return (await answer).strip()
            except Dismissed:
                self._unsent[question] = self._answer.text
                raise

    @contextlib.contextmanager
    def keeping_answer(self, question: str, answer: str) -> Iterator[None]:
        """Keep an answer if the block fails, so that it is there again when the question is."""
        self._unsent[question] = answer
        yield
        self._unsent.pop(question, None)

    async def list_keys(self) -> None:
        """Offer every action, and run the one that is chosen."""
        key_actions = {key: act for key, act in self.key_actions().items() if key not in ("?", "Esc")}
        await key_actions[await self.choose("", {key: act.meaning for key, act in key_actions.items()})].run()
