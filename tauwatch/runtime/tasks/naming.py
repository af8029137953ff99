"""Draws a name and a commit message from a task's text. Pure."""

import re
import textwrap
import unicodedata

from tauwatch.common.texts import heading_of, one_line, safe_text

_LONGEST_NAME = 28
_LONGEST_SUBJECT = 72
_LONGEST_BODY = 2000
_SMALL_WORDS = {"a", "an", "the", "to", "of", "in", "on", "for", "and", "with", "that", "it", "please"}


def name_for(text: str) -> str:
    """The text's first few words, or `task` if none has a Latin letter or a digit."""
    plain = unicodedata.normalize("NFKD", text[:500]).lower()
    words = re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", plain))
    telling = [word for word in words if word not in _SMALL_WORDS][:4]
    lines = textwrap.wrap(" ".join(telling), _LONGEST_NAME)
    return lines[0].replace(" ", "-") if lines and lines[0] != "all" else "task"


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
