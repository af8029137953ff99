"""The UI through a real ssh and sshd, both logged in and with `--host`."""

import base64
import contextlib
import json
import signal
import subprocess

import pytest

from tests.support.box import TAUWATCH, is_running
from tests.support.openssh import make_key
from tests.support.terminal import PREFIX, SHIFT_TAB
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.fixture(params=["logged in", "--host"])
def log_in(request, laptop):
    words = (
        (TAUWATCH, "--host", "devbox")
        if request.param == "--host"
        else (laptop.ssh, "-t", "devbox", "tauwatch")
    )
    return lambda **options: laptop.terminal(*words, **options)


def size_of(box, terminal, mark):
    terminal.press(f"echo {mark} $(stty size) $((1 + 1))x\r")
    return until(
        lambda: [
            row.split()[1:3]
            for row in box.read("work").splitlines()
            if row.startswith(mark) and row.endswith("2x")
        ]
    )[0]


def test_agents_work_on_when_the_connection_is_cut_and_fit_the_next_one(box, sshd, log_in):
    pid = box.start().shell("work")["pid"]
    first = log_in(size=(120, 40))
    first.wait_for("@work")
    wide = size_of(box, first, "before")
    first.press("mkfifo gate; echo waiting $((1 + 1)); cat gate; touch done\r")
    first.wait_for("waiting 2")

    sshd.wire.cut()
    first.hang_up()
    (box.project / "gate").write_text("went on alone\n")
    until((box.project / "done").exists)

    sshd.wire.mend()
    second = log_in(size=(50, 20))
    second.wait_for("@work", "went on alone")
    assert (wide[0], size_of(box, second, "after")) == ("37", ["17", "50"])
    assert box.agent("work")["pid"] == pid
    assert is_running(pid)


def test_stalled_link_holds_up_no_agent_and_no_other_client_and_then_catches_up(box, sshd, log_in):
    box.start().shell("work")
    far, near = log_in(), box.attach()
    far.wait_for("@work")
    sshd.wire.stall()
    near.press("yes $(seq 40) | head -c 30000000; echo flood $((1 + 1))\r")
    near.wait_for("flood 2")
    assert "flood 2" not in far.text
    sshd.wire.mend()
    far.wait_for("flood 2")


def test_alerts_and_copies_reach_the_terminal_at_the_other_end(box, log_in):
    seen, hidden = box.start().puppet("seen"), box.puppet("hidden")
    terminal = log_in()
    terminal.wait_for("@seen")
    hidden.report("blocked", "may I?")
    terminal.until(lambda: b"\x1b]9;tauwatch @hidden needs you: may I?\a\a" in terminal.output)
    terminal.until(lambda: terminal.look(lambda screen: screen.title) == "(1) tauwatch main")

    seen.say(f"choose me\x1b]52;c;{base64.b64encode(b'from the agent').decode()}\a")
    x, y = terminal.find("choose me")
    terminal.drag((x, y), (x + 5, y))
    terminal.until(lambda: terminal.copied == ["from the agent", "choose"])


@contextlib.contextmanager
def ssh_agent(need, folder, name):
    """Holding one key, whose comment is `name`."""
    address = folder / f"{name}.sock"
    agent = subprocess.Popen([need("ssh-agent"), "-D", "-a", address], stdout=subprocess.DEVNULL)
    try:
        until(address.exists)
        make_key(folder / name, comment=f"key-of-{name}")
        subprocess.run(
            [need("ssh-add"), "-q", folder / name], env={"SSH_AUTH_SOCK": str(address)}, check=True
        )
        yield str(address)
    finally:
        agent.terminate()
        agent.wait()


def test_old_pane_reaches_the_ssh_agent_of_each_new_connection(box, sshd, laptop, log_in, need):
    with (laptop.home / "ssh_config").open("a") as config:
        config.write("ForwardAgent yes\n")
    for name in ("monday", "tuesday"):
        with ssh_agent(need, laptop.home, name) as address:
            terminal = log_in(SSH_AUTH_SOCK=address)
            if name == "monday":
                terminal.wait_for("New agent")
                terminal.press(SHIFT_TAB, "work\r")
            terminal.wait_for("@work", "$")
            terminal.press(f"{need('ssh-add')} -L >{box.home}/{name}\r")
            until(
                lambda name=name: (
                    (box.home / name).exists() and f"key-of-{name}" in (box.home / name).read_text()
                )
            )
            sshd.wire.cut()
            terminal.hang_up()
            sshd.wire.mend()
    assert box.agent("work")["input"]["generation"] == 1


def test_host_client_comes_back_by_itself_after_a_cut_a_crash_and_a_restart(box, sshd, laptop):
    box.start().shell("first")
    box.shell("work")
    terminal = laptop.terminal(TAUWATCH, "--host", "devbox")
    terminal.wait_for("@first")
    terminal.press(PREFIX, "l")
    terminal.wait_for("@work")

    def cut():
        sshd.wire.cut()
        terminal.wait_for("devbox is down", "Reconnecting")
        sshd.wire.mend()

    for number, mishap in enumerate((cut, lambda: box.stop(signal.SIGKILL), box.restart), start=1):
        mishap()
        terminal.until(lambda number=number: terminal.output.count(b"\x1b[?1049h") > number)
        terminal.wait_for("@work", "Reconnected.")
        terminal.press(f"echo back $((0 + {number}))\r")
        box.wait_for_text("work", f"back {number}")
        box.start()
    terminal.press(PREFIX, "d")
    assert terminal.wait_for_exit() == 0


def test_any_command_runs_there_with_its_output_and_exit_code(box, laptop):
    (box.home / ".bashrc").write_text("echo Welcome to the box; PS1='$ '\n")

    def there(*words, **options):
        return laptop.run("--host", "devbox", *words, **options)

    assert there("agent", "list").returncode == 4
    agent = json.loads(
        there(
            "agent", "spawn", "sh", "--provider", "shell", "--cwd", "~/shop", "--json", LOCAL="secret"
        ).stdout
    )
    assert agent["cwd"] == str(box.project)
    (laptop.project / "task").write_text("echo home is $HOME.$LOCAL.")
    assert there("send", "sh", "--file", "task", "--wait", "answered").returncode == 0
    box.wait_for_text("sh", f"{box.home}..")
    assert there("agent", "show", "nobody").returncode == 3
    assert there("agent", "list", TAUWATCH_ROLE="agent").returncode == 6
    assert there("-s", "other", "session", "start").returncode == 0
    assert [row.split("\t")[0] for row in there("session", "list").stdout.splitlines()] == ["main", "other"]
    assert there("session", "kill", "other").returncode == 0
    assert laptop.run("session", "list").stdout == ""


def test_host_that_cannot_be_used_says_why(sshd, laptop):
    laptop.run("host", "add", "devbox", "--name", "bare", "--program", "/nowhere/tauwatch")
    sshd.introduce(laptop, "stranger", key=make_key(laptop.home / "other").with_suffix(""))
    with (laptop.home / "ssh_config").open("a") as config:
        config.write("BatchMode yes\n")
    for host, status, words in (
        ("bare", 3, "--program"),
        ("stranger", 6, "Permission denied"),
        ("-oProxyCommand=true", 2, "not an ssh destination"),
    ):
        done = laptop.run(f"--host={host}", "agent", "list")
        assert (done.returncode, words in done.stderr) == (status, True), done.stderr


def test_send_whose_answer_is_cut_off_is_repeated_and_not_doubled(box, sshd, laptop):
    bot = box.start().puppet(ready=False)
    sending = laptop.run_later("--host", "devbox", "send", "bot", "once", "--wait", "answered", "--json")
    until(lambda: box.call("message list"))
    sshd.wire.cut()
    bot.report("idle")
    bot.prompt(1)
    bot.take_turn("done")
    sshd.wire.mend()
    assert [each["answer"] for each in json.loads(sending.result().stdout)] == ["done"]
    assert len(box.call("message list")) == 1
