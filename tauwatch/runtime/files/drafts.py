"""Unsaved texts, each in a file of its own with the text that it started from."""

import re
import tempfile
from pathlib import Path

import msgspec

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.protocol.results.files import DraftView


class _Heading(msgspec.Struct, frozen=True):
    path: str
    at: float


class Draft(_Heading, frozen=True):
    """An editor's unsaved text, and the text that it started from.

    Stored: a new field needs a default.
    """

    text: str
    base: str
    base_sha256: str | None
    revision: int


def file_of(folder: Path, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9]{1,64}", name):
        raise Failure("bad_input", "A draft's name is 1 to 64 letters and digits.")
    return folder / f"{name}.json"


def load(file: Path) -> Draft | None:
    return msgspec.json.decode(file.read_bytes(), type=Draft) if file.exists() else None


def store(file: Path, draft: Draft) -> None:
    file.parent.mkdir(0o700, exist_ok=True)
    replace_file(str(file), msgspec.json.encode(draft))


def listed(folder: Path) -> list[DraftView]:
    found = {
        file.stem: msgspec.json.decode(file.read_bytes(), type=_Heading) for file in folder.glob("*.json")
    }
    views = (DraftView(name, each.path, iso_time(each.at)) for name, each in found.items())
    return sorted(views, key=lambda view: view.at, reverse=True)


def merge(base: str, yours: str, theirs: str) -> tuple[str, bool]:
    """The merged text, and whether it has conflict markers."""
    import pygit2

    with tempfile.TemporaryDirectory() as folder:
        repository = pygit2.init_repository(folder, bare=True)
        ancestor, ours, other = (
            pygit2.IndexEntry(label, repository.create_blob(text.encode()), pygit2.enums.FileMode.BLOB)
            for label, text in (("base", base), ("yours", yours), ("on disk", theirs))
        )
        merged = repository.merge_file_from_index(ancestor, ours, other, use_deprecated=False)
        return merged.contents, not merged.automergeable
