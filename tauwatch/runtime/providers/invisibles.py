"""Finds Unicode's default-ignorable characters, which the agent CLIs drop as they see fit."""

import re

# Marks of direction, fillers and the like. Unlike joiners and selectors, they are part of no word or emoji.
_CONTROLS = (
    "\u061c\u115f\u1160\u17b4\u17b5\u180e\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\uffa0\ufff0-\ufff8"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
)
_PARTS = "\u00ad\u034f\u180b-\u180f\u200b-\u200d\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff"

CONTROL = re.compile(f"[{_CONTROLS}]")
INVISIBLE = re.compile(f"[{_CONTROLS}{_PARTS}]")


def visible(text: str) -> str:
    """What is left once a CLI has trimmed the text, and dropped or expanded its blanks."""
    return "".join(INVISIBLE.sub("", text).split())
