"""Draws a commit message from a task's text. Pure."""

import textwrap

from tauwatch.common.texts import heading_of, one_line, safe_text

_LONGEST_SUBJECT = 72
_LONGEST_BODY = 2000


def commit_message(text: str) -> str:
    """The first line as the subject, and below it the whole text if that says more."""
    whole = safe_text(text).strip()
    first = one_line(heading_of(whole) or whole, _LONGEST_BODY)
    subject = textwrap.shorten(first, _LONGEST_SUBJECT, placeholder="…", break_on_hyphens=False)
    subject = one_line(first, _LONGEST_SUBJECT) if subject == "…" else subject  # it has no spaces
    body = whole.partition("\n")[2].strip() if subject == first else whole
    if len(body) > _LONGEST_BODY:
        body = body[:_LONGEST_BODY] + "…"
    return f"{subject}\n\n{body}".strip()
