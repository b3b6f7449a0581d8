"""Texts as TF-IDF vectors. Each term is marked with the zones that it stands in, such as the title or an error."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.matching.arrays import Arrays, Flags, Floats, Lists, Rows, Table, spans
from classifier.text.terms import Terms, bounds_of_runs

Marks = NDArray[np.uint8]

# A word's mark is the sum of the places where it stands.
TITLE, PROSE, CODE, MESSAGE, NAME = 1, 2, 4, 8, 16
# Any other kind of term has a mark of its own.
PAIR, LETTERS, ERROR_PHRASE, FRAME, FINGERPRINT, ERROR, EXCEPTION, CAUSE, CULPRIT, VALUE = range(32, 42)
MARKS = 42

_MARK = np.arange(MARKS)
_IS_WORD = _MARK < PAIR


def _words_in(places: int) -> Flags:
    return np.asarray(_IS_WORD & (_MARK & places > 0))


# Which marks belong to each zone.
ZONES: dict[str, Flags] = {
    "words": _IS_WORD,
    "title": _words_in(TITLE),
    "code": _words_in(CODE),
    "message": _words_in(MESSAGE),
    "names": _words_in(NAME),
    # What the reporter says, apart from the words of the error.
    "story": _words_in(TITLE | PROSE) & ~_words_in(MESSAGE),
    # The same without names, as two problems with one function or rule share those too.
    "plain_story": _words_in(TITLE | PROSE) & ~_words_in(MESSAGE | NAME),
    "plain_title": _words_in(TITLE) & ~_words_in(MESSAGE | NAME),
    # What the title names and the code or output bears out, such as a function or a file.
    "subject": _words_in(TITLE) & _words_in(CODE | NAME),
    "pairs": _MARK == PAIR,
    "letters": _MARK == LETTERS,
    "errors": _MARK == ERROR_PHRASE,
    "frames": _MARK == FRAME,
    "fingerprint": _MARK == FINGERPRINT,
    "error": _MARK == ERROR,
    "exception": _MARK == EXCEPTION,
    "cause": _MARK == CAUSE,
    "culprit": _MARK == CULPRIT,
    "values": _MARK == VALUE,
    "crash": _MARK >= ERROR_PHRASE,
}

FEWEST_BUCKETS, MOST_BUCKETS = 1 << 14, 1 << 24
# A search reads the postings of the query's terms, the most telling first, and stops early.
FEWEST_POSTINGS_READ, POSTINGS_PER_ROOT_OF_ROWS = 10_000, 100
# As if a tracker had this many more issues, so that in a tiny one two reports' shared terms do not look common.
SMOOTHING_ROWS = 20
LEAST_RARITY = 0.01
TINY = 1e-9

_SALT = np.uint32(0x01000193)
# Converting half-precision numbers is slower than looking them up.
_AS_FLOAT32 = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


class Part(NamedTuple):
    terms: Terms
    mark: int
    # How much each occurrence counts.
    weight: float | Floats = 1.0


@dataclass(frozen=True, slots=True)
class Bag:
    """Distinct terms in ascending order, each with its weight in the text."""

    terms: Terms
    weights: NDArray[np.float32]
    marks: Marks

    @classmethod
    def of(cls, *parts: Part) -> "Bag":
        """A term's weight grows with the logarithm of its count."""
        parts = tuple(part for part in parts if len(part.terms))
        if not parts:
            return EMPTY_BAG
        terms = np.concatenate([salted(part.terms, part.mark) for part in parts])
        marks, counts, start = np.empty(len(terms), np.uint8), np.empty(len(terms), np.float32), 0
        for part in parts:
            marks[start : start + len(part.terms)], counts[start : start + len(part.terms)] = part.mark, part.weight
            start += len(part.terms)
        order = terms.argsort(kind="stable")
        terms = terms[order]
        firsts = bounds_of_runs(terms)[:-1]
        counts = np.add.reduceat(counts[order], firsts)
        weights = np.minimum(counts, 1 + np.log(np.maximum(counts, 1)))
        return cls(terms[firsts], weights, np.minimum(np.bitwise_or.reduceat(marks[order], firsts), MARKS - 1))

    def __len__(self) -> int:
        return len(self.terms)

    def where(self, kept: Flags) -> "Bag":
        return Bag(self.terms[kept], self.weights[kept], self.marks[kept])

    def within(self, zone: str) -> "Bag":
        return self.where(ZONES[zone].take(self.marks))


EMPTY_BAG = Bag(np.zeros(0, np.uint32), np.zeros(0, np.float32), np.zeros(0, np.uint8))


def salted(terms: Terms, mark: int) -> Terms:
    """Keep the kinds of term apart, so that a pair of words in an error is not that pair in a sentence."""
    return terms if mark < PAIR else terms ^ (_SALT * np.uint32(mark))


class Packed(NamedTuple):
    """Many bags, end to end."""

    lengths: NDArray[np.int32]
    terms: Terms
    weights: NDArray[np.float16]
    marks: Marks

    @classmethod
    def of(cls, bags: Iterable[Bag]) -> "Packed":
        bags = [EMPTY_BAG, *bags]
        return cls(
            np.array([len(bag) for bag in bags[1:]], np.int32),
            np.concatenate([bag.terms for bag in bags]),
            np.concatenate([bag.weights for bag in bags]).astype(np.float16),
            np.concatenate([bag.marks for bag in bags]),
        )


class Entries(NamedTuple):
    """The terms of some rows, end to end. `owners` says which of those rows each is from."""

    owners: Rows
    terms: Terms
    marks: Marks
    rarity: Floats
    # Its weight in the text, times its rarity.
    weights: Floats


class Bags:
    """A bag for each row. Rarity is applied when comparing and not when storing, so it is always current.

    scikit-learn's vectorisers cannot take a new word or text without refitting, and its search scans every row.
    """

    def __init__(self, lists: Lists | None = None, buckets: int = FEWEST_BUCKETS) -> None:
        self._lists = Lists.empty(term=np.uint32, weight=np.float16, mark=np.uint8) if lists is None else lists
        self._postings: dict[str, _Postings] = {}
        self._uncounted = 0
        self._count_terms(buckets)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Bags":
        return cls(Lists.from_arrays(arrays), int(arrays["buckets"]))

    def to_arrays(self) -> Arrays:
        return self._lists.to_arrays() | {"buckets": np.array(len(self._frequency))}

    def __len__(self) -> int:
        return len(self._lists)

    def put(self, row: int, bag: Bag) -> None:
        self._count(self._lists.get(row, "term"), -1)
        self._lists.put(row, term=bag.terms, weight=bag.weights, mark=bag.marks)
        self._count(bag.terms, 1)
        for zone, postings in list(self._postings.items()):
            postings.put(row, *self.unit_vector(bag.within(zone)))
            if postings.is_worth_rebuilding:
                del self._postings[zone]

    def extend(self, bags: Packed) -> None:
        self._lists.extend(bags.lengths, term=bags.terms, weight=bags.weights, mark=bags.marks)
        self._count(bags.terms, 1)
        self._postings.clear()

    def count_only_before(self, row: int) -> None:
        """Make frequencies what they were before that row came. Go back to `len(self)` before writing."""
        counted = len(self) - self._uncounted
        rows = np.arange(min(row, counted), max(row, counted))
        self._count(self._lists.entries["term"].take(self._lists.locate(rows)[0]), 1 if row > counted else -1)
        self._uncounted = len(self) - row

    def bag(self, row: int) -> Bag:
        terms, weights, marks = (self._lists.get(row, name) for name in ("term", "weight", "mark"))
        return Bag(terms, weights.astype(np.float32), marks)

    def count_common(self, least: float) -> Rows:
        """For each row, how many of its terms at least that many rows have."""
        is_common = self.frequency(self._lists.in_row_order()["term"]) >= least
        return np.bincount(np.arange(len(self)).repeat(self._lists.lengths)[is_common], minlength=len(self))

    def frequency(self, terms: Terms) -> NDArray[np.int32]:
        """How many rows have each term. Terms that share a bucket, which few do, are counted together."""
        return self._frequency.take(terms & np.uint32(len(self._frequency) - 1))

    def rarity(self, terms: Terms) -> Floats:
        """Inverse document frequency, from nearly 0 for a term in every row to 1 for one in none, at any size."""
        rarity: Floats = np.log(self.frequency(terms) + 1, dtype=np.float32)
        rarity /= -math.log(len(self) - self._uncounted + SMOOTHING_ROWS)
        rarity += 1
        return np.maximum(rarity, LEAST_RARITY, out=rarity)

    def unit_vector(self, bag: Bag) -> tuple[Terms, Floats]:
        weights = bag.weights * self.rarity(bag.terms)
        return bag.terms, weights / math.sqrt(weights @ weights + TINY)

    def entries(self, rows: Rows, zone: str | None = None) -> Entries:
        (places, owners), stored = self._lists.locate(rows), self._lists.entries
        if zone:
            kept = ZONES[zone].take(stored["mark"].take(places)).nonzero()[0]
            places, owners = places.take(kept), owners.take(kept)
        terms = stored["term"].take(places)
        rarity = self.rarity(terms)
        weights = _AS_FLOAT32.take(stored["weight"].view(np.uint16).take(places))
        weights *= rarity
        return Entries(owners, terms, stored["mark"].take(places), rarity, weights)

    def search(self, query: Bag, zone: str) -> tuple[Rows, Floats]:
        """The rows that have the query's more telling terms in that zone, each with a rough cosine."""
        if not (len(query) and len(self)):
            return np.zeros(0, np.intp), np.zeros(0)
        self.prepare([zone])
        scores = self._postings[zone].scores(*self.unit_vector(query), len(self))
        rows = (scores > 0).nonzero()[0]
        return rows, scores.take(rows)

    def prepare(self, zones: Sequence[str]) -> None:
        """Build the postings of these zones, where they are missing."""
        for zone in (zone for zone in zones if zone not in self._postings):
            stored = self._lists.in_row_order()
            kept = ZONES[zone].take(stored["mark"])
            owners = np.arange(len(self), dtype=np.int32).repeat(self._lists.lengths)[kept]
            terms = stored["term"][kept]
            weights = self.rarity(terms) * stored["weight"][kept]
            weights /= np.sqrt(np.bincount(owners, weights * weights) + TINY).astype(np.float32).take(owners)
            self._postings[zone] = _Postings(owners, terms, weights, len(self))

    def _count(self, terms: Terms, step: int) -> None:
        if len(self._frequency) < min(len(self._lists.entries), MOST_BUCKETS) and step > 0:
            self._count_terms(_buckets_for(len(self._lists.entries)))
        else:
            np.add.at(self._frequency, terms & np.uint32(len(self._frequency) - 1), np.int32(step))

    def _count_terms(self, buckets: int) -> None:
        self._frequency = np.zeros(buckets, np.int32)
        np.add.at(self._frequency, self._lists.in_row_order()["term"] & np.uint32(buckets - 1), np.int32(1))


class _Postings:
    """An inverted index of unit vectors. Rows that were written since it was built are scanned."""

    def __init__(self, owners: NDArray[np.int32], terms: Terms, weights: Floats, rows: int) -> None:
        buckets = _buckets_for(len(terms))
        self._low_bits, self._rows = np.uint32(buckets - 1), rows
        self._matrix = sparse.csr_array((weights, ((terms & self._low_bits).view(np.int32), owners)), (buckets, rows))
        self._written = Table.empty(row=np.intp, term=np.uint32, weight=np.float32)
        self._written_rows: set[int] = set()

    @property
    def is_worth_rebuilding(self) -> bool:
        return len(self._written_rows) > 2 * math.sqrt(self._rows)

    def put(self, row: int, terms: Terms, weights: Floats) -> None:
        if row in self._written_rows:
            self._written["weight"][self._written["row"] == row] = 0
        self._written_rows.add(row)
        self._written.extend(row=np.full(len(terms), row), term=terms, weight=weights)

    def scores(self, terms: Terms, weights: Floats, rows: int) -> Floats:
        matrix, buckets = self._matrix, terms & self._low_bits
        starts = matrix.indptr.take(buckets)
        lengths, read = matrix.indptr.take(buckets + 1) - starts, np.arange(len(terms))
        budget = max(FEWEST_POSTINGS_READ, POSTINGS_PER_ROOT_OF_ROWS * math.sqrt(rows))
        if lengths.sum() >= budget:
            order = (lengths / (weights * weights + TINY)).argsort(kind="stable")
            read = order[lengths[order].cumsum() - lengths[order] < budget]
        places = spans(starts[read], lengths[read])
        products = matrix.data.take(places) * weights[read].repeat(lengths[read])
        scores = np.bincount(matrix.indices.take(places), products, rows).astype(np.float64, copy=False)
        if self._written_rows:
            scores[list(self._written_rows)] = 0
            places, in_query = shared_terms(self._written["term"], terms)
            np.add.at(scores, self._written["row"][places], self._written["weight"][places] * weights[in_query])
        return scores


def shared_terms(terms: Terms, ascending: Terms) -> tuple[Rows, Rows]:
    """Where the terms that both have are, in each. Ruling most out by their low bits is faster than searching."""
    low_bits = np.uint32((1 << 15) - 1)
    possible = np.zeros(low_bits + 1, np.bool_)
    possible[ascending & low_bits] = True
    places = possible.take(terms & low_bits).nonzero()[0]
    kept = terms.take(places)
    in_other = ascending.searchsorted(kept)
    found = ascending.take(in_other, mode="clip") == kept if len(places) else np.zeros(0, np.bool_)
    return places[found], in_other[found]


def _buckets_for(entries: int) -> int:
    return min(max(FEWEST_BUCKETS, 1 << entries.bit_length()), MOST_BUCKETS)
