import pytest

from tauwatch.host.input_stream import InputStream, Kind

PREFIX = b"\x1c"


@pytest.mark.parametrize(
    ("silence", "data", "kinds"),
    [
        (3, PREFIX, [Kind.PASTE_END, Kind.KEY]),
        (1, PREFIX, [Kind.PASTE]),
        (60, PREFIX + b"d and the rest\r", [Kind.PASTE]),
        (60, b"\r", [Kind.PASTE]),
    ],
)
def test_only_a_lone_prefix_after_silence_ends_a_paste_that_has_no_end_mark(silence, data, kinds):
    now = 100
    stream = InputStream(PREFIX.__eq__, lambda: now)
    assert list(stream.feed(b"\x1b[200~abc"))[-1] == (Kind.PASTE, b"abc")
    now += silence
    assert [kind for kind, piece in stream.feed(data) if piece] == kinds
