"""Reads Qwen Code's permission dialogs off the screen, and tells which request each is for.

A dialog is a part of the conversation: a heading with the tool's name, an indented body, one row with the
question, and the options, of which the first allows once.
"""

import os
import re
from collections.abc import Sequence
from itertools import takewhile

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog, scalars, squeezed
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.menu import letters, read_menu

SHELL = "Bash"  # its other name for run_shell_command, by which permission requests are worded
_HEADING = re.compile(r"  \S")
_HIDDEN = re.compile(r"\s*\.\.\. (?:\w+ \d+ lines?|diff) hidden")
_WARNING = re.compile(r"\s*⚠")
_POINTER = re.compile(r"\s*› \d\. ")  # a question's is another


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _body(rows: Sequence[str]) -> list[str]:
    """The paragraphs of a body that are no warnings, up to where the rest is hidden."""
    paragraphs = "\n".join(takewhile(lambda row: not _HIDDEN.match(row), rows)).strip("\n").split("\n\n")
    return [each for each in paragraphs if not _WARNING.match(each)]


def read_dialog(rows: Sequence[str]) -> ScreenDialog | None:
    menu = read_menu(rows)
    if menu is None or menu.rows[0].number != 1 or not any(map(_POINTER.match, rows)):
        return None
    *above, question = "\n".join(menu.above).rstrip().split("\n")
    top = max((y for y, row in enumerate(above) if _HEADING.match(row)), default=None)
    entry = above[top:]
    upwards = takewhile(lambda row: not row or _indent(row) >= _indent(question) + 2, reversed(entry))
    body = list(upwards)[::-1]
    is_cut = len(body) == len(above) or any(map(_HIDDEN.match, entry))
    return ScreenDialog(squeezed([*entry[: len(entry) - len(body)], question]), squeezed(_body(body)), is_cut)


def recogniser(event: HookPayload) -> Recognises | None:
    if command := event.text("command") if event.tool_name == SHELL else "":
        return lambda dialog: dialog.shows_whole(command)
    path = event.text("file_path") or event.text("notebook_path")
    change = event.text("content") or event.text("new_string") or event.text("old_string")
    if path and change:
        texts = [change]
        name = os.path.basename(path)
    else:
        texts = [os.path.basename(each) for each in scalars(event.tool_input)[:1]] + [event.text("url")]
        name = event.tool_name.rpartition("__")[2]

    def fits(dialog: ScreenDialog) -> bool:
        whole = dialog._replace(box=dialog.frame + dialog.box)
        return letters(name).lower() in letters(whole.box).lower() and whole.shows_start_of(*texts)

    return fits
