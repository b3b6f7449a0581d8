"""Which candidate is the original, supposing that one is: a softmax over the candidates' weighted features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.duplicates.features import Candidates
from classifier.duplicates.storage import Flags, Floats, Rows
from classifier.duplicates.weights import Linear, weighted_sum

MOST_PROBLEMS = 10
# Marked duplicates are mostly of young, open issues, so these features would bury a problem that was solved long ago.
AGE_FEATURES = ("age", "open", "root_open", "root_time_closed", "time_quiet")
# The weight, in the ranking, of a second softmax that leaves those features out.
AGELESS_WEIGHT = 0.15
AGELESS_WEIGHT_WITH_RARE_ERROR = 0.4
AGELESS_WEIGHT_WHEN_SHORTEST = 0.9
# A report's shortness falls by a factor of e with this many more terms.
SHORT_REPORT_TERMS = 15
# Rarity runs from 0, for what every issue shows, to 1. This is about 15 issues in a thousand, or 60 in 30,000.
RARE_ERROR = 0.6


@dataclass(frozen=True, slots=True)
class Ranking:
    """The likeliest problems, best first. The reports of one problem pool their probabilities."""

    # Each problem's closest report, as a place among the candidates.
    closest: Rows
    share: Floats


@dataclass(frozen=True, slots=True)
class Example:
    """A past issue's row, its candidates, and which of them report its problem."""

    row: int
    candidates: Candidates
    right: Flags
    weight: float = 1.0


def rank(candidates: Candidates, ranker: Linear) -> Ranking:
    """Rank by a mixture of two softmaxes: one over all the features, and one that ignores age and state."""
    ageless = ageless_scores(candidates, ranker)
    by_age = weighted_sum({name: ranker[name] for name in AGE_FEATURES}, candidates.features)
    weight = _ageless_weight(candidates)
    probabilities = weight * _softmax(ageless) + (1 - weight) * _softmax(ageless + by_age)
    order = np.argsort(-probabilities, kind="stable")
    _, first, problems = np.unique(candidates.roots[order], return_index=True, return_inverse=True)
    shares = np.bincount(problems, probabilities[order]).astype(np.float64, copy=False)
    likeliest = np.argsort(-shares, kind="stable")[:MOST_PROBLEMS]
    return Ranking(order[first[likeliest]], shares[likeliest])


def ageless_scores(candidates: Candidates, ranker: Linear) -> Floats:
    return weighted_sum({name: ranker[name] for name in ranker if name not in AGE_FEATURES}, candidates.features)


def _ageless_weight(candidates: Candidates) -> float:
    """Age counts for less in a short report, whose text gives weak scores, and where a rare error is shared."""
    rarity = max(candidates.features["same_error"].max(), candidates.features["same_fingerprint"].max())
    least = AGELESS_WEIGHT_WITH_RARE_ERROR if rarity > RARE_ERROR else AGELESS_WEIGHT
    shortness = math.exp(-len(candidates.query.bags["words"]) / SHORT_REPORT_TERMS)
    return least + (AGELESS_WEIGHT_WHEN_SHORTEST - least) * shortness


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def fit_ranker(examples: Sequence[Example], start: Linear, spread: Linear, penalty: float) -> dict[str, float]:
    """Maximise the right candidates' likelihood, with an L2 `penalty` on moving the weights away from `start`.

    The loss is listwise, which scikit-learn does not offer. Only true duplicates are learned from, so those that
    nobody marked do no harm.
    """
    # Slow to import, and only training needs it.
    from scipy.optimize import minimize

    examples = [example for example in examples if example.right.any()]
    if not examples:
        return dict(start)
    scale = np.array([spread[name] for name in start])
    features = np.hstack([[example.candidates.features[name] for name in start] for example in examples]).T / scale
    right = np.concatenate([example.right for example in examples])
    weights = np.array([example.weight for example in examples])
    sizes = np.array([len(example.right) for example in examples])
    bounds = np.cumsum(sizes) - sizes
    prior = np.array(list(start.values())) * scale

    def loss_and_gradient(ranker: Floats) -> tuple[float, Floats]:
        scores = features @ ranker
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, bounds), sizes))
        of_all, of_right = np.add.reduceat(odds, bounds), np.add.reduceat(odds * right, bounds) + 1e-100
        slope = odds * (np.repeat(weights / of_all, sizes) - right * np.repeat(weights / of_right, sizes))
        moved = ranker - prior
        return weights @ np.log(of_all / of_right) + penalty / 2 * moved @ moved, slope @ features + penalty * moved

    fitted = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B").x / scale
    return dict(zip(start, fitted.tolist(), strict=True))
