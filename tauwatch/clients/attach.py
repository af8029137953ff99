"""The attach client: lends a terminal to the session, and always gives it back as it was."""

import contextlib
import os
import select
import signal
import socket
import sys
import termios
import time
import tty
from collections.abc import Callable, Iterator

from tauwatch.clients import clipboard
from tauwatch.clients.connection import CutOff, greeting, reach_to_attach
from tauwatch.clients.waiting import answers, silence
from tauwatch.common import full_screen, paths
from tauwatch.common.errors import Failure
from tauwatch.common.full_screen import TERMINAL_VARIABLES
from tauwatch.common.texts import safe_text
from tauwatch.protocol import framing

_ENDING = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)
_MOST_CRASHES = 5
_CRASHES_WITHIN = 20
_DYING = 0.1  # seconds in which a process that was killed may still accept a connection


def require_terminal() -> None:
    if not (os.isatty(0) and os.isatty(1)):
        raise Failure(
            "no_terminal",
            "The UI needs a terminal.",
            "Over ssh, use `ssh -t`. In a script, use `tauwatch session start`.",
        )


def attach(session_id: str) -> str:
    """Show the session until it lets go. Returns its parting words, if the terminal is still there."""
    require_terminal()
    if os.environ.get("TAUWATCH_SESSION_DIR") == paths.session_directory(session_id):
        raise Failure(
            "conflict", f"This terminal is already inside session {session_id!r}.", "Use -s for another."
        )
    visit = _Visit(session_id)
    crashes = list[float]()
    while True:
        with reach_to_attach(session_id, is_returning=visit.is_returning) as connection:
            if not visit.is_returning and not answers(directory := paths.session_directory(session_id)):
                print(f"tauwatch: {silence(directory)}", file=sys.stderr, flush=True)
                answers(directory, None)  # before the terminal is raw, so that Ctrl-c works
            try:
                return visit.show(connection, may_lend=True)
            except CutOff:
                crashes = [each for each in crashes if each > time.monotonic() - _CRASHES_WITHIN]
                if len(crashes) == _MOST_CRASHES:
                    hint = f"Agents run on. See {paths.session_directory(session_id)}/session.log."
                    raise Failure("failed", "The session keeps ending unexpectedly.", hint) from None
                crashes.append(time.monotonic())
            except Failure as failure:
                if failure.code != "restarting":
                    raise
        _say("reconnecting")
        time.sleep(_DYING)


def attach_over_ssh(host: str, session_id: str | None) -> str:
    from tauwatch.clients.ssh import Ssh, pauses

    require_terminal()
    ssh = Ssh(host, session_id)
    visit = _Visit(ssh.session_id)
    waits = pauses()
    while True:
        began = time.monotonic()
        try:
            with ssh.connect() as connection:
                return safe_text(visit.show(connection, may_lend=False))
        except CutOff:
            trouble = f"The connection to {host} was cut."
        except Failure as failure:
            if not visit.is_returning or failure.code not in ("restarting", "host_down"):
                raise
            trouble = failure.message
        if time.monotonic() - began > _CRASHES_WITHIN:
            waits = pauses()
        _say(f"{trouble} Reconnecting; Ctrl-C gives up")
        time.sleep(next(waits))


def _say(words: str) -> None:
    print(f"[{safe_text(words)}]", flush=True)


def _is_alive(connection: socket.socket) -> bool:
    """Whether both the session and the terminal are still there."""
    poller = select.poll()
    for each in (connection.fileno(), 0):
        poller.register(each, select.POLLHUP)
    return not poller.poll(0)


class _Visit:
    """What a client carries from one connection to the next."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._view = ""
        self.is_returning = False

    def show(self, connection: socket.socket, *, may_lend: bool) -> str:
        columns, lines = _size()
        hello = greeting() | {
            "columns": columns,
            "lines": lines,
            "erase": ord(termios.tcgetattr(0)[6][termios.VERASE]),
            "keeps_view": True,
            "edits_files": True,
            "has_clipboard": any(clipboard.commands(os.environ)),
            "view": self._view,
            "session": self._session_id,
            "is_returning": self.is_returning,
        }
        if not may_lend:  # the rest of it is no other machine's business
            hello["environment"] = {
                name: os.environ[name] for name in TERMINAL_VARIABLES if name in os.environ
            }
        if self.is_returning:
            termios.tcflush(0, termios.TCIFLUSH)  # typed blind, perhaps for a dialog that has gone
        self.is_returning = True
        try:
            with _signals() as signals:
                relays_keys = not (may_lend and _lend_terminal(connection))
                return self._converse(
                    connection, framing.json_frame(framing.ATTACH, hello), signals, relays_keys
                )
        except ConnectionError:
            raise CutOff from None

    def _converse(self, connection: socket.socket, opening: bytes, signals: int, relays_keys: bool) -> str:
        reader = framing.FrameReader(framing.MAX_ATTACHED_FRAME)
        while True:
            with _full_screen():
                connection.sendall(opening)  # only now may the session use the terminal
                kind, payload = _relay(connection, reader, signals, relays_keys, self._keep_view)
            if kind != framing.EDIT:
                return str(framing.unpack(payload)) if payload else ""
            from tauwatch.clients.editor import edit

            opening = framing.json_frame(framing.EDIT, edit(payload, lambda: _is_alive(connection)))
            with contextlib.suppress(BlockingIOError):
                os.read(signals, 1024)  # a Ctrl-C meant for the editor
            opening += framing.json_frame(framing.RESIZE, _size())

    def _keep_view(self, payload: bytes) -> None:
        self._view = payload.decode()


def _lend_terminal(connection: socket.socket) -> bool:
    """Opened anew, so that not blocking affects no other program. After `su`, that is refused."""
    if not os.path.sameopenfile(0, 1):
        return False
    try:
        fd = os.open(os.ttyname(0), os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return False
    with open(fd, "rb", buffering=0):
        socket.send_fds(connection, [framing.LENT], [fd])
    return True


def _take_back(connection: socket.socket) -> None:
    """The session closes the terminal before the socket. One that is stuck is not waited for."""
    with contextlib.suppress(OSError):
        connection.settimeout(1)
        connection.sendall(framing.frame(framing.GOODBYE, b""))
        while connection.recv(65536):
            pass


def _size() -> tuple[int, int]:
    columns, lines = os.get_terminal_size(1)
    return columns or 80, lines or 24


@contextlib.contextmanager
def _signals() -> Iterator[int]:
    """A descriptor from which each signal's number can be read."""
    readable, writable = os.pipe()
    os.set_blocking(readable, False)
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable)
    # After a stop, SIGCONT has the session repaint, and so notice if a shell has taken the terminal.
    numbers = (*_ENDING, signal.SIGWINCH, signal.SIGCONT)
    before = {number: signal.signal(number, lambda *_: None) for number in numbers}
    try:
        yield readable
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(readable)
        os.close(writable)


@contextlib.contextmanager
def _full_screen() -> Iterator[None]:
    settings = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        _show(full_screen.ENTER)
        yield
    finally:
        with contextlib.suppress(OSError, termios.error):  # after a hang-up there is nothing to restore
            termios.tcsetattr(0, termios.TCSADRAIN, settings)
            _show(full_screen.LEAVE)  # last, so that a line typed on seeing it is not read raw


def _show(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]


def _obey(connection: socket.socket, kind: bytes, payload: bytes, keep_view: Callable[[bytes], None]) -> bool:
    """Whether the frame is one that is dealt with while the UI stays on screen."""
    if kind == framing.TERMINAL:
        _show(payload)
    elif kind == framing.VIEW:
        keep_view(payload)
    elif kind == framing.COPY:
        connection.sendall(framing.json_frame(framing.COPY, clipboard.copy(payload)))
    else:
        return False
    return True


def _relay(
    connection: socket.socket,
    reader: framing.FrameReader,
    signals: int,
    relays_keys: bool,
    keep_view: Callable[[bytes], None],
) -> tuple[bytes, bytes]:
    """Copy bytes until the session sends something else, or the terminal goes."""
    session = connection.fileno()
    sources = (session, signals, 0) if relays_keys else (session, signals)
    try:
        while True:
            ready = select.select(sources, (), ())[0]
            if 0 in ready:
                if not (keys := os.read(0, 65536)):
                    break
                connection.sendall(framing.frame(framing.TERMINAL, keys))
            if session in ready:
                if not (data := connection.recv(65536)):
                    raise ConnectionResetError
                for kind, payload in reader.feed(data):
                    if not _obey(connection, kind, payload, keep_view):
                        return kind, payload
            if signals in ready:
                if set(os.read(signals, 1024)) & set(_ENDING):
                    _take_back(connection)
                    break
                connection.sendall(framing.json_frame(framing.RESIZE, _size()))
    except ConnectionError:
        raise
    except OSError:
        pass  # the terminal hung up
    return framing.RESPONSE, b""
