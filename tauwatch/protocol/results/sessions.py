"""What the `session` commands return."""

from msgspec import Struct


class SessionView(Struct, frozen=True):
    session_id: str
    project_root: str
    pid: int
