"""Draws one Inbox item in full."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text
from textual.containers import VerticalScroll
from textual.widgets import Static

from tauwatch.common.texts import safe_text
from tauwatch.formatting.highlighting import markdown
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.protocol.results.tasks import TASK_SOURCE
from tauwatch.runtime.port import Item
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.rule_text import exact, terms_in_words

LONGEST_BODY = 20_000  # laying out more would stall every terminal in the session
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "*": "bold"}
_DIFF_HEADERS = ("Index: ", "=====", "--- ", "+++ ")


def _coloured_diff(body: str) -> Text:
    """An edit's path and its diff. Only before the first hunk can a line be a header."""
    lines = []
    is_in_header = "\n@@" in body
    for line in body.split("\n"):
        is_in_header = is_in_header and not line.startswith("@@")
        is_header = is_in_header and line.startswith(_DIFF_HEADERS)
        lines.append(Text(line, "dim" if is_header else _DIFF_STYLES.get(line[:1], "")))
    return Text("\n").join(lines)


def _request(item: Item, body: str) -> Iterator[RenderableType]:
    request = item.permission
    assert request
    if request.terms and (words := terms_in_words(request.terms.leaves_sandbox, request.terms.options)):
        yield Text(f"It runs {words}.", "bold yellow")
    yield ""
    yield _coloured_diff(exact(body)) if request.is_edit else Text(exact(body))


def _choices(item: Item, view: ItemView, ticked: tuple[str, ...]) -> Iterator[Text]:
    for key, choice in zip("yn" if item.yes_and_no else map(str, range(1, 100)), item.choices, strict=False):
        box = "[x] " if choice in ticked else "[ ] "
        yield Text.assemble((f"{key} ", "bold cyan"), box * view.takes_several, exact(choice))


def _drawn(client: Client, item: Item, ticked: tuple[str, ...]) -> RenderableType:
    view = client.port.inbox.view(item)
    _, kind, style = labels.KINDS[item.kind]
    heading = Text.assemble((f"@{view.agent}  " if view.agent else "", "bold cyan"))
    body = safe_text(item.body[:LONGEST_BODY])
    if len(item.body) > LONGEST_BODY:
        body += "\n\n… The rest is too long to show. Enter goes to where it came from."
    if view.directory:
        directory = view.directory if view.host else client.short_path(view.directory)
        heading.append(item.title.partition(": ")[0], style).append(f"  in {exact(directory)}")
        return Group(heading, *_request(item, body))
    heading.append(kind, style)
    if item.kind is ItemKind.COMPLETION and body:
        return Group(heading, "", markdown(body))
    if item.evidence_source == TASK_SOURCE:  # the footer has a letter for each choice
        return Group(heading, "", Text(body if item.kind is ItemKind.PROBLEM else f"{item.title}\n\n{body}"))
    choices = list(_choices(item, view, ticked))
    if view.topic == "plan":
        return Group(heading, *choices, "", markdown(body))
    if view.topic == "question":
        question, _, rest = body.partition("\n\n")
        return Group(heading, Text(question, "bold"), *choices, "", Text(rest))
    if item.kind is ItemKind.APPROVAL:
        stakes = (
            Text.assemble((name, "bold"), exact(text))
            for name, text in (("Risk: ", item.risk), ("Action: ", item.action))
            if text
        )
        return Group(heading, Text(item.title, "bold"), *choices, *stakes, "", Text(body))
    return Group(heading, *choices, "", Text(body if item.title in body else f"{item.title}\n\n{body}"))


class InboxDetail(VerticalScroll, can_focus=False):
    """The pane under the Inbox's list, which knows how much of its item has been in sight."""

    def __init__(self, client: Client) -> None:
        self._text = Static()
        super().__init__(self._text)
        self._client = client
        self._ticked: tuple[str, ...] = ()
        self._drawn: RenderableType = ""
        self.item: Item | None = None

    def show(self, item: Item | None, ticked: tuple[str, ...]) -> None:
        if (item, ticked) == (self.item, self._ticked):
            return
        if not (item and self.item and item.id == self.item.id):
            self.scroll_home(animate=False)
        self.item = item
        self._ticked = ticked
        self._drawn = _drawn(self._client, item, ticked) if item else ""
        self._text.update(self._drawn)

    def turn_page(self, direction: int) -> None:
        self.scroll_relative(y=direction * (self.size.height - 1), animate=False, immediate=True)

    @property
    def lines_unseen(self) -> int:
        console = self.app.console
        size = self.scrollable_content_region.size
        lines = console.render_lines(self._drawn, console.options.update_width(max(size.width, 1)))
        return len(lines) - size.height - int(self.scroll_y)
