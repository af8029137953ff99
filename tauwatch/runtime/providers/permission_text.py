"""Words a tool call that needs permission as a person should see it."""

import difflib
import json
from typing import Any

from tauwatch.runtime.providers.evidence import PermissionAsked, ShellTerms

_SHELL_TOOLS = ("Bash", "bash", "shell", "a command", "commandExecution", "execute")
_PATCH_TOOL = "apply_patch"  # Codex's, whose `command` is the patch


def _change(given: dict[str, Any]) -> str | None:
    """The edit that a call makes, as a diff. The fields that it shows are taken out of `given`."""
    if isinstance(given.get("diff"), str):
        return str(given.pop("diff"))
    if isinstance(given.get("content"), str):
        return "The whole file becomes:\n" + "\n".join(
            f"+{line}" for line in given.pop("content").splitlines()
        )
    if isinstance(given.get("new_string"), str):
        before = str(given.pop("old_string", "")).split("\n")
        after = given.pop("new_string").split("\n")
        return "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=len(before)))[3:])
    return None


def permission_request(
    tool: str, tool_input: Any, directory: str | None = None, terms: ShellTerms | None = None
) -> PermissionAsked:
    """The request for one call. `terms` count only if it is for a shell command."""
    given = dict(tool_input) if isinstance(tool_input, dict) else {"input": tool_input}
    key = next((each for each in ("command", "file_path", "url") if isinstance(given.get(each), str)), None)
    if key is None:
        subject = json.dumps(tool_input, indent=2, ensure_ascii=False)
        return PermissionAsked(f"needs approval for {tool}: {subject}", subject, directory)
    subject = given.pop(key)
    change = _change(given)
    options = (
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if value is not None
    )
    detail = "\n\n".join(filter(None, (subject, change, "\n".join(options))))
    is_command = key == "command" and tool in _SHELL_TOOLS
    return PermissionAsked(
        f"needs approval for {tool}: {subject}",
        detail,
        directory,
        command=subject if is_command else None,
        terms=terms if is_command else None,
        is_edit=change is not None or tool == _PATCH_TOOL,
    )
