"""Answers a program's questions about its terminal.

No answer repeats text that the program chose, since that text would be typed at it.
"""

from pyte.modes import DECOM

from tauwatch import __version__
from tauwatch.runtime.terminal.emulator.modes import ANSI_MODES, private_mode_state
from tauwatch.runtime.terminal.emulator.screen import TerminalScreen
from tauwatch.runtime.terminal.emulator.style import sgr_parameters

_GRAPHEME_CLUSTERS = 2027
_MODE_STATES = {None: 0, True: 1, False: 2}
_PERMANENTLY_SET = 3
_DEEPEST_TITLE_STACK = 10


def primary_attributes(screen: TerminalScreen, request: int = 0, *_: int) -> None:
    if request == 0:
        screen.write_process_input("\x1b[?62;22;52c")  # A VT220 with colour and a clipboard.


def secondary_attributes(screen: TerminalScreen, request: int = 0, *_: int) -> None:
    if request == 0:
        screen.write_process_input("\x1b[>1;10;0c")


def version(screen: TerminalScreen, request: int = 0, *_: int) -> None:
    if request == 0:
        screen.write_process_input(f"\x1bP>|tauwatch {__version__}\x1b\\")


def device_status(screen: TerminalScreen, request: int = 0, *_: int) -> None:
    if request == 5:
        screen.write_process_input("\x1b[0n")
    elif request == 6:
        screen.write_process_input(f"\x1b[{_position(screen)}R")


def private_status(screen: TerminalScreen, request: int = 0, *_: int) -> None:
    if request == 6:
        screen.write_process_input(f"\x1b[?{_position(screen)};1R")
    elif request == 996 and (is_dark := screen.listener.palette().is_dark) is not None:
        screen.write_process_input(f"\x1b[?997;{1 if is_dark else 2}n")


def ansi_mode(screen: TerminalScreen, number: int = 0, *_: int) -> None:
    state = number in screen.mode if number in ANSI_MODES else None
    screen.write_process_input(f"\x1b[{number};{_MODE_STATES[state]}$y")


def private_mode(screen: TerminalScreen, number: int = 0, *_: int) -> None:
    state = (
        _PERMANENTLY_SET if number == _GRAPHEME_CLUSTERS else _MODE_STATES[private_mode_state(screen, number)]
    )
    screen.write_process_input(f"\x1b[?{number};{state}$y")


def kitty_flags(screen: TerminalScreen, *_: int) -> None:
    screen.write_process_input(f"\x1b[?{screen.input_modes.kitty_flags}u")


def key_modifiers(screen: TerminalScreen, resource: int = 0, *_: int) -> None:
    if resource == 4:
        screen.write_process_input(f"\x1b[>4;{screen.modify_other_keys}m")


def window_operation(screen: TerminalScreen, operation: int = 0, subject: int = 0, *_: int) -> None:
    if operation == 18:
        screen.write_process_input(f"\x1b[8;{screen.lines};{screen.columns}t")
    elif operation == 22 and subject != 1:
        screen.title_stack.append(screen.title)
        del screen.title_stack[:-_DEEPEST_TITLE_STACK]
    elif operation == 23 and subject != 1 and screen.title_stack:
        screen.set_title(screen.title_stack.pop())


def device_control(screen: TerminalScreen, body: str) -> None:
    """DECRQSS and XTGETTCAP; other device control strings are ignored."""
    if body.startswith("+q"):
        screen.write_process_input("\x1bP0+r\x1b\\")
    elif body.startswith("$q"):
        setting = {
            "m": ";".join(["0", *sgr_parameters(0, screen.pen)]) + "m",
            "r": f"{screen.top + 1};{screen.bottom + 1}r",
            " q": f"{screen.cursor_shape} q",
        }.get(body[2:])
        screen.write_process_input(f"\x1bP1$r{setting}\x1b\\" if setting else "\x1bP0$r\x1b\\")


def _position(screen: TerminalScreen) -> str:
    origin = screen.top if DECOM in screen.mode else 0
    return f"{max(screen.cursor.y - origin, 0) + 1};{min(screen.cursor.x + 1, screen.columns)}"
