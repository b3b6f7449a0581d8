"""What an equal fingerprint is worth by itself, however differently two people tell the story around it."""

import numpy as np

from classifier.duplicates.features import Candidates, Features
from classifier.duplicates.storage import Flags, Floats
from classifier.text.terms import tokens
from classifier.traces import Crash

# The chance that equal fingerprints are one problem, when the messages agree even in what the fingerprint masks.
SAME_DETAILS = 0.85
# When a path or a number differs, it depends on how much else the message says: "KeyError: 2" says nothing else.
OTHER_DETAILS = 0.75
LITTLE_BUT_DETAILS = 0.3
FEWEST_FIXED_WORDS = 6
# Of one message's weight, in the other. A flattened paste runs on into the reporter's own words.
CONTAINED = 0.98
# Without a shared frame, nothing says that the error came from the same code.
WITHOUT_FRAMES = 0.6
# With no trace at all, an equal exception is worth a mention, if few issues have it and it holds some rare words.
BARE_ERROR = 0.3
RARE_ERROR = 0.6
TELLING_MESSAGE = 0.7
# A crash that this many other problems have shown counts for half. New open reports may be one surge, not yet linked.
CROWD = 7
SURGE_DAYS = 7
# The fingerprint multiplies the judge's odds by at most this, so it cannot overrule all else.
MOST_LIFT = 10


def lifted(judged: Floats, crash: Crash | None, candidates: Candidates, features: Features) -> Floats:
    """The judge's confidences, raised towards what an equal fingerprint alone would give."""
    most = MOST_LIFT * judged / (1 + (MOST_LIFT - 1) * judged)
    return np.asarray(np.clip(_chances(crash, candidates, features), judged, most))


def is_identical(features: Features) -> Flags:
    """The fingerprint, the whole message and some frame are the query's."""
    return (features["same_fingerprint"] > 0) & _same_details(features) & (features["frames.shared"] > 0)


def _same_details(features: Features) -> Flags:
    return np.maximum(features["message.of_query"], features["message.of_other"]) > CONTAINED


def _chances(crash: Crash | None, candidates: Candidates, features: Features) -> Floats:
    if crash is None:
        is_telling = (features["same_error"] > RARE_ERROR) & (features["message.shared"] > TELLING_MESSAGE)
        return np.where(is_telling & (features["same_type"] > 0), BARE_ERROR, 0)
    fixed_words = [word for word in crash.message_shape.split() if "<" not in word]
    otherwise = OTHER_DETAILS if len(tokens(" ".join(fixed_words))) >= FEWEST_FIXED_WORDS else LITTLE_BUT_DETAILS
    chance = np.where(_same_details(features), SAME_DETAILS, otherwise)
    chance *= np.where(features["frames.shared"], 1, WITHOUT_FRAMES)
    everyone = candidates.features
    in_surge = (everyone["root_open"] > 0) & (everyone["age"] <= np.log1p(SURGE_DAYS))
    others = len(np.unique(candidates.roots[(everyone["same_fingerprint"] > 0) & ~in_surge])[1:])
    return np.where(features["same_fingerprint"], chance / (1 + others / CROWD), 0)
