"""Words a command and the terms on which it runs, so that a person sees just what they allow."""

import unicodedata
from collections.abc import Iterable

from tauwatch.common.texts import safe_text


def exact(text: str) -> str:
    """With invisible characters spelt out, since they can reorder what is being approved."""
    return "".join(
        f"<U+{ord(each):04X}>" if unicodedata.category(each) == "Cf" else each for each in safe_text(text)
    )


def terms_in_words(leaves_sandbox: bool, options: Iterable[str]) -> str:
    """Such as `outside the sandbox, in the background`. Empty for a command that runs in the usual way."""
    sandbox = ["outside the sandbox"] if leaves_sandbox else []
    return exact(", ".join([*sandbox, *options]))
