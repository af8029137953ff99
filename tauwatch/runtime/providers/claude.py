"""Claude Code."""

import argparse
import asyncio
import json
import os
import re
from pathlib import Path
from typing import Any

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.providers import claude_dialog, claude_forms, claude_status
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
    Assistant,
)
from tauwatch.runtime.providers.base import Plan
from tauwatch.runtime.providers.claude_headless import FLAGS, ClaudeHeadless
from tauwatch.runtime.providers.dialog_text import Dialog, Recognises
from tauwatch.runtime.providers.evidence import Answer
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.hooked import EVENTS, PICTURE, HookedObserver, Payload
from tauwatch.runtime.providers.invisibles import CONTROL
from tauwatch.runtime.providers.mentions import without_attachments
from tauwatch.runtime.providers.records.base import RecordedError
from tauwatch.runtime.providers.records.claude import RECORDS, last_error
from tauwatch.runtime.terminal.emulator import Emulator

_PICTURE = re.compile(rf"{PICTURE}(?=['\"]?\s)", re.IGNORECASE)
_WILL_CONTINUE = re.compile("Continuing (?:automatically|shortly)")
_WRAPPER = re.compile(r'</?pasted_content id="\w+">')  # around a long paste
_LOOKALIKE = re.compile(r"<\\+(?=/?pasted_content)", re.IGNORECASE)  # as it escapes one in the text


def _servers(command: tuple[str, ...]) -> str:
    return "--mcp-config=" + json.dumps(
        {"mcpServers": {"tauwatch": {"command": command[0], "args": command[1:]}}}
    )


def _instructions(plan: Plan, given: argparse.Namespace) -> str:
    theirs = given.append_system_prompt_file
    theirs = Path(plan.cwd, theirs).read_text("utf-8-sig") if theirs else given.append_system_prompt
    (path := plan.folder / "instructions.md").write_text(f"{plan.instructions}\n\n{theirs}".strip(), "utf-8")
    return f"--append-system-prompt-file={path}"


def _plugin(skills: Path) -> str:
    (manifest := skills.parent / ".claude-plugin").mkdir(exist_ok=True)
    (manifest / "plugin.json").write_text(json.dumps({"name": "library"}))
    return f"--plugin-dir={skills.parent}"


class ClaudeObserver(HookedObserver):
    marker = "❯"
    asking_tools = ("AskUserQuestion", "ExitPlanMode")
    retry_notice = re.compile(r"\S (.*[Rr]etrying in .*)")

    def hook(self, payload: bytes) -> None:
        if reading := claude_status.gauges_in(payload):
            self.tell(reading)
        else:
            super().hook(payload)

    @property
    def will_continue(self) -> bool:
        emulator = self.pane.emulator
        footer = (emulator.text(y) for y in range(emulator.cursor.y + 1, emulator.lines))
        return any(map(_WILL_CONTINUE.search, footer))

    async def retry_now(self) -> None:
        """If it is set not to go on by itself, it asks what to do. That dialog is in the way."""
        await asyncio.sleep(max(self.decision_delay, 0))
        if (form := self.read_form()) and claude_forms.WAIT in form.question.choices:
            await self.answer(form.question, Answer((claude_forms.WAIT,)))

    def last_error(self, transcript: str) -> RecordedError | None:
        return last_error(transcript)

    def read_dialog(self, emulator: Emulator) -> Dialog | None:
        return claude_dialog.read_dialog(emulator.display)

    def note_asking(self, event: Payload) -> None:
        if event.tool_name == "ExitPlanMode":
            self.memory["plan"] = event.text("plan")
        else:
            self.note_questions(event.tool_input)

    def read_form(self) -> Form | None:
        display = self.pane.emulator.display
        return claude_forms.read_form(display, self.questions, self.memory.get("plan"), self.cwd)

    def recogniser(self, event: Payload) -> Recognises | None:
        return claude_dialog.recogniser(event)

    def is_one_line(self, y: int) -> bool:
        emulator = self.pane.emulator
        return y + 1 >= emulator.lines or emulator.text(y + 1, 0, 1) == "─"


def _split(plan: Plan) -> tuple[argparse.Namespace, list[str]]:
    """The user's arguments that ours must be merged with, and their other ones."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--settings")
    parser.add_argument("--append-system-prompt", default="")
    parser.add_argument("--append-system-prompt-file")
    if not plan.is_first:  # these chose the first conversation; tauwatch chooses the later ones
        parser.add_argument("--resume", "-r", "--session-id", nargs="?")
        parser.add_argument("--continue", "-c", "--fork-session", action="store_true")
    try:
        return parser.parse_known_args(plan.args)
    except argparse.ArgumentError as error:
        raise Failure("bad_usage", f"Claude Code's {error}.") from None


def _read_settings(given: str, cwd: str) -> dict[str, Any]:
    try:
        if not given.lstrip().startswith("{"):
            with open(os.path.join(cwd, given), encoding="utf-8-sig") as file:
                return dict(json.load(file))
        return dict(json.loads(given))
    except (OSError, ValueError, TypeError) as error:
        raise Failure("bad_input", f"Cannot read Claude Code's --settings: {error}.") from None


class Claude(Assistant):
    name = "claude"
    observer = ClaudeObserver
    records = RECORDS
    headless = ClaudeHeadless
    takes_skills = True
    config_variable = "CLAUDE_CONFIG_DIR"
    config_default = ".claude"
    credentials = r"ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+)|AWS_PROFILE"

    def prompt(self, text: str, as_command: bool) -> str:
        text = CONTROL.sub("", text)  # it would remove them itself, and then wait for a second Enter
        # It would try to attach the picture, and miss the Enter meanwhile. It drops a zero-width space.
        return _PICTURE.sub("\\g<0>\u200b", super().prompt(text, as_command))

    def without_attachments(self, prompt: str, directory: str) -> str:
        return without_attachments(prompt, directory)

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        first, second = (_WRAPPER.sub("", _LOOKALIKE.sub("<", text)) for text in (typed, reported))
        return super().is_same_prompt(first, second)

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        # Only the last --settings counts, so the user's and ours go in one file.
        given, others = _split(plan)
        settings = _read_settings(given.settings, plan.cwd) if given.settings else {}
        # Its agent view moves conversations into one shared daemon, where all would pass for the first agent.
        settings["disableAgentView"] = True
        ours = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": HOOK_TIMEOUT}]}
        hooks = settings.setdefault("hooks", {})
        for event in EVENTS:
            hooks.setdefault(event, []).append(ours)
        allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
        allowed += [f"Read(/{plan.long_messages}/**)", *(f"mcp__tauwatch__{tool}" for tool in UNASKED_TOOLS)]
        allowed += [f"Read(/{plan.skills}/**)"] if plan.skills else []
        settings["statusLine"] = claude_status.status_line(settings, plan)
        path = plan.folder / "settings.json"
        path.write_text(json.dumps(settings))
        return [
            *(f"--add-dir={directory}" for directory in plan.add_dirs),
            _servers(MCP_COMMAND),
            _instructions(plan, given),
            *([_plugin(plan.skills)] if plan.skills else ()),
            *("--settings", str(path)),
            *(("--model", plan.model) if plan.model else ()),
            *(("--resume", plan.conversation_id) if plan.conversation_id else ()),
            *others,
        ]

    async def headless_launch(self, program: str, plan: Plan) -> tuple[list[str], dict[str, str]]:
        given, others = _split(plan)
        return [
            *FLAGS,
            _servers(RUN_MCP_COMMAND),
            _instructions(plan, given),
            *(f"--allowedTools=mcp__tauwatch__{tool}" for tool in RUN_TOOLS),
            *([f"--settings={given.settings}"] if given.settings else ()),
            *([f"--model={plan.model}"] if plan.model else ()),
            *others,
        ], {}
