"""Reads the user's hosts.toml, builds the ssh command for a host, and explains why ssh failed."""

import os
import re
import shlex

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.common.texts import MAX_TEXT_BYTES, decode_text, one_line

FILE = "hosts.toml"
# What the far end says first. A shell's start-up files may print anything before it.
GREETING = b"\0tauwatch stdio 1\n"
LONGEST_PREAMBLE = 1024 * 1024
REPEATS_FOR = 60.0  # seconds without a connection, after which a command that was cut off is given up
# A command over ssh gets no login shell, so pipx's and uv's folder is usually not on its PATH.
_DEFAULT_PROGRAM = 'env PATH="$PATH:$HOME/.local/bin" tauwatch'
_SSH_OPTIONS = (
    "ControlMaster=no",  # it may use a shared connection, but must not own one that others would lose
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
)
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}")


class Host(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One entry of hosts.toml: another machine, and the session to use there."""

    destination: str
    session: str = "main"
    program: str | None = None

    def checked(self) -> "Host":
        if not re.fullmatch(r"[^\s\x00-\x1f-][^\s\x00-\x1f]{0,254}", self.destination):
            hint = "Give what you would give to ssh, such as dev or me@dev.example.com."
            raise Failure("bad_input", f"{self.destination[:80]!r} is not an ssh destination.", hint)
        if "\0" in (self.program or ""):
            raise Failure("bad_input", "The program's path holds a NUL character.")
        check_name(self.session, "session")
        return self

    def ssh_command(self, *options: str) -> list[str]:
        program = _DEFAULT_PROGRAM
        if self.program:
            home = "~/" if self.program.startswith("~/") else ""
            program = home + shlex.quote(self.program.removeprefix("~/"))
        settings = (f"-o{option}" for option in (*options, *_SSH_OPTIONS))
        return ["ssh", "-T", *settings, "--", self.destination, f"{program} --stdio"]


def check_host_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        hint = "Use 1 to 64 letters, digits, _, . and -; --name sets it."
        raise Failure("bad_input", f"{name[:80]!r} is not a valid host name.", hint)
    return name


def read_text(config: str) -> str:
    try:
        with open(path := os.path.join(config, FILE), "rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except FileNotFoundError:
        return ""
    if len(data) > MAX_TEXT_BYTES:
        raise Failure("bad_input", f"{path} is over 1 MiB.", "Shorten it.")
    return decode_text(data, path)


def read_hosts(config: str) -> dict[str, Host]:
    from tauwatch.config.toml_files import parse_toml

    path = os.path.join(config, FILE)
    try:
        text = read_text(config)
    except OSError as error:
        raise Failure("bad_input", f"{path}: {error}.") from None
    hosts = parse_toml(text, dict[str, Host], path)
    try:
        return {check_host_name(name): host.checked() for name, host in hosts.items()}
    except Failure as failure:
        raise Failure("bad_input", f"{path}: {failure}") from None


def unreachable(name: str, status: int | None, complaint: bytes) -> Failure:
    """The failure to report when ssh ended before tauwatch had greeted, or while it was still needed."""
    said = one_line("".join(complaint.decode(errors="replace").strip().splitlines()[-1:]), 200).rstrip(".")
    if status in (126, 127):
        hint = "Install it there, or give its path with `host add --program`."
        return Failure("not_found", f"tauwatch was not found on {name}.", hint)
    if "no command '--stdio'" in said:
        return Failure(
            "version_mismatch", f"The tauwatch on {name} is too old for this.", "Upgrade it there."
        )
    if re.search("Permission denied|Host key verification failed|no longer paired", said):
        return Failure("unauthorized", f"ssh did not log in to {name}: {said}.", "Try it with ssh itself.")
    return Failure("host_down", f"{name} is down: {said or 'the connection closed'}.")


def cut_off(name: str) -> Failure:
    """The failure to report when a connection dropped, and nobody knows whether its command ran."""
    message = f"The connection to {name} was cut before it answered, so the command may have run."
    return Failure("host_down", message, "Look there before you repeat it.")
