"""The benchmarks' table and plot."""

import os
import platform
import re
from typing import NamedTuple

import numpy as np
import scipy

from fast.numerics.blocks import thread_count


class Row(NamedTuple):
    job: str
    peer: str
    our_time: float
    peer_time: float
    reference_time: float
    our_digits: float
    peer_digits: float
    aim: float | None
    peer_rows: int | None

    @property
    def ratio(self):
        return self.peer_time / self.our_time


def markdown(rows):
    head = ["job", "peer", "ours", "peer's", "ratio", "aim", "over `reference`", "our digits", "peer's digits"]
    cells = [head, ["---"] * len(head), *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {thread_count()} threads"
    versions = f"Python {platform.python_version()}, numpy {np.__version__}, scipy {scipy.__version__}"
    return "\n".join([*lines, "", f"{machine}; {versions}."])


def publish(rows, docs):
    page = docs / "benchmarks.md"
    text = page.read_text(encoding="utf-8")
    table = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)
    page.write_text(table.sub(lambda _: f"\n{markdown(rows)}\n\n", text), encoding="utf-8")
    plot(rows, docs / "benchmarks.svg")


def plot(rows, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1 + 0.3 * len(rows)), layout="constrained")
    speed, digits = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    places = range(len(rows))
    bars = speed.barh(places, [row.ratio for row in rows], height=0.6, color="#2b6cb0")
    speed.axvline(1, color="0.3", linewidth=0.8)
    speed.bar_label(bars, [_times(row.ratio) for row in rows], padding=3, fontsize=9)
    speed.set(xscale="log", xlabel="times as fast as the peer", ylim=(len(rows) - 0.5, -0.5))
    speed.set_xlim(min(1, *(row.ratio for row in rows)) / 2, 4 * max(row.ratio for row in rows))
    speed.set_yticks(places, [row.job for row in rows])
    digits.plot([row.peer_digits for row in rows], places, "x", color="#c05621", label="peer")
    digits.plot([row.our_digits for row in rows], places, "o", color="#2b6cb0", label="fast", markersize=5)
    digits.set(xlabel="correct digits", xlim=(0, 17.5), xticks=range(0, 17, 4))
    digits.grid(color="0.9")
    digits.legend(loc="upper left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "wilks"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def _cells(row):
    return [
        row.job,
        row.peer + (f", {row.peer_rows} rows scaled up" if row.peer_rows else ""),
        _duration(row.our_time),
        _duration(row.peer_time),
        _times(row.ratio),
        f"{row.aim}×" + (" (missed)" if row.ratio < row.aim else "") if row.aim else "",
        _times(float(f"{row.reference_time / row.our_time:.2g}")),
        f"{row.our_digits:.1f}",
        f"{row.peer_digits:.1f}",
    ]


def _duration(seconds):
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * factor:.{1 if seconds * factor < 100 else 0}f} {unit}"


def _times(ratio):
    return f"{ratio:,.{1 if ratio < 20 else 0}f}×"
