"""The sizes on the main screen that are also needed before Textual has been loaded."""

ROOM_FOR_SIDEBAR = 76  # columns, below which it is hidden
ROWS_ABOVE_TERMINAL = 1  # its title
ROWS_BELOW_TERMINAL = 2  # the rule and the status bar


def sidebar_width(columns: int) -> int:
    """With its border."""
    return min(max(columns * 28 // 100, 24), 29)
