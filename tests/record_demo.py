"""Makes the README's recording: presses keys in `tauwatch demo` on a pty, and keeps the screens as an SVG.

Usage: python -m tests.record_demo FILE.svg [FOLDER]. The folder gets each frame as a picture of its own.
"""

import re
import sys
import tempfile
from pathlib import Path

from tauwatch.clients.demo.scripts import HEALTH
from tauwatch.runtime.terminal.emulator import Emulator
from tests.support.animation import Frame, animated_svg
from tests.support.box import TAUWATCH, Box
from tests.support.snapshots import svg_document, svg_rows
from tests.support.terminal import ESCAPE, PREFIX

COLUMNS, LINES = 96, 24
CAPTION_LINES = 2
KEY_NAMES = {PREFIX: "Ctrl-\\", ESCAPE: "Esc", "\r": "Enter"}
# The demo's home, which most screens call `~` too.
DEMO_HOME = re.compile(r"(/private)?/tmp/tauwatch-demo-\w+")


class Recorder:
    """Keeps frames of a terminal, each with a caption and the keys that led to it."""

    def __init__(self, terminal):
        self.terminal = terminal
        self.frames = []
        self._caption = []

    def press(self, *keys, caption):
        self.terminal.press(*keys)
        caps = "".join(f"\x1b[1;7m {KEY_NAMES.get(key, key)} \x1b[m " for key in keys)
        screen = Emulator(COLUMNS, CAPTION_LINES)
        screen.feed(f"\x1b[?25l\x1b[2m{'─' * COLUMNS}\x1b[m\r\n {caps}\x1b[1;33m{caption}".encode())
        self._caption = svg_rows(screen, top=LINES)

    def keep(self, seconds):
        rows = [DEMO_HOME.sub("~", row) for row in self.terminal.look(svg_rows)]
        self.frames.append(Frame(rows + self._caption, seconds))

    def show(self, *texts, seconds):
        """Keep the screen once it has these texts and has settled."""
        self.terminal.wait_for(*texts)
        self.terminal.wait_until_still()
        self.keep(seconds)

    def type(self, text):
        for end, letter in enumerate(text, 1):
            self.terminal.press(letter)
            self._wait_before_cursor(text[:end])
            self.keep(0.08)

    def _wait_before_cursor(self, text):
        def is_there(screen):
            return screen.text(screen.cursor.y, 0, screen.cursor.x).endswith(text)

        self.terminal.until(lambda: self.terminal.look(is_there))


def play(recorder):
    """One whole task. Returns the index of the frame that stands for it."""
    terminal = recorder.terminal
    terminal.wait_for("[y/n]")
    terminal.press("y")  # so that the only request is that of the new task
    terminal.wait_for("The tests pass.")
    recorder.press(caption="Three agents, each in a Git worktree of its own")
    recorder.show(seconds=2.5)

    recorder.press(PREFIX, "n", caption="Give a new task")
    recorder.show("New agent", seconds=1)
    recorder.type(HEALTH.task)
    recorder.show(seconds=1)
    recorder.press("\r", caption="It gets an agent and a worktree")
    terminal.wait_until_gone("New agent")
    for step in ("Read shop/routes.py", "Edit shop/routes.py", "Edit tests/test_health.py"):
        terminal.wait_for(step)
        recorder.keep(0.7)
    recorder.press(caption="The agent asks for permission")
    recorder.show("[y/n]", seconds=2)

    recorder.press(PREFIX, "i", caption="Whatever needs you is in one Inbox")
    recorder.show("python -m unittest", "allow", seconds=3.5)
    still = len(recorder.frames) - 1
    recorder.press("y", caption="Allow it")
    recorder.show(HEALTH.answer, seconds=2)
    recorder.press(ESCAPE, caption="The agent has finished")
    recorder.show("Scripted demo agent", HEALTH.answer, seconds=2)

    recorder.press(PREFIX, "g", caption="Read the diff")
    recorder.show("def health", seconds=4)
    recorder.press("F", caption="Commit, run the project's check, and land on main")
    recorder.show("Landed", seconds=4)
    return still


def record(box):
    """The frames of the recording, and the index of the one that stands for it."""
    terminal = box.terminal(TAUWATCH, "demo", size=(COLUMNS, LINES), TMPDIR="/tmp")
    recorder = Recorder(terminal)
    return recorder.frames, play(recorder)


def main(target, frames_folder=None):
    with tempfile.TemporaryDirectory() as home:
        box = Box(Path(home))
        try:
            frames, still = record(box)
        finally:
            box.close()
    size = (COLUMNS, LINES + CAPTION_LINES)
    picture = animated_svg(*size, frames, still)
    if found := re.search(r"tauwatch-demo-|/tmp/", picture):
        sys.exit(f"A frame shows a temporary path: {picture[found.start() :][:80]}")
    Path(target).write_text(picture)
    if frames_folder:
        Path(frames_folder).mkdir(exist_ok=True)
        for index, frame in enumerate(frames):
            Path(frames_folder, f"{index:02}.svg").write_text(svg_document(*size, frame.rows))
    seconds = sum(frame.seconds for frame in frames)
    print(f"{target}: {len(frames)} frames, {seconds:.0f} seconds, {len(picture.encode()) // 1000} kB")


if __name__ == "__main__":
    main(*sys.argv[1:])
