"""Escapes the @paths in an agent's message, for which Copilot CLI would attach a picture without asking."""

import re

from tauwatch.runtime.providers import mentions

_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=(\S{1,256}))")  # also after a quote or a bracket


def without_attachments(prompt: str, directory: str) -> str:
    """The prompt with a backslash after each @ that could name a file. One before it would not count."""

    def escaped(found: re.Match[str]) -> str:
        may_name_a_file = mentions.without_attachments(f"@{found[1]}", directory).startswith("\\")
        return "@\\" if may_name_a_file else "@"

    return _MENTION.sub(escaped, prompt)
