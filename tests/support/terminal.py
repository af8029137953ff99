"""A person's terminal: a real pty, with an emulator where the glass would be."""

import base64
import contextlib
import os
import re
import select
import signal
import termios
import threading
import time

from ptyprocess import PtyProcess

from tauwatch.runtime.terminal.emulator import Emulator, Listener, Palette
from tests.support.snapshots import DARK
from tests.support.waiting import until

PREFIX = "\x1c"
SHIFT_TAB = "\x1b[Z"
ESCAPE = "\x1b[27u"  # in the kitty form, which no following key can join
# As xterm 379 is without settings: black on white, a TERM that names 8 colours, and no kitty keys.
PLAIN_XTERM = {
    "colours": Palette("rgb:0000/0000/0000", "rgb:ffff/ffff/ffff"),
    "withholds": rb"\x1b\[\?\d+u",
    "TERM": "xterm",
    "COLORTERM": "",
}


class Terminal(Listener):
    def __init__(self, argv, environment, cwd, size, colours=None, withholds=None):
        """`withholds` is a pattern for the replies that a lesser terminal would not give."""
        self._withholds = withholds
        self.screen = Emulator(*size, listener=self)
        self.colours = colours or DARK
        self.output = bytearray()
        self.copied = []
        self.reading = threading.Event()
        self.reading.set()
        self._lock = threading.RLock()
        self._wake, self._woken = reversed(os.pipe())
        self.process = PtyProcess.spawn(argv, env=environment, cwd=str(cwd), dimensions=size[::-1])
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        os.close(self._wake)
        os.close(self._woken)

    def _read(self):
        with contextlib.suppress(OSError):
            while self._woken not in select.select([self.process.fd, self._woken], [], [])[0]:
                self.reading.wait()
                data = os.read(self.process.fd, 65536)
                with self._lock:
                    self.output += data
                    self.screen.feed(data)

    def reply(self, data):
        if not (self._withholds and re.match(self._withholds, data)):
            os.write(self.process.fd, data)

    def palette(self):
        return self.colours

    def clipboard(self, selection, base64_data):
        self.copied.append(base64.b64decode(base64_data).decode())

    def press(self, *keys):
        for each in keys:
            data = memoryview(each.encode() if isinstance(each, str) else each)
            while data:
                data = data[os.write(self.process.fd, data) :]

    def command(self, line):
        self.press(PREFIX, ":", line, "\r")

    def mouse(self, code, x, y, final="M"):
        self.press(f"\x1b[<{code};{x + 1};{y + 1}{final}")

    def click(self, x, y):
        self.mouse(0, x, y)
        self.mouse(0, x, y, "m")

    def drag(self, start, end):
        self.mouse(0, *start)
        self.mouse(32, *end)
        self.mouse(0, *end, "m")

    def look(self, read):
        """`read` of the screen, between frames."""

        def attempt():
            with self._lock:
                return not self.screen.in_frame and [read(self.screen)]

        return until(attempt)[0]

    @property
    def rows(self):
        return self.look(lambda screen: [row.rstrip() for row in screen.display])

    @property
    def text(self):
        return "\n".join(self.rows)

    def find(self, text):
        """The cell where `text` starts."""
        self.wait_for(text)
        return self.look(
            lambda screen: next(
                (x, y)
                for y in range(screen.lines)
                if text in screen.text(y)
                for x in range(screen.columns)
                if screen.text(y, x).startswith(text)
            )
        )

    def until(self, condition):
        return until(condition, lambda: self.text)

    def wait_until_still(self):
        """For taking a picture, where there is nothing yet to compare with."""
        size = None
        while size != (size := len(self.output)):
            time.sleep(0.5)

    def wait_for(self, *texts):
        self.until(lambda: all(map(self.text.__contains__, texts)))

    def wait_until_gone(self, text):
        self.until(lambda: text not in self.text)

    def resize(self, columns, lines):
        with self._lock:
            self.screen.resize(lines, columns)
            self.process.setwinsize(lines, columns)

    @property
    def settings(self):
        return termios.tcgetattr(self.process.fd)

    def wait_for_exit(self):
        self.until(lambda: not self.process.isalive())
        self._reader.join(2)  # it ends with the last output, unless another process holds the terminal
        return self.process.exitstatus

    def hang_up(self):
        """As when an ssh connection drops."""
        self.reading.set()
        os.write(self._wake, b".")
        self._reader.join()
        self.process.fileobj.close()
        self.process.closed = True
        try:
            until(lambda: not self.process.isalive())
        except AssertionError:
            self.process.kill(signal.SIGKILL)
            raise
