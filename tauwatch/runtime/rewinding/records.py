"""What is stored of an agent's turns, in a folder of its own.

All of it outlasts a release: a new field needs a default.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.common.texts import some_of
from tauwatch.protocol.results.git import TurnView

_MOST_TURNS = 100
_KEPT_FOR = 14 * 24 * 3600


class Files(Struct, frozen=True):
    """A checkout's files at one moment."""

    root: str
    tree: str
    large: dict[str, str] = {}  # the size and time of each changed file that is left out
    unseen: tuple[str, ...] = ()  # the ignored paths, and other checkouts inside this one
    branch: str | None = None


class TurnRecord(Struct, frozen=True, kw_only=True):
    number: int
    began_at: float
    ended_at: float | None = None
    prompt: str = ""
    start: Files | None = None
    end: Files | None = None
    fault: str | None = None  # why one of those is missing
    is_late: bool = False  # the agent was already at work when the start was recorded
    has_late_end: bool = False  # no session was there to record it at once
    shared_with: tuple[str, ...] = ()  # the names of other agents in the checkout
    is_rewound: bool = False
    added: int = 0  # lines
    removed: int = 0

    @property
    def doubt(self) -> str | None:
        """Why its diff may hold more or less than the turn did."""
        others = some_of([f"@{name}" for name in self.shared_with])
        branches = {each.branch for each in (self.start, self.end) if each}
        doubts = (
            self.has_late_end and f"Turn {self.number} may hold later work too, as its end was not seen.",
            len(branches) > 1 and f"Turn {self.number} switched branches, which its diff includes.",
            others and f"Turn {self.number} may hold the work of {others} too, in the same checkout.",
            self.is_late and f"Turn {self.number} may lack its first changes, as recording it began late.",
        )
        return " ".join(each for each in doubts if each) or None

    def recorded(self) -> tuple[Files, Files]:
        """Its start and its end, or a `Failure` that says why there are none."""
        if self.start is None or self.end is None:
            raise Failure("not_found", f"Turn {self.number} was not recorded. {self.fault}")
        return self.start, self.end

    def view(self) -> TurnView:
        return TurnView(
            turn=self.number,
            began_at=iso_time(self.began_at),
            ended_at=iso_time(self.ended_at) if self.ended_at else None,
            prompt=self.prompt,
            changed=self.start.tree != self.end.tree if self.start and self.end else None,
            rewound=self.is_rewound,
            note=self.fault or self.doubt,
        )


class Rewind(Struct, frozen=True):
    """A rewind that can be undone."""

    turns: tuple[int, ...]
    before: Files
    after: Files
    notice: str  # for the agent


class History(Struct):
    """An agent's latest turns and rewinds, the oldest first."""

    turns: list[TurnRecord] = []
    rewinds: list[Rewind] = []

    @property
    def trees(self) -> set[str]:
        pairs = [(each.start, each.end) for each in self.turns]
        pairs += [(each.before, each.after) for each in self.rewinds]
        return {files.tree for pair in pairs for files in pair if files}

    @property
    def lines(self) -> tuple[int, int] | None:
        """How many lines the turns that stand have added and removed, if any."""
        standing = [each for each in self.turns if not each.is_rewound]
        lines = sum(each.added for each in standing), sum(each.removed for each in standing)
        return lines if any(lines) else None

    def find(self, wanted: str) -> TurnRecord:
        """`wanted` is a number, or `last`."""
        if not (wanted == "last" or wanted.isdecimal()):
            raise Failure("bad_usage", f"{wanted[:80]!r} names no turn.", "Give a number, or `last`.")
        for turn in reversed(self.turns):
            if wanted in ("last", str(turn.number)):
                return turn
        if not self.turns:
            raise Failure("not_found", "No turn has been recorded.", "That takes a turn in a Git checkout.")
        first, last = self.turns[0].number, self.turns[-1].number
        raise Failure("not_found", f"There is no turn {wanted[:80]}.", f"Turns {first} to {last} are kept.")

    def forget_old(self, now: float) -> None:
        """The last turn stays, so that the numbers go on."""
        recent = [each for each in self.turns[-_MOST_TURNS:-1] if each.began_at > now - _KEPT_FOR]
        self.turns = recent + self.turns[-1:]
        numbers = {each.number for each in self.turns}
        self.rewinds = [each for each in self.rewinds if numbers.issuperset(each.turns)]


def read_history(store: Path) -> History:
    """It is empty if the file is damaged, so that new turns can be recorded."""
    try:
        return msgspec.json.decode((store / "turns.json").read_bytes(), type=History)
    except (FileNotFoundError, msgspec.DecodeError):
        return History()


def write_history(store: Path, history: History) -> None:
    store.mkdir(0o700, exist_ok=True)
    replace_file(str(store / "turns.json"), msgspec.json.encode(history))
