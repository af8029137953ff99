"""After `su`, a person can use their terminal but may not open it."""

import os

from tests.support.box import TAUWATCH
from tests.support.terminal import ESCAPE, PREFIX


def test_ui_and_editor_work_on_a_terminal_that_cannot_be_opened(session, need):
    bot = session.puppet()
    unprivileged = f"{need('setpriv')} --bounding-set=-dac_override,-dac_read_search" * (os.getuid() == 0)
    script = f"{need('chmod')} 0 /dev/stdin; {unprivileged} sh -c 'true </dev/stdin || exec {TAUWATCH}'"
    terminal = session.terminal("sh", "-c", script, EDITOR="""sh -c 'read -r line; echo "$line" >"$0"'""")
    terminal.wait_for("Inbox")
    terminal.press("typed")
    bot.wait_for(b"typed")
    terminal.press(PREFIX, "m", "\x07")
    terminal.until(lambda: not terminal.screen.alternate)
    terminal.press("edited\r")
    terminal.wait_for("edited", "Message")
    terminal.press(ESCAPE, PREFIX, "d")
    assert terminal.wait_for_exit() == 0
