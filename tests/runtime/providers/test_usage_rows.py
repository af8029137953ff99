import json

from tests.support.waiting import until


def row(call, model, **usage):
    message = {"id": call, "model": model, "usage": {"input_tokens": 1_000_000, "output_tokens": 0} | usage}
    return json.dumps({"type": "assistant", "timestamp": "2026-01-01T00:00:00Z", "message": message}) + "\n"


def test_repeated_broken_half_written_and_unpriced_rows(session, claude):
    transcript = session.home / "chat.jsonl"
    (session.home / "chat" / "subagents").mkdir(parents=True)
    (session.home / "chat" / "subagents" / "agent-1.jsonl").write_text(row("below", "claude-haiku-4-5"))
    priced = [
        row("a", "claude-haiku-4-5", output_tokens=n, cache_read_input_tokens=1_000_000) for n in (1, 200_000)
    ]
    unpriced = row("b", "nobodys-model")
    text = "".join(priced) + "tokens {\n" + row("c", "claude-haiku-4-5", output_tokens="many")
    for added, usage in (
        (text + unpriced[:40], {"tokens": 3_200_000, "cost": 3.1, "cost_is_complete": True}),
        (unpriced[40:], {"tokens": 4_200_000, "cost": 3.1, "cost_is_complete": False}),
    ):
        with transcript.open("a") as file:
            file.write(added)
        claude.hook("PostToolUse", transcript_path=str(transcript))
        until(lambda: session.agent("bot")["usage"] == usage, lambda: session.agent("bot"))  # noqa: B023
    session.stop()
    assert session.start().agent("bot")["usage"] == usage
