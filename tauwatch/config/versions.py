"""The versions of the agent CLIs and of Git that tauwatch works with.

Each agent CLI declares its own, in the `provider.toml` of its package under `runtime/providers/`. That file
is also what makes the package a built-in provider. It is data, so that a short-lived client can read it
without the time that importing the runtime takes.
"""

import re
import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

OLDEST_GIT = "2.36.0"  # for `worktree list -z`

_VERSION = re.compile(r"(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}")
_UNRELEASED = "0.0.0"  # what a build from source calls itself
_PROVIDERS = Path(__file__).parents[1] / "runtime" / "providers"


class ReleaseLine(Struct, frozen=True, forbid_unknown_fields=True):
    """The releases of an agent CLI that are driven in one way. The tests run both ends of the range."""

    package: str  # on npm
    oldest: str  # that is supported
    tested: str  # the newest that was
    since: str = _UNRELEASED  # the first of them

    @property
    def install_command(self) -> str:
        return f"npm install -g {self.package}@{self.tested}"


class CliVersions(ReleaseLine, frozen=True, forbid_unknown_fields=True):
    """What an agent CLI's `provider.toml` declares: its first release line, and any later ones."""

    other_packages: tuple[str, ...] = ()  # how the names of others that may hold its program begin
    later: tuple[ReleaseLine, ...] = ()  # in order

    @property
    def lines(self) -> tuple[ReleaseLine, ...]:
        return self, *self.later

    @property
    def package_prefixes(self) -> tuple[str, ...]:
        """How the name of any npm package that holds its program begins."""
        return *(line.package for line in self.lines), *self.other_packages

    def line_of(self, version: str) -> ReleaseLine:
        return next(line for line in reversed(self.lines) if not is_older(version, line.since))


# By the name of the provider, which is that of its package and of its program.
AGENT_CLIS = {
    path.parent.name: msgspec.convert(tomllib.loads(path.read_text("utf-8")), CliVersions)
    for path in sorted(_PROVIDERS.glob("*/provider.toml"))
}


class Unsupported(Struct, frozen=True):
    """What is wrong with a version, and how to get one that works."""

    fault: str
    fix: str


def version_in(text: str) -> str | None:
    """The version in a program's output.

    It is the first on the last line that has one, since a wrapper may speak first of versions of its own.
    """
    found = next(filter(None, map(_VERSION.search, reversed(text.splitlines()))), None)
    return found[0] if found else None


def is_older(version: str, other: str) -> bool:
    return [*map(int, version.split("."))] < [*map(int, other.split("."))]


def unsupported(name: str, version: str) -> Unsupported | None:
    """Why this version of an agent CLI is not supported. None if it is."""
    cli = AGENT_CLIS[name]
    line = cli.line_of(version)
    if version == _UNRELEASED or not is_older(version, line.oldest):
        return None
    which = "" if line is cli else f" since {line.since}"
    return Unsupported(
        f"{version} is older than {line.oldest}, the oldest{which} that tauwatch supports",
        f"Upgrade it the way you installed it, such as: {line.install_command}",
    )
