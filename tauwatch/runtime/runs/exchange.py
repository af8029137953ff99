"""The messages between tauwatch and a run's agent CLI, and the events that they cause.

A session that adopts a run reads its output again from the start, which puts the protocol back in its state.
Events up to the stored offset are left out, and the holder drops the messages that it has already had.
"""

import contextlib
import json
from typing import Any

from tauwatch.common.texts import well_formed_json
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.inbox.inbox import Inbox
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

_LONGEST_TEXT = 4000


def brief(value: object) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text[:_LONGEST_TEXT].encode(errors="replace").decode()


def _key_of(message: Json) -> str:
    """What tells a message from the run's others, even if a later release words it differently."""
    return f"{message.get('method') or message.get('type')} {message.get('id')}"


class Exchange:
    """Drives one run's CLI through its turn."""

    def __init__(self, run: Run, headless: Headless, services: Services, inbox: Inbox) -> None:
        self._run = run
        self.headless = headless
        self._services = services
        self._inbox = inbox
        self._tools: dict[str, str] = {}  # the calls under way
        self._offset = 0
        self._is_replaying = False
        self.over: TurnOver | None = None
        self._send(headless.opening())

    async def read_on(self) -> None:
        """Act on the whole lines that the CLI has written since the last call."""
        with open(self._run.process.output, "rb") as output:
            output.seek(self._offset)
            async for line in in_slices(output, self._services.pacing):
                if self.over or not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                self._is_replaying = self._offset <= self._run.record.output_read
                if not self._is_replaying:
                    self._run.note(output_read=self._offset)
                message: Any = None
                with contextlib.suppress(ValueError):  # a CLI may print other things too
                    message = json.loads(well_formed_json(line))
                for step in self.headless.handle(message) if isinstance(message, dict) else ():
                    self._take(step)

    def _send(self, message: Json, key: str | None = None) -> None:
        self._run.process.send(key or _key_of(message), json.dumps(message) + "\n")

    def _emit(self, kind: str, **data: object) -> None:
        if not self._is_replaying:
            self._run.emit(kind, data)

    def _take(self, step: Step) -> None:
        match step:
            case dict():
                self._send(step)
            case TextReceived(text):
                self._emit("assistant_message", text=brief(text))
            case ToolBegan(call_id, tool, given):
                self._tools[call_id] = tool = brief(tool)
                self._emit("tool_call_requested", call_id=call_id, tool=tool, input=brief(given))
            case ToolFinished(call_id, is_error, output) if call_id in self._tools:
                tool = self._tools.pop(call_id)
                self._emit(
                    "tool_call_completed", call_id=call_id, tool=tool, is_error=is_error, output=brief(output)
                )
            case PermissionRequested():
                self._ask(step)
            case TurnOver():
                self.over = step
                self._run.process.send("", None)

    def _ask(self, asks: PermissionRequested) -> None:
        run = self._run
        item_id = f"i.{digest(run.id, self._offset)[:10]}"
        if run.is_running and not self._is_replaying:
            item = self._inbox.post(
                *("", f"{run.id} asks {item_id}", ItemKind.ACTION_NEEDED),
                *(f"{run.title} {asks.request.summary}", asks.request.detail, "run"),
                id=item_id,
                choices=("allow", "deny"),
                permission=asks.request,
            )
            run.note(asking=(*run.record.asking, item_id))
            self._emit("approval_requested", item_id=item_id, title=item.title)
        self._services.tasks.start(self._answer(asks, item_id))

    async def _answer(self, asks: PermissionRequested, item_id: str) -> None:
        run = self._run
        item = await self._inbox.stored(item_id)
        choice = (await self._inbox.until_closed(item)).choice if item else None
        if item_id in run.record.asking:
            run.note(asking=tuple(each for each in run.record.asking if each != item_id))
            run.emit("approval_decided", {"item_id": item_id, "choice": choice or "deny"})
        self._send(asks.answer(choice == "allow" and run.is_running), item_id)
