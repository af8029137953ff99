"""All that the UI may ask of the runtime, and the types that it gets back."""

from tauwatch.runtime.agents.load import Load, LoadMeter
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.port.catalog import FormChoices, ProviderOffer
from tauwatch.runtime.port.port import Port

__all__ = ["AgentSummary", "Caller", "FormChoices", "Item", "Load", "LoadMeter", "Port", "ProviderOffer"]
