"""Works out all that a permission request must have in common with a rule."""

import os
from pathlib import Path

from msgspec import Struct

from tauwatch.common.texts import safe_text
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.providers.evidence import PermissionAsked, ShellTerms


class RuleScope(Struct, frozen=True):
    """One exact command, in one directory of a project's checkouts, on the same terms.

    Stored in the journal: a new field needs a default.
    """

    command: str
    project: str
    directory: str  # relative to the root of a checkout
    terms: ShellTerms


def project_of(workspace: Workspace) -> str:
    return os.path.realpath(workspace.project_root)


def scope_of(request: PermissionAsked, workspace: Workspace) -> RuleScope | None:
    """The scope of a request by an agent in that workspace. None if it can have no rule."""
    command = request.command
    if not (command and request.terms and request.directory and os.path.isabs(request.directory)):
        return None
    if safe_text(command) != command:  # a person would not see what they allow
        return None
    try:
        # With links followed, or one in the checkout could lead anywhere.
        real = Path(request.directory).resolve(strict=True)
        directory = real.relative_to(os.path.realpath(workspace.root))
    except (OSError, RuntimeError, ValueError):
        return None
    return RuleScope(command, project_of(workspace), str(directory), request.terms)
