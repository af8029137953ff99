"""The hosts in hosts.toml, and what is known of their agents and items."""

from collections.abc import Iterator

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.config.hosts import FILE, read_hosts
from tauwatch.protocol.results.inbox import ItemStatus, ItemView
from tauwatch.runtime.agents.ssh_agent import SshAgent
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.hosts.mirror import Mirror
from tauwatch.runtime.hosts.peer import HostChanged, Peer
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services

_FAULT = "hosts"


class Hosts:
    """Keeps a `Peer` for each host, and finds agents and items among them."""

    def __init__(self, services: Services, inbox: Inbox, ssh_agent: SshAgent) -> None:
        self._services = services
        self._inbox = inbox
        self._ssh_agent = ssh_agent
        self._peers: dict[str, Peer] = {}
        self._mirrors: dict[str, Mirror] = {}

    def reload(self) -> Failure | None:
        """Read hosts.toml again. With a fault in it, the hosts from before stay, and that is returned."""
        try:
            wanted = read_hosts(str(self._services.settings.directory))
        except Failure as failure:
            self._inbox.note_file_fault(_FAULT, FILE, str(failure))
            return failure
        self._inbox.note_file_fault(_FAULT, FILE, None)
        if wanted != {peer.name: peer.host for peer in self}:
            for peer in self:
                if wanted.get(peer.name) != peer.host:
                    self._peers.pop(peer.name).remove()
            self._peers = {
                name: self._peers.get(name)
                or Peer(name, host, self._services, lambda: self._ssh_agent.variables)
                for name, host in wanted.items()
            }
            self._services.bus.publish(HostChanged())
        return None

    def __iter__(self) -> Iterator[Peer]:
        return iter(list(self._peers.values()))

    def find(self, name: str) -> Peer:
        if name not in self._peers:
            self.reload()  # it may have been added this moment
        if name not in self._peers:
            raise Failure("not_found", f"There is no host {name[:80]!r}.", "See `tauwatch host list`.")
        return self._peers[name]

    def _peer_of(self, reference: str) -> Peer | None:
        return self._peers.get(naming.split(reference)[1] or "")

    @property
    def agents(self) -> list[AgentSummary]:
        return [agent for peer in self for agent in peer.agents.values()]

    def agent(self, reference: str) -> AgentSummary | None:
        peer = self._peer_of(reference)
        name = reference.removeprefix("@")
        if peer is None:
            return None
        return peer.agents.get(name) or next(
            (each for each in peer.agents.values() if each.view.name == name), None
        )

    @property
    def items(self) -> list[Item]:
        return [item for peer in self for item in peer.items.values()]

    def current(self, item_id: str) -> Item | None:
        return peer.items.get(item_id) if (peer := self._peer_of(item_id)) else None

    def name_of(self, agent_id: str) -> str:
        return agent.view.name if (agent := self.agent(agent_id)) else agent_id

    def view(self, item: Item) -> ItemView:
        """The view of an item, whether it is a host's or from here."""
        host = naming.split(item.id)[1]
        return item.view(self.name_of(item.agent_id), host) if host else self._inbox.view(item)

    def assume_changed(self, item_id: str, status: ItemStatus, is_read: bool) -> None:
        """Show a change ahead of the news of it."""
        if (peer := self._peer_of(item_id)) and (item := peer.items.pop(item_id, None)):
            if status is ItemStatus.OPEN:
                peer.items[item_id] = replace(item, is_read=is_read)
            self._services.bus.publish(HostChanged())

    def mirror(self, agent_id: str) -> Mirror | None:
        self._mirrors = {key: each for key, each in self._mirrors.items() if each.is_wanted}
        if agent_id not in self._mirrors and (peer := self._peer_of(agent_id)):
            self._mirrors[agent_id] = Mirror(peer, naming.split(agent_id)[0], self._services)
        return self._mirrors.get(agent_id)
