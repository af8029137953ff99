"""Reads and answers Codex's dialogs for questions, plans and trust."""

from collections.abc import Callable, Sequence

import msgspec

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.evidence import Answer, QuestionAsked
from tauwatch.runtime.providers.forms import ENTER, Form, Keyboard, choosing, question_shown
from tauwatch.runtime.providers.menu import lines_of, read_menu
from tauwatch.runtime.providers.question_text import Option, Question

_OTHER = ". None of the above"
_NOTES_ARE_OPEN = "to clear notes"


class _AsyncQuestion(msgspec.Struct):
    title: str
    options: list[str] | None = None


def open_questions(tool_input: object) -> list[QuestionAsked]:
    """The questions in a call of the tool with which it asks and goes on working."""
    try:
        given = msgspec.convert(tool_input, dict[str, list[_AsyncQuestion]])["questions"]
    except (msgspec.ValidationError, KeyError):
        return []
    questions = (Question(each.title, tuple(map(Option, each.options or ()))) for each in given)
    return [msgspec.structs.replace(each.asked(), blocks=False) for each in questions]


def _question(question: Question) -> Form:
    other = len(question.labels) + 1  # "None of the above", which takes a note

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        await keyboard.move_to(question.labels.index(answer.choices[0]) + 1 if answer.choices else other)
        if answer.text:
            await keyboard.press(b"\t")
            await keyboard.paste(answer.text)
        await keyboard.press(ENTER)

    return Form(question.asked(), fill)


def _without_notes(display: Sequence[str]) -> Sequence[str]:
    """The screen without the field for notes, which opens below the options, between rules of its own."""
    if not any(_NOTES_ARE_OPEN in row for row in display):
        return display
    last_option = max((y for y, row in enumerate(display) if _OTHER in row), default=len(display))
    return display[: last_option + 1]


def read_form(
    display: Sequence[str], questions: Sequence[Question], plan: Callable[[], str], cwd: str
) -> Form | None:
    if (menu := read_menu(_without_notes(display))) is None or menu.current is None:
        return None
    if trusts := menu.number_of("Trust and continue"):
        lines = lines_of(menu.above)
        return choosing(
            question_text.trust(cwd, lines[max(lines.find("Folder access"), 0) :]), [trusts, trusts + 1]
        )
    if (approves := menu.number_of("Yes, implement this plan")) and (
        stays := menu.number_of("No, stay in Plan")
    ):
        # The dialog takes no comment.
        asked = msgspec.structs.replace(question_text.plan(plan()), sends_text=True)
        return choosing(asked, [approves, stays])
    if any(row.lstrip().startswith("Question ") for row in menu.above):
        question = question_shown(questions, menu.above, menu)
        return _question(question) if question else None
    return None
