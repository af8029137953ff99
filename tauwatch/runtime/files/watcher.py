"""A process that prints the number of each directory whose files or Git state have changed.

It watches folder by folder, so that one which Git ignores costs nothing, however busy it is. What it cannot
watch, it prints at intervals. A line that begins with ! names a fault that it goes on after.
"""

import os
import queue
import sys
import threading
import time
from collections.abc import Iterable

import watchfiles

from tauwatch.runtime.files.watched_tree import WatchedTree

_POLL_EVERY = 3.0
_HAND_OVER = 2.0  # for a replaced watch to send the changes that it is still gathering
_POLLS_AT_A_LIMIT = 20  # each new try takes, for a moment, the watches that other programs could have had
_Changes = set[tuple[watchfiles.Change, str]]


def _is_readable(folder: str) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK)


class _Watch(threading.Thread):
    """One watch of a fixed set of folders. It sends None once it has begun, then changes or its fault."""

    def __init__(
        self, folders: set[str], news: "queue.Queue[tuple[_Watch, _Changes | Exception | None]]"
    ) -> None:
        super().__init__(daemon=True)
        self.ended = threading.Event()
        self._folders = folders
        self._news = news
        self.start()

    def run(self) -> None:
        has_begun = False
        while not self.ended.is_set():
            # Told to skip these itself, watchfiles would ignore every fault, inotify's limit included.
            folders = list(filter(_is_readable, self._folders))
            try:
                for changes in watchfiles.watch(
                    *folders or [os.devnull],
                    recursive=False, watch_filter=None, ignore_permission_denied=False, stop_event=self.ended,
                    debounce=1000, step=100, rust_timeout=300, yield_on_timeout=True,
                ):  # fmt: skip
                    if not has_begun:
                        self._news.put((self, None))
                    if changes:
                        self._news.put((self, changes))
                    has_begun = True
            except Exception as error:
                has_lost_folder = isinstance(error, FileNotFoundError) or not all(map(_is_readable, folders))
                if has_begun or not has_lost_folder:
                    self._news.put((self, error))
                    return


def _say(*words: object) -> None:
    """Print a line in one write, so that no reader gets half of it."""
    os.write(sys.stdout.fileno(), f"{' '.join(map(str, words))}\n".encode())


def _report(numbers: Iterable[int]) -> None:
    if found := sorted(numbers):
        _say(*found)


class _Follower:
    """Watches the trees, and the folders that appear in them.

    A watch cannot be given more folders, so those that come later have a second one, which is replaced.
    """

    def __init__(self, roots: list[str]) -> None:
        self._trees = dict(enumerate(map(WatchedTree, roots)))
        self._news: queue.Queue[tuple[_Watch, _Changes | Exception | None]] = queue.Queue()
        self._first = _Watch({each for tree in self._trees.values() for each in tree.folders}, self._news)
        self._later: list[_Watch] = []  # two while one takes over from the other
        self._later_folders: set[str] = set()
        self._waiting: set[tuple[int, str]] = set()  # new folders, and their trees' numbers
        self._beginning: set[tuple[int, str]] = set()  # those whose watch has yet to begin

    def run(self) -> None:
        """Returns when a repository has been made. Raises what a watch failed with."""
        polled_at = time.monotonic()
        while True:
            if time.monotonic() - polled_at > _POLL_EVERY:
                _report(number for number, tree in self._trees.items() if not tree.is_whole)
                polled_at = time.monotonic()
            try:
                watch, news = self._news.get(timeout=_POLL_EVERY)
            except queue.Empty:
                continue
            if isinstance(news, Exception):
                raise news
            if news is None:
                self._begun(watch)
            elif any(kind is watchfiles.Change.added and path.endswith("/.git") for kind, path in news):
                return
            else:
                self._changed(news)
            if self._waiting and not self._beginning:
                self._watch_new_folders()

    def _begun(self, watch: _Watch) -> None:
        """Catch up with what changed before it began."""
        if watch is self._first:
            _report(self._trees)
            return
        while self._later[0] is not watch:
            threading.Timer(_HAND_OVER, self._later.pop(0).ended.set).start()
        _report({number for number, _ in self._beginning})
        for number, folder in self._beginning:
            if (number, os.path.dirname(folder)) not in self._beginning:
                self._take_unknown(number, folder)
        self._beginning = set()

    def _take_unknown(self, number: int, top: str) -> None:
        known = set(self._trees[number].folders)
        self._waiting |= {(number, folder) for folder in self._trees[number].scan(top) - known}

    def _changed(self, changes: _Changes) -> None:
        touched = set()
        for number, tree in self._trees.items():
            for kind, path in changes:
                if not tree.concerns(path):
                    continue
                touched.add(number)
                if kind is watchfiles.Change.added and os.path.isdir(path) and not os.path.islink(path):
                    # Also a name that is known, since the watch of a folder ends when it is removed.
                    self._waiting |= {(number, folder) for folder in tree.scan(path)}
                elif os.path.basename(path) == ".gitignore":
                    self._take_unknown(number, os.path.dirname(path))
        _report(touched)

    def _watch_new_folders(self) -> None:
        self._beginning = self._waiting
        self._waiting = set()
        self._later_folders = set(filter(os.path.isdir, self._later_folders))
        self._later_folders |= {folder for _, folder in self._beginning}
        self._later.append(_Watch(set(self._later_folders), self._news))

    def close(self) -> None:
        for watch in (self._first, *self._later):
            watch.ended.set()
            watch.join()


def _follow(roots: list[str]) -> None:
    while True:
        began = time.monotonic()
        follower = _Follower(roots)
        pause = max(0.5, 3 * (time.monotonic() - began))
        polls = 0
        try:
            follower.run()
        except Exception as error:
            _say("!", type(error).__name__)
            polls = 1 if "decode" in str(error) else _POLLS_AT_A_LIMIT
        follower.close()
        for _ in range(polls):
            _report(range(len(roots)))
            time.sleep(pause if polls == 1 else _POLL_EVERY)


def _end_with_session() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    os.nice(15)
    threading.Thread(target=_end_with_session).start()
    try:
        _follow(sys.argv[1:])
    except Exception as error:
        _say("!", type(error).__name__)
    finally:
        os._exit(0)
