"""tauwatch in a pane of a real tmux, with the settings that the manual gives."""

import json
import subprocess

import pytest

from tests.support.box import TAUWATCH
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system

SETTINGS = """\
set -s set-clipboard on
set -s extended-keys on
set -as terminal-features 'xterm*:extkeys'
"""


@pytest.fixture
def inside(session, need):
    (session.home / "tmux.conf").write_text(SETTINGS)
    tmux = [need("tmux"), "-S", "tmux.sock", "-f", str(session.home / "tmux.conf")]
    bot = session.puppet()
    terminal = session.terminal(*tmux, "new-session", TAUWATCH)
    terminal.wait_for("Inbox")
    yield bot, terminal
    subprocess.run([*tmux, "kill-server"], cwd=session.project, check=True)


def test_keys_pastes_mouse_clipboard_and_splits_work(inside):
    bot, terminal = inside
    bot.say("\x1b[>1u日本語 words to copy")
    start = terminal.find("words")
    terminal.press("a\x1b[13;2u", "\x1b[200~x\ry\x1b[201~")
    bot.wait_for(b"a\x1b[13;2u\x1b[200~x\ry\x1b[201~")

    terminal.drag(start, (start[0] + 7, start[1]))
    until(lambda: terminal.copied == ["words to"])

    terminal.press(PREFIX, "v", "echo beside $((1 + 1))\r")
    terminal.wait_for("beside 2", "日本語 words to copy")


def test_doctor_names_the_settings_that_swallow_keys_and_its_fixes_mend_them(box, need):
    def faults(settings):
        (box.home / "tmux.conf").write_text(settings)
        (report := box.project / "report").unlink(missing_ok=True)
        tmux = [need("tmux"), "-S", f"{len(settings)}.sock", "-f", str(box.home / "tmux.conf")]
        box.terminal(*tmux, "new-session", f"{TAUWATCH} doctor --json >report").wait_for_exit()
        found = json.loads(report.read_text())
        return {
            each["check"]: each["fix"] for each in found if each["check"].startswith("tmux") and each["fix"]
        }

    navigator = "bind -n 'C-\\' select-pane -l\n"
    found = faults(navigator)
    assert {"tmux prefix", "tmux set-clipboard", "tmux extended-keys"} <= set(found)
    assert faults(navigator + "\n".join(fix.split(": ", 1)[1].split(". ")[0] for fix in found.values())) == {}
