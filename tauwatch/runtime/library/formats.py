"""What each kind of file in the library holds."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.config.toml_files import parse_toml
from tauwatch.protocol.results.library import Kind
from tauwatch.runtime.library.blueprints import reading, references
from tauwatch.runtime.providers import PROVIDERS

LONGEST_INSTRUCTIONS = 8000  # the three layers must fit one variable, at four bytes a character
_Word = Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"(?m)^(\w+) *:(?: *[>|][+-]? *$)?(.*(?:\n(?:[ \t].*|$))*)")


class _Role(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """What a class and a profile have in common."""

    description: str = ""
    model: _Word | None = None
    instructions: Annotated[str, Meta(max_length=LONGEST_INSTRUCTIONS, pattern=r"^[^\x00]*\Z")] = ""


class AgentClass(_Role, frozen=True):
    """A class: the provider, model and instructions that an agent can be spawned with."""

    provider: _Word | None = None
    reads_memory: bool = False  # its project's persist/

    def __post_init__(self) -> None:
        if self.model and not self.provider:
            raise ValueError("model: it needs a provider")


class Roots(Struct, frozen=True, forbid_unknown_fields=True):
    """The folders of a run's workspace that it may see and write."""

    visible_roots: tuple[str, ...] = ("persist", "output")
    writable_roots: tuple[str, ...] | None = None
    confined: bool = False  # the system lets it write nowhere else, but for its CLI's state

    def __post_init__(self) -> None:
        for key in ("visible_roots", "writable_roots"):
            for root in getattr(self, key) or ():
                if root == "input" or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", root):
                    raise ValueError(
                        f"{key}: {root!r:.80} is no root; use letters, digits, _ and -, but not `input`"
                    )

    @property
    def writable(self) -> tuple[str, ...]:
        return self.visible_roots if self.writable_roots is None else self.writable_roots


class Profile(_Role, frozen=True):
    """A profile: how a run is done, and with which program."""

    provider: str
    args: tuple[_Word, ...] = ()
    presentation: Literal["foreground", "background"] = "foreground"
    timeout: str | float = "30m"
    needs_agent: bool = False
    tells_agent: bool = False  # each commit goes to the agent too, as a message
    workspace: Roots = Roots()

    @property
    def seconds(self) -> float:
        return parse_duration(str(self.timeout))

    def __post_init__(self) -> None:
        able = [name for name, each in PROVIDERS.items() if each.headless or each.takes_program]
        if self.provider not in able:
            raise ValueError(f"provider: {self.provider[:80]!r} cannot do a run; use {', '.join(able)}")
        if PROVIDERS[self.provider].takes_program and (self.model or not self.args):
            raise ValueError("provider: a command takes its program in args, and no model")
        try:
            if not self.seconds > 0:
                raise ValueError("timeout: it must be above zero")
        except Failure as failure:
            raise ValueError(f"timeout: {str(failure).rstrip('.')}") from None


class _Skill(Struct):
    name: str  # as a folder can have it
    description: str


def skill_heading(text: str, source: object) -> _Skill:
    """Read a skill's name and description from its front matter.

    It is not read as YAML, since the CLIs load what is not valid, such as a description with a colon in it.
    """
    hint = "It starts with `name:` and `description:` between two lines of ---."
    if not (found := _FRONT_MATTER.match(text)) or len(found[1]) > 20_000:
        raise Failure(
            "bad_input", f"{source}, line 1: there is no front matter of at most 20,000 characters.", hint
        )
    values = {key: " ".join(value.split()).strip("'\"") for key, value in _ENTRY.findall(found[1])}
    for key in ("name", "description"):
        if not values.get(key):
            raise Failure("bad_input", f"{source}, line 2: the front matter has no {key}.", hint)
    return _Skill(re.sub(r"[^\w-]+", "-", values["name"][:60]), values["description"])


def description(kind: Kind, text: str, source: object) -> str:
    """Check an entry's text, and return its one-line description. Raises if it is not valid."""
    match kind:
        case "classes":
            return one_line(parse_toml(text, AgentClass, source).description)
        case "profiles":
            return one_line(parse_toml(text, Profile, source).description)
        case "automations":
            references.check(
                blueprint := reading.read(text, str(source), faults := reading.Faults()), str(source), faults
            )
            if faults:
                raise reading.Invalid(faults)
            return one_line(blueprint.description)
        case "skills":
            return one_line(skill_heading(text, source).description)
    return one_line(text.strip().partition("\n")[0].strip("# "))
