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


class TooNew(Struct, frozen=True, forbid_unknown_fields=True):
    """The later releases of a CLI that are known not to work."""

    since: str  # the first of them
    reason: str
    fix: str  # `{install}` stands for the command that installs the tested version


class CliVersions(Struct, frozen=True, forbid_unknown_fields=True):
    """What an agent CLI's `provider.toml` declares. The tests run both ends of the range."""

    package: str  # on npm
    oldest: str  # that is supported
    tested: str  # the newest that was
    other_packages: tuple[str, ...] = ()  # how the names of others that may hold its program begin
    too_new: TooNew | None = None

    @property
    def package_prefixes(self) -> tuple[str, ...]:
        """How the name of any npm package that holds its program begins."""
        return self.package, *self.other_packages


# By the name of the provider, which is that of its package and of its program.
AGENT_CLIS = {
    path.parent.name: msgspec.convert(tomllib.loads(path.read_text("utf-8")), CliVersions)
    for path in sorted(_PROVIDERS.glob("*/provider.toml"))
}
TESTED = {name: cli.tested for name, cli in AGENT_CLIS.items()}
OLDEST = {name: cli.oldest for name, cli in AGENT_CLIS.items()}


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


def install_command(name: str) -> str:
    return f"npm install -g {AGENT_CLIS[name].package}@{TESTED[name]}"


def unsupported(name: str, version: str) -> Unsupported | None:
    """Why this version of an agent CLI is not supported. None if it is."""
    too_new = AGENT_CLIS[name].too_new
    if too_new and not is_older(version, too_new.since):
        return Unsupported(
            f"{version} is not supported, as {too_new.reason}",
            too_new.fix.format(install=install_command(name)),
        )
    if version != _UNRELEASED and is_older(version, OLDEST[name]):
        return Unsupported(
            f"{version} is older than {OLDEST[name]}, the oldest that tauwatch supports",
            f"Upgrade it the way you installed it, such as: {install_command(name)}",
        )
    return None
