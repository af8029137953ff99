"""The cursor of `agent watch`: a place in an agent's events, and in the output of one of its launches."""

import re
from typing import NamedTuple, Self

from tauwatch.common.errors import Failure


class Cursor(NamedTuple):
    seq: int
    generation: int = 0
    offset: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,15}\.[0-9]{1,15})?", text):
            raise Failure(
                "bad_input", f"{text[:80]!r} is not a cursor.", "Use one from an earlier watch, or 0."
            )
        return cls(*map(int, text.split(".")))

    def __str__(self) -> str:
        return ".".join(map(str, self)) if self.generation else str(self.seq)
