"""One way of looking at texts, such as by their words or their frames, as TF-IDF vectors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.duplicates.overlap import Vectors
from classifier.duplicates.storage import Arrays, Floats, Lists, Rows, spans
from classifier.text.terms import EMPTY_BAG, Bag, Terms

FEWEST_BUCKETS = 1 << 14
MOST_BUCKETS = 1 << 23
# A search reads the postings of the query's terms, the most telling first, and stops early.
FEWEST_POSTINGS_READ = 10_000
POSTINGS_PER_ROOT_OF_ROWS = 100
# As if a tracker had this many more issues, so that in a tiny one two reports' shared terms do not look common.
SMOOTHING_ROWS = 20
LEAST_RARITY = 0.01


class Packed(NamedTuple):
    """Many bags, end to end."""

    lengths: NDArray[np.int32]
    terms: Terms
    weights: NDArray[np.float16]

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> "Packed":
        terms = np.concatenate([EMPTY_BAG.terms, *(bag.terms for bag in bags)])
        weights = np.concatenate([EMPTY_BAG.weights, *(bag.weights for bag in bags)]).astype(np.float16)
        return cls(np.array([len(bag.terms) for bag in bags], np.int32), terms, weights)


class View:
    """Term frequencies are always current, as rarity is applied when comparing and not when storing."""

    def __init__(self, bags: Lists | None = None, buckets: int = FEWEST_BUCKETS) -> None:
        self._bags = Lists.empty(term=np.uint32, weight=np.float16) if bags is None else bags
        self._postings: sparse.csr_array | None = None
        self._rewritten: set[int] = set()
        self._uncounted = 0
        self._count_terms(buckets)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "View":
        return cls(Lists.from_arrays(arrays), int(arrays["buckets"]))

    def to_arrays(self) -> Arrays:
        return self._bags.to_arrays() | {"buckets": np.array(len(self._frequency))}

    def __len__(self) -> int:
        return len(self._bags)

    def put(self, row: int, bag: Bag) -> None:
        if row < len(self._bags):
            np.subtract.at(self._frequency, self._buckets(self._bags.get(row, "term")), np.int32(1))
            self._rewritten.add(row)
        if not len(bag):
            self._bags.clear(row)
            return
        self._bags.put(row, term=bag.terms, weight=bag.weights)
        np.add.at(self._frequency, self._buckets(bag.terms), np.int32(1))
        self._rewritten.add(row)
        if len(self._frequency) < min(len(self._bags.entries), MOST_BUCKETS):
            self._count_terms(2 * len(self._frequency))

    def extend(self, bags: Packed) -> None:
        self._bags.extend(bags.lengths, term=bags.terms, weight=bags.weights)
        np.add.at(self._frequency, self._buckets(bags.terms), np.int32(1))
        self._postings = None
        while len(self._frequency) < min(len(self._bags.entries), MOST_BUCKETS):
            self._count_terms(2 * len(self._frequency))

    def count_only_before(self, row: int) -> None:
        """Make frequencies what they were before that row came. Go back to `len(self)` before writing."""
        counted = len(self) - self._uncounted
        rows = np.arange(min(row, counted), max(row, counted))
        terms = self._bags.entries["term"].take(self._bags.locate(rows)[0])
        np.add.at(self._frequency, self._buckets(terms), np.int32(1 if row > counted else -1))
        self._uncounted = len(self) - row

    def bag(self, row: int) -> Bag:
        return Bag(self._bags.get(row, "term"), self._bags.get(row, "weight").astype(np.float32))

    def sizes(self, rows: Rows) -> NDArray[np.int32]:
        return self._bags.lengths[rows]

    def count_common(self, least: float) -> Rows:
        """For each row, how many of its terms at least that many rows have."""
        is_common = self.frequency(self._bags.in_row_order()["term"]) >= least
        return np.bincount(np.arange(len(self)).repeat(self._bags.lengths)[is_common], minlength=len(self))

    def frequency(self, terms: Terms) -> NDArray[np.int32]:
        """How many rows have each term. Terms that share a bucket, which few do, are counted together."""
        return self._frequency.take(self._buckets(terms))

    def rarity(self, terms: Terms) -> Floats:
        """Inverse document frequency, from nearly 0 for a term in every row to 1 for one in none, at any size."""
        rarity: Floats = np.log(self.frequency(terms) + 1, dtype=np.float32)
        rarity /= -math.log(len(self._bags) - self._uncounted + SMOOTHING_ROWS)
        rarity += 1
        return np.maximum(rarity, LEAST_RARITY, out=rarity)

    def vectors(self, rows: Rows) -> Vectors:
        return Vectors.weighed(self._bags, rows, self.rarity)

    def search(self, query: Bag) -> tuple[Rows, Floats]:
        """Rows that share the query's more telling terms, each with a rough cosine."""
        if not len(query):
            return np.zeros(0, np.intp), np.zeros(0)
        postings = self.postings()
        weights = query.weights * self.rarity(query.terms)
        weights /= math.sqrt(weights @ weights)
        buckets = self._buckets(query.terms)
        starts = postings.indptr.take(buckets)
        lengths = postings.indptr.take(buckets + 1) - starts
        budget = max(FEWEST_POSTINGS_READ, POSTINGS_PER_ROOT_OF_ROWS * math.sqrt(len(self._bags)))
        if lengths.sum() >= budget:
            order = (lengths / (weights * weights)).argsort(kind="stable")
            read = order[lengths[order].cumsum() - lengths[order] < budget]
            starts, lengths, weights = starts[read], lengths[read], weights[read]
        places = spans(starts, lengths)
        products = postings.data.take(places) * weights.repeat(lengths)
        scores = np.bincount(postings.indices.take(places), products, len(self._bags)).astype(np.float64, copy=False)
        if self._rewritten:
            rewritten = np.fromiter(self._rewritten, np.intp)
            scores[rewritten] = self.vectors(rewritten).compare(query).cosine
        rows = (scores > 0).nonzero()[0]
        return rows, scores.take(rows)

    def postings(self) -> sparse.csr_array:
        """Rows written since they were built are compared one by one, until rebuilding is cheaper."""
        if self._postings is None or len(self._rewritten) > 2 * math.sqrt(len(self._bags)):
            self._postings, self._rewritten = self._invert(), set()
        return self._postings

    def _buckets(self, terms: Terms) -> Terms:
        return terms & np.uint32(len(self._frequency) - 1)

    def _count_terms(self, buckets: int) -> None:
        self._frequency = np.zeros(buckets, np.int32)
        np.add.at(self._frequency, self._buckets(self._bags.in_row_order()["term"]), np.int32(1))
        self._postings = None

    def _invert(self) -> sparse.csr_array:
        """Unit-length rows, stored by bucket."""
        entries, lengths = self._bags.in_row_order(), self._bags.lengths
        weights = self.rarity(entries["term"]) * entries["weight"]
        bounds = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        filled = lengths > 0
        weights /= np.repeat(np.sqrt(np.add.reduceat(weights * weights, bounds[:-1][filled])), lengths[filled])
        columns = self._buckets(entries["term"]).view(np.int32)
        return sparse.csr_array((weights, columns, bounds), shape=(len(lengths), len(self._frequency))).T.tocsr()
