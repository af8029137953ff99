"""The versions of the agent CLIs and of Git that tauwatch works with."""

import re

from msgspec import Struct

# The tests run both ends of each range. The Makefile installs them.
TESTED = {"claude": "2.1.358", "codex": "0.177.3", "gemini": "0.72.0", "opencode": "1.19.5"}
OLDEST = {"claude": "2.1.333", "codex": "0.172.0", "gemini": "0.61.0", "opencode": "1.18.33"}
PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
    "opencode": "opencode-ai",
}
OPENCODE_2_PACKAGE = "@opencode/cli"
OLDEST_GIT = "2.36.0"  # for `worktree list -z`

_VERSION = re.compile(r"(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}")
_UNRELEASED = "0.0.0"  # what a build from source calls itself


class Unsupported(Struct, frozen=True):
    """What is wrong with a version, and how to get one that works."""

    fault: str
    fix: str


def version_in(text: str) -> str | None:
    """The first on the last line that has one, since a wrapper may speak first of versions of its own."""
    found = next(filter(None, map(_VERSION.search, reversed(text.splitlines()))), None)
    return found[0] if found else None


def is_older(version: str, other: str) -> bool:
    return [*map(int, version.split("."))] < [*map(int, other.split("."))]


def install_command(name: str) -> str:
    return f"npm install -g {PACKAGES[name]}@{TESTED[name]}"


def unsupported(name: str, version: str) -> Unsupported | None:
    if name == "opencode" and not is_older(version, "2.0.0"):
        return Unsupported(
            f"{version} is not supported, as only version 1 loads tauwatch's plugins",
            f"To get version 1: npm uninstall -g {OPENCODE_2_PACKAGE} && {install_command(name)}",
        )
    if version != _UNRELEASED and is_older(version, OLDEST[name]):
        return Unsupported(
            f"{version} is older than {OLDEST[name]}, the oldest that tauwatch supports",
            f"Upgrade it the way you installed it, such as: {install_command(name)}",
        )
    return None
