"""Exact comparison of a query with a few TF-IDF vectors: what they share, and what one of them lacks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.storage import Floats, Rows
from classifier.text.terms import Bag, Terms

TINY = 1e-9


@dataclass(frozen=True, slots=True)
class Overlap:
    """One value for each vector. A term's rarity runs from 0 to 1."""

    cosine: Floats
    # The share of the query's weight that the other has too, and the other way round.
    of_query: Floats
    of_other: Floats
    # Grows with the number and the rarity of the shared terms, however much else is said.
    shared: Floats
    rarest_shared: Floats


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
        self._totals = self._sum(owners, np.square(self._weights)) + TINY

    def sizes(self) -> Rows:
        return np.bincount(self._owners, minlength=self._count)

    def compare(self, query: Bag) -> Overlap:
        if not len(query) or not len(self._terms):
            return Overlap(*np.zeros((5, self._count)))
        ours = query.weights * self._rarity_of(query.terms)
        our_total = float(ours @ ours) + TINY
        places, in_query = self._find(query)
        owners, rarity, theirs, ours = self._owners[places], self._rarity[places], self._weights[places], ours[in_query]
        return Overlap(
            cosine=self._sum(owners, ours * theirs) / np.sqrt(our_total * self._totals),
            of_query=self._sum(owners, ours * ours) / our_total,
            of_other=self._sum(owners, theirs * theirs) / self._totals,
            shared=np.log1p(self._sum(owners, rarity * rarity)),
            rarest_shared=self._max(owners, rarity),
        )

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
        return self._max(self._owners, beyond)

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

    def _sum(self, owners: Rows, values: Floats) -> Floats:
        return np.bincount(owners, values, self._count).astype(np.float64, copy=False)

    def _max(self, owners: Rows, values: Floats) -> Floats:
        highest = np.zeros(self._count, values.dtype)
        np.maximum.at(highest, owners, values)
        return highest
