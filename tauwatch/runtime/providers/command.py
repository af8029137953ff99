"""The provider for any program, whose only evidence is its OSC 7501 reports."""

from collections.abc import Callable, Mapping

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.base import LaunchPlan, Provider, Receipt
from tauwatch.runtime.providers.evidence import AT_REST, Activity, ComposerSeen, ComposerState, LineEntered
from tauwatch.runtime.providers.observer import Observer, ObserverContext
from tauwatch.runtime.providers.program_status import StatusObserver
from tauwatch.runtime.providers.typed_line import TypedLine
from tauwatch.runtime.terminal.pane import Pane


class CommandObserver(StatusObserver):
    """Takes the activity from the program's reports, and judges a draft from the keys that were typed."""

    def __init__(self, context: ObserverContext) -> None:
        self._line = TypedLine(context.pane, self._show_line)
        super().__init__(context)

    def output(self, data: bytes) -> None:
        if data and self._line.is_draft:
            self._line.echoed()
        self._show_line()

    def _show_line(self) -> None:
        if self.activity in AT_REST:
            self.emit(ComposerSeen(ComposerState.DRAFT if self._line.is_draft else ComposerState.EMPTY))

    def text_left(self) -> None:
        self._line.doubt()

    def keys(self, keys: bytes) -> None:
        if self.activity is Activity.BLOCKED:
            return  # they answer the dialog
        if self._line.feed(keys):
            self.emit(LineEntered())
        self._show_line()


class AnyCommand(Provider):
    """The `command` provider, which runs the program that its arguments name."""

    name = "command"
    receipt = Receipt.WORKING
    observer: Callable[[ObserverContext], Observer] = CommandObserver
    expects_evidence = False
    takes_program = True

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        if not args:
            raise Failure("bad_usage", "The command provider needs a program.", "Put it after `--`.")
        return args[0]

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return list(plan.args[1:])

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return {"TAUWATCH_INSTRUCTIONS": plan.instructions}

    def can_take(self, prompt: str, pane: Pane) -> bool:
        # Without paste marks, a program that reads lines would start a turn for each.
        splits = (
            "\n" in prompt and pane.takes_newline_for_enter and not pane.emulator.input_modes.bracketed_paste
        )
        return not splits and super().can_take(prompt, pane)

    def prompt(self, text: str, as_command: bool) -> str:
        return super().prompt(text, as_command).rstrip("\n")
