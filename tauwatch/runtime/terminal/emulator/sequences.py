"""What each control character and escape sequence means, as steps for the interpreter."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

from tauwatch.runtime.terminal.emulator import drawing, modes, queries
from tauwatch.runtime.terminal.emulator.style import parse_sgr

# Plain numbers, because the interpreter compares several for every step and an enum's members are slow.
NOTHING, STYLE, MOVE_TO, COLUMN, RIGHT, DOWN, UP, ERASE_LINE, LINE_FEED, CALL = range(10)

Action = tuple[int, Any, Any]
"""An operation and its two operands. CALL's are a function of the emulator and its other arguments."""

IGNORE: Action = (NOTHING, None, None)
_LARGEST_PARAMETER = 65_535
_MOST_PARAMETERS = 32


def call(function: Callable[..., None], *arguments: object) -> Action:
    return CALL, function, arguments


def method(name: str, *arguments: object, **keywords: object) -> Action:
    return CALL, methodcaller(name, *arguments, **keywords), ()


CONTROLS: dict[str, Action] = {
    "\a": method("bell"),
    "\b": method("backspace"),
    "\t": method("tab"),
    **dict.fromkeys("\n\v\f", (LINE_FEED, False, None)),
    "\r": (COLUMN, 0, None),
    "\r\n": (LINE_FEED, True, None),
    "\x0e": method("shift_out"),
    "\x0f": method("shift_in"),
}

ESCAPES: dict[str, Action] = {
    "7": method("save_cursor"),
    "8": method("restore_cursor"),
    "=": call(modes.set_private_mode, modes.KEYPAD, True),
    ">": call(modes.set_private_mode, modes.KEYPAD, False),
    "D": method("index"),
    "E": (LINE_FEED, True, None),
    "H": method("set_tab_stop"),
    "M": method("reverse_index"),
    "Z": call(queries.primary_attributes),
    "c": method("reset"),
    "#8": method("alignment_display"),
    **{slot + code: method("define_charset", code, slot) for slot in "()" for code in "0AB"},
}

# CSI sequences by private marker, intermediates and final character.
# These take one count, which is 1 if it is zero or missing.
_COUNTED_OPERATIONS = {"A": UP, "B": DOWN, "e": DOWN, "C": RIGHT, "a": RIGHT}
_COUNTED_METHODS = {
    "@": "insert_characters",
    "D": "cursor_back",
    "E": "cursor_down1",
    "F": "cursor_up1",
    "I": "tab",
    "L": "insert_lines",
    "M": "delete_lines",
    "P": "delete_characters",
    "S": "scroll_up",
    "T": "scroll_down",
    "X": "erase_characters",
    "Z": "back_tab",
    "d": "cursor_to_line",
}
# These take as many parameters as the number says, and zero for any that is missing.
_METHODS = {
    "J": ("erase_in_display", 1),
    "?J": ("erase_in_display", 1),
    "g": ("clear_tab_stop", 1),
    "r": ("set_margins", 2),
    "u": ("restore_cursor", 0),
}
# These take whatever parameters there are.
_FUNCTIONS: dict[str, Callable[..., None]] = {
    " q": modes.set_cursor_shape,
    "s": modes.set_side_margins_or_save_cursor,
    "?s": modes.save_private_modes,
    "?r": modes.restore_private_modes,
    ">u": modes.push_kitty_flags,
    "<u": modes.pop_kitty_flags,
    "=u": modes.set_kitty_flags,
    ">m": modes.set_key_modifiers,
    "c": queries.primary_attributes,
    ">c": queries.secondary_attributes,
    ">q": queries.version,
    "n": queries.device_status,
    "?n": queries.private_status,
    "$p": queries.ansi_mode,
    "?$p": queries.private_mode,
    "?u": queries.kitty_flags,
    "?m": queries.key_modifiers,
    "t": queries.window_operation,
}


def control_sequence(name: str, parameters: str) -> Action:
    """The action for a CSI sequence. `name` is all of it but the parameters."""
    if name == "m":
        return STYLE, *parse_sgr(parameters)
    if ":" in parameters:
        return IGNORE
    fields = parameters.split(";")[:_MOST_PARAMETERS] if parameters else []
    numbers = [min(int(field or 0), _LARGEST_PARAMETER) for field in fields]
    first, second = [*numbers, 0, 0][:2]
    match name:
        case "H" | "f":
            return MOVE_TO, (first or 1) - 1, (second or 1) - 1
        case "G" | "`":
            return COLUMN, (first or 1) - 1, None
        case "K" | "?K":
            return ERASE_LINE, first, None
        case "?h" | "?l" if len(numbers) == 1:
            return call(modes.set_private_mode, first, name == "?h")
        case "h" | "?h":
            return call(modes.set_modes, tuple(numbers), name == "?h", True)
        case "l" | "?l":
            return call(modes.set_modes, tuple(numbers), name == "?l", False)
        case "b":
            return call(drawing.repeat, first or 1)
        case "!p":
            return call(modes.soft_reset)
        case ">n":
            return call(modes.set_key_modifiers, first, 0)
    if name in _COUNTED_OPERATIONS:
        return _COUNTED_OPERATIONS[name], first or 1, None
    if name in _COUNTED_METHODS:
        return method(_COUNTED_METHODS[name], first or 1)
    if name in _METHODS:
        method_name, wanted = _METHODS[name]
        return method(method_name, *(first, second)[:wanted])
    if name in _FUNCTIONS:
        return call(_FUNCTIONS[name], *numbers)
    return IGNORE
