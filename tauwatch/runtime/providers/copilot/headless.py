"""Drives a run through Copilot CLI's side of the Agent Client Protocol."""

from collections.abc import Iterator

from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.assistant import RUN_TOOLS
from tauwatch.runtime.providers.headless import Json, Step, TurnOver

_ERROR = "Error: "
_OURS = {f"tauwatch-{tool}": f"tauwatch_{tool}" for tool in RUN_TOOLS}  # as `Acp` knows them


class CopilotHeadless(Acp):
    """Adds the cause of a failed turn, which it sends as if it were the last words of the model."""

    _last_words = ""

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {"params": {"update": {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}}}:
                self._last_words = text
            case {"params": {"update": {"sessionUpdate": "tool_call"} as call}}:
                self._last_words = ""
                call["title"] = _OURS.get(call.get("title"), call.get("title"))
                if call.get("status") == "pending":
                    call["status"] = "in_progress"  # it has its input already, and tells of no start
        for step in super().handle(message):
            has_failed = step == TurnOver() and self._last_words.startswith(_ERROR)
            yield TurnOver(self._last_words.removeprefix(_ERROR)) if has_failed else step
