"""The provider for the scripted agents of `tauwatch demo`. No other session has it."""

import sys
from collections.abc import Mapping

from msgspec.structs import replace

from tauwatch.common import demo
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.command import AnyCommand, CommandObserver
from tauwatch.runtime.providers.evidence import Activity, PermissionAsked, ShellTerms, TurnError
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.permission_text import permission_request


def _request(command: str, directory: str) -> PermissionAsked:
    request = permission_request("a command", {"command": command}, directory, ShellTerms(False, ()))
    return replace(request, key=command)


class ScriptedObserver(CommandObserver):
    """Takes a report of being blocked for a request to run the command that it names, and answers that."""

    def __init__(self, context: ObserverContext) -> None:
        self._directory = context.cwd
        self._open_request: PermissionAsked | None = None
        super().__init__(context)

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        self._open_request = _request(detail, self._directory) if activity is Activity.BLOCKED else None
        if self._open_request:
            self._line.entered()  # the agent drops what was typed ahead of its question
            self.emit(self._open_request)
            detail = self._open_request.summary
        super().report(activity, detail, error)

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        if self._open_request is None or self._open_request.key != request.key:
            return False
        self._open_request = None
        self.pane.type(b"y" if allow else b"n")
        return True


class Scripted(AnyCommand):
    """The provider that runs the demo's agent."""

    name = demo.PROVIDER
    observer = ScriptedObserver
    expects_evidence = True
    takes_program = False

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return sys.executable

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return ["-P", "-m", "tauwatch.clients.demo.agent", *plan.args]

    def prompt(self, text: str, as_command: bool) -> str:
        return " ".join(super().prompt(text, as_command).split())  # it reads one line
