"""Fuzzy matching: how well a few typed letters match a name, a path or a line of text.

Case counts, so callers lower both sides. The file search calls `spread` for up to 200,000 paths at each key,
so it and `fit` leave the scanning to `str`.
"""

import re
from enum import IntEnum

_INITIAL = re.compile(r"\b\w")


class Fit(IntEnum):
    """Where the letters first stand together in a text. A higher one is a better match."""

    NOWHERE = 0
    INSIDE_WORD = 1
    WORD_START = 2
    PREFIX = 3
    WHOLE = 4


def fit(letters: str, text: str) -> Fit:
    start = text.find(letters)
    if start < 0:
        return Fit.NOWHERE
    if start == 0:
        return Fit.WHOLE if letters == text else Fit.PREFIX
    return Fit.WORD_START if _INITIAL.match(text, start) else Fit.INSIDE_WORD


def spread(letters: str, text: str) -> int | None:
    """How far apart the letters lie in the text, or None unless it has them all in order.

    It looks from the end, where a path has the file's name.
    """
    place = len(text)
    for letter in reversed(letters):
        if (place := text.rfind(letter, 0, place)) < 0:
            return None
    return text.rfind(letters[-1:]) - place


def has_all(words: list[str], text: str) -> bool:
    """Whether each word stands unbroken in the text. A sentence has almost any few letters scattered."""
    return all(fit(word, text) for word in words)


def begins_word(letters: str, text: str) -> bool:
    """Whether the letters begin one of the words that blanks divide the text into."""
    return any(fit(letters, word) >= Fit.PREFIX for word in text.split())


def score(letters: str, name: str) -> float:
    """Points for matching a short name, or 0 for no match. Those of several words can be added up.

    The whole name is best, then the start of a word, then any other unbroken match. After those come the
    initials of its words, and last scattered letters, the closer together the better.
    """
    count = len(letters)
    match fit(letters, name):
        case Fit.WHOLE:
            return 4 * (count + 1)
        case Fit.PREFIX | Fit.WORD_START:
            return 3 * (count + 1)
        case Fit.INSIDE_WORD:
            return 3 * count
    if (distance := spread(letters, name)) is None:
        return 0
    if spread(letters, "".join(_INITIAL.findall(name))) is not None:
        return 2 * count
    return count * (1 + count / (distance + 1))
