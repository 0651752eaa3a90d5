"""`python -m peers WORKLOAD FOLDER [PEER]` prints each peer's best time and checksum as JSON."""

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


def measure(peer: Peer) -> dict[str, float]:
    best = float("inf")
    for _ in range(peer.runs):
        result = None  # the last one is freed off the clock
        start = time.perf_counter()
        result = peer.work()
        best = min(best, time.perf_counter() - start)
    return {"seconds": best, "checksum": peer.checksum(result)}


def main() -> None:
    peers = WORKLOADS[sys.argv[1]](Path(sys.argv[2]))
    print(json.dumps({name: measure(peers[name]) for name in sys.argv[3:] or peers}))


main()
