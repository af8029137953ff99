"""Posts an automation's approvals, notifications and failures to the Inbox.

The run's own state decides, and its items follow.
"""

from collections.abc import Sequence

import psutil

from tauwatch.protocol.results.automations import State
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.runtime.automations.run import AutomationRun, StepOutcome
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item, listed

SOURCE = "automation"
_RESUME = ("resume",)


def ask(inbox: Inbox, run: AutomationRun, path: str, prompt: str) -> None:
    run.change(path, "step_awaiting_approval", state=State.AWAITING_APPROVAL, prompt=prompt)
    title = prompt.strip().partition("\n")[0]
    body = f"{prompt}\n\nStep {path} of {run.id}, in {run.record.summary.directory}."
    inbox.post(
        "", f"{run.id} {path}", ItemKind.APPROVAL, f"{run.name}: {title}", body, SOURCE, run.id,
        choices=("approve", "reject"),
    )  # fmt: skip


def decide(inbox: Inbox, run: AutomationRun, path: str, is_approved: bool, device: str | None) -> None:
    who = psutil.Process().username() + (f" on {device}" if device else "")  # no other user can connect
    outcome = (
        StepOutcome("approved")
        if is_approved
        else StepOutcome("rejected", f"It was rejected by {who}.", "rejected")
    )
    run.finish(path, outcome, decided_by=who)
    if item := inbox.get("", f"{run.id} {path}"):
        choice = "approve" if is_approved else "reject"
        inbox.decide(item, "approval_decided", choice, device)


def withdraw(inbox: Inbox, run: AutomationRun, path: str) -> None:
    inbox.close("", f"{run.id} {path}", ItemStatus.EXPIRED)


def notify(inbox: Inbox, run: AutomationRun, path: str, title: str, text: str) -> None:
    inbox.post("", f"{run.id} {path}", ItemKind.UPDATE, f"{run.name}: {title or text}", text, SOURCE, run.id)


def failure_of(inbox: Inbox, run: AutomationRun) -> Item | None:
    """The open item that tells of this run's failure."""
    return inbox.problem_about("", SOURCE, run.id)


def _body(error: str, run_ids: Sequence[str]) -> str:
    advice = f"The run is {run_ids[-1]}."
    if len(run_ids) > 1:
        advice += f" Resuming takes that run, and this item stays for the others: {listed(run_ids[:-1])}."
    return f"{error}\n\n{advice}"


def _regather(inbox: Inbox, item: Item, run_ids: Sequence[str], choices: tuple[str, ...]) -> None:
    """Let the item stand for these runs. Its choice is for the last."""
    error = item.body.rpartition("\n\n")[0]
    body = _body(error, run_ids) if run_ids else ""
    inbox.gather_problem("", item.subject, item.bare_title, body, SOURCE, run_ids, choices)


def drop_failure(inbox: Inbox, item: Item, run_id: str, going: Sequence[AutomationRun]) -> None:
    """Take one run out of its item, which stays for any others."""
    others = [each for each in item.evidence_ids if each != run_id]
    can_resume = others and all(run.id != others[-1] for run in going)
    _regather(inbox, item, others, _RESUME if can_resume else ())


def close_failure(inbox: Inbox, run: AutomationRun, going: Sequence[AutomationRun]) -> None:
    if item := failure_of(inbox, run):
        drop_failure(inbox, item, run.id, going)


def report_failure(inbox: Inbox, run: AutomationRun, error: str) -> None:
    """Show a run's failure in the Inbox.

    A run is in one item from its first failure on, which offers to resume it once that can be done.

    A schedule's runs share an item. So do other runs of one blueprint in one directory that fail alike.
    """
    summary = run.record.summary
    choices = _RESUME if run.state is State.FAILED else ()
    title = f"{run.name} failed: {error}"
    body = _body(error, [run.id])
    item = failure_of(inbox, run)
    if summary.schedule and item:
        inbox.change(item, "inbox_changed", choices=choices)
    elif summary.schedule:
        inbox.tally_problem(f"runs of {summary.schedule}", title, body, SOURCE, run.id, choices)
    else:
        subject = f"failures {digest(run.name, summary.directory, error)}"
        if item := item or inbox.get("", subject):
            others = [each for each in item.evidence_ids if each != run.id]
            # One that still goes cannot be resumed, and must not hide one that can.
            run_ids = [*others, run.id] if choices else [run.id, *others]
            _regather(inbox, item, run_ids, choices or item.choices)
        else:
            inbox.gather_problem("", subject, title, body, SOURCE, [run.id], choices)
