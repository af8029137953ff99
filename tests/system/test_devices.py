"""Paired keys, against a real sshd."""

import json
import subprocess

import pytest

from tests.support.box import TAUWATCH, approval
from tests.support.openssh import make_key
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.fixture
def pair(box, sshd, machine):
    def pair(name, role):
        device = machine()
        public = make_key(device.home / "key")
        assert box.run("remote", "pair", name, "--key", public, "--role", role, stdin=b"y\n").returncode == 0
        device.ssh = sshd.introduce(device, "devbox", device.home / "key")
        return device

    return pair


def ssh(device, *words):
    return subprocess.run(
        [device.ssh, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL, env=device.environment
    )


def test_phone_answers_the_inbox_and_the_journal_says_that_it_did(box, pair):
    bot, phone = box.start().puppet(), pair("phone", "inbox")
    waiting = box.later(*approval(), "--wait", **bot.identity)
    until(box.inbox)
    terminal = phone.terminal(phone.ssh, "devbox", size=(45, 20))
    terminal.wait_for("Ship it?", "Risk: downtime")
    terminal.press("1")
    assert waiting.result()["choice"] == "ship"
    assert [item["device"] for item in box.call("inbox list", "--all")] == ["phone"]
    ((decision,),) = box.query("SELECT payload FROM events WHERE kind = 'approval_decided'")
    assert json.loads(decision)["device"] == "phone"
    terminal.press(ESCAPE)
    assert terminal.wait_for_exit() == 0


def test_phone_that_may_reply_follows_up_a_completion_and_no_other_can(box, pair):
    bot, phone, watch = box.start().puppet(), pair("phone", "reply"), pair("watch", "inbox")
    box.send("bot", "first")
    bot.prompt(1)
    bot.take_turn("All done")
    (item,) = until(box.inbox)
    assert "type no text" in ssh(watch, "devbox", f"inbox resolve {item['id']} --text more").stderr
    assert "Inbox only" in ssh(phone, "devbox", "send bot more").stderr

    box.call("agent pause", "bot")  # so that the item outlasts the follow-up
    terminal = phone.terminal(phone.ssh, "devbox", size=(45, 20))
    terminal.wait_for("All done", "t follow up")
    terminal.press("t")
    terminal.wait_for("Enter send")
    terminal.press("Add tests\r")
    terminal.wait_for("follow-up is queued")
    assert ssh(phone, "devbox", f"inbox resolve {item['id']} --text 'Add tests'").returncode == 0
    assert [each["text"] for each in box.call("message list")] == ["first", "Add tests"]
    box.call("message cancel", box.call("message list")[-1]["message_id"])
    assert ssh(phone, "devbox", f"inbox resolve {item['id']} --text 'Add tests'").returncode == 0
    box.call("agent resume", "bot")
    bot.wait_for_launch()
    bot.report("idle")
    assert bot.prompt(2) == "Add tests"


def test_phone_gets_nothing_but_the_inbox(box, pair):
    bot, phone = box.start().puppet(), pair("phone", "inbox")
    bot.say("private words")
    box.call("notify update", "text", "--title", "News", **bot.identity)
    terminal = phone.terminal(phone.ssh, "devbox")
    terminal.wait_for("News")
    for keys in (
        "\r",
        *"mno:?",
        "\x02",
        "\x0c",
        "\x07",
        *(PREFIX + key for key in "bmno:[]/vsaw\x1c"),
        "\x1b[200~z\x1b[201~",
    ):
        terminal.press(keys)
    terminal.click(60, 20)
    terminal.wait_for("paired for the Inbox only")
    terminal.press("d")
    terminal.wait_for("Nothing needs you")
    assert (bot.received, b"private" in terminal.output) == (b"", False)
    assert (len(box.call("agent list")), box.call("message list")) == (1, [])

    assert json.loads(ssh(phone, "devbox", "tauwatch inbox list --all --json").stdout)[0]["title"] == "News"
    assert phone.run("--host", "devbox", "inbox", "list").returncode == 0
    for line in (
        "agent read bot",
        "send bot hi",
        "session kill main",
        "remote revoke phone",
        "-s other inbox list",
    ):
        assert ssh(phone, "devbox", f"tauwatch {line}").returncode == 6
        assert phone.run("--host", "devbox", *line.split()).returncode == 6
    assert ssh(phone, "devbox", f"touch {box.home}/made").returncode == 6
    assert ssh(phone, "devbox", "tauwatch --host devbox inbox list").returncode == 6
    assert not (box.home / "made").exists()
    phone.start().call("host add", "devbox")
    until(lambda: "Inbox only" in (phone.call("host list")[0]["reason"] or ""))


def test_full_device_gets_all_of_tauwatch_until_it_is_revoked(box, sshd, pair):
    before = sshd.keys.read_bytes()
    bot, tablet = box.start().puppet(), pair("tablet", "full")
    terminals = [tablet.terminal(tablet.ssh, "devbox"), tablet.terminal(TAUWATCH, "--host", "devbox")]
    for terminal in terminals:
        terminal.wait_for("@bot")
        terminal.press("x")
    bot.wait_for(b"xx")
    assert ssh(tablet, "devbox", f"touch {box.home}/made").returncode == 2
    tablet.start().call("host add", "devbox")
    item = box.call(*approval(), **bot.identity)
    assert tablet.call("inbox resolve", item["id"] + "@devbox", "hold")["device"] == "tablet"
    assert [device["connections"] for device in box.call("remote list")] == [3]
    shared = ("-S", str(tablet.home / "shared"))
    master = subprocess.Popen([tablet.ssh, *shared, "-M", "-N", "devbox"])
    until((tablet.home / "shared").exists)

    assert box.run("remote", "revoke", "tablet").returncode == 0
    for terminal in terminals:
        terminal.wait_for_exit()
    until(lambda: "Permission denied" in (tablet.call("host list")[0]["reason"] or ""))
    still_open = ssh(tablet, *shared, "devbox", "tauwatch agent list")
    master.terminate()
    master.wait()
    assert (still_open.returncode, "no longer paired" in still_open.stderr) == (6, True)
    assert (sshd.keys.read_bytes(), box.call("remote list")) == (before, [])


def test_check_names_what_would_keep_a_device_out(box, sshd, need):

    def faults():
        done = box.run("remote", "check", "--config", sshd.config, "--json")
        return done.returncode, [each["check"] for each in json.loads(done.stdout) if not each["ok"]]

    assert faults() == (0, [])
    sshd.keys.chmod(0o666)
    sshd.config.write_text("PubkeyAuthentication no\nMatch all\nForceCommand true\n")
    assert faults() == (1, ["PubkeyAuthentication", "ForceCommand", "AuthorizedKeysFile", "permissions"])
    sshd.config.write_text("Nonsense\n")
    assert faults() == (1, ["configuration"])


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_key_has_the_fingerprint_that_openssh_gives_however_it_was_saved(box, need, kind):
    public = make_key(box.home / "key", kind)

    def keygen(flag):
        return subprocess.check_output([need("ssh-keygen"), flag, "-f", public], text=True)

    line = public.read_text()
    for text in (line, f"\ufeff{line}\n".replace("\n", "\r\n"), f"  {line.rstrip()} café", keygen("-e")):
        (box.project / "saved").write_bytes(text.encode())
        assert keygen("-l").split()[1] in box.run("remote", "pair", "x", "--key", "saved").stderr
    assert "private key" in box.run("remote", "pair", "x", "--key", box.home / "key").stderr
