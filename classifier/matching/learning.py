"""Asks a tracker's past issues again, as of their filing, and adapts the scorer to what people then pointed to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.batches import Batches
from classifier.issues import Issue, as_filed
from classifier.matching.arrays import Floats
from classifier.matching.candidates import SEARCHED_ZONES, Query, Search
from classifier.matching.features import Candidates, compare
from classifier.matching.hindsight import Hindsight
from classifier.matching.index import Index, Reader
from classifier.matching.pointers import Relation
from classifier.matching.scorer import Scorer, Scores

FEWEST_EXAMPLES, MOST_EXAMPLES = 20, 400
EXAMPLES_A_BATCH = 25
# The L2 penalty on moving away from the shipped weights.
ADAPTING_PENALTY = 400.0
# Under that penalty, a fit on nearly the same issues gives nearly the same weights, and is not made again.
SAME_ENOUGH = 0.75

# How closely people tied a candidate to the issue.
UNTIED, TIED, POINTED, SAME = range(4)


class Example(NamedTuple):
    number: int
    compared: list[Candidates]
    # For all candidates, end to end: the root of each one's problem at the time, and how closely it was tied.
    roots: NDArray[np.int64]
    ties: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class Adaptation:
    """What is added to the scorer's log-odds for each feature, and the numbers of the issues that it was fitted on."""

    weights: Floats
    numbers: NDArray[np.int64]


NOT_ADAPTED = Adaptation(np.zeros(0), np.zeros(0, np.int64))


def examples_of(
    asked: Sequence[Issue], issues: Index, changes: Index, reader: Reader, batches: Batches
) -> list[Example]:
    """The issues are in the index, and in filing order. Each word counts as rare as it was when they were filed."""
    hindsight = Hindsight(issues, changes)

    def count_only_before(row: int, filed: float) -> None:
        issues.bags.count_only_before(row)
        changes.bags.count_only_before(int(np.count_nonzero(changes.table["filed"] <= filed)))

    def example(issue: Issue) -> Example | None:
        row, report = issues.rows[issue.number], reader.report_of(as_filed(issue))
        count_only_before(row, issues.table["filed"][row])
        search = Search(Query(report, issues, None, report.cited(), is_own=True), issues, "issue")
        compared, ties = compare(search, changes), hindsight.ties_of(issue.number)
        targets = [(each.kind, key) for each in compared for key in each.keys]
        roots = [search.root_as_then(key) if kind == "issue" else key for kind, key in targets]
        grades = [(it in ties.tied) + (it in ties.pointed) + (it in ties.same) for it in targets]
        return Example(issue.number, compared, np.array(roots), np.array(grades, np.int8)) if compared else None

    # Built now, so that copies of the process share them.
    for index in (issues, changes):
        index.prepare_searches(SEARCHED_ZONES)
    examples = batches.each("Learning from pointers", example, asked, EXAMPLES_A_BATCH)
    count_only_before(len(issues.table), np.inf)
    return list(filter(None, examples))


def adapt(
    scorer: Scorer,
    history: Sequence[Issue],
    issues: Index,
    changes: Index,
    reader: Reader,
    batches: Batches,
    earlier: Adaptation = NOT_ADAPTED,
) -> Adaptation:
    """Fit on the newest issues whose reporters were sent somewhere."""
    hindsight, asked = Hindsight(issues, changes), list[Issue]()
    for issue in reversed(history):
        is_answered = any(link.relation >= Relation.POINTED for link in issues.links.out_of(issue.number))
        if len(asked) < MOST_EXAMPLES and is_answered and hindsight.had_answer(issue.number):
            asked.insert(0, issue)
    numbers = np.array([issue.number for issue in asked], np.int64)
    if len(asked) < FEWEST_EXAMPLES:
        return NOT_ADAPTED
    if len(np.intersect1d(numbers, earlier.numbers)) > SAME_ENOUGH * max(len(numbers), len(earlier.numbers)):
        return earlier
    return Adaptation(fit_adaptation(scorer, examples_of(asked, issues, changes, reader, batches)), numbers)


def fit_adaptation(scorer: Scorer, examples: Sequence[Example]) -> Floats:
    """Maximise the likelihood of what was tied to each issue, among its candidates.

    The loss is listwise, which scikit-learn does not offer. So a right match that nobody linked does little harm.
    """
    # Slow to import, and only training needs it.
    from scipy.optimize import minimize

    examples = [example for example in examples if example.ties.any()]
    if not examples:
        return NOT_ADAPTED.weights
    scored = [Scores(scorer, example.compared) for example in examples]
    features = np.concatenate([scores.plain for scores in scored]).astype(np.float64)
    shipped = np.concatenate([scores.log_odds[:, 0] for scores in scored])
    right = np.concatenate([example.ties for example in examples]) > UNTIED
    sizes = np.array([len(example.ties) for example in examples])
    starts = np.cumsum(sizes) - sizes

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        scores = shipped + features @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-100
        slope = odds * (np.repeat(1 / of_all, sizes) - right * np.repeat(1 / of_right, sizes))
        penalty = ADAPTING_PENALTY * weights
        return np.log(of_all / of_right).sum() + penalty @ weights / 2, slope @ features + penalty

    return np.asarray(
        minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x, np.float32
    )
