"""What the screens of one session ask of another host, beyond its commands."""

from msgspec import Struct


class CatalogQuery(Struct, frozen=True, tag="catalog"):
    """Asks what a new agent can be there."""


class FolderQuery(Struct, frozen=True, tag="folder"):
    """Asks about a directory whose name is being typed."""

    path: str


class WatchQuery(Struct, frozen=True, tag="watch"):
    """Asks to be told of changes to an agent's directories, or with a `path`, of one file's revisions."""

    agent: str
    path: str | None = None


Query = CatalogQuery | FolderQuery | WatchQuery
