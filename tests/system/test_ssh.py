"""A real ssh and sshd, joined by a pipe so that no port is opened."""

import os
import shlex
import signal
import subprocess

import pytest

from tests.support.box import TAUWATCH, is_running
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.fixture
def log_in(box, need):
    for key in ("host", "user"):
        subprocess.run(
            [need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", box.home / key], check=True
        )
    (box.home / "sshd_config").write_text(
        f"HostKey {box.home}/host\nAuthorizedKeysFile {box.home}/user.pub\nStrictModes no\nPermitUserRC no\n"
        f"SetEnv HOME={box.home}\n"
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # sshd's package makes it only when it starts the service
    options = {
        "ProxyCommand": f"{need('sshd')} -i -f {box.home}/sshd_config",
        "UserKnownHostsFile": "/dev/null",
        "StrictHostKeyChecking": "no",
        "IdentityFile": box.home / "user",
        "IdentitiesOnly": "yes",
    }
    ssh = [
        need("ssh"),
        "-tt",
        "-F",
        "/dev/null",
        *(f"-o{key}={value}" for key, value in options.items()),
        "devbox",
    ]
    remote = shlex.join(
        ["env", "-i", *(f"{key}={value}" for key, value in box.environment.items()), TAUWATCH]
    )
    return lambda: box.terminal(*ssh, f"cd {box.project} && exec {remote}")


def test_agents_keep_working_when_the_connection_drops(box, log_in):
    first = log_in()
    first.wait_for("New agent")
    first.press("work\r", "mkfifo gate; echo waiting $((1 + 1)); cat gate; touch done\r")
    first.wait_for("waiting 2")
    pid = box.agent("work")["pid"]

    first.process.kill(signal.SIGKILL)
    first.hang_up()
    (box.project / "gate").write_text("went on alone\n")
    until((box.project / "done").exists)

    log_in().wait_for("@work", "went on alone")
    assert box.agent("work")["pid"] == pid
    assert is_running(pid)


def test_alerts_reach_the_terminal_at_the_other_end(box, log_in):
    box.start().puppet("seen")
    hidden = box.puppet("hidden")
    terminal = log_in()
    terminal.wait_for("@seen")
    hidden.report("blocked", "may I?")
    terminal.until(lambda: b"\x1b]9;tauwatch @hidden needs you: may I?\a\a" in terminal.output)
    terminal.until(lambda: terminal.look(lambda screen: screen.title) == "(1) tauwatch main")
