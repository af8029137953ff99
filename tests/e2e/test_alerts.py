import json

from tests.support.box import approval
from tests.support.waiting import until

FOCUS_IN, FOCUS_OUT = "\x1b[I", "\x1b[O"


def title(terminal):
    return terminal.look(lambda screen: screen.title)


def test_one_alert_for_each_blocker_and_none_for_the_pane_in_sight(box):
    box.configure('[delivery]\nheld_alert = "10ms"')
    seen, hidden = box.start().puppet("seen"), box.puppet("hidden")
    terminal = box.attach()
    seen.report("blocked", "in sight")
    box.wait("seen", "action_required")
    box.call("agent input", "hidden", "x")
    for _ in range(2):
        hidden.report("blocked", "may I; please")
    box.wait("hidden", "action_required")
    box.send("hidden", "held behind it")
    terminal.until(lambda: title(terminal) == "(3) tauwatch main")
    box.call(*approval(title="Ship\x1b]0;x\a"), **seen.identity)
    terminal.until(lambda: "]9;tauwatch @seen approval: Ship␛]0,x␇\a\a".encode() in terminal.output)
    assert b"]9;tauwatch @hidden needs you: may I, please\a\a" in terminal.output
    assert terminal.output.count(b"\x1b]9;") == 2


def test_pane_in_a_window_without_focus_is_not_being_looked_at(box):
    box.configure('[alerts]\nnotification = "osc777"\nbell = false\n[inbox]\ncompletion = "alert"')
    bot = box.start().puppet()
    terminal = box.attach()
    terminal.press(FOCUS_OUT, "a")
    bot.wait_for(b"a")
    bot.take_turn("All green")
    terminal.until(lambda: b"\x1b]777;notify;tauwatch;@bot finished: All green\a" in terminal.output)
    assert not box.inbox()[0]["read"]
    terminal.press(FOCUS_IN)
    until(lambda: box.inbox()[0]["read"])
    terminal.until(lambda: title(terminal) == "tauwatch main")
    assert (bot.received, b"\a\a" in terminal.output) == (b"a", False)


def test_command_gets_the_item_with_no_client_attached_and_its_failure_is_reported(box):
    log = box.home / "alerts"
    box.configure(
        f'[alerts]\ncommand = "cat >> {log}; echo no network >&2; false"\n[inbox]\ncompletion = "off"'
    )
    bot = box.start().puppet()
    bot.take_turn()
    bot.report("blocked", "$(touch ran)")
    (problem,) = until(lambda: box.inbox("problem"))
    alert = json.loads(log.read_text())
    assert (alert["session"], alert["agent"], alert["title"]) == ("main", "bot", "$(touch ran)")
    assert "no network" in problem["body"]
    assert box.inbox("completion") == []
