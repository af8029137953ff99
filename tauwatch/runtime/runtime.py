"""Puts the runtime's subjects together. Features live in the subjects, not here."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.agents.adoption import adopt
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.resume_point import ResumePoints
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.set_aside import SetAsideProcess
from tauwatch.runtime.agents.ssh_agent import SshAgent
from tauwatch.runtime.alerts.alerts import Alerts
from tauwatch.runtime.automations.automations import Automations
from tauwatch.runtime.automations.context import StepContext
from tauwatch.runtime.conversations.forks import Forks
from tauwatch.runtime.conversations.imports import Imports
from tauwatch.runtime.conversations.sleep import Sleep
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.settings_file import SettingsFile, SettingsRead
from tauwatch.runtime.core.tasks import Tasks
from tauwatch.runtime.core.workers import Workers
from tauwatch.runtime.delivery.prompts import announce_prompts
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.waits import Waits
from tauwatch.runtime.files.documents import Documents
from tauwatch.runtime.hosts.hosts import Hosts
from tauwatch.runtime.inbox.dialogs import Dialogs
from tauwatch.runtime.inbox.expiry import Expiry
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.outages import Outages
from tauwatch.runtime.inbox.questions import Questions
from tauwatch.runtime.inbox.rules import Rules
from tauwatch.runtime.inbox.sources import Sources
from tauwatch.runtime.inbox.versions import VersionWarnings
from tauwatch.runtime.journal.disk import Disk
from tauwatch.runtime.journal.journal import Journal
from tauwatch.runtime.library.library import Library
from tauwatch.runtime.recovery.accounts import Accounts
from tauwatch.runtime.recovery.continuations import Continuations
from tauwatch.runtime.recovery.drafts import DraftRecovery
from tauwatch.runtime.recovery.failures import Failures
from tauwatch.runtime.recovery.holds import Holds
from tauwatch.runtime.recovery.limits import Limits
from tauwatch.runtime.requests.follow_up import FollowUp
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.rewinding.recorder import Recorder
from tauwatch.runtime.rewinding.rewinder import Rewinder
from tauwatch.runtime.runs.runs import Runs
from tauwatch.runtime.schedules.schedules import Schedules
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.supervision.graph import Graph
from tauwatch.runtime.supervision.navigation import activate_on_prompts
from tauwatch.runtime.supervision.notices import Notices
from tauwatch.runtime.supervision.presence import Presence
from tauwatch.runtime.supervision.watchlists import Watchlists
from tauwatch.runtime.supervision.work import Work
from tauwatch.runtime.tasks.tasks import AgentTasks
from tauwatch.runtime.teams.teams import Teams
from tauwatch.runtime.usage.budgets import Budgets
from tauwatch.runtime.usage.capture import Capture
from tauwatch.runtime.usage.gauges import Gauges
from tauwatch.runtime.usage.meter import Meter
from tauwatch.runtime.worktrees.overlaps import Overlaps
from tauwatch.runtime.worktrees.worktrees import Worktrees

_TYPED_WITHIN = 5
_HOOKS_POLLED_EVERY = 0.1


class Runtime:
    """Builds one session's subjects, such as the Inbox and the roster, and starts and stops them.

    `open` reads what is stored, and `start` sets it going. The bus calls subscribers in the order in which
    they subscribed, so a subject hears of an event after the subjects that are built before it have acted on
    it.
    """

    def __init__(self, services: Services) -> None:
        bus = services.bus
        self.services = services
        self._set_aside: list[SetAsideProcess] = []
        self.disk = Disk(services.directory, services.journal, bus, services.tasks)
        self.ssh_agent = SshAgent(services.directory)
        self.documents = Documents(services)

        # Agents, and the messages to them.
        self.roster = Roster(services)
        self.inbox = Inbox(services, self.roster)
        self.library = Library(services, self.inbox)
        self.resume_points = ResumePoints(services.bus, self.roster)
        self.launcher = Launcher(services, self.roster, self.library)
        self.deliveries = DeliveryService(services, self.roster)
        self.teams = Teams(services, self.roster)
        self.watchlists = Watchlists(services, self.roster)
        self.graph = Graph(services, self.roster)
        self.work = Work(self.roster, bus)
        self.waits = Waits(self.roster, bus)
        self.requests = Ledger(services, self.roster)
        self.follow_up = FollowUp(services, self.roster, self.requests, self.deliveries, self.inbox)
        self.notices = Notices(services, self.roster, self.graph, self.deliveries, self.inbox)

        # What puts items in the Inbox, and takes the answers back.
        self.sources = Sources(self.inbox, bus)
        self.outages = Outages(services, self.inbox, self.launcher)
        self.rules = Rules(services)
        self.dialogs = Dialogs(services, self.inbox, self.roster, self.rules)
        self.questions = Questions(self.inbox, self.roster, self.dialogs, self.deliveries, bus)
        self.holds = Holds(services, self.roster, self.deliveries, self.inbox)
        self.expiry = Expiry(services, self.inbox)
        self.versions = VersionWarnings(services, self.inbox)
        self.drafts = DraftRecovery(services.directory, self.inbox)

        # Usage, limits and failed turns.
        self.meter = Meter(services, self.roster)
        self.presence = Presence(services, lambda: self.meter.total)
        announce_prompts(bus, self.roster)
        self.accounts = Accounts(services, self.roster)
        self.limits = Limits(services, self.accounts, self.deliveries, self.inbox)
        self.failures = Failures(services, self.roster, self.deliveries, self.inbox)
        self.continuations = Continuations(services, self.roster, self.deliveries, self.limits, self.failures)
        self.gauges = Gauges(services, self.roster, self.accounts, self.inbox)
        self.capture = Capture(services, self.roster, self.meter, self.gauges)
        self.budgets = Budgets(services, self.roster, self.meter, self.capture, self.inbox)

        # Other machines.
        self.hosts = Hosts(services, self.inbox, self.ssh_agent)
        self.alerts = Alerts(services, self.inbox, self.hosts)

        # Work that is made of all the above.
        store = self.library.store
        self.worktrees = Worktrees(services, self.roster, self.launcher, self.inbox, self.drafts)
        self.overlaps = Overlaps(services, self.roster, self.inbox)
        self.runs = Runs(services, self.inbox, store, self.meter, self.budgets)
        self.spawner = Spawner(
            services,
            self.roster,
            self.launcher,
            self.deliveries,
            store,
            self.worktrees,
            self.ssh_agent,
            self.versions,
        )
        self.tasks = AgentTasks(
            services,
            self.roster,
            self.launcher,
            self.spawner,
            self.deliveries,
            self.inbox,
            self.worktrees,
            self.capture,
        )
        self.recorder = Recorder(services, self.roster)
        self.rewinder = Rewinder(services, self.roster, self.recorder)
        self.imports = Imports(services, self.roster, self.spawner, self.inbox)
        self.forks = Forks(
            services,
            self.roster,
            self.launcher,
            self.spawner,
            self.deliveries,
            self.accounts,
            self.capture,
            self.inbox,
        )
        self.sleep = Sleep(
            services, self.roster, self.launcher, self.spawner, self.deliveries, self.requests, self.inbox
        )
        steps = StepContext(
            services, self.roster, self.spawner, self.deliveries, self.requests, self.runs, self.inbox
        )
        self.automations = Automations(steps, store, self.ssh_agent)
        self.schedules = Schedules(services, self.automations)

    @classmethod
    async def open(
        cls, session: SessionView, directory: Path, config: Path, now: Callable[[], float] = time.time
    ) -> Self:
        """Read what is stored, and set nothing going."""
        bus = Bus()
        tasks = Tasks(bus)
        journal = await Journal.open(directory / "journal.sqlite3", bus, now)
        settings = SettingsFile(config, bus, directory / "settings.json")
        workers = Workers(tasks)
        runtime = cls(
            Services(session, directory, journal, bus, tasks, workers, settings, now, journal.pacing)
        )
        for subject in (
            runtime.roster,
            runtime.accounts,
            runtime.gauges,
            runtime.inbox,
            runtime.rules,
            runtime.teams,
            runtime.watchlists,
            runtime.graph,
            runtime.requests,
        ):
            await subject.load()
        return runtime

    async def start(self) -> None:
        """Take up where the last session process left off. Each stage needs the one before it."""
        self._listen()
        await self._restore()
        self._set_aside = await adopt(self.services, self.roster, self.launcher)
        await self._go_on()

    @contextlib.contextmanager
    def polling_for_hooks(self) -> Iterator[None]:
        """Look for hooks while the socket is not open yet, since they cannot wake the session then."""

        def look() -> None:
            for agent in self.roster:
                if agent.launch:
                    agent.launch.hook(b"")

        async def poll() -> None:
            while True:
                await asyncio.sleep(_HOOKS_POLLED_EVERY)
                look()

        polling = self.services.tasks.start(poll())
        try:
            yield
        finally:
            polling.cancel()
        look()

    def _listen(self) -> None:
        """Subscribe those that only a running session needs, before anything can happen."""
        bus = self.services.bus
        self.sources.start()
        self.tasks.reviews.start()
        self.outages.start()
        self.overlaps.start()
        self.notices.start()
        activate_on_prompts(bus)
        bus.subscribe(SettingsRead, lambda _: self.hosts.reload())

    async def _restore(self) -> None:
        """Bring back the settings, budgets and mailboxes, which adopted agents' evidence will act on."""
        self.services.settings.read()
        self.expiry.start()
        await self.meter.add_up()
        await self.presence.load()
        self.budgets.start()  # with the sums, and before a mailbox could deliver past a budget
        await self.capture.load()
        await self.deliveries.load()
        for request in self.requests.unreported:
            self.follow_up.pass_on(request)

    async def _go_on(self) -> None:
        """Continue the work that depends on what state each agent is in."""
        tasks = self.services.tasks
        self.recorder.start()
        self.notices.adopt()
        self.limits.start()
        self.failures.start()
        self.continuations.start()
        self.capture.catch_up()
        self.versions.follow()
        self.holds.start()
        self.worktrees.setups.advance_all()
        self.worktrees.writer.recover()
        self.tasks.go_on()
        self.sleep.start()
        await self.runs.recover()
        await self.automations.recover()  # whose steps wait for those runs
        await self.schedules.load()  # which must not start an automation that is still going
        tasks.start(self.drafts.offer_drafts())
        await self.library.load()
        tasks.keep_going("watching the library", self.library.follow)
        tasks.keep_going("watching config.toml", self.services.settings.follow)

    def begin_hand_over(self) -> None:
        """Leave the agents to the next session process, unless that would lose something."""
        if unkept := self.launcher.unkept:
            names = ", ".join(f"@{agent.name}" for agent in unkept)
            message = f"The keeper process has died, so a restart would end {names}."
            raise Failure("conflict", message, "Pause and resume each first.")
        if self.services.stop_requested.is_set():
            raise Failure("no_session", "The session is stopping.", "Start it again in a moment.")
        self.disk.check_room()
        self.services.handing_over.set()
        self.services.stop_requested.set()

    async def hand_over(self) -> None:
        """Come to a point at which ending the process cuts nothing short. It must end at once after this."""
        await self.services.in_flight.finished()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_TYPED_WITHIN):
                await self.services.bus.until(lambda: not self.deliveries.is_typing, None, "")
                await asyncio.gather(
                    *(agent.launch.pane.typed_out() for agent in self.roster if agent.launch)
                )
        await self.services.journal.settled()

    async def stop(self) -> None:
        """Pause every agent and close the journal."""
        self.services.stop_requested.set()
        self.schedules.stop()
        await self.automations.stop_all()
        await asyncio.gather(*(each.stop() for each in self._set_aside))
        await asyncio.gather(self.launcher.stop_all(), self.runs.stop_all())
        await self.services.in_flight.finished()
        await self.capture.finish(self.roster)
        await self.services.tasks.cancel_all()
        await self.services.workers.close()
        await self.services.journal.close()
