"""Shell completion. Each script asks `tauwatch --complete WORDS…`, so it never goes out of date."""

import contextlib
from pathlib import Path

import msgspec

from tauwatch.clients import connection
from tauwatch.clients.invocation import Invocation
from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import provider_names
from tauwatch.formatting.completion import next_words
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.agents import AgentList
from tauwatch.protocol.commands.base import Command, Place, Value
from tauwatch.protocol.commands.teams import TeamList
from tauwatch.protocol.commands.watchlists import WatchlistList

SCRIPTS = {
    "bash": """\
_tauwatch() {
    local line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"  # COMP_WORDS is split at @ too
    [[ $line == *" " ]] && words+=("")
    local IFS=$'\\n'
    COMPREPLY=($(tauwatch --complete "${words[@]:1}" 2>/dev/null))
}
complete -o default -F _tauwatch tauwatch
""",
    "zsh": """\
#compdef tauwatch
_tauwatch() {
    local -a found=(${(f)"$(tauwatch --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _tauwatch ]]; then _tauwatch; else compdef _tauwatch tauwatch; fi
""",
    "fish": """\
function __tauwatch
    set -l typed (commandline -ct)
    tauwatch --complete (commandline -opc)[2..] "$typed" 2>/dev/null | string match '*'
    or __fish_complete_path $typed
end
complete -c tauwatch -f -a '(__tauwatch)'
""",
}
_LISTS: dict[Value, Command] = {
    Value.AGENT: AgentList(),
    Value.TEAM: TeamList(),
    Value.WATCHLIST: WatchlistList(),
}
_TIMEOUT = 1.0


def complete(written: list[str]) -> list[str]:
    """The completions of the last word. It starts no session and reaches no other machine."""
    *finished, start = written or [""]
    invocation = Invocation(finished)
    if finished[-1:] in (["-s"], ["--session"]):
        return sorted(
            path.name for path in Path(paths.sessions_directory()).glob("*") if path.name.startswith(start)
        )

    def names(value: Value) -> list[str]:
        if value is Value.PROVIDER:
            return provider_names(Path(paths.config_directory()))
        with contextlib.suppress(Failure, OSError):
            if value in _LISTS and invocation.host is None:
                with connection.reach(invocation.session, _TIMEOUT) as session:
                    listed = connection.request(session, msgspec.to_builtins(_LISTS[value]))
                mark = "@" if start.startswith("@") and value is Value.AGENT else ""
                return [mark + each["name"] for each in listed]
        return []

    table = {words: each for words, each in TABLE.items() if each.place is not Place.SCREEN}
    common = ["--help", "--json", "--session", "--host"]
    if not invocation.words:
        common.append("--version")
    flags = [flag for flag in common if start.startswith("-") and flag.startswith(start)]
    return [*next_words([*invocation.words, start], names, table), *flags]
