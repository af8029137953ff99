"""Status, diffs, staging and discarding, on real repositories."""

import os

import pytest

from tests.support.repository import TWENTY, Repository

NAMES = ("with space.txt", "café 日本.txt", "-dash.txt", "star*[x].txt", ":colon", 'new\nline"')
TWO_HUNKS = TWENTY.replace("line 1\n", "first\n").replace("line 20\n", "last")


def marks(session):
    return {each["path"]: (each["staged"], each["unstaged"]) for each in session.call("git status")["files"]}


def hunks(session, *words):
    return [hunk["hunk"] for diff in session.call("git diff", *words) for hunk in diff["hunks"]]


def test_any_name_is_staged_unstaged_discarded_and_brought_back(session, repo):
    repo.commit(dict.fromkeys((*NAMES, "starry.txt"), "old\n"))
    repo.write(dict.fromkeys((*NAMES, "starry.txt"), "new\n"))
    for name in NAMES:
        assert session.call("git diff", "--", name)[0]["hunks"][0]["lines"] == ["-old", "+new"]
        session.call("git stage", "--", name)
        assert [path for path, (staged, _) in marks(session).items() if staged] == [name]
        session.call("git unstage", "--", name)
        session.call("git discard", "--", name)
        assert (repo / name).read_text() == "old\n"
        session.call("git undo-discard")
        assert (repo / name).read_text() == "new\n"
        assert session.call("git show", "HEAD", "--", name)["text"] == "old\n"


def test_name_that_is_not_utf8_is_given_back_as_it_is_shown(session, repo):
    (repo / os.fsdecode(b"caf\xe9")).write_text("x")
    assert "caf\\\\xe9" in session.run("git", "status").stdout
    session.call("git stage", "caf\\xe9")
    assert marks(session) == {"caf\\xe9": ("added", None)}


def test_before_the_first_commit(session):
    assert session.refusal("git status").code == "not_a_repository"
    repo = Repository.create(session)
    repo.write({"a": "one\n"})
    status = session.call("git status")
    assert (status["branch"], status["commit"], session.call("git log")) == ("main", None, [])
    session.call("git stage", ".")
    assert session.call("git diff", "--staged")[0]["hunks"][0]["lines"] == ["+one"]
    session.call("git unstage", "a")
    assert marks(session) == {"a": (None, "untracked")}
    for words in (
        ("git stash push",),
        ("git undo-commit",),
        ("git diff", "--base"),
        ("git commit", "--amend"),
    ):
        assert "no commit yet" in session.refusal(*words).message
    session.call("git stage", "a")
    session.call("git commit", "first")
    session.call("git undo-commit")
    assert marks(session) == {"a": ("added", None)}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_hunks_are_staged_unstaged_and_discarded_one_at_a_time(session, repo, end):
    repo.commit({"a.txt": TWENTY.replace("\n", end)})
    repo.write({"a.txt": (edited := TWO_HUNKS.replace("\n", end))})
    first, second = hunks(session)
    session.call("git stage", "a.txt", "--hunk", second)
    assert repo.git("show", ":a.txt") == TWENTY.replace("line 20\n", "last").replace("\n", end)
    assert session.refusal("git stage", "a.txt", "--hunk", second).code == "conflict"
    session.call("git stage", "a.txt", "--hunk", first)
    session.call("git unstage", "a.txt", "--hunk", hunks(session, "--staged")[1])
    session.call("git discard", "a.txt", "--hunk", hunks(session)[0])
    assert (repo / "a.txt").read_bytes().decode() == TWENTY.replace("line 1\n", "first\n").replace("\n", end)
    session.call("git undo-discard")
    assert (repo / "a.txt").read_bytes().decode() == edited


def test_users_filters_apply_to_diffs_and_hunks(session, repo):
    repo.git("config", "filter.caps.clean", "tr A-Z a-z")
    repo.git("config", "filter.caps.smudge", "tr a-z A-Z")
    repo.commit({".gitattributes": "*.txt filter=caps\n", "a.txt": TWENTY.upper()})
    repo.write({"a.txt": TWO_HUNKS.upper()})
    objects = repo.git("count-objects")
    first, _ = hunks(session)
    assert repo.git("count-objects") == objects
    session.call("git discard", "a.txt", "--hunk", first)
    assert (repo / "a.txt").read_text() == TWENTY.replace("line 20\n", "last").upper()


def test_renames_binaries_modes_links_and_submodules(session, repo):
    library = Repository.create(session, session.home / "library")
    library.commit({"x": "1"})
    repo.git("submodule", "add", library.path, "vendor")
    repo.commit({"logo.png": b"\x89PNG\0one", "run.sh": "true\n"})
    repo.git("mv", "a.txt", "b.txt")
    repo.write({"logo.png": b"\x89PNG\0other"})
    (repo / "run.sh").chmod(0o755)
    (repo / "link").symlink_to("b.txt")
    Repository(session, repo / "vendor").commit({"x": "2"})
    notes = {each["path"]: each["note"] or each["hunks"][0]["lines"][0] for each in session.call("git diff")}
    assert notes.pop("vendor").startswith("Submodule")
    assert notes == {
        "logo.png": "Binary file, 8 -> 10 bytes",
        "run.sh": "Mode 100644 -> 100755",
        "link": "+b.txt",
    }
    (renamed,) = session.call("git diff", "--staged")
    assert (renamed["change"], renamed["old_path"], renamed["path"]) == ("renamed", "a.txt", "b.txt")
    assert "another repository" in session.refusal("git discard", ".").message
    session.call("git discard", "logo.png", "run.sh", "link")
    assert set(marks(session)) == {"b.txt", "vendor"}
    session.call("git undo-discard")
    assert os.readlink(repo / "link") == "b.txt" and os.access(repo / "run.sh", os.X_OK)
    session.call("git stage", ".")
    session.call("git commit", "all")
    changes = {each["path"]: each["change"] for each in session.call("git diff", "--commit", "HEAD")}
    assert changes == {"b.txt": "renamed", "link": "added"} | dict.fromkeys(
        ("logo.png", "run.sh", "vendor"), "modified"
    )
    assert session.call("git show", "HEAD", "logo.png")["reason"] == "unsupported_content"
    session.call("git undo-commit")
    session.call("git unstage", "b.txt")
    assert (marks(session)["a.txt"], marks(session)["b.txt"]) == ((None, "deleted"), (None, "untracked"))


def test_diff_against_the_base_has_committed_and_uncommitted_work_and_none_of_the_bases(session, repo):
    repo.git("switch", "-c", "topic")
    repo.commit({"done": "1\n", "undone": "1\n"})
    repo.git("switch", "main")
    repo.commit({"theirs": "0\n"})
    repo.git("switch", "topic")
    repo.write({"done": "2\n", "new": "3\n"})
    (repo / "undone").unlink()
    lines = {each["path"]: each["hunks"][0]["lines"] for each in session.call("git diff", "--base")}
    assert lines == {"done": ["+2"], "new": ["+3"]}
    assert [each["path"] for each in session.call("git diff", "--against", "main")] == [
        "done",
        "new",
        "theirs",
    ]
    assert session.refusal("git diff", "--commit=--all").code == "not_found"


def test_discarding_and_undoing_never_overwrite_other_work(session, repo):
    repo.write({"a.txt": "mine"})
    session.call("git discard", "a.txt")
    repo.write({"a.txt": "the agent's"})
    assert session.refusal("git undo-discard").code == "conflict"
    (kept,) = session.call("git discards")
    assert (repo / kept["kept_in"] / "a.txt").read_text() == "mine"
    (repo / "a.txt").unlink()
    repo.write({"a.txt/inside": "precious"})
    assert session.refusal("git discard", "a.txt").code == "conflict"
    assert (repo / "a.txt/inside").exists()
    assert session.refusal("git discard", "../elsewhere").code == "bad_input"
    assert session.refusal("git unstage", "a.txt").code == "not_found"


def test_ignore_adds_exactly_that_name(session, repo):
    repo.write({".gitignore": "*.log", "star*[x] ": "", "starryx": ""})
    session.call("git ignore", "star*[x] ")
    assert set(marks(session)) == {".gitignore", "starryx"}
    assert (repo / ".gitignore").read_text().startswith("*.log\n/")
    assert "tracked" in session.refusal("git ignore", "a.txt").message


def test_printed_diff_holds_no_escape_sequence(session, repo):
    repo.write({"a.txt": "\x1b]52;c;eA==\x07\n"})
    printed = session.run("git", "diff").stdout
    assert "modified a.txt" in printed and "\x1b" not in printed


def test_agents_may_not_use_git_files_or_worktrees_through_tauwatch(session, repo):
    bot = session.puppet()
    for words in (
        ("git status",),
        ("file open", "a.txt"),
        ("worktree enable", "bot"),
        ("review send", "bot"),
    ):
        assert session.refusal(*words, **bot.identity).code == "unauthorized"
