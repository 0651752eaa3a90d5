"""Few rows, many rows, many columns and many tokens."""

import inputs
from measure import print_table, run, show_time, time_peers, time_sinter
from scoreboard import at_least, at_most
from workloads import Places, fastest_of, ratio, require_same

# Each program, which has peers of the same name, and what it does.
EXTREMES = {
    "small_census": "census, 1,000 rows",
    "wide": "z-scores of 1,000 columns of 100,000 rows",
    "large_vocabulary": "a vocabulary of 50M tokens",
}


def extremes(places: Places) -> None:
    inputs.write_ids(places.inputs)
    rows = []
    for name, work in EXTREMES.items():
        timings, our_peak = time_sinter(places.program(name), places.inputs)
        peers, their_peak = time_peers(name, places.inputs)
        ours, fastest = timings["sinter"], fastest_of(peers)
        for peer in peers.values():
            require_same(name, ours, peer)
        if "one thread" in timings:
            slowdown = ratio(ours, timings["one thread"])
            at_most(f"{work}, time on all threads over one", slowdown, 1.05)
        rows.append(
            [
                work,
                f"{show_time(ours.seconds)}, {our_peak:,.0f} MB",
                f"{fastest}, {show_time(peers[fastest].seconds)}, {their_peak:,.0f} MB",
                at_least(work, ratio(peers[fastest], ours), 1),
            ]
        )
    header = ["Work", "sinter", "Fastest peer", "Ratio"]
    print_table("Extremes: time, and the peak memory of the process", header, rows)


def growth(places: Places) -> None:
    path = places.inputs / "large.csv"
    rows, results = [], []
    for copies in (1, 10):
        with path.open("wb") as large:
            for _ in range(copies):
                large.write((places.inputs / "census.csv").read_bytes())
        tries = [run([places.program("fit_file"), path]) for _ in range(3)]
        best = min(tries, key=lambda each: float(each.output))
        size = f"{path.stat().st_size / 1e9:.2f} GB"
        rows.append([size, show_time(float(best.output)), f"{best.peak_megabytes:.0f} MB"])
        results.append(best)
        path.unlink()
    small, large_run = results
    at_most("fit, time for ten times the rows", float(large_run.output) / float(small.output), 11)
    at_most(
        "fit, memory for ten times the rows", large_run.peak_megabytes / small.peak_megabytes, 1.1
    )
    print_table("fit from a file", ["File", "Time", "Peak memory"], rows)


def report(places: Places) -> None:
    growth(places)
    extremes(places)
