"""What the mock model server needs of each API that it speaks.

An API is a module with:

    PATHS                          the endings of the URL paths that it answers
    read(body)                     a Request
    shell_call(request, command)   the Call that runs a command, and needs permission for it
    events(request, chunks, calls) the data of each server-sent event, as (event name or None, JSON or text)
    used_up(resets_at)             the headers and the error for a used-up plan, which may name no time

It may also have:

    UNSTREAMED                     those of PATHS that take one JSON answer
    whole(request, chunks)         that answer
    plan_headers(used, resets_at)  the headers that tell how much of the plan is used
"""

import random
import re
import time
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

_CONTINUES = re.compile(r"[Cc]ontinue (the task|where|from where)")
_chance = random.Random(1)


class Call(NamedTuple):
    tool: str
    arguments: dict


class Usage(NamedTuple):
    """As tauwatch should count it. Each API reports it in its own way."""

    uncached: int
    cached: int
    written: int
    output: int  # with reasoning


REASONING = 5  # tokens of each output


@dataclass
class Request:
    body: dict
    texts: list[str] = field(default_factory=list)  # from the user, since the model last spoke
    tool_output: str | None = None
    tools: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)  # all of the user's texts
    at: float = field(default_factory=time.time)
    key: str = ""  # the credential, which stands for the plan
    thought: str = ""  # to give before the answer
    usage: Usage | None = None  # once it has been reported

    def charge(self, can_write=False):
        self.usage = Usage(*(_chance.randrange(10, 900) for _ in range(4)))
        self.usage = self.usage if can_write else self.usage._replace(written=0)
        return self.usage

    @property
    def prompt(self):
        return next((text for text in reversed(self.texts) if not text.startswith("<system-reminder>")), "")

    @property
    def is_continuation(self):
        return bool(_CONTINUES.search(self.prompt))

    @property
    def task(self):
        """The prompt, or the one that it says to continue."""
        if not self.is_continuation:
            return self.prompt
        return next((text for text in reversed(self.history) if "[[" in text), "")

    def add(self, said):
        self.texts += said
        self.history += said

    @property
    def is_housekeeping(self):
        """Such as asking for a title."""
        is_for_a_suggestion = self.prompt.startswith("[SUGGESTION MODE")
        return is_for_a_suggestion or not self.tools or "format" in (self.body.get("text") or {})


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def texts(content):
    return (
        [content] if isinstance(content, str) else [part["text"] for part in content or [] if "text" in part]
    )
