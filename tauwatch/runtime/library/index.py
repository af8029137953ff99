"""`library/index.toml`: each entry's tags, its star, and the classes that a skill is deployed to."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tauwatch.common.files import editing, replace_file
from tauwatch.common.texts import MAX_TEXT_BYTES
from tauwatch.config.toml_files import parse_toml, read_text


class Notes(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the index says of one entry."""

    star: bool = False
    tags: tuple[str, ...] = ()
    deploy: tuple[Annotated[str, Meta(pattern=r"^(all|class:[A-Za-z0-9_-]{1,64})\Z")], ...] = ()


class Index:
    """Reads and edits `library/index.toml`."""

    def __init__(self, config: Path) -> None:
        self.path = config / "library" / "index.toml"

    def _text(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def read(self) -> dict[str, Notes]:
        # tauwatch writes this file itself, so whatever fits in it must open again.
        return parse_toml(self._text(), dict[str, Notes], self.path, most_parts=MAX_TEXT_BYTES)

    @contextlib.contextmanager
    def changing(self) -> Iterator[dict[str, Notes]]:
        """Give the notes to change, and then write them back, keeping the file's comments and order.

        It stays on the loop, so that no command sees a renamed entry with its notes under the old name.
        """
        import tomlkit

        with editing(str(self.path)):
            yield (notes := dict(before := self.read()))
            document = tomlkit.parse(self._text())
            for key in (key for key in before | notes if before.get(key) != notes.get(key)):
                if not (values := msgspec.to_builtins(notes.get(key, Notes()))):
                    document.pop(key, None)
                    continue
                table = document.setdefault(key, {})
                for name in set(table) - set(values):
                    del table[name]
                table.update(values)
            if notes != before:
                replace_file(str(self.path), tomlkit.dumps(document).encode(), 0o644)
