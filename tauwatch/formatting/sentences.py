"""The line in which a person is told what an action has done. Pipes and `--json` get the whole result."""

from collections.abc import Iterator
from typing import Any

from tauwatch.common.texts import one_line, safe_text, some_of
from tauwatch.formatting import receipts
from tauwatch.formatting.endings import outcome_line, start_line
from tauwatch.formatting.presenting import present_value
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxResolve
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.automations import AutomationView, ScheduleView
from tauwatch.protocol.results.files import Saved
from tauwatch.protocol.results.git import Done, Landing, Rewound, WorktreeDeleted
from tauwatch.protocol.results.inbox import ApprovalView, ItemKind
from tauwatch.protocol.results.library import Deployment, Orphan
from tauwatch.protocol.results.messages import DeliveryView
from tauwatch.protocol.results.requests import RequestView
from tauwatch.protocol.results.runs import RunView
from tauwatch.protocol.results.setup import SettingView
from tauwatch.protocol.results.tasks import Discarded, Pushed
from tauwatch.protocol.results.teams import Neighbours, TeamView
from tauwatch.protocol.results.watchlists import WatchlistView

# By a command's words, where the type of its result does not say enough. `r` is the result.
_TEMPLATES = {
    "session start": "Session {r.session_id} is running.",
    "session restart": "Restarted session {r.session_id}.",
    "session kill": "Stopped session {r.session_id}. Its agents are paused.",
    "agent interrupt": "Interrupted @{r.name}.",
    "agent pause": "Paused @{r.name}.",
    "agent resume": "@{r.name} is live.",
    "agent clear": "@{r.name} has a fresh conversation.",
    "agent mode": "@{r.name} is {r.navigation}.",
    "agent rename": "It is now @{r.name}.",
    "agent move": "Moved @{r.name}.",
    "agent set": "Changed @{r.name}. All but a budget applies from its next launch.",
    "agent delete": "Deleted @{r.name}. Its files stay.",
    "agent sleep": "@{r.name} is asleep. A message or a key wakes it.",
    "status": "@{r.name} is {r.work.status}.",
    "worktree enable": "@{r.name} is now in {r.cwd}",
    "worktree join": "@{r.name} is now in {r.cwd}",
    "worktree disable": "@{r.name} is now in {r.cwd}",
    "reply": "Replied to {r.request_id}.",
    "graph add": "@{r.watcher} watches @{r.target}.",
    "graph remove": "@{r.watcher} no longer watches @{r.target}.",
    "team delete": "Dissolved team {r.name}.",
    "watchlist set": "Changed watchlist {r.name}.",
    "watchlist delete": "Deleted watchlist {r.name}.",
    "notify update": "Posted {r.id}.",
    "run commit": "Posted {r.id}.",
    "inbox resolve": "Chose “{r.choice}” for: {r.title}",
    "inbox read": "Marked as read: {r.title}",
    "inbox unread": "Marked as unread: {r.title}",
    "inbox dismiss": "Dismissed: {r.title}",
    "rule add": "Allowed from now on, by {r.id}: {r.shell_command}",
    "rule revoke": "Revoked the rule for: {r.shell_command}",
    "review add": "Added comment {r.id} at {r.path}:{r.line}.",
    "review remove": "Removed the comment at {r.path}:{r.line}.",
    "file delete": "Deleted {r.path}",
    "file draft keep": "Kept draft {r.draft} of {r.path}",
    "library save": "Saved {r.entry}.",
    "library rename": "It is now {r.entry}.",
    "library delete": "Removed your {r.entry}.",
    "library tag": "Set the tags of {r.entry}.",
    "library star": "Set the star of {r.entry}.",
    "skill withdraw": "Withdrew {r.skill} from {r.target}.",
    "class create": "Made class {r.name}.",
    "class edit": "Changed class {r.name}.",
    "class delete": "Removed your {r.entry}.",
    "class reset": "Class {r.name} is as shipped.",
    "run rollback": "Rolled back {r.run_id}.",
    "run delete": "Deleted {r.run_id}.",
    "automation new": "Made {r.name}, in {r.path}",
    "schedule remove": "Removed schedule {r.name}.",
    "journal prune": "Removed the events before {r.before}: {r.events:,}.",
    "host add": "Added host {r.name}, at {r.destination}.",
    "host remove": "Removed host {r.name}.",
    "remote pair": "Paired {r.name}, with the role {r.role}: {r.fingerprint}",
    "remote revoke": "Revoked {r.name}.",
}
_SAVES = {"saved": "Saved", "unchanged": "No change to", "stale_conflict": "Not saved, as it has changed:"}


def _members(names: tuple[str, ...]) -> str:
    return some_of([f"@{name}" for name in names], 20) or "nobody"


def _of_work(result: object) -> str | None:
    """The line for a result that is about agents and what they were asked."""
    match result:
        case AgentView():
            return start_line(result)
        case Landing() | Discarded() | Pushed() | Rewound():
            return outcome_line(result)
        case DeliveryView():
            return f"@{result.agent} {receipts.progress(result)[0]} ({result.message_id})"
        case RequestView():
            return f"@{result.agent} {result.status} ({result.request_id})"
        case ApprovalView():
            return f"{result.id} is {result.status}{f': {result.choice}' if result.choice else '.'}"
        case RunView() | AutomationView():
            state = result.state.replace("_", " ")
            return f"{result.run_id}: {state}.{f' {result.error}' if result.error else ''}"
        case WorktreeDeleted():
            fate = "is deleted too" if result.branch_deleted else "is kept"
            return f"Removed {result.path}.{f' {result.branch} {fate}.' if result.branch else ''}"
        case Done():
            return result.summary
    return None


def _of_set_up(result: object) -> str | None:
    """The line for a result that is about groups, files and settings."""
    match result:
        case TeamView() | WatchlistView():
            return f"{result.name} has {_members(result.members)}."
        case Neighbours():
            return f"@{result.agent} is a neighbour of {_members(result.neighbours)}."
        case Saved():
            revision = f" (revision {result.revision})" if result.revision else ""
            return f"{_SAVES[result.outcome]} {result.path}{revision}"
        case Deployment():
            missed = f" Not to {_members(result.unsupported)}, whose CLI takes none." * bool(
                result.unsupported
            )
            return f"{result.skill} goes to {result.target}, from each agent's next launch.{missed}"
        case Orphan():
            return f"{result.entry} {result.target or ''}: {result.why}"
        case ScheduleView():
            return (
                f"{result.name} is {result.state}{f', next at {result.next_at}' if result.next_at else ''}."
            )
        case SettingView():
            return f"{result.key} = {present_value(result.value)}"
    return None


def _lines(command: Command, result: Any) -> Iterator[str]:
    template = _TEMPLATES.get(command.words())
    if isinstance(command, InboxResolve) and command.text and result.kind is ItemKind.COMPLETION:
        template = "Queued your follow-up for @{r.agent}."
    line = template.format(r=result) if template else _of_work(result) or _of_set_up(result)
    if isinstance(result, Done) and result.output:
        yield result.output
    yield one_line(line or "Done.", 4096)
    if isinstance(result, DeliveryView | RequestView) and command.words() in ("send", "ask"):
        yield (result.answer if isinstance(result, DeliveryView) else result.reply) or ""


def sentence(command: Command, result: Any) -> str:
    """A line for each thing that the command acted on. An answer that was waited for follows in full."""
    results = result if isinstance(result, list) else [result]
    lines = [line.rstrip() for each in results for line in _lines(command, each) if line]
    return safe_text("\n".join(lines or ["There was nothing to do."])) + "\n"
