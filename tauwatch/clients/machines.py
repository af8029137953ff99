"""The `host` and `remote` commands. They need no session, and may block."""

import os

from tauwatch.clients import devices, hosts, sshd
from tauwatch.common.paths import from_directory
from tauwatch.config.hosts import read_hosts
from tauwatch.protocol.commands import machines as commands


def run_command(command: commands.MachineCommand, session_id: str, config: str, cwd: str) -> object:
    def located(path: str) -> str:
        return from_directory(cwd, os.path.expanduser(path))

    match command:
        case commands.HostAdd():
            return hosts.add(config, command)
        case commands.HostRemove(name):
            return hosts.remove(config, name)
        case commands.HostList():
            return [hosts.view(*entry) for entry in read_hosts(config).items()]
        case commands.RemotePair(name, key, role, is_confirmed, fingerprint):
            return devices.pair(name, located(key), role, session_id, is_confirmed, fingerprint)
        case commands.RemoteList():
            return devices.paired()
        case commands.RemoteRevoke(name):
            return devices.revoke(name)
        case commands.RemoteCheck(file):
            return sshd.check(file and located(file))
    raise AssertionError(command.words())
