"""Exact comparison of a query with a few TF-IDF vectors: what they share, and what one of them lacks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.storage import Floats, Rows
from classifier.text.terms import Bag, Terms

TINY = 1e-9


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


class Vectors:
    """The terms of `count` texts, end to end. `owners` says which text each term is from."""

    def __init__(
        self, count: int, owners: Rows, terms: Terms, weights: Floats, rarity: Callable[[Terms], Floats]
    ) -> None:
        self._count = count
        self._owners = owners
        self._terms = terms
        self._rarity_of = rarity
        self._rarity = rarity(terms)
        self._weights = weights * self._rarity
        self._totals = _sum_by_owner(owners, np.square(self._weights), count) + TINY

    def sizes(self) -> Rows:
        return np.bincount(self._owners, minlength=self._count)

    def compare(self, query: Bag) -> Overlap:
        if not len(query) or not len(self._terms):
            return Overlap(self._owners[:0], self._rarity[:0], self._weights[:0], self._weights[:0], TINY, self._totals)
        ours = query.weights * self._rarity_of(query.terms)
        places, in_query = self._find(query)
        shared = self._owners[places], self._rarity[places], ours[in_query], self._weights[places]
        return Overlap(*shared, float(ours @ ours) + TINY, self._totals)

    def rarest_lacking(self, query: Bag) -> Floats:
        """The rarity of the query's rarest term that each text lacks."""
        places, in_query = self._find(query)
        lacking = np.tile(self._rarity_of(query.terms), (self._count, 1))
        lacking[self._owners[places], in_query] = 0
        return np.asarray(lacking.max(axis=1, initial=0))

    def rarest_beyond(self, query: Bag, rarity: Callable[[Terms], Floats]) -> Floats:
        """The rarity of each text's rarest term that the query lacks."""
        beyond = rarity(self._terms)
        beyond[self._find(query)[0]] = 0
        return _max_by_owner(self._owners, beyond, self._count)

    def _find(self, query: Bag) -> tuple[Rows, Rows]:
        """Where the shared terms are, here and in the query."""
        # Most terms are ruled out by their low 16 bits, which is several times faster than searching for them.
        possible = np.zeros(1 << 16, np.bool_)
        possible[query.terms.astype(np.uint16)] = True
        places = np.flatnonzero(possible.take(self._terms.astype(np.uint16)))
        terms = self._terms[places]
        in_query = np.searchsorted(query.terms, terms)
        found = query.terms.take(in_query, mode="clip") == terms
        return places[found], in_query[found]


def _sum_by_owner(owners: Rows, values: Floats, count: int) -> Floats:
    return np.bincount(owners, values, count).astype(np.float64, copy=False)


def _max_by_owner(owners: Rows, values: Floats, count: int) -> Floats:
    highest = np.zeros(count, values.dtype)
    np.maximum.at(highest, owners, values)
    return highest
