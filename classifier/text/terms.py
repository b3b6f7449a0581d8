"""Text as 32-bit hashes of its terms. Hashes need no vocabulary, so a new word counts at once and no text is kept."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

Terms = NDArray[np.uint32]

# Chinese, Japanese and Korean, which are read two characters at a time.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# "load_model", "v2", "训练时报错"
_TOKEN = re.compile(rf"[^\W{UNSPACED}]{{1,64}}|[{UNSPACED}]{{1,64}}")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]")
# "HTTPServer2_start" has the parts HTTP, Server, 2, start
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# "9f2c1ab", "0x7f3a", whose parts mean nothing
_HEXADECIMAL = re.compile(r"(?:0x)?[0-9a-f]{6,}|0x[0-9a-f]+")
_MIXER = np.uint32(0x9E3779B1)


@dataclass(frozen=True, slots=True)
class Bag:
    """Distinct terms in ascending order, each with its weight in the text."""

    terms: Terms
    weights: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.terms)


EMPTY_BAG = Bag(np.zeros(0, np.uint32), np.zeros(0, np.float32))


def bag_of(*sequences: Terms) -> Bag:
    """Count the terms. A term's weight grows with the logarithm of its count."""
    terms = np.sort(np.concatenate(sequences))
    if not len(terms):
        return EMPTY_BAG
    # Faster than np.unique on a few terms.
    bounds = np.concatenate([[True], terms[1:] != terms[:-1], [True]]).nonzero()[0]
    return Bag(terms[bounds[:-1]], 1 + np.log(bounds[1:] - bounds[:-1], dtype=np.float32))


def weighted_bag(terms: Terms, weights: NDArray[np.float32]) -> Bag:
    """Pair terms with given weights. A repeated term keeps its first weight."""
    distinct, first = np.unique(terms, return_index=True)
    return Bag(distinct, weights[first])


def term_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def terms_of(texts: Iterable[str]) -> Terms:
    return np.array([term_of(text) for text in texts], np.uint32)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_unspaced(token: str) -> bool:
    return _UNSPACED_RUN.match(token) is not None


def words(text: str) -> Terms:
    """Stemmed words in order. An identifier is followed by its parts."""
    return np.fromiter(chain.from_iterable(map(token_terms, tokens(text))), np.uint32)


@lru_cache(maxsize=1 << 16)
def token_terms(token: str) -> tuple[int, ...]:
    if is_unspaced(token):
        return tuple(term_of(token[start : start + 2]) for start in range(max(len(token) - 1, 1)))
    parts = _IDENTIFIER_PART.findall(token) if token.isascii() and not _HEXADECIMAL.fullmatch(token) else []
    spellings = [token, *parts] if len(parts) > 1 else [token]
    return tuple(term_of(_stem(spelling.lower().strip("_"))) for spelling in spellings)


def runs(sequence: Terms, length: int) -> Terms:
    """Hash the n-grams of a sequence: one term for every `length` neighbouring terms."""
    count = max(len(sequence) - length + 1, 0)
    mixed = np.full(count, length, np.uint32)
    for offset in range(length):
        mixed = (mixed ^ sequence[offset : offset + count]) * _MIXER
        mixed ^= mixed >> np.uint32(15)
    return mixed


def characters(text: str) -> Terms:
    """The code points of a text, in lower case and with single spaces."""
    spaced = f" {' '.join(text.lower().split())} "
    return np.frombuffer(spaced.encode("utf-32-le", errors="replace"), np.uint32)


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    return str(Stemmer("english", maxCacheSize=0).stemWord(word))
