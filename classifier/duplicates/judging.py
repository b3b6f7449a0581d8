"""How sure a match is. The best candidates are judged again, on their lead and on what differs."""

import numpy as np
from scipy.special import expit, logit

from classifier.answers import Verdict
from classifier.duplicates.features import Candidates, Features
from classifier.duplicates.ranking import Ranking
from classifier.duplicates.storage import Floats
from classifier.duplicates.weights import Linear, weighted_sum

DUPLICATE_FROM = 0.75
RELATED_FROM = 0.2
MOST_VERDICTS = 3

SUREST_SHARE = 0.999


def confidences(features: Features, judge: Linear) -> Floats:
    return np.asarray(expit(weighted_sum(judge, features)))


def grounds(candidates: Candidates, ranking: Ranking, shipped_ranker: Linear) -> Features:
    """The judge's features. Strength is by the shipped ranker, as an adapted one has no fixed scale."""
    features = {name: values[ranking.closest] for name, values in candidates.features.items()}
    share = np.clip(ranking.share, 1 - SUREST_SHARE, SUREST_SHARE)
    best_rival = np.full(len(share), share[0])
    best_rival[0] = share[1] if len(share) > 1 else 1 - SUREST_SHARE
    odds = np.exp(weighted_sum(shipped_ranker, candidates.features))
    of_problem = candidates.roots[ranking.closest, None] == candidates.roots
    features |= {
        "constant": np.ones(len(share)),
        "share": logit(share),
        "lead": np.log(share / best_rival),
        "strength": np.log(of_problem @ odds),
    }
    for part in ("title", "subject", "message"):
        features[f"{part}.differ"] = np.minimum(features[f"{part}.only_ours"], features[f"{part}.only_theirs"])
    return features


def verdict_of(confidence: float, place: int) -> Verdict | None:
    if place >= MOST_VERDICTS or confidence < RELATED_FROM:
        return None
    return "duplicate" if confidence >= DUPLICATE_FROM else "related"
