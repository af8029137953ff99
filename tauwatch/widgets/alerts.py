"""Sends alerts to a client's terminal as escape sequences, which is what lets them cross ssh."""

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client


class TerminalAlerts:
    """Rings, notifies and sets the window title of one client's terminal."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def is_looking_at(self, agent_id: str) -> bool:
        return self._client.has_focus and agent_id in self._client.in_sight

    def alert(self, item: ItemView) -> None:
        port = self._client.port
        settings = port.settings.alerts
        who = f"@{item.agent} " if item.agent else ""
        words = one_line(f"{who}{labels.KINDS[item.kind][1]}: {item.title}").replace(";", ",")
        notification = {
            "osc9": f"\x1b]9;tauwatch {words}\a",
            "osc777": f"\x1b]777;notify;tauwatch;{words}\a",
            "off": "",
        }[settings.notification]
        if notification and "TMUX" in port.caller.environment:
            notification = f"\x1bPtmux;\x1b{notification}\x1b\\"
        self._client.outer.send(notification + "\a" * settings.bell)

    def show_count(self) -> None:
        port = self._client.port
        count = sum(
            number for kind, number in port.inbox.news.items() if port.settings.inbox.of(kind) == "alert"
        )
        title = f"({count}) " * bool(count) + f"tauwatch {port.session.session_id}"
        if port.settings.alerts.title:
            self._client.outer.set_title(title)
