"""Text as 32-bit hashes of its terms. Hashes need no vocabulary, so a new word counts at once and no text is kept."""

import re
import zlib
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

Terms = NDArray[np.uint32]
Number = TypeVar("Number", bound=np.integer[Any])

# Chinese, Japanese and Korean, which are read two characters at a time.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# "load_model", "v2", "训练时报错"
_TOKEN = re.compile(rf"[^\W{UNSPACED}]{{1,64}}|[{UNSPACED}]{{1,64}}")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]")
# "HTTPServer2_start" has the parts HTTP, Server, 2, start
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# "9f2c1ab", "0x7f3a", whose parts mean nothing
_HEXADECIMAL = re.compile(r"(?:0x)?[0-9a-f]{6,}|0x[0-9a-f]+")
_ASCII_BREAKS = bytes(code if code > 127 or _TOKEN.match(chr(code)) else ord(" ") for code in range(256))
_MIXER, _SHIFT = np.uint32(0x9E3779B1), np.uint32(15)


def distinct(values: NDArray[Number]) -> NDArray[Number]:
    """In ascending order. On a few values, this is several times faster than np.unique."""
    ordered = np.sort(values)
    return ordered[bounds_of_runs(ordered)[:-1]] if len(values) else ordered


def are_among(terms: Terms, ascending: Terms) -> NDArray[np.bool_]:
    """As np.isin, which would sort both."""
    if not len(ascending):
        return np.zeros(len(terms), np.bool_)
    return np.asarray(ascending.take(ascending.searchsorted(terms), mode="clip") == terms)


def bounds_of_runs(ordered: NDArray[Any]) -> NDArray[np.intp]:
    is_bound = np.empty(len(ordered) + 1, np.bool_)
    is_bound[0] = is_bound[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_bound[1:-1])
    return is_bound.nonzero()[0]


def term_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def terms_of(texts: Iterable[str]) -> Terms:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.uint32)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_unspaced(token: str) -> bool:
    return _UNSPACED_RUN.match(token) is not None


def words(text: str) -> Terms:
    """Stemmed words in order. An identifier is followed by its parts."""
    pieces = text.encode(errors="replace").translate(_ASCII_BREAKS).split()
    return np.frombuffer(b"".join(map(_packed_terms, pieces)), np.uint32)


@lru_cache(maxsize=1 << 17)
def _packed_terms(piece: bytes) -> bytes:
    """Cutting at ASCII's punctuation first spares nearly every word the regular expression."""
    return array("I", chain.from_iterable(map(token_terms, tokens(piece.decode())))).tobytes()


@lru_cache(maxsize=1 << 12)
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
    for offset in range(length if count else 0):
        mixed ^= sequence[offset : offset + count]
        mixed *= _MIXER
        mixed ^= mixed >> _SHIFT
    return mixed


def characters(text: str) -> Terms:
    """The code points of a text, in lower case and with single spaces."""
    spaced = f" {' '.join(text.lower().split())} "
    return np.frombuffer(spaced.encode("utf-32-le", errors="replace"), np.uint32)


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    return str(Stemmer("english", maxCacheSize=0).stemWord(word))
