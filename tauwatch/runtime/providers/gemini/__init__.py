"""The provider for Gemini CLI."""

import re
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.assistant import Assistant
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.gemini import launching, mentions
from tauwatch.runtime.providers.gemini.archive import GeminiArchive
from tauwatch.runtime.providers.gemini.home import Home
from tauwatch.runtime.providers.gemini.observer import GeminiObserver
from tauwatch.runtime.providers.gemini.transcript import RECORDS

_PATH = re.compile(r"""\s*['"\\]*[/.]""")


class Gemini(Assistant):
    name = "gemini"
    observer = GeminiObserver
    archive = GeminiArchive
    records = RECORDS
    headless = Acp
    run_transcript = ".gemini/tmp/*/chats/*-{id:.8}.jsonl"
    takes_skills = True
    config_variable = "GEMINI_CLI_HOME"
    config_default = ""
    credentials = r"GEMINI_API_KEY|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_PROJECT|\w+_BASE_URL)"
    permission_modes: ClassVar = {
        "ask": ("--approval-mode=default",),
        "edit": ("--approval-mode=auto_edit",),
        "all": ("--approval-mode=yolo",),
    }

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command).rstrip()
        if _PATH.match(prompt) and not as_command:
            prompt = f"Task: {prompt}"  # or a path on its own would become an attachment
        return prompt + "\n"  # on a line of its own, Enter picks no completion

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        return super().is_same_prompt(mentions.plain(typed), mentions.plain(reported))

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        home = Home(plan.folder)
        # It refuses to start if it seems to run in another Gemini's shell.
        nested = plan.environment.keys() & {"GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NESTED_SESSION"}
        return {
            "GEMINI_CLI_HOME": str(home.path),
            "GEMINI_CLI_TRUSTED_FOLDERS_PATH": str(home.trust.path),
            **dict.fromkeys(nested, ""),
        }

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        return [self._own_folder(plan) / ".gemini"]

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return launching.headless(plan), self.variables(plan)

    def after_run(self, folder: Path) -> None:
        Home(folder).sync()

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return launching.interactive(plan)


PROVIDER = Gemini()
