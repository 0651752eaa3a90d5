"""`report.py BUILD_FOLDER [SECTION...]` prints each ratio beside its target, as Markdown."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import compile_times
import inputs
import scoreboard
from measure import HERE, Timing, print_table, run, show_time, time_peers, time_sinter

# For each workload: sinter's benchmarks that have a target.
TARGETS = {
    "moments": {"sinter": 4.0},
    "zscore": {"output reused": 2.3, "fresh output": 1.5},
    "clicks": {"sinter": 5.0},
    "census": {"fit_transform": 3.0, "fit, then transform": 3.0},
    "quantiles": {"sinter": 3.0},
}
SCRIPTS = ("tft", "text_formats", "binary_formats", "parts")


def require_same(name: str, ours: Timing, theirs: Timing) -> None:
    """For quantiles the checksum is the rank error, which may be 0.001."""
    if not math.isclose(ours.checksum, theirs.checksum, rel_tol=1e-6, abs_tol=1e-3):
        sys.exit(f"{name}: the results differ: {ours.checksum} and {theirs.checksum}")


def ratio(slower: Timing, faster: Timing) -> str:
    return f"{slower.seconds / faster.seconds:.2f}x"


def times(timings: dict[str, Timing]) -> str:
    return "; ".join(f"{name} {show_time(each.seconds)}" for name, each in timings.items())


class Report:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.folder = folder

    def program(self, name: str, preset: str = "native") -> Path:
        return self.build / f"bench-{preset}" / "benchmarks" / f"bench_{name}"

    def both_builds(self, name: str) -> tuple[dict[str, Timing], dict[str, Timing]]:
        native, _ = time_sinter(self.program(name), self.folder)
        plain, _ = time_sinter(self.program(name, "plain"), self.folder)
        return native, plain

    def workload(self, name: str) -> None:
        native, plain = self.both_builds(name)
        peers, _ = time_peers(name, self.folder)
        fastest = min(peers, key=lambda peer: peers[peer].seconds)
        rows = []
        for case, target in TARGETS[name].items():
            for peer in peers.values():
                require_same(name, native[case], peer)
                require_same(name, plain[case], peer)
            ratios = [ratio(peers[fastest], build[case]) for build in (native, plain)]
            rows.append([case, show_time(native[case].seconds), *ratios, f"{target}x"])
        title = f"{name}, beside {fastest} at {show_time(peers[fastest].seconds)}"
        print_table(title, ["Case", "Time", "Ratio", "With -O2", "Target"], rows)
        print(f"\nPeers: {times(peers)}.\nsinter: {times(native)}.")
        if name == "clicks":
            _, ours = time_sinter(self.program(name), self.folder, "sinter")
            _, theirs = time_peers(name, self.folder, fastest)
            print(f"Peak memory, input included: {ours:.0f} MB, against {theirs:.0f} MB.")

    def serve(self) -> None:
        native, plain = self.both_builds("serve")
        rows = []
        for peer, target in (("std::unordered_map", "2x"), ("Boost flat map with XXH3", "0.77x")):
            require_same("serve", native["sinter"], native[peer])
            ratios = [ratio(build[peer], build["sinter"]) for build in (native, plain)]
            rows.append([peer, show_time(native[peer].seconds), *ratios, target])
        title = f"serve, at {show_time(native['sinter'].seconds)} a row"
        print_table(title, ["By hand, with", "Time", "Ratio", "With -O2", "Target"], rows)

    def stream(self) -> None:
        for preset in ("native", "plain"):
            print(f"\nstream, {preset} build\n\n{run([self.program('stream', preset)]).output}")

    def memory(self) -> None:
        rows = []
        for copies in (1, 9):
            path = self.folder / "large.csv"
            with path.open("wb") as large:
                for _ in range(copies):
                    large.write((self.folder / "census.csv").read_bytes())
            done = run([self.program("fit_file"), path])
            size = f"{path.stat().st_size / 1e9:.2f} GB"
            rows.append([size, show_time(done.cpu_seconds), f"{done.peak_megabytes:.0f} MB"])
            path.unlink()
        print_table("fit from a file", ["File", "CPU time", "Peak memory"], rows)

    def passes(self) -> None:
        timings, _ = time_sinter(self.program("passes"), self.folder)
        rows = []
        firsts: dict[str, Timing] = {}
        for name, timing in timings.items():
            workload, plan = name.split("|")
            first = firsts.setdefault(workload, timing)
            require_same(name, first, timing)
            rows.append([workload, plan, show_time(timing.seconds), ratio(timing, first)])
        print_table("What each pass gains", ["Workload", "Plan", "Time", "Slower by"], rows)

    def width(self) -> None:
        timings: dict[str, Timing] = {}
        for program in ("width", "width_scopes"):
            timings |= time_sinter(self.program(program), self.folder)[0]
        cases: dict[str, dict[str, str]] = {}
        for name, timing in timings.items():
            case, size, who = name.split("|")
            if who == "sinter":
                loop = timings[f"{case}|{size}|loop"]
                require_same(case, timing, loop)
                cases.setdefault(case, {})[size] = ratio(loop, timing)
        sizes = ("1000", "10000000", "row")
        rows = [[case, *(found.get(size, "") for size in sizes)] for case, found in cases.items()]
        header = ["Case", "1,000 rows", "10M rows", "Row path"]
        print_table("Speed beside a plain loop, on one thread", header, rows)

    def script(self, name: str, *arguments: str) -> None:
        """Those that make their own inputs and have their own peers."""
        sys.stdout.flush()
        subprocess.run([sys.executable, HERE / f"{name}.py", self.build, *arguments], check=True)

    def sections(self) -> dict[str, Callable[[], None]]:
        return {
            **{name: partial(self.workload, name) for name in TARGETS},
            "serve": self.serve,
            "stream": self.stream,
            "memory": self.memory,
            "passes": self.passes,
            "width": self.width,
            "compile": partial(compile_times.report, self.folder),
            **{name: partial(self.script, name) for name in SCRIPTS},
            "spark": partial(self.script, "parts", "spark"),
        }


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(dir=build) as folder:
        report = Report(build, Path(folder))
        sections = report.sections()
        if unknown := set(sys.argv[2:]) - set(sections):
            sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join(sections)}")

        print(", ".join(f"{name} {version(name)}" for name in ("polars", "numpy", "duckdb")))
        inputs.write_floats(report.folder)
        inputs.write_clicks(report.folder)
        if not inputs.write_census(report.folder, report.program("write_census")):
            print("SINTER_DATA is not set, so the census rows are synthetic.")
        scoreboard.start(build / "scores.jsonl")
        for name in sys.argv[2:] or sections:
            sections[name]()
        scoreboard.report(scoreboard.read(build / "scores.jsonl"))


if __name__ == "__main__":
    main()
