"""Runs the `git` program so that it can ask nobody anything."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.config.settings import Settings
from tauwatch.runtime.core.child_process import run_blocking, tail

NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": "true",
    "GIT_SEQUENCE_EDITOR": "true",
}
_DROPPED = {
    *("DISPLAY", "WAYLAND_DISPLAY", "GPG_TTY", "SSH_ASKPASS"),  # where a passphrase would be asked for
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),  # another checkout
}
# The shell holds a lock, as its input, for as long as git runs. Git must not inherit that lock, since a
# daemon that it or a hook starts would keep it for good. The trap lets git finish tidying up when stopped.
_HOLDING_INPUT = ("/bin/sh", "-c", 'trap : TERM; "$@" <"$0"; exit $?')
_PROMPTS = (
    "Git cannot ask for a password or passphrase here: use ssh-agent, gpg-agent or a credential helper."
)


def terminated(entries: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(entry) + b"\0" for entry in entries)


class Git(Struct, frozen=True):
    """The `git` program, with the directory, environment and timeout to run it with."""

    directory: str
    environment: Mapping[str, str]
    timeout: float
    lock: int | None = None  # see lock.py

    @classmethod
    def at(cls, directory: str, environment: Mapping[str, str], settings: Settings) -> Self:
        kept = {name: value for name, value in environment.items() if name not in _DROPPED}
        return cls(directory, kept | _UNATTENDED, parse_duration(str(settings.git.timeout)))

    @classmethod
    def plain(cls, directory: str) -> Self:
        """One with the session's environment and default settings, for a look that no caller asked for."""
        return cls.at(directory, os.environ, Settings())

    def within(self, directory: str, **variables: str) -> Self:
        return replace(self, directory=directory, environment={**self.environment, **variables})

    def output(self, *words: str, stdin: bytes = b"") -> bytes:
        return self._run(words, stdin, merged=False)

    def text(self, *words: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.output(*words, stdin=stdin)).removesuffix("\n")

    def entries(self, *words: str) -> list[str]:
        """The NUL-separated output of a command that is given -z."""
        return os.fsdecode(self.output(*words)).split("\0")[:-1]

    def maybe(self, *words: str) -> str | None:
        """As `text`, but None if git fails."""
        try:
            return self.text(*words)
        except Failure as failure:
            if failure.code != "git_failed":
                raise
            return None

    def is_ancestor(self, commit: str, of: str = "HEAD") -> bool:
        return self.maybe("merge-base", "--is-ancestor", commit, of) is not None

    def do(self, *words: str, stdin: bytes = b"") -> str:
        """Run a command for its effect, and return the end of what it and its hooks said."""
        return self._run(words, stdin, merged=True).decode()

    def achieve(self, is_done: Callable[[], object], *words: str, stdin: bytes = b"") -> str:
        """As `do`, but the repository has the last word: a hook may fail or hang after the work is done."""
        try:
            return self.do(*words, stdin=stdin)
        except Failure as failure:
            if not is_done():
                raise
            return failure.message

    def _run(self, words: tuple[str, ...], stdin: bytes, merged: bool) -> bytes:
        if not (program := shutil.which("git", path=self.environment.get("PATH"))):
            raise Failure(
                "not_found", "The program 'git' was not found.", "Install it, or add it to your PATH."
            )
        if not os.path.isdir(self.directory):
            raise Failure("not_a_repository", f"The directory {printable(self.directory)} is gone.")
        if any("\0" in word for word in words):
            raise Failure("bad_input", "An argument holds a NUL character.")
        # Files, since a hook may leave a process behind that would hold a pipe open.
        with (
            tempfile.NamedTemporaryFile() if stdin else open(os.devnull, "w+b") as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as said,
        ):
            given.write(stdin)
            given.seek(0)
            holder = () if self.lock is None else (*_HOLDING_INPUT, given.name)
            status = run_blocking(
                [*holder, program, *words],
                self.timeout,
                cwd=self.directory,
                env=self.environment,
                stdin=given if self.lock is None else self.lock,
                stdout=said if merged else out,
                stderr=said,
            )
            name = next(word for word in words if word[0] != "-" and "=" not in word)
            if status is None:
                message = f"git {name} was stopped after {self.timeout:g}s. {tail(said)}"
                raise Failure("timed_out", message.strip(), "Raise git.timeout if it needs longer.")
            if status:
                may_prompt = name in ("fetch", "pull", "push", "clone", "commit") and any(
                    sign in tail(said)
                    for sign in ("prompts disabled", "ermission denied (", "sign", "passphrase")
                )
                raise Failure(
                    "git_failed", f"git {name} failed: {tail(said)}", _PROMPTS if may_prompt else ""
                )
            out.seek(0)
            return tail(said).encode() if merged else out.read()
