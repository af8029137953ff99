"""Looks for a text in a program's output as it arrives, and passes over the echo of what is typed. Pure."""

import codecs
import re
from collections import deque
from collections.abc import Callable

from tauwatch.runtime.terminal.keys import PASTE_END, PASTE_START, REPORT

_PLACINGS = re.compile(r"\x1b\[[\d;]*[Hdf]")  # a full-screen program's way to begin a line
_MOVES = re.compile(r"\x1b\[[\d;]*[A-G]|\r")  # each may leave a gap
_SEQUENCES = re.compile(
    r"\x1b\[[0-?]*[ -/]*(?:[@-~]|\Z)"
    r"|\x1b[\]P_^X][^\x07\x1b\n]*"  # a string, such as a title
    r"|\x1b[ -/]*[0-~]?|[\x00-\x08\x0e-\x1a]"
)
_LINE_END = re.compile(r"\r\n?|\n")
_CANCEL = re.compile(r"[\x03\x15]")  # the keys that drop a line
_LONGEST_LINE = 16 * 1024  # characters that are kept of an unfinished one
_MOST_TYPED = 1000  # lines that are remembered


def single_spaced(text: str) -> str:
    """The text with one space for each run of blanks."""
    return " ".join(text.split())


def _as_shown(line: str) -> str:
    return single_spaced(_SEQUENCES.sub("", _MOVES.sub(" ", line)))


class OutputSearch:
    """One search, in the output and the keys of one terminal.

    The line of output on which a line is typed is its echo. That is passed over if it could hold the text: if
    the typed line does, or at a prompt, which may recall or suggest anything. A typed line that holds the
    text is also cut from later output, as a shell echoes twice what is typed ahead.
    """

    def __init__(self, text: str, typed_before: bytes, is_at_prompt: Callable[[], bool]) -> None:
        self._text = single_spaced(text)
        self._is_at_prompt = is_at_prompt
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._line = ""  # of output, so far
        self._draft = ""
        self._is_editing = False  # a line at a prompt
        self._echoes: deque[bool] = deque()  # whether to pass over each typed line that is to show
        self._commands: deque[str] = deque(maxlen=_MOST_TYPED)
        self.is_found = False
        self.typed(typed_before)
        self._echoes.clear()  # most have shown by now

    def typed(self, keys: bytes) -> None:
        plain = REPORT.sub(b"", keys).replace(PASTE_START, b"").replace(PASTE_END, b"")
        is_at_prompt = self._is_at_prompt()
        *lines, draft = (
            _CANCEL.split(each)[-1] for each in _LINE_END.split(self._draft + plain.decode(errors="replace"))
        )
        if is_at_prompt and b"\x03" in plain:
            lines.insert(0, "")  # the dropped line stays on the screen, and is ended
        elif b"\x03" in plain or b"\x15" in plain:
            self._line = ""
        for line in map(single_spaced, lines):
            self._echoes.append(is_at_prompt or self._text in line)
            if self._text in line and line != self._text:
                self._commands.append(line)
        self._draft = draft[-_LONGEST_LINE:]
        self._is_editing = is_at_prompt and bool(draft)

    def _holds_text(self, output: str) -> bool:
        shown = _as_shown(output)
        if self._text not in shown:
            return False
        for command in self._commands:
            shown = shown.replace(command, "\n")
        return self._text in shown

    def output(self, data: bytes) -> None:
        rest = _PLACINGS.sub("\n", self._line + self._decoder.decode(data))
        while self._echoes and "\n" in rest:
            line, _, rest = rest.partition("\n")
            self.is_found |= not self._echoes.popleft() and self._holds_text(line)
        lines, _, line = rest.rpartition("\n")
        self._line = line[-_LONGEST_LINE:]
        if self._text not in single_spaced(self._draft):
            is_echo = self._echoes[0] if self._echoes else self._is_editing
            self.is_found |= self._holds_text(lines if is_echo else rest)
