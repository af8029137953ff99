"""A large repository, and the file activity of an `npm install`."""

import os
import subprocess
import time
from pathlib import Path


def make(root: Path, count: int = 50_000) -> None:
    """So many files, one of which has an unstaged diff of 20,000 lines."""
    for number in range(count):
        (folder := root / f"package{number // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"module{number}.py").write_text(f"value = {number}\n")
    (root / "big.py").write_text("".join(f"alpha{number} = {number}\n" for number in range(10_000)))
    environment = {"PATH": os.defpath, "HOME": str(root)}
    identity = "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"
    for words in (("init", "-b", "main"), ("add", "--all"), (*identity, "commit", "-m", "first")):
        subprocess.run(["git", *words], cwd=root, env=environment, check=True, capture_output=True)
    (root / "big.py").write_text("".join(f"omega{number} = {number}\n" for number in range(10_000)))


def install_packages(root: Path) -> None:
    """What npm does to a disk, with no registry: 2,000 packages of 10 files, in about 20 seconds."""
    for package in range(2000):
        (folder := root / "node_modules" / f"package{package}" / "lib").mkdir(parents=True)
        for number in range(10):
            (folder / f"file{number}.js").write_text("module.exports = 1;\n")
        time.sleep(0.008)
