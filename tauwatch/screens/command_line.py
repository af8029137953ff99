"""The `:` line, with history and completion."""

import os
import shlex
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Command, Form
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.parsing import HelpWanted, fields, parse
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.reader import Reader
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import Line


def next_words(line: str, agents: list[str]) -> list[str]:
    """What the last, unfinished word of `line` could become."""
    *finished, start = line.lstrip().split(" ")
    depth = len(finished)
    options = [words[depth] for words in map(str.split, TABLE) if words[:depth] == finished and words[depth:]]
    if not options and (command := TABLE.get(" ".join(finished[:2])) or TABLE.get(finished[0])):
        flags = [field.flag for field in fields(command) if field.arg.form is Form.OPTION]
        choices = [field.choices for field in fields(command) if field.flag == finished[-1] and field.choices]
        choices += [
            field.choices for field in fields(command) if field.arg.form is Form.POSITIONAL and field.choices
        ]
        options = flags if start.startswith("-") else list(choices[0]) if choices else agents
    return [word for word in dict.fromkeys(options) if word.startswith(start)]


class CommandLine(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete"),
        Binding("up,ctrl+p", "recall(1)"),
        Binding("down,ctrl+n", "recall(-1)"),
    ]

    def __init__(self, client: Client, run: Callable[[Command], object]) -> None:
        super().__init__(client)
        self._run_command = run
        self._field = Field()
        self._hints = Line(self._options)
        self._recalled = 0

    def compose(self) -> ComposeResult:
        with Vertical(id="prompt"):
            yield Static(classes="notice")
            yield self._hints
            with Horizontal(classes="row"):
                yield Static(":", classes="label")
                yield self._field

    def _next_words(self) -> list[str]:
        return next_words(self._field.value, [agent.view.name for agent in self.client.agents])

    def _options(self, width: int) -> Text:
        if self._field.value and (words := self._next_words()):
            return Text("  ".join(words), "dim")
        keys = ("Enter", "run"), ("Tab", "complete"), ("Esc", "close"), ("↑", "history")
        return labels.key_hints(*keys, width=width)

    def on_input_changed(self) -> None:
        self._hints.redraw()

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
            words = [word for word in shlex.split(line) if word != "--json"]
            command = parse(words or ["help"], TABLE, cwd=self.client.port.caller.cwd)
        except ValueError as error:
            return self.say(f"{error}. Quote text as in a shell.")
        except Failure as failure:
            return self.say(str(failure))
        except HelpWanted as wanted:
            self.app.switch_screen(Reader(self.client, line, Text(str(wanted).rstrip())))
            return None
        self.client.command_history.append(line)
        self.action_close()
        self._run_command(command)
        return None
