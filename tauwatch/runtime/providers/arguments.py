"""Reads the user's arguments for a CLI far enough to leave some of them out."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple


class Argument(NamedTuple):
    """One option with its values, or one word on its own."""

    option: str | None  # none for a word on its own, which is a prompt
    words: tuple[str, ...]  # as they were given

    @property
    def value(self) -> str:
        return self.words[-1] if self.words[1:] else self.words[0].partition("=")[2]


class Grammar(NamedTuple):
    """Which of a CLI's options take no value, and which take several.

    An option that is in neither set takes the next word, unless that is an option.
    """

    switches: Collection[str]
    lists: Collection[str] = ()  # they take every word up to the next option

    def read(self, words: Sequence[str]) -> Iterator[Argument]:
        rest = list(words)
        while rest:
            word = rest.pop(0)
            if word == "--":
                yield Argument(None, (word, *rest))
                return
            if not word.startswith("-"):
                yield Argument(None, (word,))
                continue
            option, has_value, _ = word.partition("=")
            most = 0 if has_value or option in self.switches else len(rest) if option in self.lists else 1
            count = next((n for n, each in enumerate(rest[:most]) if each.startswith("-")), most)
            yield Argument(option, (word, *rest[:count]))
            del rest[:count]

    def without(self, words: Sequence[str], *options: str | None) -> list[str]:
        """The words without these options and their values. None stands for the prompt."""
        return [word for each in self.read(words) if each.option not in options for word in each.words]

    def values(self, words: Sequence[str], *options: str) -> list[str]:
        return [each.value for each in self.read(words) if each.option in options]
