"""The base class of providers, each of which launches one kind of program, and what one is given."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.config.definition import Definition
from tauwatch.runtime.providers.archive import Archive
from tauwatch.runtime.providers.evidence import Used
from tauwatch.runtime.providers.headless import Headless
from tauwatch.runtime.providers.observer import Observer, ObserverContext
from tauwatch.runtime.providers.transcript import Records
from tauwatch.runtime.terminal.pane import Pane

ALWAYS_PASTED = 32 * 1024


class Receipt(Enum):
    """What shows that a turn started for a message."""

    SAME_PROMPT = auto()  # the provider reports the prompt's text
    WORKING = auto()  # it reports working, after the submit
    NONE = auto()


class LaunchPlan(Struct, frozen=True, kw_only=True):
    """Everything that decides one launch's command line."""

    cwd: str
    args: tuple[str, ...]
    add_dirs: tuple[str, ...]
    model: str | None
    conversation_id: str | None
    is_first: bool
    resumes: bool  # it has run in this directory before, and no fresh start is wanted
    environment: Mapping[str, str]
    folder: Path  # private, and kept until the agent is deleted
    long_messages: Path  # a folder whose files the agent must be able to read without asking
    instructions: str
    skills: Path | None = None  # a private folder with one folder for each
    skill_descriptions: Mapping[str, str] = {}  # by those folders' names
    has_new_args: bool = False  # no turn has run with them, so a prompt among them is still to come
    has_moved: bool = False  # it is launched in another directory than `cwd`, where it last worked
    has_switched_model: bool = False  # a person chose `model` in the CLI, so it outranks one among `args`
    mode: str | None = None  # the permission mode that a person has switched to
    forks: str | None = None  # the id of a conversation to start a copy of
    is_confined: bool = False  # a run that may write only its roots and its CLI's state
    missing: list[str] = []  # its provider adds a sentence for each thing that it had to leave out


class Provider(ABC):
    """One kind of program: how it is launched, how a message is worded for it, and what observes it."""

    name: str
    receipt: Receipt
    observer: Callable[[ObserverContext], Observer]
    expects_evidence = True  # so silence at the start is booting, not unknown
    takes_program = False  # ARGS is the program itself
    is_personal = False  # what runs in it is typed by a person
    takes_tasks = True  # it reads a message as words, and would not run it as code
    is_assistant = False  # an agent CLI: it has conversations, reports their prompts, and reads files
    takes_skills = False  # for one launch
    asks_by_default = True  # for permission, if no argument says otherwise
    reads_late_results = False  # of a job or a tool call that is still open when its turn ends
    headless: type[Headless] | None = None  # how it does a run
    run_transcript = ""  # a pattern under `run_records`, with {id} for the id of the run's conversation
    holds_keys = False  # it would take keys that it reads together with a message for a part of it
    longest_paste: int | None = None  # bytes; a longer message goes as a file
    interrupt_keys: tuple[bytes, ...] = (b"\x03",)
    permission_modes: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # the arguments for each `task --mode`
    records: Records | None = None  # how to read the transcripts that its hooks name
    archive: type[Archive] | None = None  # how to read the conversations that it has stored
    definition: Definition | None = None  # for one that a file describes

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        """A value that is equal for agents that use the same credentials."""
        return None

    @property
    def takes_model(self) -> bool:
        """Whether a launch can be given a model and further directories."""
        return self.is_assistant and self.definition is None

    def can_fork(self, *, elsewhere: bool) -> bool:
        """Whether it can start from a copy of a conversation, perhaps in another directory."""
        return self.is_assistant

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return self.name

    def locate(self, args: tuple[str, ...], environment: Mapping[str, str], cwd: str) -> str:
        """The program's absolute path, found as the agent's own shell would find it."""
        program = self.program(args, environment)
        folders = environment.get("PATH", os.defpath).split(os.pathsep)
        search = os.pathsep.join(os.path.join(cwd, folder) for folder in folders)
        found = shutil.which(os.path.join(cwd, program) if os.sep in program else program, path=search)
        if found is None:
            hint = "Check the path." if os.sep in program else "Install it, or add it to your PATH."
            raise Failure("not_found", f"The program {program!r} was not found.", hint)
        return found

    async def release(self, program: str, environment: Mapping[str, str], cwd: str) -> "Provider":
        """The provider that builds the command line for this very program, where releases differ in that.

        An adopted agent has the provider of its name again, so the two must differ in nothing else.
        """
        return self

    @abstractmethod
    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        """What follows the program on its command line."""

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        """The arguments and the added variables for a run."""
        return await self.arguments(program, plan), self.variables(plan)

    def run_records(self, plan: LaunchPlan) -> Path:
        """Where the model calls of a run are recorded: the folder of its transcripts, or its database."""
        return plan.folder

    def calls_in_database(self, path: Path, conversation_id: str) -> list[Used]:
        """A conversation's model calls, with its subagents', for a CLI that has no transcripts. Blocks."""
        return []

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        """The folders and JSON files that its CLI writes for itself, which a confined run may too."""
        return []

    def after_run(self, folder: Path) -> None:  # noqa: B027
        """Tidy up after the run whose plan had this folder, which has no process left."""

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        """What this launch adds to the agent's environment."""
        return {}

    def prompt(self, text: str, as_command: bool) -> str:
        """What must be typed for `text` to arrive as it is meant."""
        return safe_text(text)

    def mention(self, path: Path) -> str | None:
        """The words that attach a file to a prompt. None if its observer must do that."""
        return f"[Attached: {path}]"

    def without_attachments(self, prompt: str, directory: str) -> str:
        """An agent's prompt, changed so that the program attaches no file for it."""
        return prompt

    def can_take(self, prompt: str, pane: Pane) -> bool:
        """Whether `prompt` would arrive whole. In line mode the kernel drops a long line's end."""
        longest = 4000 if os.uname().sysname == "Linux" else 1000
        return not pane.in_line_mode or all(len(line.encode()) <= longest for line in prompt.split("\n"))

    def is_same_prompt(self, typed: str, reported: str) -> bool:
        """Whether the prompt that the program reports is the one that was typed."""
        return typed == reported
