"""The session's runs: starting them, finding them, and adopting those of the last session process."""

import asyncio
import secrets

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_size, printable
from tauwatch.config.provider_files import check_built_in
from tauwatch.protocol.commands.runs import RunStart
from tauwatch.protocol.results.runs import RunState, RunView
from tauwatch.runtime.agents import environment
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.detached import Program
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.library.formats import Profile
from tauwatch.runtime.library.store import LibraryStore
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.runs import confinement, planning
from tauwatch.runtime.runs.process import LOST, RunProcess
from tauwatch.runtime.runs.run import Run, RunRecord
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.budgets import Budgets
from tauwatch.runtime.usage.meter import Meter

MOST_AT_ONCE = 32


def _resolved(profile: Profile, command: RunStart) -> Profile:
    if profile.needs_agent and command.agent is None:
        raise Failure("bad_usage", f"{command.profile} works on an agent's conversation.", "Give --agent.")
    if command.provider in (None, profile.provider):
        return profile
    if profile.model or profile.args:
        raise Failure(
            "bad_usage", f"The profile's model and args are for {profile.provider}.", "Copy it instead."
        )
    if command.provider not in PROVIDERS or not PROVIDERS[command.provider].headless:
        raise Failure("bad_usage", f"{command.provider!r:.80} is not an agent CLI that can do a run.")
    return replace(profile, provider=command.provider)


class Runs:
    def __init__(
        self, services: Services, inbox: Inbox, store: LibraryStore, meter: Meter, budgets: Budgets
    ) -> None:
        self._meter = meter
        self._budgets = budgets
        self._services = services
        self._inbox = inbox
        self._store = store
        self._live: dict[str, Run] = {}  # until their processes are gone
        self._supervising: dict[str, asyncio.Task[None]] = {}
        self._starting = asyncio.Lock()

    @property
    def running(self) -> list[Run]:
        return [run for run in self._live.values() if run.is_running]

    def with_token(self, token: str | None) -> Run:
        if run := next((each for each in self._live.values() if each.record.token == token), None):
            return run
        raise Failure("unauthorized", "That works only inside a run that has not ended.")

    async def _stored(self, run_id: str) -> Run | None:
        if run_id in self._live:  # it may be released while the journal is read
            return self._live[run_id]
        records = await self._services.journal.load("runs", RunRecord, id=run_id)
        stored = (Run(each, self._services, self._inbox) for each in records if not each.is_deleted)
        return self._live.get(run_id) or next(stored, None)

    async def agent_id_of(self, run_id: str) -> str:
        """The agent that it was started for, if any. A deleted run still tells."""
        records = await self._services.journal.load("runs", RunRecord, id=run_id)
        return next((each.agent_id for each in records), "")

    async def find(self, run_id: str) -> Run:
        if run := await self._stored(run_id):
            return run
        raise Failure("not_found", f"There is no run {run_id[:80]!r}.", "See `tauwatch run list`.")

    async def wait_for_budget(self, command: RunStart, caller: Caller) -> None:
        """Return once the session's budget allows a start that no person has asked for."""

        def allows() -> bool:
            if self._services.settings.current.budget.session is None:
                return True
            is_counted = all(run.is_running for run in self._live.values())
            return is_counted and not self._budgets.is_session_over

        if allows() or await self._stored(caller.id_for("run")):
            return
        if PROVIDERS[_resolved(self._store.profile(command.profile), command).provider].headless:
            await self._services.bus.until(allows, None, "")

    async def start(self, command: RunStart, caller: Caller, agent: Agent | None) -> Run:
        async with self._starting:
            if repeated := await self._stored(run_id := caller.id_for("run")):
                return repeated
            if len(self.running) >= MOST_AT_ONCE:
                raise Failure(
                    "conflict", f"{MOST_AT_ONCE} runs are going, which is the limit.", "Wait for one."
                )
            return await self._start(run_id, command, caller, agent)

    async def _start(self, run_id: str, command: RunStart, caller: Caller, agent: Agent | None) -> Run:
        services = self._services
        profile = _resolved(self._store.profile(command.profile), command)
        check_built_in(profile.provider, self._store.config, "do a run")
        if profile.workspace.confined:
            confinement.check_available(command.profile)
        if profile.tells_agent and agent and not agent.provider.takes_tasks:
            message = f"{command.profile} sends its commits to the agent, and @{agent.name} would run them."
            raise Failure("bad_usage", message, "Name an agent that reads a message as words.")
        check_size((prompt := command.prompt or "").encode())
        place = await asyncio.to_thread(
            Workspace.discover, agent.record.cwd if agent else caller.directory(".")
        )
        scope, memory = planning.scope_of(command.scope, agent, place.project_root)
        view = RunView(
            run_id=run_id,
            profile=command.profile,
            provider=profile.provider,
            presentation=profile.presentation,
            scope=printable(scope),
            agent=agent.name if agent else None,
            created_at=iso_time(services.now()),
            workspace=str(services.directory.resolve() / "runs" / run_id / "workspace"),
            memory=memory,
        )
        roots = profile.workspace
        token = secrets.token_hex(16)
        record = RunRecord(
            view,
            token,
            "persist" in roots.writable,
            agent_id=agent.id if agent else "",
            tells_agent=profile.tells_agent,
            project=printable(place.project),
            timeout=profile.seconds,
            is_supervised=True,
        )
        run = Run(record, services, self._inbox)
        variables = environment.in_session(environment.inherited(caller.environment, ()), token, services)
        variables |= {"PWD": view.workspace, "TAUWATCH_RUN": run_id, "TAUWATCH_PROJECT": place.root}
        program = PROVIDERS[profile.provider].locate(
            profile.args, variables, str(self._store.config / "profiles")
        )
        try:
            await services.journal.settled()  # the conversation is read from it
            await services.workers.run_long(
                run.folder.set_up,
                roots,
                {"prompt.md": prompt},
                services.session.session_id,
                agent.id if agent else None,
            )
            start, briefing = await planning.command_for(run, profile, program, prompt, variables)
        except (Failure, OSError):
            await asyncio.to_thread(run.folder.remove)
            raise
        if services.handing_over.is_set():
            await asyncio.Future()  # its caller asks the next session
        with services.in_flight.change():
            await self._launch(run, profile, start)
        self._supervise(run, RunProcess(run, briefing, services, self._inbox, self._meter))
        return run

    async def _launch(self, run: Run, profile: Profile, program: Program) -> None:
        """Record the run, and then start its program."""
        view = run.view
        roots = profile.workspace
        self._live[run.id] = run
        run.note(deadline=self._services.now() + profile.seconds)
        run.emit("run_created", {"profile": view.profile, "scope": view.scope, "agent": view.agent})
        facts = {"provider": view.provider, "model": profile.model, "presentation": view.presentation}
        run.emit("profile_resolved", {**facts, "timeout": profile.seconds})
        run.emit(
            "workspace_initialized",
            {
                "workspace": view.workspace,
                "visible_roots": roots.visible_roots,
                "writable_roots": roots.writable,
            },
        )
        async with run.deciding:
            await self._services.journal.settled()
            try:
                await run.process.start(program)
            except OSError as error:
                run.conclude(RunState.FAILED, f"Its program could not be started: {error}.")

    def _supervise(self, run: Run, process: RunProcess) -> None:
        self._supervising[run.id] = self._services.tasks.start(self._follow(run, process))

    async def _follow(self, run: Run, process: RunProcess) -> None:
        try:
            await process.supervise()
        finally:
            del self._live[run.id], self._supervising[run.id]
            await self._release(run)

    async def _release(self, run: Run) -> None:
        """Note that an ended run has no process left."""
        run.store(is_supervised=False)
        await self._services.journal.settled()
        run.process.remove()

    async def recover(self) -> None:
        """Adopt the open runs, before a `finish` can arrive that would cut their events short."""
        for record in await self._services.journal.load("runs", RunRecord, only_open=True):
            run = Run(record, self._services, self._inbox)
            run.is_adopted = True
            process = await RunProcess.adopt(run, self._services, self._inbox, self._meter)
            if process is None or run.process.is_lost():
                await run.stop(RunState.FAILED, LOST)
            if process:
                self._live[run.id] = run
                self._supervise(run, process)
            else:
                await self._release(run)

    async def stop_all(self) -> None:
        async with self._starting:
            stops = (run.stop(RunState.CANCELLED, "The session was stopped.") for run in self._live.values())
            await asyncio.gather(*stops)
            await asyncio.gather(*self._supervising.values(), return_exceptions=True)
