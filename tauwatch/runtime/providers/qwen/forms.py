"""Reads and answers Qwen Code's dialogs for questions, plans and trust."""

from collections.abc import Sequence

from msgspec.structs import replace

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.evidence import Answer, QuestionAsked, Topic
from tauwatch.runtime.providers.forms import ENTER, Form, Keyboard, choosing, question_shown
from tauwatch.runtime.providers.menu import Menu, lines_of, read_menu
from tauwatch.runtime.providers.question_text import YES, Question


def _question(question: Question) -> Form:
    labels = question.labels

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        numbers = [labels.index(each) + 1 for each in answer.choices]
        if question.multi_select:
            await keyboard.tick(numbers, len(labels), b" ")
        elif numbers:
            await keyboard.move_to(numbers[0])
        if answer.text and (question.multi_select or not numbers):
            await keyboard.write_in(len(labels) + 1, answer.text)
        await keyboard.press(ENTER)
        await keyboard.wait_until_gone()

    return Form(question.asked(), fill)


def _plan(text: str, menu: Menu, approves: int, stays: int) -> Form:
    wider = {row.label: row.number for row in menu.rows if row.number not in (approves, stays)}
    asked = replace(question_text.plan(text, list(wider)), sends_text=True)  # the dialog takes no comment
    return choosing(asked, [approves, stays, *wider.values()])


def has_skipped(rows: Sequence[str]) -> bool:
    """Whether the question before the one that shows is unanswered, by the row of their tabs."""
    tabs = next((row for row in reversed(rows) if "▸ " in row and row.endswith("Submit")), "")
    earlier = tabs.partition("▸")[0].strip()
    return bool(earlier) and not earlier.endswith("✓")


def read_form(rows: Sequence[str], questions: Sequence[Question], plan: str | None, cwd: str) -> Form | None:
    menu = read_menu(rows)
    if menu is None:
        return None
    if [row.label for row in menu.rows] == ["Submit answers", "Cancel"]:
        answers = "\n".join(menu.above).rpartition("Your answers:")[2].strip("\n")
        review = QuestionAsked(Topic.QUESTION, "Submit these answers?", answers, (YES,))
        return choosing(review, [1])._replace(is_confirmation=not has_skipped(rows))
    approves = menu.number_of("Yes, and manually approve")
    if plan is not None and approves and (stays := menu.number_of("No, keep planning")):
        return _plan(plan, menu, approves, stays)
    if (trusts := menu.number_of("Trust folder")) and (distrusts := menu.number_of("Don't trust")):
        is_answered = "restarting" in "".join(rows)  # the dialog stays while it does
        asked = question_text.trust(cwd, lines_of(menu.above))
        return None if is_answered else choosing(asked, [trusts, distrusts])
    question = question_shown(questions, menu.above, menu)
    return _question(question) if question else None
