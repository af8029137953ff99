"""The provider for the user's own shell, which is ready at its own prompt with nothing typed."""

from collections.abc import Mapping

from tauwatch.runtime.providers.base import LaunchPlan, Provider, Receipt
from tauwatch.runtime.providers.shell.observer import ShellObserver


class Shell(Provider):
    name = "shell"
    receipt = Receipt.NONE
    observer = ShellObserver
    is_personal = True
    takes_tasks = False

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return environment.get("SHELL") or "/bin/sh"

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return list(plan.args)

    def prompt(self, text: str, as_command: bool) -> str:
        return super().prompt(text, as_command).rstrip("\n")
