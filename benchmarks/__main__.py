"""Prints a Markdown table of the measures that are named, or of all of them."""

import shutil
import sys

from benchmarks.measures import MEASURES


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in MEASURES]:
        sys.exit(f"There is no measure {unknown[0]!r}. Choose from: {' '.join(MEASURES)}.")
    if sys.platform != "linux" or not shutil.which("tmux"):
        sys.exit("The benchmark needs Linux and tmux.")
    print("| Measure | tauwatch | tmux | Ratio |\n|---|---|---|---|")
    for name in names or MEASURES:
        for measure, unit, ours, theirs in MEASURES[name]():
            ratio = f"{ours / theirs:.2f}" if theirs else "-"
            print(f"| {measure} | {ours:.4g} {unit} | {theirs:.4g} {unit} | {ratio} |", flush=True)


main(sys.argv[1:])
