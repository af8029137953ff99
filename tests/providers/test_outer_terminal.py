"""The real agent CLIs in a plain, white xterm."""

import pytest

from tests.support.snapshots import unreadable
from tests.support.terminal import PLAIN_XTERM

pytestmark = pytest.mark.providers


def test_shift_enter_starts_a_new_line(cli, model):
    cli.start()
    terminal = cli.box.attach(size=(140, 40), **PLAIN_XTERM)
    terminal.until(lambda: terminal.screen.input_modes.modify_other_keys)  # or xterm would send Enter
    terminal.press("aardvark")
    terminal.wait_for("aardvark")
    terminal.press("\x1b[27;2;13~", "bison")
    x, y = terminal.find("bison")
    assert terminal.find("aardvark") == (x, y - 1)
    assert not any("aardvark" in str(request.body) for request in model.requests)


def test_input_of_a_codex_that_started_before_any_attach_is_readable(install):
    cli = install("codex")
    cli.start()
    terminal = cli.box.attach(size=(140, 40), **PLAIN_XTERM)
    terminal.press("legible")
    terminal.wait_for("legible")
    assert "legible" not in str(terminal.look(lambda screen: unreadable(screen, terminal.colours)))
