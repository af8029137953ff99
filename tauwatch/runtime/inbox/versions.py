"""Warns of an agent CLI whose version is not supported: in the Inbox, and to whoever spawns it."""

import asyncio
import os
from collections.abc import Mapping

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.config.versions import AGENT_CLIS, Unsupported, unsupported
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import LaunchPrepared
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.providers.installed_version import installed_version
from tauwatch.runtime.services import Services

_SOURCE = "version"
_SPAWN_WAITS = 1.0  # a slower answer reaches only the Inbox, and later spawns
_LOOK_EVERY = 2.0  # for an upgrade, while a warning is open
_FAULT_LASTS = 60.0  # a version manager's shim stays the same file through an upgrade


class _Program(Struct, frozen=True):
    name: str
    path: str  # as found on the PATH, which an upgrade leaves the same

    @property
    def subject(self) -> str:
        return f"{_SOURCE} {self.name} {self.path}"

    def identity(self) -> tuple[str, int, int] | None:
        """What an upgrade changes. None if the program is gone."""
        try:
            status = os.stat(self.path)
        except OSError:
            return None
        return os.path.realpath(self.path), status.st_mtime_ns, status.st_ino


class _VersionCheck(Struct, frozen=True):
    """One check of a program's version, which may still be under way."""

    identity: tuple[str, int, int]
    environment: Mapping[str, str]
    started_at: float
    verdict: asyncio.Future[Unsupported | None]


class VersionWarnings:
    """Asks each agent CLI for its version once, and keeps an Inbox item while it is unsupported."""

    def __init__(self, services: Services, inbox: Inbox) -> None:
        self._services = services
        self._inbox = inbox
        self._checks: dict[_Program, _VersionCheck] = {}
        self._warned: dict[_Program, Unsupported] = {}  # so that a dismissed item stays so
        self._is_following = False
        services.bus.subscribe(LaunchPrepared, self._launched)

    async def warn(self, caller: Caller, agent: Agent) -> None:
        """Show the warning to the caller who has just spawned `agent`, if it is known in time."""
        program = self._program_of(agent)
        if not (caller.note and program and (check := self._checks.get(program))):
            return
        left = check.started_at + _SPAWN_WAITS - asyncio.get_running_loop().time()
        if left > 0:
            await asyncio.wait([check.verdict], timeout=left)
        if check.verdict.done() and (verdict := check.verdict.result()):
            caller.note(f"warning: {program.name} {verdict.fault}. {verdict.fix}")

    def follow(self) -> None:
        """Look out for upgrades of the programs that the Inbox warns of."""
        if not self._is_following:
            self._is_following = True
            self._services.tasks.keep_going("looking out for upgraded CLIs", self._follow)

    async def _follow(self) -> None:
        while items := [each for each in self._inbox.items_of("") if each.evidence_source == _SOURCE]:
            for item in items:
                program = _Program(*item.subject.split(" ", 2)[1:])
                known = self._checks.get(program)
                self._check_version(program, known.environment if known else os.environ)
            await asyncio.sleep(_LOOK_EVERY)
        self._is_following = False

    def _program_of(self, agent: Agent) -> _Program | None:
        record = agent.record
        if record.provider not in AGENT_CLIS or agent.provider.definition:
            return None
        try:
            path = agent.provider.locate(record.args, agent.secrets.environment, record.cwd)
        except Failure:
            return None
        return _Program(record.provider, path)

    def _launched(self, event: LaunchPrepared) -> None:
        if program := self._program_of(event.agent):
            known = self._checks.get(program)
            is_stale = known and asyncio.get_running_loop().time() - known.started_at > _FAULT_LASTS
            if is_stale and program in self._warned:
                del self._checks[program]
            self._check_version(program, event.agent.secrets.environment)

    def _check_version(self, program: _Program, environment: Mapping[str, str]) -> None:
        known = self._checks.get(program)
        identity = program.identity()
        if identity is None:
            self._checks.pop(program, None)
            self._report(program, None)
        elif known is None or known.identity != identity:
            loop = asyncio.get_running_loop()
            check = _VersionCheck(identity, environment, loop.time(), loop.create_future())
            self._checks[program] = check
            self._services.tasks.start(self._run_check(program, check))

    async def _run_check(self, program: _Program, check: _VersionCheck) -> None:
        version = await installed_version(program.name, program.path, check.environment)
        verdict = unsupported(program.name, version) if version else None
        if version and self._checks.get(program) is check:
            self._report(program, verdict)
        check.verdict.set_result(verdict)

    def _report(self, program: _Program, verdict: Unsupported | None) -> None:
        if verdict is None:
            self._warned.pop(program, None)
            self._inbox.close("", program.subject)
        elif self._warned.get(program) != verdict:
            self._warned[program] = verdict
            title = f"{program.name} {verdict.fault}"
            body = (
                f"Agents that run {program.path} may never be ready for a message.\n\n{verdict.fix}\n\n"
                "Then pause and resume them."
            )
            shown = self._inbox.get("", program.subject)
            if shown is None or shown.title != title:
                self._inbox.post("", program.subject, ItemKind.PROBLEM, title, body, _SOURCE)
            self.follow()
