"""How agents, deliveries and Inbox items are put into words and symbols. Colour is never the only sign."""

from rich.text import Text

from tauwatch.protocol.results import DeliveryState, DeliveryView, InputState, ItemKind, Lifecycle, Phase
from tauwatch.runtime.port import AgentSummary
from tauwatch.runtime.settings import Settings

# By meaning: an emoji or another two cells, a one-cell symbol, and a colour.
_SYMBOLS = {
    "responding": ("✨", "*", "cyan"),
    "in a tool": ("🔨", "+", "cyan"),
    "needs you": ("🔔", "!", "bold red"),
    "idle": ("💤", "-", "dim"),
    "starting": ("··", "·", "dim"),
    "state unknown": ("❓", "?", "dim"),
    "paused": ("||", "=", "dim"),
    "exited": ("× ", "×", "dim"),
}
_STATES = {
    InputState.BUSY: "responding",
    InputState.ACTION_REQUIRED: "needs you",
    InputState.READY: "idle",
    InputState.BOOTING: "starting",
}
BROADCAST = "reverse bold red"
KINDS = {
    ItemKind.ACTION_NEEDED: ("!", "needs you", "bold red"),
    ItemKind.PROBLEM: ("×", "problem", "red"),
    ItemKind.COMPLETION: ("✓", "finished", "green"),
    ItemKind.UPDATE: ("i", "update", "cyan"),
}


def state_of(agent: AgentSummary) -> str:
    view = agent.view
    if view.lifecycle is not Lifecycle.LIVE:
        return view.lifecycle
    if view.input.state is InputState.BUSY and agent.in_tool:
        return "in a tool"
    return _STATES.get(view.input.state, "state unknown")


def symbol(state: str, settings: Settings) -> Text:
    emoji, plain, style = _SYMBOLS[state]
    return Text.assemble((emoji if settings.look.symbols == "emoji" else plain, style))


def legend(settings: Settings) -> list[tuple[Text, str]]:
    marks = [(Text.assemble((mark, style)), f"Inbox: {words}") for mark, words, style in KINDS.values()]
    states = [(symbol(state, settings), state) for state in _SYMBOLS]
    return [*states, *marks, (Text("✉2"), "two messages queued")]


def badges(agent: AgentSummary) -> Text:
    text = Text()
    if agent.queued:
        text.append(f" ✉{agent.queued}", "magenta")
    if agent.news:
        mark, _, style = KINDS[agent.news]
        text.append(f" {mark}", style)
    return text


def progress(delivery: DeliveryView) -> Text:
    """How far a message has got, and why no further."""
    why = delivery.reason.explanation if delivery.reason else ""
    match delivery.delivery_state:
        case DeliveryState.QUEUED:
            return Text.assemble((f"waiting: {why}" if why else "sending", "magenta"))
        case DeliveryState.ACCEPTED if delivery.delivery_phase is Phase.FINISHED and not why:
            return Text.assemble(("✓ answered", "green"))
        case DeliveryState.ACCEPTED:
            return Text.assemble((f"✓ accepted; {why}" if why else "✓ accepted", "green"))
        case DeliveryState.SUBMITTED:
            return Text.assemble((why or "typed, awaiting its receipt", "cyan"))
        case DeliveryState.FAILED:
            return Text.assemble((f"× failed: {why}", "red"))
        case DeliveryState.CANCELLED:
            return Text.assemble(("cancelled", "dim"))


def spread(left: Text, right: Text, width: int) -> Text:
    """`left` and `right` at either end of a line. The left gives way."""
    line = Text.assemble(left)
    line.truncate(max(width - right.cell_len, 0), overflow="ellipsis", pad=True)
    return line + right


def key_hints(*pairs: tuple[str, str], width: int = 1000) -> Text:
    """As many as fit, so put the most needed first."""
    text = Text(no_wrap=True)
    for key, meaning in pairs:
        hint = Text.assemble("  " if text else "", (key, "bold"), (f" {meaning}", "dim"))
        if text.cell_len + hint.cell_len <= width:
            text += hint
    return text
