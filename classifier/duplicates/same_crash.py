"""Raises the confidence of a rare crash or error that is the query's, however differently its story is told."""

import numpy as np

from classifier.duplicates.features import Candidates, Features
from classifier.duplicates.ranking import RARE_ERROR
from classifier.duplicates.storage import Flags, Floats
from classifier.text.terms import tokens

SAME_CRASH_CONFIDENCE = 0.85
# Two problems have shown it, and the crash alone does not say which of them this is.
SHARED_CRASH_CONFIDENCE = 0.7
# With no trace, nothing says that an equal exception came from the same code.
SAME_ERROR_CONFIDENCE = 0.3
# Where a path or a number differs, the rest of the message must say this much: "KeyError: 2" says nothing else.
FEWEST_FIXED_WORDS = 6
# Of one message's weight, in the other. A flattened paste runs on into the reporter's own words.
CONTAINED = 0.98
# About two rare words.
TELLING_MESSAGE = 0.7
# What more problems than this have shown is a symptom with several causes.
MOST_PROBLEMS_WITH_CRASH = 2
MOST_PROBLEMS_WITH_ERROR = 1
# New open reports may be one surge that nobody has linked yet, so they are not counted as problems.
SURGE_DAYS = 14
SMALLEST_SURGE = 3
# The judge's odds are multiplied by at most this, so that an equal crash cannot overrule all else.
HIGHEST_ODDS_RATIO = 10


def raised_by_same_crash(judged: Floats, candidates: Candidates, features: Features) -> Floats:
    """The judge's confidences, raised towards what an equal crash or error alone would give."""
    highest = HIGHEST_ODDS_RATIO * judged / (1 + (HIGHEST_ODDS_RATIO - 1) * judged)
    return np.asarray(np.clip(_confidence_by_crash(candidates, features), judged, highest))


def is_identical(features: Features) -> Flags:
    """The fingerprint, the whole message and some frame are the query's."""
    return _is_same_place(features) & (features["message.contained"] > CONTAINED)


def _is_same_place(features: Features) -> Flags:
    return (features["same_fingerprint"] > 0) & (features["frames.cosine"] > 0)


def _confidence_by_crash(candidates: Candidates, features: Features) -> Floats:
    if (crash := candidates.query.reading.crash) is None:
        return np.where(_is_telling_error(candidates, features), SAME_ERROR_CONFIDENCE, 0)
    problems = _problems_with(candidates, "same_fingerprint")
    fixed_words = tokens(" ".join(word for word in crash.message_shape.split() if "<" not in word))
    is_same = _is_same_place(features) if len(fixed_words) >= FEWEST_FIXED_WORDS else is_identical(features)
    confidence = SAME_CRASH_CONFIDENCE if problems <= 1 else SHARED_CRASH_CONFIDENCE
    return np.where(is_same & (problems <= MOST_PROBLEMS_WITH_CRASH), confidence, 0)


def _is_telling_error(candidates: Candidates, features: Features) -> Flags:
    """The query's error is a rare exception, or one that several people have just reported."""
    is_rare = (features["same_error"] > RARE_ERROR) & (features["same_type"] > 0)
    is_rare &= _problems_with(candidates, "same_error") <= MOST_PROBLEMS_WITH_ERROR
    reports = np.count_nonzero((candidates.features["same_error"] > 0) & _is_new_and_open(candidates.features))
    in_surge = (features["same_error"] > 0) & _is_new_and_open(features) & (reports >= SMALLEST_SURGE)
    return np.asarray((is_rare | in_surge) & (features["message.shared"] > TELLING_MESSAGE))


def _problems_with(candidates: Candidates, feature: str) -> int:
    features = candidates.features
    return len(np.unique(candidates.roots[(features[feature] > 0) & ~_is_new_and_open(features)]))


def _is_new_and_open(features: Features) -> Flags:
    return np.asarray((features["root_open"] > 0) & (features["age"] <= np.log1p(SURGE_DAYS)))
