"""One Inbox item in full."""

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.text import Text

from tauwatch.protocol.results import ItemKind, ItemView
from tauwatch.protocol.texts import inert
from tauwatch.widgets import labels

LONGEST_BODY = 20_000  # laying out more would stall every terminal in the session


def _fact(name: str, text: str | None) -> list[Text]:
    return [Text.assemble((f"{name}: ", "bold"), inert(text))] if text else []


def detail(item: ItemView) -> RenderableType:
    _, kind, style = labels.KINDS[item.kind]
    heading = Text.assemble((f"@{item.agent}  " if item.agent else "", "bold cyan"), (kind, style))
    if item.directory:
        heading.append(f"  in {inert(item.directory)}")
    body = inert(item.body[:LONGEST_BODY])
    if len(item.body) > LONGEST_BODY:
        body += "\n\n… `tauwatch inbox list --json` has the rest."
    if item.kind is ItemKind.COMPLETION and body:
        return Group(heading, "", Markdown(body, code_theme="ansi_dark", hyperlinks=False))
    if item.kind is ItemKind.APPROVAL:
        choices = [
            Text.assemble((f"{n} ", "bold cyan"), each) for n, each in enumerate(item.choices, start=1)
        ]
        facts = *_fact("Action", item.action), *_fact("Risk", item.risk)
        return Group(heading, Text(item.title, "bold"), *facts, *choices, "", Text(body))
    return Group(
        heading, "", Text(body if item.title in body or item.directory else f"{item.title}\n\n{body}")
    )
