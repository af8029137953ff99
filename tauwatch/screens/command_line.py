"""The `:` line, on which a command is typed, with history and completion."""

import os
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from tauwatch.common.errors import Failure
from tauwatch.formatting.completion import next_words
from tauwatch.formatting.usage import usage
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Command, Value
from tauwatch.protocol.parsing import HelpWanted
from tauwatch.protocol.redaction import REDACTED, redacted_command, redacted_line
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.reader import Reader
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import Line, key_hints


class CommandLine(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete"),
        Binding("up,ctrl+p", "recall(1)"),
        Binding("down,ctrl+n", "recall(-1)"),
    ]

    def __init__(self, client: Client, run: Callable[[Command], object], start: str = "") -> None:
        super().__init__(client)
        self._run_command = run
        self._field = Field()
        self._hints = Line(self._options)
        self._recalled = 0
        self._start = start

    def compose(self) -> ComposeResult:
        with Vertical(id="prompt"):
            yield Static(classes="notice")
            yield self._hints
            with Horizontal(classes="row"):
                yield Static(":", classes="label")
                yield self._field

    def on_mount(self) -> None:
        self._field.fill(self._start)

    def _names(self, value: Value) -> list[str]:
        port = self.client.port
        match value:
            case Value.AGENT:
                return [agent.view.name for agent in self.client.agents]
            case Value.PROVIDER:
                return [offer.name for offer in port.catalog.providers()]
            case Value.TEAM:
                return list(port.groups.team_names())
            case Value.WATCHLIST:
                return list(port.groups.watchlists())
        return []

    def _next_words(self) -> list[str]:
        return next_words(self._field.value.lstrip().split(" "), self._names, TABLE)

    def _options(self, width: int) -> Text:
        if self._field.value and (words := self._next_words()):
            return Text("  ".join(words), "dim")
        if command := TABLE.get(self._field.value.strip()):
            return Text(usage(command), "dim")
        keys = ("Enter", "run"), ("Tab", "complete"), ("Esc", "close"), ("↑", "history")
        return key_hints(*keys, width=width)

    def on_input_changed(self) -> None:
        self._hints.redraw()

    def action_close(self) -> None:
        """Close, and keep the line in the history even if it was not run."""
        history = self.client.command_history
        line = redacted_line(self._field.value.strip().removeprefix(":"))
        if line and line not in history[-1:]:
            history.append(line)
        super().action_close()

    def action_complete(self) -> None:
        if words := self._next_words():
            head, space, _ = self._field.value.rpartition(" ")
            self._field.fill(head + space + os.path.commonprefix(words) + " " * (len(words) == 1))

    def action_recall(self, steps: int) -> None:
        history = self.client.command_history
        self._recalled = max(min(self._recalled + steps, len(history)), 0)
        self._field.fill(history[-self._recalled] if self._recalled else "")

    def on_input_submitted(self) -> None:
        line = self._field.value.strip().removeprefix(":")
        if not line:
            return self.action_close()
        try:
            command = self.client.parse_command(line)
        except Failure as failure:
            return self.say(str(failure))
        except HelpWanted as wanted:
            self.app.switch_screen(Reader(self.client, redacted_line(line), Text(str(wanted).rstrip())))
            return None
        if REDACTED in line and redacted_command(command):
            return self.say(f"Type the value again in place of {REDACTED}.")
        self.action_close()
        self._run_command(command)
        return None
