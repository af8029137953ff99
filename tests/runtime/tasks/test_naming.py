import pytest
from hypothesis import given
from hypothesis import strategies as st

from tauwatch.common.names import check_name, name_for
from tauwatch.runtime.tasks.naming import commit_message
from tauwatch.runtime.worktrees.making import slug_of


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Add rate limiting to /login", "add-rate-limiting-login"),
        ("Don't crash on naïve café names", "dont-crash-naive-cafe"),
        ("修复登录", "task"),
        ("all", "task"),
        ("x" * 100, "x" * 28),
    ],
)
def test_name(text, name):
    assert name_for(text) == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Fix it", "Fix it"),
        ("\r\nFix it\r\n\r\nSee the log.\r\n", "Fix it\n\nSee the log."),
        ("word " * 20, f"{('word ' * 14).strip()}…\n\n{('word ' * 20).strip()}"),
    ],
)
def test_commit_message(text, message):
    assert commit_message(text) == message


@given(st.text())
def test_any_text_gives_a_name_that_an_agent_and_a_branch_can_have(text):
    name = name_for(text)
    assert check_name(name, "agent") == slug_of(name) == name
    assert len(commit_message(text).partition("\n")[0]) <= 72
