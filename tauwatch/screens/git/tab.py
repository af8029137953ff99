"""The base of the Git screen's tabs, with the actions that any diff offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow
from tauwatch.screens.git.checkout import CheckoutBrowser
from tauwatch.widgets.sections import Section, file_sections


class Tab(ABC):
    """One tab: its rows, the detail of a row, and its keys."""

    title: str
    empty: str

    def __init__(self, screen: CheckoutBrowser) -> None:
        self.screen = screen

    @abstractmethod
    async def rows(self) -> list[BrowserRow]: ...

    @abstractmethod
    async def detail(self, value: Any) -> list[Section]: ...

    @abstractmethod
    def key_actions(self) -> Mapping[str, KeyAction]: ...

    def act(self, meaning: str, command: Callable[[Any], Command]) -> KeyAction:
        """An action that runs one command, made from the chosen row."""
        return KeyAction(meaning, lambda: self.screen.do(command(self.screen.chosen())))

    def diff_actions(self, revision: Callable[[Any], str]) -> dict[str, KeyAction]:
        return {
            "c": KeyAction("comment", self._comment),
            "v": KeyAction("file at a revision", lambda: self._show_file(revision(self.screen.chosen()))),
        }

    async def _comment(self) -> None:
        screen = self.screen
        if screen.rows.current and not screen.view.has_focus:
            await screen.swap_focus()
            screen.say("Move to a line, and press c there.", "dim")
            return
        screen.view.go_to_code()
        if not (here := screen.view.here) or not (place := here[0].place(here[1])):
            raise Failure("bad_input", "Move to a line of code first.")
        path, line, is_removed = place
        quote = here[0].code(here[1])
        earlier = [each for each in screen.comments if (each.path, each.line, each.removed) == place]
        text = await screen.ask(
            question := f"Comment on {path}:{line}", "\n".join(each.text for each in earlier)
        )
        with screen.keeping_answer(question, text):
            if text:
                await screen.do(commands.ReviewAdd(screen.agent_id, path, line, text, is_removed, quote))
        for each in earlier:
            await screen.do(commands.ReviewRemove(each.id))
        screen.say("S sends the comments." if text else "", "dim")

    async def _show_file(self, revision: str) -> None:
        screen = self.screen
        await screen.caught_up()
        if not (here := screen.view.here) or not (path := here[0].path):
            raise Failure("bad_input", "Press Tab, and move to a file first.")
        revision = await screen.ask(f"Show {path} at", revision)
        file = await screen.fetch(commands.GitShow(revision, path))
        sections = await file_sections(screen.client.port, file, 0, as_source=True)
        screen.show_aside([Section([f"{path} at {revision}"], "bold"), *sections])
        screen.set_focus(screen.view)
