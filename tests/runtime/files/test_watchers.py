"""Watchers of files go on, whatever happens to them, and do no more than is needed."""

import asyncio
import contextlib
import os

import pytest

from tauwatch.runtime.files import tree_watch
from tests.support.processes import end, helpers
from tests.support.repository import Repository
from tests.support.waiting import PATIENCE, until

LATIN = os.fsdecode(b"caf\xe9")


class Followed:
    def __init__(self, roots):
        self.roots = roots
        self.reports = asyncio.Queue()

    async def next(self):
        return await asyncio.wait_for(self.reports.get(), PATIENCE)

    async def until(self, root):
        """All that is reported up to that root."""
        seen = set()
        while str(root) not in seen:
            seen |= await self.next()
        return seen


@pytest.fixture
async def followed(box):
    """Three repositories, once their watch has begun."""
    roots = [Repository.create(box, box.home / name).path for name in "abc"]
    followed = Followed(roots)
    task = asyncio.create_task(tree_watch.follow(list(map(str, roots)), followed.reports.put, pause=0.01))
    assert await followed.next() == set(map(str, roots))
    yield followed
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await task


async def test_new_folder_is_watched_and_disturbs_no_other_tree(followed):
    one, other, untouched = followed.roots
    (one / "new/deep").mkdir(parents=True)
    seen = await followed.until(one)
    (one / "new/deep/early").touch()  # two reports that are read together count as one
    seen |= await followed.until(one)  # when the new folder's watch has begun
    (other / "folder").mkdir()
    seen |= await followed.until(other)
    (other / "folder/early").touch()
    seen |= await followed.until(other)
    (one / "new/deep/file").touch()
    seen |= await followed.until(one)
    assert str(untouched) not in seen


async def test_name_that_is_not_utf8_does_not_end_the_watch(followed, caplog):
    one, other, _ = followed.roots
    (one / LATIN).touch()
    await followed.until(one)
    (other / "early").touch()  # two reports that are read together count as one
    await followed.until(other)  # when the watch has begun again
    (other / "file").touch()
    assert await followed.next() == {str(other)}
    assert "started again" in caplog.text


async def test_folder_whose_name_is_not_utf8_is_polled(followed):
    one = followed.roots[0]
    (one / LATIN).mkdir()
    while await followed.next() != {str(one)}:
        pass
    assert await followed.next() == {str(one)}


@pytest.mark.parametrize(("folder", "broken"), [("library/prompts", "classes/bad.toml"), ("", "config.toml")])
def test_name_that_is_not_utf8_does_not_end_the_watch_of_the_users_files(session, folder, broken):
    log = session.session_directory / "session.log"

    def has_failed():
        session.library_file(os.path.join(folder, LATIN), "x")
        return "started again" in log.read_text()

    until(has_failed)
    session.library_file(broken, "[")
    until(lambda: session.query("SELECT 1 FROM inbox WHERE is_open"))  # a command would read the file itself


def test_watcher_that_dies_is_started_again_and_one_that_keeps_dying_is_shown(session, repo):
    def titles():
        return [item["title"] for item in session.inbox("problem")]

    for name in "ab":
        session.shell(name, "--worktree")
        (session.home / "shop.wt" / name / "file").touch()
    until(titles)
    end(helpers(session, "watcher"))
    (session.home / "shop.wt/a/file").unlink()
    until(lambda: not titles())
    until(lambda: end(helpers(session, "watcher")) or titles())
    assert titles() == ["worktrees are not being compared"]
