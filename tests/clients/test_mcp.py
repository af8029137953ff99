"""`tauwatch mcp`, through the official client."""

import asyncio
import contextlib
import fcntl
import json
import re

from mcp import Client, StdioServerParameters

from tests.support.box import TAUWATCH
from tests.support.waiting import PATIENCE, until


def connect(environment):
    return Client(StdioServerParameters(command=TAUWATCH, args=["mcp"], env=environment))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    value = json.loads(result.content[0].text)
    return value["error"]["code"] if result.is_error else value


async def test_agents_ask_and_reply_while_other_calls_go_on(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    async with connect(amy.environment) as asker, connect(bob.environment) as replier:
        tools = {tool.name: tool.input_schema for tool in (await asker.list_tools()).tools}
        assert set(tools) == {
            *("list", "spawn", "send", "ask", "reply", "status", "notify", "watch"),
            *("approval", "approval_result"),
        }
        assert set(tools["spawn"]["properties"]) == {
            "name",
            "provider",
            "cwd",
            "add_dir",
            "model",
            "class",
            "worktree",
            "prompt",
        }

        asking = asyncio.create_task(call(asker, "ask", to="bob", text="ready?", timeout=30))
        request = re.search(r"tauwatch reply (\S+)", await asyncio.to_thread(bob.prompt, 1))[1]
        assert [agent["name"] for agent in await call(asker, "list")] == ["amy", "bob"]
        await call(replier, "status", status="working", title="Checking")
        await call(replier, "notify", text="Halfway", title="Progress")
        assert (await call(asker, "watch", agent="bob", until="working"))["reached"]
        await call(replier, "reply", request_id=request, text="yes, café")
        assert [each["reply"] for each in await asking] == ["yes, café"]
    assert [(item["agent"], item["body"]) for item in session.inbox("update")] == [("bob", "Halfway")]


async def test_client_without_a_token_has_only_an_agents_rights(session):
    session.shell("sh")
    bot = session.puppet()
    async with connect(session.environment) as client:
        assert await call(client, "send", to="sh", text="ls") == "unauthorized"
        assert await call(client, "spawn", name="x", provider="shell") == "unauthorized"
        assert await call(client, "spawn", name="x", provider="claude", args=["--yolo"]) == "bad_usage"
        assert await call(client, "send", to="bot", text="/clear", as_command=True) == "bad_usage"
        assert await call(client, "send", to="bot", text=7) == "bad_usage"
        await call(client, "send", to="all", text="hi")
    assert bot.prompt(1) == "[from an outside agent] hi"


async def test_cancelled_call_stops_waiting(session):
    amy, bob = session.puppet("amy"), session.puppet("bob")
    async with connect(amy.environment) as client:
        asking = asyncio.create_task(call(client, "ask", to="bob", text="1"))
        await asyncio.to_thread(bob.prompt, 1)
        asking.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await asking
        back = ("ask", "amy", "2", "--timeout", "1ms")
        await asyncio.to_thread(until, lambda: session.refusal(*back, **bob.identity).code == "timed_out")


def test_bad_lines_get_errors_and_the_server_goes_on(box):
    lines = [b"not json", b"[1]", b"\xff", b'{"id": 1, "method": "nope"}', b"x" * 9 * 2**20]
    lines.append(b'{"id": 2, "method": "tools/call", "params": {"name": "list"}}')
    *errors, last = map(json.loads, box.run("mcp", stdin=b"\n".join(lines)).stdout.splitlines())
    assert [each["error"]["code"] for each in errors] == [-32700, -32600, -32700, -32601, -32600]
    assert "no_session" in last["result"]["content"][0]["text"]


def test_text_that_cannot_be_sent_fails_its_own_call(session):
    session.puppet()
    for text, code in (("half an emoji \ud83d", "bad_usage"), ("é" * 600_000, "too_large")):
        params = {"name": "send", "arguments": {"to": "bot", "text": text}}
        line = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params})
        response = json.loads(session.run("mcp", stdin=line.encode()).stdout)
        assert (response["id"], code in response["result"]["content"][0]["text"]) == (7, True)


async def test_call_keeps_its_timeout_while_a_start_never_ends(session):
    with open(session.session_directory / "start.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        async with connect(session.environment) as client:
            asking = call(client, "ask", to="bob", text="ready?", timeout=0.1)
            assert await asyncio.wait_for(asking, PATIENCE) == "timed_out"
