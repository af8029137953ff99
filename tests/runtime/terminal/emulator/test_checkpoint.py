from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tauwatch.runtime.terminal.emulator import Emulator
from tests.runtime.terminal.emulator.harness import Recorder, after, history, hostile_output, screen
from tests.support.oracle import RECORDINGS, everything


def assert_restored_copy_keeps_up(emulator, output, cut):
    emulator.feed(output[:cut])
    emulator.listener = Recorder()
    copy = Emulator.restore(emulator.checkpoint(), Recorder())
    assert everything(copy) == everything(emulator)
    for terminal in (emulator, copy):
        terminal.feed(output[cut:])
        terminal.resize(terminal.lines + 1, terminal.columns - 3)
    assert (everything(copy), copy.listener.events) == (everything(emulator), emulator.listener.events)


@settings(max_examples=120)
@given(hostile_output(), st.integers(0, 100))
def test_restored_emulator_carries_on_from_any_byte(output, percent):
    assert_restored_copy_keeps_up(after("", scrollback=20), output, len(output) * percent // 100)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_restored_emulator_carries_on_through_a_recording(recording):
    output = recording.read_bytes()
    assert_restored_copy_keeps_up(after("", 120, 40), output, len(output) // 2)


def test_old_scrollback_is_restored():
    output = "".join(f"\x1b[3{number % 8}m{number} e\u0301日本語\r\n" for number in range(600)).encode()
    assert_restored_copy_keeps_up(after("", scrollback=500), output, len(output) - 1000)


def test_stacks_and_saved_settings_are_restored():
    before = "\x1b[3g\x1b[4G\x1bH\x1b[>1u\x1b[>3u\x1b]2;a\a\x1b[22t\x1b]2;b\a"
    before += "\x1b[?1h\x1b[?1s\x1b[?1l\x1b[1m\x1b7\x1b[mz"
    then = "\x1b[b\r\n\tx\x1b[<u\x1b[23t\x1b[?1r\x1b8y"
    assert_restored_copy_keeps_up(after(""), (before + then).encode(), len(before))


def test_any_damage_is_noticed():
    data = after("hello").checkpoint()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(ValueError, match="checkpoint"):
                Emulator.restore(damaged)


def test_side_margins_are_restored():
    before = "abcdef\r\nghijkl\x1b[?69h\x1b[2;4s"
    assert_restored_copy_keeps_up(after(""), f"{before}\x1b[S".encode(), len(before))


def test_checkpoint_of_an_earlier_release_loads():
    emulator = Emulator.restore(Path(__file__).with_name("earlier.checkpoint").read_bytes())
    emulator.feed(b"\x1b[S")
    assert (history(emulator), screen(emulator)) == (["one"], "two")
