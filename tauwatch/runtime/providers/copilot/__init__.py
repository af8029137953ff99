"""The provider for GitHub Copilot CLI."""

import re
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.assistant import PICTURE, Assistant, is_picture, xdg_folder
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.copilot import launching
from tauwatch.runtime.providers.copilot.archive import CopilotArchive
from tauwatch.runtime.providers.copilot.headless import CopilotHeadless
from tauwatch.runtime.providers.copilot.mentions import without_attachments
from tauwatch.runtime.providers.copilot.observer import NOT_AS_TYPED, CopilotObserver
from tauwatch.runtime.providers.copilot.transcript import RECORDS

_PICTURE_ALONE = re.compile(rf"""(?:['"~.].*|(?:\\ |\S)*){PICTURE}['"]?""", re.IGNORECASE)


class Copilot(Assistant):
    name = "copilot"
    observer = CopilotObserver
    archive = CopilotArchive
    records = RECORDS
    headless = CopilotHeadless
    run_transcript = "session-state/{id}/events.jsonl"
    takes_skills = True
    config_variable = "COPILOT_HOME"
    config_default = ".copilot"
    credentials = (
        r"(COPILOT_GITHUB|GH|GITHUB)_TOKEN|(COPILOT_)?GH_HOST"
        r"|COPILOT_PROVIDER_(BASE_URL|API_KEY|API_KEY_COMMAND|BEARER_TOKEN)"
    )
    interrupt_keys = (b"\x03",)  # two Escapes may put the prompt back in its box instead
    permission_modes: ClassVar = {"edit": ("--allow-tool=write",), "all": ("--allow-all",)}

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command)
        # The path of a picture, on its own, would become an attachment.
        is_misread = _PICTURE_ALONE.fullmatch(prompt.strip()) or prompt.lstrip().startswith(NOT_AS_TYPED)
        opens_a_shell = prompt.strip() == "$"
        return f"Task: {prompt}" if (is_misread or opens_a_shell) and not as_command else prompt

    def mention(self, path: Path) -> str | None:
        is_one_word = not re.search(r"\s", str(path))
        return f"@{path}" if is_picture(path) and is_one_word else super().mention(path)

    def without_attachments(self, prompt: str, directory: str) -> str:
        return without_attachments(prompt, directory)

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return launching.variables(plan)

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return await launching.interactive(program, plan)

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        cache = (
            plan.environment.get("COPILOT_CACHE_HOME") or xdg_folder(plan.environment, "CACHE") / "copilot"
        )
        return [*super().state_paths(plan), Path(cache)]

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return launching.headless(plan), self.variables(plan)


PROVIDER = Copilot()
