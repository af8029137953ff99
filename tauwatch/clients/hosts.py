"""Adds hosts to hosts.toml, and removes them."""

import os
from collections.abc import Callable

import msgspec
import tomlkit

from tauwatch.common.errors import Failure
from tauwatch.common.files import editing, replace_file
from tauwatch.config import hosts
from tauwatch.config.hosts import Host
from tauwatch.protocol.commands.machines import HostAdd
from tauwatch.protocol.results.machines import HostView


def view(name: str, host: Host) -> HostView:
    return HostView(name, host.destination, host.session)


def _edit(config: str, change: Callable[[tomlkit.TOMLDocument], object]) -> None:
    document = tomlkit.parse(hosts.read_text(config))
    change(document)
    replace_file(os.path.join(config, hosts.FILE), tomlkit.dumps(document).encode())


def add(config: str, command: HostAdd) -> HostView:
    host = Host(command.destination, command.remote_session, command.program).checked()
    machine = host.destination.removeprefix("ssh://").rpartition("@")[2].partition(":")[0]
    name = hosts.check_host_name(machine if command.name is None else command.name)
    with editing(os.path.join(config, hosts.FILE)):
        if (known := hosts.read_hosts(config).get(name)) is None:
            _edit(config, lambda document: document.add(name, msgspec.to_builtins(host)))
        elif known != host:
            raise Failure(
                "name_in_use", f"There is already a host named {name!r}.", "Pick another with --name."
            )
    return view(name, host)


def remove(config: str, name: str) -> HostView:
    with editing(os.path.join(config, hosts.FILE)):
        if (host := hosts.read_hosts(config).get(name)) is None:
            raise Failure("not_found", f"There is no host {name[:80]!r}.", "See `tauwatch host list`.")
        _edit(config, lambda document: document.remove(name))
    return view(name, host)
