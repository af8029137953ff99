"""The terms of a command are told only where a CLI leaves no doubt of them."""

import json

import pytest

from tauwatch.runtime.providers.codex.calls import terms_of
from tauwatch.runtime.providers.evidence import ShellTerms
from tauwatch.runtime.providers.gemini.requests import Call, request_in
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.opencode.dialog import ReportedDialog

PLAIN, OUTSIDE = ShellTerms(), ShellTerms(leaves_sandbox=True)
ESCALATED = 'sandbox_permissions: "require_escalated"'


def script(source, call_id="1"):
    return {"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": source}


def command(more="", call_id="1"):
    return script(f'text(await tools.exec_command({{cmd: "make", {more}}}))', call_id)


def result(text, call_id="1"):
    return {"type": "custom_tool_call_output", "call_id": call_id, "output": text}


def codex_terms(tmp_path, items, policy="on-request"):
    rows = [{"type": "turn_context", "payload": {"cwd": "/shop", "approval_policy": policy}}]
    rows += [{"type": "response_item", "payload": item} for item in items]
    (path := tmp_path / "rollout").write_text("".join(json.dumps(row) + "\n" for row in rows))
    hook = HookPayload(
        "PermissionRequest", cwd="/shop", transcript_path=str(path), tool_input={"command": "make"}
    )
    return terms_of(hook, "/shop")


@pytest.mark.parametrize(
    ("items", "terms"),
    [
        ([command()], PLAIN),
        ([command(f'{ESCALATED}, justification: "a, b: {{c}}", prefix_rule: ["make"]')], OUTSIDE),
        ([script('const r = await tools.exec_command({"cmd":"make"});\ntext(r.output);\n')], PLAIN),
        ([{"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "make"}'}], PLAIN),
        ([command('shell: "./mine"')], ShellTerms(options=('with shell "./mine"',))),
        ([command(), result("Script completed"), command(ESCALATED, "2")], OUTSIDE),
        ([], None),
        ([command(), command(ESCALATED, "2")], None),
        ([command('workdir: "sub"')], None),
        ([command('sandbox_permissions: "with_additional_permissions"')], None),
        ([command('environment_id: "far"')], None),
        ([command("...more")], None),
        ([command('sandbox_permissions: "require" + "_escalated"')], None),
        ([script("go()"), result("Script running with cell ID 1"), command(call_id="2")], None),
        ([script('// text(await tools.exec_command({cmd: "make"}))')], None),
    ],
)
def test_codex_call_is_read_from_its_transcript(tmp_path, items, terms):
    assert codex_terms(tmp_path, items) == terms


def test_codex_policy_that_retries_outside_the_sandbox_leaves_that_unknown(tmp_path):
    assert codex_terms(tmp_path, [command()], "untrusted") is None


@pytest.mark.parametrize(
    ("calls", "terms"),
    [
        ([{"description": "Build"}], PLAIN),
        ([], None),
        ([{}, {"dir_path": "sub"}], None),
        ([{}, {"is_background": True}], None),
        ([{"additional_permissions": {"network": True}}], None),
    ],
)
def test_gemini_request_has_the_terms_of_its_one_call(calls, terms):
    calls = [Call("run_shell_command", {"command": "make", **each}) for each in calls]
    assert request_in({"type": "exec", "command": "make"}, "/shop", calls)[0].terms == terms


@pytest.mark.parametrize(
    ("permission", "shell", "terms"),
    [
        ("bash", {"command": "make", "timeout": 5}, PLAIN),
        ("bash", None, None),
        ("bash", {"command": "other"}, None),
        ("external_directory", {"command": "make"}, None),
    ],
)
def test_opencode_request_has_terms_only_with_its_call(permission, shell, terms):
    assert ReportedDialog(permission, {"command": "make"}, "1", "/shop", shell).request.terms == terms
