"""A host's rules are made, listed and revoked from the session that follows it."""

import pytest

from tauwatch.protocol.roles import DEVICE
from tests.support.dialogs import Asker
from tests.support.openssh import Sshd
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system


def test_rule_is_kept_where_its_agent_runs(session, machine):
    with Sshd(machine()) as east:
        amy = Asker.spawn(east.box.start(), "amy")
        east.introduce(session, "east")
        assert session.run("host", "add", "east").returncode == 0
        amy.asks("make test")
        (item,) = until(lambda: [each for each in session.inbox() if each["choices"]])
        assert session.refusal("rule add", item["id"], **{DEVICE: "phone:inbox"}).code == "unauthorized"
        typed = ("inbox resolve", item["id"], "--text", "hello")
        assert session.refusal(*typed, **{DEVICE: "phone:inbox"}).code == "unauthorized"
        terminal = session.attach()
        terminal.press(PREFIX, "i")
        terminal.wait_for("A always allow")
        terminal.press("\x1b[H", "A")
        amy.takes(b"1")
        terminal.wait_for("Nothing needs you")
        (rule,) = session.call("rule list")
        assert (rule["host"], session.call("rule list", "--here")) == ("east", [])
        session.call("rule revoke", rule["id"])
        assert east.box.call("rule list") == []
