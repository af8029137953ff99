"""The dialog that OpenCode's interface shows, as its plugin reports it."""

import os
import re
from typing import Any

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.evidence import Answer, PermissionAsked, QuestionAsked, ShellTerms, Topic
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.shell_terms import IN_BACKGROUND, shell_terms

_PLAN = re.compile(r"Plan at (.+?) is complete\. Would you like to switch to the build agent")


class ReportedQuestion(question_text.Question, frozen=True):
    custom: bool = True  # it takes a typed answer


class ReportedDialog(msgspec.Struct, frozen=True):
    """A request for permission, some questions, or else the need to sign in."""

    permission: str | None = None
    subject: Any = None
    id: str = ""
    directory: str | None = None
    shell: dict[str, Any] | None = None  # the arguments of a shell command's call
    question: str | None = None  # all that the plugin of an earlier release tells
    questions: tuple[ReportedQuestion, ...] = ()

    @property
    def _terms(self) -> ShellTerms | None:
        """OpenCode has no sandbox to leave."""
        if self.shell is None or self.subject != {"command": self.shell.get("command")}:
            return None
        ignored = ("command", "workdir", "description", "timeout")
        switches = {"background": IN_BACKGROUND} if self.permission == "shell" else None  # version 2's tool
        return shell_terms(self.shell, ignored=ignored, switches=switches)

    @property
    def request(self) -> PermissionAsked:
        if self.permission:
            request = permission_request(self.permission, self.subject, self.directory, self._terms)
            return replace(request, key=self.id)
        if self.question is not None:
            return PermissionAsked(f"has a question: {self.question}", self.question)
        return PermissionAsked("needs you to sign in", "No model provider is connected. Use /connect.")

    def asked(self, index: int, cwd: str) -> QuestionAsked:
        question = self.questions[index]
        key = f"{self.id} {index}"
        if (plan := _PLAN.match(question.question)) and not question.custom:
            text = question_text.read_plan(os.path.join(self.directory or cwd, plan[1]))
            return replace(question_text.plan(text, key=key), sends_text=True)
        return question.asked(question.custom, key)

    def labels(self, index: int, asked: QuestionAsked, answer: Answer) -> list[str]:
        """The answer as OpenCode takes it."""
        if asked.topic is Topic.PLAN:
            return ["Yes" if answer.choices == (question_text.APPROVE,) else "No"]
        options = self.questions[index].options
        chosen = [options[asked.choices.index(each)].label for each in answer.choices]
        return [*chosen, answer.text] if answer.text else chosen
