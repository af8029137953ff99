"""What each kind of file in the library holds."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from tauwatch.protocol.durations import parse_duration
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.library_results import Kind
from tauwatch.protocol.texts import one_line
from tauwatch.runtime.automations import reading, references
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.toml_files import parse_toml

LONGEST_INSTRUCTIONS = 8000  # the three layers must fit one variable, at four bytes a character
_Word = Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]
_Root = Annotated[str, Meta(pattern=r"^(?!input\Z)[A-Za-z0-9_-]{1,64}\Z")]
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)


class _Role(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    description: str = ""
    model: _Word | None = None
    instructions: Annotated[str, Meta(max_length=LONGEST_INSTRUCTIONS, pattern=r"^[^\x00]*\Z")] = ""


class AgentClass(_Role, frozen=True):
    provider: _Word | None = None

    def __post_init__(self) -> None:
        if self.model and not self.provider:
            raise ValueError("model: it needs a provider")


class Roots(Struct, frozen=True, forbid_unknown_fields=True):
    visible_roots: tuple[_Root, ...] = ("persist", "output")
    writable_roots: tuple[_Root, ...] | None = None

    @property
    def writable(self) -> tuple[str, ...]:
        return self.visible_roots if self.writable_roots is None else self.writable_roots


class Profile(_Role, frozen=True):
    provider: str
    args: tuple[_Word, ...] = ()
    presentation: Literal["foreground", "background"] = "foreground"
    timeout: str | float = "30m"
    needs_agent: bool = False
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
    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")]
    description: Annotated[str, Meta(min_length=1)]


def skill_heading(text: str, source: object) -> _Skill:
    import yaml

    hint = "It starts with `name:` and `description:` between two lines of ---."
    if not (found := _FRONT_MATTER.match(text)) or len(found[1]) > 20_000:
        raise Failure(
            "bad_input", f"{source}, line 1: there is no front matter of at most 20,000 characters.", hint
        )
    try:
        return msgspec.convert(yaml.load(found[1], yaml.BaseLoader), _Skill)
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 2 if error.problem_mark else 1, error.problem
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        line, cause = 2, one_line(str(error))
    raise Failure("bad_input", f"{source}, line {line}: {cause}.", hint)


def description(kind: Kind, text: str, source: object) -> str:
    """Raises for a text that is not valid."""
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
