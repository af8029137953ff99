"""Runs commands: who may, on which host, and what the journal must have before one is acknowledged."""

import asyncio
import errno
import logging
from functools import partial
from weakref import WeakValueDictionary

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol import roles
from tauwatch.protocol.commands.agents import AgentDelete, AgentPause, AgentResume
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.runs import RunEvents
from tauwatch.protocol.commands.sessions import SessionRestart
from tauwatch.protocol.redaction import redacted_command
from tauwatch.runtime.agents import rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.delivery import targets
from tauwatch.runtime.handlers import registry
from tauwatch.runtime.handlers.registry import HANDLERS
from tauwatch.runtime.hosts import routing
from tauwatch.runtime.journal.faults import no_room
from tauwatch.runtime.runtime import Runtime

log = logging.getLogger(__name__)
_STARTS_KEPT = 256


class Executor:
    """The one way in for a command, whichever client it comes from."""

    def __init__(self, runtime: Runtime) -> None:
        registry.load_handlers()
        self.runtime = runtime
        self._services = runtime.services
        self._keyed: WeakValueDictionary[str, asyncio.Task[object]] = WeakValueDictionary()
        self._starts: dict[str, asyncio.Task[object]] = {}  # the latest, by key

    async def execute(self, command: Command, caller: Caller) -> object:
        """Run a command. One that changes something finishes even if its caller goes away."""
        if caller.inbox_only and not command.is_of_the_inbox:
            raise roles.inbox_only()
        if type(command) not in HANDLERS:
            raise Failure("bad_usage", f"`{command.words()}` cannot be run from here.")
        rights.check_command(caller, command)
        if self._services.handing_over.is_set():
            raise Failure("restarting", "The session is restarting, so nothing was done.", "Try again.")
        if self._services.stop_requested.is_set():
            raise Failure("no_session", "The session is stopping.", "Start it again in a moment.")
        while caller.key and (earlier := self._keyed.get(caller.key)) and earlier.cancel():
            await asyncio.wait([earlier])  # its connection is dead, though nothing has said so yet
        work = self._services.tasks.start_for_caller(self._route(command, caller))
        if caller.key and command.takes_key:
            self._keyed[caller.key] = work
        is_told_of_a_stop = isinstance(command, RunEvents)  # which cancels the run, and so ends its wait
        if (command.only_looks or command.waits) and not is_told_of_a_stop:
            return await work
        answered = asyncio.get_running_loop().create_future()
        if not isinstance(command, SessionRestart):
            self._services.in_flight.add(work, answered)
        try:
            return await (work if command.only_looks else asyncio.shield(work))
        finally:
            answered.set_result(None)

    async def _route(self, command: Command, caller: Caller) -> object:
        runtime = self.runtime
        try:
            if isinstance(command, AgentPause | AgentResume | AgentDelete) and command.others:
                return await self._route_each(command, caller)
            if list(parts := routing.divide(command)) == [None]:
                result = await self._run_once(command, caller)
            else:
                check = partial(targets.resolve, caller=caller, roster=runtime.roster, teams=runtime.teams)
                result = await routing.route(
                    runtime.hosts, parts, caller, partial(self._run, caller=caller), check
                )
        except Failure:
            raise
        except OSError as error:
            code = "disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "failed"
            raise Failure(code, f"`{command.words()}` failed: {error}.") from None
        except Exception as error:
            INSTALLATION.check(afresh=True)
            log.exception("`%s` failed", command.words())
            where = self._services.directory / "session.log"
            raise Failure("internal_error", f"`{command.words()}` hit a bug.", f"See {where}.") from error
        if caller.device and not command.only_looks:
            subject = {
                name: getattr(command, name)
                for name in ("agent", "to", "id", "choice")
                if hasattr(command, name)
            }
            action = {"device": caller.device, "command": command.words(), **subject}
            self._services.journal.record("", "device_acted", action)
            await self._services.journal.settled()
        return result

    def _id_of(self, reference: str) -> str:
        runtime = self.runtime
        remote = runtime.hosts.agent(reference)
        return remote.view.id if remote else runtime.roster.find(reference).id

    async def _route_each(self, command: AgentPause | AgentResume | AgentDelete, caller: Caller) -> object:
        """Run it for each agent that it names. A wrong name stops it all, but a refusal stops no other."""
        if isinstance(command, AgentResume) and command.all:
            raise Failure("bad_usage", "Give agents or --all.", "See `agent resume --help`.")
        ids = dict.fromkeys(map(self._id_of, (command.agent or "", *command.others)))
        done = []
        failures = []
        for agent_id in ids:
            try:
                done.append(await self._route(replace(command, agent=agent_id, others=()), caller))
            except Failure as failure:
                failures.append(failure)
        if failures:
            message = " ".join(each.message for each in failures)
            raise Failure(failures[0].code, message, failures[0].hint, result=done)
        return done

    async def _run_once(self, command: Command, caller: Caller) -> object:
        """A repeat of a command that starts agents gets the outcome of the first, and starts none."""
        if not (command.starts_agents and caller.key) or caller.is_agent:
            return await self._run(command, caller)
        key = f"{command.words()} {caller.key}"
        if key not in self._starts:
            self._starts[key] = self._services.tasks.start_for_caller(self._run(command, caller))
            if len(self._starts) > _STARTS_KEPT:
                del self._starts[next(iter(self._starts))]
        return await self._starts[key]

    async def _run(self, command: Command, caller: Caller) -> object:
        journal = self._services.journal
        stores = command.stores and not command.only_looks
        self._services.settings.catch_up()
        if stores:
            await self.runtime.disk.recheck()
            self.runtime.disk.check_room()
        result = await HANDLERS[type(command)](self.runtime, caller, command)
        if given := redacted_command(command):
            journal.record("", "command_run", given)
        await journal.settled()
        if stores and journal.fault and not command.takes_key:  # those are stored or refused whole
            raise no_room(journal.fault, is_done=True)
        return result
