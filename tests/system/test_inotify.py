"""A machine on which inotify has run out, in a user namespace."""

import json
import subprocess

import pytest

from tests.support.box import TAUWATCH
from tests.support.repository import Repository
from tests.support.terminal import PREFIX
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.mark.parametrize("kind", ["watches", "instances"])
def test_changes_show_without_inotify_and_doctor_says_why(box, need, kind):
    def run(*words):
        script = f'echo 0 >/proc/sys/user/max_inotify_{kind} && exec "$@"'
        command = [need("unshare"), "--map-root-user", "sh", "-c", script, "-", TAUWATCH, *words, "--json"]
        return json.loads(
            subprocess.run(command, env=box.environment, cwd=box.project, capture_output=True).stdout
        )

    repo = Repository.create(box)
    repo.commit({"a.txt": ""})
    box.pid = run("session", "start")["pid"]
    box.shell("sh")
    terminal = box.attach()
    terminal.press(PREFIX, "g")
    terminal.wait_for("Nothing is uncommitted")
    for name in ("first.txt", "second.txt"):
        repo.write({name: ""})
        terminal.wait_for(name)
    box.library_file("classes/bad.toml", "[")
    until(lambda: box.inbox("problem"))
    (finding,) = (each for each in run("doctor") if each["check"] == "inotify")
    assert finding["status"] == "warning" and f"max_user_{kind}" in finding["fix"]
