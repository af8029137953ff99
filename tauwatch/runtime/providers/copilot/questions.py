"""Reads and answers the form in which Copilot CLI asks questions. It shows one field at a time."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from tauwatch.runtime.providers.evidence import Answer, QuestionAsked
from tauwatch.runtime.providers.forms import DOWN, ENTER, UP, DialogLost, Form, Keyboard
from tauwatch.runtime.providers.menu import letters
from tauwatch.runtime.providers.question_text import Option, Question
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM

Display = Callable[[], Sequence[str]]
_HEADING = " Copilot needs information"
_OTHER = letters("Other (type your answer")
_POINTER = " ❯ "


class _Field(NamedTuple):
    asked: QuestionAsked
    heading: str  # the letters of its title and its description, as they show
    labels: list[str]  # the letters of each option


def _labels(schema: Any) -> list[str]:
    schema = schema.get("items", schema)
    if titled := schema.get("oneOf") or schema.get("anyOf"):
        return [each["title"] for each in titled]
    return list(schema.get("enumNames") or schema.get("enum") or [])


def _field(message: str, name: str, schema: Any) -> _Field:
    labels = _labels(schema)
    title = schema.get("title") or message
    description = schema.get("description") or ""
    asked = Question(title, tuple(map(Option, labels)), schema["type"] == "array").asked()
    body = "\n\n".join(dict.fromkeys(filter(None, (message, title, description))))
    heading = letters((schema.get("title") or name) + description)
    return _Field(replace(asked, body=body), heading, [letters(each) for each in labels])


def _fields(calls: Iterable[Any]) -> Iterator[_Field]:
    """The fields that hold text or choices. Any other is answered in the terminal."""
    for arguments in calls:
        with contextlib.suppress(*UNKNOWN_FORM):
            for name, schema in arguments["requestedSchema"]["properties"].items():
                if schema["type"] in ("string", "array"):
                    yield _field(arguments["message"], name, schema)


def _form_rows(display: Sequence[str]) -> Sequence[str]:
    top = max((y for y, row in enumerate(display) if row.startswith(_HEADING)), default=0)
    return display[top:]


def _starts(rows: Sequence[str], field: _Field) -> list[int] | None:
    """The rows on which the field's options start, and then Other. None if it is not the one shown."""
    texts = [letters(row) for row in rows]
    parts = [field.heading, *field.labels]
    for top in range(1, len(rows)):
        if rows[top - 1].strip() or not texts[top]:
            continue
        starts = []
        y = top
        for part in parts:
            seen = ""
            while y < len(rows) and len(seen) < len(part):
                seen += texts[y]
                y += 1
            if seen != part:
                break
            starts.append(y)
        else:
            following = rows[y] if y < len(rows) else ""
            if letters(following).startswith(_OTHER) if field.labels else following.startswith(" ────"):
                return starts
    return None


def _form(field: _Field, display: Display) -> Form:
    other = len(field.labels)

    def option_rows() -> list[str]:
        rows = _form_rows(display())
        if (starts := _starts(rows, field)) is None:
            raise DialogLost
        return [rows[y] for y in starts]

    def current() -> int:
        pointed = [number for number, row in enumerate(option_rows()) if row.startswith(_POINTER)]
        if len(pointed) != 1:
            raise DialogLost
        return pointed[0]

    async def move_to(keyboard: Keyboard, number: int) -> None:
        for _ in range(abs(number - current())):
            await keyboard.press(DOWN if current() < number else UP)
        if current() != number:
            raise DialogLost

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        chosen = [field.asked.choices.index(each) for each in answer.choices]
        if field.asked.takes_several:
            for number in range(other):
                if option_rows()[number][len(_POINTER) :].startswith("✓") != (number in chosen):
                    await move_to(keyboard, number)
                    await keyboard.press(b" ")
        if answer.text:
            if field.labels:
                await move_to(keyboard, other)
            # The dialog has no place for a note beside one choice.
            beside = () if field.asked.takes_several else answer.choices
            await keyboard.paste(": ".join([*beside, answer.text]))
        elif chosen:
            await move_to(keyboard, chosen[-1])
        await keyboard.press(ENTER)

    return Form(field.asked, fill)


def read_question(display: Display, calls: Iterable[Any]) -> Form | None:
    """The field that shows, of those in these calls of its tool for questions."""
    rows = _form_rows(display())
    fitting = [each for each in _fields(calls) if _starts(rows, each) is not None]
    return _form(fitting[0], display) if len({each.asked for each in fitting}) == 1 else None
