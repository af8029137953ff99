"""The status bar: the session's name, the Inbox's count, and brief notices."""

from rich.text import Text
from textual.timer import Timer

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import InputState
from tauwatch.widgets import amounts, labels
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

    def announce(self, notice: str, *, lasting: bool = False) -> None:
        if self._expiry:
            self._expiry.stop()
        self._notice = one_line(notice, 400)
        if notice and not lasting:
            self._expiry = self.set_timer(_NOTICE_SECONDS, lambda: self.announce(""))
        self.redraw()

    async def on_click(self) -> None:
        await self.run_action("app.command('inbox')")

    def _line(self, width: int) -> Text:
        client = self._client
        news = sum(client.port.inbox.news.values())
        urgent = sum(count for kind, count in client.port.inbox.news.items() if kind.blocks)
        busy = sum(agent.view.input.state is InputState.BUSY for agent in client.agents)
        left = Text.assemble((f" {client.port.session.session_id} ", "reverse bold"), " ")
        left += labels.outages(client.port.agents.hosts())
        left.append(f"Inbox {news}", "bold" if news else "dim")
        if urgent:
            left.append(f" ({urgent} need{'s' * (urgent == 1)} you)", "bold red")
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
        if busy:
            left.append(f" · {busy} working", "dim")
        accounts = {(each.view.host, each.account): each.view for each in client.agents if each.view.plan}
        for (host, account), view in accounts.items():
            left.append(f" · {account}{f' on {host}' if host else ''} {amounts.plan_share(view)}", "dim")
        if cost := amounts.cost(
            client.port.history.usage, is_on_a_plan=any(host is None for host, _ in accounts)
        ):
            left.append(f" · {cost}", "dim")
        keys = (Text.assemble((each, "bold")) for each in client.key_for("help").split())
        hint = Text.assemble(Text.assemble((" then ", "dim")).join(keys), (" for keys ", "dim"))
        return spread(left, hint if left.cell_len + hint.cell_len < width else Text(), width)
