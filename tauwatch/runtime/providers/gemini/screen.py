"""Reads Gemini CLI's window title and screen."""

import re
from itertools import takewhile

from tauwatch.runtime.providers.evidence import Activity, ComposerState
from tauwatch.runtime.providers.menu import read_menu
from tauwatch.runtime.terminal.emulator import Emulator

WORKING_TITLE = "\x1b]0;✦".encode()
_TITLES = {"◇": Activity.IDLE, "✦": Activity.WORKING, "⏲": Activity.WORKING, "✋": Activity.BLOCKED}
_TEXT_COLUMN = 3
_MARKERS = (" > ", " * ")  # the second in YOLO mode
_SHELL_MODE = " ! "
_PLACEHOLDERS = ("  Type your message", "  Press 'Esc' for NORMAL", "  Press 'i' for INSERT")
_FOR_A_SCREEN_READER = re.compile(r"[>*] +(?:(Type your message|Press '\w+' for [A-Z]+ mode)|\S)")
_AT_WORK = re.compile(r"\(\S+ to cancel, \d")
_MODES = {"auto-accept edits": "auto_edit", "plan": "plan", "YOLO": "yolo"}
_MODE = re.compile(rf" ?(?:({'|'.join(_MODES)}) \S+(?: to \w+)?|\S+ to accept edits)(?:  |$| \d)")
_MODEL_LABEL = re.compile(r"(?<!\S)/model(?!\S)")
_FOOTER_CELL = re.compile(r"\S+(?: \S+)*")
_MODEL_NAME = re.compile(r"\w[\w./:@-]*")
_COMPRESSING = re.compile(r"\s*[\u2800-\u28ff] Compressing chat")
_STATUS_ROWS = 12  # above the prompt box, in which its spinner is
_RESUME = re.compile(r"\s*\S Resuming session|✦| > \S")  # its spinner, or an earlier answer or prompt
# The title says nothing of these, and no hook does.
_DIALOGS = {
    "Do you trust the files in this folder": "asks whether you trust this folder",
    "Do you trust the following folders": "asks whether you trust the added folders",
    "How would you like to authenticate": "needs you to sign in",
    "Enter Gemini API Key": "needs you to sign in",
    "Waiting for authentication": "needs you to sign in",
    "accept and load these policies": "asks whether to load this folder's policies",
    "New Agents Discovered": "asks whether to enable this folder's subagents",
    "Do you want to allow this read": "asks whether to attach a file from outside its folders",
    "Do you want to connect": "asks whether to connect to your editor",
    "A potential loop was detected": "has stopped at a possible loop",
    "Usage limit reached for": "has reached a usage limit",
    "1. Keep trying": "cannot reach its model",
}


def title_activity(emulator: Emulator) -> Activity | None:
    return _TITLES.get(emulator.title[:1])


def prompt_box(emulator: Emulator) -> ComposerState:
    """The state of the prompt box.

    It draws a cursor of its own, but keeps the hidden one in the same place.
    """
    x = emulator.cursor.x
    y = emulator.cursor.y
    top = y
    while top > 0 and emulator.text(top, 0, _TEXT_COLUMN).isspace():
        top -= 1
    marker = emulator.text(top, 0, _TEXT_COLUMN)
    if x < _TEXT_COLUMN or marker not in (*_MARKERS, _SHELL_MODE):
        return box_for_a_screen_reader(emulator) or ComposerState.ABSENT
    is_empty = (x, y) == (_TEXT_COLUMN, top) and emulator.text(y, x).startswith(_PLACEHOLDERS)
    return ComposerState.EMPTY if is_empty and marker in _MARKERS else ComposerState.DRAFT


def box_for_a_screen_reader(emulator: Emulator) -> ComposerState | None:
    """The state of the prompt box in screen-reader mode, where it has no margin and shows no blank lines."""
    for row in (emulator.text(emulator.cursor.y), *_status_rows(emulator)):
        if found := _FOR_A_SCREEN_READER.match(row):
            is_empty = found[1] and row == emulator.text(emulator.cursor.y)
            return ComposerState.EMPTY if is_empty else ComposerState.DRAFT
    return None


def _status_rows(emulator: Emulator) -> list[str]:
    """The rows above the prompt box, upwards."""
    y = emulator.cursor.y
    return [emulator.text(row) for row in reversed(range(max(y - _STATUS_ROWS, 0), y))]


def screen_activity(emulator: Emulator) -> Activity | None:
    """What the screen says in the title's place. None in the middle of a redraw, or under a menu."""
    if prompt_box(emulator) is ComposerState.ABSENT:
        return None
    return Activity.WORKING if any(map(_AT_WORK.search, _status_rows(emulator))) else Activity.IDLE


def approval_mode(emulator: Emulator) -> str | None:
    found = next(filter(None, map(_MODE.match, _status_rows(emulator)[:3])), None)
    return _MODES.get(found[1], "default") if found else None


def selected_model(emulator: Emulator) -> str | None:
    """The model that its footer names. None in the middle of a redraw, when a name may be cut short."""
    if prompt_box(emulator) is not ComposerState.EMPTY:
        return None
    for y in range(emulator.cursor.y + 1, emulator.lines - 1):
        if label := _MODEL_LABEL.search(emulator.text(y)):
            cells = _FOOTER_CELL.finditer(emulator.text(y + 1))
            name = next((each[0] for each in cells if each.end() > label.start()), "")
            if name.partition(" ")[0] == "Auto":
                return "auto"
            return name if _MODEL_NAME.fullmatch(name) else None
    return None


def blank_rows(emulator: Emulator) -> int:
    """How many rows of the prompt box are blank, from the cursor up."""
    y = emulator.cursor.y
    while y > 0 and emulator.text(y).isspace():
        y -= 1
    return emulator.cursor.y - y


def dialog(emulator: Emulator) -> str | None:
    """What a known dialog asks of the user. One that has text below it is left over from before a restart."""
    if prompt_box(emulator) is not ComposerState.ABSENT:
        return None
    upwards = filter(None, map(str.strip, reversed(emulator.display)))
    frame = takewhile(lambda row: row.startswith(("│", "╰")), upwards)
    text = " ".join(reversed([row.strip("│ ") for row in frame]))
    return next((need for words, need in _DIALOGS.items() if words in text), None)


def has_menu(emulator: Emulator) -> bool:
    """Whether a framed dialog with options has the prompt box's place."""
    last = next(filter(None, map(str.strip, reversed(emulator.display))), "")
    menu = read_menu(emulator.display) if last.startswith("╰") else None
    return menu is not None and menu.current is not None and prompt_box(emulator) is ComposerState.ABSENT


def is_compressing(emulator: Emulator) -> bool:
    return any(map(_COMPRESSING.match, _status_rows(emulator)))


def shows_resume(emulator: Emulator) -> bool:
    return any(_RESUME.match(row) for row in emulator.display)
