"""The provider for Qwen Code."""

import re
from pathlib import Path
from typing import ClassVar

from tauwatch.runtime.providers.assistant import PICTURE, Assistant, is_picture
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.qwen import launching, mentions
from tauwatch.runtime.providers.qwen.archive import QwenArchive
from tauwatch.runtime.providers.qwen.files import Files
from tauwatch.runtime.providers.qwen.headless import QwenHeadless
from tauwatch.runtime.providers.qwen.observer import QwenObserver
from tauwatch.runtime.providers.qwen.transcript import RECORDS, as_typed

_PICTURE_ENDS_LINE = re.compile(rf"""{PICTURE}['"]?\s*$""", re.IGNORECASE)
_OF_A_MENTION = re.compile(r"[@\\']")  # it makes mentions of a paste that holds only the paths of files
_SIDE_QUESTION = re.compile(r"\s*\?btw\s")


class Qwen(Assistant):
    name = "qwen"
    observer = QwenObserver
    archive = QwenArchive
    records = RECORDS
    headless = QwenHeadless
    run_transcript = "*/chats/{id}.jsonl"
    takes_skills = True
    asks_by_default = False  # a model decides which calls need a person
    config_variable = "QWEN_HOME"
    config_default = ".qwen"
    credentials = r"(OPENAI|ANTHROPIC|GEMINI|GOOGLE|DASHSCOPE|BAILIAN|QWEN)(_\w+)?_(API_KEY|BASE_URL)\w*"
    permission_modes: ClassVar = {
        "ask": ("--approval-mode=default",),
        "edit": ("--approval-mode=auto-edit",),
        "all": ("--approval-mode=yolo",),
    }

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command)
        if as_command:
            return prompt.rstrip() + "\n"  # on a line of its own, Enter picks no completion
        # If every line could be the path of a picture, it would attach those and drop the text.
        if all(map(_PICTURE_ENDS_LINE.search, filter(str.strip, prompt.split("\n")))):
            prompt = f"Task:\n{prompt}"
        return mentions.kept_whole(f"Task: {prompt}" if _SIDE_QUESTION.match(prompt) else prompt)

    def mention(self, path: Path) -> str | None:
        return f"@{path}" if is_picture(path) and mentions.can_name(path) else super().mention(path)

    def without_attachments(self, prompt: str, directory: str) -> str:
        return mentions.without_attachments(prompt, directory)

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        first, second = (_OF_A_MENTION.sub("", as_typed(text)) for text in (typed, reported))
        return super().is_same_prompt(first, second)

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return launching.variables(plan)

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return await launching.interactive(plan)

    def run_records(self, plan: LaunchPlan) -> Path:
        return Path(plan.cwd, Files(plan.environment).projects)

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        return [*super().state_paths(plan), self.run_records(plan).parent]

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        return launching.headless(plan), self.variables(plan)


PROVIDER = Qwen()
