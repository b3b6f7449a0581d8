"""Upper limits on the confidence of look-alikes, which are too rare in the training data for the judge to learn."""

import numpy as np

from classifier.duplicates.features import Features
from classifier.duplicates.generic_errors import is_environmental, specific_words
from classifier.duplicates.profile import Profile
from classifier.duplicates.storage import Flags, Floats
from classifier.traces import mask

AT_BEST_RELATED = 0.5
NO_VERDICT = 0.1

FEWEST_WORDS = 12
# About two rare words.
LEAST_IN_COMMON = 0.7
SERIES_TITLE_LIKENESS = 0.4
SERIES_TEXT_LIKENESS = 0.5
# A name at least this rare is the reporter's own, and not the tracker's everyday language.
TELLING_RARITY = 0.5
SAME_STORY = 0.3
# The share of a title, without the error's words, that must stand in the other report.
SAME_TOPIC = 0.3
SAME_MESSAGE = 0.5
LEAST_TITLE_AGREEMENT = 0.1


def confidence_limits(query: Profile, features: Features) -> Floats:
    """The highest confidence that each match may have."""
    weak_error = _has_weak_error(query, features)
    unsupported = _shares_too_little(features) | _shares_only_output(features)
    unsupported |= weak_error & (features["story.cosine"] < SAME_STORY) & (features["topic.of_query"] < SAME_TOPIC)
    doubtful = _is_too_short(query, features) | _is_in_series(features) | _names_another_thing(features)
    doubtful |= weak_error & (features["story.cosine"] < SAME_STORY)
    return np.where(unsupported, NO_VERDICT, np.where(doubtful, AT_BEST_RELATED, 1.0))


def is_generic(query: Profile) -> bool:
    """The main error is one that any program can meet, such as "index out of range" or a full disk."""
    return any(is_environmental(error) or not specific_words(mask(error)) for error in query.errors[:1])


def _is_same_crash(features: Features) -> Flags:
    return (features["same_fingerprint"] > 0) | (features["crash_in_comments"] > 0)


def _has_weak_error(query: Profile, features: Features) -> Flags:
    """The error comes from the reporter's machine, is a stock one raised elsewhere, or wraps another cause."""
    from_machine = any(map(is_environmental, query.errors[:1]))
    elsewhere = ~(_is_same_crash(features) & (features["frames.cosine"] > 0))
    other_cause = (features["other_cause"] > 0) & ~_is_same_crash(features)
    return np.asarray(from_machine | (is_generic(query) & elsewhere) | other_cause)


def _shares_too_little(features: Features) -> Flags:
    return (features["words.shared"] < LEAST_IN_COMMON) & ~_is_same_crash(features)


def _shares_only_output(features: Features) -> Flags:
    """Neither the titles nor the main errors agree, so what is shared was pasted: a tool's warning or footer."""
    same_message = (features["message.contained"] >= SAME_MESSAGE) | _is_same_crash(features)
    return (features["titles_agree"] < LEAST_TITLE_AGREEMENT) & ~same_message


def _is_too_short(query: Profile, features: Features) -> Flags:
    """A report such as "Install fails" says too little to be anything's duplicate."""
    return (len(query.bags["words"]) < FEWEST_WORDS) & ~_is_same_crash(features)


def _is_in_series(features: Features) -> Flags:
    """One author's "Add Polish" and "Add Czech"."""
    same_pattern = features["title_letters.cosine"] > SERIES_TITLE_LIKENESS
    same_text = features["words.cosine"] > SERIES_TEXT_LIKENESS
    return (features["same_author"] > 0) & (same_pattern | same_text) & (features["title.differ"] > 0)


def _names_another_thing(features: Features) -> Flags:
    """The same kind of error, about another module, key or attribute."""
    return np.asarray(
        (features["same_type"] > 0)
        & (features["message.differ"] > TELLING_RARITY)
        & (features["same_error"] == 0)
        & ~_is_same_crash(features)
    )
