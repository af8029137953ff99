"""The handler of `agent watch`."""

import asyncio
import codecs

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.agents import AgentWatch
from tauwatch.protocol.results.agents import Lifecycle, WatchEvent, WatchPage
from tauwatch.runtime.agents import rights
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.services import Services
from tauwatch.runtime.supervision.cursor import Cursor
from tauwatch.runtime.supervision.watch_events import shown
from tauwatch.runtime.terminal.pane import LAST_OUTPUT

_PAGE = 500  # journal events
_PAGE_TEXT = 256 * 1024  # characters, since a page may go to a model
_OUTPUT_INTERVAL = 0.05  # output raises no event, so that it costs nothing while nobody watches


class Reading:
    """The events that one watch has gathered so far."""

    def __init__(self, services: Services, agent: Agent, command: AgentWatch, cursor: Cursor) -> None:
        self._services = services
        self._agent = agent
        self._command = command
        self._cursor = cursor
        self._events: list[WatchEvent] = []
        self._counts_after = cursor.seq  # for `until`
        self.more = self.reached = False

    def start_now(self, last_seq: int) -> None:
        """Begin a watch that has no cursor. History is shown but ends no wait; the present state does."""
        agent = self._agent
        present = (agent.readiness.state, agent.record.lifecycle, agent.record.work.status)
        self._counts_after = last_seq
        self.reached = self._command.until in present

    async def advance(self) -> None:
        events = await self._services.journal.events(self._agent.id, self._cursor.seq, _PAGE + 1)
        self.more = len(events) > _PAGE
        room = _PAGE_TEXT
        for event in events[:_PAGE]:
            if room < 0:
                self.more = True
                break
            self._cursor = self._cursor._replace(seq=event.seq)
            if entry := shown(event, str(self._cursor)):
                self._events.append(entry)
                room -= len(entry.text or "")
                is_awaited = entry.state is not None and entry.state == self._command.until
                if is_awaited and event.seq > self._counts_after and not self.reached:
                    self.reached = True
                    self.more = event is not events[-1]
                    break
        if self._command.raw and (self.reached or not self.more):
            self._read_output()

    def _read_output(self) -> None:
        if (pane := self._agent.pane) is None:
            return
        cursor = self._cursor
        generation = self._agent.readiness.generation
        end = pane.ring.offset
        start = cursor.offset if cursor.generation == generation else end - LAST_OUTPUT
        data = (
            pane.ring.since(start)
            if pane.is_open
            else pane.last_output[max(len(pane.last_output) - (end - start), 0) :]
        )
        text, used = codecs.utf_8_decode(data, "replace", False)  # half a character waits for its rest
        self._cursor = Cursor(cursor.seq, generation, end - len(data) + used)
        if text:
            at = iso_time(self._services.now())
            self._events.append(
                WatchEvent(cursor=str(self._cursor), at=at, kind="output", event="raw", text=text)
            )

    @property
    def is_enough(self) -> bool:
        command = self._command
        if command.follow:
            return self.reached or self.more or bool(self._events)
        return self.reached or command.until is None

    @property
    def page(self) -> WatchPage:
        return WatchPage(self._agent.name, str(self._cursor), self._events, self.more, self.reached)


def _check_can_still_happen(agent: Agent, command: AgentWatch) -> None:
    if agent.record.deleted:
        raise Failure("not_found", f"@{agent.name} was deleted.")
    if command.until not in (None, *Lifecycle) and agent.record.lifecycle is Lifecycle.EXITED:
        hint = f"See why with `tauwatch agent read {agent.name}`."
        raise Failure("failed", f"@{agent.name} exited before it was {command.until}.", hint)


@handles(AgentWatch)
async def watch(runtime: Runtime, caller: Caller, command: AgentWatch) -> WatchPage:
    agent = runtime.roster.find(command.agent)
    rights.check_watched(caller, agent)
    awaits_turn = command.until in ("ready", "answered", "done")
    with runtime.waits.during(caller, [agent] if awaits_turn else [], lambda: [agent.id]):
        return await _watch(runtime.services, agent, command)


async def _watch(services: Services, agent: Agent, command: AgentWatch) -> WatchPage:
    last = await services.journal.last_seq(agent.id)
    cursor = Cursor(max(last - _PAGE, 0)) if command.since is None else Cursor.parse(command.since)
    if cursor.seq > last:
        raise Failure("bad_input", f"@{agent.name} has no cursor {cursor}.", "Each agent has its own.")
    reading = Reading(services, agent, command, cursor)
    loop = asyncio.get_running_loop()
    if command.since is None:
        reading.start_now(last)
    deadline = None if command.timeout is None else loop.time() + command.timeout
    try:
        with services.journal.listening(agent.id) as recorded:
            while True:
                recorded.clear()
                await reading.advance()
                if reading.is_enough:
                    return reading.page
                if not (reading.more or recorded.is_set()):
                    _check_can_still_happen(agent, command)
                    if command.raw:
                        loop.call_later(_OUTPUT_INTERVAL, recorded.set)
                async with asyncio.timeout_at(deadline):
                    await (asyncio.sleep(0) if reading.more else recorded.wait())
    except TimeoutError:
        message = f"Timed out waiting for @{agent.name} to be {command.until or 'heard from'}."
        raise Failure("timed_out", message, "Go on from the cursor.", result=reading.page) from None
    except Failure as failure:
        failure.result = reading.page
        raise
