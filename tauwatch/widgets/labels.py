"""The words and symbols for the states of agents, deliveries, Inbox items and changed files.

Colour is never the only sign.
"""

from datetime import datetime

from rich.text import Text

from tauwatch.common.dates import clock_time
from tauwatch.config.settings import Settings
from tauwatch.protocol.results.agents import AgentView, InputState, Lifecycle, WorkStatus
from tauwatch.protocol.results.git import Change
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.machines import HostView
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Phase, Reason
from tauwatch.runtime.port import AgentSummary

# By meaning: an emoji or another two cells, a one-cell symbol, and a colour.
_SYMBOLS = {
    "responding": ("✨", "*", "cyan"),
    "in a tool": ("🔨", "+", "cyan"),
    "needs you": ("🔔", "!", "bold red"),
    "idle": ("💤", "-", "dim"),
    "limited": ("🕒", "z", "yellow"),
    "retrying": ("↻ ", "r", "yellow"),
    "starting": ("··", "·", "dim"),
    "state unknown": ("❓", "?", "dim"),
    "host down": ("//", "/", "red"),
    "no slot": ("⏳", "~", "dim"),
    "asleep": ("🌙", "s", "dim"),
    "paused": ("||", "=", "dim"),
    "exited": ("× ", "×", "dim"),
}
_WORK = {
    WorkStatus.WORKING: ("🚀", ">", "cyan"),
    WorkStatus.WAITING: ("⏳", "~", "dim"),
    WorkStatus.BLOCKED: ("⛔", "#", "bold red"),
    WorkStatus.DONE: ("✅", "✓", "green"),
    WorkStatus.UNREPORTED: ("❓", "?", "dim"),
    WorkStatus.UNKNOWN: ("❓", "?", "dim"),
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
    ItemKind.APPROVAL: ("?", "approval", "bold magenta"),
    ItemKind.PROBLEM: ("×", "problem", "red"),
    ItemKind.COMPLETION: ("✓", "finished", "green"),
    ItemKind.UPDATE: ("i", "update", "cyan"),
}


def state_of(agent: AgentSummary) -> str:
    view = agent.view
    if agent.is_cut_off:
        return "host down"
    if view.task and view.task.waiting:
        return "limited" if view.limited_until else "no slot"
    if view.lifecycle is not Lifecycle.LIVE:
        return view.lifecycle
    if agent.news is ItemKind.APPROVAL:
        return "needs you"
    if view.limited_until and (view.retrying or not view.is_running):
        return "limited"
    if view.retrying and view.input.state is InputState.BUSY:
        return "retrying"
    if view.input.state is InputState.BUSY and agent.in_tool:
        return "in a tool"
    return _STATES.get(view.input.state, "state unknown")


def setback(agent: AgentSummary) -> str:
    """A few words if the agent waits for a usage limit or its CLI is retrying, and otherwise nothing."""
    state = state_of(agent)
    if state == "limited" and agent.view.limited_until:
        return f"limited until {clock_time(agent.view.limited_until)}"
    return state if state == "retrying" else ""


def task_note(view: AgentView) -> str:
    """What tauwatch is doing with the agent's work, or else what has come of it. Empty if nothing has."""
    if view.stage:
        return f"{view.stage}: {view.check_output}" if view.check_output else view.stage.words
    if pull_request := view.pull_request:
        checks = pull_request.state == "open" and pull_request.checks
        return f"#{pull_request.number} {pull_request.state}{f' · checks {checks}' if checks else ''}"
    task = view.task
    if task is None or task.added is None or view.is_running:
        return ""
    return f"+{task.added} −{task.removed}{f' · check {task.check}' if task.check else ''}"


def _drawn(forms: tuple[str, str, str], settings: Settings) -> Text:
    emoji, plain, style = forms
    return Text.assemble((emoji if settings.look.symbols == "emoji" else plain, style))


def symbols(agent: AgentSummary, settings: Settings) -> Text:
    """An agent's two symbols: how it says that its work stands, and what it is seen to be doing."""
    return _drawn(_WORK[agent.view.work.status], settings) + _drawn(_SYMBOLS[state_of(agent)], settings)


def symbols_width(settings: Settings) -> int:
    return 4 if settings.look.symbols == "emoji" else 2


def doing(agent: AgentSummary) -> str:
    """What blocks the agent, or else how its task stands and a title for its work."""
    if words := setback(agent):
        return words
    if agent.news and agent.news.blocks:
        return agent.headline
    view = agent.view
    title = view.work.title or (view.task.title if view.task else "")
    return " · ".join(filter(None, (task_note(view), title)))


def searchable(agent: AgentSummary) -> str:
    """The text in which a filter looks for an agent, in lower case."""
    view = agent.view
    facts = view.name, agent.project, view.provider, agent.branch, view.work.title, view.agent_class
    return " ".join(filter(None, facts)).lower()


def legend(settings: Settings) -> list[tuple[Text, str]]:
    """Each symbol with its meaning, for the help."""
    marks = [(Text.assemble((mark, style)), f"Inbox: {words}") for mark, words, style in KINDS.values()]
    states = [(_drawn(forms, settings), state) for state, forms in _SYMBOLS.items()]
    work = [
        (_drawn(_WORK[each], settings), f"work: {each}") for each in _WORK if each is not WorkStatus.UNKNOWN
    ]
    return [
        *work,
        *states,
        *marks,
        (Text("✉2"), "two messages queued"),
        (Text("@2"), "two watched are active"),
    ]


def outages(hosts: list[HostView]) -> Text:
    down = [host.name for host in hosts if host.state == "down"]
    words = f"{len(down)} hosts" if len(down) > 2 else ", ".join(down)
    return Text.assemble((f"{words} down", "bold red"), (" · ", "dim")) if down else Text()


def badges(agent: AgentSummary) -> Text:
    """The marks for an agent's queued messages and its most urgent Inbox item."""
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
        case DeliveryState.ACCEPTED if delivery.reason is Reason.USAGE_LIMIT:
            return Text.assemble((f"cut short: {why}", "yellow"))
        case DeliveryState.ACCEPTED if why:
            return Text.assemble((f"× accepted, but {why}", "red"))
        case DeliveryState.ACCEPTED:
            return Text.assemble(("✓ accepted", "green"))
        case DeliveryState.SUBMITTED:
            return Text.assemble((why or "typed, awaiting its receipt", "cyan"))
        case DeliveryState.FAILED:
            return Text.assemble((f"× failed: {why}", "red"))
        case DeliveryState.CANCELLED:
            return Text.assemble(("cancelled", "dim"))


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
