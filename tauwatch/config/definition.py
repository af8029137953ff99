"""What a provider's TOML file may say, and the checks of it. Each fault's message begins with its key."""

import json
import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tauwatch.config.placeholders import check_marks, names_in

Filled = Annotated[str, Meta(min_length=1)]
_LAUNCH_VALUES = ("folder", "hook", "mcp", "instructions")


def _check_variable(field: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or name.startswith("TAUWATCH_"):
        raise ValueError(f"{field}: {name[:40]!r} cannot be set as a variable")


def _as_json(field: str, value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(f"{field}: JSON cannot hold a date, a time, nan or inf") from None


class Home(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The folder in which a program keeps its configuration, for one that takes hooks from nowhere else."""

    variable: Filled  # which moves it
    default: Filled

    def __post_init__(self) -> None:
        _check_variable("variable", self.variable)
        if "\0" in self.default:
            raise ValueError("default: it holds a NUL character")


class Event(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What one kind of JSON object from the program means. Stored in the journal: new fields need a default.

    All from `conversation` to `directory` name a field of that object, with dots for its nesting.
    """

    when: dict[str, Any]
    conversation: Filled | None = None
    prompt: Filled | None = None
    answer: Filled | None = None
    tool: Filled | None = None  # with `input`, a permission request
    input: Filled | None = None
    directory: Filled | None = None
    shows: Filled | None = None  # how that request's dialog begins
    state: Literal["working", "done", "idle", "error"] | None = None

    def __post_init__(self) -> None:
        _as_json("when", self.when)
        for name in ("input", "directory", "shows"):
            if getattr(self, name) and not self.tool:
                raise ValueError(f"{name}: it is part of a permission request, which needs tool")
        if self.tool and not self.input:
            raise ValueError("tool: a permission request needs input too")
        if self.shows and not names_in(self.shows):
            raise ValueError("shows: it must name a {{field}}, or it would fit any request")
        if not (self.conversation or self.prompt or self.answer or self.tool or self.state):
            raise ValueError("events: each needs one of conversation, prompt, answer, tool and state")


class Definition(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a provider's file says. Stored in the journal: a new field needs a default."""

    program: Filled
    args: tuple[str, ...] = ()
    resume_args: tuple[str, ...] = ()
    ready: Filled | None = None
    busy: Filled | None = None
    dialog: Filled | None = None
    look_at: Literal["line", "screen"] = "line"
    submit_key: Filled = "\r"
    interrupt_key: Filled = "\x03"
    assistant: bool = False
    osc7501: bool = False
    draft: Filled | None = None
    allow_key: Filled | None = None
    deny_key: Filled | None = None
    log: Filled | None = None
    home: Home | None = None
    variables: dict[str, str] = {}
    files: dict[str, str | dict[str, Any]] = {}
    events: tuple[Event, ...] = ()

    @property
    def reports(self) -> bool:
        """Whether the program says what it does, so that its screen is not the only evidence."""
        return self.osc7501 or bool(self.events)

    @property
    def has_marks(self) -> bool:
        """Whether `{{name}}` in its arguments is filled in. In a file of patterns alone, it is plain text."""
        return bool(self.reports or self.files or self.variables or self.home)

    def has_event(self, field: str) -> bool:
        return any(getattr(event, field) for event in self.events)

    def __post_init__(self) -> None:
        for name in ("ready", "busy", "dialog", "draft"):
            try:
                re.compile(getattr(self, name) or "")
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from None
        for name in ("submit_key", "interrupt_key"):
            if getattr(self, name).isprintable():
                raise ValueError(f'{name} must be what the key sends, in double quotes, such as "\\r"')
        if "\0" in "".join((self.program, *self.args, *self.resume_args)):
            raise ValueError("the program or an argument holds a NUL character")
        if not (self.ready or self.osc7501):
            raise ValueError("ready: this key is required, unless osc7501 is true")
        self._check_events()
        if self.has_marks:
            self._check_launch()
            self._check_files()

    def _check_events(self) -> None:
        if self.draft and not (self.reports and self.ready):
            raise ValueError("draft: it needs ready, and osc7501 or events")
        if self.log and not self.events:
            raise ValueError("log: it needs events, which say what its lines mean")
        if self.log and not (self.log.startswith(("/", "~/", "{{folder}}/")) and names_in(self.log)):
            raise ValueError(
                "log: it must begin with {{folder}}/, or else with / or ~/ and have {{conversation}} in it"
            )
        if self.osc7501 and self.has_event("state"):
            raise ValueError("state: with osc7501, the program's reports give the state")
        if self.events and not self.osc7501:
            if not self.has_event("prompt"):
                raise ValueError("events: without osc7501, one must name the prompt")
            if not any(event.state == "done" for event in self.events):
                raise ValueError('events: without osc7501, one must have state = "done"')
        if self.has_event("shows"):
            if not (self.allow_key and self.deny_key):
                raise ValueError("shows: it needs allow_key and deny_key")
            if "request" not in re.compile(self.dialog or "").groupindex:
                raise ValueError("dialog: shows needs it to have a group (?P<request>...)")

    def _check_launch(self) -> None:
        for word in self.args:
            check_marks("args", word, _LAUNCH_VALUES)
        for name, texts, known in (
            ("resume_args", self.resume_args, (*_LAUNCH_VALUES, "conversation")),
            ("log", (self.log or "",), ("folder", "conversation")),
        ):
            for text in texts:
                check_marks(name, text, known)
                if "\0" in text:
                    raise ValueError(f"{name}: it holds a NUL character")
                if "conversation" in names_in(text) and not self.has_event("conversation"):
                    raise ValueError(f"{name}: no event names the conversation")
        for name, value in self.variables.items():
            _check_variable("variables", name)
            check_marks("variables", value, _LAUNCH_VALUES)
            if "\0" in value:
                raise ValueError(f"variables: {name} holds a NUL character")

    def _check_files(self) -> None:
        paths = {PurePosixPath(name) for name in self.files}
        for name, content in self.files.items():
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
                raise ValueError(f"files: {name[:80]!r} must be a path inside the launch's folder")
            if name.startswith("~") or paths.intersection(path.parents):
                raise ValueError(f"files: {name[:80]!r} cannot begin with ~, or lie under another file")
            if isinstance(content, dict) and path.suffix != ".json":
                raise ValueError(f"files: {name[:80]!r} must be text, in quotes, as it is no .json file")
            if isinstance(content, str) and path.suffix == ".json" and self.home:
                raise ValueError(f"files: {name[:80]!r} must be a table, to be merged with the user's file")
            check_marks("files", _as_json("files", content), _LAUNCH_VALUES)
