"""Ends idle agents' processes, and resumes each in its conversation when a message or a key comes for it."""

import asyncio
import contextlib
from functools import partial
from pathlib import Path

import psutil

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launch import BOOT_LIMIT
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.readiness import Launched, Readiness
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.process_tree import running_job
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.recovery.alarms import Alarms
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner

_SUBJECT = "waking"
_CLOCK_ERROR = 1.0  # seconds by which a process's start may seem earlier than it was


def _keys_file(agent: Agent) -> Path:
    return agent.folder / "keys"


class Sleep:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        spawner: Spawner,
        deliveries: DeliveryService,
        requests: Ledger,
        inbox: Inbox,
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._spawner = spawner
        self._deliveries = deliveries
        self._requests = requests
        self._inbox = inbox
        self._alarms = Alarms(services.now)
        self._seen: dict[str, Readiness] = {}
        self._has_keys: set[str] = set()  # in a file, until the agent is at its prompt again
        self._waking: set[str] = set()

    def start(self) -> None:
        """Call it once the agents have been adopted."""
        bus = self._services.bus
        bus.subscribe(events.Observed, self._observed, first=True)  # so that the keys come before a message
        bus.subscribe(events.AgentChanged, lambda event: self._look(event.agent))
        bus.subscribe(DeliveryChanged, lambda event: self._look(self._roster.get(event.delivery.agent_id)))
        bus.subscribe(SettingsRead, self._look_at_all)
        bus.subscribe(events.ProcessEnded, self._process_ended)
        for agent in self._roster:
            if _keys_file(agent).exists():
                self._has_keys.add(agent.id)
                self._pass_keys_on(agent)
                self._wake(agent)
            if agent.launch and agent.record.sleeps:  # the last session process had begun to end it
                self._services.tasks.start(self._end_process(agent))
        self._look_at_all(None)

    def _look_at_all(self, _: object) -> None:
        self._seen.clear()
        for agent in self._roster:
            self._look(agent)

    def _look(self, agent: Agent | None) -> None:
        if agent is None or agent.record.deleted:
            return
        mailbox = self._deliveries.mailbox(agent)
        if agent.record.sleeps:
            agent.woken_by = partial(self._typed, agent)
            if any(not mailbox.restraint(each) for each in mailbox.queued):
                self._wake(agent)
        elif agent.readiness != self._seen.get(agent.id):
            self._seen[agent.id] = agent.readiness
            self._set_alarm(agent)

    # Falling asleep.

    def _set_alarm(self, agent: Agent) -> None:
        after = parse_duration(str(self._services.settings.current.agents.sleep_after))
        if after and agent.launch and agent.provider.is_assistant:
            due = self._services.now() + after
            self._alarms.set(agent.id, due, lambda: self._services.tasks.start(self._doze(agent)))
        else:
            self._alarms.clear(agent.id)

    async def _doze(self, agent: Agent) -> None:
        is_awaited = self._requests.pending_for(agent.id) or agent.record.cut or agent.stage
        is_blocked = any(item.kind.blocks for item in self._inbox.items_of(agent.id))
        if not (is_awaited or is_blocked or self._services.journal.fault):
            with contextlib.suppress(Failure):
                await self.put_to_sleep(agent)
        self._set_alarm(agent)

    def _obstacle(self, agent: Agent) -> str | None:
        """What ending its process would lose."""
        if agent.launch is None:
            return f"it is {agent.record.lifecycle}"
        if hold := agent.readiness.hold or (Reason.USER_DRAFT if agent.launch.pane.has_draft else None):
            return hold.explanation
        if agent.background_jobs or agent.running_subagents:
            return "it has a background job"
        if agent.record.forks or agent.record.launched_in != agent.record.cwd:
            return "its conversation could not be resumed as it is"
        mailbox = self._deliveries.mailbox(agent)
        is_due = mailbox.under_way or any(not mailbox.restraint(each) for each in mailbox.queued)
        return "a message is on its way to it" if is_due else None

    async def _job(self, agent: Agent) -> str | None:
        """Not every CLI counts its background jobs, and none counts what `&` leaves behind."""
        if (launch := agent.launch) is None:
            return None
        with contextlib.suppress(psutil.Error):
            since = launch.first_turn_at or psutil.Process(launch.pid).create_time() + BOOT_LIMIT
            token = agent.secrets.token
            if job := await asyncio.to_thread(running_job, launch.pid, token, since - _CLOCK_ERROR):
                return f"it has left a command running ({job})"
        return None

    async def _end_process(self, agent: Agent) -> None:
        async with agent.changing:
            if agent.record.sleeps:
                await self._launcher.stop(agent)

    async def put_to_sleep(self, agent: Agent) -> None:
        if not agent.provider.is_assistant:
            raise Failure("conflict", f"@{agent.name} has no conversation to wake in.", "Pause it instead.")
        async with agent.changing:
            if agent.record.sleeps or agent.record.deleted:
                return
            # Looked at again afterwards, since finding a job takes a while.
            if obstacle := self._obstacle(agent) or await self._job(agent) or self._obstacle(agent):
                message = f"@{agent.name} cannot sleep: {obstacle}."
                raise Failure("conflict", message, "`agent pause` ends it regardless.")
            agent.woken_by = partial(self._typed, agent)
            assert agent.launch
            agent.launch.pane.divert_keys = agent.woken_by
            await self._roster.store(agent, "agent_dozed", sleeps=True)
            await self._launcher.stop(agent)

    # Waking.

    def _typed(self, agent: Agent, keys: bytes) -> None:
        if keys:
            # On a full disk they are dropped, as a terminal drops what it has no room for.
            with contextlib.suppress(OSError), open(_keys_file(agent), "ab") as file:
                self._has_keys.add(agent.id)
                file.write(b"" if keys == b"\x1b" else keys)  # Esc would join the next key, as Alt
            self._wake(agent)

    def _take_keys(self, agent: Agent) -> bytes:
        if agent.id not in self._has_keys:
            return b""
        self._has_keys.remove(agent.id)
        keys = _keys_file(agent).read_bytes()
        _keys_file(agent).unlink()
        return keys

    def _wake(self, agent: Agent) -> None:
        is_wanted = agent.record.sleeps and not self._services.stop_requested.is_set()
        if is_wanted and agent.id not in self._waking:
            self._waking.add(agent.id)
            self._services.tasks.start(self._resume(agent))

    async def _resume(self, agent: Agent) -> None:
        caller = Caller(agent.record.cwd, agent.secrets.environment)
        try:
            await self._end_process(agent)
            await self._spawner.resume(caller, agent.id)
        except (Failure, OSError) as error:
            if not (agent.record.deleted or self._services.stop_requested.is_set()):
                await self._spawner.pause(caller, agent.id)
                body = f"{error}\n\nIt is paused, and its messages wait."
                self._inbox.post(agent.id, _SUBJECT, ItemKind.PROBLEM, "could not be woken", body, "launch")
                self._give_keys_back(agent)
        finally:
            self._waking.discard(agent.id)

    def _process_ended(self, event: events.ProcessEnded) -> None:
        if not event.agent.record.sleeps:
            self._give_keys_back(event.agent)

    def _give_keys_back(self, agent: Agent) -> None:
        """They must not be typed at some later launch, when nobody expects them."""
        if text := safe_text(self._take_keys(agent).decode(errors="replace")):
            self._inbox.post(agent.id, "keys", ItemKind.UPDATE, "did not get what you typed", text, "launch")

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, Launched):
            self._inbox.close(event.agent.id, _SUBJECT)
        self._pass_keys_on(event.agent)

    def _pass_keys_on(self, agent: Agent) -> None:
        """The keys were meant for its prompt box, so a dialog at its start gets none of them."""
        if agent.launch is None or agent.record.sleeps:
            return
        pane = agent.launch.pane
        if pane.divert_keys or agent.id in self._waking or agent.id in self._has_keys:
            state = agent.readiness.state
            pane.divert_keys = partial(self._typed, agent) if state is InputState.BOOTING else None
            if state is InputState.READY and (keys := self._take_keys(agent)):
                pane.type(keys)
