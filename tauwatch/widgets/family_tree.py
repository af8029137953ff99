"""Draws the tree of which agent spawned which."""

from collections import defaultdict

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client


def family_tree(client: Client) -> RenderableType:
    present = {agent.view.id for agent in client.agents}
    children: defaultdict[str | None, list[AgentSummary]] = defaultdict(list)
    for agent in client.agents:
        children[agent.parent_id if agent.parent_id in present else None].append(agent)
    root = Tree("", hide_root=True, guide_style="dim")
    branches: list[tuple[Tree, str | None]] = [(root, None)]
    for branch, parent_id in branches:
        for agent in children[parent_id]:
            signs = labels.symbols(agent, client.port.settings)
            label = Text.assemble(signs, (f" @{agent.view.name}  ", "bold"), labels.doing(agent))
            branches.append((branch.add(label), agent.view.id))
    return root if present else Text("No agents yet.")
