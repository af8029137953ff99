"""`remote pair` without a key: shows an offer, waits for a device to take it, and asks the person here."""

import contextlib
import ipaddress
import itertools
import json
import os
import pwd
import re
import select
import signal
import socket
import sys
import termios
import textwrap
import time
from typing import NamedTuple

import psutil

from tauwatch.clients import devices, identity, offers, sshd
from tauwatch.clients.public_keys import PublicKey, parse_key
from tauwatch.clients.qr_code import QrCode
from tauwatch.clients.questions import agrees
from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.protocol import framing
from tauwatch.protocol.commands.machines import RemotePair
from tauwatch.protocol.results.machines import DeviceView

# Nothing that a shell would act on, since the address goes into the device's command.
_ADDRESS = re.compile(r"(?:\[([0-9a-f:.]{2,45})\]|(\w[\w.-]{0,252}))(?::(\d{1,5}))?", re.ASCII)
_LOOKS_EVERY = 0.5  # seconds, at the clock and the terminal's size
_NARROWEST_CAPTION = 30
_STEPS = (
    "Scan the code, or copy the text above it, and paste that into a shell on the device. "
    "It needs ssh there, and a key: `ssh-keygen -t ed25519` makes one.",
    "It works once, for two minutes. Ctrl-C withdraws it.",
)
_IF_BROKEN = "If the code looks broken, enlarge the window or zoom out."


class _Login(NamedTuple):
    """How the device reaches this account."""

    user: str
    host: str
    port: int

    def __str__(self) -> str:
        return f"-p{self.port} " * (self.port != 22) + f"{self.user}@{self.host}"


def _own_address() -> str:
    """The address that this login came to, or else the first one that another machine could reach."""
    is_up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    addresses = os.environ.get("SSH_CONNECTION", "").split()[2:3] + [
        each.address
        for name, assigned in psutil.net_if_addrs().items()
        for each in assigned
        if name in is_up and each.family == socket.AF_INET
    ]
    for address in addresses:
        with contextlib.suppress(ValueError):
            if not ((parsed := ipaddress.ip_address(address)).is_loopback or parsed.is_link_local):
                return address
    raise Failure("not_found", "This machine has no address that a device could reach.", "Give --address.")


def _login(address: str | None, server: sshd.Server) -> _Login:
    user = pwd.getpwuid(os.getuid()).pw_name
    if not re.fullmatch(r"\w[\w.@-]*", user):
        raise Failure("bad_input", f"An offer cannot hold the user name {user!r}.", "Pair with --key.")
    if address is None:
        return _Login(user, server.address or _own_address(), server.port)
    found = _ADDRESS.fullmatch(address.lower())  # as ssh looks it up in known_hosts
    if not found or not 0 < (port := int(found[3] or server.port)) < 65536:
        hint = "Write it as desk.example.com, 192.168.1.5:2222 or [fd00::5]."
        raise Failure("bad_input", f"{address[:80]!r} is not an address.", hint)
    return _Login(user, found[1] or found[2], port)


def _device_command(login: _Login, host_key: PublicKey, private_key: str) -> str:
    """The line that the device runs. It is terse because every byte makes the code larger.

    BatchMode keeps ssh from asking about another host key, or for a password once the offer has gone.
    """
    known_as = login.host if login.port == 22 else f"[{login.host}]:{login.port}"
    steps = (
        "cd ~/.ssh",
        "umask 77",
        f'echo "{known_as} {host_key.type} {host_key.encoded}">>known_hosts',
        f'printf "%s\\n-----%s EC PRIVATE KEY-----\\n" "" BEGIN {private_key} END>.tw',
        f"ssh -Ti.tw -oBatchMode=yes -oIdentitiesOnly=yes {login}<id_ed25519.pub",
    )
    return f"sh -c '{'&&'.join(steps)};rm -f .tw'"


def _drawn(code: QrCode) -> str:
    """The code for the terminal as it is now, or nothing if standard error is none that can show it."""
    if not sys.stderr.isatty() or sys.stderr.encoding.lower() != "utf-8" or os.environ.get("TERM") == "dumb":
        return ""
    columns, lines = os.get_terminal_size(sys.stderr.fileno())
    if not (picture := code.picture(columns, lines)):
        return "\nEnlarge the window or zoom out to see the QR code."
    if (room := columns - picture.width - 3) < _NARROWEST_CAPTION or len(picture.rows) + 10 < lines:
        return "".join(f"\n{row}" for row in picture.rows) + f"\n{_IF_BROKEN}" * (
            picture.has_sextants and len(picture.rows) + 2 < lines
        )
    # What was printed above has scrolled away.
    paragraphs = (*_STEPS, _IF_BROKEN) if picture.has_sextants else _STEPS
    caption = [line for each in paragraphs for line in ("", *textwrap.wrap(each, min(room, 60)))]
    beside = itertools.chain(caption, itertools.repeat(""))
    return "".join(f"\n{row}  {next(beside)}" for row in picture.rows)


def _first_to_come(offer: offers.Offer, code: QrCode) -> socket.socket:
    """Show the code, again whenever the terminal is resized, until a device connects."""
    shown = ""
    try:
        while True:
            if (drawn := _drawn(code)) != shown:
                print(shown := drawn, end="", file=sys.stderr, flush=True)
            has_come = select.select([offer.listener], [], [], _LOOKS_EVERY)[0]
            if time.time() > offer.ends_at:
                hint = "If the device could not connect, see --address and `tauwatch remote check`."
                raise Failure("timed_out", "The offer has expired, and nothing was paired.", hint)
            if has_come:
                return offer.listener.accept()[0]
    finally:
        with contextlib.suppress(OSError):
            print("\n" if shown else "", file=sys.stderr)


def _key_from(asker: socket.socket) -> PublicKey:
    reader = framing.FrameReader()
    asker.settimeout(offers.LASTS)
    while data := asker.recv(65536):
        for _, payload in reader.feed(data):
            return parse_key(bytes.fromhex(json.loads(payload)["key"]), "What the device sent")
    raise Failure("failed", "The device left before it had sent its key.")


def _tell(asker: socket.socket, frame: bytes) -> None:
    with contextlib.suppress(OSError):  # a phone may drop its connection while it is put aside
        asker.sendall(frame)


def _decide(command: RemotePair, session_id: str, asker: socket.socket) -> DeviceView:
    device = devices.draft(command.name, _key_from(asker), command.role, session_id, command.fingerprint)
    if not command.yes:
        if sys.stdin and sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed while it waited is no answer
        note = (
            f"This device's key is {device.key.fingerprint}\nApprove it at the desk if that shows the same."
        )
        _tell(asker, framing.frame(framing.NOTE, note.encode()))
        if not agrees(f"{device.warning}\nThe device must show the same fingerprint."):
            raise Failure("unconfirmed", "The key was refused at the desk, and nothing was paired.")
    return devices.pair(device, is_confirmed=True)


def pair_by_offer(command: RemotePair, session_id: str) -> DeviceView:
    identity.check_command(command)
    if command.yes and command.fingerprint is None:
        hint = "Add --fingerprint, or leave out --yes."
        raise Failure("bad_usage", "With --yes, whoever saw the offer would be paired.", hint)
    check_name(session_id, "session")
    offers.sweep()
    devices.check_free(command.name)
    server = sshd.server(command.config and os.path.expanduser(command.config))
    login = _login(command.address, server)
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that these withdraw the offer too
        signal.signal(number, signal.default_int_handler)
    with offers.standing() as offer:
        text = _device_command(login, server.host_key, offer.private_key)
        where = f"The device will connect to {login.host}, port {login.port}; --address changes that."
        print(*_STEPS, where, "", text, sep="\n", file=sys.stderr, flush=True)
        asker = _first_to_come(offer, QrCode(text))
    with asker:
        try:
            paired = _decide(command, session_id, asker)
        except Failure as failure:
            _tell(asker, framing.response_frame(None, failure))
            raise
        _tell(asker, framing.response_frame(f"Paired as {paired.name}. Open tauwatch with: ssh {login}"))
    return paired
