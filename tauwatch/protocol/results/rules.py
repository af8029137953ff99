"""What the `rule` commands return."""

from msgspec import Struct


class RuleView(Struct, frozen=True):
    """A command that is allowed in a project without asking."""

    id: str
    shell_command: str
    project: str
    directory: str  # relative to the root of a checkout
    leaves_sandbox: bool
    options: tuple[str, ...]  # whatever else changes how it runs, in words
    created_at: str
    uses: int
    last_used_at: str | None
    host: str | None = None
