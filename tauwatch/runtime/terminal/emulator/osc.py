"""Carries out OSC sequences: titles, links, colours, the clipboard, notifications and program status."""

import re
from urllib.parse import quote

from tauwatch.runtime.terminal.emulator.screen import TerminalScreen
from tauwatch.runtime.terminal.emulator.status import apply_report

_LONGEST_TEXT = 1024
_LONGEST_LINK = 2083
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_NOT_ASCII = re.compile("[^ -~]+")
_COLOR_INDEX = re.compile("[0-9]{1,3}")
_CLIPBOARD_WRITE = re.compile("([cpqs0-7]{,12});([A-Za-z0-9+/]*+={,2})")
# ConEmu uses OSC 9 with a leading number for progress bars and the like.
_CONEMU_COMMAND = re.compile(r"(?:[1-9]|1[0-2])(?:;|\Z)")


def parse(payload: str) -> tuple[str, str]:
    """The command's number and its body."""
    number, _, body = _CONTROL.sub("", payload).partition(";")
    return number, body


def perform(screen: TerminalScreen, number: str, body: str, terminator: str) -> None:
    """Carry out one command. A reply ends with the `terminator` that the question used."""
    match number:
        case "8":
            link = _NOT_ASCII.sub(lambda found: quote(found[0]), body.partition(";")[2])
            screen.pen = screen.grid.styles.with_link(screen.pen, link if len(link) <= _LONGEST_LINK else "")
        case "0" | "2":
            screen.set_title(body[:_LONGEST_TEXT])
        case "7501" if body == "?":
            screen.write_process_input(f"\x1b]7501;?{terminator}")
        case "7501":
            for record_id, status in apply_report(screen.status_records, body):
                screen.listener.status(record_id, status)
        case "4":
            _report_indexed_colors(screen, body, terminator)
        case "10" | "11" | "12":
            _report_dynamic_colors(screen, int(number), body, terminator)
        case "52":
            if (write := _CLIPBOARD_WRITE.fullmatch(body)) and len(write[2].rstrip("=")) % 4 != 1:
                screen.listener.clipboard(write[1] or "c", write[2])
        case "9" if body and not _CONEMU_COMMAND.match(body):
            screen.listener.notify(body[:_LONGEST_TEXT])
        case "777" if body.startswith("notify;"):
            screen.listener.notify(": ".join(filter(None, body.split(";", 2)[1:]))[:_LONGEST_TEXT])


def _report_indexed_colors(screen: TerminalScreen, body: str, terminator: str) -> None:
    if screen.listener.palette().background is None:  # a program would take colour 0 for it
        return
    fields = body.split(";")[:512]
    for index, value in zip(fields[::2], fields[1::2], strict=False):
        if value == "?" and _COLOR_INDEX.fullmatch(index) and int(index) < 256:
            color = screen.listener.palette().color(int(index))
            screen.write_process_input(f"\x1b]4;{int(index)};{color}{terminator}")


def _report_dynamic_colors(screen: TerminalScreen, first: int, body: str, terminator: str) -> None:
    # Each further field addresses the next colour: foreground, background, cursor.
    for number, value in zip(range(first, 13), body.split(";"), strict=False):
        if value == "?":
            palette = screen.listener.palette()
            # A program takes silence in its stride, but a wrong guess has it draw black on black.
            if color := palette.background if number == 11 else palette.foreground:
                screen.write_process_input(f"\x1b]{number};{color}{terminator}")
