"""`remote check`: whether sshd would let a paired device in. It reads; it connects to nothing."""

import os
import pwd
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator

import msgspec
import psutil

from tauwatch.clients import devices
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.reports import CheckView

# Each setting, the value that is needed, and what goes wrong otherwise.
_NEEDED = (
    ("PubkeyAuthentication", "yes", "keys are refused"),
    ("PermitTTY", "yes", "the UI cannot open"),
    ("ForceCommand", "none", "it runs in place of tauwatch"),
)


def _verdict(check: str, is_ok: object, good: str, bad: str) -> CheckView:
    return CheckView(check, bool(is_ok), good if is_ok else bad)


def _settings(sshd: str, config: str | None, user: str) -> dict[str, str]:
    """sshd's settings as it works them out itself.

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
    return {name: value for name, _, value in (line.partition(" ") for line in output.splitlines())}


def _configuration(sshd: str, config: str | None) -> Iterator[CheckView]:
    user = pwd.getpwuid(os.getuid())
    try:
        settings = _settings(sshd, config, user.pw_name)
    except (OSError, subprocess.CalledProcessError) as error:
        yield CheckView(
            "configuration", False, f"cannot be read: {one_line(str(getattr(error, 'stderr', error)))}"
        )
        return
    for name, needed, harm in _NEEDED:
        value = settings.get(name.lower(), needed)
        yield _verdict(name, value == needed, value, f"is {value}, so {harm}; set it to {needed}")
    if user.pw_uid == 0:
        value = settings.get("permitrootlogin", "")
        yield _verdict("PermitRootLogin", value != "no", value, "is no; use another account")
    ours = os.path.realpath(devices.keys_file())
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
    sshd = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")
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
