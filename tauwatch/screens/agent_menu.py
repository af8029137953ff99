"""The agent menu: what can be done to one agent, or to several at once."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, one_line, some_of
from tauwatch.formatting.sentences import sentence
from tauwatch.protocol.commands import agents as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.conversations import AgentFork, AgentSleep
from tauwatch.protocol.commands.inbox import InboxResolve
from tauwatch.protocol.commands.tasks import AgentDiscard, AgentFinish
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.protocol.results.overview import State
from tauwatch.protocol.results.tasks import KEPT_DAYS, TASK_SOURCE, Goal
from tauwatch.runtime.port import AgentSummary
from tauwatch.screens.action_screen import ActionScreen, Dismissed, KeyAction
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import key_hints
from tauwatch.widgets.row_list import RowList

Agents = list[AgentSummary]


class Entry(NamedTuple):
    """One line of the menu."""

    key: str
    name: str
    meaning: str
    act: Callable[[Agents], Awaitable[None]]
    suits: Callable[[AgentSummary], bool] = lambda _: True
    only_for: str = ""  # those that it suits, in words
    is_for_one: bool = False


def _named(agents: Agents) -> str:
    return some_of([f"@{each.view.name}" for each in agents], 3)


def _cut_short(agents: Agents) -> str:
    running = [each for each in agents if each.view.is_running]
    return f"This cuts short the turn of {_named(running)}." if running else ""


def loss_by_deleting(agents: Agents) -> str:
    queued = sum(each.queued for each in agents)
    landing = [each for each in agents if each.view.stage]
    losses = (
        _cut_short(agents),
        f"This stops the landing of {_named(landing)}." if landing else "",
        f"{'They' if agents[1:] else 'It'} cannot be resumed.",
        f"This cancels {counted(queued, 'queued message')}." if queued else "",
        "Files stay.",
    )
    return " ".join(filter(None, losses))


def _is_live(agent: AgentSummary) -> bool:
    return agent.view.lifecycle is Lifecycle.LIVE


def _is_waiting(agent: AgentSummary) -> bool:
    return bool(agent.view.task and agent.view.task.waiting)


def _is_at_work(agent: AgentSummary) -> bool:
    return agent.view.is_running or agent.view.stage is not None or agent.state is State.LIMITED


def _can_sleep(agent: AgentSummary) -> bool:
    return agent.has_conversation and _is_live(agent) and not agent.view.is_running


def _can_fork(agent: AgentSummary) -> bool:
    return agent.has_conversation and not _is_waiting(agent)


def _can_finish(agent: AgentSummary) -> bool:
    return agent.is_in_worktree and not _is_waiting(agent) and not agent.view.is_running


def _has_work(agent: AgentSummary) -> bool:
    return agent.is_in_worktree or _is_waiting(agent)


class AgentMenu(ActionScreen):
    """It closes as soon as an action has its answers, and the outcome is told on the screen behind it."""

    AUTO_FOCUS = "RowList"

    def __init__(self, client: Client, agent_ids: list[str], back: Callable[[], Dialog] | None) -> None:
        super().__init__(client)
        self._ids = agent_ids
        self._back = back
        self._rows = RowList[Entry](self._row, lambda entry: entry.key)
        interrupt = partial(self._each, commands.AgentInterrupt)
        sleep = partial(self._each, AgentSleep)
        self._entries = (
            Entry("i", "interrupt", "cut its turn short", interrupt, _is_at_work, "at work"),
            Entry("n", "rename", "", self._rename, is_for_one=True),
            Entry("r", "restart", "in the same conversation", self._restart),
            Entry("s", "sleep", "until a message or a key", sleep, _can_sleep, "an agent CLI at rest"),
            Entry("f", "fork", "a second agent from here", self._fork, _can_fork, "an agent CLI", True),
            Entry(
                "F", "finish", "check, land and remove", self._finish, _can_finish, "at rest in a worktree"
            ),
            Entry("X", "discard", "remove it and its worktree", self._discard, _has_work, "in a worktree"),
            Entry("D", "delete", "remove it; its files stay", self._delete),
        )

    @property
    def _agents(self) -> Agents:
        return [agent for each in self._ids if (agent := self.client.agent(each))]

    def _suited(self, entry: Entry) -> Agents:
        return [] if entry.is_for_one and self._ids[1:] else list(filter(entry.suits, self._agents))

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = Text(_named(self._agents))
            yield from (self._rows, *self.foot())

    def _row(self, entry: Entry, width: int) -> Text:
        if not self._suited(entry):
            return Text.assemble((f"   {entry.name}", "dim"))
        return Text.assemble((f"{entry.key}  ", "bold cyan"), f"{entry.name:<11}", (entry.meaning, "dim"))

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        self._rows.styles.height = 0 if self.is_asking else len(self._entries)  # a question needs the room

    def _hints(self, width: int) -> Text:
        if self.is_asking:
            return super()._hints(width)
        return key_hints(("Enter", "choose"), ("Esc", "back"), ("↑↓", "move"), width=width)

    def on_mount(self) -> None:
        self._rows.show(
            self._entries, at=next((each.key for each in self._entries if self._suited(each)), None)
        )

    def redraw(self) -> None:
        self._rows.refresh()

    def key_actions(self) -> Mapping[str, KeyAction]:
        own = {each.key: KeyAction(each.name, partial(self._choose, each)) for each in self._entries}
        return own | {"Esc": KeyAction("back", self._leave)}

    def on_row_list_chosen(self) -> None:
        if entry := self._rows.current:
            self.begin(partial(self._choose, entry))

    async def _choose(self, entry: Entry) -> None:
        if agents := self._suited(entry):
            await entry.act(agents)
        elif not self._agents:
            self.say("It has gone.")
        elif entry.is_for_one and self._ids[1:]:
            self.say("That is for one agent at a time.")
        else:
            self.say(f"That is only for one that is {entry.only_for}.")

    async def _leave(self) -> Dialog | None:
        """Close, and return the screen that comes back, unless that is the main one."""
        behind = self._back and self._back()
        if behind and self.is_active:
            self.app.switch_screen(behind)
        self.action_close()
        return behind

    async def _run(self, jobs: Sequence[Sequence[Command]]) -> None:
        """Run each job's commands in order, and the jobs side by side."""
        port = self.client.port
        client = self.client
        app = self.app

        async def run(job: Sequence[Command]) -> str:
            for command in job:
                result = await port.execute(command)
            if isinstance(result, ItemView):
                return f"@{result.agent} is on its way to land. The Inbox will say how that ends."
            return one_line(sentence(job[-1], result), 400)

        async def run_all() -> None:
            ends = await asyncio.gather(*map(run, jobs), return_exceptions=True)
            for error in ends:
                if isinstance(error, BaseException) and not isinstance(error, Failure):
                    raise error
            faults = [each.message.partition("\n")[0] for each in ends if isinstance(each, Failure)]
            done = [each for each in ends if isinstance(each, str)]
            words = " ".join([*faults, *([f"Done for {len(done)} agents."] if done[1:] else done)])
            if behind and behind.is_attached:
                behind.say(words, "red" if faults else "green")
            else:
                client.announce(words)

        behind = await self._leave()
        app.run_worker(run_all())

    async def _each(self, kind: Callable[[str], Command], agents: Agents) -> None:
        await self._run([[kind(each.view.id)] for each in agents])

    async def _rename(self, agents: Agents) -> None:
        with self.keeping_answer(question := "Its new name", name := await self.ask(question)):
            await self.execute(commands.AgentRename(agents[0].view.id, name))
        await self._leave()

    async def _restart(self, agents: Agents) -> None:
        if loss := _cut_short(agents):
            await self.confirm(f"Restart? {loss}")
        await self._run(
            [
                [*[commands.AgentPause(each.view.id)] * _is_live(each), commands.AgentResume(each.view.id)]
                for each in agents
            ]
        )

    async def _fork(self, agents: Agents) -> None:
        (agent,) = agents
        name = await self.ask(
            "The new agent's name", self.client.free_name(agent.view.name.partition("@")[0])
        )
        places = {"w": "a worktree of its own", "s": "the same checkout"}
        is_apart = bool(agent.branch) and await self.choose("In", places) == "w"
        with self.keeping_answer("The new agent's name", name):
            fork = await self.execute(AgentFork(agent.view.id, name, worktree=is_apart))
        self.client.select(fork.id)
        self.action_close()

    def _finishing(self, agent: AgentSummary) -> Command:
        """By its Inbox item if it has one, since that way waits for a new check to be approved."""
        for item in self.client.port.inbox.open_items():
            if (item.agent_id, item.evidence_source) == (
                agent.view.id,
                TASK_SOURCE,
            ) and Goal.FINISH in item.choices:
                return InboxResolve(item.id, Goal.FINISH)
        return AgentFinish(agent.view.id)

    async def _finish(self, agents: Agents) -> None:
        await self.confirm(f"Land the work of {_named(agents)} if its check passes?")
        await self._run([[self._finishing(each)] for each in agents])

    async def _loss_by_discarding(self, agent: AgentSummary) -> str:
        """In the words of the command, which knows who else would go."""
        try:
            await self.client.port.execute(AgentDiscard(agent.view.id))
        except Failure as question:
            if question.code != "unconfirmed":
                raise
            return question.message
        raise Dismissed

    async def _discard(self, agents: Agents) -> None:
        if agents[1:]:
            loss = f"Their reviewers go too, and ignored files. Git keeps the rest for {KEPT_DAYS} days."
        else:
            loss = await self._loss_by_discarding(agents[0])
        await self.confirm(f"Discard {_named(agents)}? {loss}")
        await self._each(partial(AgentDiscard, yes=True), agents)

    async def _delete(self, agents: Agents) -> None:
        await self.confirm(f"Delete {_named(agents)}? {loss_by_deleting(agents)}")
        await self._each(partial(commands.AgentDelete, force=True), agents)
