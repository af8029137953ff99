"""Reads and answers Gemini CLI's dialogs for questions, plans, trust and quota."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.evidence import Answer, Cause, QuestionAsked, Topic, TurnError
from tauwatch.runtime.providers.forms import (
    DOWN,
    ENTER,
    Form,
    Keyboard,
    choosing,
    pressing_enter,
    question_shown,
)
from tauwatch.runtime.providers.menu import Menu, last_block, lines_of, read_menu
from tauwatch.runtime.providers.question_text import NO_COMMENT, REVISE, YES, Question

KEEP_TRYING = "Keep trying"
STOP = "Stop"
_RESET = re.compile(r"Access resets at (\d+:\d\d)\s([AP]M)")
_LIMITED = re.compile(r"Usage limit reached for .*?\.(?= |$)")
_NOT_THE_QUESTION = re.compile(r"\s*(?:\(Select all that apply\)|▲|)\s*")
_QUESTION_KEYS = re.compile("Enter to (?:select|submit) ·")  # all that is left of its frame on a small screen
_TRIES_EVERY = 10  # seconds, within the minute that it names


def _question(question: Question) -> Form:
    labels = question.labels
    has_all_of_them = question.multi_select and len(labels) > 1
    own = len(labels) + has_all_of_them + 1  # the option that is a text field

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        numbers = [labels.index(each) + 1 for each in answer.choices]
        if question.multi_select:
            await keyboard.tick(numbers, len(labels), ENTER)
        elif numbers:
            await keyboard.choose(numbers[0])
            return
        if labels:
            await keyboard.move_to(own)
        if answer.text:
            await keyboard.paste(answer.text)
        if question.multi_select:
            await keyboard.press(DOWN)
        await keyboard.press(ENTER)

    return Form(question.asked(), fill)


def _plan(text: str, menu: Menu, approves: int) -> Form:
    wider = {row.label: row.number for row in menu.rows if row.label.startswith("Yes, automatically")}

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        if answer.choices == (REVISE,):
            await keyboard.write_in(approves + 1, answer.text or NO_COMMENT)
            await keyboard.press(ENTER)
        else:
            await keyboard.choose(wider.get(answer.choices[0], approves))

    return Form(question_text.plan(text, list(wider)), fill)


def _in_answer_questions(block: list[str], menu: Menu | None, questions: Sequence[Question]) -> Form | None:
    if any(row.startswith("Review your answers") for row in block):
        return pressing_enter(QuestionAsked(Topic.QUESTION, "Submit these answers?", lines_of(block), (YES,)))
    field = next((y for y, row in enumerate(block) if row.startswith(">")), 0)
    above = [row for row in (menu.above if menu else block[:field]) if not _NOT_THE_QUESTION.fullmatch(row)]
    question = question_shown(questions, above, menu)
    return _question(question) if question else None


def read_form(
    display: Sequence[str], questions: Sequence[Question], plan: str | None, cwd: str
) -> Form | None:
    block = last_block(display)
    menu = read_menu(display)
    if menu and plan is not None and (approves := menu.number_of("Yes, manually accept edits")):
        return _plan(plan, menu, approves)
    if block and (block[0].startswith("Answer Questions") or _QUESTION_KEYS.search(" ".join(block[-4:]))):
        return _in_answer_questions(block, menu, questions)
    if menu is None or "restarting" in "".join(block):  # the dialog stays while it does
        return None
    lines = lines_of(menu.above)
    if (trusts := menu.number_of("Trust folder")) and (distrusts := menu.number_of("Don't trust")):
        return choosing(question_text.trust(cwd, lines), [trusts, distrusts])
    if menu.rows[-1].label == STOP and menu.number_of(f"{KEEP_TRYING}|Switch to "):
        rows = [row for row in menu.rows if not row.label.startswith("Upgrade")]  # which opens a browser
        asked = QuestionAsked(Topic.OTHER, lines.partition("\n")[0], lines, tuple(row.label for row in rows))
        return choosing(asked, [row.number for row in rows])
    return None


def limit_in(lines: str, now: datetime) -> TurnError | None:
    """The usage limit that its quota dialog tells of.

    It names the reset to the minute, in local time, and without a day.
    """
    text = " ".join(lines.split())
    if not (limited := _LIMITED.search(text)):
        return None
    if not (found := _RESET.search(text)):
        return TurnError(Cause.LIMIT, limited[0], 429)
    hour, minute = map(int, found[1].split(":"))
    reset = now.replace(hour=hour % 12 + 12 * (found[2] == "PM"), minute=minute, second=0, microsecond=0)
    if reset < now - timedelta(minutes=2):
        reset += timedelta(days=1)
    reset = max(reset, now + timedelta(seconds=_TRIES_EVERY))
    return TurnError(Cause.LIMIT, limited[0], 429, reset.timestamp(), is_approximate=True)
