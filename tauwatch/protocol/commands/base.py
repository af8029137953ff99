"""`Command`, the base class of every command, and the annotations that declare its arguments."""

from enum import Enum, auto
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace


class ArgForm(Enum):
    """How a field is written on a command line."""

    POSITIONAL = auto()
    OPTION = auto()
    AFTER_DASHES = auto()


class Value(Enum):
    """What the written words stand for."""

    WORD = auto()
    AGENT = auto()
    ID = auto()  # of a message, a request or an Inbox item
    TEAM = auto()
    WATCHLIST = auto()
    SETTING = auto()
    PROVIDER = auto()
    DURATION = auto()
    TEXT = auto()  # may come from --stdin or --file instead
    FILE = auto()  # read by the client, so that it can go to another machine
    BYTES = auto()  # standard input unless given


class Arg(Struct, frozen=True):
    """How one field of a command is written, described and restricted. It annotates the field."""

    form: ArgForm
    metavar: str
    help: str
    value: Value = Value.WORD
    people_only: bool = False
    in_tools: bool = True
    secret_after: str | None = None  # a pattern; in a value that starts with it, the rest is sensitive


def for_people(arg: Arg) -> Arg:
    """Mark an argument that agents may not give."""
    return replace(arg, people_only=True, in_tools=False)


def for_shells(arg: Arg) -> Arg:
    """Mark an argument that anyone may give, but that makes no sense in an MCP tool."""
    return replace(arg, in_tools=False)


def sensitive(arg: Arg, after: str = "") -> Arg:
    """Mark an argument whose value is redacted: all of it, or what follows the pattern `after`."""
    return replace(arg, secret_after=after)


def positional(metavar: str, help: str, value: Value = Value.WORD) -> Arg:
    return Arg(ArgForm.POSITIONAL, metavar, help, value)


def option(metavar: str, help: str, value: Value = Value.WORD) -> Arg:
    return Arg(ArgForm.OPTION, metavar, help, value)


def flag(help: str) -> Arg:
    return Arg(ArgForm.OPTION, "", help)


class Place(Enum):
    """Where a command is carried out."""

    SESSION = auto()
    CLIENT = auto()  # needs no running session
    SCREEN = auto()  # only on the `:` line and keys


class Command(Struct, frozen=True, tag_field="command", forbid_unknown_fields=True, omit_defaults=True):
    """The tag is the command's words, and the first line of its docstring is its help.

    Defaults are not sent, so that a session from before a field was added still takes the command.
    """

    example: ClassVar[str] = ""  # the arguments of one call, for its help
    returns: ClassVar[Any] = None
    place: ClassVar[Place] = Place.SESSION
    starts_session: ClassVar[bool] = False
    starts_agents: ClassVar[bool] = False  # on the host that its `name` ends in, and once for each key
    works_offline: ClassVar[bool] = False  # on the journal of a session that is not running
    for_agents: ClassVar[bool] = False  # else only a person may run it
    only_looks: ClassVar[bool] = False  # it changes nothing, so it ends with its caller
    waits: ClassVar[bool] = False  # it ends with its caller, so its handler shields what it changes
    stores: ClassVar[bool] = True  # unless it only looks; so a full disk refuses it
    takes_key: ClassVar[bool] = False  # repeated with its caller's key, it does nothing twice
    asks_first: ClassVar[bool] = False  # without `yes`, it fails as `unconfirmed` and says what is at stake
    tool: ClassVar[str | None] = None  # its name as an MCP tool, whose description is the whole docstring
    run_tool: ClassVar[str | None] = None  # the same inside a run, which gets no other

    @property
    def is_repeatable(self) -> bool:
        return self.only_looks or self.takes_key

    @property
    def is_of_the_inbox(self) -> bool:
        return self.words().partition(" ")[0] == "inbox"

    def confirmed(self, shown: Any) -> Self:
        """This command, agreed to. `shown` is the result that came with the question."""
        return replace(self, yes=True)

    @classmethod
    def words(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def example_call(cls) -> str:
        return f"{cls.words()} {cls.example}".strip()

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").partition("\n")[0]
