import asyncio
import hashlib
import os
import signal
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core.file_content import as_bytes, as_text
from tauwatch.runtime.runtime import Runtime
from tests.support.waiting import until


@given(st.text("ab\r\né", max_size=30), st.booleans())
def test_unedited_text_gives_the_same_bytes(text, has_bom):
    data = ("\ufeff" * has_bom + text).encode()
    assert as_bytes(as_text(data), data) == data


def test_save_keeps_mode_bom_and_line_ends_and_never_overwrites_an_agent(session):
    file = session.project / "é.sh"
    file.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\nodd\n")
    file.chmod(0o750)
    opened = session.call("file open", "é.sh")
    assert (opened["text"], opened["sha256"]) == (
        "one\ntwo\nodd\n",
        hashlib.sha256(file.read_bytes()).hexdigest(),
    )

    def save(text, revision):
        return "file save", "é.sh", text, "--revision", revision

    assert session.call(*save(opened["text"], opened["revision"]))["outcome"] == "unchanged"
    saved = session.call(*save("one\nnew\nodd\n", opened["revision"]))
    assert saved["outcome"] == "saved" and saved["revision"] > opened["revision"]
    session.call("file save-as", "é.sh", "copy", "one\nnew\nodd\n")
    for each in (file, session.project / "copy"):
        assert (each.read_bytes(), each.stat().st_mode & 0o777) == (b"\xef\xbb\xbfone\r\nnew\r\nodd\n", 0o750)
    assert session.refusal("file save-as", "é.sh", "copy", "x").code == "conflict"
    assert session.refusal(*save("late", opened["revision"])).code == "stale_revision"
    file.write_text("the agent's")
    assert session.refusal(*save("mine", saved["revision"])).result["outcome"] == "stale_conflict"
    session.restart().call("file open", "é.sh")
    assert session.refusal(*save("mine", saved["revision"])).code == "stale_revision"
    assert file.read_text() == "the agent's" and sorted(os.listdir(session.project)) == ["copy", "é.sh"]


def test_roots_and_picked_paths_are_checked_on_every_read_and_save(session, claude):
    home, link = session.home, session.project / "link"
    for name in ("shop/inside", "extra/more", "private/secret", "private/sibling"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(name)
    session.call("agent set", "bot", f"add_dir={home / 'extra'}")
    assert [each["path"] for each in session.call("file list", "--agent", "bot")] == [
        f"{home}/shop",
        f"{home}/extra",
    ]
    assert session.call("file read", "../extra/more", "--agent", "bot")["text"] == "extra/more"
    link.symlink_to("inside")
    revision = session.call("file open", "link")["revision"]
    link.unlink()
    link.symlink_to(home / "private/secret")
    (session.project / "folder").symlink_to(home / "private")
    session.call("file open", "../private/secret")
    for words in (
        ("file read", "link"),
        ("file read", "link", "--agent", "bot"),
        ("file save", "link", "x", "--revision", revision),
        ("file save", "link", "x", "--revision", revision, "--agent", "bot"),
        ("file save-as", "inside", "folder/new", "x", "--agent", "bot"),
        ("file delete", "folder/secret", "--yes", "--agent", "bot"),
        ("file list", "folder", "--agent", "bot"),
        ("file read", "../private/sibling"),
    ):
        assert session.refusal(*words).code == "unauthorized_path", words
    assert session.refusal("file delete", "folder").code == "unconfirmed"
    session.call("file delete", "folder", "--yes")
    assert session.refusal("file delete", ".", "--yes").code == "conflict"
    assert (home / "private/secret").read_text() == "private/secret"


def test_what_is_not_text_opens_as_metadata_with_the_reason(session):
    png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 640, 480) + bytes(20)
    for name, data in {"a.png": png, "a.pdf": b"%PDF-1.4\n", "latin": b"caf\xe9", "huge.txt": b"x"}.items():
        (session.project / name).write_bytes(data)
    os.truncate(session.project / "huge.txt", 1 << 40)  # which nobody could read whole
    os.mkfifo(session.project / "pipe")
    picture = session.call("file open", "a.png")
    assert (picture["media_type"], picture["width"], picture["height"]) == ("image/png", 640, 480)
    assert session.call("file open", "a.pdf")["media_type"] == "application/pdf"
    for name, reason in (
        ("a.pdf", "unsupported_content"),
        ("latin", "unsupported_content"),
        ("huge.txt", "file_too_large"),
    ):
        opened = session.call("file open", name)
        assert (opened["reason"], opened["text"]) == (reason, None)
        assert session.refusal("file read", name).code == reason
        assert session.refusal("file save", name, "x", "--revision", opened["revision"]).code == reason
    assert session.refusal("file open", "pipe").code == "unsupported_content"


def test_listing_has_git_marks_and_finding_ranks_names_first(session, repo):
    repo.commit(
        {
            "src/user_model.py": "",
            "docs/use/real/mode.md": "",
            ".gitignore": "build",
            "build/user_model.o": "",
        }
    )
    repo.write({"src/new.py": ""})
    marks = {os.path.basename(each["path"]): each["change"] for each in session.call("file list", ".", "src")}
    assert {name: mark for name, mark in marks.items() if mark} == {"src": "modified", "new.py": "untracked"}
    assert [os.path.basename(each["path"]) for each in session.call("file find", "usermod")] == [
        "user_model.py",
        "mode.md",
    ]


@pytest.mark.parametrize("theirs", ["1\n2\n3\n4\nAGENT\n", "AGENT\n2\n3\n4\n5\n"])
def test_draft_outlives_a_crash_and_merges_without_writing(session, theirs):
    (file := session.project / "f").write_text("1\n2\n3\n4\n5\n")
    revision = session.call("file open", "f")["revision"]
    file.write_text(theirs)
    session.call("file draft keep", "d1", "f", "MINE\n2\n3\n4\n5\n", "--revision", revision)
    session.stop(signal.SIGKILL)
    session.start()
    assert "unsaved changes" in until(lambda: session.inbox("problem"))[0]["title"]
    assert session.call("file draft restore", "d1")["revision"] == 0
    assert "MINE\n" in session.run("file", "draft", "restore", "d1").stdout
    merged = session.call("file draft restore", "d1", "--merge")
    conflict = "<<<<<<< yours\nMINE\n=======\nAGENT\n>>>>>>> on disk\n2\n3\n4\n5\n"
    assert (merged["conflicts"], merged["text"]) == (
        (True, conflict) if theirs[0] == "A" else (False, "MINE\n2\n3\n4\nAGENT\n")
    )
    assert file.read_text() == theirs
    session.call("file draft discard", "d1")
    assert session.call("file draft list") == session.inbox() == []


async def test_views_of_one_file_share_a_watcher_and_all_hear_of_a_change(tmp_path):
    runtime = await Runtime.open(SessionView("main", "/", 0), tmp_path, tmp_path)
    (file := tmp_path.resolve() / "f").write_text("one")
    documents, heard = runtime.documents, [asyncio.Queue(), asyncio.Queue()]
    first = (await documents.read(str(file))).revision
    stop_one = documents.follow(str(file), heard[0].put_nowait)
    watcher = documents[str(file)].watcher
    stop_other = documents.follow(str(file), heard[1].put_nowait)
    file.write_text("two")
    assert await heard[0].get() == await heard[1].get() > first
    stop_one()
    assert documents[str(file)].watcher is watcher
    stop_other()
    await asyncio.wait([watcher])
    await runtime.stop()
