"""Splitting pages of documentation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.issues import Page
from classifier.text.sections import sections_of


def sections(path, text):
    return [(it.heading, it.text, it.release) for it in sections_of(Page(path, text, None))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_pages_are_split_at_headings_and_release_notes_into_entries(line_end):
    faq, notes = "# FAQ\n## Slow\n```sh\n# no heading\n```\n", "## 2.1.0\n### Fixed\n- One\n- Two\n"
    assert sections("faq.md", faq.replace("\n", line_end)) == [("Slow", "```sh\n# no heading\n```", None)]
    assert sections("faq.rst", "Slow\n~~~~\nWait.".replace("\n", line_end)) == [("Slow", "Wait.", None)]
    assert sections("CHANGELOG.md", notes.replace("\n", line_end)) == [("Fixed", x, "2.1.0") for x in ("One", "Two")]


@given(st.lists(st.sampled_from(["# A", "## 1.0", "```", "- entry", "text", "====", "", "> # B"]), max_size=15))
def test_a_section_is_a_piece_of_its_page(lines):
    text = "\n".join(lines)
    assert all(piece and piece in text for path in ("faq.md", "news.md") for _, piece, _ in sections(path, text))
