"""Which candidate is the original, supposing that one is: a softmax over the candidates' weighted features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from classifier.duplicates.features import Candidates
from classifier.duplicates.storage import Flags, Floats, Rows
from classifier.duplicates.weights import Linear, weighted_sum

MOST_PROBLEMS = 10


@dataclass(frozen=True, slots=True)
class Ranking:
    """The likeliest problems, best first. The reports of one problem pool their chances."""

    # Each problem's closest report, as a place among the candidates.
    closest: Rows
    share: Floats


@dataclass(frozen=True, slots=True)
class Example:
    """A past issue's candidates, and which of them report its problem."""

    candidates: Candidates
    right: Flags
    weight: float = 1.0


def rank(candidates: Candidates, ranker: Linear) -> Ranking:
    scores = weighted_sum(ranker, candidates.features)
    odds = np.exp(scores - scores.max())
    by_score = np.argsort(-scores, kind="stable")
    _, first, problems = np.unique(candidates.roots[by_score], return_index=True, return_inverse=True)
    shares = np.bincount(problems, odds[by_score]) / odds.sum()
    likeliest = np.argsort(-shares, kind="stable")[:MOST_PROBLEMS]
    return Ranking(by_score[first[likeliest]], shares[likeliest])


def fit_ranker(examples: Sequence[Example], start: Linear, spread: Linear, stiffness: float) -> dict[str, float]:
    """The weights that make the right candidates likeliest, held near `start` by a spring of this `stiffness`.

    Only true duplicates are learned from, so those that nobody marked do no harm.
    """
    examples = [example for example in examples if example.right.any()]
    if not examples:
        return dict(start)
    scale = np.array([spread[name] for name in start])
    features = np.hstack([[example.candidates.features[name] for name in start] for example in examples]).T / scale
    right = np.concatenate([example.right for example in examples])
    weights = np.array([example.weight for example in examples])
    sizes = np.array([len(example.right) for example in examples])
    bounds = np.cumsum(sizes) - sizes
    rest = np.array(list(start.values())) * scale

    def loss(ranker: Floats) -> tuple[float, Floats]:
        scores = features @ ranker
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, bounds), sizes))
        of_all, of_right = np.add.reduceat(odds, bounds), np.add.reduceat(odds * right, bounds) + 1e-100
        slope = odds * (np.repeat(weights / of_all, sizes) - right * np.repeat(weights / of_right, sizes))
        stretch = ranker - rest
        value = weights @ np.log(of_all / of_right) + stiffness / 2 * stretch @ stretch
        return value, slope @ features + stiffness * stretch

    fitted = minimize(loss, rest, jac=True, method="L-BFGS-B").x / scale
    return dict(zip(start, fitted.tolist(), strict=True))
