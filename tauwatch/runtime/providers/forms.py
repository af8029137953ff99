"""Answers the dialogs that take several keys: questions, plans and trust.

A key reaches whatever is on the screen. So each is sent only while the same dialog still shows, and the next
waits until the screen has changed.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import NamedTuple

from tauwatch.runtime.providers.evidence import Answer, QuestionAsked
from tauwatch.runtime.providers.menu import Menu, MenuRow, letters, read_menu
from tauwatch.runtime.providers.question_text import Question
from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START
from tauwatch.runtime.terminal.pane import Pane

UP = b"\x1b[A"
DOWN = b"\x1b[B"
LEFT = b"\x1b[D"
ENTER = b"\r"
_TAKEN_WITHIN = 3.0
_STILL_FOR = 0.15  # a CLI's key handler can trail its screen by a frame
_SAMPLE = 24  # letters


class DialogLost(Exception):
    """The dialog has changed, or has not taken a key."""


class Form(NamedTuple):
    """A dialog on the screen: what it asks, and a function that types an answer into it."""

    question: QuestionAsked
    fill: Callable[["Keyboard", Answer], Awaitable[None]]
    is_confirmation: bool = False  # it only confirms the answers that came before it


class Keyboard:
    """Presses keys in one dialog, and raises `DialogLost` once that is no longer the one shown."""

    def __init__(self, pane: Pane, is_shown: Callable[[], bool]) -> None:
        self._pane = pane
        self._is_shown = is_shown

    async def press(self, keys: bytes) -> None:
        pane = self._pane
        await pane.settled()
        if not (pane.is_open and self._is_shown()):
            raise DialogLost
        before = pane.emulator.display
        pane.writer.write(keys)
        for _ in range(round(_TAKEN_WITHIN / _STILL_FOR)):
            last = pane.emulator.display
            await asyncio.sleep(_STILL_FOR)
            pane.catch_up()
            if pane.emulator.display == last != before and not pane.emulator.in_frame:
                return
        if pane.emulator.display == before:
            raise DialogLost

    async def wait_until_gone(self) -> None:
        """Wait for a dialog that stays for a moment after its last key."""
        for _ in range(round(_TAKEN_WITHIN / _STILL_FOR)):
            was_shown = self._is_shown()
            await asyncio.sleep(_STILL_FOR)
            await self._pane.settled()
            if not was_shown:
                return

    async def paste(self, text: str) -> None:
        await self.press(PASTE_START + text.encode() + PASTE_END)

    def _row(self) -> MenuRow:
        """The option that has the pointer."""
        menu = read_menu(self._pane.emulator.display)
        if menu is None or menu.current is None:
            raise DialogLost
        return next(row for row in menu.rows if row.number == menu.current)

    def _current(self) -> int:
        return self._row().number

    def expect_empty(self, placeholder: str) -> None:
        """The text field that has the pointer must hold nothing that was typed earlier."""
        if not self._row().label.startswith(placeholder):
            raise DialogLost

    async def move_to(self, number: int) -> None:
        """With arrows, since a digit would go into a text field that has the pointer."""
        for _ in range(2 * abs(number - self._current())):
            if (current := self._current()) != number:
                await self.press(DOWN if current < number else UP)
        if self._current() != number:
            raise DialogLost

    async def choose(self, number: int) -> None:
        await self.move_to(number)
        await self.press(ENTER)

    async def tick(self, numbers: Collection[int], count: int, key: bytes) -> None:
        """Leave just these of the first `count` options ticked, whichever were before."""
        for number in range(1, count + 1):
            await self.move_to(number)
            if self._row().is_ticked != (number in numbers):
                await self.press(key)

    async def write_in(self, number: int, text: str) -> None:
        """Fill in the option that is a text field."""
        await self.move_to(number)
        await self.paste(text)


def choosing(question: QuestionAsked, numbers: Sequence[int]) -> Form:
    """A form in which each choice is one option."""

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        await keyboard.choose(numbers[question.choices.index(answer.choices[0])])

    return Form(question, fill)


def pressing_enter(question: QuestionAsked) -> Form:
    """A form that only asks for a confirmation with Enter."""

    async def fill(keyboard: Keyboard, answer: Answer) -> None:
        await keyboard.press(ENTER)

    return Form(question, fill, is_confirmation=True)


def question_shown(questions: Sequence[Question], above: Sequence[str], menu: Menu | None) -> Question | None:
    """Which of a tool call's questions the dialog shows.

    It is the one with the menu's labels that ends the text above them; or else the only one that starts
    there.
    """
    heading = letters("".join(above))

    def has_labels(question: Question) -> bool:
        rows = [row for row in menu.rows if row.number <= len(question.labels)] if menu else []
        pairs = (
            (letters(question.labels[row.number - 1]), letters(row.label.partition("  ")[0])) for row in rows
        )
        return all(label.startswith(shown[:_SAMPLE]) or shown.startswith(label) for label, shown in pairs)

    fitting = [
        each for each in dict.fromkeys(questions) if bool(each.labels) == bool(menu) and has_labels(each)
    ]
    if whole := [each for each in fitting if heading.endswith(letters(each.question))]:
        return max(whole, key=lambda each: len(each.question))
    begun = [each for each in fitting if letters(each.question)[:_SAMPLE] in heading]
    if menu and not (begun or heading):  # it has scrolled out of sight
        begun = fitting
    return begun[0] if len(begun) == 1 else None
