import pytest

from tests.support.repository import TWENTY


def test_rewind_keeps_later_changes_and_can_be_undone(session, repo, tasks, turn):
    turn("sed -i 's/line 2$/two/' a.txt; mkdir -p d/e; echo 1 >'d/e/a b*'; git add .; git commit -qm turn")
    head = repo.head
    repo.write({"a.txt": (repo / "a.txt").read_text() + "mine\n", "other": "mine"})
    assert tasks.said("agent", "rewind", "bot") == "Took back turn 1, in 2 files."
    assert (repo / "a.txt").read_text() == TWENTY + "mine\n" and not (repo / "d").exists()
    assert repo.head == head and repo.git("diff", "--cached") == "" and (repo / "other").exists()
    assert "already" in str(session.refusal("agent rewind", "bot"))
    assert session.call("agent rewind", "bot", "--undo")["undone"]
    assert repo.git("diff", "--numstat") == "1\t0\ta.txt"
    turn("true")
    assert tasks.prompts("shop")[-1] == "[[true]] "


def test_agent_is_told_once_with_its_next_message(session, tasks, turn):
    turn("echo 1 >one")
    session.call("agent rewind", "bot")
    session.restart()
    for text in ("second", "third"):
        assert session.send("bot", text, "--wait", "answered")["text"] == text
    session.call("agent rewind", "bot", "--undo")
    turn("true")
    _, second, third, fourth = tasks.prompts("shop")
    assert "taken back" in second and "one" in second and second.endswith("second ") and third == "third "
    assert "restored your changes to one" in fourth


def test_several_turns(session, repo, turn):
    for number in (1, 2, 3, 4):
        turn(f"echo {number} >>log")
    assert session.call("agent rewind", "bot")["turns"] == [4]
    assert session.call("agent rewind", "bot", "--to", "2")["turns"] == [2, 3]
    assert (repo / "log").read_text() == "1\n"
    for left in ("123", "1234"):
        session.call("agent rewind", "bot", "--undo")
        assert (repo / "log").read_text().split() == list(left)
    assert session.refusal("agent rewind", "bot", "--undo").code == "not_found"


@pytest.mark.parametrize(
    ("work", "later"),
    [
        ("echo 1 >one", {"one": "mine"}),
        ("rm a.txt", {"a.txt": "mine"}),
        ("rm a.txt", {"a.txt/inside": "mine"}),
        ("git rm -q a.txt", {"a.txt": "mine", ".gitignore": "a.txt"}),
        ("echo 1 >>a.txt", {"a.txt": "mine" * 3_000_000}),
    ],
    ids=["changed", "made again", "a folder", "ignored", "large"],
)
def test_conflict_changes_nothing(session, repo, turn, work, later):
    turn(f"{work}; echo 2 >two")
    repo.write(later)
    assert session.refusal("agent rewind", "bot").code == "merge_conflict"
    assert {name: (repo / name).read_text() for name in later} == later and (repo / "two").exists()
    assert not session.call("git turns", "--agent", "bot")[0]["rewound"]


def test_file_that_stopped_being_ignored_is_not_deleted(session, repo, turn):
    repo.commit({".gitignore": ".env\ndata/\n"})
    repo.write({".env": "KEY=1", "data/rows": "1"})
    turn("echo >.gitignore")
    assert session.call("agent rewind", "bot")["files"] == [".gitignore"]
    assert (repo / ".env").exists() and (repo / "data/rows").exists()


def test_modes_links_odd_names_and_line_ends_come_back(session, repo, turn):
    repo.commit({".gitattributes": "*.bat eol=crlf", "go.bat": "a\r\nb\r\n", "caf\udce9": "1", "file": "1"})
    repo.script("run", "true")
    (repo / "link").symlink_to("a.txt")
    turn("rm go.bat caf* run link file; mkdir file; echo >file/inside")
    session.call("agent rewind", "bot")
    assert (repo / "go.bat").read_bytes() == b"a\r\nb\r\n" and (repo / "link").is_symlink()
    assert (repo / "run").stat().st_mode & 0o100 and repo.git("status", "--short") == "?? link\n?? run"


def test_shared_checkout_is_said_and_asked_about(session, repo, tasks, turn):
    tasks.start("other")
    turn("echo 1 >one")
    assert (
        "may hold the work of @other" in session.run("git", "diff", "--turn", "last", "--agent", "bot").stderr
    )
    assert session.run("agent", "rewind", "bot", stdin=b"n\n").returncode == 6 and (repo / "one").exists()
    assert session.run("agent", "rewind", "bot", stdin=b"y\n").returncode == 0 and not (repo / "one").exists()


def test_two_rewinds_at_once_take_one_turn_each(session, repo, turn):
    for number in (1, 2, 3):
        turn(f"echo {number} >>log")
    both = [session.later("agent rewind", "bot") for _ in range(2)]
    assert (
        sorted(each.result()["turns"] for each in both) == [[2], [3]] and (repo / "log").read_text() == "1\n"
    )


def test_repository_with_no_commit(session, repo, turn):
    repo.git("checkout", "--orphan", "new")
    repo.git("rm", "-rf", ".")
    turn("echo 1 >one")
    assert session.call("agent rewind", "bot")["files"] == ["one"] and not (repo / "one").exists()


def test_filtered_file_is_left_alone_and_named(session, repo, turn):
    repo.git("config", "filter.strip.clean", "sed /SECRET/d")
    repo.commit({".gitattributes": "*.cfg filter=strip", "x.cfg": "a\nSECRET=mine\n"})
    turn("echo b >>x.cfg; echo 1 >one")
    assert session.call("agent rewind", "bot")["left_out"] == ["x.cfg"]
    assert (repo / "x.cfg").read_text() == "a\nSECRET=mine\nb\n" and not (repo / "one").exists()


def test_turn_that_switched_branches_is_asked_about(session, repo, turn):
    turn("git checkout -qb other; echo 1 >one")
    assert "switched branches" in str(session.refusal("agent rewind", "bot"))


def test_agent_that_is_not_running_now_shares_the_checkout_too(session, tasks, turn):
    tasks.start("other")
    session.call("agent sleep", "other")
    turn("echo 1 >one")
    assert "@other" in str(session.refusal("agent rewind", "bot"))
