"""Draws plan.svg from the two graphs that examples/tour.cpp writes.

The picture records a hash of its DOT source, so --check holds for any version of Graphviz.
"""

import argparse
import hashlib
import re
import subprocess
import sys
from pathlib import Path

PICTURE = Path(__file__).with_name("plan.svg")
TITLES = {
    "before": "As written: a scan of the data for each statistic",
    "after": "As planned: one scan, a shared accumulator, fused row work",
}


def as_cluster(graph: str, name: str) -> str:
    """The output of to_dot, renamed so that it can stand beside another."""
    graph = re.sub(r"\b(n|cluster_)(\d+)\b", rf"\1\2_{name}", graph)
    graph = graph.replace("color=gray70;", "color=gray70; fontsize=11;")
    heading = f"subgraph cluster_{name} {{ label=<<b>{TITLES[name]}</b>>; color=transparent;"
    return graph.replace("digraph sinter {", heading)


def both_graphs(folder: Path) -> str:
    # Graphviz stacks them from the bottom up.
    parts = [as_cluster((folder / f"{name}.dot").read_text(), name) for name in reversed(TITLES)]
    layout = "rankdir=LR; ranksep=0.1; nodesep=0.12; labeljust=l; fontsize=15;"
    return f"digraph plan {{\n{layout}\n{''.join(parts)}}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds before.dot and after.dot")
    parser.add_argument("--check", action="store_true", help="fail if plan.svg is out of date")
    arguments = parser.parse_args()

    source = both_graphs(arguments.folder)
    stamp = f"<!-- source {hashlib.sha256(source.encode()).hexdigest()} -->\n"
    if not arguments.check:
        PICTURE.write_text(
            subprocess.check_output(["dot", "-Tsvg"], input=source, text=True) + stamp
        )
    elif not PICTURE.read_text().endswith(stamp):
        sys.exit("docs/plan.svg is out of date; build the CMake target plan_picture")


if __name__ == "__main__":
    main()
