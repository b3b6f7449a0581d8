"""Finds the section that spells out a report's error. Likeness of topic is not enough to quote one."""

import re
from collections.abc import Iterable

from classifier.fixes.releases import RECENT_RELEASES, Releases
from classifier.issues import Page
from classifier.text.passage import Passage, shared_stretches
from classifier.text.sections import Section, entries_of, sections_of
from classifier.text.terms import tokens
from classifier.text.versions import comparable, is_older
from classifier.traces import Error, Reading, specific_words

MOST_ERRORS = 3
LONGEST_MESSAGE = 200
# A part of a message is enough if it has this many words that are particular to it, and this share of them all.
FEWEST_SPECIFIC_WORDS = 3
LEAST_SHARE = 0.5
# "CUDA out of memory" says enough by itself, and "list index out of range" does not.
FEWEST_WORDS = 4
# Words in a row. Fewer are found in any text on the subject.
SHORTEST_STRETCH = 3
_FIXES = re.compile(r"(?i)\b(?:fix|no longer|avoid|prevent|resolve)|修复|解决")


class Docs:
    def __init__(self, pages: Iterable[Page], releases: Releases) -> None:
        sections = [section for page in pages for section in sections_of(page)]
        sections += [entry for each in releases.numbered for entry in entries_of(each.release, each.name)]
        self._recent = sorted({comparable(s.release) for s in sections if s.release})[-RECENT_RELEASES:]
        useful = (section for section in sections if not section.release or _FIXES.search(section.text))
        self._sections = [(section, Passage(section.heading, section.text)) for section in useful]

    def find(self, reading: Reading, version: str | None) -> Section | None:
        """Of several, the one that holds the most of the error wins, then a guide, then the shorter."""
        scored = (
            (score, not section.release, -len(section.text), section)
            for error in reading.errors[:MOST_ERRORS]
            for section, passage in self._sections
            if (score := _spelled_out(error, section, passage)) and self._helps(section, version)
        )
        best = max(scored, key=lambda each: each[:3], default=None)
        return best and best[3]

    def _helps(self, section: Section, version: str | None) -> bool:
        """A fix in the release notes matters only to someone who may lack that release."""
        if not section.release:
            return True
        return is_older(version, section.release) if version else comparable(section.release) in self._recent


def _spelled_out(error: Error, section: Section, passage: Passage) -> int:
    """Count the words that speak for the section. 0 where they are too few."""
    kind, message, words = error.type, error.message[:LONGEST_MESSAGE], error.specific_words
    if error.has_specific_type and re.search(rf"\b{re.escape(kind)}\b(?!`?:)", section.heading):
        return 1 + len([word for word in words if word in passage])
    if not any(word in passage for word in words):
        return 0
    stretches = (message[start:end] for start, end in shared_stretches(message, passage))
    shared = words & specific_words(" ".join(part for part in stretches if len(tokens(part)) >= SHORTEST_STRETCH))
    is_whole = message in passage and (len(tokens(message)) >= FEWEST_WORDS or f"{kind} {message}" in passage)
    is_most = len(shared) >= max(FEWEST_SPECIFIC_WORDS, LEAST_SHARE * len(words))
    return 1 + len(shared) if is_whole or is_most else 0
