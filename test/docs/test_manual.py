"""The README and the manual against the examples and the headers."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from public_names import public_names, reached_from

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# The files that each language's blocks come from. Other tests build or run them.
SOURCES = {
    "cpp": ["docs/examples/**/*.?pp"],
    "python": ["docs/examples/**/*.py"],
    "cmake": ["docs/examples/**/*.cmake", "docs/examples/**/*.txt", "test/consumers/**/*.txt"],
}


def squeezed(text: str) -> str:
    return "".join(text.split())


def blocks(page: Path, language: str) -> list[str]:
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language]


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def reference_entries() -> Iterator[tuple[str, str]]:
    """Each name in a first column, with the header that its row or its section gives."""
    for section in prose(ROOT / "docs/reference.md").split("\n## ")[1:]:
        introduction, *rows = section.split("\n| ")
        for row in rows[1:]:
            header = re.findall(r"<(sinter/.*?)>", row + introduction)[0]
            namespace = [*re.findall(r"namespace `(.*?)`", introduction), "sinter"][0]
            for name in re.findall(r"`(.*?)`", row.split(" | ")[0]):
                yield f"{namespace}::{name}", header


class Manual(unittest.TestCase):
    maxDiff = None

    def test_code_is_an_excerpt_of_an_example(self) -> None:
        for language, patterns in SOURCES.items():
            files = [file for pattern in patterns for file in ROOT.glob(pattern)]
            examples = squeezed("".join(file.read_text() for file in files))
            excerpts = [code for page in PAGES for code in blocks(page, language)]
            self.assertTrue(excerpts, f"no {language} blocks were found")
            self.assertEqual([code for code in excerpts if squeezed(code) not in examples], [])

    def test_the_readme_shows_a_whole_program_and_the_picture_shows_its_pipeline(self) -> None:
        program = blocks(README, "cpp")[0]
        first = (ROOT / "docs/examples/first.cpp").read_text()
        self.assertEqual(program, first.removeprefix("// clang-format off\n"))

        definition = program[program.index("constexpr") : program.index("int main")]
        self.assertIn(squeezed(definition), squeezed((ROOT / "docs/examples/tour.cpp").read_text()))

    def test_links_lead_somewhere(self) -> None:
        broken = []
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose(page)):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {path}#{anchor}")
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self) -> None:
        listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", prose(README), re.MULTILINE)
        self.assertEqual(sorted(listed), [page.name for page in PAGES[1:]])

    def test_the_reference_has_every_public_name(self) -> None:
        absent = public_names() - {name for name, _ in reference_entries()}
        self.assertEqual(
            sorted(absent), [], "add these to docs/reference.md, or move them to detail"
        )

    def test_each_name_in_the_reference_comes_with_its_header(self) -> None:
        wrong = [entry for entry in reference_entries() if entry[0] not in reached_from(entry[1])]
        self.assertEqual(wrong, [])


if __name__ == "__main__":
    unittest.main()
