"""Settles the permission mode in the arguments of Gemini CLI and Qwen Code, which refuse to be given two."""

from collections.abc import Sequence

from tauwatch.runtime.providers.arguments import Grammar

_MODE = "--approval-mode"
CHOOSE_MODE = (_MODE, "--yolo", "-y")


def with_one_mode(grammar: Grammar, words: Sequence[str], switched_to: str | None) -> list[str]:
    """The words with the mode that a person has switched to, or else with the last that they name."""
    if not (switched_to or grammar.values(words, _MODE)):
        return list(words)
    named = [
        each.value if each.option == _MODE else "yolo"
        for each in grammar.read(words)
        if each.option == _MODE or (each.option in CHOOSE_MODE and each.value != "false")
    ]
    # The first word undoes a --yolo that a wrapper may pass.
    return ["--yolo=false", f"{_MODE}={switched_to or named[-1]}", *grammar.without(words, *CHOOSE_MODE)]
