"""Runs an automation's shell steps, takes them up after a restart, and ends their processes."""

import os
import shutil
from collections.abc import Collection

from tauwatch.common.texts import safe_text
from tauwatch.runtime.agents import environment, rights
from tauwatch.runtime.automations.run import AutomationRun, StepOutcome
from tauwatch.runtime.automations.scope import Scope
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.detached import Detached, Program
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.library.blueprints import quoting
from tauwatch.runtime.library.blueprints.blueprint import LONGEST_OUTPUT, Step
from tauwatch.runtime.services import Services

UNKNOWN = StepOutcome(error="It was cut off while it ran, so its outcome is unknown.", cause="unknown")
_FOLDER = "steps"


def remove_leftovers(services: Services, open_runs: Collection[str]) -> None:
    """Remove the output that a crash has left of the steps of other runs than these."""
    for folder in services.directory.glob(f"{_FOLDER}/*"):
        if folder.stem not in open_runs:
            shutil.rmtree(folder, ignore_errors=True)


class Shells:
    """The shell steps of one run."""

    def __init__(self, run: AutomationRun, caller: Caller, services: Services) -> None:
        self._run = run
        self._caller = caller
        self._services = services
        self._processes: dict[str, Detached] = {}

    def _token(self, path: str) -> str:
        """Marks the processes, so that they are found after a crash too."""
        return f"{self._services.session.session_id} {self._run.id} {path}"

    def _process(self, path: str) -> Detached:
        """That of the step's present attempt."""
        if path not in self._processes:
            name = f"{self._run.id}.{digest(path, self._run.steps[path].view.attempts)}"
            self._processes[path] = Detached(self._services.directory / _FOLDER / name, self._token(path))
        return self._processes[path]

    def is_lost(self, path: str) -> bool:
        return self._process(path).is_lost()

    def _program(self, path: str, step: Step, scope: Scope) -> Program:
        script, values = quoting.script(step.run)
        directory = self._caller.directory(scope.expand(step.cwd) or ".")
        variables = environment.in_session(self._caller.environment, self._token(path), self._services)
        variables |= {"PWD": directory, "TAUWATCH_ROLE": rights.STEP}
        return Program(
            argv=["/bin/sh", "-c", script],
            cwd=directory,
            environment=variables | {variable: scope.value(name) for variable, name in values.items()},
            input=os.devnull,
            longest_output=LONGEST_OUTPUT,
        )

    async def execute(self, path: str, step: Step, scope: Scope, is_new: bool) -> StepOutcome:
        process = self._process(path)
        if is_new:
            await process.start(self._program(path, step, scope))
        if (result := await process.wait()) is None:
            await process.end()
            return UNKNOWN
        errors = safe_text(result.errors)
        if (status := result.status) is None:
            return StepOutcome(error=errors)
        how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        output = process.output.read_bytes().decode(errors="replace").rstrip("\n")
        return StepOutcome(
            output, f"It {how}.\n{errors}".strip() if status else None, None, result.is_truncated
        )

    def forget(self, path: str) -> None:
        """Remove an attempt's files, once the journal has what was just recorded of its end."""
        if process := self._processes.pop(path, None):
            self._services.tasks.start(self._remove(process))

    async def _remove(self, process: Detached) -> None:
        await self._services.journal.stored()
        process.remove()

    async def stop(self, path: str) -> None:
        process = self._process(path)
        await process.end()
        process.remove()  # or a later session would take the signal for the step's own failure
        self._processes.pop(path, None)
