"""Reads Codex's permission dialogs off the screen, and tells which request each is for."""

import os
import re

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog, scalars, squeezed
from tauwatch.runtime.providers.hook_payload import HookPayload

_PATCHED = re.compile(r"^\*\*\* \w+ File: (.+)", re.MULTILINE)
_CUT = re.compile(r"\[…\d+lines\].*")
_PARTS = re.compile(r"(Wouldyouliketo.*?\?|Allowthe.*?\?)(.*)1\.(?:Yes,proceed\(y\)|AllowRunthe)")


def read_dialog(rows: list[str]) -> ScreenDialog | None:
    rows = [squeezed(row) for row in rows]
    tops = [y for y, row in enumerate(rows) if row.startswith(("Wouldyouliketo", "Allowthe"))]
    if not (tops and (parts := _PARTS.match("".join(rows[tops[-1] :])))):
        return None
    box = parts[2].partition("$")[2] if "command" in parts[1] and parts[1].startswith("Would") else parts[2]
    return ScreenDialog(parts[1], _CUT.sub("", box), is_cut=bool(_CUT.search(box)))


def recogniser(event: HookPayload) -> Recognises | None:
    tool = event.tool_name
    command = event.text("command")
    if tool == "Bash":
        return lambda dialog: "runthefollowingcommand" in dialog.frame and dialog.shows_whole(command)
    if tool == "apply_patch":
        names = [squeezed(os.path.basename(path)) for path in _PATCHED.findall(command)]
        return lambda dialog: (
            "followingedits" in dialog.frame and (dialog.is_cut or any(name in dialog.box for name in names))
        )
    if tool.startswith("mcp__"):
        question = f'runtool"{tool.rpartition("__")[2]}"?'
        return lambda dialog: (
            dialog.frame.endswith(question) and dialog.shows_start_of(*scalars(event.tool_input)[:1])
        )
    return None
