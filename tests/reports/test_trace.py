"""`session stats`, `agent trace` and `agent export chat`."""

import base64
import json
import re

import pytest
import toon_format
from google.protobuf import json_format
from openinference.semconv.trace import OpenInferenceSpanKindValues, SpanAttributes
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tauwatch.reports.writing import toon_table


def lines(box, *words):
    done = box.run(*words)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def trace(box, *options):
    return lines(box, "agent", "trace", "bot", "--json", *options)


def test_stats_are_the_same_as_toon_and_json_running_or_not(history):
    stats = history.report("session", "stats")
    totals = {name: value for name, value in stats["totals"].items() if not isinstance(value, list)}
    assert totals == {
        "turns": 4,
        "tool_calls": 1,
        "model_calls": 4,
        "uncached_input_tokens": 4000,
        "output_tokens": 400,
        "cached_input_tokens": 0,
        "cache_write_tokens": 0,
        "estimated_api_cost_dollars": 0.006,
    }
    assert [(each["effort"], each["model_calls"]) for each in stats["totals"]["models"]] == [
        (None, 3),
        ("high", 1),
    ]
    assert [
        (each["name"], each["turns"], each["estimated_api_cost_dollars"]) for each in stats["agents"]
    ] == [
        ("bot", 3, 0.006),
        ("child", 1, None),
        ("stranger", 0, 0),
    ]
    assert [(gap["agent"], gap["reason"]) for gap in stats["missing_data"]] == [
        ("child", "answers_without_usage")
    ]
    history.stop()
    history.transcript.path.unlink()
    assert toon_format.decode(history.run("session", "stats", "--session", "main").stdout) == stats
    assert history.run("session", "stats", "--session", "other").returncode == 3


def test_timeline_tells_what_happened_with_recorded_links(history):
    history.stop()
    header, *entries = trace(history)
    (message,) = [each for each in entries if each["kind"] == "message_received" and each["peer"] == "person"]
    told = [(each["kind"], each["peer"], each["text"][:20]) for each in entries if each["text"]]
    assert told[:12] == [
        ("message_received", "person", "Fix the café's login"),
        ("prompt", "person", "Fix the café's login"),
        ("reasoning", None, "private musing"),
        ("prose", None, "Looking."),
        ("tool_call", None, '{"command": "grep hu'),
        ("approval_asked", None, "Ship it?\ndeploy\nTest"),
        ("decision", "device phone", "Ship it?"),
        ("message_sent", "@child", "is it safe?"),
        ("tool_result", None, "é" * 20),
        ("prose", None, "It is **fixed**."),
        ("turn_ended", None, "It is **fixed**."),
        ("reply_received", "@child", "quite safe"),
    ]
    first = {each["kind"]: each for each in reversed(entries)}
    for effect, cause in (
        ("prompt", "message_received"),
        ("tool_result", "tool_call"),
        ("decision", "approval_asked"),
        ("turn_ended", "turn_started"),
    ):
        assert first[effect]["cause"] == first[cause]["ref"] is not None
    assert (first["receipt"]["cause"], first["reply_received"]["cause"]) == (
        message["ref"],
        first["message_sent"]["cause"],
    )
    assert (
        first["tool_result"]["duration_ms"]
        == first["tool_result"]["offset_ms"] - first["tool_call"]["offset_ms"]
        > 0
    )
    assert header["started_at"] == entries[0]["at"]
    family = trace(history, "--include-descendants")[1:]
    assert {each["agent"] for each in family} == {"bot", "child"}
    assert [each["at"] for each in family] == sorted(each["at"] for each in family)


@pytest.mark.parametrize("mode", ["lite", "full"])
def test_texts_are_cut_between_characters_counted_exactly_and_survive_toon(history, output, mode):
    header, *entries = trace(history, "--mode", mode)
    (result,) = [each for each in entries if each["kind"] == "tool_result"]
    assert result["text"] == (output if mode == "full" else output[:2048])
    assert (result["text_bytes"], result["text_lines"], result["text_complete"]) == (
        len(output.encode()),
        3,
        mode == "full",
    )
    written = history.run("agent", "trace", "bot", "--mode", mode).stdout
    assert toon_format.decode(written) | {"kind": "trace"} == header | {"timeline": entries}
    assert not re.search("[\x1b\x9b]", written)


@pytest.mark.parametrize("count", [0, 1, 200, 401])
def test_toon_table_in_pieces_is_what_the_official_encoder_writes(count):
    rows = [{"number": number, "text": f"a, b\n{number}"} for number in range(count)]
    assert "".join(toon_table("rows", count, rows)) == toon_format.encode({"rows": rows}) + "\n"


def test_raw_trace_is_every_stored_event_and_no_report_has_the_environment(history):
    agent = history.agent("bot")["id"]
    history.call("agent set", "bot", "env.API_KEY=swordfish")
    history.stop()
    stored = history.query("SELECT id, kind, payload FROM events WHERE agent_id = ? ORDER BY id", agent)
    raw = trace(history, "--format", "tau-jsonl")
    assert [(each["id"], each["kind"], each["payload"]) for each in raw] == [
        (n, kind, json.loads(text)) for n, kind, text in stored
    ]
    assert "swordfish" not in json.dumps(
        [raw, history.report("search", "swordfish"), history.report("session", "stats")]
    )


def test_otlp_is_valid_and_keeps_each_event_on_one_span(history):
    history.stop()
    words = "agent", "trace", "bot", "--format", "otlp-json", "--include-descendants"
    (request,) = lines(history, *words)
    assert lines(history, *words) == [request]
    spans = request["resourceSpans"][0]["scopeSpans"][0]["spans"]
    for span in spans:  # OTLP spells ids in hex, where protobuf's own JSON has base64
        for name in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[name] = base64.b64encode(bytes.fromhex(span[name])).decode()
    spans = json_format.ParseDict(request, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans

    by_id = {span.span_id: span for span in spans}
    assert (len(by_id), {(len(span.trace_id), len(span.span_id)) for span in spans}) == (
        len(spans),
        {(16, 8)},
    )
    assert [span.name for span in spans if span.parent_span_id not in by_id] == ["bot"]
    assert all(0 < span.start_time_unix_nano <= span.end_time_unix_nano for span in spans)
    attributes = [
        {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}
        for span in spans
    ]
    official = set(vars(SpanAttributes).values())
    assert {key for each in attributes for key in each if not key.startswith("tauwatch.")} <= official
    kinds = [
        OpenInferenceSpanKindValues(each[SpanAttributes.OPENINFERENCE_SPAN_KIND]).name for each in attributes
    ]
    assert [kinds.count(kind) for kind in ("AGENT", "LLM", "TOOL")] == [2, 4, 1]
    assert sum(each.get(SpanAttributes.LLM_TOKEN_COUNT_TOTAL, 0) for each in attributes) == 4400
    assert by_id[spans[kinds.index("TOOL")].parent_span_id].name == "turn"
    kept = sorted(event.attributes[0].value.int_value for span in spans for event in span.events)
    assert kept == [each["id"] for each in trace(history, "--format", "tau-jsonl", "--include-descendants")]


def test_performance_trace_has_figures_and_no_content(history):
    options = "--format", "agent-performance-jsonl"
    records = trace(history, *options, "--include-descendants")
    assert not re.search(
        "café|musing|hunter|fixed|safe|Ship|hold|Looking", json.dumps(records, ensure_ascii=False)
    )
    own = [each for each in records if each.get("agent") == "bot"]
    assert [
        sum(each["kind"] == kind for each in own) for kind in ("usage", "turn_started", "turn", "tool")
    ] == [4, 3, 3, 1]
    assert (own[-1]["kind"], own[-1]["estimated_api_cost_dollars"]) == ("summary", 0.006)
    assert own[-1]["tool_ms"] == sum(each["duration_ms"] for each in own if each["kind"] == "tool")
    done = history.run("agent", "trace", "bot", *options, "--mode", "full")
    assert (done.returncode, done.stdout) == (2, "")


def test_chat_has_only_peoples_prompts_and_their_answers(history):
    history.call("agent delete", "bot", "--force")
    chat = [
        ("user", "Fix the café's login"),
        ("assistant", "It is **fixed**."),
        ("user", "typed by hand"),
        ("assistant", "Seen."),
    ]
    exported = toon_format.decode(history.run("agent", "export", "chat", "bot", "--toons").stdout)
    assert ([(each["role"], each["text"]) for each in exported["messages"]], exported["provider"]) == (
        chat,
        "claude",
    )
    markdown = history.run("agent", "export", "chat", "bot").stdout
    assert re.findall(r"\n## (\w+), \S+\n\n(.*)", markdown) == [
        (role.capitalize(), text) for role, text in chat
    ]
    assert markdown.startswith("# Chat with bot\n\n- Session id: main\n")
    assert history.run("agent", "export", "chat", "bot", "--toons", "--markdown").returncode == 2
