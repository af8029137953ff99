"""A file as a CodeView shows it."""

from tauwatch.common.texts import safe_text
from tauwatch.formatting.highlighting import lay_out
from tauwatch.protocol.results.files import REASONS, FileView
from tauwatch.runtime.port import Port
from tauwatch.widgets import labels
from tauwatch.widgets.code_view import Section, words

_LONGEST_MARKDOWN = 200_000


async def preview(port: Port, file: FileView, width: int, *, as_source: bool = False) -> list[Section]:
    if file.text is None:
        facts = (
            f"{file.media_type}, {file.size:,} bytes",
            f"{file.width} × {file.height} pixels" if file.width else None,
            file.modified_at and f"Changed {labels.local_time(file.modified_at)}",
            file.reason and REASONS[file.reason],
        )
        return words("\n".join(filter(None, facts)))
    if not file.text:
        return words("The file is empty.", "dim")
    if (
        file.path.lower().endswith((".md", ".markdown"))
        and len(file.text) <= _LONGEST_MARKDOWN
        and not as_source
    ):
        rows = await port.in_worker(lay_out, safe_text(file.text), max(width, 20))
        return [Section([line for line, _ in rows], spans=dict(enumerate(spans for _, spans in rows)))]
    return [Section(file.text.removesuffix("\n").split("\n"), path=file.path, is_code=True)]
