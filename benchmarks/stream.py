"""`stream.py BUILD_DIR [ELEMENTS]` times streams beside plain loops, `std::views` and range-v3."""

import sys
import tempfile
from pathlib import Path

import races
from measure import print_table, run, show_time
from scoreboard import at_least, at_most

WORKLOAD_ELEMENTS = 2_000_000
PARALLEL_ELEMENTS = 4096


def workload(program: Path, build: str) -> None:
    timed = races.read(run([program, str(WORKLOAD_ELEMENTS)]).output)
    for work, race in timed.items():
        races.require_same(work, race, tolerance=0)
    parallel = timed.pop("parallel")

    rows = []
    worst = {"loop": 0.0, "std::views": 0.0, "range-v3": 0.0}
    for work, race in timed.items():
        ours = race["sinter"].seconds
        ratios = {
            peer: ours / min(each.seconds for name, each in race.items() if name.startswith(peer))
            for peer in worst
        }
        worst = {peer: max(worst[peer], ratios[peer]) for peer in worst}
        shown = [f"{ratio:.2f}x" for ratio in ratios.values()]
        rows.append([work, show_time(ours / WORKLOAD_ELEMENTS), *shown])
    print_table(
        f"range, map, filter and batch(256), {build}: sinter's time over the other's",
        ["Filter", "An element", "A plain loop", "std::views", "range-v3, its faster form"],
        rows,
    )
    at_most(f"stream, {build}: time over a plain loop's", worst.pop("loop"), 1.1)
    at_most(f"stream, {build}: time over std::views' or range-v3's", max(worst.values()), 1)

    alone = parallel.pop("one thread").seconds
    gains = {name: alone / each.seconds for name, each in parallel.items()}
    print_table(
        f"A function of {show_time(alone / PARALLEL_ELEMENTS)} on two threads, {build}",
        ["Stages", "Over one thread"],
        [[name, f"{gain:.2f}x"] for name, gain in gains.items()],
    )
    at_least(f"stream, {build}: a map on two threads", min(gains.values()), 1.8)


def width(program: Path, large: int) -> None:
    columns = {f"{count:,} elements": count for count in (1000, large)}
    table = races.WidthTable(
        "Sources and stages: a plain loop's time over sinter's", list(columns), tolerance=0
    )
    for column, count in columns.items():
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            for work, race in races.read(run([program, str(count), folder]).output).items():
                table.add(work, column, race)
    table.report("streams")
    print("\nMaking the stream is timed too. Strings, vectors and files take a tenth as many.")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    for preset, name in ("native", "-O3 -march=native"), ("plain", "-O2"):
        workload(build / f"bench-{preset}" / "benchmarks" / "bench_stream", name)
    large = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
    width(build / "bench-native" / "benchmarks" / "bench_stream_width", large)


if __name__ == "__main__":
    main()
