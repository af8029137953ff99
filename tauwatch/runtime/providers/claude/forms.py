"""Reads and answers Claude Code's dialogs for questions, plans, trust and limits."""

from collections.abc import Sequence

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.evidence import Answer, QuestionAsked, Topic
from tauwatch.runtime.providers.forms import DOWN, ENTER, UP, Form, Keyboard, choosing, question_shown
from tauwatch.runtime.providers.menu import Menu, last_block, lines_of, read_menu
from tauwatch.runtime.providers.question_text import NO_COMMENT, REVISE, YES, Question

WAIT = "Stop and wait for limit to reset"
_TRUSTS = "Yes, I trust this "  # folder, repository, or either and something more
_EXITS = "No, "


def _question(question: Question) -> Form:
    own = len(question.labels) + 1  # the option that is a text field

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        numbers = [question.labels.index(each) + 1 for each in answer.choices]
        if not question.multi_select and numbers:
            return await keyboard.choose(numbers[0])
        if question.multi_select:
            await keyboard.tick(numbers, len(question.labels), b" ")
        await keyboard.move_to(own)
        keyboard.expect_empty("Type something")
        if answer.text:
            await keyboard.paste(answer.text)
        if question.multi_select:
            await keyboard.press(DOWN)
        return await keyboard.press(ENTER)

    return Form(question.asked(), fill)


def _plan(text: str, menu: Menu) -> Form | None:
    approves = menu.number_of("Yes, manually approve|Yes, proceed")
    revises = menu.number_of("Tell Claude what|No, keep planning") or menu.rows[-1].number
    if approves is None:
        return None
    wider = {
        row.label: row.number for row in menu.rows if row.label.startswith("Yes") and row.number != approves
    }

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        if answer.choices == (REVISE,):
            await keyboard.write_in(revises, answer.text or NO_COMMENT)
            await keyboard.press(ENTER)
        else:
            await keyboard.choose(wider.get(answer.choices[0], approves))

    return Form(question_text.plan(text, list(wider)), fill)


def _trust(display: Sequence[str], cwd: str) -> Form | None:
    """The trust dialog, if it shows. Its two options have no numbers."""
    rows = [row.strip() for row in last_block(display) if row.strip("❯ ").startswith((_TRUSTS, _EXITS))]
    if len(rows) != 2 or _TRUSTS not in "".join(rows):
        return None
    lines = lines_of(display).partition(rows[0])[0].rstrip()
    scope = next(row for row in rows if _TRUSTS in row).partition(_TRUSTS)[2]
    if scope != "folder":
        lines += f"\n\nYes trusts this {scope}."

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        index = next(y for y, row in enumerate(rows) if (_TRUSTS in row) == (answer.choices == (YES,)))
        if not rows[index].startswith("❯"):
            await keyboard.press(DOWN if index else UP)
        await keyboard.press(ENTER)

    return Form(question_text.trust(cwd, lines), fill)


def read_form(
    display: Sequence[str], questions: Sequence[Question], plan: str | None, cwd: str
) -> Form | None:
    menu = read_menu(display)
    if menu is None:
        return _trust(display, cwd)
    heading = " ".join(" ".join(menu.above).split())
    if heading.startswith("Ask "):
        if [row.label for row in menu.rows] == ["Submit answers", "Cancel"]:
            review = QuestionAsked(Topic.QUESTION, "Submit these answers?", "\n".join(menu.above), (YES,))
            return choosing(review, [1])._replace(is_confirmation=True)
        question = question_shown(questions, menu.above, menu)
        return _question(question) if question else None
    if plan is not None and "Would you like to proceed?" in heading:
        return _plan(plan, menu)
    if waits := menu.number_of(WAIT):  # its other options cost money, or open a browser
        lines = "\n".join([heading, *(row.label for row in menu.rows)])
        return choosing(QuestionAsked(Topic.OTHER, "has reached a usage limit", lines, (WAIT,)), [waits])
    return None
