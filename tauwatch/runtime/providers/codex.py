"""Codex."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Mapping
from functools import partial

from tauwatch import __version__
from tauwatch.protocol.errors import Failure
from tauwatch.runtime.providers import codex_dialog, codex_forms
from tauwatch.runtime.providers.assistant import (
    HOOK_COMMAND,
    HOOK_TIMEOUT,
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
    Assistant,
)
from tauwatch.runtime.providers.base import Plan, Scene
from tauwatch.runtime.providers.codex_headless import CodexHeadless
from tauwatch.runtime.providers.dialog_text import Dialog, Recognises
from tauwatch.runtime.providers.evidence import Activity, Composer, ConversationChanged, TurnError
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.hooked import EVENTS, PICTURE, HookedObserver, Payload, has_typed_text
from tauwatch.runtime.providers.records.base import RecordedError
from tauwatch.runtime.providers.records.codex import RECORDS, last_error, last_plan
from tauwatch.runtime.terminal.emulator import Emulator

# What a SessionStart hook prints is added to the user's own instructions. A setting would replace them.
_INSTRUCT = 'printf %s "$TAUWATCH_INSTRUCTIONS"'


def _hooks(event: str) -> str:
    handlers = ",".join(
        f'{{type="command",command={json.dumps(command, ensure_ascii=False)},timeout={HOOK_TIMEOUT}}}'
        for command in ((HOOK_COMMAND, _INSTRUCT) if event == "SessionStart" else (HOOK_COMMAND,))
    )
    return f"hooks.{event}=[{{hooks=[{handlers}]}}]"


_HOOK_FLAGS = [word for event in EVENTS for word in ("-c", _hooks(event))]
_THREAD = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{15,}")
_ANSWER_WITHIN = 30
_PLAN_DIALOG_WITHIN = 1.5


def _server(command: tuple[str, ...], unasked: tuple[str, ...]) -> tuple[str, str]:
    approvals = ",".join(f'{tool}={{approval_mode="approve"}}' for tool in unasked)
    return "-c", (
        f"mcp_servers.tauwatch={{command={json.dumps(command[0], ensure_ascii=False)},"
        f"args={json.dumps(command[1:])},"
        f"env_vars={json.dumps(MCP_VARIABLES)},tool_timeout_sec={MCP_TIMEOUT},tools={{{approvals}}}}}"
    )


class CodexObserver(HookedObserver):
    marker = "›"
    asking_tools = ("request_user_input", "request_user_input_async")
    retry_notice = re.compile(r"\S (.*[Rr]econnecting\b.* \d+/\d+|Reconnecting\.\.\. waiting for network)")

    def __init__(self, scene: Scene) -> None:
        self._thread = ""
        self._plan_may_come_until = 0.0
        super().__init__(scene)

    def output(self, data: bytes) -> None:
        # No hook follows /clear or /new, but the title, which we set to the thread's id, changes.
        if (found := _THREAD.match(self.pane.emulator.title)) and found[0] != self._thread:
            if self._thread:
                known = self.conversation_id
                self.tell(ConversationChanged(known if known and known.startswith(found[0]) else None))
            self._thread = found[0]
        super().output(data)

    def read(self) -> Composer:
        # Its menus mark their choice the same way, but hide the cursor.
        is_hidden = self.pane.emulator.cursor.hidden or time.monotonic() < self._plan_may_come_until
        return Composer.ABSENT if is_hidden else super().read()

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        """After a turn that proposes a plan, its prompt box shows for a moment before the dialog does."""
        if self.activity is Activity.WORKING and activity is Activity.DONE and self._is_in_plan_mode():
            self._plan_may_come_until = time.monotonic() + _PLAN_DIALOG_WITHIN
            self.later(_PLAN_DIALOG_WITHIN, lambda: self.output(b""))
        super().report(activity, detail, error)

    def _is_in_plan_mode(self) -> bool:
        emulator = self.pane.emulator
        return any("Plan mode" in emulator.text(y) for y in range(emulator.cursor.y, emulator.lines))

    def read_dialog(self, emulator: Emulator) -> Dialog | None:
        return codex_dialog.read_dialog(emulator.display)

    def last_error(self, transcript: str) -> RecordedError | None:
        return last_error(transcript)

    def note_asking(self, event: Payload) -> None:
        if event.tool_name == "request_user_input":
            self.note_questions(event.tool_input)
        elif event.hook_event_name == "PreToolUse":
            for question in codex_forms.open_questions(event.tool_input):
                self.tell(question)

    def read_form(self) -> Form | None:
        plan = partial(last_plan, self.memory.get("transcript", ""))
        return codex_forms.read_form(self.pane.emulator.display, self.questions, plan, self.cwd)

    def recogniser(self, event: Payload) -> Recognises | None:
        return codex_dialog.recogniser(event)

    def is_one_line(self, y: int) -> bool:
        emulator = self.pane.emulator
        return y + 1 >= emulator.lines or not has_typed_text(emulator, y + 1)


async def _hook_hashes(program: str, plan: Plan) -> dict[str, str]:
    """Ask Codex what it calls our hooks, so that this launch can trust these and no others."""
    requests = [
        {
            "id": 1,
            "method": "initialize",
            "params": {"clientInfo": {"name": "tauwatch", "version": __version__}},
        },
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [plan.cwd]}},
    ]
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        *(program, *_HOOK_FLAGS, "app-server"),
        stdin=pipe, stdout=pipe, stderr=pipe, cwd=plan.cwd, env=plan.environment, limit=2**24,
    )  # fmt: skip
    assert server.stdin and server.stdout and server.stderr
    complaints = asyncio.create_task(server.stderr.read())
    try:
        async with asyncio.timeout(_ANSWER_WITHIN):
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            async for line in server.stdout:
                if (answer := json.loads(line)).get("id") == 2:
                    hooks = answer["result"]["data"][0]["hooks"]
                    return {
                        hook["key"]: hook["currentHash"]
                        for hook in hooks
                        if hook.get("command") in (HOOK_COMMAND, _INSTRUCT)
                    }
            cause = (await complaints).decode(errors="replace").strip()[-400:] or "it ended without an answer"
    except (TimeoutError, ValueError, LookupError) as error:
        cause = f"no usable answer ({type(error).__name__})"
    finally:
        server.stdin.close()
        complaints.cancel()
        with contextlib.suppress(ProcessLookupError):
            server.terminate()
    raise Failure(
        "failed", f"Codex could not list its hooks: {cause}.", "Check that `codex` starts, and is current."
    )


class Codex(Assistant):
    name = "codex"
    observer = CodexObserver
    records = RECORDS
    headless = CodexHeadless
    config_variable = "CODEX_HOME"
    config_default = ".codex"
    credentials = r"\w+_API_KEY|OPENAI_BASE_URL|CODEX_ACCESS_TOKEN"  # a model provider names its own key

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        chosen = re.findall(r"(?:--profile[= ]|(?<!\S)-p |model_provider=)(\S+)", " ".join(args))
        return super().account(environment, model, args), chosen

    def variables(self, plan: Plan) -> dict[str, str]:
        return {"TAUWATCH_INSTRUCTIONS": plan.instructions}

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command)
        is_picture = re.fullmatch(rf".*{PICTURE}['\"]?", prompt.strip(), re.IGNORECASE)
        is_one_word = re.fullmatch(r"""['"].*|(?:\\ |\S)+""", prompt.strip())  # as a shell would read it
        # A path on its own would become an attachment.
        return f"Task: {prompt}" if is_picture and is_one_word and not as_command else prompt

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        hashes = await _hook_hashes(program, plan)
        trust = ",".join(
            f"{json.dumps(key)}={{trusted_hash={json.dumps(value)}}}" for key, value in hashes.items()
        )
        subcommand, others = [], list(plan.args)
        if others[:1] in (["resume"], ["fork"]):
            # They chose the first conversation; tauwatch chooses the later ones.
            length = 2 if others[1:] and (others[1] == "--last" or others[1][:1] != "-") else 1
            subcommand, others = others[:length] if plan.is_first else [], others[length:]
        if plan.conversation_id:
            subcommand = ["resume", plan.conversation_id]
        return [
            *subcommand,
            "--no-daemon",  # or a shared server would outlive the agent
            *_HOOK_FLAGS,
            *("-c", f"hooks.state={{{trust}}}"),
            *_server(MCP_COMMAND, UNASKED_TOOLS),
            *("-c", 'tui.terminal_title=["thread-id"]'),
            *(f"--add-dir={directory}" for directory in plan.add_dirs),
            *(("--model", plan.model) if plan.model else ()),
            *others,
        ]

    async def headless_launch(self, program: str, plan: Plan) -> tuple[list[str], dict[str, str]]:
        required = "-c", "mcp_servers.tauwatch.required=true"  # or the turn may start without the tools
        return [*_server(RUN_MCP_COMMAND, RUN_TOOLS), *required, "app-server", *plan.args], {}
