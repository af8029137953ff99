"""Any bytes give each of tauwatch's own parsers a result or a clear error, in bounded time."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tauwatch.common.errors import Failure
from tauwatch.host.input_stream import InputStream
from tauwatch.protocol import framing
from tauwatch.runtime.library.blueprints import lookups, quoting
from tauwatch.runtime.providers.claude import transcript as claude
from tauwatch.runtime.providers.codex import transcript as codex
from tauwatch.runtime.providers.gemini import transcript as gemini
from tauwatch.runtime.providers.transcript import read_last_turn
from tauwatch.runtime.terminal import keys
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.usage.transcripts import TranscriptPosition, read_on
from tests.runtime.terminal.emulator.harness import FRAGMENTS, Recorder

many = settings(max_examples=300)


def bytes_of(*fragments):
    pieces = st.sampled_from([each.encode() for each in fragments]) | st.binary(max_size=4)
    return st.lists(pieces, max_size=40).map(b"".join)


def cut(data, step):
    return [data[start : start + step] for start in range(0, len(data), step)]


def frames_in(chunks):
    reader, found = framing.FrameReader(limit=64), []
    try:
        for chunk in chunks:
            for each in reader.feed(chunk):
                found.append(each)
    except Failure as failure:
        return found, failure.code
    return found, None


@many
@given(bytes_of("Q\0\0\0\2{}", "T\0\0\0\0", "H\0\0\0", "\0", "R"), st.integers(1, 9))
def test_frames_are_the_start_of_the_stream_however_it_is_cut(data, step):
    found, error = frames_in([data])
    assert data.startswith(b"".join(framing.frame(*each) for each in found))
    assert error in (None, "bad_frame", "too_large")
    assert frames_in(cut(data, step)) == (found, error)


KEYS = bytes_of(
    *("\x1b", "\x1b[", "\x1bO", "\x1b]11;", "\x1b[<", "\x1b[M", "\x1b[27;", "\x1b[200~", "\x1b[201~", "é"),
    *("55357", "9999999", "0", "2", ";", ":", "u", "~", "M", "\a"),
)


@many
@given(KEYS, st.integers(1, 9))
def test_input_loses_no_byte(data, step):
    stream = InputStream(lambda token: False)
    pieces = [piece for chunk in cut(data, step) for _, piece in stream.feed(chunk)]
    pieces += [piece for _, piece in stream.flush()]
    assert b"".join(pieces) + stream.unfinished == data


@many
@given(KEYS)
@example(b"\x1b[55357u")  # half of a surrogate pair
def test_every_key_is_one_that_can_be_sent_on(data):
    tokens = keys.TOKEN.findall(data)
    assert b"".join(tokens) == data
    assert all(len(keys.decode(token).character.encode()) <= 12 for token in tokens)


@many
@given(bytes_of(*FRAGMENTS), st.integers(1, 9))
def test_emulator_takes_any_bytes_however_they_are_cut(data, step):
    whole, piecemeal = (Emulator(10, 4, listener=Recorder()) for _ in range(2))
    whole.feed(data)
    for chunk in cut(data, step):
        piecemeal.feed(chunk)
    assert len(whole.display) == 4
    assert piecemeal.display == whole.display


TEMPLATES = st.lists(
    st.sampled_from(
        ["{{", "}}", "{{ a.b }}", "{", "==", " contains ", "$((", "$(", "<<E\n", "\nE\n", "case "]
    )
    | st.sampled_from([*"'\"`\\$#() \nx"]),
    max_size=20,
).map("".join)


@many
@given(TEMPLATES)
def test_template_is_expanded_or_refused_in_words(template):
    expanded = lookups.expand(template, lambda name: "\1")
    assert expanded.count("\1") == len(lookups.split(template)) // 2
    assert lookups.condition_fault(template) or lookups.holds(template, str) in (True, False)
    try:
        script, variables = quoting.script(template)
    except ValueError as error:
        assert "look-up" in str(error) or "$(" in str(error)
    else:
        assert sorted(variables.values()) == sorted(lookups.names(template))
        assert all(variable in script for variable in variables)


WORDS = (
    *(
        "type",
        "user",
        "assistant",
        "gemini",
        "error",
        "system",
        "message",
        "content",
        "text",
        "payload",
        "usage",
    ),
    *(
        "timestamp",
        "2026-01-02T03:04:05Z",
        "id",
        "uuid",
        "model",
        "tokens",
        "toolCalls",
        "item",
        "UserMessage",
    ),
    *("event_msg", "token_count", "task_complete", "rate_limits", "info", "response_item", "session_meta"),
    *(
        "input_tokens",
        "primary",
        "resets_at",
        "used_percent",
        "sessionId",
        "stop_reason",
        "tool_use",
        "\ud83d",
    ),
)
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, True, -1, 10**400, 1e308, float("nan"), float("inf")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=5),
    max_leaves=12,
)
ROWS = st.fixed_dictionaries(
    {"type": st.sampled_from(WORDS), "timestamp": st.sampled_from(["2026-01-02T03:04:05Z", "0001-01-01", 1])},
    optional=dict.fromkeys(("message", "payload", "content", "tokens", "id", "uuid"), VALUES),
)
LINES = (ROWS | VALUES).map(lambda row: json.dumps(row).encode()) | st.binary(max_size=9)


@pytest.mark.parametrize("provider", [claude, codex, gemini], ids=["claude", "codex", "gemini"])
@given(lines=st.lists(LINES, max_size=5))
@example(lines=[b"[" * 100_000])
@example(lines=[b'{"type": "user", "timestamp": "0001-01-01", "uuid": "1", "message": {"content": "x"}}'])
def test_transcript_is_read_to_its_end_whatever_it_holds(tmp_path_factory, provider, lines):
    path = tmp_path_factory.mktemp("transcript") / "rows.jsonl"
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    addition = read_on(TranscriptPosition("a.1", str(path)), provider.RECORDS)
    assert (addition.after.offset, addition.has_more) == (path.stat().st_size, False)
    turn = read_last_turn(str(path), provider.last_turn)
    assert turn is None or len(turn) == 2


def emulated(text):
    (emulator := Emulator(80, 24)).feed(text.encode())
    return emulator.display


def scripted(text):
    try:
        return quoting.script(text + "{{ a.b }}")
    except ValueError as error:
        return str(error)


REPEATED = {
    "frames": (lambda text: list(framing.FrameReader().feed(text.encode())), ["T\0\0\0\0"]),
    "input": (
        lambda text: list(InputStream(bool).feed(text.encode())),
        ["\x1b]", "\x1b]1;", "\x1b[200~\x1b"],
    ),
    "keys": (lambda text: [*map(keys.decode, keys.TOKEN.findall(text.encode()))], ["\x1b]", "\x1b[1:"]),
    "emulator": (emulated, ["\x1b]", "\x1b[1;", "\x1bP", "\u0301"]),
    "condition": (lookups.condition_fault, ["{{", "{{ ", '"', " "]),
    "script": (scripted, ["$(", "$((", "'", '"$(case ', "<<E\n", "<<E ", "#", "`"]),
}


@pytest.mark.parametrize(
    ("name", "unit"), [(name, unit) for name, (_, units) in REPEATED.items() for unit in units]
)
def test_long_repetition_has_a_result(name, unit):
    """A parser that is quadratic in it runs into the suite's timeout."""
    assert REPEATED[name][0](unit * (2**18 // len(unit)))
