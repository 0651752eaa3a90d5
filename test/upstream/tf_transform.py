"""Compares sinter with the real tensorflow-transform, function by function.

    python -m venv build/tft && build/tft/bin/pip install tensorflow-transform
    build/tft/bin/python test/upstream/tf_transform.py [--cxx g++] [--seeds 2] [--write-fixture]

The inputs are seeded random rows and, if SINTER_DATA is set, census, taxi and BANKING77. Results
must agree, or differ just as tf_transform_rules.py says, which is what docs/porting.md says.
--write-fixture renews test/text/tf_transform.txt, which the everyday tests read.
"""

import argparse
import hashlib
import os
import pickle
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

import tf_transform_inputs as inputs
from tf_transform_inputs import Case, Results
from tf_transform_rules import DIFFERENCES, agree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PLAIN_BYTES = bytes(byte for byte in range(ord("!"), ord("|")) if byte != ord("%"))


def encoded(value: Any) -> str:
    if isinstance(value, str | bytes):
        text = value.encode() if isinstance(value, str) else value
        return "'" + quote_from_bytes(text, PLAIN_BYTES).replace("~", "%7E")
    return str(value) if isinstance(value, int) else f"{value:.9g}"


def as_text(results: Results) -> str:
    """The format of tf_transform.hpp."""
    return "".join(
        " |".join([name, *(" ".join(map(encoded, row)) for row in rows)]) + "\n"
        for name, rows in results.items()
    )


def inputs_of(case: Case) -> Results:
    return {"train": [*map(list, case.train)], "test": [*map(list, case.test)]}


def sinter_results(case: Case, program: Path) -> Results:
    def decoded(value: str) -> bytes | float:
        return unquote_to_bytes(value[1:]) if value.startswith("'") else float(value)

    output = subprocess.check_output([program], input=as_text(inputs_of(case)), text=True)
    lines = (line.split(" |") for line in output.splitlines())
    return {name: [[*map(decoded, row.split())] for row in rows] for name, *rows in lines}


def upstream_results(case: Case, cache: Path) -> Results:
    """Kept between runs, since one case takes tf.Transform about a minute."""
    definition = (HERE / "tf_transform_side.py").read_text() + version("tensorflow-transform")
    digest = hashlib.sha256((definition + repr(case)).encode()).hexdigest()
    kept = cache / f"{case.name}-{digest[:16]}.pickle"
    if not kept.exists():
        import tf_transform_side

        kept.write_bytes(pickle.dumps(tf_transform_side.run(case)))
    results: Results = pickle.loads(kept.read_bytes())
    return results


def compare(case: Case, ours: Results, theirs: Results) -> tuple[bool, Results]:
    """Prints what differs. Returns whether all of it is documented, and what sinter must give."""
    passed = ours.keys() == theirs.keys()
    if not passed:
        print(f"{case.name}: only one side has {ours.keys() ^ theirs.keys()}")
    expected = {name: theirs[name] for name in sorted(ours.keys() & theirs.keys())}
    equal = 0
    for name, rows in expected.items():
        if agree(ours[name], rows):
            equal += 1
            continue
        reason, amend = DIFFERENCES.get(name, ("", None))
        expected[name] = amend(case, rows, ours[name]) if amend else rows
        if agree(ours[name], expected[name]):
            print(f"{case.name}: {name} differs as documented: {reason}")
            continue
        passed = False
        print(f"{case.name}: {name} DIFFERS, in {len(ours[name])} and {len(rows)} rows:")
        pairs = enumerate(zip(ours[name], expected[name], strict=False))
        wrong = [
            (index, mine, other) for index, (mine, other) in pairs if not agree([mine], [other])
        ]
        for index, mine, other in wrong[:3]:
            print(f"  row {index}: sinter {mine}, expected {other}")
    print(f"{case.name}: {equal} of {len(expected)} results are equal", flush=True)
    return passed, expected


def write_fixture(case: Case, theirs: Results, expected: Results) -> None:
    amended = [name for name in expected if expected[name] != theirs[name]]
    header = (
        f"# Seeded inputs, and what tensorflow-transform {version('tensorflow-transform')} gives"
        " for them. Written by test/upstream/tf_transform.py.\n"
        f"# Amended for the documented differences: {', '.join(amended)}.\n"
    )
    (ROOT / "test/text/tf_transform.txt").write_text(header + as_text(inputs_of(case) | expected))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cxx", default="g++")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--write-fixture", action="store_true")
    options = parser.parse_args()

    cache = ROOT / "build" / "upstream"
    cache.mkdir(parents=True, exist_ok=True)
    program = cache / "tf_transform"
    includes = [f"-I{ROOT / 'include'}", "-isystem", "/usr/include/eigen3"]
    source = [str(HERE / "tf_transform.cpp"), "-o", str(program), "-lfarmhash"]
    subprocess.run([options.cxx, "-std=c++20", "-O1", "-pthread", *includes, *source], check=True)

    small = inputs.seeded(0, 150, 16)
    cases = [small, *(inputs.seeded(seed, 5000, 1000) for seed in range(1, options.seeds))]
    if data := os.environ.get("SINTER_DATA"):
        cases += [read(Path(data)) for read in (inputs.census, inputs.taxi, inputs.text)]
    else:
        print("SINTER_DATA is not set, so the real data is left out")

    failures = 0
    for case in cases:
        theirs = upstream_results(case, cache)
        passed, expected = compare(case, sinter_results(case, program), theirs)
        failures += not passed
        if passed and case is small and options.write_fixture:
            write_fixture(case, theirs, expected)
    sys.exit(f"{failures} cases have undocumented differences" if failures else 0)


if __name__ == "__main__":
    main()
