"""A dialog that an extension has opened in pi, and how the Inbox words it."""

import difflib
from typing import Any, Literal

import msgspec

from tauwatch.common.texts import one_line
from tauwatch.runtime.providers.evidence import Answer, PermissionAsked, QuestionAsked
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.question_text import Option, Question
from tauwatch.runtime.providers.shell_terms import shell_terms

ANSWERS = "answers"  # in the agent's folder; it takes a file for a dialog, named by its id
TOOL_PREFIX = "mcp__tauwatch__"


def _diff(edit: dict[str, str]) -> str:
    before = edit["oldText"].split("\n")
    after = edit["newText"].split("\n")
    return "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=len(before)))[3:])


class GatedCall(msgspec.Struct, frozen=True):
    """A tool call that tauwatch's extension asks about. pi has checked its input against the tool's form."""

    tool: str
    input: dict[str, Any]
    directory: str

    @property
    def request(self) -> PermissionAsked:
        given = dict(self.input)
        if self.tool in ("edit", "write") and "path" in given:
            given["file_path"] = given.pop("path")
        edits = given.get("edits")
        if self.tool == "edit" and isinstance(edits, list) and all(map(_is_replacement, edits)):
            given["diff"] = "\n…\n".join(map(_diff, given.pop("edits")))
        terms = shell_terms(given, ignored=("command", "description", "timeout"))
        return permission_request(self.tool, given, self.directory, terms)


def _is_replacement(edit: object) -> bool:
    """Whether an edit has pi's own form, which a tool that an extension puts in its place need not have."""
    return isinstance(edit, dict) and all(isinstance(edit.get(each), str) for each in ("oldText", "newText"))


class Dialog(msgspec.Struct, frozen=True):
    """One dialog. A confirmation counts as a permission request, and the other kinds as questions."""

    id: str
    kind: Literal["confirm", "select", "input"]
    text: str
    options: tuple[str, ...] = ()
    call: GatedCall | None = None

    @property
    def _question(self) -> Question:
        return Question(self.text, tuple(map(Option, self.options)))

    @property
    def asked(self) -> PermissionAsked | QuestionAsked:
        if self.kind != "confirm":
            return self._question.asked(takes_text=self.kind == "input", key=self.id)
        request = self.call.request if self.call else PermissionAsked(one_line(self.text), self.text)
        return msgspec.structs.replace(request, key=self.id)

    def result(self, answer: Answer) -> dict[str, object]:
        """The answer to a question, as the extension takes it."""
        if self.kind == "input":
            return {"value": answer.text}
        return {"index": self._question.labels.index(answer.choices[0])}
