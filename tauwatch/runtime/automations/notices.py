"""What a run shows in the Inbox. The run's own state decides, and its items follow."""

import psutil

from tauwatch.protocol.results.automations import State
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.runtime.automations.run import Outcome, Run
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item

SOURCE = "automation"


def ask(inbox: Inbox, run: Run, path: str, prompt: str) -> None:
    run.change(path, "step_awaiting_approval", state=State.AWAITING_APPROVAL, prompt=prompt)
    title = prompt.strip().partition("\n")[0]
    body = f"{prompt}\n\nStep {path} of {run.id}, in {run.record.summary.directory}."
    inbox.post(
        "", f"{run.id} {path}", ItemKind.APPROVAL, f"{run.name}: {title}", body, SOURCE, run.id,
        choices=("approve", "reject"),
    )  # fmt: skip


def decide(inbox: Inbox, run: Run, path: str, is_approved: bool, device: str | None) -> None:
    who = psutil.Process().username() + (f" on {device}" if device else "")  # no other user can connect
    outcome = (
        Outcome("approved") if is_approved else Outcome("rejected", f"It was rejected by {who}.", "rejected")
    )
    run.finish(path, outcome, decided_by=who)
    if item := inbox.get("", f"{run.id} {path}"):
        choice = "approve" if is_approved else "reject"
        inbox.change(item, "approval_decided", status=ItemStatus.DECIDED, choice=choice, device=device)


def withdraw(inbox: Inbox, run: Run, path: str) -> None:
    inbox.close("", f"{run.id} {path}", ItemStatus.EXPIRED)


def tell(inbox: Inbox, run: Run, path: str, title: str, text: str) -> None:
    inbox.post("", f"{run.id} {path}", ItemKind.UPDATE, f"{run.name}: {title or text}", text, SOURCE, run.id)


def _failure_subject(run: Run) -> str:
    """A schedule's runs share one."""
    schedule = run.record.summary.schedule
    return f"runs of {schedule}" if schedule else run.id


def failure_of(inbox: Inbox, run: Run) -> Item | None:
    """The open item that tells of this run's failure."""
    item = inbox.get("", run.id) or inbox.get("", _failure_subject(run))
    return item if item and item.evidence_id == run.id else None


def close_failure(inbox: Inbox, run: Run) -> None:
    if item := failure_of(inbox, run):
        inbox.close("", item.subject)


def report_failure(inbox: Inbox, run: Run, error: str) -> None:
    """One item for a run, from its first failure on. It offers to resume once that can be done."""
    choices = ("resume",) if run.state is State.FAILED else ()
    if item := failure_of(inbox, run):
        inbox.change(item, "inbox_changed", choices=choices)
    else:
        body = f"{error}\n\nSee `tauwatch automation show {run.id}`."
        inbox.tally_problem(
            _failure_subject(run), f"{run.name} failed: {error}", body, SOURCE, run.id, choices
        )
