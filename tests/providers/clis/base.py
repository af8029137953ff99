"""How a test sets up and works one real agent CLI. Each module beside this one has a subclass, `Driver`."""

import contextlib
import json
import os
import re
import signal
import sys
from pathlib import Path

import psutil

from tests.support.model_server import call
from tests.support.waiting import until

MODULES = Path(__file__).parents[3] / ".providers" / "node_modules"
NODE = MODULES.parent / "node" / "bin" / "node"  # 22 or later


def hooks_json(event, command):
    return json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})


class Cli:
    name: str
    line = 0  # which of its provider's release lines it is
    program: str  # a pattern under node_modules
    # What it has no means for, in the words of the tests' `needs` marks. A provider that is only a file lacks
    # "a package", and with it usage, gauges, runs, skills, stored conversations and checked versions.
    lacks = frozenset()
    ask_first = ()  # arguments with which a shell command opens a permission dialog
    ask_before_edits = ()  # the same for an edit
    allow_all = ()  # arguments with which it asks about nothing
    allow_tools = ()  # arguments with which it does not ask about tauwatch's tools
    one_shot: tuple[str, ...]  # what comes before a prompt that it is to answer without its interface
    opening = ()  # what comes before a prompt that it is to begin with
    gpt_5 = "gpt-5"  # its name for that model
    config: str  # its main config file, under the home
    conversations: tuple[str, ...]  # patterns for where it keeps them, under the home
    tool_prefix = "mcp__tauwatch__"
    interrupt = "\x1b"
    menu = ("/model", "elect ")  # a command that opens one, and a text in it
    trust: str | None = None  # the choice that accepts its dialog in an untrusted folder
    allow = "Yes"  # the choice that allows a command once
    submit_key = "\r"
    wrapped_as = "REAL"  # how the wrapper of the lived-in profile runs it
    clear = "/clear"
    compact = "/compact"
    takes_several_answers = True
    puts_back_a_blocked_prompt = False
    hangs_after_a_blocked_prompt = False
    resumes_an_empty_conversation = False
    cuts_a_narrow_dialog_short = False
    typed_address = "a@b.c"  # as it has to be typed
    retries_for_minutes = False  # after a server error
    plan_approved: str  # what the model is told then

    def __init__(self, box, agent="bot"):
        self.box, self.agent = box, agent

    def install(self, url):
        """Put it on the box's PATH, trusting the project and talking to the mock server at `url`."""
        program = min(MODULES.glob(self.program), key=lambda path: len(str(path)))
        (self.box.bin / self.name).symlink_to(program)
        # A CLI lives for seconds here, in which optimizing its code costs a quarter of its CPU time.
        if not (node := self.box.bin / "node").exists():
            node.write_text(f'#!/bin/sh\nexec {NODE} --no-opt --liftoff-only "$@"\n')
            node.chmod(0o755)
        self.box.environment |= {
            "BUN_JSC_useDFGJIT": "0",
            "NODE_COMPILE_CACHE": str(MODULES / ".cache" / "node"),
        }
        (self.box.home / self.config).parent.mkdir(parents=True, exist_ok=True)
        self.configure(url)
        return self

    def configure(self, url):
        raise NotImplementedError

    def set(self, **sections):
        """Add to its config file, if that is JSON."""
        path = self.box.home / self.config
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | sections))

    @property
    def priced(self):
        """A model that has a list price, and its dollars for a million of each kind of token."""
        return self.gpt_5, (1.25, 0.125, 0, 10)

    @property
    def first_model(self):
        """One from which `switch_model` can switch."""
        return self.gpt_5

    def switch_model(self):
        """Choose another model as a person would. Returns a part of its name."""
        raise NotImplementedError

    def use_vim(self):
        raise NotImplementedError

    def go_back_to(self, conversation_id):
        """As a person would, without a prompt."""
        self.box.send(self.agent, f"/resume {conversation_id}", "--as-command")

    def move_in(self):
        """Set it up as someone who has used it for long: see `_live_in` for what is each CLI's own."""
        box = self.box
        self.hook_log = box.home / "users-hook.log"
        server = [sys.executable, str(Path(__file__).parents[2] / "support" / "users_server.py")]
        self._live_in(server, f"cat >>{self.hook_log}")
        self.wrap(f'export FROM_WRAPPER=1\n{self.wrapped_as} "$@"')
        return self

    def _live_in(self, mcp_server, hook):
        raise NotImplementedError

    def _move_config(self, variable, value, folder):
        """`folder` is where its config file goes once `variable` has that value. Both are under the home."""
        old, new = self.box.home / self.config, self.box.home / folder
        new.parent.mkdir(parents=True, exist_ok=True)
        old.parent.rename(new)
        self.config = f"{folder}/{old.name}"
        self.box.environment[variable] = str(self.box.home / value)
        return new

    def wrap(self, script):
        """Put a script in its place on the PATH. In that, REAL is the CLI."""
        path = self.box.bin / self.name
        real = path.resolve()
        path.unlink()
        path.write_text(f"#!/bin/sh\n{script.replace('REAL', str(real))}\n")
        path.chmod(0o755)

    def give_up_soon(self):
        """Make it retry a failed call only briefly, and never go on by itself after a limit."""
        return self

    def add_users_hook(self, event, command):
        """`event` is Claude Code's name for it: UserPromptSubmit or Stop."""
        raise NotImplementedError

    def read_file(self, path):
        """The directive with which the model reads the start of a file."""
        raise NotImplementedError

    def write_file(self, path, text):
        raise NotImplementedError

    def run_in(self, directory, command):
        """The directive with which the model runs a command there, if its tool takes a directory."""
        return f"[[run {command}]]"

    def run_unasked(self, command):
        """The directive with which the model runs a command under `allow_all`."""
        return f"[[run {command}]]"

    def start_job(self, command):
        """The directive with which the model leaves a command running, under `allow_all`."""
        return self.run_unasked(f"{command} >/dev/null 2>&1 &")

    def trust_worktrees(self):
        """As most do by themselves, in a project that they trust."""

    def delegate(self, prompt):
        """The directive with which the model gives `prompt` to a subagent and waits for it."""
        raise NotImplementedError

    def start_asking(self):
        """Start it so that it has a dialog for questions."""
        self.start()

    def put_questions(self, *questions):
        """The directive with which the model asks them. Each is as Claude Code's tool takes it."""
        raise NotImplementedError

    def start_planning(self, model):
        """Start it in plan mode. Returns a function from a plan to the directive that proposes it."""
        raise NotImplementedError

    def has_ended_a_turn(self):
        """While no session runs."""
        hooks = self.box.session_directory.glob("hooks/*/[!.]*")
        return any(
            json.loads(path.read_text())["hook_event_name"] in ("Stop", "AfterAgent") for path in hooks
        )

    @property
    def users_tool_prefix(self):
        """For the tools of the MCP server that `move_in` sets up."""
        return self.tool_prefix.replace("tauwatch", "mine")

    def tool(self, name, /, **arguments):
        """The directive with which the model calls one of tauwatch's tools."""
        return call(self.tool_prefix + name, **arguments)

    def spawn(self, *options, args=()):
        arguments = ("--", *self.ask_first, *args)
        return self.box.call("agent spawn", self.agent, "--provider", self.name, *options, *arguments)

    def start(self, *options, args=()):
        self.spawn(*options, args=args)
        return self.box.wait(self.agent, "ready")

    def ask(self, text):
        return self.box.send(self.agent, text, "--wait", "answered", "--timeout", "40")

    def send_together(self, *texts):
        """It is stopped meanwhile, so that the first one's turn cannot end before the last is queued."""
        pid = self.box.agent(self.agent)["pid"]
        os.killpg(pid, signal.SIGSTOP)
        try:
            return [self.box.send(self.agent, text) for text in texts]
        finally:
            os.killpg(pid, signal.SIGCONT)

    def freeze(self):
        """Stop it at a moment when it is ready, which it is not in a redraw."""
        box = self.box
        pid = box.agent(self.agent)["pid"]

        def is_frozen():
            os.killpg(pid, signal.SIGCONT)
            box.wait(self.agent, "ready")
            os.killpg(pid, signal.SIGSTOP)
            until(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
            box.read(self.agent)
            return box.agent(self.agent)["input"]["state"] == "ready"

        until(is_frozen)

    def hold_a_turn(self):
        """Returns a delivery whose answer has begun. Before that, Gemini's spinner says "Thinking..."."""
        box, agent = self.box, self.agent
        delivery = box.send(agent, "[[hold]]")
        box.wait_for_delivery(delivery, delivery_phase="in_turn")
        until(lambda: re.search(r"Thinking\.(?!\.)", box.read(agent)), lambda: box.read(agent))
        return delivery

    def press(self, keys):
        self.box.call("agent input", self.agent, "--", keys)

    def press_until(self, keys, condition):
        """For a dialog that has just opened, which may not be listening yet."""

        def has_worked():
            self.press(keys)
            with contextlib.suppress(AssertionError):
                return until(condition, patience=6)

        until(has_worked, lambda: self.box.read(self.agent))

    def submit(self):
        """Press Enter as a person would, on what they have typed."""
        self.press(self.submit_key)

    def choose(self, words):
        """Answer a dialog. Dialogs ignore keys for a moment after they open, so keep at it."""
        box, agent = self.box, self.agent
        is_entered = False

        def changes(condition, patience=1):
            with contextlib.suppress(AssertionError):
                return until(lambda: condition(box.read(agent)), patience=patience)

        def is_answered():
            nonlocal is_entered
            screen = box.read(agent)
            if words not in screen:
                return is_entered  # or it is yet to be drawn, or half way through a redraw
            is_selected = re.search(f"[❯›●] (\\d\\. )?{words}", screen)
            if is_selected and changes(lambda now: is_selected[0] not in now):
                return False  # it was drawn anew, as at a start, with the first option selected
            if is_selected:
                self.press("\r")
                is_entered = True
                changes(lambda now: words not in now, patience=6)  # a second Enter may reach the next dialog
            else:
                self.press("\x1b[B")
                changes(lambda now: now != screen)
            return False

        box.wait_for_text(agent, words)
        until(is_answered, lambda: box.read(agent))
