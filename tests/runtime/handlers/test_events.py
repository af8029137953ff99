from tests.support.waiting import until


def changes(session, *prefixes):
    events = session.call("events", "--after", "0")["events"]
    return [(each["type"], each["data"]) for each in events if each["type"].startswith(prefixes)]


def test_git_files_worktrees_and_landings_are_events(session, repo):
    path = str(repo / "a.txt")
    revision = session.call("file open", path)["revision"]
    for _ in range(2):  # the second changes nothing
        revision = session.call("file save", path, "--revision", revision, "new")["revision"]
    session.call("git status")
    session.call("git stage", "a.txt")
    session.call("git commit", "second")
    assert session.refusal("git commit", "nothing is staged")
    (repo / "old").touch()
    session.call("file delete", "old", "--yes")
    here = {"directory": str(session.project)}
    assert changes(session, "git", "file") == [
        ("file_saved", {"path": path}),
        ("git_changed", {"command": "git stage", **here}),
        ("git_changed", {"command": "git commit", **here}),
        ("file_deleted", {"path": str(repo / "old")}),
    ]

    before = repo.git("rev-parse", "HEAD").strip()
    session.puppet("bot", "--worktree")
    cwd = session.agent("bot")["cwd"]
    (repo / cwd / "b.txt").write_text("b")
    landed = session.call("agent finish", "bot", "--check", "true")
    made = {"path": cwd, "branch": landed["branch"]}
    merged = {"branch": landed["branch"], "base": "main", "commit": repo.git("rev-parse", "HEAD").strip()}
    assert changes(session, "worktree", "check") == [
        ("worktree_created", made),
        ("check_ran", merged | {"command": "true", "passed": True}),
        ("worktree_landed", made | merged | {"before": before}),
        ("worktree_removed", made | {"branch_deleted": True}),
    ]


def test_library_and_schedule_changes_are_events(session):
    def last_is(change):
        wanted = [("library_changed", {"entry": "prompts/review", "change": change})]
        until(lambda: changes(session, "library")[-1:] == wanted, lambda: changes(session, "library"))

    session.call("library save", "prompts/review", "Look")
    last_is("added")
    file = session.library_file("library/prompts/review.md", "Look again")
    last_is("edited")
    file.unlink()
    last_is("removed")

    session.blueprint("flow", {"one": {"run": "true"}})
    next_at = session.call("schedule create", "nightly", "flow", "--every", "1d")["next_at"]
    session.call("schedule remove", "nightly")
    found = changes(session, "schedule")
    assert found[0] == ("schedule_set", {"name": "nightly", "next_at": next_at})
    assert [kind for kind, _ in found[1:]] == ["schedule_removed"]


def test_library_file_that_links_to_itself_is_only_a_problem(box):
    (folder := box.tauwatch_home / "library/prompts").mkdir(parents=True)
    (folder / "a.md").symlink_to("a.md")
    assert "prompts/a" in until(box.start().inbox)[0]["title"]
