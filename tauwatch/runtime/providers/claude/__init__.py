"""The provider for Claude Code."""

import re
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.assistant import PICTURE, Assistant, xdg_folder
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.claude import launching
from tauwatch.runtime.providers.claude.archive import ClaudeArchive
from tauwatch.runtime.providers.claude.headless import ClaudeHeadless
from tauwatch.runtime.providers.claude.observer import ClaudeObserver
from tauwatch.runtime.providers.claude.transcript import RECORDS
from tauwatch.runtime.providers.invisibles import CONTROL
from tauwatch.runtime.providers.mentions import without_attachments

_PICTURE = re.compile(rf"{PICTURE}(?=['\"]?\s)", re.IGNORECASE)
_WRAPPER = re.compile(r'</?pasted_content id="\w+">')  # around a long paste
_LOOKALIKE = re.compile(r"<\\+(?=/?pasted_content)", re.IGNORECASE)  # as it escapes one in the text


class Claude(Assistant):
    name = "claude"
    observer = ClaudeObserver
    archive = ClaudeArchive
    records = RECORDS
    headless = ClaudeHeadless
    run_transcript = "projects/*/{id}.jsonl"
    takes_skills = True
    reads_late_results = True
    config_variable = "CLAUDE_CONFIG_DIR"
    config_default = ".claude"
    credentials = r"ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+)|AWS_PROFILE"
    permission_modes: ClassVar = {
        "ask": ("--permission-mode", "manual"),
        "edit": ("--permission-mode", "acceptEdits"),
        "all": ("--permission-mode", "bypassPermissions"),
    }

    def prompt(self, text: str, as_command: bool) -> str:
        text = CONTROL.sub("", text)  # it would remove them itself, and then wait for a second Enter
        # It would try to attach the picture, and miss the Enter meanwhile. It drops a zero-width space.
        return _PICTURE.sub("\\g<0>\u200b", super().prompt(text, as_command))

    def mention(self, path: Path) -> str:
        return f'@"{path}"'

    def without_attachments(self, prompt: str, directory: str) -> str:
        return without_attachments(prompt, directory)

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        first, second = (_WRAPPER.sub("", _LOOKALIKE.sub("<", text)) for text in (typed, reported))
        return super().is_same_prompt(first, second)

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return {"CLAUDE_CODE_DISABLE_AGENT_VIEW": "1"}  # also where no settings of ours can be passed

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return await launching.interactive(program, plan)

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        settings = Path(plan.environment.get("HOME", ""), ".claude.json")  # or that is in the folder too
        beside = [] if plan.environment.get(self.config_variable) else [settings]
        cache = xdg_folder(plan.environment, "CACHE") / "claude-cli-nodejs"
        return [*super().state_paths(plan), *beside, cache]

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return await launching.headless(program, plan), {}


PROVIDER = Claude()
