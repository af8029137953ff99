"""Drives an agent CLI without a terminal, for a run: one prompt, over lines of JSON on stdin and stdout.

Each CLI's one-shot mode denies whatever needs permission, so the mode that can ask is used instead.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from tauwatch.runtime.providers.evidence import PermissionAsked

Json = dict[str, Any]


class TextReceived(Struct):
    text: str


class ToolBegan(Struct):
    call_id: str
    tool: str
    input: object


class ToolFinished(Struct):
    call_id: str
    is_error: bool
    output: object


class PermissionRequested(Struct):
    """The CLI asks for permission. `answer` gives the message that allows or denies it."""

    request: PermissionAsked
    answer: Callable[[bool], Json]


class TurnOver(Struct):
    error: str | None = None


Step = Json | TextReceived | ToolBegan | ToolFinished | PermissionRequested | TurnOver  # JSON is to be sent


class Headless(ABC):
    """One CLI's protocol for a run. It does no I/O: a message from the CLI gives the steps that follow."""

    def __init__(
        self, prompt: str, workspace: str, instructions: str, model: str | None, is_confined: bool
    ) -> None:
        self.is_confined = is_confined
        self.prompt = prompt
        self.workspace = workspace
        self.instructions = instructions
        self.model = model
        self.conversation = ""  # its id, once the CLI has told it
        self.calls: dict[str, Json] = {}  # what is known of each tool call, for a request that only names it

    @abstractmethod
    def opening(self) -> Json:
        """The first message to send."""

    @abstractmethod
    def handle(self, message: Json) -> Iterator[Step]:
        """The steps that follow from one of the CLI's messages."""


def request(method: str, **params: object) -> Json:
    """A JSON-RPC request. Each method is called once, so its name serves as its id."""
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}


def response(to: Json, **result: object) -> Json:
    return {"jsonrpc": "2.0", "id": to["id"], "result": result}


def refusal(to: Json) -> Json:
    """The JSON-RPC error for a request that a run cannot answer."""
    return {
        "jsonrpc": "2.0",
        "id": to["id"],
        "error": {"code": -32601, "message": "Nobody can answer that in a run."},
    }
