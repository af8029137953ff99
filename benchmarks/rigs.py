"""tmux and tauwatch behind one interface, each with a throwaway home and panes of 120x40."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from io import FileIO
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import psutil

from benchmarks.client import PATIENCE, Client
from tauwatch.common import paths, sockets
from tauwatch.protocol import framing
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.parsing import parse

TAUWATCH = str(Path(sys.executable).with_name("tauwatch"))
GREETING = b"visible"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("a pane did not get there")
        time.sleep(0.005)


class Rig(ABC):
    """The first pane is the visible one, and echoes. The others only hold a tty, for a load to write to."""

    outer_size: ClassVar[tuple[int, int]]  # leaves 120x40 for the pane
    status_line: ClassVar[bytes]  # a text in it

    def __init__(self, home: Path) -> None:
        self.home = home
        self.directory_of_panes = home
        self.environment = {
            "HOME": str(home),
            "TAUWATCH_HOME": str(home),
            "PATH": os.defpath,
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self.ttys: dict[str, str] = {}
        self._clients: list[Client] = []
        self._servers: list[psutil.Process] = []

    @classmethod
    @contextlib.contextmanager
    def running(cls, hidden: int = 0) -> Iterator[Self]:
        with tempfile.TemporaryDirectory() as home:
            rig = cls(Path(home))
            try:
                rig._start()
                rig._add("shown", f"printf {GREETING.decode()}; exec cat")
                for number in range(hidden):
                    rig._add(f"hidden{number}", "exec cat >/dev/null")
                rig._servers = rig._find_servers()
                yield rig
            finally:
                rig.detach()
                rig._stop()

    def _add(self, name: str, program: str) -> None:
        note = self.home / f"{name}.tty"
        self._spawn(
            name, ["/bin/sh", "-c", f"stty raw -echo; tty >{note}.new; mv {note}.new {note}; {program}"]
        )
        wait_until(note.exists)
        self.ttys[name] = note.read_text().strip()

    def listener(self, name: str) -> FileIO:
        """Add a pane, and give what is typed into it."""
        os.mkfifo(fifo := self.home / f"{name}.fifo")
        self._add(name, f"exec cat >{fifo}")
        return FileIO(fifo)

    @property
    def hidden_ttys(self) -> list[str]:
        return list(self.ttys.values())[1:]

    def output_of(self, *argv: str) -> str:
        return subprocess.check_output(argv, env=self.environment, cwd=self.home, text=True, timeout=120)

    def attach(self) -> Client:
        """Returns once the visible pane has been drawn."""
        self._clients.append(client := Client(self._attach_command(), self.environment, self.outer_size))
        client.read_until(GREETING)
        return client

    def detach(self) -> None:
        while self._clients:
            self._clients.pop().close()

    def _own_processes(self) -> list[psutil.Process]:
        return [*self._servers, *(psutil.Process(client.pid) for client in self._clients)]

    def cpu(self) -> float:
        """Seconds used so far by every thread of the multiplexer's own processes."""
        # The clock that clock_getcpuclockid(3) gives on Linux; psutil counts only in ticks of 10 ms.
        return sum(time.clock_gettime(~process.pid << 3 | 2) for process in self._own_processes())

    def memory(self) -> int:
        return sum(process.memory_info().rss for process in self._own_processes())

    @abstractmethod
    def _start(self) -> None: ...
    @abstractmethod
    def _spawn(self, name: str, argv: list[str]) -> None: ...
    @abstractmethod
    def _find_servers(self) -> list[psutil.Process]: ...
    @abstractmethod
    def _attach_command(self) -> list[str]: ...
    @abstractmethod
    def _stop(self) -> None: ...
    @abstractmethod
    def screen(self, name: str) -> str: ...
    @abstractmethod
    def queue(self, name: str, text: str) -> None: ...
    @abstractmethod
    def on_ready(self, name: str) -> None: ...


class Tmux(Rig):
    outer_size = (120, 41)
    status_line = b"0:shown"

    def _command(self, *words: str) -> list[str]:
        return ["tmux", "-S", str(self.home / "tmux.sock"), "-f", str(self.home / "tmux.conf"), *words]

    def _start(self) -> None:
        settings = (
            "set -g history-limit 10000\nset -g default-size 120x40\nset -as terminal-features '*:RGB'\n"
        )
        (self.home / "tmux.conf").write_text(settings)

    def _spawn(self, name: str, argv: list[str]) -> None:
        self.output_of(*self._command("new-window" if self.ttys else "new-session", "-d", "-n", name, *argv))

    def _find_servers(self) -> list[psutil.Process]:
        return [psutil.Process(int(self.output_of(*self._command("display-message", "-p", "#{pid}"))))]

    def _attach_command(self) -> list[str]:
        return self._command("attach")

    def _stop(self) -> None:
        self.output_of(*self._command("kill-server"))

    def screen(self, name: str) -> str:
        return self.output_of(*self._command("capture-pane", "-p", "-t", f":={name}"))

    def queue(self, name: str, text: str) -> None:
        self.output_of(*self._command("set-buffer", text))

    def on_ready(self, name: str) -> None:
        """The usual method."""
        self.output_of(*self._command("paste-buffer", "-p", "-t", f":={name}"))
        time.sleep(0.3)
        self.output_of(*self._command("send-keys", "-t", f":={name}", "Enter"))


class Tauwatch(Rig):
    outer_size = (149, 43)  # with the sidebar
    status_line = b"Inbox"

    @property
    def directory(self) -> Path:
        return self.home / "state" / "sessions" / "main"

    def call(self, *words: str, **variables: str) -> Any:
        """What the command would send, without the cost of a process."""
        [(_, response)] = framing.FrameReader().feed(b"".join(self.unparsed(*words, **variables)))
        return framing.unpack(response)

    def unparsed(self, *words: str, **variables: str) -> list[bytes]:
        """The same, with the response left as it was read."""
        request = {
            "version": framing.VERSION,
            "command": msgspec.to_builtins(parse(words, TABLE, cwd=str(self.home))),
            "cwd": str(self.home),
            "environment": self.environment | variables,
        }
        with sockets.connect(str(self.directory / paths.SOCKET), PATIENCE) as connection:
            connection.sendall(framing.json_frame(framing.REQUEST, request))
            return list(iter(lambda: connection.recv(1 << 16), b""))

    def _start(self) -> None:
        self.output_of(TAUWATCH, "session", "start")

    def _spawn(self, name: str, argv: list[str]) -> None:
        self.call(
            "agent", "spawn", name, "--provider=command", f"--cwd={self.directory_of_panes}", "--", *argv
        )

    def _find_servers(self) -> list[psutil.Process]:
        session = self.call("session", "start")
        agent = self.call("agent", "show", "shown")
        keeper = psutil.Process(int(agent["pid"])).ppid()
        return [psutil.Process(int(session["pid"])), psutil.Process(keeper)]

    def restart(self) -> None:
        self.output_of(TAUWATCH, "session", "restart")
        self._servers = self._find_servers()

    def environment_of(self, name: str) -> dict[str, str]:
        return psutil.Process(self.call("agent", "show", name)["pid"]).environ()

    def fill_inbox(self, count: int) -> None:
        """With updates, spread over the agents. Each has to be read before its agent may post many more."""
        tokens = [self.environment_of(name)["TAUWATCH_TOKEN"] for name in self.ttys]
        for number, token in zip(range(count), itertools.cycle(tokens)):
            words = "notify", "update", "Some text", "--title", f"Update number {number}"
            self.call("inbox", "read", self.call(*words, TAUWATCH_TOKEN=token)["id"])

    def _attach_command(self) -> list[str]:
        return [TAUWATCH]

    def _stop(self) -> None:
        self.output_of(TAUWATCH, "session", "kill", "main")

    def screen(self, name: str) -> str:
        return str(self.call("agent", "read", name)["text"])

    def queue(self, name: str, text: str) -> None:
        self.call("send", name, text, "--policy", "mailbox")

    def on_ready(self, name: str) -> None:
        """It sees that for itself."""
