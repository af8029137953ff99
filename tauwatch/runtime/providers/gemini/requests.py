"""What Gemini CLI's notification of a dialog asks for, and what that dialog shows."""

import os
from typing import Any, NamedTuple

from tauwatch.runtime.providers.evidence import PermissionAsked
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.permissions import command_marks


class Call(NamedTuple):
    tool: str
    arguments: Any


def request_in(details: dict[str, Any], cwd: str, calls: list[Call]) -> tuple[PermissionAsked, list[str]]:
    """The notification has few of the arguments. The rest are in `calls`, which have begun and not ended."""
    match details:
        case {"type": "exec", "command": str(command)}:
            places = {
                os.path.normpath(os.path.join(cwd, str(each.arguments.get("dir_path") or "")))
                for each in calls
                if isinstance(each.arguments, dict) and each.arguments.get("command") == command
            }
            request = permission_request(
                "a command", {"command": command}, " or ".join(sorted(places)) or cwd
            )
            return request, command_marks(command, "╮", "╰")
        case {"type": "edit", "filePath": str(path)}:
            edit = {"file_path": path, "diff": details.get("fileDiff")}
            return permission_request("an edit", edit, cwd), [os.path.basename(path)]
        case {"type": "info", "urls": [first, *_] as urls}:
            return permission_request("a fetch", {"url": " ".join(map(str, urls))}, cwd), [str(first)]
        case {"type": "mcp", "serverName": server, "toolName": tool}:
            name = f"mcp_{server}_{tool}"
            given = [each.arguments for each in calls if each.tool == name]
            is_plain = len(given) == 1  # of several calls, nothing says which one this is
            request = permission_request(name, given[0] if is_plain else given, cwd)
            return request, [f'MCPtool"{tool}"fromserver"{server}"'] * is_plain
        case {"type": "ask_user"}:
            return PermissionAsked("has a question", "Its terminal shows the question."), []
    title = str(details.get("title", "a tool"))
    return PermissionAsked(f"needs approval: {title}", str(details.get("prompt", title))), []
