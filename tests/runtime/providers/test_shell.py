import shutil
import signal
import sys

import pytest

from tests.support.waiting import until


@pytest.mark.parametrize("program", ["bash", "sh"])
def test_messages_wait_for_the_prompt_and_end_at_submitted(session, program):
    session.environment["SHELL"] = str(session.bin / program)
    session.shell("sh")
    session.send("sh", "head -n 1 >taken")
    behind = session.send("sh", "echo $((6 * 7))")
    session.wait("sh", "busy")
    session.wait_for_delivery(behind, delivery_state="queued", reason="busy")

    until((session.project / "taken").exists)  # while a line editor has the terminal, Enter ends no line
    session.call("agent input", "sh", "typed\r")
    session.wait_for_text("sh", "42")
    session.wait_for_delivery(behind, delivery_state="submitted", delivery_phase="finished")
    assert (session.project / "taken").read_text() == "typed\n"


def test_half_typed_command_holds_a_message(session):
    session.shell("sh")
    session.call("agent input", "sh", "echo abc")
    assert session.send("sh", "echo xyz")["reason"] == "user_draft"
    session.call("agent input", "sh", "\r")
    session.wait_for_text("sh", "$ echo abc\nabc\n$ echo xyz\nxyz\n")


def test_builtin_that_reads_a_line_is_not_a_prompt(session):
    session.shell("sh")
    session.send("sh", "read -p 'sure? ' answer")
    session.wait_for_text("sh", "\nsure?")
    assert session.send("sh", "y")["reason"] == "busy"


@pytest.mark.parametrize(
    ("program", "keys", "shown"),
    [
        ("bash", "echo abc \\\r", "\n>"),
        ("bash", "read -e -p 'Delete all? ' answer\r", "\nDelete all?"),
        ("sh", "printf 'Sure [y/N] '; read answer\r", "\nSure"),
        ("bash", "\x1b", "$"),
    ],
    ids=["continuation", "question", "question without a line editor", "half a key"],
)
def test_message_is_not_typed_where_the_shell_waits_for_something_else(session, program, keys, shown):
    session.environment["SHELL"] = str(session.bin / program)
    session.shell("sh")
    session.call("agent input", "sh", keys)
    session.wait_for_text("sh", shown)
    delivery = session.send("sh", "echo $((6 * 7))")
    session.wait_for_delivery(delivery, reason="user_draft" if keys == "\x1b" else "no_evidence")
    session.call("agent input", "sh", "\x03")
    session.wait_for_text("sh", "\n42")


def test_keys_that_a_program_left_unread_are_a_draft(session):
    session.shell("sh")
    session.send("sh", "mkfifo gate; sh -c 'stty -icanon; echo $((1 + 1))nd; cat gate'")
    session.wait_for_text("sh", "2nd")
    session.call("agent input", "sh", "abc")
    (session.project / "gate").write_text("\n")
    session.wait_for_text("sh", "$ abc")
    session.wait_for_delivery(session.send("sh", "xyz"), reason="user_draft")


def test_draft_is_remembered_across_a_crash(session):
    session.shell("sh")
    session.call("agent input", "sh", "abc")
    session.wait_for_text("sh", "abc")
    session.stop(signal.SIGKILL)
    assert session.start().send("sh", "xyz")["reason"] == "user_draft"


@pytest.mark.parametrize("keys", ["abc\x17", "abc\x01\x0b", "exec sh\r"])
def test_empty_prompt_is_ready_however_it_came_about(session, keys):
    session.shell("sh")
    session.call("agent input", "sh", keys)
    session.send("sh", "echo $((6 * 7))")
    session.wait_for_text("sh", "\n42")


OWN, TYPED, ASKING = "at its own prompt", "with something typed", "press Ctrl-c there"
RUNNING, REPLACED = "another shell", "for a new shell"
START_UP_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "sh": ".shrc"}
TRANSIENT = """
precmd() { PROMPT=$'%~ %*\\n%(?.❯.✗) ' }
zle-line-finish() { PROMPT='❯ '; zle reset-prompt }
zle -N zle-line-finish
RPROMPT='%*'
bindkey -e
"""
# A shell, its start-up file, and steps: keys, a text that they bring up, and where the shell then is.
SET_UPS = {
    "questions and continuations": (
        "bash",
        "PS1='> '; ask() { read -e -p 'Name ' x; }",
        [
            ("", ">", OWN),
            ("if true\r", "true\n>", ASKING),
            ("then :; fi\r", "fi\n>", OWN),
            ("cat <<E\r", "E\n>", ASKING),
            ("it's\rE\r", "\nit's\n>", OWN),
            ("ask\r", "\nName", ASKING),
            ("Ann\r", "Ann\n>", OWN),
            ("read -n 1 -p 'Key ' x; echo\r", "\nKey", RUNNING),
            ("y", "Key y\n>", OWN),
            ("PS1='\\w\\n\\t: '\r", "~/shop\n", OWN),
        ],
    ),
    "vi mode, no paste marks and no job control": (
        "bash",
        "PS1='$ '; set -o vi; bind 'set enable-bracketed-paste off'",
        [
            ("", "$", OWN),
            ("abc", "abc", TYPED),
            ("\x1bdd", "", TYPED),
            ("i", "", OWN),
            ("set +m; bash; echo back$?\r", "\n$", RUNNING),
            ("exit\r", "back0", OWN),
        ],
    ),
    "a start-up file that asks, and a job that prints": (
        "bash",
        "read -p 'Pick one > ' x; PS1='$ '; mkfifo gate",
        [
            ("", "Pick one >", ASKING),
            ("1\r", "$", OWN),
            ("cat gate & (echo news$? >gate &)\r", "news0", OWN),
            ("\r", "", OWN),
        ],
    ),
    "zsh with a transient prompt": (
        "zsh",
        f"{TRANSIENT}setopt correct",
        [
            ("", "❯", OWN),
            ("false\r", "✗", OWN),
            ("\x12", "bck-i-search", TYPED),
            ("\x07", "", OWN),
            ("print -z ls\r", "❯ ls", TYPED),
            ("\x15", "", OWN),
            ("sl\r", "[nyae]?", RUNNING),
            ("n", "not found", OWN),
            ("echo 'a\r", "quote>", ASKING),
            ("\x03", "", OWN),
        ],
    ),
    "fish": (
        "fish",
        "function fish_prompt; echo -n (prompt_pwd)'> '; end; function ask; read -P 'Name ' x; end",
        [
            ("", "shop>", OWN),
            ("cd /usr\r", "/usr>", OWN),
            ("echo abc\r", "\nabc", OWN),
            ("ec", "\nabc\n/usr> ec", TYPED),
            ("\x7f\x7f", "", OWN),
            ("ask\r", "\nName", ASKING),
            ("Ann\r", "Name Ann", OWN),
        ],
    ),
    "a slow first prompt": (
        "fish",
        "set n 0; function fish_prompt; while test $n -lt 50000; set n (math $n + 1); end; "
        "echo -n (prompt_pwd)'> '; end",
        [
            ("", "shop>", OWN),
            ("cd /usr\r", "/usr>", OWN),
        ],
    ),
    "no line editor": (
        "sh",
        "PS1='$ '",
        [
            ("", "$", OWN),
            ("printf 'Name '; read x\r", "\nName", ASKING),
            ("Ann\r", "Ann\n$", OWN),
        ],
    ),
}


def wait_for_place(session, words):
    def place():
        return session.call("agent explain", "sh")["evidence"].get("shell", "")

    until(lambda: place().endswith(words), lambda: f"{place()}\n{session.read('sh')}")


@pytest.mark.parametrize(("program", "start_up", "steps"), SET_UPS.values(), ids=SET_UPS)
def test_shell_is_ready_at_its_own_empty_prompt_and_nowhere_else(session, program, start_up, steps):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    file = session.library_file(session.home / START_UP_FILES[program], f"{start_up}\n")
    # Or fish starts to read every manual page.
    (session.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    session.call("agent spawn", "sh", "--provider", "shell", SHELL=path, ENV=str(file))
    for keys, shown, place in steps:
        if keys:
            session.call("agent input", "sh", "--", keys)
        session.wait_for_text("sh", shown)
        wait_for_place(session, place)
        if place != OWN:
            assert session.refusal("send", "sh", "true", "--policy", "live")
    session.send("sh", "touch ~/ran")
    until((session.home / "ran").exists, lambda: session.read("sh"))


@pytest.mark.parametrize(
    "command", [f"{sys.executable} -q", "sh -c 'printf \"$ \"; read x'"], ids=["python", "a script"]
)
def test_program_that_replaces_the_shell_is_typed_nothing(session, command):
    session.shell("sh")
    session.send("sh", f"exec {command}")
    delivery = session.send("sh", "true")
    wait_for_place(session, REPLACED)
    session.wait_for_delivery(delivery, delivery_state="queued", reason="no_evidence")
