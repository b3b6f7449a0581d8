"""A project's docs as a search sees them: the sections that read like a report, and where each file is published."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from classifier.issues import Page
from classifier.matching import bags
from classifier.matching.arrays import best
from classifier.matching.bags import Bag, Bags, Packed, Part
from classifier.matching.likeness import likeness
from classifier.matching.pointers import page_key
from classifier.matching.profile import TITLE_COUNT
from classifier.text.gloss import glossed
from classifier.text.references import Project
from classifier.text.sections import Section, sections_of
from classifier.text.terms import words

LETTERS_INDEXED = 4000
LONGEST_OPENING = 240
CANDIDATES = 20
# Of the log-odds that a section is worth linking. Few trackers link their docs often enough to fit these.
BIAS, WEIGHTS = -5.7, {"words.of_ours": 6.0, "words.cosine": 4.0}
# An address that does not name the project may be any project's page of that name, until this many headings agree.
HEADINGS_TO_CONFIRM = 2

# "(https://example.org/a)", "<small>", "<!-- generated -->", "{#anchor}"
_MARKUP = re.compile(r"\(?https?://\S+|(?<=\])\([^()\s]{1,200}\)|<[^<>]{1,300}>|\{#[\w-]{1,80}\}")
# "guide/index.html", "README.md", "faq/"
_ENDING = re.compile(r"(?:(?:^|/)(?:index|readme))?(?:\.(?:html?|mdx?|markdown|rst|txt))?/?$")


class Sections:
    """Each section has a key: its file's path and its anchor, as in "docs/faq.md#proxies"."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self.by_key: dict[str, Section] = {}
        self.anchors: dict[str, list[str]] = {}
        for page in pages:
            # Only a page with an address gives anchors. The entries of a changelog answer no question.
            for section in (it for it in sections_of(replace(page, url=page.url or "/")) if not it.release):
                self.anchors.setdefault(page.path, []).append(_anchor(section.url))
                found = replace(section, heading=_plain(section.heading), url=page.url and section.url)
                self.by_key[f"{page.path}#{_anchor(section.url)}"] = found
        self._keys, self._bags = list(self.by_key), Bags()
        self._bags.extend(Packed.of(map(_bag_of, self.by_key.values())))
        # Nothing changes from here on, so threads can share it.
        self._bags.prepare(["words"])

    def nearest(self, query: Bag) -> list[tuple[str, float]]:
        """The best section of each of the likest files, best first, with the log-odds that it is worth linking."""
        words = query.within("words")
        rows = best(*self._bags.search(words, "words"), CANDIDATES)
        if not len(rows):
            return []
        compared = likeness(self._bags, words, rows)
        scores = BIAS + np.sum([weight * compared[name] for name, weight in WEIGHTS.items()], axis=0)
        found: dict[str, tuple[str, float]] = {}
        for place in np.argsort(-scores, kind="stable"):
            key = self._keys[rows[place]]
            found.setdefault(self.by_key[key].path, (key, float(scores[place])))
        return list(found.values())


class Manual:
    """`linked` are the addresses of the pages that maintainers have linked, once for each time."""

    def __init__(self, sections: Sections, linked: Iterable[str], project: Project) -> None:
        self.sections = sections
        anchors: defaultdict[str, list[str]] = defaultdict(list)
        for url in linked:
            anchors[re.split("[?#]", url)[0]].append(_anchor(url))
        by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in sections.anchors:
            by_name[_parts(path)[-1]].append(path)
        fits = [
            (fit, url, path)
            for url, its in anchors.items()
            for path in by_name.get(_parts(url)[-1], ())
            if (fit := _fit(url, its, path, sections.anchors[path], project))
        ]
        # By the key that the model knows a page by.
        self._files: dict[int, str] = {}
        self._addresses: dict[str, str] = {}
        for _, url, path in sorted(fits, reverse=True):
            if self._files.setdefault(page_key(url), path) == path:
                self._addresses.setdefault(path, url)

    def nearest(self, query: Bag) -> list[tuple[str, Section, float]]:
        return [(key, section, odds) for key, odds in self.sections.nearest(query) if (section := self.section(key))]

    def file_at(self, url: str) -> str | None:
        return self._files.get(page_key(url))

    def key_at(self, url: str) -> str | None:
        return key if (key := f"{self.file_at(url)}#{_anchor(url)}") in self.sections.by_key else None

    def section(self, key: str) -> Section | None:
        """Its heading names its file too, and its address is the published one where that is known."""
        if not (section := self.sections.by_key.get(key)):
            return None
        address = self._addresses.get(section.path)
        url = f"{address}#{key.rpartition('#')[2]}" if address else section.url
        return replace(section, heading=f"{section.path} › {section.heading}", url=url)


def _fit(url: str, linked: Sequence[str], path: str, anchors: Sequence[str], project: Project) -> tuple[int, ...]:
    """How surely an address of the same name shows that file. Empty where it does not."""
    agreeing, others = (len({it for it in linked if it and (it in anchors) == has}) for has in (True, False))
    is_ours = not project.names.isdisjoint(re.split(r"[/.]", url.lower()))
    if others > agreeing or not (is_ours or agreeing >= HEADINGS_TO_CONFIRM):
        return ()
    return "/blob/" not in url, agreeing, len(set(_parts(url)) & set(_parts(path))), len(linked)


def _parts(path: str) -> list[str]:
    return _ENDING.sub("", path.lower(), count=1).split("/")


def _bag_of(section: Section) -> Bag:
    heading, text = section.heading, _MARKUP.sub(" ", section.text[: 2 * LETTERS_INDEXED])[:LETTERS_INDEXED]
    in_heading, in_text = glossed(heading), glossed(text)
    return Bag.of(
        Part(words(heading), bags.TITLE, TITLE_COUNT),
        Part(words(f"{_parts(section.path)[-1]} {text}"), bags.PROSE),
        Part(in_heading.terms, bags.TITLE, TITLE_COUNT * in_heading.shares),
        Part(in_text.terms, bags.PROSE, in_text.shares),
    )


def opening_of(section: Section) -> str:
    """Its first words, as plain text."""
    text = _plain(section.text[:LETTERS_INDEXED])
    return text if len(text) <= LONGEST_OPENING else f"{text[:LONGEST_OPENING].rstrip()}…"


def _anchor(url: str | None) -> str:
    return (url or "").partition("#")[2].lower()


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[`*\[\]]", "", _MARKUP.sub("", text)).split())
