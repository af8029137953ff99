"""The escape sequences that put a terminal into tauwatch's full-screen mode, and take it out again."""

# Saves the title. Then the alternate screen without wrapping, mouse and focus reports and bracketed paste.
ENTER = b"\x1b[22;2t\x1b[?1049h\x1b[?7l\x1b[?25l\x1b[?1006h\x1b[?1004h\x1b[?2004h"
# Undoes every mode that the session may have set, since a session that died undoes none.
# The first byte cancels a sequence that was cut short. The picture is erased because mosh and GNU screen
# have no alternate screen; mode 47 comes first, so that sending all this twice spares the shell's.
LEAVE = (
    b"\x18\x1b[?2026l\x1b]8;;\x1b\\\x1b[<9u\x1b[>4m\x1b[?1l\x1b>\x1b[?1004l\x1b[?2031l"
    b"\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l\x1b[?2004l"
    b"\x1b[r\x1b[m\x1b[0 q\x1b[?7h\x1b[?47h\x1b[H\x1b[J\x1b[?1049l\x1b[?25h\x1b[23;2t"
)
# All that a session on another host is told of the client's environment.
TERMINAL_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "TMUX")
