import contextlib

import psutil
import pytest

from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.settings_file import SettingsFile, SettingsRead
from tests.support.waiting import until

CLEAN = '# réglages\n[delivery]\nreceipt_timeout = "3s"\n'


def read(directory, data):
    (directory / "config.toml").write_bytes(data)
    bus, heard = Bus(), []
    bus.subscribe(SettingsRead, heard.append)
    file = SettingsFile(directory, bus, directory / "last-good")
    file.read()
    return file.current, heard[0].fault


@pytest.mark.parametrize("data", [CLEAN.encode(), CLEAN.replace("\n", "\r\n").encode("utf-8-sig")])
def test_file_reads_the_same_however_it_was_saved(tmp_path, data):
    settings, fault = read(tmp_path, data)
    assert (settings.delivery.receipt_seconds, fault) == (3, None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (b"[delivery]\nreceipt_timout = 3", "Did you mean `receipt_timeout`"),
        (b"[delivry]", "Did you mean `delivery`"),
        (b"scrollback = 5", "another table"),
        (b'[keys.bindings]\ninbox = "g"', "g is the key of both inbox and git"),
        (b'[keys.bindings]\ninbocks = "I"', "Did you mean `inbox`"),
        (b'[keys.bindings]\ninbox = "ctrl-i"', "is no key"),
        (b'[keys]\nprefix = "ctrl+a"\nbindings.inbox = "ctrl+a"', "both the prefix"),
        (b"a = " + b"[" * 100_000, "config.toml"),
        (b'[delivery]\nreceipt_timeout = "soon"', "not a duration"),
        (b'[keys]\nprefix = "ctrl+m"', "prefix must"),
        (b"\nterminal.scrollback = " + b"9" * 5000, "config.toml, line 2: a number is too large"),
        (b"agents.max_spawned = 0x" + b"f" * 5000, "config.toml, line 1: a number is too large"),
        (b'"a b".' * 50_000 + b"x=1", "nested over 100 deep"),
        (b"[" + b"'a' \t.  " * 50_000 + b"x]", "nested over 100 deep"),
        (b"x = {" + b'"\\"".' * 50_000 + b"x=1}", "nested over 100 deep"),
        (b"x = [" + b"1," * 500_000 + b"]", "over 20,000 lines, keys and values"),
        (b"".join(b"k%d%b=1\n" % (n, b".a" * 98) for n in range(5000)), "over 20,000 lines, keys and values"),
        (b'x = """' + b"a.b = [1, 2]\n" * 50_000 + b'"""', "unknown field `x`"),  # a long text is one value
        (b'budget.session = "50.5"', "budget.session must be a number, not text. Write it without quotes"),
        (b'look.theme = "pink"', "look.theme cannot be 'pink'. Use one of"),
        (b"[delivery", "line|end of document"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_fault_is_named_and_the_defaults_stay(tmp_path, data, cause):
    settings, fault = read(tmp_path, data)
    assert any(words in fault for words in cause.split("|"))
    assert settings.delivery.receipt_seconds == 10


def test_broken_file_is_in_the_inbox_until_it_is_mended(box):
    box.configure("[delivery")
    assert [item["title"] for item in box.start().inbox("problem")] == ["config.toml was not applied"]
    box.configure(CLEAN)
    until(lambda: box.inbox() == [])


def test_default_provider_its_arguments_and_the_shell_apply_at_once(session, claude):
    assert session.refusal("agent spawn", "new").exit_code == 2
    session.run("config", "set", "agents.default_provider", "claude")
    session.run("config", "set", "providers.claude.args", "--", "--permission-mode 'plan only'")
    session.run("config", "set", "terminal.shell", "sh")
    assert session.call("agent spawn", "new", "--", "--verbose")["provider"] == "claude"
    claude.wait_for_launch()
    assert "\n--permission-mode\nplan only\n--verbose\n" in "\n".join(["", *claude.arguments, ""])
    assert psutil.Process(session.shell("sh")["pid"]).cmdline() == [str(session.bin / "sh")]


@pytest.mark.parametrize(("restore", "conversation"), [("resume", "conversation-1"), ("fresh", None)])
def test_agent_that_a_stop_paused_comes_back_as_the_setting_says(session, claude, restore, conversation):
    session.call("config set", "agents.restore", restore)
    claude.hook("SessionStart", source="startup")
    claude.hook("UserPromptSubmit", prompt="hello")
    until(lambda: session.agent("bot")["conversation_id"])
    session.call("agent pause", "bot")
    assert session.call("agent resume", "bot")["conversation_id"] == "conversation-1"
    session.stop()
    assert session.start().call("agent resume", "bot")["conversation_id"] == conversation


def test_last_good_settings_outlast_a_restart_with_a_broken_file(session):
    session.call("config set", "agents.default_provider", "shell")
    session.shell("first")
    session.configure('[agents]\ndefault_provder = "shell"')
    assert session.restart().call("agent spawn", "second")["provider"] == "shell"
    assert len(session.inbox("problem")) == 1


def test_file_that_is_a_link_is_followed_with_no_command(session):
    (session.home / "dotfiles").mkdir()
    (target := session.home / "dotfiles/tauwatch.toml").write_text("[keys]\nprefix = 'ctrl+a'")
    terminal = session.attach()
    (session.tauwatch_home / "config.toml").symlink_to(target)
    terminal.wait_for("^A then")

    def is_followed():
        target.write_text("[keys]\nprefix = 'ctrl+b'")  # again, if the new watcher had not begun
        with contextlib.suppress(AssertionError):
            return until(lambda: "^B then" in terminal.text, patience=2)

    until(is_followed, lambda: terminal.text)


def test_letter_case_of_a_choice_does_not_matter(tmp_path):
    settings, fault = read(tmp_path, b'look.theme = "DARK"\ninbox.update = "Off"\nterminal.shell = "Mono"')
    assert (settings.look.theme, settings.inbox.update, fault) == ("dark", "off", None)
    assert settings.terminal.shell == "Mono"


def test_huge_number_in_any_file_is_named_and_the_session_starts(box):
    names = ("config.toml", "hosts.toml", "classes/big.toml")
    for name in names:
        box.library_file(name, "x = " + "9" * 5000)
    box.start()
    until(
        lambda: all(f"{name}, line 1: a number is too large" in str(box.inbox()) for name in names), box.inbox
    )
