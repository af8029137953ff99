"""Checks the names that people give to agents, sessions and the like."""

import re

from tauwatch.common.errors import Failure

DEMO = re.compile(r"demo-\d+")  # the session of `tauwatch demo`
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def check_name(name: str, subject: str) -> str:
    if not _NAME.fullmatch(name):
        raise Failure(
            "bad_input",
            f"{name[:80]!r} is not a valid {subject} name.",
            "Use 1 to 64 letters, digits, _ and -.",
        )
    return name
