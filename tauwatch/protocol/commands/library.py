"""Commands on classes, prompts, skills and profiles."""

from typing import Annotated, Any, ClassVar

from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results.library import ClassView, Deployment, EntryText, EntryView, Kind, Orphan

GROUPS = {
    "library": "Keep prompts, skills and profiles.",
    "skill": "Give skills to agents.",
    "class": "Keep roles for agents.",
}

_Entry = Annotated[str, positional("ENTRY", "such as prompts/review/strict or classes/coder")]
_Class = Annotated[str, positional("CLASS", "its name")]
_Skill = Annotated[str, positional("SKILL", "its path under skills/")]
_Target = Annotated[str, positional("TARGET", "all, class:NAME or an agent")]
_Yes = Annotated[bool, flag("do not ask for confirmation")]


class LibraryCommand(Command, frozen=True):
    returns: ClassVar[Any] = EntryView
    starts_session = True
    stores = False


class LibraryList(LibraryCommand, frozen=True, tag="library list"):
    """List classes, prompts, skills, profiles and blueprints, with any fault."""

    example = "prompts --starred"
    returns = list[EntryView]
    only_looks = True

    kind: Annotated[Kind | None, positional("KIND", "only these")] = None
    tag: Annotated[str | None, option("TAG", "only those that have it")] = None
    starred: Annotated[bool, flag("only those with a star")] = False


class LibraryRead(LibraryCommand, frozen=True, tag="library read"):
    """Print an entry's file."""

    example = "prompts/review"
    returns = EntryText
    only_looks = True

    entry: _Entry
    default: Annotated[bool, flag("as it is shipped")] = False


class LibrarySave(LibraryCommand, frozen=True, tag="library save"):
    """Write an entry's file, if the text is valid."""

    example = "prompts/review --file review.md"

    entry: _Entry
    text: Annotated[str, positional("TEXT", "the whole file", Value.TEXT)]
    new: Annotated[bool, flag("refuse if it exists")] = False
    sha256: Annotated[str | None, option("HASH", "refuse if it has changed since it had this")] = None


class LibraryRename(LibraryCommand, frozen=True, tag="library rename"):
    """Rename or move an entry, with its tags, star and deployments."""

    example = "prompts/review prompts/daily/review"

    entry: _Entry
    new: Annotated[str, positional("NEW", "of the same kind")]


class LibraryDelete(LibraryCommand, frozen=True, tag="library delete"):
    """Delete an entry. Of a shipped one, only your changes."""

    example = "prompts/review"
    asks_first = True

    entry: _Entry
    yes: _Yes = False


class LibraryTag(LibraryCommand, frozen=True, tag="library tag"):
    """Replace an entry's tags."""

    example = "prompts/review daily strict"

    entry: _Entry
    tags: Annotated[tuple[str, ...], positional("TAGS", "none clears them")] = ()


class LibraryStar(LibraryCommand, frozen=True, tag="library star"):
    """Star an entry, which lists it first."""

    example = "prompts/review"

    entry: _Entry
    off: Annotated[bool, flag("take the star away")] = False


class LibraryOrphans(LibraryCommand, frozen=True, tag="library orphans"):
    """List deployments, tags and stars whose entry or class is gone."""

    example = "--remove"
    returns = list[Orphan]

    remove: Annotated[bool, flag("and remove them")] = False


class SkillDeploy(LibraryCommand, frozen=True, tag="skill deploy"):
    """Give agents a skill from their next launch on."""

    example = "pdf class:coder"
    returns = Deployment

    skill: _Skill
    target: _Target


class SkillWithdraw(LibraryCommand, frozen=True, tag="skill withdraw"):
    """Take back a deployment."""

    example = "pdf class:coder"
    returns = Deployment

    skill: _Skill
    target: _Target


class SkillDeployments(LibraryCommand, frozen=True, tag="skill deployments"):
    """List where skills are deployed."""

    example = "--target api"
    returns = list[Deployment]
    only_looks = True

    skill: Annotated[str | None, positional("SKILL", "only this one's")] = None
    target: Annotated[str | None, option("TARGET", "only what reaches all, class:NAME or an agent")] = None


class ClassList(LibraryCommand, frozen=True, tag="class list"):
    """List the classes that an agent can be given."""

    returns = list[ClassView]
    only_looks = True
    for_agents = True


class ClassShow(LibraryCommand, frozen=True, tag="class show"):
    """Show a class."""

    example = "reviewer"
    returns = ClassView
    only_looks = True
    for_agents = True

    name: _Class
    default: Annotated[bool, flag("as it is shipped")] = False


class _ClassChange(LibraryCommand, frozen=True):
    returns = ClassView

    name: _Class
    description: Annotated[str | None, option("WORDS", "one line")] = None
    provider: Annotated[str | None, option("P", "its agents' default; empty unsets", Value.PROVIDER)] = None
    model: Annotated[str | None, option("M", "their default with that provider; empty unsets")] = None
    instructions: Annotated[str | None, option("TEXT", "what its agents are told", Value.TEXT)] = None


class ClassCreate(_ClassChange, frozen=True, tag="class create"):
    """Make a class."""

    example = 'dba --provider codex --instructions "Check migrations for locks"'


class ClassEdit(_ClassChange, frozen=True, tag="class edit"):
    """Change a class. Its agents get that at their next launch."""

    example = 'dba --description "Reviews migrations"'


class ClassDelete(LibraryCommand, frozen=True, tag="class delete"):
    """Delete a class of your own that no agent has."""

    example = "dba"

    name: _Class


class ClassReset(LibraryCommand, frozen=True, tag="class reset"):
    """Put a shipped class back as it came."""

    example = "reviewer"
    returns = list[ClassView]

    name: Annotated[str | None, positional("CLASS", "its name")] = None
    all: Annotated[bool, flag("every shipped one; your own stay")] = False
