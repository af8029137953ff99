"""Gets text with an @ past Qwen Code.

Once any word starts with an @, it takes every @ for a mention. It then puts a space before each, and drops
the backslashes in each. It leaves alone an @ that has a backslash before it.
"""

import re
from pathlib import Path

from tauwatch.runtime.providers import mentions

NOTE = "In a message, `\\@` stands for a plain `@`."
_ENDS = r",\s;!?()\[\]{}"
_STARTS_A_WORD = re.compile(r"(?<!\S)@")
_MENTION = re.compile(rf"(?<!\\)@[^{_ENDS}]*")
_REFERENCE = re.compile(rf"(?<!\S)@(?=[^{_ENDS}]*:)")  # to another conversation, a server or a URL


def can_name(path: Path) -> bool:
    """Whether a mention can hold this path as it is."""
    return not re.search(rf"[\\{_ENDS}]", str(path))


def kept_whole(prompt: str) -> str:
    """The prompt with each @ escaped at which Qwen Code would change the text."""

    def escaped(found: re.Match[str]) -> str:
        is_safe = prompt[max(found.start() - 1, 0) : found.start()] in ("", " ") and "\\" not in found[0]
        return found[0] if is_safe else found[0].replace("@", "\\@")

    return _MENTION.sub(escaped, prompt) if _STARTS_A_WORD.search(prompt) else prompt


def without_attachments(prompt: str, directory: str) -> str:
    """The prompt with each mention escaped that could name a file, or anything else to attach."""
    return _REFERENCE.sub(r"\\@", mentions.without_attachments(prompt, directory))
