"""Short ways to drive an emulator, and strategies for hostile output."""

from hypothesis import strategies as st

from tauwatch.runtime.terminal.emulator import Emulator, Listener, Palette
from tests.support import oracle


class Recorder(Listener):
    def __init__(self, palette: Palette | None = None) -> None:
        self.events: list[tuple] = []
        self._palette = palette or Palette()

    def reply(self, data):
        self.events.append(("reply", data.decode()))

    def status(self, record_id, status):
        self.events.append(("status", record_id, status))

    def bell(self):
        self.events.append(("bell",))

    def clipboard(self, selection, base64_data):
        self.events.append(("clipboard", selection, base64_data))

    def notify(self, text):
        self.events.append(("notify", text))

    def palette(self):
        return self._palette


def after(output: str, columns: int = 10, lines: int = 4, **options) -> Emulator:
    emulator = Emulator(columns, lines, **{"listener": Recorder(), **options})
    emulator.feed(output.encode())
    return emulator


def screen(emulator: Emulator) -> str:
    """The rows, trimmed and joined by bars."""
    return "|".join(row.rstrip(" ") for row in emulator.display).rstrip("|")


def history(emulator: Emulator) -> list[str]:
    return [emulator.text(y).rstrip(" ") for y in range(-emulator.history_size, 0)]


def cursor(emulator: Emulator) -> tuple[int, int]:
    return emulator.cursor.x, emulator.cursor.y


EVERY_VOCABULARY = (
    *(oracle.NARROW, oracle.WIDE, oracle.CLUSTERS, oracle.STYLES, oracle.MOTIONS, oracle.EDITS),
    *(oracle.REGIONS, oracle.SETTINGS, oracle.FLOODS),
)
FRAGMENTS = (
    *(
        "\x1b",
        "\x1b",
        "\x1b[",
        "\x1b[",
        "\x1b[?",
        "\x1b[>",
        "\x1b]",
        "\x1bP",
        "\x1b_",
        "\x1b\\",
        "\x1b(",
        "\x1bc",
    ),
    *("\x1b]8;;", "\x1b]2;", "\x1b]52;c;", "\x1b]4;", "\x1b]7501;state=done", ":id=a", "\x1bP$q", "\x1b#8"),
    *(
        "\a",
        "\x18",
        "\x1a",
        "\x7f",
        "\0",
        "\x85",
        "\u200d",
        "\ufe0f",
        "\u0301",
        "❤",
        "🇸",
        "\uffff",
        "\U00040000",
    ),
    *"012456;;:? $!mmhlnqrsuJHb@",
    *("\x1b[?69h\x1b[2;5s", "\x1b[?69h\x1b[4s"),
    *("1049", "47", "2026", "38", "65535", "9" * 300, "\r\n" * 7),
)


@st.composite
def hostile_output(draw) -> bytes:
    """Valid sequences mixed with their fragments and with arbitrary bytes."""
    valid = st.integers(0, 9999).map(
        lambda seed: b"".join(oracle.generate(seed, 10, 4, *EVERY_VOCABULARY, length=5))
    )
    fragments = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map(lambda parts: "".join(parts).encode())
    return b"".join(draw(st.lists(valid | fragments | st.binary(max_size=6), min_size=3, max_size=20)))
