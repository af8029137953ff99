"""A run's process, from its start until none of it is left."""

import asyncio
import contextlib
import json
from asyncio.subprocess import PIPE, Process
from typing import Any

from msgspec import Struct

from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.runs import RunState
from tauwatch.runtime.core.child_process import tail
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Cause
from tauwatch.runtime.providers.headless import (
    Headless,
    Json,
    PermissionRequested,
    Step,
    TextReceived,
    ToolBegan,
    ToolFinished,
    TurnOver,
)
from tauwatch.runtime.runs.run import Run
from tauwatch.runtime.services import Services

_TIME_TO_LEAVE = 10  # seconds, after the run has ended
_LONGEST_TEXT = 4000
_LONGEST_LINE = 64 * 1024 * 1024


class RunCommand(Struct, frozen=True):
    """What to start for a run, and how to talk to it."""

    provider: Provider
    argv: list[str]
    environment: dict[str, str]
    headless: Headless | None
    timeout: float


def _brief(value: object) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text[:_LONGEST_TEXT].encode(errors="replace").decode()


class RunProcess:
    """Starts a run's program, turns its output into the run's events, and ends it."""

    def __init__(self, run: Run, command: RunCommand, services: Services, inbox: Inbox) -> None:
        self._run = run
        self._command = command
        self._services = services
        self._inbox = inbox
        self._tools: dict[str, str] = {}  # the calls under way
        self._process: Process | None = None

    async def supervise(self) -> None:
        run = self._run
        tasks = self._services.tasks
        cause = "tauwatch hit a bug."
        work = tasks.start_for_caller(self._work())
        ended = tasks.start(self._services.bus.until(lambda: not run.is_running, None, ""))
        try:
            await asyncio.wait(
                [work, ended], timeout=self._command.timeout, return_when=asyncio.FIRST_COMPLETED
            )
            if run.view.state is RunState.COMPLETED:
                await asyncio.wait([work], timeout=_TIME_TO_LEAVE)
            if not work.done():
                cause = f"It timed out after {self._command.timeout:g}s."
            elif not work.exception():
                cause = work.result()
            await run.stop(RunState.FAILED, cause)
            self._command.provider.after_run(run.folder.private)
        finally:
            work.cancel()
            ended.cancel()

    async def _work(self) -> str:
        """Run the program, and return why the run has failed, should it not have ended by then."""
        run = self._run
        command = self._command
        try:
            with (
                open(run.folder.log, "ab") as output,
                open(run.folder.workspace / "input/prompt.md") as prompt,
            ):
                async with run.deciding:
                    if not run.is_running:
                        return ""
                    self._process = process = await asyncio.create_subprocess_exec(
                        *command.argv,
                        cwd=run.folder.workspace, env=command.environment, start_new_session=True,
                        stdin=PIPE if command.headless else prompt,
                        stdout=PIPE if command.headless else output,
                        stderr=output, limit=_LONGEST_LINE,
                    )  # fmt: skip
                    run.pid = process.pid
        except OSError as error:
            return f"Its program could not be started: {error}."
        if command.headless and (over := await self._exchange_messages(process, command.headless)):
            if not over.error:
                return "Its turn ended without `finish`."
            words = _brief(over.error)
            is_limit = classify(words).cause is Cause.LIMIT
            return f"Its turn failed{' at a usage limit' * is_limit}: {words}"
        status = await process.wait()
        with open(run.folder.log, "rb") as output:
            return f"It exited with status {status} without `finish`.\n{tail(output)}".strip()

    def _send(self, message: Json) -> None:
        assert self._process and self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _exchange_messages(self, process: Process, headless: Headless) -> TurnOver | None:
        assert process.stdin and process.stdout
        self._send(headless.opening())
        with contextlib.closing(process.stdin):
            async for line in process.stdout:
                message: Any = None
                with contextlib.suppress(ValueError):  # a CLI may print other things too
                    message = json.loads(line)
                for step in headless.handle(message) if isinstance(message, dict) else ():
                    if isinstance(step, TurnOver):
                        return step
                    self._take(step)
        return None

    def _take(self, step: Step) -> None:
        match step:
            case dict():
                self._send(step)
            case TextReceived(text):
                self._run.emit("assistant_message", {"text": _brief(text)})
            case ToolBegan(call_id, tool, given):
                self._tools[call_id] = tool = _brief(tool)
                self._run.emit(
                    "tool_call_requested", {"call_id": call_id, "tool": tool, "input": _brief(given)}
                )
            case ToolFinished(call_id, is_error, output) if call_id in self._tools:
                data = {
                    "call_id": call_id,
                    "tool": self._tools.pop(call_id),
                    "is_error": is_error,
                    "output": _brief(output),
                }
                self._run.emit("tool_call_completed", data)
            case PermissionRequested():
                self._services.tasks.start(self._ask(step))

    async def _ask(self, asks: PermissionRequested) -> None:
        run = self._run
        inbox = self._inbox
        choice = None
        if run.is_running:
            item = inbox.post(
                *("", new_id(f"{run.id} asks"), ItemKind.ACTION_NEEDED),
                *(f"{run.title} {asks.request.summary}", asks.request.detail, "run"),
                choices=("allow", "deny"),
                permission=asks.request,
            )
            run.emit("approval_requested", {"item_id": item.id, "title": item.title})
            choice = (await inbox.until_closed(item)).choice
            run.emit("approval_decided", {"item_id": item.id, "choice": choice or "deny"})
        self._send(asks.answer(choice == "allow" and run.is_running))
