"""The list from which the composer's *To* is picked."""

from typing import NamedTuple

from rich.text import Text

from tauwatch.common import fuzzy
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.row_list import RowList


class Addressee(NamedTuple):
    """An agent or a group, by the word that `send` takes."""

    word: str
    about: Text


def _draw(entry: Addressee, width: int) -> Text:
    return Text.assemble((f"{entry.word:<14} ", "bold"), entry.about)


def _translated(written: str, table: dict[str, str]) -> str:
    return ",".join(table.get(word.strip().removeprefix("@"), word) for word in written.split(","))


def as_ids(client: Client, written: str) -> str:
    """With ids for names, so that it means the same agents whatever they are called later."""
    return _translated(written, {each.view.name: each.view.id for each in client.agents})


def as_names(client: Client, stored: str) -> str:
    return _translated(stored, {each.view.id: each.view.name for each in client.agents})


class AddresseeList(RowList[Addressee]):
    def __init__(self, client: Client) -> None:
        super().__init__(_draw, lambda entry: entry.word, focusable=False)
        self._client = client
        self.has_moved = False  # by a key, since the last letter

    def _all(self) -> list[Addressee]:
        agents = self._client.agents
        classes = dict.fromkeys(each.view.agent_class for each in agents if each.view.agent_class)
        groups = [
            *(f"team:{name}" for name in self._client.port.groups.team_names()),
            *(f"class:{name}" for name in classes),
            *["all"] * (len(agents) > 1 and all(each.view.name != "all" for each in agents)),
        ]
        return [
            *(Addressee(each.view.name, labels.doing(each)) for each in agents),
            *(Addressee(word, Text("a group, without its shells", "dim")) for word in groups),
        ]

    def offer(self, written: str, *, is_typed: bool) -> None:
        """Show those that match the last of the names written, or all until one is typed."""
        *earlier, last = (word.strip().removeprefix("@") for word in written.split(","))
        entries = [each for each in self._all() if each.word not in earlier]
        if is_typed and last:
            scores = {each.word: fuzzy.score(last.lower(), each.word.lower()) for each in entries}
            matching = (each for each in entries if scores[each.word])
            entries = sorted(matching, key=lambda each: (each.word != last, -scores[each.word]))
        at = entries[0].word if is_typed and entries else last
        self.has_moved = False
        self.show(entries, at=at, empty="No agent matches.")

    def completed(self, written: str) -> str:
        """What is written, with the chosen one in place of its last name."""
        earlier, comma, _ = written.rpartition(",")
        return earlier + comma + self.current.word if self.current else written
