"""The Git screen's actions that end an agent's task: finish, pull request, review and discard."""

from functools import partial

from tauwatch.common.errors import Failure
from tauwatch.formatting import hand_back
from tauwatch.formatting.endings import outcome_line
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.inbox import InboxResolve
from tauwatch.protocol.commands.tasks import AgentDiscard, AgentFinish
from tauwatch.protocol.commands.worktrees import WorktreePullRequest
from tauwatch.protocol.results.tasks import Goal
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.git.checkout import CheckoutBrowser
from tauwatch.screens.review_with import ReviewWith


async def _offer_hand_back(screen: CheckoutBrowser, failure: Failure) -> None:
    """The failure is in the Inbox by now, and answering it there is the same."""
    items = (each for each in screen.client.port.inbox.open_items() if each.agent_id == screen.agent_id)
    if not (
        hand_back.failed_landing(failure)
        and (item := next((each for each in items if each.action and Goal.HAND_BACK in each.choices), None))
    ):
        raise failure
    screen.failed(failure)
    await screen.confirm(f"Hand it back to {screen.agent_name}?")
    await screen.execute(InboxResolve(item.id, Goal.HAND_BACK))
    screen.say(f"Handed back to {screen.agent_name}.", "green")


async def _end(screen: CheckoutBrowser, command: Command) -> None:
    try:
        line = outcome_line(await screen.execute(command))
    except Failure as failure:
        return await _offer_hand_back(screen, failure)
    if isinstance(command, WorktreePullRequest):
        await screen.reload()
        return screen.say(line, "green")
    screen.action_close()
    screen.client.announce(line)
    return None


async def finish(screen: CheckoutBrowser) -> None:
    await _end(screen, AgentFinish(screen.agent_id))


async def _review(screen: CheckoutBrowser) -> None:
    screen.app.switch_screen(ReviewWith(screen.client, screen.agent_id))


def key_actions(screen: CheckoutBrowser) -> dict[str, KeyAction]:
    return {
        "F": KeyAction("finish", partial(finish, screen)),
        "P": KeyAction("pull request", partial(_end, screen, WorktreePullRequest(screen.agent_id))),
        "R": KeyAction("review with…", partial(_review, screen)),
        "X": KeyAction("discard all", partial(_end, screen, AgentDiscard(screen.agent_id))),
    }
