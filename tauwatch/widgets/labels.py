"""The words and symbols for the states of agents, deliveries, Inbox items and changed files.

Colour is never the only sign.
"""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.config.settings import Settings
from tauwatch.formatting import amounts, receipts
from tauwatch.protocol.results.agents import WorkStatus
from tauwatch.protocol.results.git import Change
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.machines import HostView
from tauwatch.protocol.results.messages import DeliveryView
from tauwatch.protocol.results.overview import State
from tauwatch.runtime.port import AgentSummary

# By meaning: an emoji or another two cells, a one-cell symbol, and a colour.
_SYMBOLS = {
    State.NEEDS_YOU: ("🔔", "!", "bold red"),
    State.IN_A_DIALOG: ("✋", "d", "yellow"),
    State.FAILED: ("🔴", "X", "red"),
    State.RESPONDING: ("✨", "*", "cyan"),
    State.IN_A_TOOL: ("🔨", "+", "cyan"),
    State.RETRYING: ("↻ ", "r", "yellow"),
    State.LANDING: ("🛬", "v", "cyan"),
    State.FINISHED: ("✓ ", "✓", "green"),
    State.IDLE: ("💤", "-", "dim"),
    State.LIMITED: ("🕒", "z", "yellow"),
    State.STARTING: ("··", "·", "dim"),
    State.NO_SLOT: ("🚦", ":", "dim"),
    State.ASLEEP: ("🌙", "s", "dim"),
    State.PAUSED: ("||", "=", "dim"),
    State.EXITED: ("× ", "×", "dim"),
    State.HOST_DOWN: ("//", "/", "red"),
    State.UNKNOWN: ("❓", "?", "dim"),
}
_WORK = {
    WorkStatus.WORKING: ("🚀", ">", "cyan"),
    WorkStatus.WAITING: ("⏳", "~", "dim"),
    WorkStatus.BLOCKED: ("⛔", "#", "bold red"),
    WorkStatus.DONE: ("✅", "✓", "green"),
    WorkStatus.UNREPORTED: ("❓", "?", "dim"),
    WorkStatus.UNKNOWN: ("❓", "?", "dim"),
}
BROADCAST = "reverse bold red"
KINDS = {
    ItemKind.ACTION_NEEDED: ("!", "needs you", "bold red"),
    ItemKind.APPROVAL: ("?", "approval", "bold magenta"),
    ItemKind.PROBLEM: ("×", "problem", "red"),
    ItemKind.COMPLETION: ("✓", "finished", "green"),
    ItemKind.UPDATE: ("i", "update", "cyan"),
}


def _drawn(forms: tuple[str, str, str], settings: Settings) -> Text:
    emoji, plain, style = forms
    return Text.assemble((emoji if settings.look.symbols == "emoji" else plain, style))


def _has_reported(agent: AgentSummary) -> bool:
    return agent.view.work.status not in (WorkStatus.UNREPORTED, WorkStatus.UNKNOWN)


def state_symbol(state: State, settings: Settings) -> Text:
    return _drawn(_SYMBOLS[state], settings)


def pair(agent: AgentSummary, settings: Settings) -> Text:
    """Two symbols: how the agent says that its work stands, and what it is seen to be doing."""
    return _drawn(_WORK[agent.view.work.status], settings) + state_symbol(agent.state, settings)


def symbols(agent: AgentSummary, settings: Settings, width: int = 0) -> Text:
    """The symbol of an agent's state, or the pair once it has reported a status. `width` aligns a column."""
    text = pair(agent, settings) if _has_reported(agent) else state_symbol(agent.state, settings)
    return Text.assemble(" " * (width - text.cell_len), text)


def symbols_width(agents: Iterable[AgentSummary], settings: Settings) -> int:
    """The width of a column for these agents' symbols."""
    return (2 if settings.look.symbols == "emoji" else 1) * (1 + any(map(_has_reported, agents)))


def note(agent: AgentSummary) -> Text:
    """What holds the agent up, what it asks for, or else its last error."""
    style = "yellow" if agent.setback else "cyan" if agent.stage else "red"
    return Text.assemble((one_line(agent.note), style))


def doing(agent: AgentSummary) -> Text:
    """Its note, and then its task."""
    return joined([note(agent), Text(one_line(agent.task))])


def results(agent: AgentSummary) -> str:
    """Its changed lines and its checks."""
    return " · ".join(filter(None, (amounts.lines(agent.changes), agent.checks)))


def spending(agent: AgentSummary) -> str:
    """Its context and its cost."""
    context = amounts.context_share(agent.view.context)
    return " · ".join(filter(None, (context and f"context {context}", amounts.cost(agent.view.usage))))


def joined(parts: Iterable[Text]) -> Text:
    """Those that are not empty, with a dot between them."""
    return Text.assemble((" · ", "dim")).join(filter(None, parts))


def searchable(agent: AgentSummary) -> str:
    """The text in which a filter looks for an agent, in lower case."""
    view = agent.view
    facts = view.name, agent.project, view.provider, agent.branch, agent.task, view.agent_class
    return " ".join(filter(None, facts)).lower()


def legend(settings: Settings) -> list[tuple[Text, str]]:
    """Each symbol with its meaning, for the help."""
    states = [(_drawn(forms, settings), state.words) for state, forms in _SYMBOLS.items()]
    work = [
        (_drawn(_WORK[each], settings), f"says: {each}")
        for each in _WORK
        if each not in (WorkStatus.UNKNOWN, WorkStatus.UNREPORTED)
    ]
    return [*states, *work, (Text("✉2"), "two messages queued"), (Text("@2"), "two watched are active")]


def outages(hosts: list[HostView]) -> Text:
    down = [host.name for host in hosts if host.state == "down"]
    words = f"{len(down)} hosts" if len(down) > 2 else ", ".join(down)
    return Text.assemble((f"{words} down", "bold red"), (" · ", "dim")) if down else Text()


def queued(agent: AgentSummary) -> Text:
    return Text.assemble((f" ✉{agent.queued}" if agent.queued else "", "magenta"))


CHANGES = {
    Change.ADDED: ("A", "green"),
    Change.MODIFIED: ("M", "blue"),
    Change.DELETED: ("D", "red"),
    Change.RENAMED: ("R", "cyan"),
    Change.UNTRACKED: ("?", "green"),
    Change.CONFLICTED: ("!", "bold red"),
}


def local_time(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M}"


def progress(delivery: DeliveryView) -> Text:
    return Text.assemble(receipts.progress(delivery))
