"""The provider for Codex."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.assistant import PICTURE, Assistant, is_picture
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.codex import launching
from tauwatch.runtime.providers.codex.archive import CodexArchive
from tauwatch.runtime.providers.codex.files import home_of
from tauwatch.runtime.providers.codex.headless import CodexHeadless
from tauwatch.runtime.providers.codex.observer import CodexObserver
from tauwatch.runtime.providers.codex.skills import with_skills
from tauwatch.runtime.providers.codex.transcript import RECORDS


class Codex(Assistant):
    name = "codex"
    observer = CodexObserver
    archive = CodexArchive
    records = RECORDS
    headless = CodexHeadless
    run_transcript = "sessions/*/*/*/rollout-*-{id}.jsonl"
    takes_skills = True
    config_variable = "CODEX_HOME"
    config_default = ".codex"
    credentials = r"\w+_API_KEY|OPENAI_BASE_URL|CODEX_ACCESS_TOKEN"  # a model provider names its own key
    permission_modes: ClassVar = {
        "ask": ("--sandbox", "read-only", "--ask-for-approval", "on-request"),
        "edit": ("--sandbox", "workspace-write", "--ask-for-approval", "on-request"),
        "all": ("--dangerously-bypass-approvals-and-sandbox",),
    }

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        chosen = re.findall(r"(?:--profile[= ]|(?<!\S)-p |model_provider=)(\S+)", " ".join(args))
        return super().account(environment, model, args), chosen

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return {"TAUWATCH_INSTRUCTIONS": with_skills(plan)}

    def mention(self, path: Path) -> str | None:
        return None if is_picture(path) else super().mention(path)

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command)
        names_picture = re.fullmatch(rf".*{PICTURE}['\"]?", prompt.strip(), re.IGNORECASE)
        is_one_word = re.fullmatch(r"""['"].*|(?:\\ |\S)+""", prompt.strip())  # as a shell would read it
        # A path on its own would become an attachment.
        return f"Task: {prompt}" if names_picture and is_one_word and not as_command else prompt

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return await launching.interactive(program, plan)

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        return [home_of(plan.environment), home_of(plan.environment, "CODEX_SQLITE_HOME")]

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return launching.headless(plan), {}


PROVIDER = Codex()
