import pytest
from hypothesis import given
from hypothesis import strategies as st

from tauwatch.protocol.redaction import redacted_line


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("agent spawn a --env=K=secret --model m", "agent spawn a --env=K=<redacted> --model m"),
        (
            "agent spawn --json a --env 'K=two words' --env secret",
            "agent spawn a --env K=<redacted> --env <redacted>",
        ),
        ("agent spwan a --env K=secret", "agent spwan a --env K=<redacted>"),
        ("agent set a cwd=/x env.K=secret env.GONE=", "agent set a cwd=/x env.K=<redacted> env.GONE="),
        ("agent input a secret", "agent input a <redacted>"),
        ('send  a "K=no secret', 'send  a "K=no secret'),
    ],
)
def test_only_the_sensitive_part_goes(line, kept):
    assert redacted_line(line) == kept


@given(st.text("a '\"\\=", max_size=8))
def test_value_goes_however_the_line_breaks_off(rest):
    assert "secret" not in redacted_line(f"agent spawn a --env K=secret{rest}")
