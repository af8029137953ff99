"""The Rules screen: the commands that are allowed without asking, above the chosen one in full."""

import os
import textwrap
from collections.abc import Mapping

from rich.cells import chop_cells
from rich.text import Text

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, one_line
from tauwatch.protocol.commands.rules import RuleList, RuleRevoke
from tauwatch.protocol.results.rules import RuleView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import Browser, BrowserRow
from tauwatch.widgets import labels
from tauwatch.widgets.rule_text import exact, terms_in_words
from tauwatch.widgets.sections import Section


def _row(rule: RuleView) -> BrowserRow:
    place = os.path.normpath(os.path.join(os.path.basename(rule.project), rule.directory))
    facts = (
        "no sandbox" if rule.leaves_sandbox else "",
        f"{rule.host}:{place}" if rule.host else place,
        counted(rule.uses, "use") if rule.uses else "",
    )
    label = rule.shell_command.replace("\n", " ⏎ ")
    return BrowserRow(rule.id, label, rule, note=" · ".join(filter(None, facts)))


class RulesScreen(Browser):
    empty = "No rules. A in the Inbox makes one."
    share = 2.0

    def heading(self, width: int) -> Text:
        outages = labels.outages(self.client.port.agents.hosts())
        return Text.assemble((" Rules ", "reverse bold"), " ", outages, ("allowed without asking", "dim"))

    async def listed(self) -> list[BrowserRow]:
        rules: list[RuleView] = await self.fetch(RuleList())
        rules.sort(key=lambda rule: (rule.host or "", rule.project, rule.shell_command))
        return [_row(rule) for rule in rules]

    async def detail(self, row: BrowserRow) -> list[Section]:
        rule: RuleView = row.value
        width = max(self.app.size.width - 3, 10)
        command = exact(rule.shell_command).expandtabs().split("\n")
        project = f"{rule.host}:{rule.project}" if rule.host else self.client.short_path(rule.project)
        directory = "the root" if rule.directory == "." else f"{rule.directory}/"
        facts = [f"In {directory} of {project} and its worktrees."]
        if terms := terms_in_words(rule.leaves_sandbox, rule.options):
            facts.append(f"It runs {terms}.")
        history = [f"Made {labels.local_time(rule.created_at)}."]
        if rule.last_used_at:
            history.append(f"Used {counted(rule.uses, 'time')}, last {labels.local_time(rule.last_used_at)}.")
        return [
            Section([part for line in command for part in chop_cells(line, width) or [""]], "bold"),
            Section(["", *(line for fact in facts for line in textwrap.wrap(exact(fact), width))]),
            Section([line for fact in history for line in textwrap.wrap(fact, width)], "dim"),
        ]

    def failed(self, failure: Failure) -> None:
        self.say(f"{failure.message} Ctrl-r refreshes.")

    async def _revoke(self) -> None:
        rule: RuleView = self.chosen()
        await self.confirm(
            f"Revoke the rule for {one_line(rule.shell_command, 60)}? You will be asked again."
        )
        await self.execute(RuleRevoke(rule.id))
        await self.reload()

    def key_actions(self) -> Mapping[str, KeyAction]:
        revoke = {"x": KeyAction("revoke", self._revoke)} if self.rows.current else {}
        return {**revoke, **self.common_actions()}
