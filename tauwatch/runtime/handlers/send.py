"""The handler of `send`."""

import asyncio

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.attachments import check_attachments
from tauwatch.protocol.commands.messages import Send
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Phase
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.delivery import attachments, targets
from tauwatch.runtime.delivery.service import RELEASE_HINT, check_message, still_queued
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime

_LONGEST_KEY = 256


async def _send_once(
    runtime: Runtime, caller: Caller, command: Send, drafts: list[Delivery]
) -> list[Delivery]:
    """Send under an idempotency key. It decides each message's id, so the journal knows a repeat."""
    service = runtime.deliveries
    key = command.idempotency_key or ""
    if not 0 < len(key) <= _LONGEST_KEY:
        raise Failure("bad_input", f"An idempotency key has 1 to {_LONGEST_KEY} characters.")
    fingerprint = digest(command.text, command.as_command, *(drafts[0].attachments if drafts else ()))
    drafts = [
        replace(
            each, id=f"m.{digest(each.sender_id or each.label, each.agent_id, key)}", fingerprint=fingerprint
        )
        for each in drafts
    ]
    async with service.keyed:
        known = await service.stored(drafts)
        if any(each.fingerprint != fingerprint for each in known.values()):
            raise Failure("conflict", "That idempotency key was used for another text.", "Use a new key.")
        refused = [
            each.id for each in known.values() if each.retry_safe and each.state is DeliveryState.FAILED
        ]
        new = [each for each in drafts if each.id not in known or each.id in refused]
        return list((known | {each.id: each for each in await _send(runtime, caller, command, new)}).values())


async def _send_unless_repeated(
    runtime: Runtime, caller: Caller, command: Send, drafts: list[Delivery]
) -> list[Delivery]:
    async with runtime.deliveries.keyed:
        known = await runtime.deliveries.stored(drafts)
        return [
            *known.values(),
            *await _send(runtime, caller, command, [each for each in drafts if each.id not in known]),
        ]


async def _send(runtime: Runtime, caller: Caller, command: Send, drafts: list[Delivery]) -> list[Delivery]:
    service = runtime.deliveries
    agents = {each.id: runtime.roster.find(each.agent_id) for each in drafts}
    taken = (
        each
        for each in drafts
        if not (command.policy == "live" and service.mailbox(agents[each.id]).obstacle(each))
    )
    service.rate.spend(caller, [agents[each.id] for each in taken])
    return await asyncio.gather(
        *(service.send(each, only_now=command.policy == "live", refusable=True) for each in drafts)
    )


async def _store_attachments(command: Send, agents: list[Agent]) -> tuple[str, ...]:
    """Give each agent the files, and return their names."""
    if not command.attach:
        return ()
    check_attachments(command.attach)
    if command.as_command:
        raise Failure("bad_usage", "A slash command takes no attachment.")
    if runs_text := next((agent for agent in agents if not agent.provider.takes_tasks), None):
        raise Failure("bad_usage", f"@{runs_text.name} would run the text, so it takes no attachment.")
    files = {attachments.stored_name(each): each for each in command.attach}
    for agent in agents:
        await asyncio.to_thread(attachments.store, agent, files)
    return tuple(files)


@handles(Send)
async def send(runtime: Runtime, caller: Caller, command: Send) -> list[DeliveryView]:
    service = runtime.deliveries
    agents = targets.resolve(command.to, caller, runtime.roster, runtime.teams)
    check_message(command.text)
    attached = await _store_attachments(command, agents)
    drafts = [
        service.draft(agent, command.text, caller, as_command=command.as_command, attachments=attached)
        for agent in agents
    ]
    sent: list[Delivery] = []

    def awaited() -> list[str]:
        if not sent:
            return [agent.id for agent in agents]
        unfinished = (service.current(each.agent_id, each.id) for each in sent)
        return [
            now.agent_id
            for now in unfinished
            if now and not (command.wait == "accepted" and now.phase is Phase.IN_TURN)
            if not service.is_held_after_failure(now.agent_id, now.id)
        ]

    failure = None
    with runtime.waits.during(caller, agents if command.wait else [], awaited):
        send_drafts = _send_unless_repeated if command.idempotency_key is None else _send_once
        sending = send_drafts(runtime, caller, command, drafts)
        sent += await asyncio.shield(runtime.services.tasks.start_for_caller(sending))
        sent.sort(key=lambda each: [agent.id for agent in agents].index(each.agent_id))
        if command.wait:
            try:
                what = f"the message to be {command.wait}"
                await runtime.services.bus.until(lambda: not awaited(), command.timeout, what)
            except Failure as timeout:
                failure = timeout
                failure.hint = "It has not been withdrawn; see `tauwatch message list`."
    if command.wait or command.policy != "mailbox":
        sent = [await service.find(each.id) for each in sent]
    views = [service.view(each) for each in sent]
    if failure := failure or _first_failure(views, has_waited=bool(command.wait)):
        failure.result = views
        raise failure
    return views


def _first_failure(views: list[DeliveryView], has_waited: bool) -> Failure | None:
    for view in views:
        if has_waited and view.delivery_phase is Phase.MAILBOX:  # nothing else ends a wait so
            return Failure("delivery_failed", still_queued(view.agent), RELEASE_HINT)
        if view.delivery_state in (DeliveryState.FAILED, DeliveryState.CANCELLED):
            cause = view.reason.explanation if view.reason else "it was cancelled"
            hint = (
                "It is safe to send again."
                if view.retry_safe
                else "Look at its terminal before sending again."
            )
            if view.delivery_state is DeliveryState.CANCELLED:
                hint = f"`message retry {view.message_id}` queues it again."
            return Failure("delivery_failed", f"The message to @{view.agent} failed: {cause}.", hint)
    return None
