"""The two files of the user's that `host` and `remote` commands edit."""

import base64
import json
import stat

import pytest

from tests.support.waiting import until


def public_key(box, seed):
    blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes([seed]) * 32
    (path := box.project / f"{seed}.pub").write_text(f"ssh-ed25519 {base64.b64encode(blob).decode()} me\n")
    return path


def pair(box, name, key, *options, answer=b"y\n"):
    return box.run("remote", "pair", name, "--key", key, *options, stdin=answer)


@pytest.mark.parametrize(
    "theirs", [b"", b"# caf\xe9\r\n\r\nssh-rsa AAAA tauwatch:phone:full\r\n", b"ssh-rsa AAAA no newline"]
)
def test_pairing_adds_one_line_and_leaves_the_rest_as_it_was(box, theirs):
    (box.home / ".ssh").mkdir()
    (real := box.home / "dotfile").write_bytes(theirs)
    real.chmod(0o640)
    (link := box.home / ".ssh" / "authorized_keys").symlink_to(real)
    done = pair(box, "phone", public_key(box, 1), "--role", "inbox")
    (device,) = json.loads(box.run("remote", "list", "--json").stdout)
    assert (done.returncode, device["role"], device["fingerprint"] in done.stderr) == (0, "inbox", True)
    added = real.read_bytes().removeprefix(theirs).lstrip(b"\n")
    assert (added.startswith(b'restrict,pty,command="'), added.count(b"\n")) == (True, 1)
    real.write_bytes(real.read_bytes().replace(b"restrict,", b'from="10.0.0.0/8",restrict,'))
    assert box.run("remote", "revoke", "phone").returncode == 0
    assert real.read_bytes() in (theirs, theirs + b"\n")
    assert (link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)


def test_devices_paired_at_once_are_all_kept_in_a_private_file(box):
    runs = [box.run_later("remote", "pair", f"d{n}", "--key", public_key(box, n), "--yes") for n in range(5)]
    assert [each.result().returncode for each in runs] == [0] * 5
    assert len(box.run("remote", "list").stdout.splitlines()) == 5
    assert [stat.S_IMODE((box.home / each).stat().st_mode) for each in (".ssh", ".ssh/authorized_keys")] == [
        0o700,
        0o600,
    ]


def test_pairing_that_is_refused_changes_nothing(box):
    first, second = public_key(box, 1), public_key(box, 2)
    pair(box, "first", first)
    before, line = (box.home / ".ssh" / "authorized_keys").read_bytes(), second.read_text()
    assert [pair(box, "new", second, answer=answer).returncode for answer in (b"n\n", b"")] == [6, 6]
    assert [
        pair(box, *given).returncode
        for given in (("first", second), ("new", first), ("a b", second), ("new", "none"))
    ] == [6, 6, 2, 3]
    assert box.run("remote", "pair", "new", "--key", second, "--yes", TAUWATCH_ROLE="agent").returncode == 6
    assert pair(box, "new", second, "--yes", "--fingerprint", "SHA256:another").returncode == 6
    for text in (
        "",
        line * 2,
        f'command="sh" {line}',
        line[:48],
        line.replace("ed25519", "rsa"),
        "x" * 70_000,
    ):
        second.write_text(text)
        assert pair(box, "new", second).returncode == 2
    assert (box.home / ".ssh" / "authorized_keys").read_bytes() == before
    assert box.run("remote", "revoke", "nobody").returncode == 3


def test_command_line_asks_before_it_pairs(session):
    session.puppet()
    terminal = session.attach()
    terminal.command(f"remote pair phone --key {public_key(session, 1).name}")
    terminal.wait_for("Go ahead?", "SHA256:")
    assert session.call("remote list") == []
    terminal.press("y")
    until(lambda: session.call("remote list"))


def test_hosts_file_keeps_comments_and_a_fault_in_it_is_named(box):
    (path := box.tauwatch_home / "hosts.toml").write_bytes(
        '\ufeff# café\r\n[old]\r\ndestination = "old"\r\n'.encode()
    )
    assert box.run("host", "add", "ssh://me@dev.example.com:22", "--remote-session", "work").returncode == 0
    rows = "old\told\tmain\tunknown\t-\ndev.example.com\tssh://me@dev.example.com:22\twork\tunknown\t-\n"
    assert (box.run("host", "list").stdout, "# café" in path.read_text()) == (rows, True)
    refused = ("add other --name old", "add -- -oProxyCommand=x", "add dev --name a@b", "remove nobody")
    assert [box.run("host", *line.split()).returncode for line in refused] == [6, 2, 2, 3]

    box.start()  # with no ssh on its PATH
    until(lambda: {host["state"] for host in box.call("host list")} == {"down"})
    path.write_text('[old]\ndestinaton = "old"\n')
    assert ["destinaton" in item["body"] for item in until(box.inbox)] == [True]
    assert (box.run("host", "add", "new").returncode, path.read_text()) == (2, '[old]\ndestinaton = "old"\n')
