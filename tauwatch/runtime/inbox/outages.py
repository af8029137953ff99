"""Inbox items for faults in what agents run on: the keeper, the disk, and tauwatch's own code."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.readiness import AdapterFailed, Launched
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.core.tasks import TaskTrouble
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.journal.faults import remedy
from tauwatch.runtime.journal.journal import DamageFound, DiskChanged
from tauwatch.runtime.services import Services

_KEEPER = "keeper"
_LOST = "lost"
_STRAY = "stray"
_DISK = "disk"
_ADAPTER = "adapter"
_UPGRADE = "upgrade"
_TASK = "task"
_DAMAGE = "damage"
_MOST_NAMED = 20
_RUN_WAITS = "Its automation stands still, so that no step runs twice."
_EFFECTS = {
    "agents": "That agent is set aside. If it was running, it runs on until the session is stopped.",
    "secrets": "Its agent is set aside and is not stopped, or its automation or schedule cannot run.",
    "links": "Those two agents are not neighbours meanwhile.",
    "steps": _RUN_WAITS,
    "plans": _RUN_WAITS,
}


def _names(agents: list[Agent]) -> str:
    return ", ".join(f"@{agent.name}" for agent in agents)


class Outages:
    """Opens an Inbox item when such a fault begins, and closes it when that ends."""

    def __init__(self, services: Services, inbox: Inbox, launcher: Launcher) -> None:
        self._inbox = inbox
        self._launcher = launcher
        self._log = services.directory / "session.log"
        self._services = services
        self._journal = services.journal

    def start(self) -> None:
        services = self._services
        inbox = self._inbox
        services.bus.subscribe(events.KeeperLost, lambda _: self._keeper_lost())
        services.bus.subscribe(events.AgentsLost, lambda event: self._agents_lost(event.agents))
        services.bus.subscribe(events.ProcessEnded, self._process_ended)
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(events.Adopted, lambda event: inbox.close(event.agent.id, _ADAPTER))
        services.bus.subscribe(DiskChanged, self._disk_changed)
        inbox.close("", _UPGRADE)
        loop = asyncio.get_running_loop()
        INSTALLATION.guard(lambda: loop.call_soon_threadsafe(self._upgraded))
        services.bus.subscribe(TaskTrouble, lambda event: self._task_troubled(event.what, event.error))
        for item in inbox.items_of(""):
            if item.evidence_source == _TASK:  # of the last session process
                inbox.close("", item.subject)
        services.bus.subscribe(DamageFound, lambda _: self._damage_found())
        inbox.close("", _DAMAGE)
        self._damage_found()

    def _damage_found(self) -> None:
        if not (damage := self._journal.damage):
            return
        title = f"the journal has {counted(len(damage), 'damaged record')}"
        named = list(damage.items())[:_MOST_NAMED]
        records = (
            f"{failure.message} Its id is {row_id!a}. {_EFFECTS.get(table, '')}".strip()
            for (table, row_id), failure in named
        )
        advice = f"{named[0][1].hint} Then run `tauwatch session restart`."
        body = "\n\n".join(("What is damaged is left out, and the rest works.", *records, advice))
        if item := self._inbox.get("", _DAMAGE):
            self._inbox.change(item, "inbox_changed", title=title, body=body)
        else:
            self._inbox.post("", _DAMAGE, ItemKind.PROBLEM, title, body, "journal")

    def _upgraded(self) -> None:
        body = (
            "Agents, messages and the Inbox go on. Git, files and screens that were not yet open are refused "
            "until you run `tauwatch session restart`, through which agents keep running."
        )
        self._inbox.post(
            "", _UPGRADE, ItemKind.PROBLEM, "tauwatch was upgraded: restart the session", body, "process"
        )

    def _task_troubled(self, what: str, error: Exception | None) -> None:
        subject = f"{_TASK} {what}"
        if error is None:
            self._inbox.close("", subject)
            return
        if isinstance(error, Failure) and error.code == "version_mismatch":
            return  # the item for the upgrade says it
        cause = str(error) if isinstance(error, OSError | Failure) else "tauwatch hit a bug"
        cause = cause.encode(errors="backslashreplace").decode().rstrip(".")
        body = f"{cause}.\n\nIt is tried again at least once a minute. See {self._log}."
        self._inbox.post("", subject, ItemKind.PROBLEM, f"{what} keeps failing", body, _TASK)

    def _keeper_lost(self) -> None:
        if unkept := self._launcher.unkept:
            body = (
                f"{_names(unkept)} still run, but would now end with the session process, and their exit "
                "codes will not be known. Pause and resume each when it suits you."
            )
            self._inbox.post("", _KEEPER, ItemKind.PROBLEM, "the keeper process has died", body, "process")

    def _agents_lost(self, agents: list[Agent]) -> None:
        title = f"{len(agents)} agent(s) lost their terminals while no session ran"
        body = (
            f"The machine restarted, or the keeper process died. Paused, with their mailboxes: "
            f"{_names(agents)}.\n\n`agent resume --all` starts them again."
        )
        self._inbox.post("", _LOST, ItemKind.PROBLEM, title, body, "process")
        for agent in agents:
            if agent.stray_pid:
                title = f"still runs without a terminal, as process {agent.stray_pid}"
                body = "Nothing can reach it. Resuming or deleting the agent ends that process."
                self._inbox.post(agent.id, _STRAY, ItemKind.PROBLEM, title, body, "process")

    def _process_ended(self, event: events.ProcessEnded) -> None:
        self._inbox.close(event.agent.id, _ADAPTER)
        if not self._launcher.unkept:
            self._inbox.close("", _KEEPER)

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, Launched):
            self._inbox.close("", _LOST)
            self._inbox.close(event.agent.id, _STRAY)
        elif isinstance(event.evidence, AdapterFailed):
            title = "can no longer be followed, so its messages are held"
            body = (
                f"tauwatch hit a bug; see {self._log}. The agent and its terminal are unharmed. "
                "`session restart` follows it anew."
            )
            self._inbox.post(event.agent.id, _ADAPTER, ItemKind.PROBLEM, title, body, "process")

    def _disk_changed(self, event: DiskChanged) -> None:
        if event.fault is None:
            self._inbox.close("", _DISK)
        else:
            body = (
                "Agents and their terminals go on. Commands that change anything are refused and messages "
                f"wait. What happens meanwhile is stored afterwards. {remedy(event.fault)}"
            )
            title = f"the journal cannot be written: {event.fault}"
            self._inbox.post("", _DISK, ItemKind.PROBLEM, title, body, "journal")
