"""Times sinter beside tf.Transform, and loading a vocabulary.

    SINTER_TFT_PYTHON=path/to/python python benchmarks/tft.py BUILD_DIR [SCALE]

SINTER_TFT_PYTHON has tensorflow-transform; without it that table is left out. SINTER_DATA has the
census and taxi files; without it the census rows are synthetic, and taxi is left out. A SCALE below
1 makes the large inputs smaller, to try the script.
"""

import json
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import print_table, run, show_time

REPEATS = 20


def write_examples(folder: Path, programs: Path, repeats: int) -> list[Path]:
    data = os.environ.get("SINTER_DATA")
    if data:
        census = (Path(data) / "census" / "adult.data").read_bytes()
        header, _, trips = (Path(data) / "taxi" / "data.csv").read_bytes().partition(b"\n")
        parts = {"taxi": (header + b"\n", trips)}
    else:
        run([programs / "bench_write_census", folder / "synthetic"])
        census, parts = (folder / "synthetic").read_bytes(), {}
    parts = {"census": (b"", census.replace(b", ", b",")), **parts}

    paths = []
    for example, (header, rows) in parts.items():
        for size, times in (("small", 1), ("large", repeats)):
            paths.append(folder / f"{size}.{example}")
            paths[-1].write_bytes(header + (rows.strip() + b"\n") * times)
    return paths


def best_runs(output: str) -> dict[str, Any]:
    runs = [each for each in json.loads(output)["benchmarks"] if each["run_type"] == "iteration"]
    slowest_first = sorted(runs, key=lambda each: -each["real_time"])
    return {each["name"].split("/")[0]: each for each in slowest_first}


def require_close(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        sys.exit(f"{what}: sinter gives {ours}, and its peer {theirs}")


def compare_examples(python: str, paths: list[Path], ours: dict[str, Any]) -> None:
    theirs = json.loads(run([python, "-m", "peers.tf_transform", *paths]).output)
    rows = []
    for path in paths:
        example = path.suffix[1:]
        mine, peer = ours[f"{example} {path.stem}"], theirs[str(path)]
        for output, mean in peer["means"].items():
            # Both sides' quantiles may be off by 1% of the rows.
            tolerance = 0.03 if output.endswith("itude") else 1e-4
            require_close(f"{path.name}, {output}", mine[f"mean {output}"], mean, tolerance)
        seconds = mine["real_time"] * 1e-9
        times = [show_time(seconds), show_time(peer["seconds"])]
        ratio = f"{peer['seconds'] / seconds:.0f}x"
        rows.append([f"{example}, {peer['rows']:,} rows", *times, ratio, "100x"])
    kind = "" if os.environ.get("SINTER_DATA") else "synthetic "
    print_table(
        f"Analyze and transform from {kind}CSV: one thread, and one Beam worker. At these sizes"
        " much of tf.Transform's time is Python and building graphs",
        ["Work", "sinter", "tf.Transform", "Ratio", "Target"],
        rows,
    )


def main() -> None:
    programs = Path(sys.argv[1]).resolve() / "bench-native" / "benchmarks"
    scale = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
    tokens = int(10_000_000 * scale)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = write_examples(folder, programs, max(1, round(REPEATS * scale)))
        command: list[str | Path] = [programs / "bench_tft", folder, str(tokens)]
        ours = best_runs(run([*command, "--benchmark_format=json"]).output)
        if python := os.environ.get("SINTER_TFT_PYTHON"):
            compare_examples(python, paths, ours)
        else:
            print("\nSINTER_TFT_PYTHON is not set, so tf.Transform is left out.")

        require_close("load", ours["load"]["checksum"], tokens, 0)
        load = [f"{tokens:,} tokens of 4 to 20 bytes", show_time(ours["load"]["real_time"] * 1e-9)]
        title = "Loading a vocabulary from the page cache"
        print_table(title, ["Work", "sinter", "Target"], [[*load, "1 s"]])


if __name__ == "__main__":
    main()
