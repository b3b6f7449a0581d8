"""Find which stretches of one text stand in another, word for word but for case and punctuation."""

import re
from collections.abc import Iterator

from classifier.text.terms import UNSPACED

# "load_model", "v2", "缓"
_WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")


class Passage:
    """A text to look for quotations in."""

    def __init__(self, *texts: str) -> None:
        self._words = "\n".join(map(_spaced, texts))

    def __contains__(self, quotation: str) -> bool:
        spaced = _spaced(quotation)
        return any(map(str.isalnum, spaced)) and spaced in self._words


def shared_stretches(text: str, *passages: Passage) -> Iterator[tuple[int, int]]:
    """The spans of the longest stretches of a short text that all the passages hold, in order."""
    words = list(_WORD.finditer(text))
    first = 0
    while first < len(words):
        start, last = words[first].start(), first
        while last < len(words) and all(text[start : words[last].end()] in passage for passage in passages):
            last += 1
        if last > first:
            yield start, words[last - 1].end()
        first = max(last, first + 1)


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text)).casefold()} "
