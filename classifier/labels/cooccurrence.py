"""Learns from where labels occur, without their names: which exclude each other, and which are workflow labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Two labels exclude each other when they meet at most this share of the times that chance would have them meet.
EXCLUSIVE_SHARE = 0.15
NEARLY_ALL = 0.8
# A rarer label that only old issues have is more likely a subject that has died out.
MANY = 0.4
LONG_AFTER_FILING = timedelta(days=30)
FEWEST_ISSUES = 20


@dataclass(frozen=True, slots=True)
class Labelling:
    """An issue's labels, state and date, without its text."""

    labels: tuple[str, ...]
    is_closed: bool
    created_at: datetime | None


def label_matrix(label_sets: Sequence[Collection[str]], names: Sequence[str]) -> NDArray[np.bool_]:
    """A row for each issue and a column for each of the `names`."""
    columns = {name: column for column, name in enumerate(names)}
    matrix = np.zeros((len(label_sets), len(names)), np.bool_)
    for row, labels in enumerate(label_sets):
        matrix[row, [columns[name] for name in labels if name in columns]] = True
    return matrix


def exclusive_pairs(has_label: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A symmetric matrix that marks the labels which are hardly ever on one issue."""
    counts = sparse.csr_array(has_label, dtype=np.int64)
    together = (counts.T @ counts).toarray()
    by_chance = np.outer(together.diagonal(), together.diagonal()) / max(len(has_label), 1)
    # The added meeting keeps two rare labels from seeming exclusive.
    exclusive: NDArray[np.bool_] = together + 1 <= EXCLUSIVE_SHARE * by_chance
    return exclusive


def learn_workflow_labels(history: Sequence[Labelling], names: Sequence[str]) -> frozenset[str]:
    """The labels that nearly every open or closed issue has, or that many old issues have and no new one.

    One that stands in place of others is none, however common or old, such as `bug` on a tracker of little else.
    """
    has_label = label_matrix([issue.labels for issue in history], names)
    is_closed = np.array([issue.is_closed for issue in history], np.bool_)
    workflow = set()
    for same_state in (is_closed, ~is_closed):
        for column, name in enumerate(names):
            carriers = np.flatnonzero(has_label[:, column] & same_state)
            if len(carriers) < FEWEST_ISSUES:
                continue
            rows, least_share = np.flatnonzero(same_state), NEARLY_ALL
            if _comes_late(history, has_label[:, column]):
                rows, least_share = rows[rows <= carriers[-1]], MANY
            if len(carriers) >= least_share * len(rows) and not _is_a_choice(has_label[rows], column):
                workflow.add(name)
    return frozenset(workflow)


def _comes_late(history: Sequence[Labelling], carries: NDArray[np.bool_]) -> bool:
    """Whether so many of the newest issues lack the label, and for so long, that it is not given at triage."""
    last = int(np.flatnonzero(carries)[-1])
    last_seen, newest = history[last].created_at, history[-1].created_at
    if last_seen is None or newest is None or newest - last_seen < LONG_AFTER_FILING:
        return False
    return sum(bool(issue.labels) for issue in history[last + 1 :]) >= FEWEST_ISSUES


def _is_a_choice(has_label: NDArray[np.bool_], column: int) -> bool:
    """Whether the label stands in place of others: of most that are given, or on most of the issues that lack it."""
    alternatives = exclusive_pairs(has_label[has_label.any(axis=1)])[column]
    with_alternative = has_label[:, alternatives].any(axis=1).sum()
    with_other, without = np.delete(has_label, column, axis=1).any(axis=1).sum(), (~has_label[:, column]).sum()
    return bool(2 * with_alternative > min(with_other, without))
