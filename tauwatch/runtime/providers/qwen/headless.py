"""Drives a run through Qwen Code's side of the Agent Client Protocol."""

from collections.abc import Iterator

from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.assistant import RUN_TOOLS
from tauwatch.runtime.providers.headless import Json, Step

_OURS = {f"mcp__tauwatch__{tool}": f"tauwatch_{tool}" for tool in RUN_TOOLS}  # as `Acp` knows them


class QwenHeadless(Acp):
    """Names each call by its tool, since the title that Qwen Code gives it holds its arguments."""

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {"params": {"update": {"_meta": {"toolName": tool}} as call}} | {
                "params": {"toolCall": {"_meta": {"toolName": tool}} as call}
            }:
                call["title"] = _OURS.get(tool, tool)
        return super().handle(message)
