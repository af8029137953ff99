"""`tauwatch demo`, played by keys."""

import signal

import psutil
import pytest

from tauwatch.clients.demo import project, scripts
from tests.support.box import TAUWATCH
from tests.support.repository import Repository
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

QUESTION = "Run python -m unittest? [y/n]"


def start(box, **environment):
    terminal = box.terminal(TAUWATCH, "demo", **environment)
    terminal.wait_for("Scripted demo agent", QUESTION)
    return terminal


def leave(terminal):
    terminal.press(PREFIX, "d")
    assert terminal.wait_for_exit() == 0
    terminal.wait_for("the demo has been removed")


def shop_of(box):
    (path,) = box.home.glob("tmp/tauwatch-demo-*/shop")
    return Repository(box, path)


def files_of(box):
    return {
        path: path.is_file() and path.read_bytes() for path in box.home.rglob("*") if path.parent != box.bin
    }


def processes_of(box):
    home = str(box.home)
    running = psutil.process_iter(["environ"])
    return [each for each in running if (each.info["environ"] or {}).get("HOME", "").startswith(home)]


def answer_in_the_inbox(terminal, key):
    terminal.wait_for("needs you)")
    terminal.press(PREFIX, "i")
    terminal.wait_for("python -m unittest", "y allow")
    terminal.press("\x1b[H", key)
    terminal.wait_until_gone("y allow")
    terminal.press(ESCAPE)


def land(terminal, text_in_the_diff):
    terminal.press(PREFIX, "g")
    terminal.wait_for(text_in_the_diff)
    terminal.press("F")
    terminal.wait_for("Landed in main", "`python -m unittest` passed")


def test_whole_task_lands_whatever_the_user_has_set_up_and_nothing_is_left(box):
    users = Repository(box, box.home)
    users.script("hooks/pre-commit", "exit 1")
    users.script("bin/claude", f"touch {box.home}/claude-ran")
    users.write(
        {
            ".gitconfig": f"[commit]\ngpgsign = true\n[core]\nhooksPath = {box.home}/hooks\n",
            ".config/git/ignore": "*.py\n",
        }
    )
    box.configure('[agents]\nmax_working = 1\ndefault_provider = "claude"\n[keys]\nprefix = "ctrl+a"\n')
    before = files_of(box)
    terminal = start(
        box,
        GIT_DIR=str(box.home / "elsewhere"),
        GIT_CONFIG_GLOBAL=str(box.home / ".gitconfig"),
        XDG_CONFIG_HOME=str(box.home / ".config"),
    )
    shop = shop_of(box)

    answer_in_the_inbox(terminal, "y")
    terminal.wait_for("Scripted demo agent", "The tests pass.")
    terminal.press(PREFIX, "n")
    terminal.wait_for("New agent", "scripted")
    assert "claude" not in terminal.text
    terminal.press(scripts.HEALTH.task, "\r")
    terminal.wait_for("Edit tests/test_health.py", QUESTION)
    answer_in_the_inbox(terminal, "n")
    terminal.wait_for("Scripted demo agent", "I did not run the tests.")
    land(terminal, "def health")

    assert shop.git("log", "--format=%s").splitlines() == [scripts.HEALTH.task, "Open the shop"]
    assert all((shop / name).read_text() == text for name, text in scripts.HEALTH.writes.items())
    leave(terminal)
    until(lambda: not processes_of(box), lambda: [each.cmdline() for each in processes_of(box)])
    assert files_of(box) == before


def test_request_is_answered_in_the_terminal_too_and_the_check_is_real(box):
    terminal = start(box)
    terminal.press("n")
    terminal.wait_for("I did not run the tests.")
    shop = shop_of(box)
    (shop.path.with_suffix(".wt") / "login/shop/cart.py").write_text("total = None\n")
    terminal.press(PREFIX, "g")
    terminal.wait_for("shop/login.py")
    terminal.press("F")
    terminal.wait_for("FAILED")
    assert shop.git("log", "--format=%s") == "Open the shop"


def test_two_demos_run_apart_and_a_hang_up_removes_one(box):
    first, second = start(box), start(box)
    first.hang_up()
    assert shop_of(box)
    answer_in_the_inbox(second, "A")
    second.wait_for("The tests pass.")
    leave(second)
    assert not any((box.home / "tmp").iterdir())


def test_signal_during_the_start_leaves_nothing(box):
    terminal = box.terminal(TAUWATCH, "demo")
    until(lambda: any(box.home.glob("tmp/*/.tauwatch/state/sessions/demo")))
    terminal.process.kill(signal.SIGTERM)
    terminal.wait_for_exit()
    until(lambda: not processes_of(box))
    assert not any((box.home / "tmp").iterdir())


@pytest.mark.parametrize(
    ("git", "said"), [(None, "not on your PATH"), ("echo git version 2.20.1", "this is 2.20.1")]
)
def test_demo_says_that_it_needs_git(box, git, said):
    (box.bin / "git").unlink()
    if git:
        Repository(box, box.bin).script("git", git)
    terminal = box.terminal(TAUWATCH, "demo")
    assert terminal.wait_for_exit() != 0
    terminal.wait_for("The demo needs Git", said)


def test_no_other_session_has_the_scripted_provider(session):
    refusal = session.refusal("agent spawn", "bot", "--provider", "scripted")
    assert refusal.code == "not_found" and "scripted" not in refusal.hint


def test_prompt_without_a_script_is_written_down(tmp_path):
    project.write(tmp_path, scripts.HEALTH.writes)
    for prompt in ("Rewrite it in Rust", "Rename the health check"):
        script = scripts.script_for(prompt, tmp_path)
        project.write(tmp_path, script.writes)
    assert "no script" in script.answer
    (notes,) = tmp_path.glob("notes/*")
    assert notes.read_text() == "- Rewrite it in Rust\n- Rename the health check\n"


def test_reviewer_edits_nothing(tmp_path):
    prompt = f"Review the changes that another agent has made. Its task was: {scripts.HEALTH.task}"
    assert not scripts.script_for(prompt, tmp_path).writes
