"""What a new agent can be: the classes, and the providers that are installed."""

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import provider_names
from tauwatch.protocol.results.library import ClassView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.library.classes import class_views
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.runtime import Runtime


class ProviderOffer(Struct, frozen=True):
    name: str
    takes_program: bool


class CatalogView:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._runtime = runtime
        self._caller = caller

    def classes(self) -> list[ClassView]:
        return class_views(self._runtime.library.store)

    def providers(self) -> list[ProviderOffer]:
        """The providers whose program is on this client's PATH, the default one first."""
        offers = []
        config = self._runtime.services.settings.directory
        for name in provider_names(config):
            try:
                provider = find_provider(name, config)
                if not provider.takes_program:
                    provider.locate((), self._caller.environment, self._caller.cwd)
                offers.append(ProviderOffer(name, provider.takes_program))
            except Failure as failure:
                if failure.code != "not_found":  # choosing it shows what is wrong with its file
                    offers.append(ProviderOffer(name, False))
        return sorted(
            offers,
            key=lambda each: each.name != self._runtime.services.settings.current.agents.default_provider,
        )
