"""Opens and closes Inbox items as agents start, finish turns and exit, and as messages fail.

Only events do so. Screen text never does.
"""

from collections.abc import Sequence

from tauwatch.common.texts import heading_of
from tauwatch.protocol.results.agents import InputState, Lifecycle
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import DeliveryState, Reason
from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.explanation import missing_hooks
from tauwatch.runtime.agents.readiness import BootOverdue, HookMissed, Launched
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.rate import RateChecked
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import listed
from tauwatch.runtime.providers.evidence import Activity, PromptTaken
from tauwatch.runtime.providers.menu import lines_of

FAILED_TURN = "error"  # the subject of the item for it, whether this module posts that or `recovery` does
ANSWER = "answer"  # the same for an agent's answer, which `tasks` posts for an agent that has one
EXIT = "exit"  # the same for the end of a program
RESUME = "resume"  # the choice on that item, if the agent has a task
_SILENCE = "silence"
_HOOKS = "hooks"
_SETTINGS = "settings"


def _each_message(ids: Sequence[str]) -> str:
    return f"`message show ID` and `message retry ID` reach each: {listed(ids)}."


class Sources:
    """The subscribers that turn those events into items."""

    def __init__(self, inbox: Inbox, bus: Bus) -> None:
        self._inbox = inbox
        self._bus = bus

    def start(self) -> None:
        bus = self._bus
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(events.TurnFinished, self._turn_finished)
        bus.subscribe(events.ProcessEnded, self._process_ended)
        bus.subscribe(events.AgentDeleted, self._agent_deleted)
        bus.subscribe(events.LaunchPrepared, self._launch_prepared)
        bus.subscribe(DeliveryChanged, self._delivery_changed)
        bus.subscribe(RateChecked, self._rate_checked)
        bus.subscribe(SettingsRead, self._settings_read)

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        inbox = self._inbox
        match event.evidence:
            case BootOverdue():
                body = "It may be showing a sign-in or set-up screen. Messages wait until it reports."
                if agent.pane:
                    body = f"{body}\n\n{lines_of(agent.pane.emulator.display)}".strip()
                inbox.post(
                    agent.id, _SILENCE, ItemKind.ACTION_NEEDED, "has not reported ready", body, "launch"
                )
            case HookMissed():
                title = "reports no prompts, so its messages are held"
                inbox.post(agent.id, _HOOKS, ItemKind.PROBLEM, title, missing_hooks(agent), "delivery")
            case PromptTaken():
                inbox.close(agent.id, _HOOKS)
            case Launched():
                inbox.close(agent.id, EXIT)
                inbox.close(agent.id, _HOOKS)
        if agent.readiness.state not in (InputState.UNKNOWN, InputState.BOOTING):
            inbox.close(agent.id, _SILENCE)

    def _launch_prepared(self, event: events.LaunchPrepared) -> None:
        self._inbox.close(event.agent.id, "skills")
        self._inbox.close(event.agent.id, "missing")
        if missing := "\n\n".join(event.missing):
            title = "started without a part of what tauwatch adds"
            self._inbox.post(event.agent.id, "missing", ItemKind.UPDATE, title, missing, "launch")
        if reasons := "\n".join(event.skills_left_out):
            self._inbox.post(
                event.agent.id,
                "skills",
                ItemKind.UPDATE,
                "started without some of its skills",
                reasons,
                "library",
            )

    def _turn_finished(self, event: events.TurnFinished) -> None:
        agent_id = event.agent.id
        outcome = event.outcome
        text = outcome.text or ""
        is_followed_up = event.agent.record.failed_turn or event.agent.record.cut  # in `recovery`
        if outcome.activity is Activity.DONE:
            if not is_followed_up:
                self._inbox.close(agent_id, FAILED_TURN)
            if event.agent.record.task is None:
                title = heading_of(text) or "finished"
                self._inbox.post(agent_id, ANSWER, ItemKind.COMPLETION, title, text, outcome.source)
        elif outcome.activity is Activity.ERROR and not is_followed_up:
            title = f"turn failed: {text}" if text else "turn failed"
            body = text or "Its terminal shows the cause."
            self._inbox.post(agent_id, FAILED_TURN, ItemKind.PROBLEM, title, body, outcome.source)

    def _process_ended(self, event: events.ProcessEnded) -> None:
        record = event.agent.record
        self._inbox.close(record.id, _SILENCE)
        if record.ending and (record.ending.landed or record.ending.goal is Goal.DISCARD):
            return  # it is being removed, perhaps by a session that crashed just after it had sent the signal
        choices = (RESUME,) if record.task else ()
        if record.lifecycle is Lifecycle.PAUSED and record.exit_code is not None and event.agent.pane:
            lines = lines_of(event.agent.pane.emulator.display)
            body = f"It is paused, and its work waits. Mend the cause, and resume it.\n\n{lines}".strip()
            self._inbox.post(
                record.id, EXIT, ItemKind.PROBLEM, "exited as it started", body, "process", choices=choices
            )
        elif record.lifecycle is Lifecycle.EXITED and record.exit_code != 0:
            code = record.exit_code
            title = (
                "exited"
                if code is None
                else f"exited with status {code}"
                if code > 0
                else f"killed by signal {-code}"
            )
            body = "Its terminal shows its last output. Resume it to carry on; its messages wait."
            self._inbox.post(record.id, EXIT, ItemKind.PROBLEM, title, body, "process", choices=choices)

    def _agent_deleted(self, event: events.AgentDeleted) -> None:
        for item in self._inbox.items_of(event.agent.id):
            if item.kind is not ItemKind.COMPLETION or item.evidence_source != "request":  # a reply is kept
                self._inbox.close(item.agent_id, item.subject)

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        delivery = event.delivery
        item = self._inbox.problem_about(delivery.agent_id, "delivery", delivery.id)
        if item and delivery.state in (DeliveryState.ACCEPTED, DeliveryState.QUEUED):
            others = [each for each in item.evidence_ids if each != delivery.id]
            advice = item.body.partition("\n\n")[0]
            body = f"{advice}\n\n{_each_message(others)}"
            self._inbox.gather_problem(item.agent_id, item.subject, item.bare_title, body, "delivery", others)
        # A refusal under the `live` policy is the answer that its sender asked for.
        unasked = delivery.touched or delivery.reason is Reason.LINE_MODE
        if item is None and delivery.state is DeliveryState.FAILED and unasked and delivery.reason:
            self._message_failed(delivery, delivery.reason)

    def _message_failed(self, delivery: Delivery, reason: Reason) -> None:
        """An agent's messages that fail for one reason share an item."""
        verdict = "not delivered" if delivery.retry_safe else "unconfirmed"
        subject = f"messages {verdict} {reason}"
        title = f"message {verdict}: {reason.explanation}"
        advice = (
            "Nothing was typed." if delivery.retry_safe else "It may have arrived, so it is not sent again."
        )
        item = self._inbox.get(delivery.agent_id, subject)
        ids = (*item.evidence_ids, delivery.id) if item else (delivery.id,)
        others = f"{_each_message(ids)} The latest:\n\n" if item else ""
        body = f"{advice}\n\n{others}{delivery.text[:4000]}"
        self._inbox.gather_problem(delivery.agent_id, subject, title, body, "delivery", ids)

    def _rate_checked(self, event: RateChecked) -> None:
        subject = f"rate to {event.recipient.id}"
        if not event.is_exceeded:
            self._inbox.close(event.sender_id, subject)
        elif not self._inbox.get(event.sender_id, subject):
            title = f"may be in a loop: its messages to @{event.recipient.name} are refused"
            body = (
                f"It has reached the limit of {event.limit} an hour, agents.messages_per_hour in config.toml."
            )
            self._inbox.post(event.sender_id, subject, ItemKind.PROBLEM, title, body, "delivery")

    def _settings_read(self, event: SettingsRead) -> None:
        self._inbox.note_file_fault(_SETTINGS, "config.toml", event.fault)
