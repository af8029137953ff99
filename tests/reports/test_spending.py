import json
import time

from tauwatch.common.dates import iso_time
from tests.support.puppet import COMPOSER, Puppet
from tests.support.terminal import PREFIX
from tests.support.transcript import Transcript, response
from tests.support.waiting import until


def test_usage_screen_charts_spend_and_groups_it_with_subtree_totals(session, claude):
    (session.home / "infra").mkdir()
    with Puppet(session.home / "second") as child:
        (session.bin / "claude").unlink()
        (session.bin / "claude").symlink_to(child.program)
        session.call("agent spawn", "child", "--provider", "claude", "--parent", "bot", "--cwd", "~/infra")
        child.wait_for_launch()
        child.say(COMPOSER)
    own, below = Transcript(session, claude), Transcript(session, child, "below")
    own.add(response(tokens=(10**6, 0, 0, 0)), response(model="unpriced", tokens=(500, 0, 0, 0)))
    for days in (0.5, 3):
        row = json.loads(response(tokens=(0, 0, 0, 400_000))) | {
            "timestamp": iso_time(time.time() - days * 86400)
        }
        below.add(json.dumps(row) + "\n")
    own.name()
    below.name()
    until(lambda: [agent["usage"]["cost"] for agent in session.call("agent list")] == [1, 4])

    terminal = session.attach(size=(80, 24))
    terminal.until(lambda: ("$1.00+" in terminal.rows[0], "$5.00+" in terminal.rows[-1]) == (True, True))

    def wait_for_rows(*expected):
        terminal.until(lambda: all(row.split() in map(str.split, terminal.rows) for row in expected))

    terminal.press(PREFIX, "u")
    wait_for_rows(
        "all 1.4M $3.00+", "bot 1.0M $1.00+ $3.00+", "child 400k $2.00", "Spend up to $2.00 an hour"
    )
    lowest = terminal.rows[terminal.find("24 hours ago")[1] - 1]
    assert [len(bar) for bar in lowest.split()] == [2, 2]
    terminal.press("s")
    wait_for_rows("bot 1.0M $1.00+ $5.00+", "child 800k $4.00")
    terminal.press("g")
    wait_for_rows("claude-haiku-4-5 1.8M $5.00", "unpriced 1k ?")
    terminal.press("g")
    wait_for_rows("infra 800k $4.00", "shop 1.0M $1.00+")
