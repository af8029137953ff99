"""Follows which conversation one launch of Copilot CLI is in, and what a person switches there."""

import contextlib
import os
import time
from typing import Any

from tauwatch.runtime.providers.copilot.files import (
    TRANSCRIPT,
    conversations_folder,
    newest_lock,
    read_resumed,
)
from tauwatch.runtime.providers.copilot.modes import Mode
from tauwatch.runtime.providers.copilot.rights import EVERYTHING, save_rights
from tauwatch.runtime.providers.copilot.switches import switches_since
from tauwatch.runtime.providers.copilot.waiting import Waiting, read_waiting
from tauwatch.runtime.providers.evidence import (
    ConversationChanged,
    DirectoryChanged,
    ModeChanged,
    ModelChanged,
    Transcribed,
)
from tauwatch.runtime.providers.launch_choices import LaunchChoices
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.processes import with_descendants


class OpenConversation:
    """The conversation that a launch shows. It emits what a resume needs, whenever that changes."""

    def __init__(self, context: ObserverContext, memory: dict[str, Any]) -> None:
        """`memory` is the observer's, which outlasts a crash."""
        self.directory = context.cwd
        self._emit = context.emit
        self._pid = context.pid
        self._own_folder = context.folder
        self._memory = memory
        self._folder = conversations_folder(context.environment)
        self._folder_changed_at = 0.0
        self._reported_id = context.conversation_id
        self._waiting = Waiting({}, {})
        self._waiting_read: tuple[str, int] | None = None  # the transcript, and its size then
        self._switches_read: tuple[str, int] | None = None
        memory.setdefault("conversation", read_resumed(context.folder))
        memory.setdefault("mode", LaunchChoices.read(context.folder).mode)

    @property
    def id(self) -> str:
        """Empty while it is not known."""
        return str(self._memory["conversation"])

    @property
    def transcript(self) -> str:
        return str(self._folder / self.id / TRANSCRIPT)

    @property
    def is_reported(self) -> bool:
        return self.id == self._reported_id

    @property
    def waiting(self) -> Waiting:
        if (state := self._transcript_state()) != self._waiting_read:
            self._waiting_read = state
            self._waiting = read_waiting(self.transcript)
        return self._waiting

    def _transcript_state(self) -> tuple[str, int] | None:
        with contextlib.suppress(OSError):
            return self.transcript, os.path.getsize(self.transcript)
        return None

    def note_ready(self) -> None:
        """Note that it has shown its prompt. The modes recorded so far are those of its launch."""
        self._memory.setdefault("ready_at", time.time())

    def note_prompt(self, conversation_id: str, directory: str) -> None:
        self._memory["conversation"] = conversation_id
        self._move_to(directory)

    def follow_lock(self) -> None:
        """Find a new conversation by the CLI's lock on it, since hooks name it only at a prompt."""
        with contextlib.suppress(OSError):
            changed_at = self._folder.stat().st_mtime
            known = self._memory.get("lock", "")
            if changed_at != self._folder_changed_at or not os.path.exists(known):
                self._folder_changed_at = changed_at
                lock = newest_lock(self._folder, [each.pid for each in with_descendants(self._pid)])
                if lock and str(lock) != known:
                    self.follow_switches()
                    self._memory["lock"] = str(lock)
                    self._memory["conversation"] = lock.parent.name
        self.report()

    def report(self) -> None:
        """Emit its transcript, and a change of conversation. One that has had no prompt cannot be resumed."""
        resumable = None
        if self.id and os.path.exists(self.transcript):
            resumable = self.id
            self._memory["has_had_transcript"] = True
            self._emit(Transcribed(self.transcript))
        elif not self._memory.get("has_had_transcript"):
            return  # if a resume has failed, the next may work
        if resumable != self._reported_id:
            self._reported_id = resumable
            self._emit(ConversationChanged(resumable))

    def follow_switches(self) -> None:
        memory = self._memory
        if "ready_at" not in memory or (state := self._transcript_state()) == self._switches_read:
            return
        self._switches_read = state
        switched = switches_since(self.transcript, memory["ready_at"])
        if switched.model and switched.model != memory.get("model"):
            memory["model"] = switched.model
            self._emit(ModelChanged(switched.model))
        before = Mode.named(memory["mode"])
        mode = Mode(switched.execution or before.execution, switched.permissions or before.permissions)
        if mode != before:
            memory["mode"] = mode.name
            if mode.permission_arguments:
                with contextlib.suppress(OSError):
                    save_rights(self._own_folder, EVERYTHING)
            self._emit(ModeChanged(mode.name))
        self._move_to(switched.directory)

    def _move_to(self, directory: str) -> None:
        if directory and os.path.realpath(self.directory) != os.path.realpath(directory):
            self._emit(DirectoryChanged(directory))
        self.directory = directory or self.directory
