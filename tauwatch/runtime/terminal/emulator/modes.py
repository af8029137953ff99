"""Sets, saves and reports terminal modes, including those that change what keys and the mouse send."""

from collections.abc import Iterable

from pyte.modes import DECAWM, DECOM, IRM, LNM

from tauwatch.runtime.terminal.emulator.input_modes import InputModes
from tauwatch.runtime.terminal.emulator.screen import TerminalScreen, private
from tauwatch.runtime.terminal.emulator.style import LOOKS

ANSI_MODES = frozenset({IRM, LNM})
KEYPAD = 66
SIDE_MARGINS = private(69)
_MOUSE_TRACKING = (9, 1000, 1002, 1003)
_MOUSE_ENCODINGS = (1005, 1006, 1015)
_INPUT_MODES = frozenset({1, KEYPAD, 1004, 1007, 2004, 2031, *_MOUSE_TRACKING, *_MOUSE_ENCODINGS})
_ALTERNATE_SCREEN = (47, 1047, 1049)
_KITTY_FLAGS = 0b11111
_DEEPEST_KITTY_STACK = 16


def refresh_input_modes(screen: TerminalScreen) -> None:
    on = {number for number in _INPUT_MODES if private(number) in screen.mode}
    screen.input_modes = InputModes(
        application_cursor=1 in on,
        application_keypad=KEYPAD in on,
        bracketed_paste=2004 in on,
        focus_events=1004 in on,
        mouse_tracking=max(on.intersection(_MOUSE_TRACKING), default=0),
        mouse_encoding=max(on.intersection(_MOUSE_ENCODINGS), default=0),
        alternate_scroll=1007 in on,
        kitty_flags=screen.kitty_stacks[screen.alternate][-1],
        modify_other_keys=screen.modify_other_keys,
        theme_reports=2031 in on,
    )


def set_private_mode(screen: TerminalScreen, number: int, on: bool) -> None:
    if number == 2026:
        screen.in_frame = on
    elif number == 25:
        screen.cursor.hidden = not on
    elif number in _INPUT_MODES:
        # As in xterm: there is one tracking mode, which resetting any of them ends, and one encoding.
        if number in _MOUSE_TRACKING:
            screen.mode.difference_update(map(private, _MOUSE_TRACKING))
        elif number in _MOUSE_ENCODINGS and on:
            screen.mode.difference_update(map(private, _MOUSE_ENCODINGS))
        _record(screen, private(number), on)
        refresh_input_modes(screen)
    elif number in _ALTERNATE_SCREEN:
        _switch_screen(screen, number, on)
    elif number == 1048 and on:
        screen.save_cursor()
    elif number == 1048:
        screen.restore_cursor()
    elif private(number) == DECAWM:
        _record(screen, DECAWM, on)
    elif private(number) == DECOM:
        _record(screen, DECOM, on)
        screen.cursor_position()
    elif private(number) == SIDE_MARGINS:
        _record(screen, SIDE_MARGINS, on)
        if not on:
            screen.side_margins = None


def set_modes(screen: TerminalScreen, numbers: Iterable[int], is_private: bool, on: bool) -> None:
    set_one = set_private_mode if is_private else set_ansi_mode
    for number in numbers:
        set_one(screen, number, on)


def set_ansi_mode(screen: TerminalScreen, number: int, on: bool) -> None:
    if number in ANSI_MODES:
        _record(screen, number, on)


def private_mode_state(screen: TerminalScreen, number: int) -> bool | None:
    """Whether a private mode is set, or None if it is not one that a program can change."""
    if number == 2026:
        return screen.in_frame
    if number == 25:
        return not screen.cursor.hidden
    if number in _ALTERNATE_SCREEN:
        return screen.alternate
    if number in _INPUT_MODES or private(number) in (DECAWM, DECOM):
        return private(number) in screen.mode
    return None


def save_private_modes(screen: TerminalScreen, *numbers: int) -> None:
    for number in numbers:
        if (state := private_mode_state(screen, number)) is not None:
            screen.saved_modes[number] = state


def restore_private_modes(screen: TerminalScreen, *numbers: int) -> None:
    for number in numbers:
        if number in screen.saved_modes and screen.saved_modes[number] != private_mode_state(screen, number):
            set_private_mode(screen, number, screen.saved_modes[number])


def soft_reset(screen: TerminalScreen) -> None:
    """DECSTR: restore the modes that affect drawing, and leave the screen and the cursor's place alone."""
    screen.mode -= {IRM, DECOM, SIDE_MARGINS, private(1), private(KEYPAD)}
    screen.mode.add(DECAWM)
    screen.cursor.hidden = False
    screen.reset_drawing_state()
    screen.saved_cursors[screen.alternate] = None
    refresh_input_modes(screen)


def push_kitty_flags(screen: TerminalScreen, flags: int = 0, *_: int) -> None:
    stack = screen.kitty_stacks[screen.alternate]
    stack.append(flags & _KITTY_FLAGS)
    del stack[:-_DEEPEST_KITTY_STACK]
    refresh_input_modes(screen)


def pop_kitty_flags(screen: TerminalScreen, count: int = 1, *_: int) -> None:
    stack = screen.kitty_stacks[screen.alternate]
    stack[:] = stack[: -(count or 1)] or [0]
    refresh_input_modes(screen)


def set_kitty_flags(screen: TerminalScreen, flags: int = 0, how: int = 1, *_: int) -> None:
    stack = screen.kitty_stacks[screen.alternate]
    old = stack[-1]
    stack[-1] = {1: flags, 2: old | flags, 3: old & ~flags}.get(how or 1, old) & _KITTY_FLAGS
    refresh_input_modes(screen)


def set_key_modifiers(screen: TerminalScreen, resource: int = 4, level: int = 0, *_: int) -> None:
    if resource == 4:
        screen.modify_other_keys = min(level, 2)
        refresh_input_modes(screen)


def set_cursor_shape(screen: TerminalScreen, shape: int = 0, *_: int) -> None:
    if shape <= 6:
        screen.cursor_shape = shape


def set_side_margins_or_save_cursor(screen: TerminalScreen, left: int = 0, right: int = 0, *_: int) -> None:
    """`CSI s`, which is DECSLRM while mode 69 is set."""
    if SIDE_MARGINS not in screen.mode:
        screen.save_cursor()
        return
    start = (left or 1) - 1
    stop = min(right or screen.columns, screen.columns)
    if start + 1 < stop:
        screen.side_margins = None if stop - start == screen.columns else (start, stop)
        screen.cursor_position()


def _record(screen: TerminalScreen, mode: int, on: bool) -> None:
    if on:
        screen.mode.add(mode)
    else:
        screen.mode.discard(mode)


def _switch_screen(screen: TerminalScreen, number: int, on: bool) -> None:
    if on and number == 1049:
        screen.save_cursor()
    if not on and number == 1047 and screen.alternate:
        screen.grid.clear(0, screen.lines)
    if on != screen.alternate:
        screen.pen &= LOOKS  # A link left open does not follow to the other screen.
    screen.alternate = on
    screen.grid = screen.grids[on]
    if number == 1049:
        if on:
            screen.grid.clear(0, screen.lines)
        else:
            screen.restore_cursor()
    refresh_input_modes(screen)
