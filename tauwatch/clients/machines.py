"""The `host` and `remote` commands. They need no session, and may block."""

import os

from tauwatch.clients import devices, hosts, offers, sshd
from tauwatch.clients.public_keys import read_key
from tauwatch.common.errors import Failure
from tauwatch.common.paths import from_directory
from tauwatch.config.hosts import read_hosts
from tauwatch.protocol.commands import machines as commands


def run_command(command: commands.MachineCommand, session_id: str, config: str, cwd: str) -> object:
    def located(path: str) -> str:
        return from_directory(cwd, os.path.expanduser(path))

    if command.words().startswith("remote "):
        offers.sweep()
    match command:
        case commands.HostAdd():
            return hosts.add(config, command)
        case commands.HostRemove(name):
            return hosts.remove(config, name)
        case commands.HostList():
            return [hosts.view(*entry) for entry in read_hosts(config).items()]
        case commands.RemotePair(name, str(key), role, is_confirmed, fingerprint, None, None):
            device = devices.draft(name, read_key(located(key)), role, session_id, fingerprint)
            return devices.pair(device, is_confirmed)
        case commands.RemotePair(key=None):
            hint = "Run `tauwatch remote pair` in a shell on that machine, or give --key."
            raise Failure("bad_usage", "An offer needs a terminal of its own.", hint)
        case commands.RemotePair():
            raise Failure("bad_usage", "--address and --config are for an offer.", "Leave out --key.")
        case commands.RemoteList():
            return devices.paired()
        case commands.RemoteRevoke(name):
            return devices.revoke(name)
        case commands.RemoteCheck(file):
            return sshd.check(file and located(file))
    raise AssertionError(command.words())
