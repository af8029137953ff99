"""Starts a second agent from an agent's conversation, or has another CLI take the conversation over."""

import time

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import check_built_in
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.conversations import AgentFork
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.record import AgentRecord
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Task
from tauwatch.runtime.conversations.brief import write_brief
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.providers.evidence import GaugeReading
from tauwatch.runtime.recovery.accounts import Accounts
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.usage.capture import Capture

_WAIT = "Do nothing yet. Say in one line where the work stands, and wait for the next message."


def _mode_of(agent: Agent) -> str | None:
    """The `task --mode` that an agent is in, if it has one."""
    if agent.record.mode:  # a person has switched it, perhaps to one that only reads
        return "ask"
    args = agent.record.args
    for mode, words in agent.provider.permission_modes.items():
        if any(args[at : at + len(words)] == words for at in range(len(args))):
            return mode
    return None


def _same_mode(agent: Agent, other: Provider) -> tuple[str, ...]:
    """The other CLI's arguments for the agent's `task --mode`. No other argument carries over.

    A CLI that would ask about nothing is made to ask, unless the agent's mode says otherwise.
    """
    if mode := _mode_of(agent):
        return other.permission_modes.get(mode, ())
    return () if other.asks_by_default else other.permission_modes["ask"]


class Forks:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        spawner: Spawner,
        deliveries: DeliveryService,
        accounts: Accounts,
        capture: Capture,
        inbox: Inbox,
    ) -> None:
        self._services = services
        self._roster = roster
        self._launcher = launcher
        self._spawner = spawner
        self._deliveries = deliveries
        self._accounts = accounts
        self._capture = capture
        self._inbox = inbox

    def _tell_if_lost(self, mode: str | None, agent: Agent) -> None:
        """Say so if the CLI that has taken the work over lacks the mode that it was done in."""
        if mode and mode not in agent.provider.permission_modes:
            body = f"{agent.provider.name} has no such mode, so its own settings decide what it asks about."
            self._inbox.post(
                agent.id, "mode", ItemKind.UPDATE, f"is not in the mode `{mode}`", body, "launch"
            )

    async def fork(self, caller: Caller, command: AgentFork) -> Agent:
        source = self._roster.find(command.agent)
        record = source.record
        if not source.provider.is_assistant or record.is_waiting:
            raise Failure("conflict", f"@{source.name} has no conversation to fork.")
        spawn = AgentSpawn(
            command.new, command.provider or record.provider, record.cwd, worktree=command.worktree
        )
        agent = self._spawner.draft(caller, spawn)
        if not agent.provider.takes_tasks or agent.provider.takes_program:
            raise Failure(
                "bad_usage", f"A {spawn.provider} cannot take a conversation over.", "Choose an agent CLI."
            )
        is_same = spawn.provider == record.provider
        can_fork = is_same and agent.provider.can_fork(elsewhere=command.worktree)
        forks = (record.forks or record.resumable_conversation) if can_fork else None
        agent.record = replace(
            agent.record,
            args=record.args if is_same else _same_mode(source, agent.provider),
            add_dirs=record.add_dirs if agent.provider.takes_model else (),
            agent_class=record.agent_class,
            instructions=record.instructions,
            skills=record.skills,
            first_prompt=record.first_prompt,
            forks=forks,
            launched_in=record.cwd,
            history_until=time.time(),
        )
        if is_same:  # and so the same account, which has the conversation
            agent.secrets = replace(agent.secrets, environment=source.secrets.environment)
            agent.record = replace(
                agent.record, model=record.model, switched_model=record.switched_model, mode=record.mode
            )
        await self._capture.finish([source])
        last_event = await self._services.journal.last_seq(source.id)
        agent.record = replace(agent.record, forked_from=(*record.forked_from, (source.id, last_event)))
        brief = "" if forks else await write_brief(self._services, source)
        await self._spawner.launch(caller, agent, spawn)
        if not is_same:
            self._tell_if_lost(_mode_of(source), agent)
        if command.worktree and (task := record.task):
            own = Task(message=task.message, start=task.start, base=task.base, check=task.check)
            self._roster.update(agent, "task_changed", task=own)
        if brief:
            await self._deliveries.send(
                self._deliveries.draft(agent, f"{brief}\n\n{_WAIT}", label="tauwatch")
            )
        return agent

    def _has_work(self, agent: Agent) -> bool:
        return bool(agent.record.cut or self._deliveries.mailbox(agent).queued)

    async def continue_with(self, account_id: str, provider: str) -> None:
        """Have another CLI take over from each of an account's agents that has work waiting.

        Each stays the same agent, so its task, its queue and whoever waits for it have nothing to be moved.
        """
        check_built_in(provider, self._services.settings.directory, "take work over")
        if not (agents := list(filter(self._has_work, self._accounts.agents(account_id)))):
            raise Failure(
                "conflict", "No work waits for that limit.", "`agent fork --provider` branches an agent."
            )
        for agent in agents:
            async with agent.changing:
                if agent.account_id == account_id and not agent.record.deleted and self._has_work(agent):
                    await self._hand_over(agent, PROVIDERS[provider])

    def _record_for(self, agent: Agent, provider: Provider) -> AgentRecord:
        return replace(
            agent.record,
            provider=provider.name,
            definition=None,
            args=_same_mode(agent, provider),
            model=None,
            switched_model=None,
            mode=None,
            conversation_id=None,
            forks=None,
            last_directory=None,
        )

    async def _hand_over(self, agent: Agent, provider: Provider) -> None:
        start = await self._launcher.prepare(agent, self._record_for(agent, provider), fresh=True)
        was_running = agent.launch is not None
        await self._launcher.stop(agent)  # or its CLI might go on by itself after the reset
        await self._capture.finish([agent])
        brief = await write_brief(self._services, agent)
        mode = _mode_of(agent)
        record = agent.record = self._record_for(agent, provider)
        agent.provider = provider
        self._tell_if_lost(mode, agent)
        agent.gauges = GaugeReading()
        self._accounts.assign(agent)
        # All in one commit, so that after a crash the work is with one CLI or the other.
        await self._roster.update(
            agent,
            "provider_changed",
            is_on_trial=not record.is_waiting,
            cut=record.cut and replace(record.cut, conversation_id=None, is_stall=False),
            untold=(f"[from tauwatch] {brief}\n\n", *record.untold) if brief else record.untold,
        )
        if was_running:
            await self._launcher.start(agent, start, fresh=True)
