"""Reads the providers that the user describes, each in one TOML file."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tauwatch.common import demo
from tauwatch.common.errors import Failure
from tauwatch.common.texts import decode_text
from tauwatch.config.toml_files import parse_toml
from tauwatch.config.versions import AGENT_CLIS

_LARGEST_FILE = 64 * 1024
# A file of any other name goes before a built-in provider, since it may be the older of the two.
_RESERVED = ("claude", "codex", "gemini", "opencode", "shell", "command")
Filled = Annotated[str, Meta(min_length=1)]


class Definition(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a provider's file says. Stored in the journal: a new field needs a default."""

    program: Filled
    args: tuple[str, ...] = ()
    resume_args: tuple[str, ...] = ()
    ready: Filled
    busy: Filled | None = None
    dialog: Filled | None = None
    look_at: Literal["line", "screen"] = "line"
    submit_key: Filled = "\r"
    interrupt_key: Filled = "\x03"
    assistant: bool = False

    def __post_init__(self) -> None:
        for name in ("ready", "busy", "dialog"):
            try:
                re.compile(getattr(self, name) or "")
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from None
        for name in ("submit_key", "interrupt_key"):
            if getattr(self, name).isprintable():
                raise ValueError(f'{name} must be what the key sends, in double quotes, such as "\\r"')
        if "\0" in "".join((self.program, *self.args, *self.resume_args)):
            raise ValueError("the program or an argument holds a NUL character")


def provider_files(config: Path) -> list[Path]:
    return sorted((config / "providers").glob("*.toml"), key=lambda path: path.stem)


def file_for(name: str, config: Path) -> Path | None:
    """The user's file that describes this provider, if one does."""
    return next(
        (path for path in provider_files(config) if path.stem == name and name not in _RESERVED), None
    )


def built_in_clis(config: Path) -> list[str]:
    """The agent CLIs whose built-in provider no file of the user's goes before."""
    return [name for name in AGENT_CLIS if not file_for(name, config)]


def check_built_in(name: str, config: Path, deed: str) -> None:
    """Raise if a file goes before this provider. `deed` is what only the built-in can do."""
    if path := file_for(name, config):
        message = f"{path} is used instead of the built-in {name}, and cannot {deed}."
        raise Failure("conflict", message, "Rename the file, or remove it.")


def provider_names(config: Path) -> list[str]:
    """The built-in providers, and then the user's. The demo has its own in place of the agent CLIs."""
    agents = [demo.PROVIDER] if demo.folder() else AGENT_CLIS
    users = (path.stem for path in provider_files(config))
    return list(dict.fromkeys([*agents, "shell", "command", *users]))


def read_definition(path: Path) -> Definition:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise Failure("too_large", f"{path} is over 64 KiB.", "A provider takes a few lines.")
        return parse_toml(decode_text(data, str(path)), Definition, path)
    except OSError as error:
        raise Failure("bad_input", f"{path}: {error}.", "Correct the file.") from None
