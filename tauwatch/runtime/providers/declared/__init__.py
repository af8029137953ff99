"""The provider for a program whose file declares more than patterns: its reports, events or launch files."""

import asyncio
import os
from collections.abc import Mapping

from tauwatch.config.definition import Definition
from tauwatch.config.placeholders import filled, names_in
from tauwatch.runtime.providers.base import ALWAYS_PASTED, LaunchPlan, Receipt
from tauwatch.runtime.providers.declared import launching
from tauwatch.runtime.providers.declared.events import comparable
from tauwatch.runtime.providers.declared.observer import DeclaredObserver
from tauwatch.runtime.providers.patterned import Patterned


class Declared(Patterned):
    """The provider that one such `Definition` describes."""

    def __init__(self, name: str, definition: Definition) -> None:
        super().__init__(name, definition)
        if definition.reports:
            self.observer = lambda context: DeclaredObserver(context, definition)
            self.receipt = Receipt.SAME_PROMPT if definition.has_event("prompt") else Receipt.WORKING
        if definition.assistant and definition.has_event("prompt"):
            self.is_assistant = True
            self.longest_paste = ALWAYS_PASTED

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        home = self.definition.home
        return os.path.realpath(launching.users_folder(home, environment)) if home else None

    def can_fork(self, *, elsewhere: bool) -> bool:
        return False

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        return comparable(typed) == comparable(reported)

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        definition = self.definition
        await asyncio.to_thread(launching.provide_files, definition, plan)
        is_by_id = any("conversation" in names_in(word) for word in definition.resume_args)
        resumes = plan.conversation_id is not None if is_by_id else plan.resumes
        words = (*definition.args, *(definition.resume_args if resumes else ()))
        return [*(filled(word, launching.values(plan)) for word in words), *plan.args]

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return super().variables(plan) | launching.variables(self.definition, plan)
