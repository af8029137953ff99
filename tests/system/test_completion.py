"""Tab, in each real shell."""

import pytest

from tests.support.box import TAUWATCH
from tests.support.limits import lengthen

pytestmark = pytest.mark.system

SET_UP = {
    "bash": 'eval "$(tauwatch completion bash)"',
    "zsh": "autoload -U compinit; compinit -u; source <(tauwatch completion zsh)",
    "fish": "tauwatch completion fish | source",
}


@pytest.mark.parametrize("shell", SET_UP)
def test_commands_flags_agents_and_files_are_completed(session, need, shell):
    session.shell("reviewer")
    lengthen(session, "clients.completion._TIMEOUT")
    (session.bin / "tauwatch").symlink_to(TAUWATCH)
    (session.home / ".zshrc").touch()
    (session.project / "taskfile.md").touch()
    terminal = session.terminal(need(shell), "-i", size=(150, 50))
    terminal.press(SET_UP[shell], "; echo $fish_pid$PPID is | tr is IS\r")
    terminal.wait_for(" IS")
    line = ""
    for typed, completed in (
        ("tauwatch -s main sen", "tauwatch -s main send "),
        ("@rev", "@reviewer "),
        ("--wa", "--wait "),
        ("ans", "answered "),
        ("--file task", "--file taskfile.md"),
    ):
        terminal.press(typed, "\t")
        terminal.wait_for((line := line + completed).rstrip())
