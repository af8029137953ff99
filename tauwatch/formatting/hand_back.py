"""The message that asks an agent to mend what keeps its work from landing."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.git import Landing

_MOST_FILES = 200


def _listed(paths: list[str]) -> str:
    return "\n".join(f"- {path}" for path in paths[:_MOST_FILES])


def failed_landing(failure: Failure) -> Landing | None:
    """What is known of the landing, if it failed for something that its agent can mend."""
    landing = failure.result
    return landing if isinstance(landing, Landing) and landing.commit is None else None


def what_failed(failure: Failure, landing: Landing) -> str:
    if landing.conflicts:
        return (
            f"Your branch {landing.branch} cannot land, because it conflicts with {landing.base} in:\n"
            f"{_listed(landing.conflicts)}"
        )
    if check := landing.check:
        output = f" The end of its output:\n\n{check.output}" if check.output else ""
        return (
            f"Your branch {landing.branch} cannot land, because the check `{check.command}` fails on it when "
            f"it is merged with {landing.base}. {check.fault}{output}"
        )
    return f"Your work on {landing.branch} could not be committed. {failure.message}"


def do_it_yourself(failure: Failure, landing: Landing, by: str) -> str:
    """The whole message, for an agent whose worktree has been left as it was."""
    action = f"Rebase it onto {landing.base}" if by == "rebase" else f"Merge {landing.base} into it"
    mend = "resolve the conflicts" if landing.conflicts else "mend the cause"
    advice = f"{action}, {mend}, run the tests and commit. Do not change {landing.base} itself."
    return f"{what_failed(failure, landing)}\n\n{advice}"


def after_merging(base: str, conflicts: list[str] | None) -> str:
    """What to do, once tauwatch has merged the base into the worktree, or with None, has not."""
    if conflicts:
        return (
            f"tauwatch has begun to merge {base} into your worktree. Edit these files so that they keep the "
            f"work of both sides and have no conflict markers:\n{_listed(conflicts)}\n"
            "If one is right as it is, touch it. Then run the tests. You need not commit."
        )
    merged = "" if conflicts is None else f"tauwatch has merged {base} into your worktree. "
    return f"{merged}Mend the cause, and run the tests. You need not commit."
