"""Asks the person who ran a command whether to go ahead."""

import sys

from tauwatch.common.texts import safe_text


def agrees(warning: str) -> bool:
    print(safe_text(warning), "Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    return bool(sys.stdin) and sys.stdin.buffer.readline(64).strip().lower() in (b"y", b"yes")
