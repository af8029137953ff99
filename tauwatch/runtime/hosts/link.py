"""One ssh process, and the connections to the session there that it carries."""

import asyncio
import contextlib
import itertools
from collections.abc import Mapping
from typing import Any, Self

from tauwatch import __version__
from tauwatch.common.errors import Failure
from tauwatch.config import hosts
from tauwatch.protocol import framing

_LARGEST_FRAME = 256 * 1024 * 1024  # a screen with all its scrollback
_GREETS_WITHIN = 30
_STDERR_KEPT = 4096


class Channel:
    """One connection over a link. It yields the frames that come back, until either end closes it."""

    def __init__(self, link: "SshLink", number: int) -> None:
        self._link = link
        self._number = number
        self._reader = framing.FrameReader(_LARGEST_FRAME)
        self._frames: asyncio.Queue[tuple[bytes, bytes] | None] = asyncio.Queue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._link.channels.pop(self._number, None):
            self.send(b"")

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[bytes, bytes]:
        if frame := await self._frames.get():
            return frame
        raise StopAsyncIteration

    def send(self, data: bytes) -> None:
        self._link.write(framing.channel_frame(self._number, data))

    def received(self, data: bytes) -> None:
        for frame in self._reader.feed(data) if data else (None,):
            self._frames.put_nowait(frame)


class SshLink:
    """An ssh process to one host, which carries numbered channels."""

    def __init__(self, name: str, host: hosts.Host, ssh: asyncio.subprocess.Process) -> None:
        assert ssh.stdin and ssh.stdout and ssh.stderr
        self._name = name
        self._host = host
        self._ssh = ssh
        self._input = ssh.stdin
        self._output = ssh.stdout
        self._stderr_tail = asyncio.create_task(self._read_tail(ssh.stderr))
        self._numbers = itertools.count()
        self.channels: dict[int, Channel] = {}

    @classmethod
    async def start(cls, name: str, host: hosts.Host, environment: Mapping[str, str]) -> Self:
        pipe = asyncio.subprocess.PIPE
        try:
            ssh = await asyncio.create_subprocess_exec(
                *host.ssh_command("BatchMode=yes"),  # there is no terminal to ask a password on
                stdin=pipe, stdout=pipe, stderr=pipe, env=environment, limit=hosts.LONGEST_PREAMBLE,
            )  # fmt: skip
        except OSError as error:
            raise Failure("host_down", f"{name} is down: ssh cannot be run: {error.strerror}.") from None
        return cls(name, host, ssh)

    @staticmethod
    async def _read_tail(stream: asyncio.StreamReader) -> bytes:
        said = b""
        while data := await stream.read(_STDERR_KEPT):
            said = (said + data)[-_STDERR_KEPT:]
        return said

    def open(self, kind: bytes, **body: Any) -> Channel:
        number = next(self._numbers)
        body |= {"version": framing.VERSION, "release": __version__, "session": self._host.session}
        self.channels[number] = channel = Channel(self, number)
        self.write(framing.channel_frame(number, framing.json_frame(kind, body), opens=True))
        return channel

    def write(self, frame: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(frame)

    async def run(self) -> Failure:
        """Carry the channels until the connection ends, and return why it did."""
        reader = framing.FrameReader()
        try:
            with contextlib.suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError, TimeoutError):
                await asyncio.wait_for(self._output.readuntil(hosts.GREETING), _GREETS_WITHIN)
                while data := await self._output.read(65536):
                    for _, payload in reader.feed(data):
                        number, _, data = framing.from_channel(payload)
                        if channel := self.channels.get(number):
                            channel.received(data)
                    await asyncio.sleep(0)  # which empties the channels, so a flood is held back in ssh
            await asyncio.wait([self._stderr_tail, asyncio.ensure_future(self._ssh.wait())], timeout=1)
            said = self._stderr_tail.result() if self._stderr_tail.done() else b""
            return hosts.unreachable(self._name, self._ssh.returncode, said)
        except Failure as failure:
            return failure
        finally:
            self.close()

    def close(self) -> None:
        self._stderr_tail.cancel()
        self._input.close()
        with contextlib.suppress(ProcessLookupError):
            self._ssh.terminate()
        while self.channels:
            self.channels.popitem()[1].received(b"")
