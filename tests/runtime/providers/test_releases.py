"""OpenCode is launched as its version needs."""

import pytest

from tests.support.scripts import put_script


def launched_with(box, name):
    box.call("agent spawn", name, "--provider", "opencode", "--model", "mock/one")
    box.wait_for_text(name, "arguments:")
    return box.read(name).split()[1:]


@pytest.mark.parametrize(
    ("when_asked", "arguments"),
    [
        ("echo 1.19.5", ["--model=mock/one"]),
        ("echo opencode v2.2.5", ["--standalone"]),
        ("echo opencode v3.0.0", ["--standalone"]),
        ("false", ["--model=mock/one"]),
    ],
)
def test_version_behind_a_shim_is_asked_for_at_each_launch(session, when_asked, arguments):
    put_script(
        session, "opencode", '[ "$1" = --version ] && exec sh ~/version\necho arguments: "$@"; exec cat'
    )
    (session.home / "version").write_text("echo 1.18.33")
    assert launched_with(session, "before") == ["--model=mock/one"]
    (session.home / "version").write_text(when_asked)
    assert launched_with(session, "after") == arguments
