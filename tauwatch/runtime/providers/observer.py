"""The base class of observers, each of which follows one launch of a program, and what one is given."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from tauwatch.runtime.providers.evidence import Answer, Evidence, PermissionAsked, QuestionAsked, TurnError
from tauwatch.runtime.providers.menu import read_menu
from tauwatch.runtime.terminal.emulator import ProgramStatus
from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START
from tauwatch.runtime.terminal.pane import Pane

Emit = Callable[[Evidence], None]
Taken = Callable[[], object]  # called once the pty has a message's submit key
Later = Callable[[float, Callable[[], object]], object]  # a timer that ends with the launch
_BETWEEN_KEYS = 0.1  # or two Escapes would be read as one key


class ObserverContext(Struct, frozen=True):
    """What an observer is given: its launch's terminal and process, and a way to emit evidence."""

    pane: Pane
    pid: int
    emit: Emit
    folder: Path
    cwd: str
    environment: Mapping[str, str]
    later: Later
    conversation_id: str | None = None
    # What an earlier session process had seen of this launch.
    is_adopted: bool = False
    in_turn: bool = False
    is_answered: bool = False
    stall: TurnError | None = None
    memory: dict[str, Any] = {}


class Observer:
    """Follows one launch's terminal and hooks, emits evidence of what they show, and types its messages."""

    submit_key = b"\r"
    would_lose_keys = False  # it has taken a message, and has yet to clear its prompt box

    def __init__(self, context: ObserverContext) -> None:
        self.pane = context.pane
        self.pid = context.pid
        self.emit = context.emit
        self.later = context.later
        self.memory = dict(context.memory)  # what it has learned that no screen shows; it outlasts a crash

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """Take an OSC 7501 report, which comes in the middle of output."""

    def recall(self, status: ProgramStatus) -> None:
        """Take a report of rest that the screen no longer shows."""

    def opens_turn(self, payload: bytes) -> bool:
        """Whether this hook is the first of a turn."""
        return False

    def output(self, data: bytes) -> None:
        """Look at the screen, which has just taken in `data`."""

    def keys(self, keys: bytes) -> None:
        """Note the keys that a person has typed."""

    def hook(self, payload: bytes) -> None:
        """Take what a hook of this launch has sent."""

    def attach(self, files: Sequence[Path], then: Callable[[], object]) -> None:
        """Attach the files that its provider has no mention for, and `then` have the message typed."""
        then()

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        """Type a message, and call `taken` once the pty has its submit key."""
        self.pane.writer.write(self.pasted(prompt) + self.submit_key, taken)

    @property
    def decision_delay(self) -> float:
        """Seconds until the open dialog can be trusted to take an answer."""
        return 0

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        """Answer a request that has a key, if it is the very one that is open now."""
        return False

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        """Give the answer, if the question is the very one that is open now."""
        return False

    @property
    def will_continue(self) -> bool:
        """Whether it says that it will go on by itself, once its usage limit has reset."""
        return False

    async def retry_now(self) -> None:
        """Its usage limit may be over: end the wait, or close the dialog, that the limit has left."""

    def submit_blindly(self, prompt: str, as_command: bool, taken: Taken) -> None:
        """Type a message although its prompt is not recognised."""
        self.submit(prompt, as_command, taken)

    async def interrupt(self, keys: tuple[bytes, ...], is_running: Callable[[], bool]) -> bool:
        """Press the keys that end a turn. False if it is seen to work on."""
        for index, key in enumerate(keys):
            await asyncio.sleep(_BETWEEN_KEYS if index else 0)
            if is_running():  # at rest, the same key means something else
                self.pane.type(key)
        return True

    @property
    def shows_dialog(self) -> bool:
        """Whether a dialog is open that the program does not report, such as a menu that a person opened."""
        menu = read_menu(self.pane.emulator.display)
        return menu is not None and menu.current is not None and len(menu.rows) > 1

    @property
    def has_leftover(self) -> bool:
        """Whether all that its prompt box holds is a message of ours."""
        return False

    def clear_leftover(self) -> None:
        """Empty the prompt box, which has a leftover."""

    def give_up(self) -> None:
        """Stop typing for the current message, which is overdue."""

    def text_left(self) -> None:
        """Note that a crash has left a part of a message at the prompt."""

    def enter_left_text(self, taken: Taken) -> bool:
        """Go on to submit a message that was pasted whole before a crash. False if it cannot."""
        return False

    def pasted(self, prompt: str) -> bytes:
        """The bytes that type `prompt`, in paste marks if the program takes them."""
        if self.pane.emulator.input_modes.bracketed_paste:
            return PASTE_START + prompt.encode() + PASTE_END
        return prompt.encode()

    def findings(self) -> dict[str, str]:
        """What else `agent explain` should show, as names and plain words."""
        return {}
