"""Draws speed ratios beside their targets, as the chart of the README."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

INK = "#1f2328"
MET = "#2f6fb3"
MISSED = "#b35c00"

# Text stays text, which keeps the file small, and a fixed salt makes it reproducible.
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sinter",
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
}


def draw(ratios: Sequence[tuple[str, float, float]], path: Path) -> None:
    """One bar for each (label, ratio, target), from the top down. A ratio is peer over sinter."""
    labels, measured, targets = zip(*ratios, strict=True)
    rows = range(len(ratios))
    longest = max(*measured, *targets)

    with matplotlib.rc_context(STYLE):
        # Its own white ground keeps it legible on a dark page.
        figure = Figure(figsize=(8.5, 0.9 + 0.32 * len(ratios)), layout="constrained")
        axes = figure.subplots()
        colours = [MET if ratio >= target else MISSED for _, ratio, target in ratios]
        axes.barh(rows, measured, height=0.62, color=colours)
        axes.scatter(targets, rows, marker="|", s=260, color=INK, label="target", zorder=3)
        axes.axvline(1, color=INK, linewidth=0.7, linestyle=":", label="the peer")
        for row, ratio in enumerate(measured):
            axes.text(
                0.01 * longest, row, f"{ratio:.1f}x", va="center", color="white", weight="bold"
            )

        axes.set_yticks(rows, labels)
        axes.set_ylim(len(ratios) - 0.4, -0.6)
        axes.set_xlim(0, 1.03 * longest)
        axes.set_xlabel("Times as fast as the peer")
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        figure.legend(loc="lower left", ncols=2, frameon=False)
        figure.savefig(path, metadata={"Date": None})
