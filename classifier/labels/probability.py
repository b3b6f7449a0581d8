"""A label's probability: a logistic regression on its cues, such as its score and the neighbours' vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.labels.suggestion import Neighbour

CUES = ("constant", "score", "low score", "rival's score", "vote")
# Most labels score near 0, where a small difference means much.
LOW_SCORE = 0.15
# A neighbour's weight falls off with this power of its similarity, relative to the nearest one's.
VOTE_SHARPNESS = 3
# Counted against every label, so that a lone neighbour is not a unanimous vote.
VOTE_SMOOTHING = 0.5


def vote(neighbours: Sequence[Neighbour], columns: Mapping[str, int]) -> NDArray[np.float32]:
    """Each label's share of the neighbours' vote, weighted by similarity."""
    alike = [neighbour for neighbour in neighbours if neighbour.similarity > 0]
    nearest = max((neighbour.similarity for neighbour in alike), default=1)
    shares, total = [0.0] * len(columns), VOTE_SMOOTHING
    for neighbour in alike:
        weight = (neighbour.similarity / nearest) ** VOTE_SHARPNESS
        total += weight
        for name in filter(columns.__contains__, set(neighbour.labels)):
            shares[columns[name]] += weight
    return np.array(shares, np.float32) / np.float32(total)


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    # One for each cue, shared by all labels.
    weights: NDArray[np.float32]
    # Each label's own correction to the constant, and to the weight of its score.
    offsets: NDArray[np.float32]
    slopes: NDArray[np.float32]

    def log_odds(self, cues: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.tensordot(self.weights, cues, axes=1) + self.offsets + self.slopes * own_scores(cues)

    def confidence(self, cues: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.exp(-np.logaddexp(0, -self.log_odds(cues))).astype(np.float32, copy=False)


def cues_of(scores: NDArray[np.float32], votes: NDArray[np.float32], rivals: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Indexed by cue, issue and label. `rivals` marks the labels whose high score counts against the others."""
    contenders = np.concatenate([np.where(rivals, scores, 0), np.zeros((len(scores), 2), scores.dtype)], axis=1)
    ranked = np.sort(contenders, axis=1)
    best, second = ranked[:, -1:], ranked[:, -2:-1]
    cues = {
        "constant": np.ones_like(scores),
        "score": scores,
        "low score": np.clip(scores, 0, LOW_SCORE),
        "rival's score": np.where(rivals & (scores == best), second, best),
        "vote": votes,
    }
    return np.stack([cues[name] for name in CUES])


def own_scores(cues: NDArray[np.float32]) -> NDArray[np.float32]:
    scores: NDArray[np.float32] = cues[CUES.index("score")]
    return scores
