"""Words Copilot CLI's permission requests, reads their dialogs, and tells which request each is for."""

import json
import os
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog, scalars, squeezed
from tauwatch.runtime.providers.evidence import PermissionAsked, ShellTerms
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.shell_terms import IN_BACKGROUND, shell_terms

_FIRST_CHOICE = "1.Yes"
_QUESTION = "Doyouwantto"
_SWITCHES = {"is_async": IN_BACKGROUND, "detach": "detached from its CLI"}


def read_dialog(display: Sequence[str]) -> ScreenDialog | None:
    """The permission dialog. Its frame is its question; its box is the inner one, or else all above that."""
    top = max((y for y, row in enumerate(display) if row.startswith("╭")), default=-1)
    rows = [row for row in display[top + 1 :] if row.startswith("│")]
    texts = [squeezed(row) for row in rows]
    # Only the dialog's own rows start just inside its frame.
    choices = max((y for y, text in enumerate(texts) if text == _FIRST_CHOICE), default=0)
    asks = [y for y in range(choices) if texts[y].startswith(_QUESTION) and not rows[y].startswith("│ │")]
    if not asks:
        return None
    above = rows[: asks[-1]]
    inner = [row for row in above if row.startswith("│ │")]
    is_cut = top < 0 and not any(row.startswith("│ ╭") for row in above)
    return ScreenDialog("".join(texts[asks[-1] : choices]), squeezed(inner or above), is_cut)


def _terms(request: Any, arguments: Any, directory: str) -> ShellTerms | None:
    """The terms of a command, if it is known to run as it is shown, in a new shell in `directory`."""
    if not isinstance(arguments, dict) or arguments.get("command") != request["fullCommandText"]:
        return None
    starts_in = [each.get("workingDirectory") for each in request.get("commandSegments") or []][:1]
    if starts_in != [directory] or request.get("requestSandboxPermissive") or request.get("sandboxPathGrant"):
        return None
    given = arguments | {"is_async": arguments.get("mode") not in (None, "sync")}
    terms = shell_terms(given, ignored=("command", "description", "initial_wait", "mode"), switches=_SWITCHES)
    return terms and replace(terms, leaves_sandbox=bool(request.get("requestSandboxBypass")))


def _command(request: Any, arguments: Any, directory: str) -> tuple[PermissionAsked, Recognises]:
    command = request["fullCommandText"]
    given = (arguments if isinstance(arguments, dict) else {}) | {"command": command}
    if request.get("requestSandboxBypass"):
        given["outside its sandbox"] = True
    asked = permission_request("bash", given, directory, _terms(request, arguments, directory))
    return asked, lambda dialog: "runthiscommand" in dialog.frame and dialog.shows_whole(command)


def _edit(request: Any, directory: str) -> tuple[PermissionAsked, Recognises]:
    path = request["fileName"]
    asked = permission_request("an edit", {"file_path": path, "diff": request["diff"].strip("\n")}, directory)
    ending = squeezed(f"{os.sep}{os.path.basename(path)}?")
    return asked, lambda dialog: dialog.frame.endswith(ending)


def _paths(request: Any, paths: list[str], directory: str) -> tuple[PermissionAsked, Recognises]:
    """The request that comes before a call's own, if the call reaches outside the allowed directories."""
    purpose = request.get("fullCommandText") or request.get("intention") or ""
    detail = f"{purpose}\n\nIt reaches outside the allowed directories:\n" + "\n".join(paths)
    asked = PermissionAsked(f"needs approval for access to {', '.join(paths)}", detail.strip(), directory)
    return asked, lambda dialog: "allowthis" in dialog.frame and dialog.shows_whole("".join(paths))


def _tool(prompt: Any, directory: str) -> tuple[PermissionAsked, Recognises]:
    arguments = prompt.get("args") or {}
    asked = permission_request(f"{prompt['serverName']}/{prompt['toolName']}", arguments, directory)
    shown = json.dumps(arguments, ensure_ascii=False)
    return (
        asked,
        lambda dialog: (
            "usethistool" in dialog.frame
            and (dialog.shows_whole(shown) or dialog.shows_start_of(*scalars(arguments)))
        ),
    )


def described(data: Any, calls: dict[str, Any], directory: str) -> tuple[PermissionAsked, Recognises | None]:
    """A request of the transcript, and a test for its dialog. With none, it is answered in the terminal."""
    request = data["permissionRequest"]
    prompt = data.get("promptRequest") or request
    match prompt["kind"]:
        case "commands":
            return _command(request, calls.get(request.get("toolCallId"), {}).get("arguments"), directory)
        case "write":
            return _edit(request, directory)
        case "path":
            return _paths(request, prompt["paths"], directory)
        case "mcp":
            return _tool(prompt, directory)
    given = {name: value for name, value in request.items() if name not in ("kind", "toolCallId")}
    asked = permission_request(request["kind"], given, directory)
    if prompt["kind"] == "url":
        return asked, lambda dialog: dialog.shows_whole(prompt["url"])
    return asked, None
