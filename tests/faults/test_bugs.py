"""Bugs, planted in the session's process as it starts, and the log that they leave."""

import stat

import pytest

from tests.support.puppet import pasted
from tests.support.terminal import PREFIX

pytestmark = pytest.mark.faults

PLANTER = """
import importlib, sys
if "tauwatch.host.session" in sys.orig_argv:
    owner = getattr(importlib.import_module({module!r}), {owner!r})
    original = getattr(owner, {method!r})
    def faulty(self, *arguments):
        if {condition}:
            raise RuntimeError(arguments, __import__("os").environ["SECRET"])
        return original(self, *arguments)
    setattr(owner, {method!r}, faulty)
"""


@pytest.fixture
def plant(box):
    def plant(where, condition):
        module, owner, method = where.rsplit(".", 2)
        text = PLANTER.format(module=f"tauwatch.{module}", owner=owner, method=method, condition=condition)
        (box.home / "sitecustomize.py").write_text(text)
        box.environment |= {"PYTHONPATH": str(box.home), "SECRET": "hunter2"}
        return box.start()

    yield plant
    logs = list(box.session_directory.glob("session.log*"))
    text = "".join(path.read_text() for path in logs)
    assert "RuntimeError" in text
    assert not any(secret in text for secret in ("hunter2", "boom"))
    for path in logs:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        path.write_text("")


def test_adapter_that_fails_holds_its_own_messages_and_harms_nothing_else(plant):
    box = plant("runtime.providers.command.CommandObserver.output", "b'b' + b'oom' in arguments[0]")
    broken, other = box.puppet("broken"), box.puppet("other")
    terminal = box.attach()
    broken.say("boom")
    terminal.wait_for("boom", "can no longer be followed")
    held = box.send("broken", "later")
    terminal.press("keys")
    broken.wait_for(b"keys")
    box.send("other", "hello")
    other.wait_for(pasted("hello"))
    assert held["reason"] == "no_evidence"

    box.restart().wait_for_delivery(held, delivery_state="submitted")
    assert not any("followed" in item["title"] for item in box.inbox())


@pytest.mark.parametrize(
    ("where", "condition", "keys"),
    [
        ("screens.overview.Overview.redraw", "True", (PREFIX, "o")),
        ("widgets.terminal.view.TerminalView.pane_rang", "self.size.width < 60", ()),
    ],
)
def test_app_that_fails_ends_alone(plant, where, condition, keys):
    box = plant(where, condition)
    bot = box.puppet()
    doomed, other = box.attach(size=(50, 20)), box.attach()
    bot.say("laid out")
    other.wait_for("laid out")  # until then its view has no width
    doomed.press(*keys)
    bot.say("\aboom")
    bot.report("working")
    assert doomed.wait_for_exit() == 1
    doomed.wait_for("hit a bug")
    other.wait_for("boom", "responding")
    other.press("x")
    bot.wait_for(b"x")


def test_command_that_fails_again_and_again_harms_no_other_and_the_log_rotates(plant):
    box = plant("runtime.agents.roster.Roster.find", "arguments[0].endswith('oom')")
    box.puppet()
    while not (box.session_directory / "session.log.2").exists():
        assert box.refusal("agent show", "boom").code == "internal_error"
    assert max(path.stat().st_size for path in box.session_directory.glob("session.log*")) <= 2**20
    assert box.agent("bot")["input"]["state"] == "ready"
