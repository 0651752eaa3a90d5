"""Lists the names that the headers declare outside `detail`.

It reads text, which is quick. clang-format starts each declaration of a namespace in column 0.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"

# Besides `detail`: the types that only appear inside expressions, graphs and compile errors.
INNER_NAMESPACES = {"detail", "mistakes", "ops", "functions", "combiners"}

OPENING = re.compile(r"(?:inline )?namespace ([\w:]+) \{$")
NOT_DECLARED_HERE = re.compile(r"template|static_assert|namespace|using namespace|extern")
TYPE = re.compile(r"(?:struct|class|enum class|concept|using) ([\w:]+)")
OPERATOR = re.compile(r'[^({;]*\boperator\b(?:""(\w+))?')  # only a literal has a name
FUNCTION_OR_VARIABLE = re.compile(r"([\w:]+) ?[({=;]")


def declared_name(declaration: str) -> str:
    plain = re.sub(r"\[\[.*?\]\] ?", "", declaration)
    if found := TYPE.match(plain):
        return found[1]
    if found := OPERATOR.match(plain):
        return found[1] or ""
    while (shorter := re.sub(r"<(?:->|[^<>])*?(?<!-)>|decltype\([^()]*\)", "", plain)) != plain:
        plain = shorter
    found = FUNCTION_OR_VARIABLE.search(plain)
    return found[1] if found else ""


def names_in(header: Path) -> Iterator[str]:
    """Qualified names, such as sinter::stream::map."""
    namespaces: list[str] = []
    lines = header.read_text().splitlines()
    for number, line in enumerate(lines):
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif re.match(r"[A-Za-z\[]", line) and not NOT_DECLARED_HERE.match(line):
            path = "::".join(namespaces).removesuffix("::literals").split("::")
            name = declared_name(" ".join(lines[number : number + 6]))
            if path[0] == "sinter" and INNER_NAMESPACES.isdisjoint(path) and name.isidentifier():
                yield "::".join([*path, name])


@cache
def reached_from(header: str) -> frozenset[str]:
    """The names that a user gets by including a header, such as sinter/serve.hpp."""
    path = INCLUDE / header
    included = re.findall(r"^#include <(sinter/.*)>", path.read_text(), re.MULTILINE)
    return frozenset(names_in(path)).union(*map(reached_from, included))


def public_names() -> set[str]:
    return {name for header in INCLUDE.rglob("*.hpp") for name in names_in(header)}
