"""Reads the terms on which a shell command would run from the arguments of its tool call."""

from collections.abc import Collection, Mapping

from tauwatch.runtime.providers.evidence import ShellTerms

IN_BACKGROUND = "in the background"


def shell_terms(
    arguments: object,
    *,
    ignored: Collection[str],
    switches: Mapping[str, str] | None = None,
    leaves_sandbox: str | None = None,
) -> ShellTerms | None:
    """The terms of a call, or None if it has an argument that is not known, which might mean anything.

    `ignored` are the arguments that are accounted for elsewhere, or that do not change what runs. `switches`
    has the words for each that does so when it is true. `leaves_sandbox` names the one that asks for that.
    """
    if not isinstance(arguments, dict):
        return None
    switches = switches or {}
    given = {name: value for name, value in arguments.items() if name not in ignored and value is not None}
    for name, value in given.items():
        if name not in (*switches, leaves_sandbox) or not isinstance(value, bool):
            return None
    options = sorted(words for name, words in switches.items() if given.get(name))
    return ShellTerms(given.get(leaves_sandbox, False), tuple(options))
