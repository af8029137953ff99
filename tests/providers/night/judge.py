"""Judges a night by the repository, the mock model's log, the Inbox and the machine.

Each function yields what is wrong, in words.
"""

import contextlib
import os
import re
import socket
import subprocess
from collections import Counter

import psutil

from tests.providers.night import shop
from tests.providers.night.plan import CAUSES, Fate
from tests.providers.night.script import HAND_BACK

_HAND_BACKS = {Fate.BREAKS: 1, Fate.CONFLICTS: 1, Fate.CLASHES: 1, Fate.STAYS_BROKEN: 2}


def landings(repo):
    return Counter(repo.git("log", "--format=%s").split("\n"))


def open_items(box):
    """Those that want something of a person."""
    return [item for item in box.inbox() if item["kind"] != "update"]


def is_unconfirmed(item):
    return "unconfirmed" in item["title"]


def morning(box, repo, tasks, script):
    """Each task has landed once, or waits for its true cause behind one item."""
    landed = landings(repo)
    items = open_items(box)
    names = {task.name for task in tasks}
    yield from (f"an item is about no task: {item}" for item in items if item["agent"] not in names)
    for task in tasks:
        own = [item for item in items if item["agent"] == task.name]
        cause = CAUSES[task.fate][0].format(name=task.name) if task.fate in CAUSES else None
        if len(own) == 1 and is_unconfirmed(own[0]) and not landed[task.title]:
            # The session was killed as it typed. That is true only if the text reached no model.
            if any(own[0]["body"][-60:] in each.prompt for each in script.log[task.name][-1:]):
                yield f"{task} is said to be unconfirmed, but has arrived"
        elif cause is None and (landed[task.title], own) != (1, []):
            yield f"{task} needs nobody, has landed {landed[task.title]} times, and has the items {own}"
        elif cause and (landed[task.title] or len(own) != 1):
            yield f"{task} should wait, has landed {landed[task.title]} times, and has the items {own}"
        elif cause and not re.search(cause, f"{own[0]['title']}\n{own[0]['body']}"):
            yield f"{task} waits behind an item that does not name the cause: {own[0]}"


def prompts(tasks, script):
    """Each prompt that the model answered had a cause of its own. A request that failed may be repeated."""
    for task in tasks:
        log = script.log[task.name]
        served = [each.prompt for each in log if each.is_served]
        hand_backs = _HAND_BACKS.get(task.fate, 0) + (task.fate is Fate.STAYS_BROKEN)
        if sum(each.lstrip().startswith(task.title) for each in served) > 1:
            yield f"{task} was answered twice: {log}"
        if any(each.times_told > 1 + (task.fate is Fate.REFUSED and not each.is_at_night) for each in log):
            yield f"{task} is twice in its conversation: {log}"
        if sum(HAND_BACK in each for each in served) > hand_backs:
            yield f"{task} was handed back too often: {log}"
        if sum("was cut short" in each for each in served) > _failures_in(log) + (task.fate is Fate.KILLED):
            yield f"{task} was told to continue with no cause: {log}"


def _failures_in(log):
    """How many stretches of failed requests there are."""
    return sum(
        not each.is_served and (not index or log[index - 1].is_served) for index, each in enumerate(log)
    )


def history(box, repo, tasks):
    """Every task is in the base once and whole, and the check passes at each commit."""
    landed = landings(repo)
    yield from (f"{task} has landed {landed[task.title]} times" for task in tasks if landed[task.title] != 1)
    if landed.total() != len(tasks) + 1:
        yield f"the base has other commits: {landed}"
    for task in tasks:
        if not (repo / f"tests/test_{task.name}.py").exists():
            yield f"the work of {task} is not in the base"
        elif (
            task.fate is Fate.CONFLICTS
            and (repo / shop.notes_of(task)[0]).read_text() != shop.notes_of(task)[1]
        ):
            yield f"one side of the conflict of {task} is lost"
    repo.git("clone", "--quiet", ".", copy := box.home / "judged")
    for commit in repo.git("rev-list", "HEAD").split():
        repo.git("-C", copy, "checkout", "--quiet", commit)
        if subprocess.run(shop.CHECK, shell=True, cwd=copy, capture_output=True).returncode:
            yield f"the check fails at {commit}"


def _processes_of(box):
    """The command lines of what runs with the box's home, other than the session and its helpers."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            words = process.cmdline()
            is_helper = any(word.startswith("tauwatch.") or word.endswith("/keeper.py") for word in words)
            if process.environ().get("HOME") == str(box.home) and process.pid != box.pid and not is_helper:
                yield words


def leftovers(box, repo):
    yield from (f"a process is left: {words}" for words in _processes_of(box))
    if len(worktrees := repo.git("worktree", "list").split("\n")) > 1 or os.path.exists(f"{repo.path}.wt"):
        yield f"worktrees are left: {worktrees}"
    if (state := (repo.git("status", "--short"), repo.git("branch"))) != ("", "* main"):
        yield f"files or branches are left: {state}"
    ports = box.home / "ports"
    for port in map(int, ports.read_text().split() if ports.exists() else ()):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                yield f"port {port} is still open"
    yield from (f"an item is left: {item}" for item in open_items(box))
