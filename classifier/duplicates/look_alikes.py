"""Look-alikes that no score should pass. They are too rare in marked duplicates for the judge to learn them all."""

import re

import numpy as np

from classifier.duplicates.features import Features
from classifier.duplicates.profile import Profile
from classifier.duplicates.storage import Flags, Floats

# The most that a doubted match gets: at best "related", or no mention.
DOUBTFUL = 0.5
BASELESS = 0.1

FEWEST_WORDS = 12
# About two rare words.
LEAST_IN_COMMON = 0.7
SERIES_TITLE_LIKENESS = 0.4
SERIES_TEXT_LIKENESS = 0.5
# A name at least this rare is the reporter's own, and not the tracker's everyday language.
TELLING_RARITY = 0.5
SAME_STORY = 0.3

# "CUDA out of memory", "Segmentation fault (core dumped)", "returned non-zero exit status 1"
_GENERIC_ERROR = re.compile(
    r"(?i)out of memory|MemoryError|bad_alloc|KeyboardInterrupt|segmentation fault|SIGSEGV|SIGKILL|core dumped"
    r"|timed out|connection (?:refused|reset)|broken pipe|no space left|exit (?:status|code)|^\w+$"
)


def ceilings(profile: Profile, features: Features) -> Floats:
    """The highest confidence that each match may have."""
    doubted = _too_short(profile, features) | _series(features) | _other_name(features) | _generic(profile, features)
    baseless = (features["words.shared"] < LEAST_IN_COMMON) & ~_same_crash(features)
    return np.where(baseless, BASELESS, np.where(doubted, DOUBTFUL, 1.0))


def _same_crash(features: Features) -> Flags:
    return (features["same_fingerprint"] > 0) | (features["comment_crash.cosine"] > 0)


def _too_short(profile: Profile, features: Features) -> Flags:
    """ "Install fails" says too little to be anything's duplicate."""
    return (len(profile.bags["words"]) < FEWEST_WORDS) & ~_same_crash(features)


def _series(features: Features) -> Flags:
    """One author's "Add Polish" and "Add Czech"."""
    alike = features["title_letters.cosine"] > SERIES_TITLE_LIKENESS
    return (
        (features["same_author"] > 0)
        & (alike | (features["words.cosine"] > SERIES_TEXT_LIKENESS))
        & (features["title.of_query"] < 1 - 1e-3)
        & (features["title.of_other"] < 1 - 1e-3)
        & (features["title.differ"] > 0)
    )


def _other_name(features: Features) -> Flags:
    """The same kind of error, about another module, key or attribute."""
    return np.asarray(
        (features["same_type"] > 0)
        & (features["message.differ"] > TELLING_RARITY)
        & (features["same_error"] == 0)
        & ~_same_crash(features)
    )


def _generic(profile: Profile, features: Features) -> Flags:
    """An error that any program can meet, in reports that tell different stories."""
    is_generic = bool(profile.errors and _GENERIC_ERROR.search(profile.errors[0]))
    return is_generic & (features["story.cosine"] < SAME_STORY)
