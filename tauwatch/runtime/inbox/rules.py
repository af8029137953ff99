"""Keeps the rules: the commands that a person has allowed in a project for good."""

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.results.rules import RuleView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.inbox.rule_scope import RuleScope, project_of, scope_of
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import PermissionAsked
from tauwatch.runtime.services import Services


class Rule(Struct, frozen=True):
    """A standing permission for the requests of one scope.

    Stored in the journal: a new field needs a default.
    """

    id: str
    scope: RuleScope
    created_at: float
    uses: int = 0
    last_used_at: float | None = None

    @property
    def view(self) -> RuleView:
        scope = self.scope
        return RuleView(
            id=self.id,
            shell_command=scope.command,
            project=printable(scope.project),
            directory=printable(scope.directory),
            leaves_sandbox=scope.terms.leaves_sandbox,
            options=scope.terms.options,
            created_at=iso_time(self.created_at),
            uses=self.uses,
            last_used_at=None if self.last_used_at is None else iso_time(self.last_used_at),
        )


class RuleAdded(Struct, frozen=True):
    rule: Rule


class Rules:
    """The rules in force. They are kept only in the journal, which no command of an agent's can write."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._by_scope: dict[RuleScope, Rule] = {}

    async def load(self) -> None:
        stored = await self._services.journal.load("rules", Rule, only_open=True)
        self._by_scope = {rule.scope: rule for rule in stored}

    def in_force(self) -> list[Rule]:
        """Oldest first."""
        return list(self._by_scope.values())

    def may_apply_to(self, agent: Agent) -> bool:
        """Whether the agent is an agent CLI in a project that has rules."""
        if not (self._by_scope and agent.provider.headless):
            return False
        project = project_of(agent.workspace)
        return any(scope.project == project for scope in self._by_scope)

    def matching(self, agent: Agent, request: PermissionAsked) -> Rule | None:
        """The rule that allows a request. None does while its use could not be recorded."""
        if not self._by_scope or self._services.journal.fault:
            return None
        scope = scope_of(request, agent.workspace)
        return self._by_scope.get(scope) if scope else None

    def add(self, scope: RuleScope, item_id: str) -> Rule:
        """Make a rule from the request in that Inbox item, unless there is one."""
        if known := self._by_scope.get(scope):
            return known
        rule = Rule(new_id("rule"), scope, self._services.now())
        self._by_scope[scope] = rule
        self._record("", "rule_added", rule, item_id=item_id)
        self._services.bus.publish(RuleAdded(rule))
        return rule

    def revoke(self, rule_id: str) -> Rule:
        rule = next((each for each in self._by_scope.values() if each.id == rule_id), None)
        if rule is None:
            raise Failure("not_found", f"There is no rule {rule_id[:80]!r}.", "See `tauwatch rule list`.")
        del self._by_scope[rule.scope]
        self._record("", "rule_revoked", rule)
        return rule

    def note_use(self, rule: Rule, agent: Agent, request: PermissionAsked) -> None:
        used = replace(rule, uses=rule.uses + 1, last_used_at=self._services.now())
        self._by_scope[rule.scope] = used
        self._record(agent.id, "rule_used", used, directory=request.directory)

    def _record(self, agent_id: str, event: str, rule: Rule, **facts: object) -> None:
        row = TableRow("rules", rule.id, "", rule.scope in self._by_scope, rule)
        payload = {"rule_id": rule.id, "scope": rule.scope, **facts}
        self._services.journal.record(agent_id, event, payload, row)
