"""What a new agent can be, here or on a host: classes, providers, folders, and what was chosen last."""

import asyncio
import contextlib
import os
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
from tauwatch.runtime.hosts.queries import CatalogQuery, FolderQuery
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


class Catalog(Struct, frozen=True):
    """What one machine offers for a new agent."""

    providers: list[ProviderOffer]
    classes: list[ClassView]
    has_classes_in_use: bool  # the user has written or edited a class, or an agent has one
    directory: str  # to start from
    checkout: str | None  # the root of the Git checkout that holds it


class Folder(Struct, frozen=True):
    """What is known of a directory whose name is being typed."""

    checkout: str | None = None
    completions: list[str] = []  # the directories that its last part begins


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

    def here(self, directory: str) -> Catalog:
        store = self._runtime.library.store
        has_own = any(map(store.has_own, store.entries("classes")))
        is_in_use = has_own or any(agent.record.agent_class for agent in self._runtime.roster)
        checkout = self._checkout_around(directory)
        return Catalog(self.providers(), class_views(store), is_in_use, directory, checkout)

    async def of_host(self, host: str) -> Catalog:
        peer = self._runtime.hosts.find(host)
        await peer.try_again()
        return await peer.ask(CatalogQuery(), Catalog)

    async def folder(self, host: str | None, path: str) -> Folder:
        """`path` is written as the user would, for that host or for this machine."""
        if host:
            return await self._runtime.hosts.find(host).ask(FolderQuery(path), Folder)
        return await asyncio.to_thread(lambda: Folder(self._checkout_around(path), self._completions(path)))

    def _completions(self, path: str) -> list[str]:
        """Hidden directories are among them only if the last part starts with a dot."""
        parent, start = os.path.split(path)
        try:
            with os.scandir(self._caller.directory(parent or ".")) as entries:
                names = [entry.name for entry in entries if entry.name.startswith(start) and entry.is_dir()]
        except (Failure, OSError):
            return []
        return sorted(name for name in names if name.isprintable() and (start or not name.startswith(".")))

    def _checkout_around(self, directory: str) -> str | None:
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
