"""The status bar: the session's name, the Inbox's count, and brief notices."""

from rich.text import Text
from textual.timer import Timer

from tauwatch.common.texts import one_line
from tauwatch.formatting import amounts
from tauwatch.runtime.port import plans_of
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import Line, spread

_NOTICE_SECONDS = 5


class StatusBar(Line):
    def __init__(self, client: Client) -> None:
        super().__init__(self._line)
        self._client = client
        self.broadcast: list[str] = []  # the agents that typing goes to
        self._notice = ""
        self._expiry: Timer | None = None

    def announce(self, notice: str, seconds: float | None = _NOTICE_SECONDS) -> None:
        """With no `seconds`, it stays until the next one."""
        if self._expiry:
            self._expiry.stop()
        self._notice = one_line(notice, 400)
        if notice and seconds:
            self._expiry = self.set_timer(seconds, lambda: self.announce(""))
        self.redraw()

    async def on_click(self) -> None:
        await self.run_action("app.command('inbox')")

    def _line(self, width: int) -> Text:
        client = self._client
        news = sum(client.port.inbox.news.values())
        left = Text.assemble((f" {client.port.session.session_id} ", "reverse bold"), " ")
        left += labels.outages(client.port.agents.hosts())
        left.append(f"Inbox {news}", "bold" if news else "dim")
        for words in amounts.workload(0, client.need_you):
            left.append(f" ({words})", "bold red")
        if len(self.broadcast) > 1:
            names = " ".join(
                f"@{agent.view.name}" for agent in client.agents if agent.view.id in self.broadcast
            )
            return Text.assemble(
                (f" BROADCAST to {names} ", labels.BROADCAST),
                f" {client.key_for('broadcast-all')} stops ",
                left,
            )
        if self._notice:
            return Text.assemble(left, (" · ", "dim"), self._notice)
        if client.watched.active:
            left.append(f" · @{client.watched.active}", "cyan")
        plans = plans_of(client.agents)
        facts = [
            *amounts.workload(client.working, 0),
            *(f"{account} {amounts.plan_share(window)}" for account, window in plans.items()),
            amounts.cost(
                client.port.history.usage,
                is_on_a_plan=any(each.view.plan and not each.view.host for each in client.agents),
            ),
        ]
        left.append("".join(f" · {each}" for each in facts if each), "dim")
        keys = (Text.assemble((each, "bold")) for each in client.key_for("help").split())
        hint = Text.assemble(Text.assemble((" then ", "dim")).join(keys), (" for keys ", "dim"))
        return spread(left, hint if left.cell_len + hint.cell_len < width else Text(), width)
