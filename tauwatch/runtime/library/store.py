"""Where the library's files lie. The user's file stands in front of a shipped one of the same name."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, Self, cast, get_args

from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.common.texts import check_size
from tauwatch.config.toml_files import parse_toml, read_text
from tauwatch.protocol.results.library import Kind
from tauwatch.runtime.library import formats

COMMON = "common"  # the class whose instructions every agent gets
SKILL_FILE = "SKILL.md"
_SHIPPED = Path(__file__).with_name("shipped")
_FOLDERS = {
    "classes": "classes",
    "profiles": "profiles",
    "automations": "automations",
    "prompts": "library/prompts",
    "skills": "library/skills",
}
_FLAT = ("classes", "profiles", "automations")
_ENDINGS = dict.fromkeys(_FLAT, ".toml") | {"prompts": ".md", "skills": f"/{SKILL_FILE}"}
_NOUNS = {
    "classes": "class",
    "profiles": "profile",
    "prompts": "prompt",
    "skills": "skill",
    "automations": "blueprint",
}
_DEEPEST = 8
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class LibraryEntry(NamedTuple):
    """The kind and name of one thing in the library, such as `classes/coder`."""

    kind: Kind
    name: str

    @classmethod
    def named(cls, kind: Kind, name: str) -> Self:
        parts = name.split("/")
        if kind in _FLAT and not _PLAIN_NAME.fullmatch(name):
            raise Failure(
                "bad_input",
                f"{name[:80]!r} cannot name a {_NOUNS[kind]}.",
                "Use 1 to 64 letters, digits, _ and -.",
            )
        if len(parts) > _DEEPEST or not all(
            0 < len(part.encode(errors="replace")) <= 200 and part[0] != "." and part.isprintable()
            for part in parts
        ):
            hint = f"Use up to {_DEEPEST} names with / between them, none starting with a dot."
            raise Failure("bad_input", f"{name[:80]!r} cannot name a {_NOUNS[kind]}.", hint)
        return cls(kind, name)

    @classmethod
    def parse(cls, words: str) -> Self:
        kind, _, name = words.partition("/")
        if kind not in _FOLDERS:
            raise Failure(
                "bad_input", f"{words[:80]!r} names no entry.", f"Start it with {'/, '.join(_FOLDERS)}/."
            )
        return cls.named(cast(Kind, kind), name)

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def shipped(self) -> Path | None:
        path = _SHIPPED / self.kind / f"{self.name}{_ENDINGS[self.kind]}"
        return path if path.exists() else None


def _names(kind: Kind, root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root, followlinks=True):
        inside = Path(folder).relative_to(root)
        folders[:] = [each for each in folders if each[0] != "." and len(inside.parts) < _DEEPEST]
        if kind in _FLAT or (kind == "skills" and SKILL_FILE in files and inside.parts):
            folders.clear()
        for path in (str(inside / name) for name in files if name[0] != "."):
            if path.endswith(_ENDINGS[kind]) and path.isprintable():
                yield path.removesuffix(_ENDINGS[kind])


class LibraryStore:
    """Finds, reads and writes the library's files, and keeps nothing in memory."""

    def __init__(self, config: Path) -> None:
        self.config = config

    def path(self, entry: LibraryEntry) -> Path:
        return self.config / _FOLDERS[entry.kind] / f"{entry.name}{_ENDINGS[entry.kind]}"

    def _whole(self, entry: LibraryEntry) -> Path:
        return self.path(entry).parent if entry.kind == "skills" else self.path(entry)

    def entries(self, only: Kind | None = None) -> list[LibraryEntry]:
        return [
            LibraryEntry(kind, name)
            for kind in ([only] if only else get_args(Kind))
            for name in sorted({*_names(kind, self.config / _FOLDERS[kind]), *_names(kind, _SHIPPED / kind)})
        ]

    def has_own(self, entry: LibraryEntry) -> bool:
        return os.path.lexists(self.path(entry))

    def has(self, entry: LibraryEntry) -> bool:
        return self.has_own(entry) or entry.shipped is not None

    def origin(self, entry: LibraryEntry) -> Literal["shipped", "edited", "yours"]:
        return "yours" if not entry.shipped else "edited" if self.has_own(entry) else "shipped"

    def source(self, entry: LibraryEntry, default: bool = False) -> Path:
        if found := self.path(entry) if self.has_own(entry) and not default else entry.shipped:
            return found
        known = ", ".join(each.name for each in self.entries(entry.kind)[:20] if each.name != COMMON)
        message = f"There is no {'shipped ' * default}{_NOUNS[entry.kind]} {entry.name!r}."
        raise Failure("not_found", message, f"There are: {known}." if known else "See `library save`.")

    def text(self, entry: LibraryEntry, default: bool = False) -> str:
        try:
            return read_text(self.source(entry, default))
        except OSError as error:
            raise Failure("bad_input", f"Cannot read {self.path(entry)}: {error.strerror}.") from None

    def agent_class(self, name: str, default: bool = False) -> formats.AgentClass:
        entry = LibraryEntry.named("classes", name)
        return parse_toml(self.text(entry, default), formats.AgentClass, self.path(entry))

    def role(self, name: str) -> formats.AgentClass:
        """A class that an agent can be given."""
        if name == COMMON:
            raise Failure("bad_input", f"Every agent gets the instructions of {COMMON!r} anyway.")
        return self.agent_class(name)

    def profile(self, name: str) -> formats.Profile:
        entry = LibraryEntry.named("profiles", name)
        return parse_toml(self.text(entry), formats.Profile, self.path(entry))

    def _check_place(self, entry: LibraryEntry) -> None:
        if entry.kind == "skills":
            for other in self.entries("skills"):
                if other.name.startswith(f"{entry.name}/") or entry.name.startswith(f"{other.name}/"):
                    raise Failure("conflict", f"One skill cannot lie inside another, as with {other}.")

    def save(self, entry: LibraryEntry, text: str) -> None:
        check_size(text.encode())
        formats.description(entry.kind, text.replace("\r\n", "\n"), "The text")
        self._check_place(entry)
        self.path(entry).parent.mkdir(parents=True, exist_ok=True)
        replace_file(str(self.path(entry)), text.encode(), 0o644)

    def rename(self, entry: LibraryEntry, new: LibraryEntry) -> None:
        self.source(entry)
        if entry.shipped or new.kind != entry.kind:
            raise Failure("conflict", "A shipped entry keeps its name, and any entry its kind.")
        if self.has(new) or os.path.lexists(self._whole(new)):
            raise Failure("name_in_use", f"There is already {new}.", "Pick another name.")
        self._check_place(new)
        self._whole(new).parent.mkdir(parents=True, exist_ok=True)
        if (old := self._whole(entry)).is_symlink():  # a relative one would lead elsewhere from there
            self._whole(new).symlink_to(old.resolve())
            old.unlink()
        else:
            old.rename(self._whole(new))

    def delete(self, entry: LibraryEntry) -> None:
        whole = self._whole(entry)
        if whole.is_dir() and not whole.is_symlink():
            shutil.rmtree(whole)
        else:
            whole.unlink(missing_ok=True)
