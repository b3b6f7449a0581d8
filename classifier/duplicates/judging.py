"""How sure each of the best matches is: a logistic regression on its rank, its likeness and what differs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from classifier.answers import Verdict
from classifier.duplicates.features import Candidates, Features
from classifier.duplicates.look_alikes import confidence_limits, is_generic
from classifier.duplicates.ranking import Ranking, ageless_scores, rank
from classifier.duplicates.same_crash import is_identical, raised_by_same_crash
from classifier.duplicates.storage import Flags, Floats, Rows
from classifier.duplicates.weights import Linear, shipped_weights, weighted_sum

DUPLICATE_FROM = 0.85
RELATED_FROM = 0.25
MOST_VERDICTS = 3

SUREST_SHARE = 0.999
# "Duplicate" names one original, so it takes this share of the ranking, or else the very same crash.
CLEAR_LEAD = 0.85
HIGHEST_WITHOUT_LEAD = 0.75
SAME_TEXT = 0.9


@dataclass(frozen=True, slots=True)
class Judged:
    """The likeliest problems, best first."""

    # Each problem's closest report, as a place among the candidates.
    closest: Rows
    confidence: Floats
    # It shows the very same crash, and is no look-alike.
    is_identical: Flags


def judge(candidates: Candidates, ranker: Linear) -> Judged:
    """Rank the candidates, and estimate the probability that each of the best reports the query's problem."""
    shipped, ranking = shipped_weights(), rank(candidates, ranker)
    features = judge_features(candidates, ranking, shipped.ranker)
    estimate = expit(weighted_sum(shipped.judge, features))
    estimate = np.where(ranking.share < CLEAR_LEAD, np.minimum(estimate, HIGHEST_WITHOUT_LEAD), estimate)
    estimate = raised_by_same_crash(estimate, candidates, features)
    limits = confidence_limits(candidates.query, features)
    confidence = np.minimum(estimate, limits)
    # The ranker orders weak matches better than the judge does, so none is surer than a weak one that it ranks higher.
    is_weak = confidence < RELATED_FROM
    confidence[is_weak] = np.minimum.accumulate(confidence[is_weak])
    order = np.lexsort((np.where(is_weak, 0, -estimate), -confidence))
    identical = is_identical(features) & (limits >= DUPLICATE_FROM)
    return Judged(ranking.closest[order], confidence[order], identical[order])


def judge_features(candidates: Candidates, ranking: Ranking, shipped_ranker: Linear) -> Features:
    """The ranked problems' features. `strength` is by the shipped ranker, as an adapted one has no fixed scale."""
    features = {name: values[ranking.closest] for name, values in candidates.features.items()}
    for part in ("title", "message"):
        features[f"{part}.differ"] = np.minimum(features[f"{part}.only_ours"], features[f"{part}.only_theirs"])
    of_problem = candidates.roots[ranking.closest, None] == candidates.roots
    errors = features["errors.cosine"]
    is_filed_twice = (features["words.cosine"] > SAME_TEXT) & (features["title.differ"] == 0)
    return features | {
        "constant": np.ones(len(errors)),
        "share": logit(np.clip(ranking.share, 1 - SUREST_SHARE, SUREST_SHARE)),
        "strength": np.log(of_problem @ np.exp(ageless_scores(candidates, shipped_ranker))),
        "words.sqrt_cosine": np.sqrt(features["words.cosine"]),
        "titles_agree": np.sqrt(features["title_in_text.of_query"] * features["text_in_title.of_other"]),
        "topics_agree": np.sqrt(features["topic.of_query"] * features["story_in_title.of_other"]),
        "frames.differ": features["both_have_frames"] * (1 - features["frames.cosine"]),
        "own_other_issue": features["same_author"] * ~is_filed_twice,
        "generic_error": errors * is_generic(candidates.query),
    }


def verdict_of(confidence: float, place: int) -> Verdict | None:
    if place >= MOST_VERDICTS or confidence < RELATED_FROM:
        return None
    return "duplicate" if confidence >= DUPLICATE_FROM else "related"
