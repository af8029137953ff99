"""The list of the session's agents, with their names and their order."""

import asyncio
from collections.abc import Iterator

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.common.texts import did_you_mean
from tauwatch.protocol.results.agents import AgentView, ContextView, InputView, PlanWindow
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, AgentCreated, AgentDeleted
from tauwatch.runtime.agents.record import AgentRecord, AgentSecrets
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers import PROVIDERS, stored_provider
from tauwatch.runtime.providers.evidence import Window
from tauwatch.runtime.services import Services


def _row(record: AgentRecord) -> TableRow:
    return TableRow("agents", record.id, record.id, not record.deleted, record)


def _secrets_row(agent: Agent) -> TableRow:
    return TableRow("secrets", agent.id, agent.id, not agent.record.deleted, agent.secrets)


def _window_view(window: Window, now: float) -> PlanWindow:
    if window.resets_at is None:
        return PlanWindow(window.name, window.used_percent, None)
    if window.resets_at <= now:
        return PlanWindow(window.name, 0, None)
    return PlanWindow(window.name, window.used_percent, iso_time(window.resets_at))


class Roster:
    """Finds, adds, changes and removes agents, and stores each change in the journal."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._agents: dict[str, Agent] = {}
        self._former_names: dict[str, str] = {}
        self._shells: set[str] = set()  # also those that were deleted
        self.set_aside: set[str] = set()  # the ids of agents whose record or secrets cannot be read
        self.spawning = asyncio.Lock()  # held by agents, so that several at once cannot pass their limit

    async def load(self) -> None:
        journal = self._services.journal
        secrets = {
            each.agent_id: each for each in await journal.load("secrets", AgentSecrets, only_open=True)
        }
        for record in sorted(await journal.load("agents", AgentRecord), key=lambda each: each.position):
            if record.definition is None and record.provider not in PROVIDERS:
                journal.note_damage("agents", record.id)
                continue
            if stored_provider(record.provider, record.definition).is_personal:
                self._shells.add(record.id)
            if record.deleted:
                self._former_names[record.id] = record.name
            elif record.id not in secrets:
                journal.note_damage("secrets", record.id)
                self._former_names[record.id] = record.name
            else:
                self._agents[record.id] = Agent(record, secrets[record.id], self._services)
        stored = await journal.read("SELECT id FROM agents WHERE is_open")
        self.set_aside = {agent_id for (agent_id,) in stored} - set(self._agents)
        # Any that is unreadable may have been a person's shell, whose history no agent may see.
        self._shells |= {agent_id for table, agent_id in journal.damage if table == "agents"}

    def _check_readable(self, reference: str) -> None:
        """Fails for the id or the name of an agent that is set aside."""
        for agent_id in self.set_aside:
            name = self._former_names.get(agent_id)
            if reference in (agent_id, name):
                raise self._services.journal.note_damage("secrets" if name else "agents", agent_id)

    def __iter__(self) -> Iterator[Agent]:
        return iter(list(self._agents.values()))

    def get(self, agent_id: str) -> Agent | None:
        return self._agents.get(agent_id)

    def find(self, reference: str) -> Agent:
        name = reference.removeprefix("@")
        found = self._agents.get(name) or next((agent for agent in self if agent.name == name), None)
        if found is None:
            self._check_readable(name)
        if found is None and "@" in name:
            raise Failure(
                "not_found", f"{reference[:80]!r} is not one of this session's own agents, as this needs."
            )
        if found is None:
            raise Failure(
                "not_found",
                f"There is no agent {reference[:80]!r}.",
                did_you_mean(name, (agent.name for agent in self)) or "See `tauwatch agent list`.",
            )
        return found

    def with_token(self, token: str) -> Agent | None:
        return next((agent for agent in self._agents.values() if agent.secrets.token == token), None)

    def name_of(self, agent_id: str | None) -> str | None:
        """An agent's name. Deleted agents keep their name, for the history that mentions them."""
        agent = self._agents.get(agent_id or "")
        return agent.name if agent else self._former_names.get(agent_id or "")

    def is_shell(self, agent_id: str) -> bool:
        return agent_id in self._shells

    def check_free(self, name: str) -> str:
        if any(agent.name == check_name(name, "agent") for agent in self._agents.values()):
            raise Failure("name_in_use", f"There is already an agent named {name!r}.", "Pick another name.")
        self._check_readable(name)
        return check_name(name, "agent")

    def add(self, agent: Agent) -> asyncio.Future[None]:
        self.check_free(agent.name)
        last = max((other.record.position for other in self._agents.values()), default=0)
        self._agents[agent.id] = agent
        if agent.provider.is_personal:
            self._shells.add(agent.id)
        durable = self.update(agent, "agent_created", position=last + 1, with_secrets=True)
        self._services.bus.publish(AgentCreated(agent))
        return durable

    def update(
        self, agent: Agent, event: str, *, with_secrets: bool = False, **changes: object
    ) -> asyncio.Future[None]:
        """Change the agent's record, store it with an event of this kind, and publish the change."""
        durable = self.store(agent, event, with_secrets=with_secrets, **changes)
        self._services.bus.publish(AgentChanged(agent))
        return durable

    def store(
        self, agent: Agent, event: str, *, with_secrets: bool = False, **changes: object
    ) -> asyncio.Future[None]:
        """`update` without telling anyone, for use in the middle of a change that ends by doing so."""
        agent.record = replace(agent.record, **changes)
        rows = (_row(agent.record), _secrets_row(agent)) if with_secrets else (_row(agent.record),)
        return self._services.journal.record(agent.id, event, agent.record, *rows)

    def update_task(self, agent: Agent, **changes: object) -> None:
        """Change fields of the agent's task, if it has one."""
        if (task := agent.record.task) and (changed := replace(task, **changes)) != task:
            self.update(agent, "task_changed", task=changed)

    def move(self, agent: Agent, before: Agent) -> asyncio.Future[None]:
        order = list(self)
        if agent is not before:
            order.remove(agent)
            order.insert(order.index(before), agent)
        self._agents = {each.id: each for each in order}
        for position, each in enumerate(order):
            each.record = replace(each.record, position=position)
        rows = (_row(each.record) for each in order)
        durable = self._services.journal.record(agent.id, "agent_moved", {"before": before.id}, *rows)
        self._services.bus.publish(AgentChanged(agent))
        return durable

    def remove(self, agent: Agent) -> asyncio.Future[None]:
        del self._agents[agent.id]
        self._former_names[agent.id] = agent.name
        agent.secrets = AgentSecrets(agent.id, "", {})
        durable = self.update(agent, "agent_deleted", deleted=True, with_secrets=True)
        self._services.bus.publish(AgentDeleted(agent))
        return durable

    def view(self, agent: Agent) -> AgentView:
        record = agent.record
        readiness = agent.readiness
        gauges = agent.gauges
        stall = agent.turn.stall if agent.turn else None
        return AgentView(
            id=record.id,
            name=record.name,
            provider=record.provider,
            cwd=record.cwd,
            pid=agent.launch.pid if agent.launch else None,
            lifecycle=record.lifecycle,
            input=InputView(
                readiness.generation, readiness.state, readiness.evidence, iso_time(readiness.observed_at)
            ),
            parent=self.name_of(record.parent_id),
            model=record.model,
            conversation_id=record.conversation_id,
            exit_code=record.exit_code,
            work=record.work,
            usage=agent.usage,
            budget=record.budget,
            navigation=agent.navigation,
            agent_class=record.agent_class,
            limited_until=iso_time(agent.limit.until) if agent.limit else None,
            retrying=stall.words if stall else None,
            background_jobs=agent.background_jobs,
            active_model=gauges.model,
            context=None
            if gauges.context_used is None
            else ContextView(gauges.context_used, gauges.context_size),
            plan=tuple(_window_view(each, self._services.now()) for each in agent.plan) or None,
            task=record.task.view(record.is_waiting) if record.task else None,
            stage=agent.stage,
            check_output=agent.check_output,
            pull_request=record.pull_request.view if record.pull_request else None,
        )
