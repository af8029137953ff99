"""The Git screen's actions that belong to no one tab: commit, stash, push, land and the like."""

from functools import partial
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.formatting import hand_back
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.commands.messages import Send
from tauwatch.protocol.commands.worktrees import WorktreeCleanUp, WorktreeLand
from tauwatch.protocol.results.git import Landing, Status, WorktreeDeleted
from tauwatch.screens.action_screen import Dismissed, KeyAction
from tauwatch.screens.git import ending
from tauwatch.screens.git.checkout import CheckoutBrowser
from tauwatch.widgets import labels

_FLAGS = {"a": "all", "m": "amend", "s": "sign_off", "g": "signed", "n": "no_verify", "e": "empty"}
_MESSAGE = "Commit message"


async def _commit(screen: CheckoutBrowser) -> None:
    flags: dict[str, Any] = dict.fromkeys(_FLAGS.values(), False)
    while True:
        boxes = {
            key: f"[{'x' if flags[name] else ' '}] {name.replace('_', '-')}" for key, name in _FLAGS.items()
        }
        if (key := await screen.choose("Commit", {"Enter": "write the message", **boxes})) == "Enter":
            break
        flags[_FLAGS[key]] ^= True
    last = await screen.fetch(commands.GitLog(limit=1)) if flags["amend"] else []
    message = await screen.ask(_MESSAGE, last[0].message if last else "")
    with screen.keeping_answer(_MESSAGE, message):
        await screen.do(commands.GitCommit(message, **flags))


async def _undo_commit(screen: CheckoutBrowser) -> None:
    await screen.confirm("Take back the last commit? Its changes stay staged.")
    await screen.do(commands.GitUndoCommit())


async def _stash(screen: CheckoutBrowser) -> None:
    key = await screen.choose("Stash", {"a": "all, new files too", "t": "tracked files", "s": "staged only"})
    message = await screen.ask("A name for the stash, if you like")
    await screen.do(commands.GitStashPush(message or None, staged=key == "s", untracked=key == "a"))


async def _sync(screen: CheckoutBrowser) -> None:
    key = await screen.choose("Remote", {"f": "fetch", "p": "pull", "r": "pull, rebasing", "P": "push"})
    await screen.do(
        {"f": commands.GitFetch(), "P": commands.GitPush()}.get(key, commands.GitPull(rebase=key == "r"))
    )


async def _abort_rebase(screen: CheckoutBrowser) -> None:
    await screen.confirm("Abort the rebase, and the conflicts resolved in it so far?")
    await screen.do(commands.GitAbortRebase())


async def _send_review(screen: CheckoutBrowser) -> None:
    (delivery,) = await screen.do(commands.ReviewSend(screen.agent_id))
    screen.say(f"Comments for {screen.agent_name}: {labels.progress(delivery)}", "green")


def say_deleted(screen: CheckoutBrowser, deleted: WorktreeDeleted) -> None:
    fate = "is deleted too" if deleted.branch_deleted else "is kept"
    screen.say(f"The worktree is gone. {deleted.branch} {fate}.", "green")


async def clean_up(screen: CheckoutBrowser, path: str) -> None:
    name = screen.short_path(path)
    await screen.confirm(f"Delete {name}, ignored files too? Its agents start afresh in the source checkout.")
    say_deleted(screen, await screen.do(WorktreeCleanUp("", path)))


async def _or_hand_back(screen: CheckoutBrowser, command: WorktreeLand) -> Landing:
    """Land, or offer to give the agent what stops that."""
    try:
        landed: Landing = await screen.do(command)
    except Failure as failure:
        if (failed := hand_back.failed_landing(failure)) is None:
            raise
        screen.failed(failure)
        await screen.confirm(f"Ask {screen.agent_name} to resolve it?")
        await screen.do(Send(screen.agent_id, hand_back.do_it_yourself(failure, failed, command.by)))
        screen.say(f"{screen.agent_name} has been asked to resolve it.", "green")
        raise Dismissed from None
    return landed


async def _land(screen: CheckoutBrowser, status: Status) -> None:
    if status.branch == status.base:
        raise Failure("conflict", f"This is {status.base} itself.", "6 and N give the agent a worktree.")
    ways: dict[str, Any] = {"m": "merge", "s": "squash", "r": "rebase"}
    command = WorktreeLand(by=ways[await screen.choose(f"Land {status.branch} in {status.base}", ways)])
    landed = await _or_hand_back(screen, command)
    await screen.confirm(f"Landed in {landed.base}. Remove {screen.agent_name} and its worktree?")
    await ending.finish(screen)


def anywhere(screen: CheckoutBrowser, status: Status) -> dict[str, KeyAction]:
    """The actions that every tab offers, by key."""
    key_actions = (
        {"B": KeyAction("abort rebase", partial(_abort_rebase, screen))}
        if status.operation == "rebase"
        else {}
    )
    if screen.comments:
        key_actions["S"] = KeyAction("send comments", partial(_send_review, screen))
    if status.branch != status.base:
        key_actions |= ending.key_actions(screen)
    return key_actions | {
        "C": KeyAction("commit", partial(_commit, screen)),
        "L": KeyAction("land", partial(_land, screen, status)),
        "r": KeyAction("fetch, pull, push", partial(_sync, screen)),
        "s": KeyAction("stash", partial(_stash, screen)),
        "Z": KeyAction("undo commit", partial(_undo_commit, screen)),
    }


def without_repository(screen: CheckoutBrowser) -> dict[str, KeyAction]:
    """The actions for a directory that is in no repository, by key."""

    async def make(command: commands.GitCommand) -> None:
        await screen.do(command)
        screen.watch_anew()

    async def clone() -> None:
        url = await screen.ask("Clone from")
        await make(
            commands.GitClone(
                url, await screen.ask("Into (. is here; empty names it after the source)") or None
            )
        )

    return {
        "N": KeyAction("new repository", lambda: make(commands.GitInit())),
        "K": KeyAction("clone", clone),
    }
