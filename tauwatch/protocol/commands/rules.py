"""Commands on the rules that allow a command without asking.

They are no `inbox` commands, since a device that is paired for the Inbox may run all of those.
"""

from typing import Annotated

from tauwatch.protocol.commands.base import Command, Value, flag, positional
from tauwatch.protocol.results.rules import RuleView

GROUPS = {"rule": "Allow a command in a project without being asked."}


class RuleAdd(Command, frozen=True, tag="rule add"):
    """Allow a permission request, and exactly that command in its project from now on."""

    example = "i.c41d7e09a2"
    returns = RuleView

    id: Annotated[str, positional("ID", "the request's Inbox item", Value.ID)]


class RuleList(Command, frozen=True, tag="rule list"):
    """List the commands that are allowed without asking."""

    returns = list[RuleView]
    only_looks = True

    here: Annotated[bool, flag("leave out those on other hosts")] = False


class RuleRevoke(Command, frozen=True, tag="rule revoke"):
    """Remove a rule, so that its command is asked about again."""

    example = "rule.7d20c4e1b9"
    returns = RuleView

    id: Annotated[str, positional("ID", "a rule's id", Value.ID)]
