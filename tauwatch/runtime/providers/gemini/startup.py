"""Tells whether Gemini CLI has started. It shows Ready and its prompt box well before it has."""

from collections.abc import Callable
from pathlib import Path

from tauwatch.runtime.providers.evidence import ComposerState
from tauwatch.runtime.providers.gemini import screen
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.terminal.emulator import Emulator


class Startup:
    """Follows a start through the hook that reports it, and the loading of a resumed conversation."""

    def __init__(self, emulator: Emulator, mark: Path, finished: Callable[[], object]) -> None:
        self._emulator = emulator
        self.is_reported = mark.is_file() and mark.stat().st_size > 0
        self.is_resuming = False
        self._has_shown_resume = False
        self.is_assumed = False
        self._settling = Pause(finished)

    @property
    def is_finished(self) -> bool:
        return self.is_reported and not self.is_resuming and not self._settling.is_on

    def reported(self, resumes: bool) -> None:
        self.is_resuming |= resumes and not self.is_reported
        self.is_reported = True
        self.is_assumed = False

    def assume(self) -> None:
        """Take it as started: its prompt box has shown for long, and no hook has run."""
        self.is_reported = True
        self.is_assumed = True

    def exited(self) -> None:
        """Wait for a new start. It restarts itself after some dialogs."""
        self.is_reported = False
        self._has_shown_resume = False

    def look(self) -> None:
        """See whether a resumed conversation has loaded.

        To load a conversation it takes its box away, before or after its hook, and drops any paste.
        """
        if self.is_finished:
            return
        self._has_shown_resume = self._has_shown_resume or screen.shows_resume(self._emulator)
        is_back = self._has_shown_resume and screen.prompt_box(self._emulator) is not ComposerState.ABSENT
        if self.is_resuming and is_back:
            self.is_resuming = False
            self._settling.start()  # nothing shows when the new box starts to take keys
