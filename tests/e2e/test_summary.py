"""The summary after an absence."""

from tests.support.absence import go_away
from tests.support.limits import lengthen
from tests.support.terminal import PREFIX
from tests.support.transcript import Transcript, response
from tests.support.waiting import until


def test_morning_after_has_each_outcome_with_its_diff(session, tasks):
    commits = "for n in 1 2; do echo part$n >f$n; git add .; git commit -qm $n; done"
    tasks.done("landed", commits)
    session.call("agent finish", "landed", "--by", "rebase")
    tasks.done("ready", "echo socks >socks")
    tasks.done("broken", "echo oops >oops", "--check", "false")
    session.refusal("agent finish", "broken")
    session.puppet("asker").report("blocked", "needs approval: rm -rf build/")
    session.wait("asker", "action_required")
    go_away(session)
    terminal = session.terminal()
    terminal.wait_for("away  the last 8h", "1 needs you · 1 failed · 1 finished · 1 landed", "@asker  rm -rf")
    for diff in ("+ oops", "+ socks", "+ part1"):
        terminal.press("j")
        terminal.wait_for(diff)
    terminal.wait_for("@landed  Do landed", "+ part2")
    terminal.press("k", "\r")
    terminal.wait_for("F finish", "socks")
    terminal.press(PREFIX, "N", "j", "g")
    terminal.wait_for("Git  @broken", "+ oops")
    assert "away" not in session.attach().text


def test_only_what_was_spent_meanwhile_is_counted(session, claude):
    transcript = Transcript(session, claude)
    transcript.turn("one", lambda: response(tokens=(500_000, 0, 0, 0)))
    before = until(lambda: (usage := session.agent("bot")["usage"])["tokens"] == 501_100 and usage)
    transcript.turn("two", lambda: response(tokens=(250_000, 0, 0, 0)))
    until(lambda: session.agent("bot")["usage"]["tokens"] == 752_200)
    go_away(session, spent=before)
    session.terminal().wait_for("1 finished · $0.25 spent")


def test_agent_in_a_shared_checkout_has_each_of_its_turns(session, tasks):
    tasks.start("bot")
    for word in ("hats", "socks"):
        tasks.turn("bot", f"echo {word} >{word}")
    until(lambda: session.call("ls")[0]["added"] == 2)
    go_away(session)
    session.terminal().wait_for("+ hats", "+ socks")


def test_quiet_absence_shows_no_summary(session):
    session.shell("sh")
    go_away(session)
    terminal = session.attach()
    terminal.press("echo he''re\r")
    terminal.wait_for("here")


def test_client_that_stayed_attached_is_told_and_loses_no_key(box):
    lengthen(box, "runtime.supervision.presence._AWAY_AFTER", 0)
    bot = box.start().puppet()
    terminal = box.attach()
    terminal.press("a")
    bot.wait_for(b"a")
    bot.take_turn("All done")
    until(box.inbox)
    terminal.press("b")
    terminal.wait_for("N for what you missed: 1 finished")
    bot.wait_for(b"ab")
