"""What a `CodeView` shows: text, files and diffs, as sections of lines."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tauwatch.common.texts import safe_text
from tauwatch.formatting.highlighting import Spans, lay_out
from tauwatch.protocol.results.files import REASONS, FileView
from tauwatch.protocol.results.git import FileDiff, Hunk
from tauwatch.runtime.port import Port
from tauwatch.widgets import labels

_LONGEST_MARKDOWN = 200_000

Place = tuple[str, int, bool]  # a path, a line, and whether that line is removed


@dataclass
class Section:
    """Lines that are drawn alike: plain text, or with a path, part of a file or a diff."""

    lines: Sequence[str]
    style: str = ""
    path: str | None = None
    hunk: Hunk | None = None
    is_code: bool = False
    spans: dict[int, Spans] = field(default_factory=dict, compare=False)

    @cached_property
    def _numbers(self) -> dict[bool, list[int]]:
        assert self.hunk
        return {
            is_old: list(itertools.accumulate((line[0] in signs for line in self.lines), initial=start))
            for is_old, signs, start in (
                (True, " -", self.hunk.old_start),
                (False, " +", self.hunk.new_start),
            )
        }

    def place(self, index: int) -> Place | None:
        if not (self.is_code and self.path) or (self.hunk and self.lines[index][0] == "\\"):
            return None
        is_removed = self.hunk is not None and self.lines[index][0] == "-"
        return self.path, self._numbers[is_removed][index] if self.hunk else index + 1, is_removed

    def code(self, index: int) -> str:
        return self.lines[index][bool(self.hunk) :]


def text_sections(text: str, style: str = "") -> list[Section]:
    return [Section(text.split("\n"), style)]


def diff_sections(diffs: Sequence[FileDiff]) -> list[Section]:
    sections = []
    for diff in diffs:
        title = f"{diff.change} {diff.old_path + ' → ' if diff.old_path else ''}{diff.path}"
        sections.append(Section([title], "bold", diff.path))
        if diff.note:
            sections.append(Section([diff.note], "dim", diff.path))
        for hunk in diff.hunks:
            sections.append(Section([hunk.header], "cyan", diff.path, hunk))
            sections.append(Section(hunk.lines, "", diff.path, hunk, is_code=True))
    return sections


async def file_sections(port: Port, file: FileView, width: int, *, as_source: bool = False) -> list[Section]:
    """A file as code, as laid-out Markdown, or if it has no text, as a few facts."""
    if file.text is None:
        facts = (
            f"{file.media_type}, {file.size:,} bytes",
            f"{file.width} × {file.height} pixels" if file.width else None,
            file.modified_at and f"Changed {labels.local_time(file.modified_at)}",
            file.reason and REASONS[file.reason],
        )
        return text_sections("\n".join(filter(None, facts)))
    if not file.text:
        return text_sections("The file is empty.", "dim")
    if (
        file.path.lower().endswith((".md", ".markdown"))
        and len(file.text) <= _LONGEST_MARKDOWN
        and not as_source
    ):
        rows = await port.in_worker(lay_out, safe_text(file.text), max(width, 20))
        return [Section([line for line, _ in rows], spans=dict(enumerate(spans for _, spans in rows)))]
    return [Section(file.text.removesuffix("\n").split("\n"), path=file.path, is_code=True)]
