"""Checks the names that people give to agents, sessions and the like."""

import re

from tauwatch.common.errors import Failure

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_LONGEST_MADE_NAME = 28
_SMALL_WORDS = {"a", "an", "the", "to", "of", "in", "on", "for", "and", "with", "that", "it", "please"}


def check_name(name: str, subject: str) -> str:
    if not _NAME.fullmatch(name):
        raise Failure(
            "bad_input",
            f"{name[:80]!r} is not a valid {subject} name.",
            "Use 1 to 64 letters, digits, _ and -.",
        )
    return name


def name_for(text: str) -> str:
    """The text's first few words, or `task` if none has a Latin letter or a digit."""
    import textwrap
    import unicodedata

    plain = unicodedata.normalize("NFKD", text[:500]).lower()
    words = re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", plain))
    telling = [word for word in words if word not in _SMALL_WORDS][:4]
    lines = textwrap.wrap(" ".join(telling), _LONGEST_MADE_NAME)
    return lines[0].replace(" ", "-") if lines and lines[0] != "all" else "task"
