"""What the `team` commands return."""

from msgspec import Struct


class TeamView(Struct, frozen=True):
    name: str
    members: tuple[str, ...]


class Neighbours(Struct, frozen=True):
    agent: str
    neighbours: tuple[str, ...]
