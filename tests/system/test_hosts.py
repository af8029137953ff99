"""Two sessions, each behind its own sshd, as hosts of a third."""

import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.e2e.test_rendering import resize
from tests.support.box import approval
from tests.support.openssh import Sshd
from tests.support.pictures import png
from tests.support.puppet import pasted, request_in
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system


def states(home):
    return {host["name"]: host["state"] for host in home.call("host list")}


def names(home):
    return [agent["name"] for agent in home.call("agent list")]


@pytest.fixture
def hosts(box, machine):
    """`east` and `west`, each with a puppet named bot."""
    with Sshd(machine()) as east, Sshd(machine()) as west:
        box.start()
        for name, host in (("east", east), ("west", west)):
            host.bot, host.name = host.box.start().puppet(), name
            host.introduce(box, name)
            assert box.run("host", "add", name).returncode == 0
        until(lambda: names(box) == ["bot@east", "bot@west"], lambda: box.call("host list"))
        yield east, west


def test_send_and_ask_reach_each_host_with_the_same_receipts(box, hosts):
    (east, west), here = hosts, box.puppet()
    assert box.refusal("send", "bot,bot@east,nobody@west", "never").code == "not_found"
    assert box.refusal("send", "bot,bot@north", "never").code == "not_found"
    assert box.refusal("send", "bot@east", "never", **here.identity).code == "unauthorized"
    assert [agent["name"] for agent in box.call("agent list", **here.identity)] == ["bot"]

    sending = box.later("send", "bot@east,bot,@bot@west", "hello", "--wait", "answered")
    for puppet, answer in ((east.bot, "e"), (here, "h"), (west.bot, "w")):
        puppet.wait_for(pasted("hello"))
        puppet.take_turn(answer)
    receipts = [(each["agent"], each["delivery_state"], each["answer"]) for each in sending.result()]
    assert receipts == [
        (name, "provider_accepted", name.partition("@")[2][:1] or "h")
        for name in ("bot@east", "bot", "bot@west")
    ]
    assert box.call("message show", sending.result()[0]["message_id"]) == sending.result()[0]

    asking = box.later("ask", "bot@west", "why?")
    west.box.call("reply", request_in(west.bot.prompt(2)), "because", **west.bot.identity)
    assert [(each["agent"], each["reply"]) for each in asking.result()] == [("bot@west", "because")]
    assert box.refusal("graph add", "bot", "bot@east").code == "bad_usage"
    session = psutil.Process(box.pid)
    sockets = [each for process in (session, *session.children()) for each in process.net_connections()]
    assert {each.status for each in sockets} == {"ESTABLISHED"}


def test_remote_approval_alerts_here_and_is_answered_in_the_inbox(box, hosts):
    east, _ = hosts
    terminal = box.attach()
    terminal.press(PREFIX, "o")
    terminal.wait_for("Overview", "bot@east", "bot@west")
    waiting = east.box.later(*approval(), "--wait", **east.bot.identity)
    terminal.until(lambda: b"\x1b]9;tauwatch @bot@east approval: Ship it?" in terminal.output)
    ((item),) = box.inbox("approval")
    assert (item["agent"], item["host"]) == ("bot@east", "east")
    terminal.press(PREFIX, "i")
    terminal.wait_for("Risk: downtime")
    terminal.press("2")
    assert waiting.result()["choice"] == "hold"
    terminal.wait_for("Nothing needs you")
    assert box.refusal("inbox resolve", item["id"], "ship").code == "conflict"


def test_remote_terminal_opens_from_the_picker_with_its_scrollback_keys_and_size(box, hosts):
    _, west = hosts
    west.box.shell("sh")
    west.box.send("sh", "seq 1000 1100", "--wait", "answered")
    until(lambda: "sh@west" in names(box))
    terminal = box.attach(size=(70, 24))
    terminal.press(PREFIX, "b", "sh@w\r", "echo size $(stty size)\r")
    terminal.wait_for("@sh@west", "1100", "size 21 70")
    resize(terminal, 60, 20)
    terminal.press(PREFIX, "/", "1003\r")
    terminal.wait_for("1003")
    terminal.press("q", "echo size $(stty size)\r")
    terminal.wait_for("size 17 60")

    terminal.press(PREFIX, "m", "echo by message $((1 + 1))\r")
    terminal.wait_for("no receipt is given")
    terminal.press(ESCAPE)
    terminal.wait_for("by message 2")
    terminal.press("exit\r")
    terminal.wait_for("exited")
    terminal.press("r")
    terminal.wait_until_gone("by message 2")
    terminal.press("echo again $((1 + 2))\r")
    terminal.wait_for("again 3")


def test_mirror_ends_like_its_original_after_a_flood_on_a_stalled_link_and_after_crashes(box, hosts):
    east, _ = hosts
    east.box.shell("sh")
    until(lambda: "sh@east" in names(box))
    terminal = box.attach(size=(70, 24))
    terminal.press(PREFIX, "b", "sh@e\r", "echo here $((1 + 1))\r")
    terminal.wait_for("here 2")

    def shows_the_same(text):
        terminal.wait_for(text)
        terminal.until(lambda: terminal.rows[1:22] == east.box.read("sh").split("\n"))

    east.wire.stall()
    east.box.send("sh", "seq 2000000; echo flood $((1 + 1))", "--wait", "answered")
    east.wire.mend()
    shows_the_same("flood 2")
    for number, crashed in enumerate((east.box, box)):
        crashed.stop(signal.SIGKILL)
        crashed.start()
        east.box.send("sh", f"echo after crash $(({number}))")
        shows_the_same(f"after crash {number}")


def test_host_that_is_down_shows_as_down_blocks_nothing_and_comes_back(box, hosts):
    east, west = hosts
    terminal = box.attach()
    east.wire.cut()
    terminal.wait_for("east down", "keys are dropped")
    terminal.press("typed blind")
    assert states(box) == {"east": "down", "west": "up"}
    assert box.agent("bot@west")["input"]["state"] == "ready"
    refusal = box.refusal("send", "bot@west,bot@east", "never")
    assert (refusal.code, "Nothing was sent" in refusal.hint) == ("host_down", True)
    east.box.call("notify update", "news", "--title", "Meanwhile", **east.bot.identity)

    east.wire.mend()
    terminal.wait_until_gone("east down")
    assert [item["title"] for item in box.inbox()] == ["Meanwhile"]
    assert (east.bot.received, west.bot.received) == (b"", b"")

    west.box.stop()
    until(lambda: "session start" in (box.call("host list")[1]["reason"] or ""))
    assert box.run("host", "remove", "west").returncode == 0
    until(lambda: names(box) == ["bot@east"])
    assert [host["name"] for host in json.loads(box.run("host", "list", "--json").stdout)] == ["east"]


def test_silent_link_is_found_to_be_down_and_holds_up_no_other_host(box, hosts):
    east, west = hosts
    east.wire.stall()
    box.send("bot@west", "hello")
    west.bot.wait_for(pasted("hello"))
    until(lambda: states(box)["east"] == "down")


@pytest.mark.parametrize("command", [("send",), ("ask", "--no-wait")])
@pytest.mark.parametrize("lost", ["request", "answer"])
def test_message_that_is_cut_off_midway_arrives_once(box, hosts, command, lost):
    east, _ = hosts
    (east.wire.outward if lost == "request" else east.wire.back).clear()
    sending = box.later(*command, "bot@east", "once")
    until(lambda: east.wire.held_up if lost == "request" else east.box.call("message list"))
    east.wire.cut()
    east.wire.mend()
    ((receipt,), (message,)) = sending.result(), east.box.call("message list")
    assert receipt["message_id"] == message["message_id"] + "@east"
    assert east.bot.prompt(1).startswith("once")


def test_keys_for_a_host_that_does_not_come_back_reach_no_other_agent(box, hosts):
    (east, _), here = hosts, box.puppet("here")
    terminal = box.attach()
    terminal.press(PREFIX, "b", "bot@e\r", "a")
    east.bot.wait_for(b"a")
    east.wire.cut()
    box.restart()
    terminal.wait_for("Waiting for east", "east down")
    terminal.press("blind", PREFIX, "i")
    terminal.wait_for("Nothing needs you")
    terminal.press(ESCAPE)
    east.wire.mend()
    terminal.wait_for("@bot@east")
    assert (here.received, east.bot.received) == (b"", b"a")


def test_silent_host_holds_no_screen_and_a_repeated_key_reaches_no_other_item(box, hosts):
    (east, _), here = hosts, box.puppet("here")
    east.box.call(*approval(title="Far"), **east.bot.identity)
    box.call(*approval(title="Near"), **here.identity)
    terminal = box.attach()
    until(lambda: len(box.inbox()) == 2)
    east.wire.stall()
    terminal.press(PREFIX, "i", "d")
    terminal.wait_for("Waiting for an answer")
    terminal.press("d", ESCAPE, PREFIX, "b", "bot@e\r", PREFIX, "m", "hello\r")
    terminal.wait_for("Message", "Waiting for an answer")
    terminal.press(ESCAPE, PREFIX, "b", "here\r", "k")
    here.wait_for(b"k")
    east.wire.mend()
    east.bot.wait_for(pasted("hello"))
    until(lambda: [item["title"] for item in box.inbox("approval")] == ["Near"])


def test_attachment_goes_to_the_host(box, hosts):
    east, _ = hosts
    picture = png() + os.urandom(4 * 2**20)
    (box.project / "shot.png").write_bytes(picture)
    box.send("bot@east", "Look", "--attach", "shot.png")
    east.bot.prompt(1)
    east.bot.take_turn()
    assert box.run("--host", "east", "send", "bot", "Again", "--attach", "shot.png").returncode == 0
    for number in (1, 2):
        path = Path(east.bot.prompt(number).partition("Attached: ")[2].rstrip("]"))
        assert path.is_relative_to(east.box.home) and path.read_bytes() == picture


def test_metrics_and_output_reach_a_hosts_agents(box, hosts):
    east, west = hosts
    assert box.call("agent metrics", "bot@east")["memory_bytes"] > 0
    assert box.call("agent metrics", "--local") == []
    found = box.later("agent wait", "bot@east", "--output", "listening")
    until(lambda: east.bot.say("listening\r\n") or found.done())
    assert found.result()["name"] == "bot@east"

    west.box.stop(signal.SIGKILL)
    until(lambda: states(box)["west"] != "up")
    measured = [(each["agent"], each["turns"]) for each in box.call("agent metrics")]
    assert measured == [("bot@east", 0), ("bot@west", None)]
    west.box.start()
