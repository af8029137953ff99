"""Pairing by an offer, against a real sshd. The phone is a shell with OpenSSH."""

import re
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
import segno

from tests.support.box import TAUWATCH
from tests.support.openssh import make_key, program
from tests.support.waiting import PATIENCE, until

pytestmark = pytest.mark.system
# The same command, with a clock on which an offer is over as soon as it is shown.
HASTY = (
    "from tauwatch.clients import offers; offers.LASTS = 0; from tauwatch.__main__ import main; exit(main())"
)


class Phone:
    def __init__(self, box):
        self.box, self.folder = box, box.home / ".ssh"
        self.folder.mkdir()
        self.key = self.folder / "id_ed25519"
        self.public = make_key(self.key)
        listed = subprocess.check_output([program("ssh-keygen"), "-lf", self.public], text=True)
        self.fingerprint = listed.split()[1]
        # ssh takes no notice of HOME.
        options = f"-F none -oUserKnownHostsFile={self.folder}/known_hosts -oGlobalKnownHostsFile=/dev/null"
        (box.bin / "ssh").write_text(f'#!/bin/sh\nexec {program("ssh")} {options} "$@"\n')
        (box.bin / "ssh").chmod(0o755)

    def paste(self, line):
        return self.box.terminal("sh", "-c", line, size=(200, 20))

    def said(self, line):
        done = subprocess.run(
            ["sh", "-c", line],
            env=self.box.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        return done.stdout + done.stderr


@pytest.fixture
def phone(machine):
    return Phone(machine())


@pytest.fixture
def offer(box, sshd):
    """Starts `remote pair` in a terminal, and gives that and the offer's text."""

    def offer(*options, name="phone", program=(TAUWATCH,), size=(100, 50)):
        words = "remote", "pair", name, "--role", "inbox", "--config", str(sshd.config), *options
        desk = box.terminal(*program, *words, size=size, TZ="Pacific/Honolulu")
        return desk, desk.until(lambda: re.search(rb"(sh -c .*)\r\n", bytes(desk.output)))[1].decode()

    return offer


def offers_in(sshd):
    return [line for line in sshd.keys.read_text().splitlines() if "tauwatch-offer" in line]


def test_phone_is_paired_once_the_desk_approves_its_fingerprint(box, sshd, offer, phone):
    bot = box.start().puppet()
    box.call("notify update", "text", "--title", "News", **bot.identity)
    desk, text = offer()
    desk.press("y\r")  # before there is a question
    desk.until(lambda: b"y\r\n" in desk.output)
    screen = phone.paste(text)
    screen.wait_for(phone.fingerprint)
    desk.wait_for(phone.fingerprint, "Go ahead?")
    assert (offers_in(sshd), box.call("remote list")) == ([], [])
    desk.press("y\r")
    assert (desk.wait_for_exit(), screen.wait_for_exit()) == (0, 0)
    login = screen.until(lambda: re.search("Open tauwatch with: (.*)", screen.text))[1]

    assert "News" in phone.said(f"{login} -oBatchMode=yes -i {phone.key} inbox list")
    assert "Inbox only" in phone.said(f"{login} -oBatchMode=yes -i {phone.key} agent list")
    assert "Permission denied" in phone.said(text)
    assert {each.name for each in phone.folder.iterdir()} == {"id_ed25519", "id_ed25519.pub", "known_hosts"}


def test_only_one_of_two_phones_gets_to_ask_and_the_desk_can_refuse_it(sshd, machine, offer, phone):
    before, phones = sshd.keys.read_bytes(), [phone, Phone(machine())]
    desk, text = offer()
    screens = {each.fingerprint: each.paste(text) for each in phones}
    desk.wait_for("Go ahead?")
    (asking,) = (screens.pop(key) for key in list(screens) if key in desk.text)
    (late,) = screens.values()
    late.until(lambda: re.search("has been used|Permission denied", late.text))
    desk.press("n\r")
    asking.wait_for("refused at the desk")
    assert (desk.wait_for_exit(), sshd.keys.read_bytes(), "SHA256" in late.text) == (6, before, False)


def test_offer_gives_no_terminal_forwarding_or_command_and_needs_the_right_host(box, sshd, offer, phone):
    before = sshd.keys.read_bytes()
    desk, text = offer()
    port = re.search(r" -p(\d+) ", text)[1]
    other = phone.public.read_text().split()[1]
    assert "verification failed" in phone.said(re.sub(r"AAAAC3[^\"]+", other, text))
    assert "prohibited" in phone.said(text.replace("ssh -T", f"ssh -W127.0.0.1:{port} -T"))
    for options in (f"-R0:127.0.0.1:{port}", f"-R{box.home}/socket:127.0.0.1:{port}"):
        forwarding = text.replace("ssh -T", f"ssh -N -oExitOnForwardFailure=yes {options} -T")
        assert "forwarding failed" in phone.said(forwarding)
    assert "PTY allocation request failed" in phone.said(text.replace("ssh -T", "ssh -tt -"))
    desk.press("\x03")
    desk.wait_for_exit()

    desk, text = offer()
    assert "not one ssh public key" in phone.said(text.replace("<id_ed25519.pub", f" touch {box.home}/made"))
    assert (desk.wait_for_exit(), (box.home / "made").exists(), sshd.keys.read_bytes()) == (2, False, before)


def test_bad_key_uses_up_the_offer_and_pairs_nothing(sshd, offer, phone):
    before, line = sshd.keys.read_bytes(), phone.public.read_text()
    for sent, complaint in (
        (f'command="sh" {line}', "not one ssh public key"),
        ("x" * 1_000_000, "over 64 KiB"),
        (sshd.key.with_suffix(".pub").read_text(), "already on line 1"),
    ):
        desk, text = offer()
        phone.public.write_text(sent)
        assert complaint in phone.said(text)
        desk.wait_for(complaint)
        assert (desk.wait_for_exit() in (2, 6), sshd.keys.read_bytes()) == (True, before)


def test_script_pairs_only_the_key_that_it_names(box, sshd, offer, phone):
    for wrong in (["--yes"], ["--address", "a;b"], ["--address", "desk:0"], ["--key", phone.public]):
        assert box.run("remote", "pair", "phone", "--config", sshd.config, *wrong).returncode == 2
    pinned = "--yes", "--address", f"127.0.0.1:{sshd.wire.port}", "--fingerprint"
    _, wrong = offer(*pinned, "SHA256:another")
    desk, right = offer(*pinned, phone.fingerprint)
    assert "Nothing was paired" in phone.said(wrong)
    assert "Paired as phone" in phone.said(right)
    assert (desk.wait_for_exit(), offers_in(sshd)) == (0, [])


def test_offer_goes_when_it_expires_or_is_interrupted(sshd, offer, phone):
    before = sshd.keys.read_bytes()
    desk, text = offer(program=(sys.executable, "-c", HASTY))
    assert (desk.wait_for_exit(), sshd.keys.read_bytes()) == (5, before)
    assert "Permission denied" in phone.said(text)
    for number in (signal.SIGINT, signal.SIGHUP):
        desk, _ = offer()
        assert len(offers_in(sshd)) == 1
        desk.process.kill(number)
        assert (desk.wait_for_exit(), sshd.keys.read_bytes()) == (130, before)


def test_offer_of_a_killed_desk_is_useless_and_is_swept(box, sshd, offer, phone):
    before = sshd.keys.read_bytes()

    def abandoned():
        desk, text = offer()
        desk.process.kill(signal.SIGKILL)
        desk.wait_for_exit()
        return text

    assert "has ended" in phone.said(abandoned())
    assert sshd.keys.read_bytes() == before

    began = int(time.time())
    text = abandoned()
    ended = time.time()
    expiry = re.search(r'expiry-time="(\d+)', sshd.keys.read_text())[1]
    moment = datetime.strptime(expiry, "%Y%m%d%H%M%S")
    is_utc = f"{expiry}Z" in sshd.keys.read_text()
    assert began <= moment.replace(tzinfo=UTC if is_utc else None).timestamp() - 120 <= ended
    sshd.keys.write_text(sshd.keys.read_text().replace(expiry, "20200101000000"))
    assert "Permission denied" in phone.said(text)
    assert (box.report("remote", "list"), sshd.keys.read_bytes()) == ([], before)
    assert list(box.tauwatch_home.glob("state/offers/*")) == []


def test_code_fits_a_small_terminal_and_is_drawn_again_in_a_larger_one(offer):
    desk, text = offer(size=(80, 24))
    matrix = segno.make_qr(text, error="L").matrix
    dark = {(x, y) for y, row in enumerate(matrix) for x, is_dark in enumerate(row) if is_dark}

    def modules(blocks, across, down):
        found = {
            (column * across + bit % across, line * down + bit // across)
            for line, row in enumerate(desk.rows)
            for column, character in enumerate(row)
            for bit in range(6)
            if character in blocks and blocks.index(character) >> bit & 1
        }
        left, top = min(found, default=(0, 0))
        return {(x - left, y - top) for x, y in found}

    sextants = [" ", *map(chr, range(0x1FB00, 0x1FB3C)), "█"]
    sextants.insert(0b010101, "▌")
    sextants.insert(0b101010, "▐")
    until(lambda: modules(sextants, 2, 3) == dark, lambda: desk.text)
    desk.wait_for("Scan the code")
    desk.resize(80, 40)
    until(lambda: modules(" ▀▄█", 1, 2) == dark, lambda: desk.text)
