"""What the `library`, `class` and `skill` commands return."""

from typing import Literal

from msgspec import Struct

Kind = Literal["classes", "prompts", "skills", "profiles", "automations"]


class EntryView(Struct, frozen=True):
    """One entry of the library: a class, prompt, skill, profile or blueprint."""

    entry: str  # KIND/NAME
    kind: Kind
    description: str
    starred: bool
    tags: tuple[str, ...]
    origin: Literal["shipped", "edited", "yours"]
    path: str  # where the user's file is, or would be
    fault: str | None


class EntryText(Struct, frozen=True):
    entry: str
    sha256: str
    text: str


class ClassView(Struct, frozen=True):
    """An agent class: a named provider, model and instructions to spawn agents with."""

    name: str
    description: str
    provider: str | None
    model: str | None
    instructions: str


class Deployment(Struct, frozen=True):
    """A skill, and the agents that are given it."""

    skill: str
    target: str  # all, class:NAME or @AGENT
    unsupported: tuple[str, ...] = ()  # the agents among them whose provider cannot take a skill


class Orphan(Struct, frozen=True):
    """A deployment, tags or a star whose entry or class is gone."""

    entry: str
    target: str | None  # None for tags and a star
    why: str
