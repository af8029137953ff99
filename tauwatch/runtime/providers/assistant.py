"""What all agent CLIs share: how they reach tauwatch, and the ways in which they misread a prompt."""

import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from tauwatch.runtime.providers.base import ALWAYS_PASTED, LaunchPlan, Provider, Receipt
from tauwatch.runtime.providers.invisibles import visible

HOOK_TIMEOUT = 5
# Exit status 2 vetoes a prompt, and that is how Python reports a script that has been uninstalled.
HOOK_COMMAND = (
    shlex.join([sys.executable, "-S", "-I", str(files("tauwatch") / "clients" / "hook.py")])
    + " >/dev/null 2>&1 || true"
)

MCP_COMMAND = (sys.executable, "-P", "-m", "tauwatch", "mcp")
RUN_MCP_COMMAND = (*MCP_COMMAND, "--run")
RUN_TOOLS = ("commit", "finish")
MCP_VARIABLES = ("TAUWATCH_SESSION", "TAUWATCH_SESSION_DIR", "TAUWATCH_TOKEN")
MCP_TIMEOUT = 24 * 3600  # seconds; a tool that waits has a deadline of its own
# A child runs with its CLI's default rights, which may be wider, so `spawn` is left to the CLI's own rules.
UNASKED_TOOLS = ("list", "send", "ask", "reply", "status", "notify", "approval", "approval_result", "watch")

PICTURE = r"\.(?:png|jpe?g|gif|webp|bmp)"  # the end of a path that a CLI would attach
_PICTURE_MARK = re.compile(r"\[Image #?\d+\]")  # in a prompt, for one that was pasted
FROM_SUBAGENT = "<task-notification>"
_QUITS = {"", "exit", "quit", ":q", ":q!", ":wq", ":wq!"}


def as_task(text: str, as_command: bool) -> str:
    """Word a message so that an agent CLI takes it as a task, unless it is meant as a command."""
    bare = visible(text)
    if not as_command and (bare.startswith(("/", "!", FROM_SUBAGENT)) or bare.lower() in _QUITS):
        text = f"Task: {text}"  # or it would run a command, unapproved, or quit
    return text + " "  # or a final @word or backslash would swallow the Enter


def is_picture(path: Path) -> bool:
    return re.fullmatch(PICTURE, path.suffix) is not None


def xdg_folder(environment: Mapping[str, str], kind: str) -> Path:
    """The base folder for programs' CONFIG, DATA, STATE or CACHE."""
    usual = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}[kind]
    return Path(environment.get(f"XDG_{kind}_HOME") or Path(environment.get("HOME", ""), usual))


class Assistant(Provider):
    """The base of the agent CLIs' providers."""

    receipt = Receipt.SAME_PROMPT
    is_assistant = True
    holds_keys = True
    longest_paste = ALWAYS_PASTED
    interrupt_keys: tuple[bytes, ...] = (b"\x1b",)
    config_variable: str  # it names the directory in which the CLI keeps its sign-in
    config_default: str  # that directory, under the home
    credentials: str  # a pattern for the names of variables that choose a key or a server

    def config_folder(self, environment: Mapping[str, str]) -> str:
        default = os.path.join(environment.get("HOME", ""), self.config_default)
        return environment.get(self.config_variable) or default

    def _own_folder(self, plan: LaunchPlan) -> Path:
        """Its config folder. Some CLIs expand a `~` in the variable themselves."""
        folder = self.config_folder(plan.environment)
        return Path(plan.cwd, re.sub(r"\A~(?=/|\Z)", lambda _: plan.environment.get("HOME", ""), folder))

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        return [self._own_folder(plan)]

    def run_records(self, plan: LaunchPlan) -> Path:
        return self._own_folder(plan)

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        directory = os.path.realpath(self.config_folder(environment))
        keys = [each for each in environment.items() if re.fullmatch(self.credentials, each[0]) and each[1]]
        return directory, sorted(keys)

    def prompt(self, text: str, as_command: bool) -> str:
        return as_task(super().prompt(text, as_command), as_command)

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        first, second = (
            unicodedata.normalize("NFC", visible(_PICTURE_MARK.sub("", text))) for text in (typed, reported)
        )
        return first == second
