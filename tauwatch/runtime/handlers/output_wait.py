"""Waits for an agent's new output to hold a text, for `agent wait --output`."""

import asyncio
from collections.abc import Callable

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.journal.journal import JournalEvent
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.terminal.output_search import OutputSearch, single_spaced
from tauwatch.runtime.terminal.pane import Pane

_LONGEST_TEXT = 1000
_PAGE = 500  # journal events
_OUTPUT_FIELDS = {"assistant_said": "text", "tool_ended": "output", "turn_ended": "text"}  # by kind of event
_LAST_TURN_END = """
    SELECT coalesce(
        (SELECT at FROM events WHERE agent_id = ? AND seq <= ? AND kind = 'turn_ended' ORDER BY seq DESC), ''
    )
"""


def _has_ended(agent: Agent) -> bool:
    return agent.record.deleted or agent.record.lifecycle is Lifecycle.EXITED


class _Tap:
    """Gives one pane's keys and output to a search, and calls back when that has found its text."""

    def __init__(self, agent: Agent, pane: Pane, text: str, found: Callable[[], None]) -> None:
        self._agent = agent
        self.pane = pane
        self.search = OutputSearch(text, pane.writer.last_typed, self._is_at_prompt)
        self._found = found
        pane.taps.append(self)
        pane.writer.taps.append(self.search.typed)

    def _is_at_prompt(self) -> bool:
        """Whether the keys go to the line editor of a shell or an interpreter, and not to what that runs."""
        launch = self._agent.launch
        is_in_front = launch is not None and self.pane.foreground() == launch.pid
        return is_in_front and self.pane.in_editor_mode and not self._agent.provider.takes_tasks

    def output(self, data: bytes) -> None:
        self.search.output(data)
        if self.search.is_found:
            self._found()

    def resized(self, columns: int, lines: int) -> None:
        pass

    def released(self) -> None:
        pass

    def close(self) -> None:
        self.pane.taps.remove(self)
        self.pane.writer.taps.remove(self.search.typed)


async def _in_terminal(runtime: Runtime, agent: Agent, text: str) -> bool:
    is_over = asyncio.Event()
    taps: list[_Tap] = []  # one for each launch

    def follow(_: object = None) -> None:
        if agent.pane and not (taps and taps[-1].pane is agent.pane):
            taps.append(_Tap(agent, agent.pane, text, is_over.set))
        if _has_ended(agent):
            is_over.set()

    if agent.launch:
        agent.launch.pane.catch_up()  # which is not new
    unsubscribe = runtime.services.bus.subscribe(object, follow)
    try:
        follow()
        await is_over.wait()
    finally:
        unsubscribe()
        for tap in taps:
            tap.close()
    return any(tap.search.is_found for tap in taps)


def _output_in(event: JournalEvent) -> str:
    field = _OUTPUT_FIELDS.get(event.kind)
    return single_spaced(event.payload.get(field) or "") if field else ""


async def _in_transcript(runtime: Runtime, agent: Agent, text: str) -> bool:
    """An agent CLI draws its prompts and its old answers again and again, so its screen cannot tell."""
    journal = runtime.services.journal
    # A transcript is read late, so its entries are told from the old ones by their own times.
    since = iso_time(runtime.services.now())
    is_in_turn = agent.turn is not None
    seq = await journal.last_seq(agent.id)
    if is_in_turn:  # in which an entry may be stamped as it begins
        ((since,),) = await journal.read(_LAST_TURN_END, (agent.id, seq))
    with journal.listening(agent.id) as recorded:
        while True:
            recorded.clear()
            if has_ended := _has_ended(agent):
                await runtime.capture.finish([agent])
            while events := await journal.events(agent.id, seq, _PAGE):
                seq = events[-1].seq
                if any(event.at >= since and text in _output_in(event) for event in events):
                    return True
            if has_ended:
                return False
            await recorded.wait()


async def wait_for_output(runtime: Runtime, agent: Agent, given: str, timeout: float | None) -> None:
    check_length(given, _LONGEST_TEXT, "The text")
    if not (text := single_spaced(given)):
        raise Failure("bad_input", "The text to wait for is empty.")
    search = _in_transcript if agent.provider.is_assistant else _in_terminal
    try:
        async with asyncio.timeout(timeout):
            is_found = await search(runtime, agent, text)
    except TimeoutError:
        message = f"Timed out after {timeout:g}s waiting for @{agent.name} to print {text[:80]!r}."
        raise Failure("timed_out", message) from None
    runtime.roster.find(agent.id)
    if not is_found:
        hint = f"See why with `tauwatch agent read {agent.name}`."
        raise Failure("failed", f"@{agent.name} exited before it printed {text[:80]!r}.", hint)
