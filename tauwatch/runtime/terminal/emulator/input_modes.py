"""What a program has asked its terminal to send for keys, pastes and the mouse."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class InputModes:
    """What the program has asked keys, pastes and the mouse to look like."""

    application_cursor: bool = False
    application_keypad: bool = False
    bracketed_paste: bool = False
    focus_events: bool = False
    mouse_tracking: int = 0
    """0, 9, 1000, 1002 or 1003."""
    mouse_encoding: int = 0
    """0, 1005, 1006 or 1015."""
    alternate_scroll: bool = True
    kitty_flags: int = 0
    modify_other_keys: int = 0
    theme_reports: bool = False
