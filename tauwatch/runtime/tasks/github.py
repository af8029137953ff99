"""Pushes a branch, and opens and reads its pull request through the user's `gh`. Runs in a worker."""

import contextlib
import re
import shutil
import tempfile
from typing import Literal, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable, safe_text
from tauwatch.protocol.results.agents import PullRequestView
from tauwatch.protocol.results.tasks import Pushed
from tauwatch.runtime.core.child_process import how_it_failed, run_blocking, tail
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.lock import turn
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.git.remotes import push_to_own_name
from tauwatch.runtime.worktrees.catalog import Worktree
from tauwatch.runtime.worktrees.landing import has_nothing_to_land, plan_for

T = TypeVar("T")
_TIMEOUT = 60
_STATES: dict[str, Literal["open", "merged", "closed"]] = {
    "OPEN": "open",
    "MERGED": "merged",
    "CLOSED": "closed",
}
_QUIETLY = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
_FIELDS = "url,number,state,headRefOid,mergeable,statusCheckRollup"
_BAD = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED", "CANCELLED"}
_REMOTE_URL = re.compile(r"(?:\w+://)?(?:[^@/]*@)?([\w.-]+\.\w+)(?::\d+)?[:/]([^/].*?)(?:\.git)?/?")


class _Check(Struct, rename="camel"):
    """A check run has the first of each pair of fields, and a commit status the second."""

    name: str = ""
    context: str = ""
    conclusion: str | None = None
    state: str = ""
    details_url: str | None = None
    target_url: str | None = None

    @property
    def result(self) -> str:
        return self.conclusion or self.state or "PENDING"


class _PullRequest(Struct, rename="camel"):
    url: str
    number: int
    state: Literal["OPEN", "MERGED", "CLOSED"]
    head_ref_oid: str
    mergeable: str = ""
    status_check_rollup: list[_Check] | None = None


class _User(Struct):
    login: str


class _Review(Struct):
    id: int
    state: str
    body: str | None = None
    user: _User | None = None


class _Comment(Struct):
    path: str
    body: str
    pull_request_review_id: int | None = None
    line: int | None = None


class Review(NamedTuple):
    id: int
    author: str
    text: str  # with its comments on lines


class Report(NamedTuple):
    """How a pull request stands."""

    view: PullRequestView
    head: str
    failed_checks: list[str]  # each with its link
    has_conflicts: bool
    reviews: list[Review]


def _gh(git: Git, *words: str) -> bytes:
    if not (program := shutil.which("gh", path=git.environment.get("PATH"))):
        raise Failure("not_found", "The program 'gh' was not found.", "Install it, or add it to your PATH.")
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as said:
        variables = {**git.environment, **_QUIETLY, "GH_FORCE_TTY": ""}
        status = run_blocking(
            [program, *words], _TIMEOUT, cwd=git.directory, env=variables, stdout=out, stderr=said
        )
        if status != 0:
            raise Failure("failed", f"gh {words[0]} failed. {tail(said) or how_it_failed(status, _TIMEOUT)}")
        out.seek(0)
        return out.read()


def _decoded(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError as error:
        raise Failure("failed", f"gh gave an answer that cannot be read: {error}.") from None


def _view(found: _PullRequest) -> PullRequestView:
    results = {each.result for each in found.status_check_rollup or ()}
    view = PullRequestView(found.url, found.number, _STATES[found.state])
    if results & _BAD:
        return replace(view, checks="failed")
    if results & {"PENDING", "EXPECTED"}:
        return replace(view, checks="pending")
    return replace(view, checks="passed" if results else None)


def _reviews(git: Git, url: str) -> list[Review]:
    host, owner, repository, _, number = url.split("/")[2:7]

    def listed(what: str, kind: type[T]) -> list[T]:
        path = f"repos/{owner}/{repository}/pulls/{number}/{what}"
        lines = _gh(git, "api", "--hostname", host, "--paginate", "--jq", ".[]", path).splitlines()
        return [_decoded(line, kind) for line in lines]

    reviews = [each for each in listed("reviews", _Review) if each.state not in ("PENDING", "DISMISSED")]
    comments = listed("comments", _Comment) if reviews else []
    found = []
    for review in reviews:
        on_lines = [
            f"{each.path}{f':{each.line}' if each.line else ''}\n{each.body}"
            for each in comments
            if each.pull_request_review_id == review.id
        ]
        verdict = "Changes are requested." if review.state == "CHANGES_REQUESTED" else ""
        if text := "\n\n".join(filter(None, (verdict, review.body, *on_lines))):
            found.append(Review(review.id, review.user.login if review.user else "someone", text))
    return found


def look(git: Git, url: str) -> Report:
    found = _decoded(_gh(git, "pr", "view", url, "--json", _FIELDS), _PullRequest)
    failed = [
        f"{each.name or each.context} {each.details_url or each.target_url or ''}".strip()
        for each in found.status_check_rollup or ()
        if each.result in _BAD
    ]
    reviews = _reviews(git, found.url) if found.state == "OPEN" else []
    return Report(_view(found), found.head_ref_oid, failed, found.mergeable == "CONFLICTING", reviews)


def link_to_open(remote_url: str, said: str, base: str, branch: str) -> str | None:
    """The page that opens a pull request: as GitHub has it, or else the one that the server has named."""
    parts = _REMOTE_URL.fullmatch(remote_url)
    named = re.search(r"^remote:.*?(https?://\S+)", said, re.MULTILINE)
    if parts and ("github" in parts[1] or not named):
        return f"https://{parts[1]}/{parts[2]}/compare/{quote(base)}...{quote(branch)}?expand=1"
    return named[1] if named else None


def push_and_open(git: Git, worktree: Worktree, message: str | None, answer: str) -> Pushed:
    """Push the worktree's branch. If it has no open pull request and there is a `gh`, open one.

    Its title and body are from `message`, or else from the last commit's, with the agent's `answer`.
    """
    checkout = Checkout(git.within(worktree.path))
    plan = plan_for(checkout)
    if has_nothing_to_land(git, worktree):
        raise Failure(
            "conflict", f"{plan.branch} changes nothing in {plan.base}.", "There is nothing to push."
        )
    with turn(checkout, "remote-turn") as locked:
        remote, said = push_to_own_name(Checkout(locked))
    if not shutil.which("gh", path=git.environment.get("PATH")):
        remote_url = printable(checkout.git.maybe("config", f"remote.{remote}.url") or "")
        return Pushed(plan.branch, link_to_open(remote_url, said, plan.base, plan.branch), None)
    message = message or printable(checkout.git.text("log", "-1", "--no-show-signature", "--format=%B"))
    title, _, rest = message.partition("\n")
    body = safe_text(f"{rest.strip()}\n\n{answer}").strip()
    try:
        view = _open(checkout.git, plan.branch, plan.base, title, body)
    except Failure as failure:
        failure.message = f"{plan.branch} is pushed, but {failure.message}"
        raise
    return Pushed(plan.branch, view.url, view)


def fetch_base(git: Git, worktree: Worktree) -> str | None:
    """Fetch what the pull request is to be merged into. Returns the remote, unless that fails."""
    with contextlib.suppress(Failure):
        checkout = Checkout(git.within(worktree.path))
        plan = plan_for(checkout)
        remote = checkout.git.text("config", f"branch.{plan.branch}.remote")
        with turn(checkout, "remote-turn") as locked:
            locked.do("fetch", "--", remote, f"+refs/heads/{plan.base}:refs/remotes/{remote}/{plan.base}")
        return remote
    return None


def _open(git: Git, branch: str, base: str, title: str, body: str) -> PullRequestView:
    listed = _gh(git, "pr", "list", f"--head={branch}", f"--base={base}", "--json", _FIELDS)
    if found := _decoded(listed, list[_PullRequest]):
        return _view(found[0])
    made = _gh(
        git, "pr", "create", f"--head={branch}", f"--base={base}", f"--title={title}", f"--body={body}"
    )
    if not (url := re.search(r"https?://\S+/pull/(\d+)", made.decode(errors="replace"))):
        raise Failure("failed", "gh named no pull request.")
    return PullRequestView(url[0], int(url[1]))
