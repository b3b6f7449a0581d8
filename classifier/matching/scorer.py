"""The one learned scorer. It orders a query's candidates, and says how likely each is to be right.

A small neural network has learned from several trackers what people tie an issue to. Logistic regressions on its
output give the probabilities; they are fitted on model-labelled pairs, as people link only a part of what is right.
`scripts/fit_scorer.py` fits both with scikit-learn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from classifier.matching.arrays import Floats, nested, unnested
from classifier.matching.features import Candidates
from classifier.matching.pointers import Kind

WEIGHTS_FILE = "weights.npz"
MOST_RANKED = 10
# These are put in the order of their probabilities. Further down, hardly any pair was labelled.
MOST_JUDGED = 3
# The best report of a problem counts this many times more than each further one.
POOLING = 1.0
LEAST_RIVALS = 0.01
# Most retold examples have an answer, where few new issues are repeats.
TRANSLATED_LOG_ODDS = np.array([-1.0, -1.0, 0])
# The columns of `Weights.judging`.
WORTH_LINKING, SAME_PROBLEM, ANSWERS_QUESTION = range(3)


@dataclass(frozen=True, slots=True)
class Weights:
    names: NDArray[np.str_]
    mean: Floats
    spread: Floats
    hidden: Floats
    hidden_bias: Floats
    # Two columns: the log-odds that people tie the two together at all, and as one problem.
    output: Floats
    output_bias: Floats
    # For what `judged_on` gives.
    judging: Floats

    def standardised(self, table: Floats) -> Floats:
        return np.asarray((table - self.mean) / self.spread)

    def log_odds(self, standardised: Floats) -> Floats:
        return np.asarray(np.maximum(standardised @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias)


@dataclass(frozen=True, slots=True)
class Scorer:
    """A candidate that has no embedding yet is scored by weights that never saw one."""

    with_embeddings: Weights
    without_embeddings: Weights

    @classmethod
    def read(cls, file: BinaryIO) -> "Scorer":
        with np.load(file, allow_pickle=False) as arrays:
            return cls(*(Weights(**unnested(variant.name, dict(arrays))) for variant in fields(cls)))

    def write(self, file: BinaryIO) -> None:
        variants = {variant.name: getattr(self, variant.name) for variant in fields(self)}
        arrays = {
            name: {it.name: getattr(weights, it.name) for it in fields(Weights)} for name, weights in variants.items()
        }
        np.savez_compressed(file, allow_pickle=False, **nested(**arrays))

    @property
    def names(self) -> list[str]:
        """The features that both read."""
        return list(self.without_embeddings.names.tolist())


@cache
def shipped_scorer() -> Scorer:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
        return Scorer.read(file)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Ranked:
    """A problem, a pull request or a page. `closest` is the problem's likest report, which may be its root, `key`."""

    kind: Kind
    key: int
    closest: int
    # How likely a maintainer is to point to it, as log-odds.
    score: float
    # The probabilities that it is worth linking, and that it is the same problem or its fix.
    confidence: float
    sameness: float
    same_crash: bool


class Scores:
    """The network's output for all candidates of one query, end to end."""

    def __init__(self, scorer: Scorer, compared: Sequence[Candidates], adaptation: Floats | None = None) -> None:
        names, plain = scorer.with_embeddings.names.tolist(), scorer.without_embeddings
        table = np.concatenate([candidates.table(names) for candidates in compared])
        # The features that need no embedding come first.
        self.plain = plain.standardised(table[:, : len(plain.names)])
        self.is_embedded = np.concatenate([candidates.is_embedded for candidates in compared])
        self.full = scorer.with_embeddings.standardised(table)
        self.log_odds = plain.log_odds(self.plain) if not self.is_embedded.all() else np.zeros((len(table), 2))
        self.log_odds[self.is_embedded] = scorer.with_embeddings.log_odds(self.full[self.is_embedded])
        if adaptation is not None and len(adaptation):
            # It only shares the odds out anew, so that the probabilities keep their scale.
            moved = self.log_odds[:, 0] + self.plain @ adaptation
            self.log_odds[:, 0] = moved - np.logaddexp.reduce(moved) + np.logaddexp.reduce(self.log_odds[:, 0])


def judged_on(standardised: Floats, log_odds: Floats, rivals: Floats) -> Floats:
    """`rivals` has, for each row, the log-odds of all other problems together."""
    return np.column_stack([np.ones(len(rivals)), log_odds, rivals, standardised])


def problems_by_score(scores: Floats, roots: NDArray[np.int64]) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Pool the odds of each problem's reports. Gives its best report, its odds and its rivals', best first."""
    order = np.argsort(-scores, kind="stable")
    _, first, problems = np.unique(roots[order], return_index=True, return_inverse=True)
    odds = np.exp(scores[order].astype(np.float64))
    pooled = (np.bincount(problems, odds) + POOLING * odds[first]) / (1 + POOLING)
    likeliest = np.argsort(-pooled, kind="stable")
    rivals = np.log(np.maximum(pooled.sum() - pooled[likeliest], 0) + LEAST_RIVALS)
    return order[first[likeliest]], np.log(pooled[likeliest]), rivals


def rank(
    scorer: Scorer, adaptation: Floats, compared: Sequence[Candidates], root_of: Callable[[int], int]
) -> dict[Kind, list[Ranked]]:
    """Give the best few of each kind, best first."""
    if not compared:
        return {}
    scores, ranked, start = Scores(scorer, compared, adaptation), {}, 0
    lead_of_answers = 0.0
    for candidates in compared:
        kind, keys = candidates.kind, candidates.keys
        roots = list(map(root_of, keys)) if kind == "issue" else keys
        places, odds, rivals = problems_by_score(scores.log_odds[start : start + len(keys), 0], np.array(roots))
        places, odds, rivals = places[:MOST_RANKED], odds[:MOST_RANKED], rivals[:MOST_RANKED]
        rows, start = start + places, start + len(keys)
        outputs = np.column_stack([odds, scores.log_odds[rows, 1]])
        judged = np.where(
            scores.is_embedded[rows, None],
            judged_on(scores.full[rows], outputs, rivals) @ scorer.with_embeddings.judging,
            judged_on(scores.plain[rows], outputs, rivals) @ scorer.without_embeddings.judging,
        )
        is_retold, is_question = candidates.is_retold[places], candidates.of_query["query.is_question"]
        judged[is_retold] = judged[is_retold, ANSWERS_QUESTION, None] + (0 if is_question else TRANSLATED_LOG_ODDS)
        if kind == "issue":
            lead_of_answers = judged[0, ANSWERS_QUESTION] - odds[0]
        elif is_question:
            # Only issues were labelled as answers. The other kinds keep their odds against the best of those.
            judged[is_retold] = odds[is_retold, None] + lead_of_answers
        if not is_question:
            # A gloss cannot tell a repeat from a look-alike.
            judged[is_retold, SAME_PROBLEM] = np.minimum(judged[is_retold, SAME_PROBLEM], 0)
        chances = 1 / (1 + np.exp(-judged))
        confidence = chances[:, WORTH_LINKING]
        order = np.r_[np.argsort(-confidence[:MOST_JUDGED], kind="stable"), MOST_JUDGED : len(rows)].astype(np.intp)
        confidence = np.minimum.accumulate(confidence[order])
        sameness = np.minimum(chances[order, SAME_PROBLEM], confidence)
        crash = candidates.same_crash
        ranked[kind] = [
            Ranked(kind, roots[place], keys[place], score, sure, same, bool(crash[place]))
            for place, score, sure, same in zip(
                *(each.tolist() for each in (places[order], odds[order], confidence, sameness)), strict=True
            )
        ]
    return ranked
