"""The provider for pi."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.assistant import Assistant
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.pi import launching
from tauwatch.runtime.providers.pi.archive import CONFIG_DEFAULT, CONFIG_VARIABLE, PiArchive
from tauwatch.runtime.providers.pi.headless import PiHeadless
from tauwatch.runtime.providers.pi.observer import PiObserver
from tauwatch.runtime.providers.pi.transcript import RECORDS

_TAB = " " * 4  # as its prompt box takes one


class Pi(Assistant):
    name = "pi"
    observer = PiObserver
    archive = PiArchive
    records = RECORDS
    headless = PiHeadless
    run_transcript = "*.jsonl"
    takes_skills = True
    asks_by_default = False
    config_variable = CONFIG_VARIABLE
    config_default = CONFIG_DEFAULT
    credentials = r"\w+_API_KEY|\w+_(OAUTH|AUTH)_TOKEN|AWS_PROFILE"
    permission_modes: ClassVar = {mode: (launching.MODE_OPTION, mode) for mode in launching.MODES}

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        """The account includes the provider of the model, since pi has credentials for each."""
        named = [model or "", *launching.GRAMMAR.values(args, "--model")][-1]
        chosen = launching.GRAMMAR.values(args, "--provider", "--api-key", "--agent-dir")
        return super().account(environment, model, args), named.rpartition("/")[0].partition("/")[0], chosen

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        return super().is_same_prompt(typed.replace("\t", _TAB), reported)

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return launching.arguments(plan)

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return launching.variables(plan)

    def run_records(self, plan: LaunchPlan) -> Path:
        return plan.folder / "sessions"

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        own = "--mode", "rpc", "--session-dir", str(self.run_records(plan)), *self.permission_modes["edit"]
        return [*own, *launching.arguments(plan)], launching.variables(plan, for_run=True)


PROVIDER = Pi()
