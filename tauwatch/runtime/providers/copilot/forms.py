"""Reads and answers Copilot CLI's dialogs for plans, trust and questions."""

from tauwatch.runtime.providers import question_text
from tauwatch.runtime.providers.copilot.questions import Display, read_question
from tauwatch.runtime.providers.copilot.waiting import Waiting
from tauwatch.runtime.providers.evidence import Answer
from tauwatch.runtime.providers.forms import ENTER, Form, Keyboard, choosing
from tauwatch.runtime.providers.menu import Menu, lines_of, read_menu

_ON_AUTOPILOT = "approve, on autopilot"


def _plan(menu: Menu, text: str) -> Form | None:
    approves = menu.number_of("Accept plan and continue in Interactive")
    on_autopilot = menu.number_of("Accept plan and continue in Autopilot")
    if not (approves and menu.rows[-1].number > approves):
        return None
    revises = menu.rows[-1].number

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        if answer.choices == (question_text.APPROVE,):
            await keyboard.choose(approves)
        elif on_autopilot and answer.choices == (_ON_AUTOPILOT,):
            await keyboard.choose(on_autopilot)
        else:
            await keyboard.write_in(revises, answer.text or question_text.NO_COMMENT)
            await keyboard.press(ENTER)

    return Form(question_text.plan(text, [_ON_AUTOPILOT] if on_autopilot else []), fill)


def read_form(display: Display, waiting: Waiting, cwd: str) -> Form | None:
    if question := read_question(display, waiting.arguments_of("ask_user")):
        return question
    if (menu := read_menu(display())) is None or menu.current is None:
        return None
    if (trusts := menu.number_of("Yes, and remember this folder")) and (declines := menu.number_of("No")):
        lines = lines_of([row for row in menu.above if not row.startswith(("╭", "│", "╰", "─"))])
        return choosing(question_text.trust(cwd, lines), [trusts, declines])
    match waiting.arguments_of("exit_plan_mode"):
        case [{"summary": str(text)}]:
            return _plan(menu, text)
    return None
