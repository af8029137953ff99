"""Cuts a terminal's input into the few kinds that are routed differently. No byte is changed or lost."""

import re
import time
from collections.abc import Callable, Generator, Iterator
from enum import Enum, auto

from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START, TOKEN

_UNFINISHED = re.compile(
    rb"(?:\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|O|\][0-9]{1,3};[^\x07\x1b]{0,128}\x1b?|\][0-9]{0,3})?"
    rb"|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z"
)
_MOUSE = re.compile(rb"\x1b\[<\d{1,5};\d{1,5};\d{1,5}[Mm]")
_REPLY = re.compile(rb"\x1b\](?:4;\d+|1[01]);|\x1b\[\?\d+u|\x1b\[>[\d;]*c")
_REPORT = re.compile(rb"\x1b\[(?:[IO]|\?997;[12]n)")
_PLAIN = re.compile(rb"[\x20-\x7e]+")
_LONG_READ = 512
_PASTE_SILENCE = 2.0


class Kind(Enum):
    """What a piece of terminal input is."""

    TEXT = auto()  # printable ASCII, a key to a byte
    KEY = auto()
    MOUSE = auto()
    REPLY = auto()  # to tauwatch's own queries
    REPORT = auto()  # of focus or theme
    PASTE_START = auto()
    PASTE = auto()
    PASTE_END = auto()


class InputStream:
    """A tokenizer for one terminal's input, which may arrive cut at any byte."""

    def __init__(self, is_prefix: Callable[[bytes], bool], now: Callable[[], float] = time.monotonic) -> None:
        self.unfinished = b""
        self._was_long = False  # the last read, which the kernel may therefore have cut anywhere
        self._is_prefix = is_prefix
        self._now = now
        self._in_paste = False
        self._fed_at = 0.0

    def is_text(self, data: bytes) -> bool:
        """Whether `feed` would give all of it as one TEXT, and so need not see it."""
        return not (self.unfinished or self._in_paste) and _PLAIN.fullmatch(data) is not None

    @property
    def holds_escape(self) -> bool:
        """Whether `unfinished` is most likely the Esc key."""
        return self.unfinished == b"\x1b" and not (self._in_paste or self._was_long)

    def feed(self, data: bytes) -> Iterator[tuple[Kind, bytes]]:
        """Yield the complete pieces in `data`.

        What may be the start of a longer sequence, even a lone ESC, is kept for `flush`.
        """
        if self._in_paste and self._ends_silence(data):
            data = PASTE_END + data
        self._fed_at = self._now()
        data = self.unfinished + data
        self.unfinished = b""
        position = 0
        while position < len(data):
            if self._in_paste:
                position = yield from self._paste(data, position)
            elif found := _PLAIN.match(data, position):
                position = found.end()
                yield Kind.TEXT, found[0]
            elif _UNFINISHED.match(data, position):
                self._was_long = position > _LONG_READ
                self.unfinished = data[position:]
                return
            elif found := TOKEN.match(data, position):
                position = found.end()
                self._in_paste = found[0] == PASTE_START
                yield self._kind_of(found[0]), found[0]

    def _ends_silence(self, data: bytes) -> bool:
        """The way out of a paste whose end mark was lost. Time alone would also cut one on a slow link."""
        is_late = self._now() > self._fed_at + _PASTE_SILENCE
        return is_late and TOKEN.fullmatch(data) is not None and self._is_prefix(data)

    def _paste(self, data: bytes, start: int) -> Generator[tuple[Kind, bytes], None, int]:
        end = data.find(PASTE_END, start)
        if end >= 0:
            self._in_paste = False
            yield Kind.PASTE, data[start:end]
            yield Kind.PASTE_END, PASTE_END
            return end + len(PASTE_END)
        cut = data.rfind(b"\x1b", max(start, len(data) - len(PASTE_END)))
        if cut < 0 or not PASTE_END.startswith(data[cut:]):
            cut = len(data)
        self.unfinished = data[cut:]
        yield Kind.PASTE, data[start:cut]
        return len(data)

    def flush(self) -> Iterator[tuple[Kind, bytes]]:
        """Yield what `feed` kept back. The rest did not come, so it was a key such as Alt+[."""
        if self.unfinished and not self._in_paste:
            data = self.unfinished
            self.unfinished = b""
            for token in TOKEN.findall(data):
                yield Kind.KEY, token

    @staticmethod
    def _kind_of(token: bytes) -> Kind:
        if len(token) < 3:
            return Kind.KEY
        if token == PASTE_START:
            return Kind.PASTE_START
        kinds = ((_MOUSE, Kind.MOUSE), (_REPLY, Kind.REPLY), (_REPORT, Kind.REPORT))
        return next((kind for pattern, kind in kinds if pattern.match(token)), Kind.KEY)
