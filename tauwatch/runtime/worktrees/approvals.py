"""Asks the user before a project's check or teardown command first runs.

An answer holds for that project and that exact `.tauwatch.toml`, in every session.
"""

from pathlib import Path
from typing import Literal

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.worktrees.project import FILE, Project

Kind = Literal["check", "teardown"]
_SOURCE = "project"
_ALLOW = "allow"
_SKIP = "skip"
_WORDS = {
    "check": (
        "before each landing. Nothing lands until you allow it",
        "It runs agents' code as you, outside their sandboxes.",
        "refuse",
    ),
    "teardown": ("before a worktree is removed", "It runs as you, outside any agent's sandbox.", _SKIP),
}


class Unapproved(Failure):
    """A command that waits for the user's answer to `item`."""

    def __init__(self, kind: Kind, item: Item) -> None:
        message = f"The project's {kind} command has not been approved."
        super().__init__("unapproved", message, "Answer its item in the Inbox, and try again.")
        self.item = item


def is_refusal(item: Item) -> bool:
    """Whether the user has turned down a command that cannot be skipped."""
    return item.is_answered and item.choice != _ALLOW and _SKIP not in item.choices


def approval_file(name: str) -> Path:
    """The file that is there once the user has given that answer."""
    return Path(paths.state_directory(), "approved", name)


def remember(name: str) -> None:
    approval_file(name).parent.mkdir(0o700, exist_ok=True)
    approval_file(name).touch()


class Approvals:
    """Keeps one Inbox item for each command of a project that awaits an answer."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        inbox.on_closed(self._item_closed, source=_SOURCE)

    def ask(self, project: Project, kind: Kind) -> Item | None:
        """Post the question, unless there is no such command or it is answered. Returns the open item."""
        command = project.check if kind == "check" else project.needs.teardown.strip()
        name = f"{project.digest}.{kind}"
        if not command or any(approval_file(f"{name}.{each}").exists() for each in (_ALLOW, _SKIP)):
            return None
        subject = f"{kind} {digest(project.root)}"
        if (item := self._inbox.get("", subject)) and item.evidence_id == name:
            return item
        when, risk, no = _WORDS[kind]
        title = f"Allow the {kind} command of {printable(project.root.name)}?"
        body = (
            f"{printable(str(project.root / FILE))} asks for it {when}. "
            "You are asked again when that file changes."
        )
        return self._inbox.post(
            "",
            subject,
            ItemKind.APPROVAL,
            title,
            body,
            _SOURCE,
            name,
            choices=(_ALLOW, no),
            action=command,
            risk=risk,
        )

    def command(self, project: Project, kind: Kind) -> str:
        """The command to run, which is empty if there is none. Raises `Unapproved`."""
        if item := self.ask(project, kind):
            raise Unapproved(kind, item)
        if not approval_file(f"{project.digest}.{kind}.{_ALLOW}").exists():
            return ""
        return project.check if kind == "check" else project.needs.teardown.strip()

    def _item_closed(self, item: Item) -> None:
        if item.choice == _ALLOW:
            remember(f"{item.evidence_id}.{_ALLOW}")
        elif item.is_answered and _SKIP in item.choices:
            remember(f"{item.evidence_id}.{_SKIP}")
