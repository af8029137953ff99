"""Puts the runtime's subjects together. Features live in the subjects, not here."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

import tauwatch.runtime.agents.commands
import tauwatch.runtime.agents.queries
import tauwatch.runtime.automations.commands
import tauwatch.runtime.delivery.commands
import tauwatch.runtime.delivery.sending
import tauwatch.runtime.git.review
import tauwatch.runtime.graph.commands
import tauwatch.runtime.inbox.commands
import tauwatch.runtime.journal.pruning
import tauwatch.runtime.library.classes
import tauwatch.runtime.library.deployments
import tauwatch.runtime.requests.commands
import tauwatch.runtime.runs.commands
import tauwatch.runtime.schedules.commands
import tauwatch.runtime.teams.commands
import tauwatch.runtime.watch.commands
import tauwatch.runtime.watch.events
import tauwatch.runtime.watchlists.commands
import tauwatch.runtime.worktrees.commands  # noqa: F401 (these register their handlers)
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import SessionView
from tauwatch.runtime.agents.adoption import adopt
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.navigation import activate_on_prompts
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.set_aside import SetAsideProcess
from tauwatch.runtime.agents.ssh_agent import SshAgent
from tauwatch.runtime.agents.work import Work
from tauwatch.runtime.automations.automations import Automations
from tauwatch.runtime.bus import Bus
from tauwatch.runtime.delivery.prompts import announce_prompts
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.waits import Waits
from tauwatch.runtime.disk import Disk
from tauwatch.runtime.executor import Executor
from tauwatch.runtime.files.documents import Documents
from tauwatch.runtime.files.recovery import offer_drafts
from tauwatch.runtime.graph.graph import Graph
from tauwatch.runtime.graph.notices import Notices
from tauwatch.runtime.hosts.hosts import Hosts
from tauwatch.runtime.inbox.alerts import Alerts
from tauwatch.runtime.inbox.approvals import Expiry
from tauwatch.runtime.inbox.dialogs import Dialogs
from tauwatch.runtime.inbox.holds import Holds
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.outages import Outages
from tauwatch.runtime.inbox.questions import Questions
from tauwatch.runtime.inbox.sources import Sources
from tauwatch.runtime.inbox.versions import VersionWarnings
from tauwatch.runtime.journal.journal import Journal
from tauwatch.runtime.library.library import Library
from tauwatch.runtime.recovery.accounts import Accounts
from tauwatch.runtime.recovery.continuations import Continuations
from tauwatch.runtime.recovery.failures import Failures
from tauwatch.runtime.recovery.limits import Limits
from tauwatch.runtime.requests.follow_up import FollowUp
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.runs.runs import Runs
from tauwatch.runtime.schedules.schedules import Schedules
from tauwatch.runtime.services import Services
from tauwatch.runtime.settings import SettingsFile, SettingsRead
from tauwatch.runtime.tasks import Tasks
from tauwatch.runtime.teams.teams import Teams
from tauwatch.runtime.usage.budgets import Budgets
from tauwatch.runtime.usage.capture import Capture
from tauwatch.runtime.usage.gauges import Gauges
from tauwatch.runtime.usage.meter import Meter
from tauwatch.runtime.watchlists.watchlists import Watchlists
from tauwatch.runtime.workers import Workers
from tauwatch.runtime.worktrees.overlaps import Overlaps
from tauwatch.runtime.worktrees.worktrees import Worktrees

_TYPED_WITHIN = 5


class Runtime:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.roster = Roster(services)
        self.launcher = Launcher(services, self.roster)
        self.inbox = Inbox(services, self.roster)
        self.deliveries = DeliveryService(services, self.roster)
        self.teams = Teams(services, self.roster)
        self.watchlists = Watchlists(services, self.roster)
        self.graph = Graph(services, self.roster)
        self.work = Work(self.roster, services.bus)
        self.waits = Waits(self.roster, services.bus)
        self.requests = Ledger(services, self.roster)
        self.follow_up = FollowUp(services, self.roster, self.requests, self.deliveries, self.inbox)
        self.dialogs = Dialogs(self.inbox, self.roster, services.bus)
        self.questions = Questions(self.inbox, self.roster, self.dialogs, self.deliveries, services.bus)
        self.holds = Holds(services, self.roster, self.deliveries, self.inbox)
        self.expiry = Expiry(services, self.inbox)
        self.versions = VersionWarnings(services, self.inbox)
        self.meter = Meter(services, self.roster)
        announce_prompts(services.bus, self.roster)
        self.accounts = Accounts(services, self.roster)
        self.limits = Limits(services, self.accounts, self.deliveries, self.inbox)
        self.failures = Failures(services, self.roster, self.deliveries, self.inbox)
        self.continuations = Continuations(services, self.roster, self.deliveries, self.limits, self.failures)
        self.gauges = Gauges(services, self.roster, self.accounts, self.inbox)
        self.capture = Capture(services, self.roster, self.meter, self.gauges)
        self.disk = Disk(services)
        self.ssh_agent = SshAgent(services.directory)
        self.hosts = Hosts(services, self.inbox, self.ssh_agent)
        self.alerts = Alerts(services, self.inbox, self.hosts)
        self.worktrees = Worktrees(services, self.roster, self.launcher, self.inbox)
        self.documents = Documents(services)
        self.library = Library(services, self.inbox)
        self.runs = Runs(services, self.inbox, self.library.shelf)
        self.automations = Automations(self)
        self.schedules = Schedules(services, self.automations)
        self.executor = Executor(self)
        self.stop_requested = asyncio.Event()
        self._set_aside: list[SetAsideProcess] = []

    @classmethod
    async def open(
        cls, session: SessionView, directory: Path, config: Path, now: Callable[[], float] = time.time
    ) -> Self:
        """Read what is stored, and set nothing going."""
        bus, tasks = Bus(), Tasks()
        journal = await Journal.open(directory / "journal.sqlite3", now)
        runtime = cls(
            Services(
                session,
                directory,
                journal,
                bus,
                tasks,
                Workers(tasks),
                SettingsFile(config, bus, directory / "settings.json"),
                now,
                journal.pacing,
            )
        )
        for subject in (
            runtime.roster,
            runtime.accounts,
            runtime.gauges,
            runtime.inbox,
            runtime.teams,
            runtime.watchlists,
            runtime.graph,
            runtime.requests,
        ):
            await subject.load()
        return runtime

    async def start(self) -> None:
        services, bus = self.services, self.services.bus
        Sources(self.inbox, bus)
        Outages(services, self.inbox, self.launcher)
        Overlaps(services, self.roster, self.inbox)
        notices = Notices(services, self.roster, self.graph, self.deliveries, self.inbox)
        activate_on_prompts(bus)
        bus.subscribe(SettingsRead, lambda _: self.hosts.reload())
        services.settings.read()
        for item in self.inbox.open_items():
            self.expiry.check(item)
        await self.meter.add_up()
        Budgets(services, self.roster, self.meter, self.capture, self.inbox).check_all()
        await self.capture.load()
        await self.deliveries.load()
        for request in self.requests.unreported:
            self.follow_up.pass_on(request)
        self._set_aside = await adopt(services, self.roster, self.launcher)
        notices.adopt()
        self.limits.start()
        self.failures.start()
        self.continuations.start()
        self.capture.catch_up()
        self.versions.follow()
        self.holds.start()
        self.worktrees.setups.advance_all()
        self.worktrees.writer.recover()
        await self.runs.recover()
        await self.automations.recover()
        await self.schedules.load()
        services.tasks.start(offer_drafts(self))
        services.tasks.keep_going("watching the library", self.library.follow)
        services.tasks.keep_going("watching config.toml", services.settings.follow)

    def begin_hand_over(self) -> None:
        """Leave the agents to the next session process, unless that would lose something."""
        if unkept := self.launcher.unkept:
            names = ", ".join(f"@{agent.name}" for agent in unkept)
            message = f"The keeper process has died, so a restart would end {names}."
            raise Failure("conflict", message, "Pause and resume each first.")
        if going := [run.id for run in self.runs.running]:
            raise Failure(
                "conflict", f"A restart would end {', '.join(going)}.", "Wait, or use `run cancel`."
            )
        if going := self.automations.in_a_shell:
            message = f"A restart would cut short a shell step of {', '.join(going)}."
            raise Failure("conflict", message, "Wait, or use `automation cancel`.")
        if self.stop_requested.is_set():
            raise Failure("no_session", "The session is stopping.", "Start it again in a moment.")
        self.disk.check_room()
        self.services.handing_over.set()
        self.stop_requested.set()

    async def hand_over(self) -> None:
        """Come to a point at which ending the process cuts nothing short. It must end at once after this."""
        await self.executor.finished()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_TYPED_WITHIN):
                await self.services.bus.until(lambda: not self.deliveries.is_typing, None, "")
                await asyncio.gather(
                    *(agent.launch.pane.typed_out() for agent in self.roster if agent.launch)
                )
        await self.services.journal.settled()

    async def stop(self) -> None:
        """Pause every agent and close the journal."""
        self.stop_requested.set()
        self.schedules.stop()
        await self.automations.stop_all()
        await asyncio.gather(*(each.stop() for each in self._set_aside))
        await asyncio.gather(self.launcher.stop_all(), self.runs.stop_all())
        await self.executor.finished()
        await self.capture.finish(self.roster)
        await self.services.tasks.cancel_all()
        await self.services.workers.close()
        await self.services.journal.close()
