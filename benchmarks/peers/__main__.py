"""`python -m peers WORKLOAD FOLDER [PEER]` prints each peer's best time and checksum as JSON.

A peer that is named runs only once, for the sake of its peak memory.
"""

import json
import sys
import time
from pathlib import Path

from . import categories, floats
from .common import Peer

WORKLOADS = {
    "moments": floats.moments,
    "zscore": floats.zscore,
    "quantiles": floats.quantiles,
    "clicks": categories.clicks,
    "census": categories.census,
    "small_census": categories.small_census,
    "wide": floats.wide,
    "large_vocabulary": categories.large_vocabulary,
}


def measure(peer: Peer, runs: int) -> dict[str, float]:
    best = float("inf")
    for _ in range(runs):
        result = None  # the last one is freed off the clock
        start = time.perf_counter()
        result = peer.work()
        best = min(best, time.perf_counter() - start)
    return {"seconds": best, "checksum": peer.checksum(result)}


def main() -> None:
    peers = WORKLOADS[sys.argv[1]](Path(sys.argv[2]))
    runs = dict.fromkeys(sys.argv[3:], 1) or {name: peer.runs for name, peer in peers.items()}
    print(json.dumps({name: measure(peers[name], count) for name, count in runs.items()}))


main()
