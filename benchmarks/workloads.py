"""The workloads that have a speed target, and what each pass gains."""

import math
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from measure import Timing, fastest_numpy_sort, print_table, show_time, time_peers, time_sinter
from scoreboard import at_least, at_most

# For each workload: sinter's benchmarks, and the least ratio to the fastest peer.
TARGETS = {
    "moments": {"sinter": 4.0},
    "zscore": {"output reused": 2.3, "fresh output": 1.5},
    "clicks": {"sinter": 5.0},
    "census": {"fit_transform": 3.0, "fit, then transform": 1.0},
    "quantiles": {"sinter": 3.0},
}


@dataclass(frozen=True)
class Places:
    build: Path
    inputs: Path

    def program(self, name: str, preset: str = "native") -> Path:
        return self.build / f"bench-{preset}" / "benchmarks" / f"bench_{name}"

    def both_builds(self, name: str) -> tuple[dict[str, Timing], dict[str, Timing]]:
        native, _ = time_sinter(self.program(name), self.inputs)
        plain, _ = time_sinter(self.program(name, "plain"), self.inputs)
        return native, plain


def require_same(name: str, ours: Timing, theirs: Timing) -> None:
    """For quantiles the checksum is the rank error, which may be 0.001."""
    if not math.isclose(ours.checksum, theirs.checksum, rel_tol=1e-6, abs_tol=1e-3):
        sys.exit(f"{name}: the results differ: {ours.checksum} and {theirs.checksum}")


def ratio(slower: Timing, faster: Timing) -> float:
    return slower.seconds / faster.seconds


def fastest_of(peers: dict[str, Timing]) -> str:
    return min(peers, key=lambda peer: peers[peer].seconds)


def times(timings: dict[str, Timing]) -> str:
    return "; ".join(f"{name} {show_time(each.seconds)}" for name, each in timings.items())


def workload(places: Places, name: str) -> None:
    native, plain = places.both_builds(name)
    with fastest_numpy_sort() if name == "quantiles" else nullcontext():
        peers, _ = time_peers(name, places.inputs)
    fastest = fastest_of(peers)
    rows = []
    for case, target in TARGETS[name].items():
        for peer in peers.values():
            require_same(name, native[case], peer)
            require_same(name, plain[case], peer)
        work = name if case == "sinter" else f"{name}, {case}"
        ratios = [
            at_least(work, ratio(peers[fastest], native[case]), target),
            at_least(f"{work}, with -O2", ratio(peers[fastest], plain[case]), 1),
        ]
        rows.append([case, show_time(native[case].seconds), *ratios, f"{target}x"])
    title = f"{name}, beside {fastest} at {show_time(peers[fastest].seconds)}"
    print_table(title, ["Case", "Time", "Ratio", "With -O2", "Target"], rows)
    print(f"\nPeers: {times(peers)}.\nsinter: {times(native)}.")

    usual = native[next(iter(TARGETS[name]))]
    if "one thread" in native:
        at_least(f"{name}, two threads over one", ratio(native["one thread"], usual), 1.8)
    if "only reading" in native:
        at_most(f"{name}, time over only reading", ratio(usual, native["only reading"]), 1.4)
    if name == "clicks":
        _, ours = time_sinter(places.program(name), places.inputs, "once")
        _, theirs = time_peers(name, places.inputs, fastest)
        at_most("clicks, peak memory over the peer's", ours / theirs, 0.5)
        print(f"Peak memory, input included: {ours:.0f} MB, against {theirs:.0f} MB.")


def serve(places: Places) -> None:
    native, plain = places.both_builds("serve")
    rows = []
    for peer, target in (("std::unordered_map", 2.0), ("Boost flat map with XXH3", 0.77)):
        require_same("serve", native["sinter"], native[peer])
        work = f"serve, beside {peer}"
        ratios = [
            at_least(work, ratio(native[peer], native["sinter"]), target),
            at_least(f"{work}, with -O2", ratio(plain[peer], plain["sinter"]), min(target, 1)),
        ]
        rows.append([peer, show_time(native[peer].seconds), *ratios, f"{target}x"])
    title = f"serve, at {show_time(native['sinter'].seconds)} a row"
    print_table(title, ["By hand, with", "Time", "Ratio", "With -O2", "Target"], rows)

    shares = ("median", "99.9th percentile")
    rows = [
        [name, *(show_time(timing.counters[share]) for share in shares)]
        for name, timing in native.items()
    ]
    print_table("Single rows, with reading the clock included", ["Served by", *shares], rows)


def passes(places: Places) -> None:
    timings, _ = time_sinter(places.program("passes"), places.inputs)
    rows = []
    firsts: dict[str, Timing] = {}
    for name, timing in timings.items():
        work, plan = name.split("|")
        first = firsts.setdefault(work, timing)
        require_same(name, first, timing)
        rows.append([work, plan, show_time(timing.seconds), f"{ratio(timing, first):.2f}x"])
    print_table("What each pass gains", ["Workload", "Plan", "Time", "Slower by"], rows)
