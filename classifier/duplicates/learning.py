"""Builds an index from a tracker's history, and adapts the ranker to the duplicates that were marked there."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.batches import Batches
from classifier.duplicates.candidates import prepare_searches
from classifier.duplicates.features import compare
from classifier.duplicates.index import Index
from classifier.duplicates.ranking import Example, fit_ranker
from classifier.duplicates.storage import Rows
from classifier.duplicates.templates import bag_of_lines
from classifier.duplicates.view import Packed
from classifier.duplicates.weights import Linear, shipped_weights
from classifier.issues import Issue
from classifier.settings import Settings
from classifier.traces import read

FEWEST_EXAMPLES = 20
MOST_EXAMPLES = 500
EXAMPLES_A_BATCH = 25
# The L2 penalty on moving away from the shipped weights.
ADAPTING_PENALTY = 150.0
# Under that penalty, a fit on nearly the same repeats gives nearly the same weights, and is not made again.
SAME_ENOUGH = 0.9
# The share of rows that deleted issues may leave empty, before the index is built afresh.
MOST_UNUSED_ROWS = 0.02


def build_index(
    issues: Sequence[Issue], settings: Settings, batches: Batches, earlier: Index | None, changed: Container[int]
) -> Index:
    """Index the issues. An `earlier` index is brought up to date, and only what has `changed` since is read."""
    index = earlier if earlier and _can_be_continued(earlier, issues) else Index.empty(settings.encoder)
    template_lines = index.templates.lines_in_each()
    known, new = [i for i in issues if i.number in index.rows], [i for i in issues if i.number not in index.rows]
    for number in index.rows.keys() - {issue.number for issue in known}:
        index.remove(number)
    for issue in (issue for issue in known if issue.number in changed):
        index.add(issue, settings)
    learn_templates(index, new, batches)
    is_outdated = index.templates.lines_in_each()[: len(template_lines)] != template_lines
    for issue in (issue for issue in known if is_outdated[index.rows[issue.number]]):
        index.read_again(issue, settings)
    index.extend(new, settings, batches)
    return index


def learn_templates(index: Index, new: Sequence[Issue], batches: Batches) -> None:
    for _, bags in batches.run("Learning templates", lambda it: Packed.of([bag_of_lines(i.body) for i in it]), new):
        index.templates.lines.extend(bags)


class Ranker(NamedTuple):
    weights: Linear
    # The repeats that it was fitted on: each one's number, and that of its problem's first report.
    repeats: list[tuple[int, int]]


def adapt_ranker(
    index: Index, issues: Sequence[Issue], settings: Settings, batches: Batches, earlier: Ranker | None = None
) -> Ranker:
    """Fit the ranker to the newest repeats, each compared with the tracker as it stood at its filing."""
    rows, by_number, numbers = index.rows, {issue.number: issue for issue in issues}, index.table["number"]
    linked = ((issue.number, issue.duplicate_of) for issue in issues if issue.duplicate_of is not None)
    problems = connected_components(len(numbers), ((rows[a], rows[b]) for a, b in linked if b in rows))
    newest, first_reports = repeat_rows(problems)[-MOST_EXAMPLES:], np.unique(problems, return_index=True)[1]
    pairs = list(zip(numbers[newest].tolist(), numbers[first_reports[problems[newest]]].tolist(), strict=True))
    if earlier and len(set(pairs).intersection(earlier.repeats)) > SAME_ENOUGH * max(len(pairs), len(earlier.repeats)):
        return earlier
    repeats = [by_number[number] for number, _ in pairs]
    shipped, examples = shipped_weights(semantic=settings.encoder is not None), []

    def count_only_before(row: int) -> None:
        for view in index.views.values():
            view.count_only_before(row)

    def as_at_filing(issue: Issue) -> Example | None:
        count_only_before(rows[issue.number])
        return example_of(index, issue, problems, settings)

    if len(repeats) >= FEWEST_EXAMPLES:
        prepare_searches(index)
        # An encoder has threads of its own, which a copy of the process would lack.
        batches = Batches(batches.progress) if settings.encoder else batches
        examples = batches.each("Learning duplicates", as_at_filing, repeats, EXAMPLES_A_BATCH)
        count_only_before(len(index.table))
    weights = fit_ranker(list(filter(None, examples)), shipped.ranker, shipped.spread, ADAPTING_PENALTY)
    return Ranker(weights, pairs if examples else [])


def example_of(index: Index, issue: Issue, problems: Rows, settings: Settings) -> Example | None:
    query = index.query(issue, read(issue.body, settings.frames, issue.title), settings)
    candidates = compare(index, replace(query, links_until=query.filed))
    return Example(query.row, candidates, problems[candidates.rows] == problems[query.row]) if candidates else None


def connected_components(count: int, links: Iterable[tuple[int, int]]) -> Rows:
    ends = np.array(list(links), np.intp).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1], np.intp)


def repeat_rows(problems: Rows) -> Rows:
    """The rows whose problem had been reported before."""
    return np.setdiff1d(np.arange(len(problems)), np.unique(problems, return_index=True)[1])


def _can_be_continued(index: Index, issues: Sequence[Issue]) -> bool:
    """Rows are in filing order, so new issues have to come last."""
    rows = [index.rows.get(issue.number, len(index.table)) for issue in issues]
    still_used = sum(row < len(index.table) for row in rows)
    return rows == sorted(rows) and still_used >= (1 - MOST_UNUSED_ROWS) * len(index.table)
