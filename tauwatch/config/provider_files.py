"""Reads the providers that are each described in one TOML file, the user's or a shipped one."""

from pathlib import Path

from tauwatch.common import demo
from tauwatch.common.errors import Failure
from tauwatch.common.texts import decode_text
from tauwatch.config.definition import Definition
from tauwatch.config.slips import slips_in
from tauwatch.config.toml_files import parse_toml
from tauwatch.config.versions import AGENT_CLIS

_LARGEST_FILE = 64 * 1024
# A file of any other name goes before a built-in provider, since it may be the older of the two.
_RESERVED = ("claude", "codex", "gemini", "opencode", "shell", "command")
# The built-in providers that are only a file, by name.
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.toml"))}


def provider_files(config: Path) -> list[Path]:
    """The user's files. Hidden ones are an editor's locks and a Mac's metadata."""
    return sorted((config / "providers").glob("[!.]*.toml"), key=lambda path: path.stem)


def file_for(name: str, config: Path) -> Path | None:
    """The user's file that describes this provider, if one does."""
    return next(
        (path for path in provider_files(config) if path.stem == name and name not in _RESERVED), None
    )


def built_in_clis(config: Path) -> list[str]:
    """The agent CLIs whose built-in provider no file of the user's goes before."""
    return [name for name in AGENT_CLIS if not file_for(name, config)]


def shipped_clis(config: Path) -> list[str]:
    """The agent CLIs whose shipped file no file of the user's goes before."""
    return [name for name in SHIPPED if not file_for(name, config)]


def check_built_in(name: str, config: Path, deed: str) -> None:
    """Raise if a file goes before this provider. `deed` is what only the built-in can do."""
    if path := file_for(name, config):
        message = f"{path} is used instead of the built-in {name}, and cannot {deed}."
        raise Failure("conflict", message, "Rename the file, or remove it.")


def provider_names(config: Path) -> list[str]:
    """The built-in providers, and then the user's. The demo has its own in place of the agent CLIs."""
    agents = [demo.PROVIDER] if demo.folder() else [*AGENT_CLIS, *SHIPPED]
    users = (path.stem for path in provider_files(config))
    return list(dict.fromkeys([*agents, "shell", "command", *users]))


def read_definition(path: Path) -> Definition:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise Failure("too_large", f"{path} is over 64 KiB.", "A provider takes a few lines.")
        definition = parse_toml(decode_text(data, str(path)), Definition, path)
    except OSError as error:
        raise Failure("bad_input", f"{path}: {error}.", "Correct the file.") from None
    for cause, hint in slips_in(definition):
        raise Failure("bad_input", f"{path}: {cause}.", hint)
    return definition
