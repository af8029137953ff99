"""Reads Gemini CLI's permission requests from its notifications, and recognises their dialogs."""

import os
import re
from typing import Any, NamedTuple

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog, squeezed
from tauwatch.runtime.providers.evidence import PermissionAsked, ShellTerms
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.shell_terms import IN_BACKGROUND, shell_terms

_IGNORED = ("command", "dir_path", "description", "delay_ms", "wait_for_previous")
_HIDDEN = re.compile(r"\.\.\.(?:first|last)?\d+(?:lines?)?hidden.*")
_CHANGED_LINE = re.compile(r"^[-+](?![-+]{2} )(.*\S.*)", re.MULTILINE)


class Call(NamedTuple):
    """A tool call that has begun."""

    tool: str
    arguments: Any


def read_dialog(rows: list[str]) -> ScreenDialog | None:
    rows = rows[max((y for y, row in enumerate(rows) if row.startswith("╭")), default=0) :]
    top, bottom = (
        next((y for y, row in enumerate(rows) if row.startswith(edge)), 0) for edge in ("│ ╭", "│ ╰")
    )
    box = [squeezed(row) for row in rows[top + 1 : bottom]]
    shown = [row for row in box if not _HIDDEN.fullmatch(row)]
    frame = squeezed([*rows[:top], *rows[bottom:]])
    return (
        ScreenDialog(frame, "".join(shown), is_cut=shown != box or top == 0 < bottom)
        if "1.Allowonce2." in frame
        else None
    )


def _fits_edit(path: str, diff: str) -> Recognises:
    name = re.compile(rf"(?:Writingto|Edit|/){re.escape(squeezed(os.path.basename(path)))}(?:\d+of\d+)?[:╰]")

    def fits(dialog: ScreenDialog) -> bool:
        is_named = name.search(dialog.frame) or "…" in dialog.frame  # a narrow one cuts the name short
        change = _CHANGED_LINE.findall(diff)[:1]
        return "Applythischange?" in dialog.frame and bool(is_named) and dialog.shows_start_of(*change)

    return fits


def _terms(calls: list[Call]) -> ShellTerms | None:
    """The terms that these calls have in common. A wider sandbox is asked for in a dialog of its own."""
    terms = {
        shell_terms(each.arguments, ignored=_IGNORED, switches={"is_background": IN_BACKGROUND})
        for each in calls
    }
    return terms.pop() if len(terms) == 1 else None


def request_in(
    details: dict[str, Any], cwd: str, calls: list[Call]
) -> tuple[PermissionAsked, Recognises | None]:
    """The request that a notification stands for, and a test for its dialog.

    The notification has few of the arguments. The rest are in `calls`, which have begun and not ended.

    Where several calls could be meant, nothing says which one is, and it is left to the terminal.
    """
    match details:
        case {"type": "exec", "command": str(command)}:
            meant = [
                each
                for each in calls
                if isinstance(each.arguments, dict) and each.arguments.get("command") == command
            ]
            places = {
                os.path.normpath(os.path.join(cwd, str(each.arguments.get("dir_path") or "")))
                for each in meant
            }
            terms = _terms(meant) if len(places) == 1 else None
            request = permission_request(
                "a command", {"command": command}, " or ".join(sorted(places)) or cwd, terms
            )
            return request, None if len(places) > 1 else lambda dialog: dialog.shows_whole(command)
        case {"type": "edit", "filePath": str(path), "fileDiff": str(diff)}:
            return permission_request("an edit", {"file_path": path, "diff": diff}, cwd), _fits_edit(
                path, diff
            )
        case {"type": "info", "urls": [_, *_] as urls}:
            request = permission_request("a fetch", {"url": " ".join(map(str, urls))}, cwd)
            return request, lambda dialog: all(
                squeezed(str(url)) in dialog.frame + dialog.box for url in urls
            )
        case {"type": "mcp", "serverName": server, "toolName": tool}:
            name = f"mcp_{server}_{tool}"
            question = f'MCPtool"{tool}"fromserver"{server}"?'
            given = [each.arguments for each in calls if each.tool == name]
            if len(given) != 1:
                return permission_request(name, given, cwd), None
            return permission_request(name, given[0], cwd), lambda dialog: question in dialog.frame
    title = str(details.get("title", "a tool"))
    return PermissionAsked(f"needs approval: {title}", str(details.get("prompt", title))), None
