"""Reads Claude Code's permission dialogs off the screen, and tells which request each is for."""

import os
import re

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog, scalars, squeezed
from tauwatch.runtime.providers.hook_payload import HookPayload


def read_dialog(rows: list[str]) -> ScreenDialog | None:
    rows = rows[max((y for y, row in enumerate(rows) if row.startswith("────")), default=0) :]
    edges = [y for y, row in enumerate(rows) if row.startswith("╌╌╌╌")]
    top = edges[0] if len(edges) > 1 else 0
    bottom = edges[-1] if edges else 0
    frame = squeezed([*rows[:top], *rows[bottom + 1 :]])
    if not re.search(r"Doyouwant.*\?1\.Yes2\.", frame):
        return None
    return ScreenDialog(frame, squeezed(rows[top + 1 : bottom]), is_cut=not rows[0].startswith("────"))


def _plain(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def recogniser(event: HookPayload) -> Recognises | None:
    tool = event.tool_name
    path = squeezed(event.text("file_path") or event.text("notebook_path"))
    if tool == "EnterPlanMode":
        return None
    if tool == "Bash":
        return lambda dialog: dialog.shows_whole(event.text("command"))
    if tool == "Read":
        return lambda dialog: dialog.box.startswith((f"Read({path})", f"Read({path}·"))
    if path:
        question = re.compile(rf"Doyouwantto(?:create|overwrite|\w+?to){re.escape(os.path.basename(path))}\?")
        change = event.text("content") or event.text("new_string") or event.text("old_string")
        return lambda dialog: bool(question.search(dialog.frame)) and dialog.shows_start_of(change)
    name = _plain(tool.rpartition("__")[2].removeprefix("Web"))
    return lambda dialog: (
        name in _plain(dialog.frame + dialog.box)
        and dialog.shows_start_of(*scalars(event.tool_input), event.text("url"))
    )
