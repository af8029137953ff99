"""Starting agents on a host, and its Git and Files screens, behind a real sshd."""

import shutil
import signal
from pathlib import Path

import psutil
import pytest

import tauwatch
from tests.support.openssh import Sshd
from tests.support.repository import Repository
from tests.support.tasks import Tasks, at_gate
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until
from tests.system.test_hosts import names, states

pytestmark = pytest.mark.system
RIGHT = "\x1b[C"


def joined(box, far):
    """Makes `far` the host gpu of `box`. Only it has a repository and an agent CLI."""
    with Sshd(far) as gpu:
        gpu.repo, gpu.tasks = Repository.create(far), Tasks(far)
        gpu.repo.commit({"notes.txt": "first line\n"})
        far.start()
        gpu.introduce(box, "gpu")
        (box.tauwatch_home / "hosts.toml").write_text('[gpu]\ndestination = "gpu"\n')
        box.start()
        until(lambda: states(box) == {"gpu": "up"}, lambda: box.call("host list"))
        yield gpu


@pytest.fixture
def gpu(box, machine):
    yield from joined(box, machine())


@pytest.fixture
def given_up_on(box, machine):
    """A host for whose return no command waits, as if a minute had passed."""
    (box.home / "sitecustomize.py").write_text("from tauwatch.config import hosts\nhosts.REPEATS_FOR = 0\n")
    box.environment["PYTHONPATH"] = str(box.home)
    yield from joined(box, machine())


@pytest.fixture
def older(box, machine):
    """A host whose news is that of a release from before there were queries."""
    far = machine()
    package = shutil.copytree(Path(tauwatch.__file__).parent, far.home / "site" / "tauwatch")
    feed = package / "host" / "feed.py"
    feed.write_text(feed.read_text().replace("process=_process_token(),", ""))
    far.environment["PYTHONPATH"] = str(package.parent)
    yield from joined(box, far)


def watchers(box):
    def is_one(process):
        try:
            return "tauwatch.runtime.files.watcher" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(is_one, psutil.Process(box.pid).children()))


def cut_off_task(box, gpu, lost):
    """A task whose request or answer is lost with the link. With no name, a second would get another."""
    (gpu.wire.outward if lost == "request" else gpu.wire.back).clear()
    starting = box.later("task", "Add hats", "--name", "@gpu", "--provider", "claude", "--cwd", "~/shop")
    until(lambda: gpu.wire.held_up if lost == "request" else gpu.tasks.names)
    gpu.wire.cut()
    return starting


def test_agent_starts_with_the_hosts_paths_and_environment(box, gpu):
    agent = box.call("agent spawn", "sh@gpu", "--provider", "shell", "--cwd", "~/shop", MINE="here")
    assert (agent["name"], agent["host"], agent["cwd"]) == ("sh@gpu", "gpu", str(gpu.box.project))
    assert names(box) == ["sh@gpu"]
    box.send("sh@gpu", "echo [$MINE$HOME]")
    gpu.box.wait_for_text("sh", f"[{gpu.box.home}]")
    assert (
        box.call("agent spawn", "kid@gpu", "--provider", "shell", "--parent", "sh@gpu")["parent"] == "sh@gpu"
    )

    def refused(name, *options, **identity):
        return box.refusal("agent spawn", name, "--provider", "shell", *options, **identity)

    assert "On gpu: 'nowhere' does not exist" in refused("new@gpu", "--cwd", "nowhere").message
    assert [refused(name).code for name in ("sh@gpu", "new@cpu", "@gpu", "new@", "a@b@gpu")] == [
        *("name_in_use", "not_found", "bad_input", "bad_input", "bad_input")
    ]
    assert refused("new", "--parent", "sh@gpu").code == "bad_usage"
    assert refused("new@gpu", **box.puppet().identity).code == "unauthorized"
    assert gpu.tasks.names == ["sh", "kid"]


@pytest.mark.parametrize("lost", ["request", "answer"])
def test_task_that_is_cut_off_starts_once(box, gpu, lost):
    starting = cut_off_task(box, gpu, lost)
    gpu.wire.mend()
    assert [each["name"] for each in starting.result()] == ["add-hats@gpu"]
    assert (gpu.tasks.names, len(gpu.box.call("message list"))) == (["add-hats"], 1)


def test_task_is_not_repeated_to_a_session_that_has_crashed_since(box, gpu):
    starting = cut_off_task(box, gpu, "answer")
    until(lambda: gpu.tasks.prompts("add-hats"))
    gpu.box.stop(signal.SIGKILL)
    gpu.box.start()
    gpu.wire.mend()
    assert ("may have run" in starting.exception().message, gpu.tasks.names) == (True, ["add-hats"])


def test_form_offers_the_hosts_providers_and_folders_and_starts_one_task_there(box, given_up_on):
    gpu = given_up_on
    other = Repository.create(gpu.box, gpu.box.home / "warehouse")
    other.commit({"stock": "none\n"})
    other.script(".git/hooks/post-checkout", f"touch ~/begun; {at_gate('checkout')}")
    terminal = box.attach(size=(140, 30))
    terminal.press(PREFIX, "n")
    terminal.wait_for("New agent", "● this machine", "○ gpu")
    assert "claude" not in terminal.text
    gpu.wire.cut()
    until(lambda: states(box) == {"gpu": "down"})
    terminal.press("Count [[echo 3 >count]]\t", RIGHT)
    terminal.wait_for("gpu is down")
    terminal.wait_until_gone("Provider")
    gpu.wire.mend()
    until(lambda: states(box) == {"gpu": "up"})
    terminal.press("\r")
    terminal.wait_for("● claude", str(gpu.box.project), "Worktree")

    terminal.press("\t" * 8, "\x15", "~/ware\t")
    terminal.wait_for("~/warehouse/")
    terminal.press("\r")
    until((gpu.box.home / "begun").exists)
    gpu.wire.cut()
    terminal.wait_for("was cut before it answered")
    gpu.tasks.open_gate("checkout")
    gpu.wire.mend()
    until(lambda: states(box) == {"gpu": "up"})
    terminal.press("\r")
    terminal.wait_until_gone("New agent")
    (name,) = gpu.tasks.names
    terminal.wait_for(f"@{name}@gpu")
    until((gpu.box.home / "warehouse.wt" / name / "count").exists, gpu.tasks.describe)


def test_git_screen_follows_the_host_until_it_closes_or_the_link_drops(box, gpu):
    box.call("agent spawn", "sh@gpu", "--provider", "shell", "--cwd", "~/shop")
    terminal = box.attach()
    terminal.press(PREFIX, "g")
    terminal.wait_for("Nothing is uncommitted")
    gpu.repo.write({"notes.txt": "second line\n"})
    terminal.wait_for("notes.txt", "second line")
    terminal.press(" ", "C", "\r", "From afar\r")
    terminal.wait_for("Nothing is uncommitted")
    assert gpu.repo.git("log", "-1", "--format=%s") == "From afar"

    assert len(watchers(gpu.box)) == 1
    gpu.wire.cut()
    terminal.wait_for("gpu is down")
    until(lambda: not watchers(gpu.box))
    gpu.repo.write({"meanwhile.txt": "while away\n"})
    gpu.wire.mend()
    terminal.wait_for("meanwhile.txt", "while away")
    terminal.wait_until_gone("gpu is down")
    terminal.press(ESCAPE)
    until(lambda: not watchers(gpu.box))


def test_files_screen_and_editor_follow_the_host(box, gpu):
    (box.project / "notes.txt").write_text("this machine's\n")
    box.call("agent spawn", "sh@gpu", "--provider", "shell", "--cwd", "~/shop")
    terminal = box.attach()
    terminal.press(PREFIX, "f")
    terminal.wait_for("Files", "notes.txt")
    gpu.repo.write({"new.txt": ""})
    terminal.wait_for("new.txt")
    terminal.press("p", "notes.txt\r")
    terminal.wait_for("Edit", "first line")
    until(lambda: not watchers(gpu.box))
    gpu.repo.write({"notes.txt": "rewritten\n"})
    terminal.wait_for("rewritten")
    terminal.press("and ", "\x13")
    terminal.wait_for("Saved.")
    assert (gpu.repo / "notes.txt").read_text() == "and rewritten\n"


def test_older_host_says_what_it_lacks_and_is_sent_no_task_twice(box, older):
    starting = cut_off_task(box, older, "answer")
    older.wire.mend()
    assert "may have run" in starting.exception().message
    until(lambda: names(box) == ["add-hats@gpu"])
    terminal = box.attach(size=(160, 30))
    terminal.press(PREFIX, "f")
    terminal.wait_for("Files", "gpu runs an older version", "Ctrl-r refreshes")
    terminal.press(ESCAPE, PREFIX, "n", "\t", RIGHT)
    terminal.wait_for("New agent", "gpu runs an older version")
