"""Commands on files. They would be a way out of an agent's sandbox, so they are for people."""

from typing import Annotated, Any, ClassVar

from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results.files import DraftView, FileEntry, FileView, Recovered, Saved

GROUPS = {"file": "Read and save files without overwriting an agent's changes."}

_Path = Annotated[str, positional("PATH", "from your directory; with --agent, from the agent's")]
_Text = Annotated[str, positional("TEXT", "the whole file", Value.TEXT)]
_Revision = Annotated[int, option("N", "the revision that the text started from")]
_Draft = Annotated[str, positional("DRAFT", "letters and digits that name it")]


class FileCommand(Command, frozen=True, kw_only=True):
    returns: ClassVar[Any] = FileView
    stores = False

    agent: Annotated[str | None, option("AGENT", "stay within its directories", Value.AGENT)] = None


class FileList(FileCommand, frozen=True, tag="file list"):
    """List folders' entries with their Git marks; with --agent alone, the agent's directories."""

    example = "src --agent api"
    returns = list[FileEntry]
    only_looks = True

    folders: Annotated[tuple[str, ...], positional("DIRS", "to look into")] = ()


class FileFind(FileCommand, frozen=True, tag="file find"):
    """Find files by a few letters of their paths."""

    example = "login --agent api"
    returns = list[FileEntry]
    only_looks = True

    query: Annotated[str, positional("LETTERS", "in their order")]


class FileOpen(FileCommand, frozen=True, tag="file open"):
    """Give a file's revision and text, or its metadata and why it has no text."""

    example = "README.md"
    only_looks = True

    path: _Path


class FileRead(FileCommand, frozen=True, tag="file read"):
    """Read an open file, or one of an agent's, and fail if it has no text."""

    example = "README.md"
    only_looks = True

    path: _Path


class FileSave(FileCommand, frozen=True, tag="file save"):
    """Replace a file's text, unless it has changed since a revision."""

    example = "README.md --file new.md --revision 1"
    returns = Saved

    path: _Path
    text: _Text
    revision: _Revision


class FileSaveAs(FileCommand, frozen=True, tag="file save-as"):
    """Write text to a new file, with an open file's mode, line ends and BOM."""

    example = "README.md notes.md --file new.md"
    returns = Saved

    path: _Path
    new: Annotated[str, positional("NEW", "which must not exist")]
    text: _Text


class FileDelete(FileCommand, frozen=True, tag="file delete"):
    """Delete a file, a link or a folder for good."""

    example = "notes.md --agent api"
    returns = FileEntry
    asks_first = True

    path: _Path
    yes: Annotated[bool, flag("do not ask for confirmation")] = False


class FileDraftKeep(FileCommand, frozen=True, tag="file draft keep"):
    """Checkpoint unsaved text, with the revision that it started from."""

    example = "mine README.md --file new.md --revision 1"
    returns = DraftView

    draft: _Draft
    path: _Path
    text: _Text
    revision: _Revision


class FileDraftList(FileCommand, frozen=True, tag="file draft list"):
    """List unsaved texts, the newest first."""

    returns = list[DraftView]
    only_looks = True

    path: Annotated[str | None, positional("PATH", "only this file's")] = None


class FileDraftRestore(FileCommand, frozen=True, tag="file draft restore"):
    """Print an unsaved text. The file is not written."""

    example = "mine --merge"
    returns = Recovered
    only_looks = True

    draft: _Draft
    merge: Annotated[bool, flag("merged three ways with the file, with conflict markers")] = False


class FileDraftDiscard(FileCommand, frozen=True, tag="file draft discard"):
    """Forget an unsaved text."""

    example = "mine"
    returns = None

    draft: _Draft
