"""Compile time, peak memory and binary size, on both compilers, with no raised limits."""

from pathlib import Path

from measure import HERE, Finished, print_table, run
from scoreboard import at_most

MAIN = """
struct wide : decltype(features) {{}};

int main() {{
  std::vector<std::vector<float>> const data({count}, {{1, 2, 3}});
  auto const source = sn::columns({bindings});
  auto const table = sn::fit(wide{{}}, source).transform(source);
  return sn::get<"f7">(table)[2] > 1 ? 0 : 1;
}}
"""
HEAD = "#include <sinter/sinter.hpp>\nnamespace sn = sinter;\n"

# Each program with a target, the program it is compared with, and the greatest ratio allowed.
TARGETS = {
    "census": ("census by hand", 3),
    "200 columns": ("40 columns", 3.5),
    "1,000 columns, as a group": ("200 columns", 6),
    "doubling 64 times": ("doubling 8 times", 2),
}


def named_columns(count: int) -> str:
    names = [f"f{index}" for index in range(count)]
    columns = "".join(f'inline constexpr auto {n} = sn::column<"{n}", float>;\n' for n in names)
    outputs = ",\n".join(f'sn::output<"{n}">(sn::scale_to_z_score({n}))' for n in names)
    bindings = ", ".join(f"{n} = data[{index}]" for index, n in enumerate(names))
    features = f"inline constexpr auto features = sn::pipeline({outputs});\n"
    return HEAD + columns + features + MAIN.format(count=count, bindings=bindings)


def grouped_columns(count: int) -> str:
    features = f"""
inline constexpr auto all = sn::numbered_group<float, "f{{}}", {count}>();
inline constexpr auto features =
    sn::pipeline(sn::each(all, [](auto x) {{ return sn::scale_to_z_score(x); }}));
"""
    return HEAD + features + MAIN.format(count=count, bindings="all = data")


def programs(folder: Path) -> dict[str, list[str | Path]]:
    def written(name: str, source: str) -> Path:
        (folder / name).write_text(source)
        return folder / name

    sources = HERE / "compile_time"
    return {
        "census by hand": [sources / "census_by_hand.cpp"],
        "census": [sources / "census.cpp"],
        "40 columns": [written("40.cpp", named_columns(40))],
        "200 columns": [written("200.cpp", named_columns(200))],
        "1,000 columns, as a group": [written("1000.cpp", grouped_columns(1000))],
        "doubling 8 times": [sources / "doubling.cpp", "-DDEPTH=8"],
        "doubling 64 times": [sources / "doubling.cpp", "-DDEPTH=64"],
    }


def tries_for(name: str) -> int:
    """The ratio of the two census programs is the closest to its target."""
    return 3 if name.startswith("census") else 1


def report(folder: Path) -> None:
    includes = [f"-I{HERE.parent / 'include'}", f"-I{HERE.parent / 'docs' / 'examples'}"]
    binary = folder / "program"
    rows = []
    for compiler in ("g++", "clang++-19"):
        for flags in ("-O2", "-O0 -g"):
            results: dict[str, Finished] = {}
            for name, arguments in programs(folder).items():
                command = [compiler, "-std=c++20", *flags.split(), *includes, *arguments]
                tries = [run([*command, "-o", binary]) for _ in range(tries_for(name))]
                best = results[name] = min(tries, key=lambda each: each.cpu_seconds)
                sample = [folder / "census-once.csv"] * 2 if name.startswith("census") else []
                run([binary, *sample])
                ratio = target = ""
                if name in TARGETS:
                    base, limit = TARGETS[name]
                    work = f"compiling {name} with {compiler} {flags}"
                    slower = best.cpu_seconds / results[base].cpu_seconds
                    ratio = f"{at_most(f'{work}, over {base}', slower, limit)} {base}"
                    if name == "200 columns":
                        at_most(f"{work}, memory", best.peak_megabytes, 600, " MB")
                    target = f"{limit}x" + (", 600 MB" if name == "200 columns" else "")
                size = f"{binary.stat().st_size / 2**20:.2f} MB"
                measured = [f"{best.cpu_seconds:.1f} s", f"{best.peak_megabytes:.0f} MB", size]
                rows.append([f"{compiler} {flags}", name, *measured, ratio, target])
    header = ["Build", "Program", "Time", "Peak memory", "Binary", "Ratio", "At most"]
    print_table("Compile time", header, rows)
