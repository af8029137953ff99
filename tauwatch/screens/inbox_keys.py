"""Says which keys the Inbox offers for an item."""

from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.tasks import PASS_ON, TASK_SOURCE, Goal
from tauwatch.runtime.port import Item
from tauwatch.screens.rivals import rivals_of
from tauwatch.widgets.client import Client

Hints = list[tuple[str, str]]

CHOICE_KEYS = {
    Goal.HAND_BACK: "H",
    PASS_ON: "H",
    Goal.FINISH: "F",
    Goal.PULL_REQUEST: "P",
    Goal.DISCARD: "X",
}


def is_about_work(item: Item) -> bool:
    """Whether its choices are tauwatch's own for an agent's work, each of which has a letter."""
    return item.evidence_source == TASK_SOURCE or (
        item.kind is ItemKind.COMPLETION and PASS_ON in item.choices
    )


def _work_keys(client: Client, item: Item) -> Hints:
    keys = [(CHOICE_KEYS[each], str(each)) for each in item.choices]
    if Goal.DISCARD in item.choices and not client.port.caller.inbox_only:
        compare = [("C", "compare")] if rivals_of(client, item.agent_id) else []
        return [*compare, ("g", "diff"), *keys[:-1], ("R", "review"), keys[-1]]
    return keys


def answer_keys(client: Client, item: Item) -> Hints:
    """The keys that are the item's own."""
    is_full_client = not client.port.caller.inbox_only
    if item.yes_and_no:
        always = [("A", "always allow")] if item.rule_scope and is_full_client else []
        return [*zip("yn", item.yes_and_no, strict=True), *always]
    if is_about_work(item):
        return _work_keys(client, item)
    if item.kind is ItemKind.COMPLETION and not item.choices:
        agent = client.agent(item.agent_id)
        return [("g", "diff")] if agent and agent.branch else []
    view = client.port.inbox.view(item)
    digits = "1" if len(item.choices) == 1 else f"1-{min(len(item.choices), 9)}"
    keys = [(digits, "tick"), ("s", "send")] if view.takes_several else [(digits, "choose")]
    keys = keys if item.choices else []
    if view.takes_text and client.port.caller.may_type:
        keys.append(("t", "send back with a comment" if view.topic == "plan" else "type an answer"))
    return keys


def footer_keys(client: Client, item: Item | None) -> Hints:
    """Every key on offer, the most needed first."""
    is_full_client = not client.port.caller.inbox_only
    rules = [("r", "rules")] if is_full_client and client.port.inbox.has_rules else []
    leave = ("Esc", "back" if is_full_client else "leave")
    if item is None:
        return [leave, *rules, ("/", "filter"), ("U", "only unread")]
    if is_full_client:
        general = [("Enter", "open"), ("d", "dismiss"), leave, *rules, ("m", "reply")]
    else:
        follows_up = item.takes_follow_up and client.port.caller.may_type
        general = [*([("t", "follow up")] if follows_up else []), ("d", "dismiss"), leave]
    return [
        *answer_keys(client, item),
        *general,
        ("/", "filter"),
        ("u", "unread" if item.is_read else "read"),
        ("U", "only unread"),
        ("Space", "read on"),
    ]


def next_step(client: Client, item: Item) -> str:
    """A sentence that says what to press for an item, to follow a refusal."""
    if keys := answer_keys(client, item):
        return f"Press {', '.join(f'{key} ({meaning})' for key, meaning in keys)}."
    if client.port.caller.inbox_only or not client.agent(item.agent_id):
        return "d dismisses it."
    return "Enter goes to its agent."
