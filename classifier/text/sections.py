"""Splits Markdown and reStructuredText into sections, and release notes into their entries."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from classifier.issues import Page, Release
from classifier.patterns import matches_any
from classifier.text.versions import VERSION

RELEASE_NOTES = ("change*", "release*", "news*", "history*", "what?s?new*")
LONGEST_PAGE = 500_000
_BLOCKS = MarkdownIt("commonmark").disable("inline")
# reStructuredText underlines a heading with any mark, and Markdown only with "=" and "-".
_UNDERLINE = re.compile(r"^([~^*+#\"'`])\1{3,}[ \t]*$", re.MULTILINE)
# ".. code-block:: python", ".. _label:"
_DIRECTIVE = re.compile(r"^[ \t]*\.\. (?:[\w-]+::|_[^\n:]+:).*$", re.MULTILINE)
_HEADING_VERSION = re.compile(rf"(?<![\d.]){VERSION}", re.ASCII)
_ENTRY = re.compile(r"^ {0,3}[-*+] +(.+(?:\n {2,}[^-*+\s].*)*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Section:
    """The text under one heading, or one entry of the release notes."""

    # The file's path, or the release's name.
    path: str
    heading: str
    # Raw Markdown.
    text: str
    url: str | None = None
    # For an entry of the release notes, the version that it stands under.
    release: str | None = None


def sections_of(page: Page) -> Iterator[Section]:
    text = page.text[:LONGEST_PAGE].replace("\r\n", "\n").replace("\r", "\n")
    if page.path.lower().endswith(".rst"):
        text = _DIRECTIVE.sub("", _UNDERLINE.sub("----", text))
    is_notes, release = matches_any(page.path.rpartition("/")[2], RELEASE_NOTES), None
    anchors = Counter[str]()
    for heading, body in _under_headings(text):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        url = page.url and f"{page.url}#{anchor}{f'-{anchors[anchor]}' if anchors[anchor] else ''}"
        anchors[anchor] += 1
        if is_notes and (named := _HEADING_VERSION.search(heading)):
            release = named[0]
        if is_notes and release:
            yield from (Section(page.path, heading, entry, url, release) for entry in _ENTRY.findall(body))
        elif body and not is_notes:
            yield Section(page.path, heading, body, url)


def entries_of(release: Release, version: str) -> Iterator[Section]:
    for entry in _ENTRY.findall(release.notes[:LONGEST_PAGE].replace("\r", "")):
        yield Section(release.name, release.name, entry, release.url, version)


def _under_headings(text: str) -> Iterator[tuple[str, str]]:
    lines, tokens = text.split("\n"), _BLOCKS.parse(text)
    headings = [
        (opening.map, words.content)
        for opening, words in pairwise(tokens)
        if opening.type == "heading_open" and opening.level == 0 and opening.map
    ]
    ends = [start for (start, _), _ in headings[1:]] + [len(lines)]
    for ((_, first), heading), end in zip(headings, ends, strict=False):
        yield heading, "\n".join(lines[first:end]).strip("\n")
