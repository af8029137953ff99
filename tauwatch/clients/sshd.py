"""Reads sshd's settings: where a device finds it, and whether it would let one in. It connects to nothing."""

import contextlib
import os
import pwd
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec
import psutil

from tauwatch.clients import authorized_keys, devices
from tauwatch.clients.public_keys import PublicKey, read_key
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.reports import CheckView

# Each setting, the value that is needed, and what goes wrong otherwise.
_NEEDED = (
    ("PubkeyAuthentication", "yes", "keys are refused"),
    ("PermitTTY", "yes", "the UI cannot open"),
    ("ForceCommand", "none", "it runs in place of tauwatch"),
)
_USUAL_HOST_KEYS = [f"/etc/ssh/ssh_host_{kind}_key" for kind in ("ed25519", "ecdsa", "rsa")]
_TAKES_UTC_FROM = (9, 1)


class Server(NamedTuple):
    """Where this machine's sshd listens, and the key that it shows."""

    address: str | None  # None if it listens on every one
    port: int
    host_key: PublicKey


def _program() -> str | None:
    return shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")


def _verdict(check: str, is_ok: object, good: str, bad: str) -> CheckView:
    return CheckView(check, bool(is_ok), good if is_ok else bad)


def _settings(sshd: str, config: str | None, user: str) -> list[tuple[str, str]]:
    """sshd's settings as it works them out itself. A name may come several times.

    It wants a host key for that, and the real ones are root's.
    """
    with tempfile.TemporaryDirectory() as folder:
        key = os.path.join(folder, "key")
        for command in (
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key],
            [sshd, "-T", "-h", key, "-C", f"user={user},host=,addr=", *(["-f", config] if config else [])],
        ):
            output = subprocess.run(
                command, capture_output=True, text=True, errors="replace", check=True
            ).stdout
    pairs = (line.partition(" ") for line in output.splitlines())
    return [(name, value) for name, _, value in pairs if value != key]


def server(config: str | None) -> Server:
    """If only root may read the usual configuration, this goes by OpenSSH's defaults."""
    if not (sshd := _program()):
        raise Failure("not_found", "sshd was not found.", "Install OpenSSH's server.")
    try:
        settings = _settings(sshd, config, pwd.getpwuid(os.getuid()).pw_name)
    except (OSError, subprocess.CalledProcessError) as error:
        if config:
            raise Failure("bad_input", f"sshd's configuration {_unreadable(error)}") from None
        settings = []
    keys = []
    for path in [value for name, value in settings if name == "hostkey"] or _USUAL_HOST_KEYS:
        with contextlib.suppress(Failure):
            keys.append(read_key(path.removesuffix(".pub") + ".pub"))
    if not keys:
        hint = "If sshd has a configuration of its own, give that with --config."
        raise Failure("not_found", "No public host key of sshd's was found.", hint)
    listens = next((value.split()[0] for name, value in settings if name == "listenaddress"), "[::]:22")
    address, _, port = listens.rpartition(":")
    shortest = min(keys, key=lambda key: len(key.encoded))
    return Server(None if address in ("[::]", "0.0.0.0") else address.strip("[]"), int(port), shortest)


def expiry_time(moment: float) -> str:
    """A moment as this sshd reads it in authorized_keys. An old one knows only the system's time zone."""
    # One that is too old for -V says its version while it complains.
    said = subprocess.run([_program() or "sshd", "-V"], capture_output=True, text=True, errors="replace")
    version = re.search(r"OpenSSH_(\d+)\.(\d+)", said.stderr + said.stdout)
    utc = datetime.fromtimestamp(moment, UTC)
    if version and (int(version[1]), int(version[2])) >= _TAKES_UTC_FROM:
        return f"{utc:%Y%m%d%H%M%S}Z"
    with contextlib.suppress(OSError, ValueError), open("/etc/localtime", "rb") as zone:
        return f"{utc.astimezone(ZoneInfo.from_file(zone)):%Y%m%d%H%M%S}"
    return f"{utc:%Y%m%d%H%M%S}"


def _unreadable(error: Exception) -> str:
    return f"cannot be read: {one_line(str(getattr(error, 'stderr', error)))}"


def _configuration(sshd: str, config: str | None) -> Iterator[CheckView]:
    user = pwd.getpwuid(os.getuid())
    try:
        settings = dict(_settings(sshd, config, user.pw_name))
    except (OSError, subprocess.CalledProcessError) as error:
        yield CheckView("configuration", False, _unreadable(error))
        return
    for name, needed, harm in _NEEDED:
        value = settings.get(name.lower(), needed)
        yield _verdict(name, value == needed, value, f"is {value}, so {harm}; set it to {needed}")
    if user.pw_uid == 0:
        value = settings.get("permitrootlogin", "")
        yield _verdict("PermitRootLogin", value != "no", value, "is no; use another account")
    ours = os.path.realpath(authorized_keys.path())
    read = settings.get("authorizedkeysfile", "")
    expanded = read.replace("%h", user.pw_dir).replace("%u", user.pw_name).replace("%U", str(user.pw_uid))
    is_read = ours in (os.path.realpath(os.path.join(user.pw_dir, each)) for each in expanded.split())
    yield _verdict("AuthorizedKeysFile", is_read, read, f"is {read}; add {ours}")
    if settings.get("strictmodes") != "no":
        paths = ours, os.path.dirname(ours), os.path.expanduser("~")
        loose = [path for path in paths if os.path.exists(path) and os.stat(path).st_mode & 0o022]
        fix = f"sshd ignores keys that others can change; run chmod go-w {shlex.join(loose)}"
        yield _verdict("permissions", not loose, "only you can change the keys", fix)


def _checks(config: str | None) -> Iterator[CheckView]:
    sshd = _program()
    yield _verdict("installed", sshd, sshd or "", "sshd was not found; install OpenSSH's server")
    if sshd:
        is_running = any(each.info["name"].startswith("sshd") for each in psutil.process_iter(["name"], ""))
        is_on_demand = os.path.lexists("/etc/systemd/system/sockets.target.wants/ssh.socket")
        yield _verdict("running", is_running or is_on_demand, "yes", "no sshd is running; start its service")
        yield from _configuration(sshd, config)
    for device in devices.stored():
        python = next((word for word in shlex.split(device.command) if word.startswith("/")), "")
        gone = f"{python} is gone; revoke the device and pair it again"
        yield _verdict(f"device {device.name}", os.access(python, os.X_OK), device.role, gone)


def check(config: str | None) -> list[CheckView]:
    checks = list(_checks(config))
    if faults := [each for each in checks if not each.ok]:
        hint = " ".join(f"{each.check}: {each.detail}." for each in faults)
        raise Failure(
            "failed", "sshd is not set up for paired devices.", hint, result=msgspec.to_builtins(checks)
        )
    return checks
