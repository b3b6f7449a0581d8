"""Chains of issues marked as duplicates. Links may point outside the history, forwards, or in a circle."""

import numpy as np

from classifier.duplicates.index import Index, Query
from classifier.duplicates.storage import Rows

# A longer chain is cut here, so that no tracker can make a query slow.
LONGEST_CHAIN = 50
MOST_REPORTS = 500


def roots_of(index: Index, rows: Rows, query: Query) -> Rows:
    roots = rows.copy()
    for place in np.flatnonzero(index.table["duplicate_of"][rows]).tolist():
        roots[place] = chain_from(index, int(rows[place]), query)[-1]
    return roots


def report_counts(index: Index, roots: Rows, query: Query) -> list[int]:
    pairs = zip(roots.tolist(), index.table["number"][roots].tolist(), strict=True)
    return [len(reports_of(index, root, query)) if index.is_an_original(number) else 1 for root, number in pairs]


def chain_from(index: Index, row: int, query: Query) -> list[int]:
    """The rows filed before the query on the way from `row` to its root, which is last. A circle's is its oldest."""
    chain = [row]
    while len(chain) < LONGEST_CHAIN and (original := index.original_of(chain[-1], query)) is not None:
        if original in chain:
            circle = [member for member in chain[chain.index(original) :] if index.precedes(member, query)]
            chain += sorted(circle)[:1]
            break
        chain.append(original)
    return [member for member in chain if index.precedes(member, query)]


def reports_of(index: Index, root: int, query: Query) -> list[int]:
    """The rows filed before the query whose chains lead to `root`, which is first."""
    reports = [root]
    seen = {root}
    for row in reports:
        if len(reports) >= MOST_REPORTS:
            break
        marked = index.duplicates_of(row, query)
        reports += [other for other in marked if other not in seen]
        seen.update(marked)
    return [row for row in reports if index.precedes(row, query)]
