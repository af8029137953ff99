"""Draws one Inbox item in full."""

import unicodedata

from rich.console import Group, RenderableType
from rich.text import Text

from tauwatch.common.texts import safe_text
from tauwatch.formatting.highlighting import markdown
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.protocol.results.tasks import TASK_SOURCE
from tauwatch.widgets import labels

LONGEST_BODY = 20_000  # laying out more would stall every terminal in the session


def _exact(text: str | None) -> str:
    """With invisible characters spelt out, since they can reorder what is being approved."""
    return "".join(
        f"<U+{ord(each):04X}>" if unicodedata.category(each) == "Cf" else each
        for each in safe_text(text or "")
    )


def detail(item: ItemView, ticked: tuple[str, ...] = ()) -> RenderableType:
    _, kind, style = labels.KINDS[item.kind]
    heading = Text.assemble((f"@{item.agent}  " if item.agent else "", "bold cyan"))
    body = safe_text(item.body[:LONGEST_BODY])
    if len(item.body) > LONGEST_BODY:
        body += "\n\n… `tauwatch inbox list --json` has the rest."
    if item.directory:
        heading.append(item.title.partition(": ")[0], style).append(f"  in {_exact(item.directory)}")
        return Group(heading, "", Text(_exact(body)))
    heading.append(kind, style)
    if item.kind is ItemKind.COMPLETION and body:
        return Group(heading, "", markdown(body))
    choices = [
        Text.assemble(
            (f"{n} ", "bold cyan"), ("[x] " if each in ticked else "[ ] ") * item.takes_several, _exact(each)
        )
        for n, each in enumerate(item.choices, start=1)
    ]
    if item.evidence_source == TASK_SOURCE:  # the footer has a letter for each choice
        return Group(heading, "", Text(body if item.kind is ItemKind.PROBLEM else f"{item.title}\n\n{body}"))
    if item.topic == "plan":
        return Group(heading, *choices, "", markdown(body))
    if item.topic == "question":
        question, _, rest = body.partition("\n\n")
        return Group(heading, Text(question, "bold"), *choices, "", Text(rest))
    if item.kind is ItemKind.APPROVAL:
        risk, action = (
            Text.assemble((name, "bold"), _exact(text))
            for name, text in (("Risk: ", item.risk), ("Action: ", item.action))
        )
        return Group(heading, Text(item.title, "bold"), *choices, risk, action, "", Text(body))
    return Group(heading, *choices, "", Text(body if item.title in body else f"{item.title}\n\n{body}"))
