"""Claude Code."""

import argparse
import json
import os
import re
from typing import Any

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.providers.base import Plan
from tauwatch.runtime.providers.composer import ComposerObserver
from tauwatch.runtime.providers.hooked import EVENTS, HOOK_COMMAND, HOOK_TIMEOUT, PICTURE, HookedProvider

_PICTURE = re.compile(rf"{PICTURE}(?=['\"]?\s)", re.IGNORECASE)


class ClaudeObserver(ComposerObserver):
    marker = "❯"

    def is_one_line(self, y: int) -> bool:
        emulator = self.pane.emulator
        return y + 1 >= emulator.lines or emulator.text(y + 1, 0, 1) == "─"


def _split(plan: Plan) -> tuple[str | None, list[str]]:
    """The user's --settings, and their other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--settings")
    if not plan.is_first:  # these chose the first conversation; tauwatch chooses the later ones
        parser.add_argument("--resume", "-r", "--session-id", nargs="?")
        parser.add_argument("--continue", "-c", "--fork-session", action="store_true")
    try:
        known, others = parser.parse_known_args(plan.args)
    except argparse.ArgumentError as error:
        raise Failure("bad_usage", f"Claude Code's {error}.") from None
    return known.settings, others


def _read_settings(given: str, cwd: str) -> dict[str, Any]:
    try:
        if not given.lstrip().startswith("{"):
            with open(os.path.join(cwd, given), encoding="utf-8-sig") as file:
                return dict(json.load(file))
        return dict(json.loads(given))
    except (OSError, ValueError, TypeError) as error:
        raise Failure("bad_input", f"Cannot read Claude Code's --settings: {error}.") from None


class Claude(HookedProvider):
    name = "claude"
    observer = ClaudeObserver

    def prompt(self, text: str, as_command: bool) -> str:
        # It would try to attach the picture, and miss the Enter meanwhile. It drops a zero-width space.
        return _PICTURE.sub("\\g<0>\u200b", super().prompt(text, as_command))

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        # Only the last --settings counts, so the user's and ours go in one file.
        given, others = _split(plan)
        settings = _read_settings(given, plan.cwd) if given else {}
        # Its agent view moves conversations into one shared daemon, where all would pass for the first agent.
        settings["disableAgentView"] = True
        ours = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": HOOK_TIMEOUT}]}
        hooks = settings.setdefault("hooks", {})
        for event in EVENTS:
            hooks.setdefault(event, []).append(ours)
        plan.scratch.touch(0o600)
        plan.scratch.write_text(json.dumps(settings))
        return [
            *(f"--add-dir={directory}" for directory in plan.add_dirs),
            *("--settings", str(plan.scratch)),
            *(("--model", plan.model) if plan.model else ()),
            *(("--resume", plan.conversation_id) if plan.conversation_id else ()),
            *others,
        ]
