"""Words questions, plans and trust dialogs as a person should see them, whichever CLI asks."""

from collections.abc import Sequence

import msgspec

from tauwatch.common.texts import heading_of, one_line
from tauwatch.runtime.providers.evidence import QuestionAsked, Topic

APPROVE = "approve"
REVISE = "revise"
YES = "yes"
NO = "no"
_LONGEST_PLAN = 200_000
NO_COMMENT = "The plan is not approved. Revise it."


class Option(msgspec.Struct, frozen=True):
    label: str
    description: str = ""


class Question(msgspec.Struct, frozen=True, rename="camel"):
    """One question, in the form that the tools of all the CLIs take."""

    question: str
    options: tuple[Option, ...] = ()
    multi_select: bool = False
    type: str = "choice"

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of its options, on one line each, and no two alike."""
        if self.type == "yesno":
            return "Yes", "No"
        labels = [one_line(each.label) for each in self.options] if self.type == "choice" else []
        return tuple(
            label if label and labels.count(label) == 1 else f"{label} ({number})".lstrip()
            for number, label in enumerate(labels, start=1)
        )

    def asked(self, takes_text: bool = True, key: str = "") -> QuestionAsked:
        meanings = [f"{each.label}: {each.description}" for each in self.options if each.description]
        body = "\n\n".join(filter(None, (self.question, "\n".join(meanings))))
        return QuestionAsked(
            Topic.QUESTION, self.question, body, self.labels, self.multi_select, takes_text, key=key
        )


def questions_in(tool_input: object) -> list[Question]:
    """The questions of a tool call. There are none in a call that the CLI is going to refuse."""
    try:
        return msgspec.convert(tool_input["questions"], list[Question])  # type: ignore[index]
    except (msgspec.ValidationError, LookupError, TypeError):
        return []


def read_plan(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LONGEST_PLAN)
    except (OSError, ValueError):
        return "Its terminal shows the plan."


def plan(text: str, wider: Sequence[str] = (), key: str = "") -> QuestionAsked:
    """The question whether a plan is approved.

    `wider` are the CLI's own choices that approve and do more, such as to stop asking about edits.
    """
    heading = heading_of(text)
    title = f"has a plan: {heading}" if heading else "has a plan"
    return QuestionAsked(Topic.PLAN, title, text, (APPROVE, REVISE, *wider), takes_text=True, key=key)


def trust(folder: str, lines: str) -> QuestionAsked:
    return QuestionAsked(Topic.TRUST, f"asks whether you trust {folder}", f"{folder}\n\n{lines}", (YES, NO))
