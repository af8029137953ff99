"""The model and the permission mode that a launch was given, so that its observer can tell a switch."""

from pathlib import Path

import msgspec

_FILE = "launch-choices.json"


class LaunchChoices(msgspec.Struct, frozen=True):
    """A launch's model and mode, kept in the agent's folder. None is what the CLI chooses by itself."""

    model: str | None = None
    mode: str | None = None

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.json.encode(self))

    @classmethod
    def read(cls, folder: Path) -> "LaunchChoices":
        try:
            return msgspec.json.decode((folder / _FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()
