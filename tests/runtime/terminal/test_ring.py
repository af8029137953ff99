import os
import random

import pytest

from tauwatch.runtime.terminal.ring import CAPACITY, Ring


@pytest.mark.parametrize("before", [0, CAPACITY - 5, 2 * CAPACITY + 70_000])
def test_read_that_a_crash_kept_from_being_counted_is_found(tmp_path, monkeypatch, before):
    ring, earlier = Ring(tmp_path / "a"), random.Random(1).randbytes(before)
    while ring.offset < before:
        ring.append(memoryview(earlier)[ring.offset :])
    assert Ring(tmp_path / "a").offset == before

    reading, writing = os.pipe()
    os.write(writing, b"hello")
    monkeypatch.setattr(ring, "_count", lambda count: None)
    ring.read(reading)
    os.close(reading)
    os.close(writing)
    assert Ring(tmp_path / "a").since(before - 1000) == earlier[-1000:] + b"hello"
