"""What a client sends first, and how a request in it is run."""

import json
from typing import Any, TypeVar

import msgspec

from tauwatch.protocol import framing
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.errors import Failure
from tauwatch.runtime.dispatch import Caller
from tauwatch.runtime.runtime import Runtime

G = TypeVar("G", bound="Greeting")


class Greeting(msgspec.Struct, frozen=True):
    version: int
    cwd: str
    environment: dict[str, str]


class Request(Greeting, frozen=True):
    command: dict[str, Any]


class Hello(Greeting, frozen=True):
    columns: int
    lines: int
    erase: int


def decode(payload: bytes, kind: type[G]) -> G:
    try:
        body = json.loads(payload)
        if body["version"] != framing.VERSION:
            hint = "Stop it with `:quit-session` or the tauwatch that started it, then start it again."
            raise Failure("version_mismatch", "The session runs another version of tauwatch.", hint)
        return msgspec.convert(body, kind)
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        raise Failure("bad_frame", "The frame is not a valid request.", "Use the tauwatch command.") from None


def caller_of(greeting: Greeting, runtime: Runtime) -> Caller:
    agent = runtime.roster.with_token(greeting.environment.get("TAUWATCH_TOKEN", ""))
    agent_id = agent.id if agent and not agent.provider.is_personal else None
    is_agent = agent_id is not None or greeting.environment.get("TAUWATCH_ROLE") == "agent"
    return Caller(greeting.cwd, greeting.environment, agent_id, is_agent)


async def answer(request: Request, runtime: Runtime) -> object:
    try:
        command = msgspec.convert(request.command, TABLE[request.command["command"]])
        msgspec.json.encode(command)  # refuses lone surrogates
    except (LookupError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise Failure("bad_usage", f"The session does not take that command: {error!s:.200}.") from None
    return await runtime.execute(command, caller_of(request, runtime))
