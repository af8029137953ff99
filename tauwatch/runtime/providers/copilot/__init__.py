"""The provider for GitHub Copilot CLI."""

from typing import ClassVar

from tauwatch.runtime.providers.assistant import Assistant
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.copilot import launching
from tauwatch.runtime.providers.copilot.archive import CopilotArchive
from tauwatch.runtime.providers.copilot.headless import CopilotHeadless
from tauwatch.runtime.providers.copilot.observer import CopilotObserver
from tauwatch.runtime.providers.copilot.transcript import RECORDS


class Copilot(Assistant):
    name = "copilot"
    observer = CopilotObserver
    archive = CopilotArchive
    records = RECORDS
    headless = CopilotHeadless
    takes_skills = True
    config_variable = "COPILOT_HOME"
    config_default = ".copilot"
    credentials = (
        r"(COPILOT_GITHUB|GH|GITHUB)_TOKEN|(COPILOT_)?GH_HOST"
        r"|COPILOT_PROVIDER_(BASE_URL|API_KEY|API_KEY_COMMAND|BEARER_TOKEN)"
    )
    interrupt_keys = (b"\x03",)  # two Escapes may put the prompt back in its box instead
    permission_modes: ClassVar = {"edit": ("--allow-tool=write",), "all": ("--allow-all",)}

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return launching.variables(plan)

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return await launching.interactive(program, plan)

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return launching.headless(plan), self.variables(plan)


PROVIDER = Copilot()
