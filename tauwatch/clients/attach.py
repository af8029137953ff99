"""The attach client: lends a terminal to the session, and always gives it back as it was."""

import contextlib
import os
import select
import signal
import socket
import termios
import tty
from collections.abc import Iterator

from tauwatch.clients.connection import reach_or_start, unpack, working_directory
from tauwatch.protocol import framing, full_screen, paths
from tauwatch.protocol.errors import Failure

_ENDING = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)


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
    with reach_or_start(session_id) as connection, _signals() as signals:
        settings = termios.tcgetattr(0)
        columns, lines = _size()
        hello = {
            "version": framing.VERSION,
            "columns": columns,
            "lines": lines,
            "erase": ord(settings[6][termios.VERASE]),
            "cwd": working_directory(),
            "environment": dict(os.environ),
        }
        relays_keys = not _lend_terminal(connection)
        reader, opening = framing.FrameReader(), framing.json_frame(framing.ATTACH, hello)
        while True:
            with _full_screen():
                connection.sendall(opening)  # only now may the session use the terminal
                kind, payload = _relay(connection, reader, signals, relays_keys)
            if kind != framing.EDIT:
                return str(unpack(payload)) if payload else ""
            from tauwatch.clients.editor import edit

            opening = framing.json_frame(framing.EDIT, edit(payload))
            with contextlib.suppress(BlockingIOError):
                os.read(signals, 1024)  # a Ctrl-C meant for the editor
            opening += framing.json_frame(framing.RESIZE, _size())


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
    for number in (*_ENDING, signal.SIGWINCH):
        signal.signal(number, lambda *_: None)
    try:
        yield readable
    finally:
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


def _relay(
    connection: socket.socket, reader: framing.FrameReader, signals: int, relays_keys: bool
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
                    if kind != framing.TERMINAL:
                        return kind, payload
                    _show(payload)
            if signals in ready:
                if set(os.read(signals, 1024)) & set(_ENDING):
                    _take_back(connection)
                    break
                connection.sendall(framing.json_frame(framing.RESIZE, _size()))
    except ConnectionError:
        raise Failure("failed", "The session ended unexpectedly.", "Run `tauwatch` to get it back.") from None
    except OSError:
        pass  # the terminal hung up
    return framing.RESPONSE, b""
