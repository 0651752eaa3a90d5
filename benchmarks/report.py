"""`report.py BUILD_FOLDER [SECTION...]` prints each ratio beside its target, as Markdown."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import chart
import compile_times
import inputs
import scale
import scoreboard
import workloads
from measure import HERE, free_numpy

# Those that make their own inputs and have their own peers.
SCRIPTS = ("stream", "width", "tft", "text_formats", "formats", "parts")

# The scores in the README's chart, and their labels.
HEADLINES = {
    "moments": "Mean, variance and range of 32 columns",
    "clicks": "A click log with 26 vocabularies",
    "census, fit_transform": "A census CSV file",
    "quantiles": "Quantiles of 8 columns",
    "zscore, output reused": "Z-scores of 32 columns",
    "zscore, fresh output": "The same into fresh memory",
    "serve, beside std::unordered_map": "Serving a row, beside C++ by hand",
}


def run_script(build: Path, name: str, *arguments: str) -> None:
    sys.stdout.flush()
    free_numpy()
    if (
        subprocess.run(
            [sys.executable, HERE / f"{name}.py", build, *arguments], check=False
        ).returncode
        != 0
    ):
        sys.exit(f"{name}.py failed")


def sections_in(places: workloads.Places) -> dict[str, Callable[[], None]]:
    return {
        **{name: partial(workloads.workload, places, name) for name in workloads.TARGETS},
        "serve": partial(workloads.serve, places),
        "scale": partial(scale.report, places),
        "passes": partial(workloads.passes, places),
        **{name: partial(run_script, places.build, name) for name in SCRIPTS},
        "spark": partial(run_script, places.build, "parts", "spark"),
        "compile": partial(compile_times.report, places.inputs),
    }


def write_inputs(places: workloads.Places) -> None:
    inputs.write_floats(places.inputs)
    inputs.write_clicks(places.inputs)
    if not inputs.write_census(places.inputs, places.program("write_census")):
        print("SINTER_DATA is not set, so the census rows are synthetic.")


def draw_headlines(scores: list[scoreboard.Score], path: Path) -> None:
    found = {score.work: score for score in scores}
    if HEADLINES.keys() <= found.keys():
        bars = [(label, found[work].value, found[work].target) for work, label in HEADLINES.items()]
        chart.draw(bars, path)
        print(f"\nThe README's chart is drawn in {path}")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    failures = []
    with tempfile.TemporaryDirectory(dir=build) as folder:
        places = workloads.Places(build, Path(folder))
        sections = sections_in(places)
        if unknown := set(sys.argv[2:]) - set(sections):
            sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join(sections)}")

        print(", ".join(f"{name} {version(name)}" for name in ("polars", "numpy", "duckdb")))
        write_inputs(places)
        scoreboard.start(build / "scores.jsonl")
        for name in sys.argv[2:] or sections:
            try:
                sections[name]()
            except SystemExit as failure:  # the other sections are still worth their time
                failures.append(f"The section {name} failed: {failure}")

    scores = scoreboard.read(build / "scores.jsonl")
    scoreboard.report(scores)
    draw_headlines(scores, build / "speed.svg")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
