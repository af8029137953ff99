"""Works out who sent a request, and runs the command in it."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from tauwatch.common import ancestry
from tauwatch.host.greetings import ClientRequest, Greeting
from tauwatch.protocol import framing, roles
from tauwatch.protocol.parsing import from_wire
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.runtime import Runtime


def _agent_among(pids: Iterable[int], runtime: Runtime) -> Agent | None:
    launched = {
        each.launch.pid: each for each in runtime.roster if each.launch and not each.provider.is_personal
    }
    return next((launched[pid] for pid in pids if pid in launched), None)


def caller_of(greeting: Greeting, runtime: Runtime, pid: int) -> Caller:
    """Who is behind a connection: a person, an agent or a paired device.

    `pid` is the client's. What it descends from counts before what its environment says.
    """
    environment = greeting.environment
    key = None
    device, inbox_only = roles.device_of(environment)
    if isinstance(greeting, ClientRequest):
        key = greeting.key
        device = " via ".join(filter(None, (greeting.for_device, device))) or None
    lineage = list(ancestry.lineage(pid))
    agent = _agent_among((each.pid for each in lineage), runtime)
    agent = agent or runtime.roster.with_token(environment.get("TAUWATCH_TOKEN", ""))
    agent_id = agent.id if agent and not agent.provider.is_personal else None
    is_agent = agent_id is not None or environment.get("TAUWATCH_ROLE") == "agent"
    is_agent = is_agent or ancestry.has_an_agent(lineage, str(runtime.services.directory.parent))
    is_confined = ancestry.CONFINED in environment or ancestry.has_a_confined_run(lineage)
    return Caller(
        greeting.cwd,
        environment,
        agent_id,
        is_agent or is_confined,
        key,
        device,
        inbox_only,
        is_confined=is_confined,
    )


async def answer(
    request: ClientRequest, executor: Executor, pid: int, send: Callable[[bytes], object] | None = None
) -> object:
    """Run a request's command and return the result.

    `send` takes the frames that go ahead of the response.
    """
    caller = caller_of(request, executor.runtime, pid)
    if send and request.takes_notes:
        caller = replace(caller, note=lambda line: send(framing.frame(framing.NOTE, line.encode())))
    return await executor.execute(from_wire(request.command), caller)
