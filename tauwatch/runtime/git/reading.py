"""The `git` commands that change nothing: status, diff, log, show and the list of branches."""

import io
import itertools

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.files import LARGEST_FILE, FileView
from tauwatch.protocol.results.git import BranchView, CommitView, FileDiff, Status
from tauwatch.runtime.core.file_content import describe
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.diffs import diffs
from tauwatch.runtime.git.operations import performs
from tauwatch.runtime.git.status import is_under, status

_MOST_COMMITS = 100_000


@performs(commands.GitStatus)
def show_status(checkout: Checkout, command: commands.GitStatus) -> Status:
    return status(checkout)


@performs(commands.GitDiff)
def diff(checkout: Checkout, command: commands.GitDiff) -> list[FileDiff]:
    if sum(map(bool, (command.staged, command.base, command.against, command.commit))) > 1:
        raise Failure("bad_usage", "Give one of --staged, --base, --against and --commit.")
    if command.commit:
        found = pairs.of_commit(checkout.commit(command.commit))
    elif command.against or command.base:
        start = checkout.commit(command.against) if command.against else pairs.fork_point(checkout)
        found = pairs.since(checkout, start)
    else:
        found = pairs.staged(checkout) if command.staged else pairs.unstaged(checkout)
    wanted = [checkout.relative(path) for path in command.paths] or [""]
    return diffs(checkout, [pair for pair in found if is_under(pair.path, wanted)], command.names)


@performs(commands.GitLog)
def log(checkout: Checkout, command: commands.GitLog) -> list[CommitView]:
    if not 0 < command.limit <= _MOST_COMMITS:
        raise Failure("bad_input", f"--limit is from 1 to {_MOST_COMMITS:,}.")
    if command.revision == "HEAD" and not checkout.resolve("HEAD"):
        return []
    return [
        CommitView(
            str(each.id),
            iso_time(each.author.time),
            each.author.raw_name.decode(errors="replace"),
            each.raw_message.decode(errors="replace").strip(),
        )
        for each in itertools.islice(
            checkout.repository.walk(checkout.commit(command.revision).id), command.limit
        )
    ]


@performs(commands.GitShow)
def show(checkout: Checkout, command: commands.GitShow) -> FileView:
    tree = checkout.commit(command.revision).tree
    path = checkout.relative(command.path)
    if not path or path not in tree or tree[path].type_str != "blob":
        raise Failure("not_found", f"There is no file {path[:200]!r} in {command.revision}.")
    size = int(checkout.git.text("cat-file", "-s", blob := str(tree[path].id)))  # a partial clone fetches it
    return describe(
        path, io.BytesIO(b"" if size > LARGEST_FILE else checkout.git.output("cat-file", "blob", blob)), size
    )[0]


@performs(commands.GitBranchList)
def branches(checkout: Checkout, command: commands.GitBranchList) -> list[BranchView]:
    layout = "--format=%(refname)%00%(HEAD)%00%(objectname)%00%(subject)"
    rows = (
        printable(line).split("\0")
        for line in checkout.git.text("for-each-ref", layout, "refs/heads", "refs/remotes").split("\n")
        if line
    )
    return [
        BranchView(name.split("/", 2)[2], head == "*", name.startswith("refs/remotes/"), commit, subject)
        for name, head, commit, subject in rows
        if not name.endswith("/HEAD")
    ]
