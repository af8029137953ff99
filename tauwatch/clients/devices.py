"""Pairs, lists and revokes the devices that may reach this machine over ssh.

Each is one marked line in authorized_keys, which is the only record of it.
"""

import contextlib
import os
import re
import shlex
import signal
import sys
import time
from typing import NamedTuple

import msgspec

from tauwatch.clients import device_connections
from tauwatch.clients.public_keys import PublicKey, read_key
from tauwatch.common.errors import Failure
from tauwatch.common.files import editing, replace_file
from tauwatch.common.names import check_name
from tauwatch.protocol.results.machines import DeviceView

# Other options may have been added to it by hand.
_LINE = re.compile(
    rb'(?![ \t]*#).*?command="(.* tauwatch\.clients\.door [^"]*)".*'
    rb" (\S+) ((?:[A-Za-z0-9+/]{4})+[A-Za-z0-9+/=]{4})"
    rb" tauwatch:([\w-]+):(full|inbox|reply)\s*"
)
_PATH_VARIABLES = ("HOME", "TAUWATCH_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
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

    def view(self) -> DeviceView:
        connections = len(device_connections.pids_of(self.name))
        return DeviceView(self.name, self.role, self.key.type, self.key.fingerprint, connections)


def keys_file() -> str:
    return os.path.expanduser("~/.ssh/authorized_keys")


def _lines() -> list[bytes]:
    try:
        with open(keys_file(), "rb") as file:
            return file.readlines()
    except FileNotFoundError:
        return []


def _device(line: bytes) -> Device | None:
    if found := _LINE.fullmatch(line):
        command, kind, encoded, name, role = map(os.fsdecode, found.groups())
        return Device(name, role, PublicKey(kind, encoded), command.replace('\\"', '"'))
    return None


def stored() -> list[Device]:
    return [device for device in map(_device, _lines()) if device]


def paired() -> list[DeviceView]:
    return [device.view() for device in stored()]


def _forced_command(name: str, role: str, key: PublicKey, session_id: str) -> str:
    """The command that sshd runs for the device's key.

    It sets the variables that say where this user's sessions are, since sshd gives it none of them.
    """
    variables = [
        f"{variable}={os.path.abspath(os.path.expanduser(value))}"
        for variable in _PATH_VARIABLES
        if (value := os.environ.get(variable)) and (os.path.isabs(value) or not variable.startswith("XDG"))
    ]
    door = (sys.executable, "-P", "-m", "tauwatch.clients.door", name, role, key.fingerprint, session_id)
    command = shlex.join(["env", *variables, *door])
    if re.search(r"[\x00-\x1f\\]", command):
        raise Failure("bad_input", "A path of tauwatch's has a character that authorized_keys cannot hold.")
    return command


def _check_new(device: Device, lines: list[bytes]) -> None:
    if any(other.name == device.name for other in filter(None, map(_device, lines))):
        raise Failure("name_in_use", f"A device is already paired as {device.name!r}.", "Revoke it first.")
    for number, line in enumerate(lines, start=1):
        if device.key.encoded.encode() in line.split() and not line.lstrip().startswith(b"#"):
            hint = "sshd would go by that line. Remove it, or use another key."
            raise Failure("conflict", f"That key is already on line {number} of {keys_file()}.", hint)


def pair(
    name: str, key_path: str, role: str, session_id: str, is_confirmed: bool, shown: str | None
) -> DeviceView:
    key = read_key(key_path)
    if shown not in (None, key.fingerprint):
        raise Failure(
            "conflict", f"The key in {key_path} has the fingerprint {key.fingerprint}.", "Nothing was paired."
        )
    command = _forced_command(check_name(name, "device"), role, key, check_name(session_id, "session"))
    device = Device(name, role, key, command)
    if not is_confirmed:
        _check_new(device, _lines())
        message = f"The {key.type} key {key.fingerprint} would be able to {_RIGHTS[role]}."
        raise Failure(
            "unconfirmed",
            message,
            "If the device shows the same fingerprint, add --yes.",
            result=msgspec.to_builtins(device.view()),
        )
    quoted = command.replace('"', '\\"')
    line = os.fsencode(f'restrict,pty,command="{quoted}" {key.type} {key.encoded} tauwatch:{name}:{role}\n')
    with editing(keys_file()):
        _check_new(device, lines := _lines())
        before = b"".join(lines)
        replace_file(keys_file(), before + b"\n" * (before[-1:] not in (b"", b"\n")) + line)
    return device.view()


def revoke(name: str) -> DeviceView:
    if not (device := next((each for each in stored() if each.name == name), None)):
        raise Failure("not_found", f"No device is paired as {name[:80]!r}.", "See `tauwatch remote list`.")
    with editing(keys_file()):
        kept = (line for line in _lines() if (each := _device(line)) is None or each.name != name)
        replace_file(keys_file(), b"".join(kept))
    view = device.view()
    for number in (signal.SIGHUP, signal.SIGKILL):
        for pid in device_connections.pids_of(name):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        deadline = time.monotonic() + _EXIT_TIMEOUT
        while device_connections.pids_of(name) and time.monotonic() < deadline:
            time.sleep(0.01)
    return view
