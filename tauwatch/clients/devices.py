"""Pairs, lists and revokes the devices that may reach this machine over ssh.

Each is one marked line in authorized_keys, which is the only record of it.
"""

import contextlib
import os
import re
import signal
import time
from typing import NamedTuple

import msgspec

from tauwatch.clients import authorized_keys, device_connections
from tauwatch.clients.public_keys import PublicKey
from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.protocol.results.machines import DeviceView

# Other options may have been added to it by hand.
_LINE = re.compile(
    rb'(?![ \t]*#).*?command="(.* tauwatch\.clients\.door [^"]*)".*'
    rb" (\S+) ((?:[A-Za-z0-9+/]{4})+[A-Za-z0-9+/=]{4})"
    rb" tauwatch:([\w-]+):(full|inbox|reply)\s*"
)
_EXIT_TIMEOUT = 2.0
_RIGHTS = {
    "inbox": "answer the Inbox",
    "reply": "answer the Inbox, and tell agents there what to do",
    "full": "run anything as you, through tauwatch",
}


class Device(NamedTuple):
    """A paired device, as its line in authorized_keys gives it."""

    name: str
    role: str
    key: PublicKey
    command: str

    @property
    def warning(self) -> str:
        return f"The {self.key.type} key {self.key.fingerprint} would be able to {_RIGHTS[self.role]}."

    def view(self) -> DeviceView:
        connections = len(device_connections.pids_of(self.name))
        return DeviceView(self.name, self.role, self.key.type, self.key.fingerprint, connections)


def _device(line: bytes) -> Device | None:
    if found := _LINE.fullmatch(line):
        command, kind, encoded, name, role = map(os.fsdecode, found.groups())
        return Device(name, role, PublicKey(kind, encoded), command.replace('\\"', '"'))
    return None


def stored() -> list[Device]:
    return [device for device in map(_device, authorized_keys.lines()) if device]


def paired() -> list[DeviceView]:
    return [device.view() for device in stored()]


def check_free(name: str) -> None:
    if any(other.name == name for other in stored()):
        raise Failure("name_in_use", f"A device is already paired as {name!r}.", "Revoke it first.")
    check_name(name, "device")


def _check_new(device: Device) -> None:
    check_free(device.name)
    for number, line in enumerate(authorized_keys.lines(), start=1):
        if device.key.encoded.encode() in line.split() and not line.lstrip().startswith(b"#"):
            hint = "sshd would go by that line. Remove it, or use another key."
            message = f"That key is already on line {number} of {authorized_keys.path()}."
            raise Failure("conflict", message, hint)


def draft(name: str, key: PublicKey, role: str, session_id: str, shown: str | None) -> Device:
    """The device as it would be paired. `shown` is the fingerprint that its key must have, if any."""
    if shown not in (None, key.fingerprint):
        raise Failure("conflict", f"That key has the fingerprint {key.fingerprint}.", "Nothing was paired.")
    arguments = check_name(name, "device"), role, key.fingerprint, check_name(session_id, "session")
    device = Device(name, role, key, authorized_keys.forced_command("tauwatch.clients.door", *arguments))
    _check_new(device)
    return device


def pair(device: Device, is_confirmed: bool) -> DeviceView:
    if not is_confirmed:
        hint = "If the device shows the same fingerprint, add --yes."
        raise Failure("unconfirmed", device.warning, hint, result=msgspec.to_builtins(device.view()))
    rest = f"{device.key.type} {device.key.encoded} tauwatch:{device.name}:{device.role}"
    authorized_keys.add("pty", device.command, rest, lambda: _check_new(device))
    return device.view()


def revoke(name: str) -> DeviceView:
    if not (device := next((each for each in stored() if each.name == name), None)):
        raise Failure("not_found", f"No device is paired as {name[:80]!r}.", "See `tauwatch remote list`.")
    authorized_keys.remove(lambda line: (each := _device(line)) and each.name == name)
    view = device.view()
    for number in (signal.SIGHUP, signal.SIGKILL):
        for pid in device_connections.pids_of(name):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        deadline = time.monotonic() + _EXIT_TIMEOUT
        while device_connections.pids_of(name) and time.monotonic() < deadline:
            time.sleep(0.01)
    return view
