"""Which published address belongs to which file of the docs."""

import pytest

from classifier.fixes.manual import Manual, Sections
from classifier.issues import Page
from classifier.text.references import Project

TEXT = "# [Install](#top)\n\nOne.\n\n## Proxies\n\nTwo.\n\n## Windows\n\nThree."
FILES = ("docs/install.md", "docs/server/install.md", "docs/faq/index.md", "doc/usage.rst")
SECTIONS = Sections(Page(path, TEXT, f"https://forge.example/blob/{path}") for path in FILES)


@pytest.mark.parametrize(
    ("linked", "path"),
    [
        (["https://kiln.example.org/faq/"], "docs/faq/index.md"),
        (["https://kiln.readthedocs.io/en/stable/usage.html?highlight=x#proxies"], "doc/usage.rst"),
        (["https://example.org/kiln/server/install"], "docs/server/install.md"),
        (["https://example.org/docs/usage#proxies", "https://example.org/docs/usage#windows"], "doc/usage.rst"),
        (["https://another.example.org/docs/usage#proxies"], None),
        (["https://kiln.example.org/editors/usage#neovim"], None),
        (["https://kiln.example.org/roadmap"], None),
    ],
)
def test_an_address_needs_the_files_name_and_either_the_projects_or_two_headings(linked, path):
    assert Manual(SECTIONS, linked, Project("octo/kiln")).file_at(linked[0]) == path


def test_the_published_page_wins_over_the_forges_and_a_file_that_nobody_linked_keeps_its_own():
    linked = [*["https://forge.example/octo/kiln/blob/main/doc/usage.rst"] * 3, "https://kiln.example.org/usage.html"]
    manual = Manual(SECTIONS, linked, Project("octo/kiln"))

    assert manual.section("doc/usage.rst#proxies").url == "https://kiln.example.org/usage.html#proxies"
    assert manual.section("docs/install.md#proxies").url == "https://forge.example/blob/docs/install.md#proxies"
    assert manual.key_at(f"{linked[0]}#windows") == "doc/usage.rst#windows"
    assert manual.section(next(iter(SECTIONS.by_key))).heading == "docs/install.md › Install"
