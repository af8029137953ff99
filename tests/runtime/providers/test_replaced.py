"""A user's file goes before a built-in provider of its name, and nothing takes the one for the other."""

import json

import pytest

from tauwatch.config.versions import AGENT_CLIS
from tests.support.scripts import put_script
from tests.support.waiting import until

DEFINITION = "program = 'pi'\nargs = ['--mine']\nready = '^> $'\nassistant = true\n"


@pytest.fixture(autouse=True)
def own_pi(session):
    """A program of that name, in a version that the built-in would warn of."""
    script = 'echo "$@" >>~/started; [ "$1" = --version ] && echo 0.1.0 && exit; printf "> "; exec cat'
    put_script(session, "pi", script)
    session.provider("pi", DEFINITION)


def test_agent_is_launched_by_the_file_and_its_version_is_not_judged(session):
    done = session.run("agent", "spawn", "bot", "--provider", "pi")
    assert (done.returncode, done.stderr) == (0, "")
    session.wait("bot", "ready")
    session.wait_for_delivery(session.send("bot", "hello"), reason="no_receipt_expected")
    assert AGENT_CLIS["pi"].tested not in json.dumps(session.call("agent explain", "bot"))
    assert ((session.home / "started").read_text(), session.inbox()) == ("--mine\n", [])


def test_doctor_mentions_the_file_and_tries_no_built_in(session):
    found = {each["check"]: each for each in json.loads(session.run("--json", "doctor").stdout)}
    assert "pi.toml is used instead of the built-in" in found["provider pi"]["detail"]
    assert "pi" not in found and "pi evidence" not in found
    assert "No agent CLI" in session.run("doctor", "--live", "--yes").stderr
    assert not (session.home / "started").exists()


def test_run_and_stored_conversation_are_refused(session):
    session.library_file("profiles/job.toml", 'provider = "pi"\ninstructions = "Count."')
    assert "pi.toml" in str(session.refusal("run start", "job"))
    rows = [
        {"type": "session", "id": "old", "cwd": str(session.project)},
        {
            "type": "message",
            "id": "1",
            "timestamp": "2026-01-01",
            "message": {"role": "user", "content": "a"},
        },
    ]
    (folder := session.home / ".pi/agent/sessions/shop").mkdir(parents=True)
    (folder / "old.jsonl").write_text("\n".join(json.dumps(row, separators=(",", ":")) for row in rows))
    assert "pi.toml" in str(session.refusal("agent spawn", "bot", "--conversation", "old"))
    assert not (session.home / "started").exists()


def meet_a_limit(session, claude):
    session.send("bot", "one")
    prompt = claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt=prompt)
    claude.report("error", "You've hit your weekly limit")
    return until(lambda: session.inbox("problem"))[0]


def test_it_is_not_offered_at_a_limit(session, claude):
    assert meet_a_limit(session, claude)["choices"] == ["try now"]


def test_offer_that_is_older_than_the_file_is_refused_and_without_it_pi_asks(session, claude):
    file = session.tauwatch_home / "providers/pi.toml"
    file.unlink()
    item = meet_a_limit(session, claude)
    session.provider("pi", DEFINITION)
    assert "pi.toml" in str(session.refusal("inbox resolve", item["id"], "continue with pi"))
    file.unlink()
    session.call("inbox resolve", item["id"], "continue with pi")
    until(lambda: any("--tauwatch-mode ask" in path.read_text() for path in session.home.glob("started")))
