"""One way of looking at texts, such as by their words or their frames, as TF-IDF vectors."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.duplicates.overlap import Vectors
from classifier.duplicates.storage import Arrays, Floats, Lists, Rows, spans
from classifier.text.terms import Bag, Terms

FEWEST_BUCKETS = 1 << 14
MOST_BUCKETS = 1 << 23
# A search reads the postings of the query's terms, the most telling first, and stops early.
FEWEST_POSTINGS_READ = 10_000
POSTINGS_PER_ROOT_OF_ROWS = 100
# As if a tracker had this many more issues, so that in a tiny one two reports' shared terms do not look common.
SMOOTHING_ROWS = 20
LEAST_RARITY = 0.01


class View:
    """Term frequencies are always current, as rarity is applied when comparing and not when storing."""

    def __init__(self, bags: Lists | None = None, buckets: int = FEWEST_BUCKETS) -> None:
        self._bags = Lists.empty(term=np.uint32, weight=np.float16) if bags is None else bags
        self._postings: sparse.csr_array | None = None
        self._rewritten: set[int] = set()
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

    def frequency(self, terms: Terms) -> NDArray[np.int32]:
        """How many rows have each term. Terms that share a bucket, which few do, are counted together."""
        return self._frequency.take(self._buckets(terms))

    def rarity(self, terms: Terms) -> Floats:
        """Inverse document frequency, from nearly 0 for a term in every row to 1 for one in none, at any size."""
        rarity: Floats = np.log(self.frequency(terms) + 1, dtype=np.float32)
        rarity /= -math.log(len(self._bags) + SMOOTHING_ROWS)
        rarity += 1
        return np.maximum(rarity, LEAST_RARITY, out=rarity)

    def vectors(self, rows: Rows) -> Vectors:
        places, owners = self._bags.locate(rows)
        entries = self._bags.entries
        return Vectors(len(rows), owners, entries["term"].take(places), entries["weight"].take(places), self.rarity)

    def search(self, query: Bag) -> tuple[Rows, Floats]:
        """Rows that share the query's more telling terms, each with a rough cosine."""
        if not len(query):
            return np.zeros(0, np.intp), np.zeros(0)
        # Rows written since the postings were built are compared one by one, until rebuilding is cheaper.
        if self._postings is None or len(self._rewritten) > 2 * math.sqrt(len(self._bags)):
            self._postings = self._invert()
            self._rewritten = set()
        postings = self._postings
        weights = query.weights * self.rarity(query.terms)
        weights /= np.linalg.norm(weights)
        buckets = self._buckets(query.terms)
        starts = postings.indptr[buckets]
        lengths = postings.indptr[buckets + 1] - starts
        order = np.argsort(lengths / (weights * weights), kind="stable")
        budget = max(FEWEST_POSTINGS_READ, POSTINGS_PER_ROOT_OF_ROWS * math.sqrt(len(self._bags)))
        read = order[np.cumsum(lengths[order]) - lengths[order] < budget]
        places = spans(starts[read], lengths[read])
        products = postings.data.take(places) * np.repeat(weights[read], lengths[read])
        scores = np.bincount(postings.indices.take(places), products, len(self._bags)).astype(np.float64, copy=False)
        if self._rewritten:
            rewritten = np.fromiter(self._rewritten, np.intp)
            scores[rewritten] = self.vectors(rewritten).compare(query).cosine
        rows = np.flatnonzero(scores > 0)
        return rows, scores.take(rows)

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
