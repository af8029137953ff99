"""Checks the surrounding tmux for settings that would swallow keys or copies."""

import re
from collections.abc import Iterator, Mapping

from tauwatch.clients.doctor.programs import output_of
from tauwatch.protocol.results.setup import Finding

# Each option, the values that will do, what is lost otherwise, and the line for tmux.conf.
_OPTIONS = (
    ("set-clipboard", "on", "copies (OSC 52) do not reach your clipboard", "set -s set-clipboard on"),
    ("extended-keys", "on|always", "Shift+Enter arrives as Enter", "set -s extended-keys on"),
    ("escape-time", r"[0-4]?\d|50", "Esc lags, and joins the next key", "set -s escape-time 10"),
    ("focus-events", "on", "no alert comes while you are in another window", "set -s focus-events on"),
    ("allow-passthrough", "on|all", "desktop notices are dropped", "set -g allow-passthrough on"),
)


def findings(prefix: str, environment: Mapping[str, str]) -> Iterator[Finding]:
    def ask(*words: str) -> str | None:
        output = output_of(environment, "tmux", *words)
        return None if output is None else output.strip()

    if "TMUX" not in environment:
        return
    if (features := ask("display-message", "-p", "#{client_termfeatures}")) is None:
        yield Finding(
            "tmux", "note", "$TMUX is set, but tmux does not answer", "Put tmux on your PATH, or unset TMUX."
        )
        return
    for option, good, loss, line in _OPTIONS:
        if (value := ask("show-options", "-gv", option)) is None:
            yield Finding(
                f"tmux {option}", "note", "this tmux has no such option", "Upgrade to tmux 3.3 or later."
            )
        elif re.fullmatch(good, value):
            yield Finding(f"tmux {option}", "ok", value)
        else:
            yield Finding(f"tmux {option}", "warning", f"{value}, so {loss}", f"In tmux.conf: {line}")
    for feature, what in (("extkeys", "modified keys"), ("clipboard", "OSC 52")):
        if features and feature not in features.split(","):
            fix = f"In tmux.conf, then attach again: set -as terminal-features '*:{feature}'"
            yield Finding(f"tmux {feature}", "warning", f"tmux thinks that your terminal has no {what}", fix)
    key = f"C-{prefix[-1]}"
    other = f"Or change ours: tauwatch config set keys.prefix ctrl+{'g' if key == 'C-]' else ']'}"
    if key in (ask("show-options", "-gv", "prefix"), ask("show-options", "-gv", "prefix2")):
        yield Finding("tmux prefix", "problem", f"it is {key}, as tauwatch's is", f"Change tmux's. {other}")
    elif ask("list-keys", "-T", "root", key):
        yield Finding(
            "tmux prefix", "problem", f"tmux takes {key}", f"In tmux.conf: unbind -n '{key}'. {other}"
        )
    else:
        yield Finding("tmux prefix", "ok", f"{key} gets through")
