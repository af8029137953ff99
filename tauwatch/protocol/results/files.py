"""What the `file` commands return."""

from typing import Literal

from msgspec import Struct

from tauwatch.protocol.results.git import Change

LARGEST_FILE = 16 * 1024 * 1024
REASONS = {"file_too_large": "It is over 16 MiB.", "unsupported_content": "It is not UTF-8 text."}


class FileView(Struct, frozen=True, kw_only=True):
    path: str
    size: int
    media_type: str
    modified_at: str | None = None
    width: int | None = None
    height: int | None = None
    reason: Literal["file_too_large", "unsupported_content"] | None = None  # why there is no text
    revision: int | None = None
    sha256: str | None = None
    text: str | None = None  # with LF line ends and no BOM


class Saved(Struct, frozen=True):
    """The outcome of saving a file."""

    path: str
    outcome: Literal["saved", "unchanged", "stale_conflict"]
    revision: int | None
    sha256: str | None


class FileEntry(Struct, frozen=True):
    path: str
    kind: Literal["file", "directory", "link"]
    change: Change | None = None


class DraftView(Struct, frozen=True):
    """An unsaved edit of a file, which is kept so that it can be recovered."""

    draft: str
    path: str
    at: str


class Recovered(Struct, frozen=True):
    """The text of a draft, and how it stands to its file now."""

    path: str
    revision: int  # to save with; 0 if the file has changed since the draft began
    conflicts: bool
    text: str
