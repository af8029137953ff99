"""Builds the environment variables that an agent runs with."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.services import Services

# These describe the caller's terminal or agent, and would be false of the new one.
_NOT_INHERITED = {
    *("TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"),
    *("COLUMNS", "LINES", "TERMCAP", "TERMINFO", "WINDOWID", "GPG_TTY", "OLDPWD"),
    *("TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERM_FEATURES", "TERMINAL_EMULATOR"),
    *("LC_TERMINAL", "LC_TERMINAL_VERSION", "__CFBundleIdentifier", "MLTERM", "TERMINOLOGY", "TILIX_ID"),
    *("INSIDE_EMACS", "VIM_TERMINAL", "NVIM", "VSCODE_INJECTION", "VSCODE_SHELL_INTEGRATION", "ZED_TERM"),
    *("TAUWATCH_DEVICE", "TAUWATCH_PORT", "SSH_ORIGINAL_COMMAND"),
}
_TERMINAL_PREFIXES = (
    *("XTERM_", "KITTY_", "GHOSTTY_", "WEZTERM_", "ALACRITTY_", "ITERM_", "KONSOLE_", "VTE_"),
    *("GNOME_TERMINAL_", "TERMINATOR_", "WT_SESSION", "WT_PROFILE_", "WARP_IS_", "WARP_TERMINAL_"),
)
_IDENTITY = {"TAUWATCH_AGENT", "TAUWATCH_LAUNCH", "TAUWATCH_RUN", "TAUWATCH_INSTRUCTIONS"}
_TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}


def split_assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise Failure("bad_input", f"{key[:80]!r} is not an assignment.", "Write it as KEY=VALUE.")
    return key, value


def inherited(variables: Mapping[str, str], assignments: Iterable[str]) -> dict[str, str]:
    """The caller's variables that an agent keeps, with its own `KEY=VALUE` assignments.

    These are stored, so that every launch gets the same.
    """
    kept = {
        key: value
        for key, value in variables.items()
        if key not in _NOT_INHERITED and not key.startswith(_TERMINAL_PREFIXES)
    }
    return kept | _TERMINAL | dict(map(split_assignment, assignments))


def in_session(stored: Mapping[str, str], token: str, services: Services) -> dict[str, str]:
    """The stored variables, and those with which a program finds this session."""
    return {
        **{name: value for name, value in stored.items() if name not in _IDENTITY},
        "PATH": os.pathsep.join([str(services.directory / "bin"), stored.get("PATH", os.defpath)]),
        "TAUWATCH_SESSION": services.session.session_id,
        "TAUWATCH_SESSION_DIR": str(services.directory),
        "TAUWATCH_TOKEN": token,
        "TAUWATCH_ROLE": "agent",
        # A relative one would mean something else in another directory.
        **({"TAUWATCH_HOME": str(services.directory.parents[2])} if stored.get("TAUWATCH_HOME") else {}),
    }


def for_launch(agent: Agent, generation: int, services: Services) -> dict[str, str]:
    """The whole environment of one launch."""
    return in_session(agent.secrets.environment, agent.secrets.token, services) | {
        "TAUWATCH_AGENT": agent.id,
        "TAUWATCH_LAUNCH": str(generation),
        "TAUWATCH_ROLE": "person" if agent.provider.is_personal else "agent",
    }


def install_command(directory: Path) -> None:
    """Give agents `tauwatch` without putting the rest of its virtual environment on their PATH."""
    command = directory / "bin" / "tauwatch"
    command.parent.mkdir(exist_ok=True)
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m tauwatch "$@"\n'
    replace_file(str(command), os.fsencode(script), 0o700)  # agents may be running it
