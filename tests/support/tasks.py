"""Gives tasks to scripted agents, and waits for what comes of them."""

import json
import sys
from pathlib import Path

from tauwatch.runtime.providers.assistant import HOOK_COMMAND
from tests.support.box import TAUWATCH
from tests.support.repository import Repository
from tests.support.waiting import until

_PROGRAM = """#!{python} -S
import sys
sys.path.insert(0, {folder!r})
import coder
coder.main({hook!r})
"""


def at_gate(name):
    """A command that waits until the test calls `open_gate`."""
    return f"until [ -e ~/gate-{name} ]; do sleep 0.02; done"


class Tasks:
    def __init__(self, box):
        self.box = box
        program = _PROGRAM.format(python=sys.executable, folder=str(Path(__file__).parent), hook=HOOK_COMMAND)
        (box.bin / "claude").write_text(program)
        (box.bin / "claude").chmod(0o755)

    def give(self, name, work, *options, provider="claude"):
        """Returns the worktree."""
        text = f"Do {name}\n[[{work}]]"
        self.box.call("task", text, "--provider", provider, "--name", name, *options)
        return self.tree(name)

    def done(self, name, work, *options):
        """Returns the worktree, once the task waits for a decision."""
        tree = self.give(name, work, *options)
        self.item(name)
        return tree

    def said(self, *words):
        """What the command prints in a terminal."""
        terminal = self.box.terminal(TAUWATCH, *words, size=(300, 10))
        assert terminal.wait_for_exit() == 0, terminal.text
        return until(lambda: terminal.output.endswith(b"\n") and terminal.text.strip())

    def start(self, name, *options):
        """An agent that has no task."""
        self.box.call("agent spawn", name, "--provider", "claude", *options)
        self.box.wait(name, "ready")

    def turn(self, name, work):
        self.box.send(name, f"[[{work}]]", "--wait", "answered")

    def tree(self, name):
        return Repository(self.box, self.box.home / "shop.wt" / name)

    def items(self, name):
        return [each for each in self.box.inbox() if each["agent"] == name]

    def item(self, name, words=""):
        """Wait for the item that asks about the agent's work, with those words in its title."""

        def found():
            offers = (each for each in self.items(name) if each["evidence_source"] == "task")
            return next((each for each in offers if words in each["title"]), None)

        return until(found, self.describe)

    def choose(self, name, choice, words=""):
        return self.box.call("inbox resolve", self.item(name, words)["id"], choice)

    def answer(self, kind, choice):
        """Answer the question about the project's set-up, check or teardown."""

        def asked():
            return [each for each in self.box.inbox("approval") if f"{kind} command" in each["title"]]

        (item,) = until(asked, self.describe)
        self.box.call("inbox resolve", item["id"], choice)

    @property
    def names(self):
        return [agent["name"] for agent in self.box.call("agent list")]

    def wait_until_gone(self, *names):
        until(lambda: not set(names) & set(self.names), self.describe)

    def wait_for_stage(self, name, stage):
        until(lambda: self.box.agent(name)["stage"] == stage, self.describe)

    def mend_with(self, script):
        (self.box.home / "mend").write_text(script)

    def open_gate(self, name):
        (self.box.home / f"gate-{name}").touch()

    def prompts(self, name):
        notes = self.box.home / f"{name}.prompts"
        return [json.loads(line) for line in notes.read_text().splitlines()] if notes.exists() else []

    def describe(self):
        agents = [(each["name"], each["input"], each["stage"]) for each in self.box.call("agent list")]
        items = [(each["agent"], each["title"], each["body"]) for each in self.box.inbox()]
        return "\n".join(map(str, [*agents, *items]))
