"""Exact comparison of a query with a few TF-IDF vectors: what they share, and what one of them lacks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.storage import Floats, Lists, Rows
from classifier.text.terms import EMPTY_BAG, Bag, Terms, bag_of

TINY = 1e-9
_LOW_BITS = np.uint32((1 << 14) - 1)


@dataclass(frozen=True, slots=True)
class Overlap:
    """The terms that a query shares with each of some vectors. Each measure is computed when it is read."""

    # For each shared term: its vector, its rarity from 0 to 1, and its TF-IDF weight in the query and in the vector.
    owners: Rows
    rarity: Floats
    ours: Floats
    theirs: Floats
    # The squared lengths of the query and of each vector.
    our_total: float
    their_totals: Floats

    @property
    def cosine(self) -> Floats:
        return np.asarray(self._sum(self.ours * self.theirs) / np.sqrt(self.our_total * self.their_totals))

    @property
    def of_query(self) -> Floats:
        """The share of the query's weight that lies on shared terms."""
        return self._sum(self.ours * self.ours) / self.our_total

    @property
    def of_other(self) -> Floats:
        """The share of each vector's weight that lies on shared terms."""
        return self._sum(self.theirs * self.theirs) / self.their_totals

    @property
    def shared(self) -> Floats:
        """Grows with the number and the rarity of the shared terms, however much else is said."""
        return np.log1p(self._sum(self.rarity * self.rarity))

    @property
    def rarest_shared(self) -> Floats:
        return _max_by_owner(self.owners, self.rarity, len(self.their_totals))

    def _sum(self, values: Floats) -> Floats:
        return _sum_by_owner(self.owners, values, len(self.their_totals))


# Converting half-precision numbers is slower than looking them up.
_AS_FLOAT32 = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@dataclass(slots=True, eq=False)
class Vectors:
    """The terms of some texts, end to end. `owners` says which text each term is from."""

    _owners: Rows
    _terms: Terms
    _rarity: Floats
    _weights: Floats
    # The squared length of each text's whole vector.
    _totals: Floats
    _rarity_of: Callable[[Terms], Floats]

    @classmethod
    def weighed(cls, bags: Lists, rows: Rows, rarity_of: Callable[[Terms], Floats]) -> "Vectors":
        places, owners = bags.locate(rows)
        terms = bags.entries["term"].take(places)
        rarity = rarity_of(terms)
        weights = _AS_FLOAT32.take(bags.entries["weight"].view(np.uint16).take(places))
        weights *= rarity
        totals, lengths = np.full(len(rows), TINY), bags.lengths[rows]
        filled = lengths.nonzero()[0]
        totals[filled] += np.add.reduceat(weights * weights, (lengths.cumsum() - lengths)[filled])
        return cls(owners, terms, rarity, weights, totals, rarity_of)

    @classmethod
    def empty(cls, count: int) -> "Vectors":
        terms, none = EMPTY_BAG.terms, EMPTY_BAG.weights
        return cls(np.zeros(0, np.intp), terms, none, none, np.full(count, TINY), lambda it: np.zeros(len(it)))

    @property
    def _count(self) -> int:
        return len(self._totals)

    def within(self, *queries: Bag) -> "Vectors":
        """Keep only what comparing with these queries needs, so that the whole is gone through once for all."""
        kept = self._possibly_among(np.concatenate([query.terms for query in queries]))
        owners, terms, rarity = self._owners[kept], self._terms[kept], self._rarity[kept]
        return Vectors(owners, terms, rarity, self._weights[kept], self._totals, self._rarity_of)

    def compare(self, query: Bag) -> Overlap:
        if not len(query) or not len(self._terms):
            return Overlap(self._owners[:0], self._rarity[:0], self._weights[:0], self._weights[:0], TINY, self._totals)
        ours = query.weights * self._rarity_of(query.terms)
        places, in_query = self._find(query)
        shared = self._owners[places], self._rarity[places], ours[in_query], self._weights[places]
        return Overlap(*shared, float(ours @ ours) + TINY, self._totals)

    def shares_on(self, queries: Sequence[Bag]) -> Floats:
        """The `of_other` of comparing with each query, in one pass."""
        whole = bag_of(*(query.terms for query in queries))
        places, in_whole = self._find(whole)
        by_term = np.zeros((len(whole), self._count))
        by_term[in_whole, self._owners[places]] = np.square(self._weights[places])
        rows = whole.terms.searchsorted(np.concatenate([query.terms for query in queries]))
        return np.add.reduceat(by_term[rows], np.cumsum([0, *map(len, queries)])[:-1]) / self._totals

    def rarest_lacking(self, query: Bag) -> Floats:
        """The rarity of the query's rarest term that each text lacks."""
        places, in_query = self._find(query)
        lacking = np.empty((len(query), self._count), np.float32)
        lacking[:] = self._rarity_of(query.terms)[:, None]
        lacking[in_query, self._owners[places]] = 0
        return np.asarray(lacking.max(axis=0, initial=0))

    def rarest_beyond(self, query: Bag, rarity: Callable[[Terms], Floats]) -> Floats:
        """The rarity of each text's rarest term that the query lacks."""
        beyond = rarity(self._terms)
        beyond[self._find(query)[0]] = 0
        return _max_by_owner(self._owners, beyond, self._count)

    def _find(self, query: Bag) -> tuple[Rows, Rows]:
        """Where the shared terms are, here and in the query."""
        places = self._possibly_among(query.terms)
        terms = self._terms.take(places)
        in_query = query.terms.searchsorted(terms)
        found = query.terms.take(in_query, mode="clip") == terms
        return places[found], in_query[found]

    def _possibly_among(self, terms: Terms) -> Rows:
        """Most terms are ruled out by their low bits, which is several times faster than searching for them."""
        possible = np.zeros(_LOW_BITS + 1, np.bool_)
        possible[terms & _LOW_BITS] = True
        return possible.take(self._terms & _LOW_BITS).nonzero()[0]


def _sum_by_owner(owners: Rows, values: Floats, count: int) -> Floats:
    return np.bincount(owners, values, count).astype(np.float64, copy=False)


def _max_by_owner(owners: Rows, values: Floats, count: int) -> Floats:
    highest = np.zeros(count, values.dtype)
    np.maximum.at(highest, owners, values)
    return highest
