import sys

from tests.support.waiting import until

HUNGRY = "held = bytearray(b'x') * 80_000_000\nprint('full')\nwhile True: pass"


def test_metrics_cover_the_process_tree_and_turns_outlast_a_pause(session):
    bot = session.puppet()
    delivery = session.send("bot", "hello")
    bot.prompt(1)
    bot.take_turn()
    session.wait_for_delivery(delivery, delivery_phase="finished")
    script = ("sh", "-c", '"$0" -c "$1"; true', sys.executable, HUNGRY)
    session.call("agent spawn", "hungry", "--provider", "command", "--", *script)
    session.wait_for_text("hungry", "full")

    idle, hungry = session.call("agent metrics")
    assert (idle["agent"], idle["turns"], hungry["turns"]) == ("bot", 1, 0)
    assert hungry["memory_bytes"] > 80_000_000 > idle["memory_bytes"] > 0
    assert hungry["cpu_percent"] > idle["cpu_percent"]
    session.call("agent pause", "hungry")
    until(lambda: session.call("agent metrics", "bot")["uptime_seconds"] > idle["uptime_seconds"])

    session.call("agent pause", "bot")
    nothing = dict.fromkeys(("cpu_percent", "memory_bytes", "uptime_seconds"))
    assert session.report("agent", "metrics", "bot") == {"agent": "bot", **nothing, "turns": 1}
    assert session.refusal("agent metrics", "nobody").code == "not_found"
