"""Drives a run through Qwen Code's side of the Agent Client Protocol."""

from collections.abc import Iterator

from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.assistant import RUN_TOOLS
from tauwatch.runtime.providers.headless import Json, Step

_OURS = {f"mcp__tauwatch__{tool}": f"tauwatch_{tool}" for tool in RUN_TOOLS}  # as `Acp` knows them


class QwenHeadless(Acp):
    """Names each call by its tool, since its title holds its arguments, and words a limit as one."""

    def handle(self, message: Json) -> Iterator[Step]:
        match message:
            case {"error": {"code": 429} as error}:
                # It withholds the provider's words. It has retried anything short of a used-up quota.
                error["message"] = "Its model provider refused it for a rate or usage limit (429)."
            case {"params": {"update": {"_meta": {"toolName": tool}} as call}} | {
                "params": {"toolCall": {"_meta": {"toolName": tool}} as call}
            }:
                call["title"] = _OURS.get(tool, tool)
        return super().handle(message)
