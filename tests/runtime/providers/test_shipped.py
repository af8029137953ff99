"""A provider that is shipped as a file is offered as a built-in is, and refuses what a file cannot give."""

import json

import pytest

from tauwatch.clients.completion import complete
from tests.support.scripts import put_script
from tests.support.terminal import PREFIX
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def stand_in(box):
    put_script(box, "kimi", 'echo "$@" >>~/started; printf "> "; exec cat')


def doctor(box):
    return {each["check"]: each for each in json.loads(box.run("--json", "doctor").stdout)}


def test_completion_doctor_and_the_settings_name_it(box, monkeypatch):
    monkeypatch.setenv("TAUWATCH_HOME", str(box.tauwatch_home))
    assert complete(["agent", "spawn", "bot", "--provider", "ki"]) == ["kimi"]
    assert doctor(box)["kimi"]["status"] == "ok"
    assert "providers.kimi.args" in box.run("config", "show").stdout


def test_form_offers_it_without_a_model(session):
    session.configure("[agents]\ndefault_provider = 'kimi'")
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "n")
    terminal.wait_for("kimi", "Arguments")
    assert "Model" not in terminal.text


def test_users_file_goes_first_and_its_agent_keeps_the_copy(session):
    session.provider("kimi", "program = 'kimi'\nargs = ['--mine']\nready = '^> $'")
    found = doctor(session)
    assert "kimi.toml is used instead" in found["provider kimi"]["detail"] and "kimi" not in found
    session.call("agent spawn", "bot", "--provider", "kimi")
    session.wait("bot", "ready")
    (session.tauwatch_home / "providers" / "kimi.toml").unlink()
    session.call("agent clear", "bot")
    until(lambda: (session.home / "started").read_text() == "--mine\n--mine\n")


def test_what_a_file_cannot_give_is_refused(session, repo):
    def refusal(*words):
        return session.refusal(*words).message

    assert "takes no model" in refusal("agent spawn", "bot", "--provider", "kimi", "--model", "k2")
    assert "has no mode" in refusal("task", "count", "--provider", "kimi", "--mode", "edit")
    session.library_file("profiles/job.toml", 'provider = "kimi"\ninstructions = "Count."')
    assert "cannot do a run" in refusal("run start", "job")
    session.call("agent spawn", "bot", "--provider", "kimi")
    assert "further directory" in refusal("agent set", "bot", f"add_dir={session.home}")
    assert "reports no usage" in refusal("agent set", "bot", "budget=5")
    session.library_file(
        "library/skills/wash/SKILL.md", "---\nname: wash\ndescription: Washes\n---\nGently.\n"
    )
    assert "cannot take a skill" in refusal("skill deploy", "wash", "bot")
    assert "that this can try" in session.run("doctor", "--live", "--yes").stderr
