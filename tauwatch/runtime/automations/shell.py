"""Runs an automation's shell steps, and ends their processes."""

import asyncio
import subprocess

from tauwatch.common.texts import safe_text
from tauwatch.runtime.agents import environment, rights
from tauwatch.runtime.automations.run import AutomationRun, StepOutcome
from tauwatch.runtime.automations.scope import Scope
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.process_tree import end_tree
from tauwatch.runtime.library.blueprints import quoting
from tauwatch.runtime.library.blueprints.blueprint import LONGEST_OUTPUT, Step
from tauwatch.runtime.services import Services

_LONGEST_ERROR = 2000  # bytes, from the end of stderr
_OUTPUT_GRACE = 0.25  # seconds; what it left in the background may hold the pipes open, and write on


class _OutputCollector(asyncio.SubprocessProtocol):
    """Collects the start of a step's output and the end of its errors, and says when it has ended."""

    def __init__(self) -> None:
        self.output = self.errors = b""
        self.has_more = False
        self.ended = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 1:
            room = LONGEST_OUTPUT - len(self.output)
            self.output += data[:room]
            self.has_more = self.has_more or bool(data[room:].strip(b"\n"))
        else:
            self.errors = (self.errors + data)[-_LONGEST_ERROR:]

    def process_exited(self) -> None:
        asyncio.get_running_loop().call_later(_OUTPUT_GRACE, self.ended.set)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.ended.set()


class Shells:
    """The shell steps of one run."""

    def __init__(self, run: AutomationRun, caller: Caller, services: Services) -> None:
        self._run = run
        self._caller = caller
        self._services = services
        self._leaders: dict[str, int] = {}

    def _token(self, path: str) -> str:
        """Marks the processes, so that they are found after a crash too."""
        return f"{self._services.session.session_id} {self._run.id} {path}"

    async def execute(self, path: str, step: Step, scope: Scope) -> StepOutcome:
        script, values = quoting.script(step.run)
        directory = self._caller.directory(scope.expand(step.cwd) or ".")
        variables = environment.in_session(self._caller.environment, self._token(path), self._services)
        variables |= {"PWD": directory, "TAUWATCH_ROLE": rights.STEP}
        transport, collector = await asyncio.get_running_loop().subprocess_exec(
            _OutputCollector, "/bin/sh", "-c", script,
            cwd=directory, stdin=subprocess.DEVNULL, start_new_session=True,
            env=variables | {variable: scope.value(name) for variable, name in values.items()},
        )  # fmt: skip
        self._leaders[path] = transport.get_pid()
        await collector.ended.wait()
        del self._leaders[path]
        error = None
        if status := transport.get_returncode():
            how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            error = f"It {how}.\n{safe_text(collector.errors.decode(errors='replace'))}".strip()
        output = collector.output.decode(errors="replace").rstrip("\n")
        return StepOutcome(output, error, truncated=collector.has_more)

    async def stop(self, path: str) -> None:
        await asyncio.to_thread(end_tree, self._leaders.pop(path, None), self._token(path))
