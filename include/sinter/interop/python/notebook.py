R"""(What a notebook shows. Names and tokens are escaped, so they stay text."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

CELL = 'style="text-align: left; vertical-align: top"'


def lines(items: Sequence[str]) -> str:
    return "<br>".join(f"<code>{escape(item)}</code>" for item in items)


def page(
    title: str, steps: Sequence[tuple[str, Sequence[str], Sequence[str]]], summary: str | None
) -> str:
    """`steps` has the name of each pass over the data, what it reads and what it computes."""
    header = "".join(f"<th {CELL}>{name}</th>" for name in ("Pass", "Reads", "Computes"))
    rows = "".join(
        f"<tr><td {CELL}>{escape(name)}</td><td {CELL}>{lines(reads)}</td>"
        f"<td {CELL}>{lines(computes)}</td></tr>"
        for name, reads, computes in steps
    )
    fitted = "<p>Not fitted.</p>" if summary is None else f"<pre>{escape(summary)}</pre>"
    # The two classes keep MathJax from reading dollar signs in the data as formulas.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>'
        f"<table><tr>{header}</tr>{rows}</table>{fitted}</div>"
    )


# )"""
