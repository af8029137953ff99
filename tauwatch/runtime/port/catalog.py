"""What a new agent can be: the classes, the providers that are installed, and what was chosen last."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.config.provider_files import provider_names
from tauwatch.protocol.results.library import ClassView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.library.classes import class_views
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.runtime import Runtime


class ProviderOffer(Struct, frozen=True):
    name: str
    takes_program: bool = False
    takes_tasks: bool = True
    takes_model: bool = False
    modes: Mapping[str, tuple[str, ...]] = {}  # the arguments for each permission mode

    @property
    def is_a_cli(self) -> bool:
        """Whether a prompt is all that it needs for a task."""
        return self.takes_tasks and not self.takes_program


class FormChoices(Struct, frozen=True):
    """What the new-agent form was last started with in one project.

    Stored: a new field needs a default.
    """

    provider: str = ""
    rival: str = ""
    model: str = ""
    mode: str = ""
    then: str = ""
    base: str = ""
    worktree: str = ""
    agent_class: str = ""


def _choices_file(project: str) -> Path:
    return Path(paths.state_directory(), "choices", f"{digest(project)}.json")


class CatalogView:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._runtime = runtime
        self._caller = caller

    def classes(self) -> list[ClassView]:
        return class_views(self._runtime.library.store)

    def has_classes_in_use(self) -> bool:
        """Whether the user has written or edited a class, or an agent has one."""
        store = self._runtime.library.store
        has_own = any(map(store.has_own, store.entries("classes")))
        return has_own or any(agent.record.agent_class for agent in self._runtime.roster)

    def checkout_around(self, directory: str) -> str | None:
        """The root of the Git checkout that holds a directory, which is named as the user would."""
        try:
            return paths.checkout_around(self._caller.directory(directory))
        except Failure:
            return None

    def last_choices(self, project: str) -> FormChoices:
        try:
            return msgspec.json.decode(_choices_file(project).read_bytes(), type=FormChoices)
        except (OSError, msgspec.DecodeError):
            return FormChoices()

    def remember_choices(self, project: str, choices: FormChoices) -> None:
        with contextlib.suppress(OSError):  # the agent has started, which matters more
            _choices_file(project).parent.mkdir(0o700, exist_ok=True)
            replace_file(str(_choices_file(project)), msgspec.json.encode(choices))

    def providers(self) -> list[ProviderOffer]:
        """The providers whose program is on this client's PATH, the default one first."""
        offers = []
        config = self._runtime.services.settings.directory
        for name in provider_names(config):
            try:
                provider = find_provider(name, config)
                if not provider.takes_program:
                    provider.locate((), self._caller.environment, self._caller.cwd)
                offers.append(
                    ProviderOffer(
                        name,
                        provider.takes_program,
                        provider.takes_tasks,
                        provider.takes_model,
                        provider.permission_modes,
                    )
                )
            except Failure as failure:
                if failure.code != "not_found":  # choosing it shows what is wrong with its file
                    offers.append(ProviderOffer(name))
        return sorted(
            offers,
            key=lambda each: each.name != self._runtime.services.settings.current.agents.default_provider,
        )
