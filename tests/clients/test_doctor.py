import json

import pytest

from tauwatch.clients.doctor.machine import logout
from tests.support.box import TAUWATCH
from tests.support.limits import lengthen
from tests.support.scripts import put_script


def findings(box, **environment):
    done = box.run("doctor", "--json", **environment)
    found = {each["check"]: each for each in json.loads(done.stdout)}
    assert all(each["fix"] for each in found.values() if each["status"] != "ok")
    assert done.returncode == any(each["status"] == "problem" for each in found.values())
    return found


def test_each_fault_comes_with_its_fix_and_nothing_is_started(box):
    assert findings(box)["claude"]["status"] == "note" and not box.session_directory.exists()
    scripts = {
        "claude": "echo '2.1.340 (Claude Code)'",
        "codex": "echo codex-cli 0.99.0",
        "gemini": "exit 1",
        "opencode": "echo opencode v2.0.1",
        "git": "echo git version 2.34.1",
    }
    for name, script in scripts.items():
        put_script(box, name, script)
    box.configure("[lok]")
    (box.tauwatch_home / "state").mkdir(0o755)
    found = findings(box, LC_ALL="C")
    expected = {
        "claude": "ok",
        "codex": "warning",
        "opencode": "warning",
        "git": "warning",
        "gemini": "problem",
        "settings": "problem",
        "state": "problem",
        "locale": "warning",
    }
    assert {check: found[check]["status"] for check in expected} == expected
    assert "look" in found["settings"]["fix"] and "@openai/codex@" in found["codex"]["fix"]
    assert "older than" in found["codex"]["detail"] and "@opencode/cli@" in found["opencode"]["fix"]
    assert box.terminal("sh", "-c", found["state"]["fix"], PATH="/usr/bin:/bin").wait_for_exit() == 0
    assert findings(box)["state"]["status"] == "ok"


def test_terminal_is_asked_and_left_as_it_was(box):
    lengthen(box, "clients.doctor.terminal._PATIENCE")
    terminal = box.terminal("sh", "-c", f"stty -g; {TAUWATCH} doctor; stty -g; cat", size=(200, 50))
    terminal.wait_for("ok       keys", "ok       paste", "ok       colours")
    terminal.until(lambda: terminal.rows.count(terminal.rows[0]) == 2)


@pytest.mark.parametrize(
    ("main", "drop_in", "status"),
    [
        ("#KillUserProcesses=yes", "", "ok"),
        ("KillUserProcesses=yes", "", "warning"),
        ("KillUserProcesses=yes", "KillUserProcesses=no", "ok"),
        ("KillUserProcesses=yes", "KillExcludeUsers=root dev", "ok"),
        ("KillOnlyUsers=dev", "", "warning"),
    ],
)
def test_logout_follows_loginds_files(tmp_path, main, drop_in, status):
    for folder in ("run/systemd/system", "etc/systemd/logind.conf.d"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "etc/systemd/logind.conf").write_text(f"[Login]\n{main}")
    (tmp_path / "etc/systemd/logind.conf.d/site.conf").write_text(f"[Login]\n{drop_in}")
    assert logout(tmp_path, "dev").status == status


def test_every_file_of_the_users_is_checked(box):
    box.configure('[providers.cladue]\nargs = ["x"]\n[terminal]\nshell = "nosh"')
    box.provider("bad", "program = 1")
    (box.tauwatch_home / "hosts.toml").write_text("[")
    (box.tauwatch_home / "config.toml").chmod(0o666)
    problems = {check for check, each in findings(box).items() if each["status"] == "problem"}
    assert problems == {"providers.cladue.args", "terminal.shell", "provider bad", "hosts", "config"}
