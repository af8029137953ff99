"""`doctor --live` on the real CLIs."""

import json

import pytest

from tauwatch.clients.doctor.trial import PROMPT
from tests.clients.test_doctor_live import left_behind

pytestmark = pytest.mark.providers

EVIDENCE = ("readiness", "prompt box", "receipt", "answer", "usage", "tools", "gauges")


def examine(box, **options):
    done = box.run("doctor", "--live", "--yes", "--json", **options)
    assert str(box.home) not in done.stdout + done.stderr and "made-up" not in done.stdout
    assert not left_behind(box)
    found = {each["check"]: each for each in json.loads(done.stdout)}
    assert done.returncode == any(each["status"] == "problem" for each in found.values())
    return found


@pytest.mark.needs("a package")
def test_all_evidence_arrives_for_one_prompt(cli, box, model):
    model.replies_to[PROMPT] = cli.tool("status", status="done")
    found = examine(box)
    assert [found[f"{cli.name} {each}"]["status"] for each in EVIDENCE] == ["ok"] * 7, found
    assert model.prompts == [PROMPT]
    assert found[f"{cli.name} evidence hooks"]["detail"]
    assert box.call("agent list") == []


def test_trust_dialog_is_reported_and_not_answered(install, box, model):
    install("claude")
    (elsewhere := box.home / "elsewhere").mkdir()
    assert "asks for your trust" in examine(box, cwd=elsewhere)["claude readiness"]["detail"]
    projects = json.loads((box.home / ".claude.json").read_text())["projects"]
    assert not projects.get(str(elsewhere), {}).get("hasTrustDialogAccepted") and not model.prompts


def test_usage_limit_is_reported_and_not_waited_out(install, box, model):
    install("codex").give_up_soon()
    model.resets["Bearer made-up"] = model.window_ends
    found = examine(box)
    assert found["codex receipt"]["status"] == "ok" and "usage limit" in found["codex answer"]["detail"]


def test_sign_in_screen_is_reported(install, box):
    cli = install("gemini")
    cli.set(security={})
    del box.environment["GEMINI_API_KEY"]
    assert "sign-in" in examine(box)["gemini readiness"]["detail"]
