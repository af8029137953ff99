import os
import re
import shlex
from pathlib import Path

import pytest

import tauwatch.host.server  # noqa: F401 (registers every handler)
from tauwatch.formatting.usage import usage
from tauwatch.protocol.commands import TABLE, table
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.base import Place
from tauwatch.protocol.commands.messages import Send
from tauwatch.protocol.parsing import parse
from tauwatch.runtime.handlers.registry import HANDLERS, load_handlers

REFERENCE = Path(__file__).parents[2] / "docs" / "commands.md"


def reference_table(heading, commands):
    rows = "".join(f"| `{usage(command)}` | {command.summary()} |\n" for command in commands)
    return f"| {heading} | Does |\n|---|---|\n{rows}"


def test_reference_page_follows_the_table():
    on_screen = [command for command in TABLE.values() if command.place is Place.SCREEN]
    anywhere = [command for command in TABLE.values() if command not in on_screen]
    tables = reference_table("Command", anywhere) + "\n" + reference_table("Only on the `:` line", on_screen)
    page = re.sub(
        r"(?s)(<!-- generated.*?\n).*(<!-- end)",
        lambda found: found[1] + tables + found[2],
        REFERENCE.read_text(),
    )
    if os.environ.get("UPDATE_SNAPSHOTS"):
        REFERENCE.write_text(page)
    assert REFERENCE.read_text() == page, "run `make snapshots`"


def test_every_command_of_the_cli_is_among_those_loaded_for_its_first_word():
    offered = [words for words, command in TABLE.items() if command.place is not Place.SCREEN]
    assert [words for words in offered if words not in table(words.split()[0])] == []


def test_every_session_command_has_a_handler():
    load_handlers()
    assert {command for command in TABLE.values() if command.place is Place.SESSION} <= set(HANDLERS)


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("send --wait accepted a --timeout 500ms hi", Send("a", "hi", wait="accepted", timeout=0.5)),
        ("send a -- --wait", Send("a", "--wait")),
        (
            "agent spawn a --provider command -- ls -- --cwd",
            AgentSpawn("a", "command", args=("ls", "--", "--cwd")),
        ),
    ],
)
def test_options_go_anywhere_and_words_after_dashes_are_literal(line, command):
    assert parse(line.split(), TABLE, cwd="/") == command


def test_every_command_has_an_example_that_parses(tmp_path):
    for name in ("new.md", "review.md"):
        (tmp_path / name).write_text("text")
    for command in TABLE.values():
        words = shlex.split(command.example_call().partition(" > ")[0])
        assert type(parse(words, TABLE, cwd=str(tmp_path))) is command
