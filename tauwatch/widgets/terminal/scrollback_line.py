"""Draws the line under a terminal that is scrolled back: its place, and the keys."""

from rich.text import Text

from tauwatch.widgets.line import key_hints
from tauwatch.widgets.terminal.copy_mode import CopyMode
from tauwatch.widgets.terminal.scrollback import Scrollback


def describe(scrollback: Scrollback, copy_mode: CopyMode | None, key: str, width: int) -> Text:
    place = f"{scrollback.rows_below}/{scrollback.rows_below + scrollback.top - scrollback.text.first}"
    line = Text.assemble((f" {'COPY' if copy_mode else 'SCROLL'} {place} ", "reverse bold yellow"), " ")
    if copy_mode is None:
        keys = [("any key", "back to live"), (key, "copy mode")]
    elif copy_mode.query is not None:
        line += Text.assemble(f"{copy_mode.prompt}: {copy_mode.query}", (" ", "reverse"), "  ")
        keys = [("Enter", "find"), ("Esc", "cancel")]
    else:
        line.append(copy_mode.notice and f"{copy_mode.notice}  ", "red")
        keys = [
            ("q", "leave"),
            ("v", "select"),
            ("y", "copy"),
            ("? /", "search"),
            ("n", "next"),
            ("hjkl", "move"),
        ]
    return line + key_hints(*keys, width=width - line.cell_len)
