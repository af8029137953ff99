"""Cuts a byte stream into pieces.

ESC ends whatever sequence or string came before it. So a *piece*, the bytes from one ESC to the next, means
the same wherever it occurs: one sequence, finished or not, and then text. Only the last piece of a read can
be incomplete, and the bytes held back from it are the parser's whole state.
"""

import re

LONGEST_SEQUENCE = 256
LONGEST_STRING = 1 << 20
NO_SEQUENCE = b"\\"
"""A stray string terminator does nothing, so it turns bare text into a piece."""

# Controls inside a sequence take effect without ending it, except CAN and SUB, which cancel it.
INNER_CONTROLS = bytes([*range(0x18), 0x19, *range(0x1C, 0x20), 0x7F])
_INNER = rb"\x00-\x17\x19\x1c-\x1f\x7f"
HEAD = re.compile(
    rb"""[%(inner)b]*+ (?:
        \[ (?P<csi> [ -?%(inner)b]*+ ) (?P<csi_end> [@-~] )?
      | \] (?P<osc> [^\x07\x18\x1a]*+ ) (?P<osc_end> \x07 )?
      | (?P<string> [PX^_k] [^\x18\x1a]*+ )
      | (?P<escape> [ -/%(inner)b]*+ ) (?P<escape_end> [0-~] )?
    )"""
    % {b"inner": _INNER},
    re.VERBOSE,
)
"""The sequence with which a piece starts."""
_ENDS = frozenset({"csi_end", "osc_end", "escape_end"})
_STRING_STARTS = (b"\x1b]", b"\x1bP", b"\x1bX", b"\x1b^", b"\x1b_", b"\x1bk")
_MAY_END_STRING = re.compile(rb"[\x07\x18\x1a\x1b]")
# Half a character, and a zero-width joiner, whose meaning depends on what follows it.
_OPEN_TEXT = re.compile(
    rb"(?:\xe2\x80\x8d)?(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})?\Z"
)


class Tokenizer:
    """Splits each read into pieces, and holds an unfinished one back for the next."""

    def __init__(self, held: bytes = b"") -> None:
        self.held = bytearray(held)

    def pieces(self, data: bytes) -> list[bytes]:
        """The pieces that `data` completes."""
        held = self.held
        if held:
            # A long string arrives in many reads, and must not be scanned again for each.
            if (
                len(held) < LONGEST_STRING
                and held.startswith(_STRING_STARTS)
                and not _MAY_END_STRING.search(data)
            ):
                held += data
                return []
            data = bytes(held) + data
            held.clear()
        pieces = data.split(b"\x1b")
        if pieces[0]:
            pieces[0] = NO_SEQUENCE + pieces[0]
        elif data:
            del pieces[0]
        else:
            return []
        last = pieces[-1]
        head = HEAD.match(last)
        assert head is not None  # Every part of the pattern is optional.
        if head.end() == len(last) and head.lastgroup not in _ENDS:
            pieces[-1] = NO_SEQUENCE + self._hold_sequence(head)
        elif last[-1] >= 0x80 and (rest := _OPEN_TEXT.search(last, max(len(last) - 6, 0))) and rest[0]:
            held += rest[0]
            pieces[-1] = last[: rest.start()]
        return pieces

    def _hold_sequence(self, head: re.Match[bytes]) -> bytes:
        """Hold an unfinished sequence, cut short if it is too long to be valid. Returns its controls."""
        if head.lastgroup in ("osc", "string"):
            start = head.start(head.lastgroup) - (head.lastgroup == "osc")
            outside = head[0][:start]
            kept = head[0][start:]
            if len(kept) > LONGEST_STRING:
                kept = kept[:1] + b"?"
        else:
            outside = head[0]
            kept = outside.translate(None, INNER_CONTROLS)[: LONGEST_SEQUENCE + 2]
        self.held += b"\x1b" + kept
        return controls_in(outside)


def controls_in(sequence: bytes) -> bytes:
    return bytes(byte for byte in sequence if byte < 0x20)
