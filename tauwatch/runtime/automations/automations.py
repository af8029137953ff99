"""The session's runs of blueprints: starting, resuming and cancelling them, and taking them up again."""

import asyncio
from collections.abc import Mapping

import msgspec

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.automations import AutomationSummary, State
from tauwatch.runtime.agents import environment
from tauwatch.runtime.agents.record import AgentSecrets
from tauwatch.runtime.agents.ssh_agent import SshAgent
from tauwatch.runtime.automations import loading, notices, shell
from tauwatch.runtime.automations.context import StepContext
from tauwatch.runtime.automations.engine import Engine
from tauwatch.runtime.automations.run import AutomationRecord, AutomationRun, StepOutcome, StepRecord
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import sha256
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.library.blueprints.blueprint import BlueprintPlan
from tauwatch.runtime.library.store import LibraryStore

MOST_AT_ONCE = 100


class Automations:
    """Keeps an engine going for each run that has not ended."""

    def __init__(self, context: StepContext, store: LibraryStore, ssh_agent: SshAgent) -> None:
        self._store = store
        self._ssh_agent = ssh_agent
        self._context = context
        self._services = context.services
        self._inbox = context.inbox
        self._engines: dict[str, Engine] = {}  # of the open runs
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self.changing = asyncio.Lock()  # held from reading a run that has ended to changing it
        self._inbox.on_closed(self._item_closed, source=notices.SOURCE)

    @property
    def going(self) -> list[AutomationRun]:
        return [each.run for each in self._engines.values() if each.run.state.is_active]

    def keep_environment(self, owner_id: str, variables: Mapping[str, str]) -> None:
        secrets = AgentSecrets(owner_id, "", dict(variables))
        self._services.journal.put(TableRow("secrets", owner_id, owner_id, False, secrets))

    async def environment_of(self, owner_id: str) -> Mapping[str, str]:
        secrets = await self._services.journal.require("secrets", AgentSecrets, owner_id)
        return secrets.environment

    def inherited(self, caller: Caller) -> dict[str, str]:
        return environment.inherited(self._ssh_agent.linked(caller.environment), ())

    async def plan(self, reference: str, caller: Caller) -> BlueprintPlan:
        store = self._store
        return await asyncio.to_thread(
            loading.load, store, loading.locate(store, reference, caller.path(reference))
        )

    async def stored(self, run_id: str) -> AutomationRun | None:
        journal = self._services.journal
        if run_id not in self._engines:
            records = await journal.load("automations", AutomationRecord, id=run_id)
            # A step that was left out would be taken for one that has yet to run.
            steps = await journal.load("steps", StepRecord, agent_id=run_id, all_or_none=True)
            if run_id not in self._engines:
                return AutomationRun(records[0], steps, self._services) if records else None
        return self._engines[run_id].run

    async def find(self, run_id: str) -> AutomationRun:
        if run := await self.stored(run_id):
            return run
        raise Failure("not_found", f"There is no run {run_id[:80]!r}.", "See `tauwatch automation runs`.")

    def _new(
        self,
        run_id: str,
        name: str,
        directory: str,
        schedule: str | None,
        plan_id: str = "",
        inputs: Mapping[str, str] = {},
    ) -> AutomationRun:
        now = self._services.now()
        summary = AutomationSummary(
            run_id=run_id,
            name=name,
            directory=printable(directory),
            schedule=schedule,
            created_at=iso_time(now),
        )
        return AutomationRun(AutomationRecord(summary, now, plan_id, dict(inputs)), [], self._services)

    def start(
        self,
        run_id: str,
        plan: BlueprintPlan,
        given: Mapping[str, str],
        caller: Caller,
        schedule: str | None = None,
    ) -> AutomationRun:
        """Start a run of the plan.

        All that it needs to outlive a crash is stored in one transaction.
        """
        inputs = loading.inputs_for(plan.blueprint, given)
        directory = caller.directory(".")
        if printable(directory) != directory:
            raise Failure("bad_input", "This directory's name is not UTF-8.", "Rename it.")
        if len(self._engines) >= MOST_AT_ONCE:
            raise Failure(
                "conflict", f"{MOST_AT_ONCE} runs have not ended, which is the limit.", "Cancel some."
            )
        run = self._new(
            run_id, plan.blueprint.name, directory, schedule, sha256(msgspec.json.encode(plan)), inputs
        )
        variables = self.inherited(caller)
        self._services.journal.reopen(TableRow("plans", run.record.plan_id, "", False, plan))
        self.keep_environment(run_id, variables)
        run.store("automation_started")
        self._inbox.close("", f"schedule {schedule or ''}")
        run.lay_out(plan.blueprint.steps, "", None)
        self._start_engine(Engine(run, plan, Caller(directory, variables), self._context))
        return run

    def note_failed_launch(
        self, run_id: str, name: str, directory: str, schedule: str, error: str
    ) -> AutomationRun:
        run = self._new(run_id, name, directory, schedule)
        run.end(State.FAILED, error)
        title = f"schedule {schedule} could not start {name}"
        self._inbox.tally_problem(f"schedule {schedule}", title, error, "schedule", run_id)
        return run

    async def _engine_for(self, run: AutomationRun) -> Engine:
        plan = await self._services.journal.require("plans", BlueprintPlan, run.record.plan_id)
        caller = Caller(run.record.summary.directory, await self.environment_of(run.id))
        return Engine(run, plan, caller, self._context)

    def _start_engine(self, engine: Engine) -> None:
        run = engine.run
        work = (
            self._supervise(engine) if run.state.is_active else self._wind_up(engine, self._tasks.get(run.id))
        )
        self._engines[run.id] = engine
        self._tasks[run.id] = self._services.tasks.start(work)

    async def _supervise(self, engine: Engine) -> None:
        run = engine.run
        outcome = await engine.walk()
        del self._engines[run.id], self._tasks[run.id]
        run.end(State.FAILED if outcome.error else State.COMPLETED, outcome.error)
        self._services.tasks.start(self._dismiss_agents(engine, at_once=False))
        if not outcome.error:
            self.keep_environment(run.id, {})
        elif outcome.cause != "rejected" and notices.failure_of(self._inbox, run):
            notices.report_failure(self._inbox, run, outcome.error)

    async def _wind_up(self, engine: Engine, walk: asyncio.Task[None] | None) -> None:
        run = engine.run
        if walk:
            await asyncio.wait([walk])
        await self._services.journal.settled()
        await engine.stop(None)
        await self._dismiss_agents(engine, at_once=True)
        for each in run.under(None):
            if each.view.state is State.PENDING:
                run.finish(each.path, StepOutcome(), State.CANCELLED)
        del self._engines[run.id], self._tasks[run.id]
        self.keep_environment(run.id, {})
        run.store(is_open=False)

    async def _dismiss_agents(self, engine: Engine, at_once: bool) -> None:
        await engine.agent_steps.dismiss(at_once, lambda: any(run.id == engine.run.id for run in self.going))

    async def resume(self, run_id: str) -> AutomationRun:
        async with self.changing:
            run = await self.find(run_id)
            if run.state is not State.FAILED:
                raise Failure("conflict", f"That run is {run.state}.", "Only a failed one can be resumed.")
            if not run.record.plan_id:
                raise Failure(
                    "conflict", "That run never began.", "Mend the cause, and use `schedule run-now`."
                )
            engine = await self._engine_for(run)
            run.store("automation_resumed", state=State.RUNNING, error=None, ended_at=None, is_open=True)
            run.reopen(None)
            notices.close_failure(self._inbox, run, self.going)
            self._start_engine(engine)
            return run

    async def cancel(self, run_id: str) -> AutomationRun:
        async with self.changing:
            run = await self.find(run_id)
            if run.state is State.COMPLETED or not run.record.plan_id:
                raise Failure("conflict", f"That run has ended: {run.state}.")
            if run.state is not State.CANCELLED:
                engine = self._engines.get(run_id) or await self._engine_for(run)
                if walk := self._tasks.get(run_id):
                    walk.cancel()
                run.end(State.CANCELLED, is_open=True)
                engine.cancel(None)
                notices.close_failure(self._inbox, run, self.going)
                self._start_engine(engine)
        await self._services.bus.until(lambda: not run.record.is_open, None, "")
        return run

    def _item_closed(self, item: Item) -> None:
        run_id, _, path = item.subject.partition(" ")
        engine = self._engines.get(run_id)
        if item.choice == "resume":
            notices.drop_failure(self._inbox, item, item.evidence_id, self.going)
            self._services.tasks.start(self.resume(item.evidence_id))
        elif engine and path in engine.run.asking and item.is_answered:
            notices.decide(self._inbox, engine.run, path, item.choice == "approve", item.device)

    async def recover(self) -> None:
        """Take up the open runs. One with a damaged record stays as it is, and the Inbox names the record."""
        records = await self._services.journal.load("automations", AutomationRecord, only_open=True)
        shell.remove_leftovers(self._services, {each.summary.run_id for each in records})
        for record in records:
            try:
                self._start_engine(await self._engine_for(await self.find(record.summary.run_id)))
            except Failure as failure:
                if failure.code != "corrupt_journal":
                    raise

    async def stop_all(self) -> None:
        """Stop working on the runs. They stay as they are stored, for the next session."""
        engines = list(self._engines.values())
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(engine.end_processes() for engine in engines))
