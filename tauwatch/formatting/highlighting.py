"""Colours code and lays out Markdown. Both are slow, so a worker does it for long texts."""

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.syntax import Syntax
from rich.text import Text

Spans = list[tuple[int, int, str]]
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_LONGEST_LINE = 500  # some lexers take for ever over minified code


def markdown(text: str) -> Markdown:
    rendered = Markdown("", code_theme="ansi_light", hyperlinks=False)
    rendered.parsed = _PARSER.parse(text)  # Rich's own parser would take Vec<String> for HTML, and drop it
    return rendered


def _spans(line: Text) -> Spans:
    return [(span.start, span.end, str(span.style)) for span in line.spans if span.style]


def highlight(name: str, lines: list[str]) -> list[Spans]:
    """The styled spans of each line. The file's `name` picks the language."""
    code = "\n".join(line if len(line) <= _LONGEST_LINE else "" for line in lines)
    # This theme uses only the terminal's six plain colours, which suit light and dark alike.
    text = Syntax("", Syntax.guess_lexer(name), theme="ansi_light").highlight(code)
    return [_spans(line) for line in text.split("\n", allow_blank=True)][: len(lines)]


def lay_out(text: str, width: int) -> list[tuple[str, Spans]]:
    """Markdown wrapped to `width`, as each row's text and styled spans."""
    rows = Console(width=width).render_lines(markdown(text), pad=False)
    lines = (Text.assemble(*((each.text, each.style or "") for each in row)) for row in rows)
    return [(line.plain, _spans(line)) for line in lines]
