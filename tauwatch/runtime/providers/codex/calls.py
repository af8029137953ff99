"""Finds the terms of a command for which Codex asks permission.

Its hook has the text and the directory, but says nothing of the sandbox or the shell. Those are only in the
model's call, which its transcript has either as JSON or as a script that calls the tool.
"""

import contextlib
import json
import os
import re
from typing import Any

from tauwatch.runtime.providers.evidence import ShellTerms
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.shell_terms import shell_terms
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, joined, latest_rows

Arguments = dict[str, Any]

_TOOL = "exec_command"
_SCRIPT_TOOL = "exec"
_STILL_RUNNING = "Script running"
_IGNORED = ("cmd", "workdir", "justification", "prefix_rule", "max_output_tokens", "yield_time_ms")
_LEAVES_SANDBOX = {None: False, "use_default": False, "require_escalated": True}
# Under another policy, an approved command that fails in the sandbox may be run again outside it.
_KEEPS_TO_SANDBOX = "on-request"

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_LITERAL = rf"{_STRING}|\d+|true|false|null|\[(?:\s*+{_STRING}\s*+,?)*\s*+\]"
_FIELD = re.compile(rf'\s*+(?:"(\w+)"|(\w+))\s*+:\s*+({_LITERAL})\s*+(?:,|(?=\}}))', re.ASCII)
_CALL = rf"await tools\.{_TOOL}\(\s*+(\{{(?:{_FIELD.pattern})*\s*+\}})\s*+\)"
_STATEMENTS = [
    re.compile(rf"\s*+{statement}[ \t]*(?:;|\n|\Z)", re.ASCII)
    for statement in (
        rf"text\({_CALL}\)",
        rf"text\(\({_CALL}\)\.output\)",
        rf"(?:const|let) \w+ = {_CALL}",
        r"text\((?:\w+(?:\.\w+)?|JSON\.stringify\(\w+\))\)",
    )
]


def calls_in_script(script: str) -> list[Arguments] | None:
    """The arguments of each command in a script. None unless all it does is run literal ones and print."""
    calls = []
    script = script.rstrip()
    position = 0
    while position < len(script):
        found = next(filter(None, (each.match(script, position) for each in _STATEMENTS)), None)
        if found is None:
            return None
        if found.groups():
            fields = _FIELD.findall(found[1])
            try:
                calls.append({quoted or bare: json.loads(value) for quoted, bare, value in fields})
            except ValueError:
                return None
        position = found.end()
    return calls


def _open_calls(path: str) -> tuple[list[Arguments], dict[str, Any]]:
    """This turn's commands that have no result yet, and the turn's settings, if those are in reach.

    There are no commands if a script that cannot be read is running, since that might ask for any.
    """
    calls: list[Arguments] = []
    ended = set()
    settings: dict[str, Any] = {}
    for row in latest_rows(path):
        item = row["payload"]
        kind = item.get("type")
        if row["type"] == "turn_context":
            settings = settings or item
        elif kind == "task_started":
            break
        elif kind in ("function_call_output", "custom_tool_call_output"):
            if not joined(item["output"]).startswith(_STILL_RUNNING):
                ended.add(item["call_id"])
        elif item.get("call_id") in ended:
            continue
        elif kind == "function_call" and item["name"] == _TOOL:
            calls.append(json.loads(item["arguments"]))
        elif kind == "custom_tool_call" and item["name"] == _SCRIPT_TOOL:
            if (in_script := calls_in_script(item["input"])) is None:
                return [], settings
            calls += in_script
    return calls, settings


def _terms_of_call(call: Arguments, policy: object) -> ShellTerms | None:
    rest = dict(call)
    leaves_sandbox = _LEAVES_SANDBOX.get(rest.pop("sandbox_permissions", None))
    if leaves_sandbox is None or not (leaves_sandbox or policy == _KEEPS_TO_SANDBOX):
        return None
    chosen = {name: rest.pop(name, None) for name in ("login", "shell")}
    if (terms := shell_terms(rest, ignored=_IGNORED, switches={"tty": "in a terminal"})) is None:
        return None
    options = (f"with {name} {json.dumps(value)}" for name, value in chosen.items() if value is not None)
    return ShellTerms(leaves_sandbox, (*terms.options, *options))


def terms_of(event: HookPayload, cwd: str) -> ShellTerms | None:
    """The terms of the command that a hook asks about, if every call that it could be has the same."""
    with contextlib.suppress(*UNKNOWN_FORM):
        calls, settings = _open_calls(event.transcript_path or "")
        meant = [each for each in calls if each.get("cmd") == event.text("command")]
        places = {os.path.join(settings.get("cwd", cwd), each.get("workdir") or "") for each in meant}
        terms = {_terms_of_call(each, settings.get("approval_policy")) for each in meant}
        if len(terms) == 1 and set(map(os.path.normpath, places)) == {event.cwd}:
            return terms.pop()
    return None
