"""All that the UI may ask of the runtime, and the types that it gets back."""

from tauwatch.runtime.agents.load import Load, LoadMeter
from tauwatch.runtime.agents.summary import AgentSummary, plans_of
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.port.catalog import Catalog, Folder, FormChoices, ProviderOffer
from tauwatch.runtime.port.port import Port
from tauwatch.runtime.supervision.presence import Absence
from tauwatch.runtime.worktrees.landing_log import LandedWork

__all__ = [
    "Absence",
    "AgentSummary",
    "Caller",
    "Catalog",
    "Folder",
    "FormChoices",
    "Item",
    "LandedWork",
    "Load",
    "LoadMeter",
    "Port",
    "ProviderOffer",
    "plans_of",
]
