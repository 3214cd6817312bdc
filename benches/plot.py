"""Draws the CSV of `cargo bench --bench estimate -- growth`: plot.py PICTURE < CSV."""

import csv
import sys
from itertools import groupby

from matplotlib.figure import Figure


def main() -> None:
    rows = list(csv.DictReader(sys.stdin))
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle("One cold table on one thread")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, varying, fixed, label in zip(
        panels, "nk", "kn", ["board side, n", "moves, k"], strict=True
    ):
        chosen = [row for row in rows if row["varying"] == varying]
        for value, line in groupby(chosen, key=lambda row, fixed=fixed: int(row[fixed])):
            points = [(int(row[varying]), float(row["seconds"])) for row in line]
            panel.loglog(*zip(*points, strict=True), marker=".", label=f"{fixed} = {value:,}")
        panel.set_xlabel(label)
        panel.grid(alpha=0.3)
        panel.legend(loc="lower right", ncols=3, fontsize="small")
    panels[0].set_ylabel("seconds")
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()
