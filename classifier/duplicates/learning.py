"""Builds an index from a tracker's history, and adapts the ranker to the duplicates that were marked there."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from classifier.duplicates.features import compare
from classifier.duplicates.index import Index
from classifier.duplicates.ranking import Example, fit_ranker
from classifier.duplicates.storage import Rows
from classifier.duplicates.weights import Linear, shipped_weights
from classifier.issues import Issue
from classifier.settings import Progress, Settings
from classifier.traces import read

FEWEST_EXAMPLES = 20
MOST_EXAMPLES = 500
# The L2 penalty on moving away from the shipped weights.
ADAPTING_PENALTY = 150.0


def learn(issues: Sequence[Issue], settings: Settings, progress: Progress) -> tuple[Index, Linear]:
    """Build the index, and the ranker's weights for this tracker."""
    index = Index.empty(settings.encoder)
    problems = learn_templates_and_links(index, issues, progress)
    repeats = repeat_rows(problems)[-MOST_EXAMPLES:].tolist()
    asked = set(repeats) if len(repeats) >= FEWEST_EXAMPLES else set()
    examples = index_with_examples(index, issues, problems, asked, settings, progress)
    shipped = shipped_weights(semantic=settings.encoder is not None)
    return index, fit_ranker(examples, shipped.ranker, shipped.spread, ADAPTING_PENALTY)


def learn_templates_and_links(index: Index, issues: Sequence[Issue], progress: Progress) -> Rows:
    """Teach an empty index the templates, and return each row's problem, which its marked duplicates share."""
    rows: dict[int, int] = {}
    links = []
    for done, issue in enumerate(issues, 1):
        row = rows.setdefault(issue.number, len(rows))
        index.templates.learn(row, issue.body)
        if issue.duplicate_of is not None:
            links.append((row, issue.duplicate_of))
        progress("Learning templates", done, len(issues))
    return connected_components(len(rows), ((row, rows[number]) for row, number in links if number in rows))


def connected_components(count: int, links: Iterable[tuple[int, int]]) -> Rows:
    ends = np.array(list(links), np.intp).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1], np.intp)


def repeat_rows(problems: Rows) -> Rows:
    """The rows whose problem had been reported before."""
    return np.setdiff1d(np.arange(len(problems)), np.unique(problems, return_index=True)[1])


def index_with_examples(
    index: Index, issues: Sequence[Issue], problems: Rows, asked: Container[int], settings: Settings, progress: Progress
) -> list[Example]:
    """Add the issues in turn. Each `asked` row is first compared with the tracker as it stood at its filing."""
    examples = []
    for done, issue in enumerate(issues, 1):
        if len(index.table) in asked and issue.number not in index.rows:
            query = index.query(issue, read(issue.body, settings.frames, issue.title), settings)
            if candidates := compare(index, replace(query, links_until=query.filed)):
                examples.append(Example(query.row, candidates, problems[candidates.rows] == problems[query.row]))
        index.add(issue, settings)
        progress("Indexing issues", done, len(issues))
    return examples
