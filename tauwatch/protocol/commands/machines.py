"""Commands on the hosts that this machine reaches, and the devices that may reach it."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec.structs import replace

from tauwatch.protocol.commands.base import Command, Place, flag, option, positional
from tauwatch.protocol.results.machines import DeviceView, HostView
from tauwatch.protocol.results.reports import CheckView

GROUPS = {"host": "Show other machines' agents here.", "remote": "Pair a phone or another device."}
_Role = Literal["full", "inbox", "reply"]
_SshdConfig = Annotated[str | None, option("FILE", "sshd's configuration, if not its usual one")]


class MachineCommand(Command, frozen=True):
    place: ClassVar[Place] = Place.CLIENT
    stores: ClassVar[bool] = False


class HostAdd(MachineCommand, frozen=True, tag="host add"):
    """Show another machine's agents and Inbox beside these."""

    example = "me@devbox --name dev"
    returns = HostView

    destination: Annotated[str, positional("DESTINATION", "anything that ssh knows, such as dev or me@dev")]
    name: Annotated[str | None, option("NAME", "as in agent@NAME; by default, from the destination")] = None
    remote_session: Annotated[str, option("ID", "the session there; main by default")] = "main"
    program: Annotated[str | None, option("PATH", "where tauwatch is there, if not on its PATH")] = None


class HostList(MachineCommand, frozen=True, tag="host list"):
    """List the hosts, and whether each is up."""

    returns = list[HostView]
    only_looks = True


class HostRemove(MachineCommand, frozen=True, tag="host remove"):
    """Forget a host. Its agents run on."""

    example = "dev"
    returns = HostView

    name: Annotated[str, positional("NAME", "the host's name")]


class RemotePair(MachineCommand, frozen=True, tag="remote pair"):
    """Let a device's ssh key reach tauwatch on this machine, and nothing else."""

    example = "phone --role inbox"
    returns = DeviceView
    asks_first = True

    name: Annotated[str, positional("NAME", "1 to 64 letters, digits, _ and -")]
    key: Annotated[str | None, option("FILE", "the device's public key; without it, a QR code is shown")] = (
        None
    )
    role: Annotated[
        Literal["full", "inbox", "reply"], option("ROLE", "everything, the Inbox, or that with typing")
    ] = "full"
    yes: Annotated[bool, flag("do not ask for confirmation")] = False
    fingerprint: Annotated[str | None, option("SHA256:…", "refuse any other key")] = None
    address: Annotated[str | None, option("HOST[:PORT]", "where the device finds this machine")] = None
    config: _SshdConfig = None

    def confirmed(self, shown: Any) -> "RemotePair":
        return replace(self, yes=True, fingerprint=shown["fingerprint"])


class RemoteList(MachineCommand, frozen=True, tag="remote list"):
    """List the paired devices."""

    returns = list[DeviceView]
    only_looks = True


class RemoteRevoke(MachineCommand, frozen=True, tag="remote revoke"):
    """Remove a device's key, and drop its connections."""

    example = "phone"
    returns = DeviceView

    name: Annotated[str, positional("NAME", "the device's name")]


class RemoteCheck(MachineCommand, frozen=True, tag="remote check"):
    """Check that sshd is set up for paired devices."""

    returns = list[CheckView]
    only_looks = True

    config: _SshdConfig = None
