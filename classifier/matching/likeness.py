"""How a query compares with each of a few texts, zone by zone and in one pass: what they share, and what one lacks."""

import numpy as np

from classifier.matching.arrays import Floats, Rows
from classifier.matching.bags import MARKS, TINY, ZONES, Bag, Bags, shared_terms

Features = dict[str, Floats]

# By name: the query's zone, the other text's, and what is measured. That is their `cosine`; the share of either side's
# weight that is shared (`of_ours`, `of_theirs`); how much is `shared`, whatever else is said; whether `both` have any.
COMPARED = {
    "words": ("words", "words", "cosine of_ours of_theirs shared"),
    "message": ("message", "message", "cosine of_ours of_theirs shared"),
    **{zone: (zone, zone, "cosine shared") for zone in ("story", "names", "pairs")},
    **{zone: (zone, zone, "cosine") for zone in ("title", "plain_story", "code", "letters", "errors")},
    **{zone: (zone, zone, "cosine both") for zone in ("frames", "values")},
    **{zone: (zone, zone, "shared both") for zone in ("fingerprint", "error", "cause")},
    **{zone: (zone, zone, "shared") for zone in ("exception", "culprit")},
    "title_in_text": ("title", "words", "cosine of_ours shared"),
    "text_in_title": ("words", "title", "cosine of_theirs"),
    "plain_title_in_text": ("plain_title", "words", "of_ours"),
    "text_in_plain_title": ("words", "plain_title", "of_theirs"),
    "names_in_text": ("names", "words", "of_ours"),
    "text_in_names": ("words", "names", "of_theirs"),
    "subject_in_text": ("subject", "words", "of_ours"),
    "text_in_subject": ("words", "subject", "of_theirs"),
    "message_in_text": ("message", "words", "of_ours shared"),
}
# Where the rarest word that only one of the two has is looked for.
NAMING_ZONES = ("title", "subject", "message")

_OURS, _THEIRS = (np.array([ZONES[it[side]] for it in COMPARED.values()], np.float32).T for side in (0, 1))
_IS_NAMING = np.array([ZONES[zone] for zone in NAMING_ZONES])
_PAIRS_OF_MARKS = (_OURS[:, None] * _THEIRS).reshape(MARKS * MARKS, -1)


def likeness(bags: Bags, query: Bag, rows: Rows) -> Features:
    count, theirs = len(rows), bags.entries(rows)
    rarity = bags.rarity(query.terms)
    our_weights = query.weights * rarity
    our_totals = np.bincount(query.marks, our_weights * our_weights, MARKS) @ _OURS
    by_mark = np.bincount(theirs.owners * MARKS + theirs.marks, theirs.weights * theirs.weights, count * MARKS)
    their_totals = by_mark.reshape(count, MARKS) @ _THEIRS

    places, in_query = shared_terms(theirs.terms, query.terms)
    owners, ours, other = theirs.owners[places], our_weights[in_query], theirs.weights[places]
    marks, kinds = np.unique(query.marks[in_query].astype(np.intp) * MARKS + theirs.marks[places], return_inverse=True)

    def summed(values: Floats) -> Floats:
        by_kind = np.bincount(owners * len(marks) + kinds, values, count * len(marks)).reshape(count, len(marks))
        return np.asarray(by_kind @ _PAIRS_OF_MARKS[marks])

    measures = {
        "cosine": summed(ours * other) / np.sqrt(our_totals * their_totals + TINY),
        "of_ours": summed(ours * ours) / (our_totals + TINY),
        "of_theirs": summed(other * other) / (their_totals + TINY),
        "shared": np.log1p(summed(np.square(rarity[in_query]))),
        "both": 1.0 * (our_totals * their_totals > 0),
    }
    features = {
        f"{name}.{measure}": measures[measure][:, place]
        for place, (name, (*_, wanted)) in enumerate(COMPARED.items())
        for measure in wanted.split()
    }

    # A cosine that rests on one word tells of a common topic at best.
    is_word = ZONES["words"].take(query.marks[in_query])
    heaviest = highest(owners[is_word], (ours * other)[is_word], count) / np.sqrt(
        our_totals[0] * their_totals[:, 0] + TINY
    )
    features["words.heaviest_share"] = heaviest / (features["words.cosine"] + TINY)

    is_naming = _IS_NAMING.any(axis=0)
    naming = is_naming.take(query.marks).nonzero()[0]
    has = np.zeros((len(query), count), np.bool_)
    has[in_query, owners] = True
    is_beyond = is_naming.take(theirs.marks)
    is_beyond[places] = False
    beyond = is_beyond.nonzero()[0]
    for zone, in_zone in zip(NAMING_ZONES, _IS_NAMING, strict=True):
        own, others = naming[in_zone.take(query.marks[naming])], beyond[in_zone.take(theirs.marks[beyond])]
        features[f"{zone}.rarest_shared"] = (rarity[own, None] * has[own]).max(axis=0, initial=0)
        features[f"{zone}.only_ours"] = (rarity[own, None] * ~has[own]).max(axis=0, initial=0)
        features[f"{zone}.only_theirs"] = highest(theirs.owners[others], theirs.rarity[others], count)
        features[f"{zone}.differ"] = np.minimum(features[f"{zone}.only_ours"], features[f"{zone}.only_theirs"])
    return features


def cosines(bags: Bags, query: Bag, rows: Rows, zone: str = "words") -> Floats:
    theirs, (terms, ours) = bags.entries(rows, zone), bags.unit_vector(query.within(zone))
    places, in_query = shared_terms(theirs.terms, terms)
    products = np.bincount(theirs.owners[places], theirs.weights[places] * ours[in_query], len(rows))
    return np.asarray(products / np.sqrt(np.bincount(theirs.owners, np.square(theirs.weights), len(rows)) + TINY))


def highest(owners: Rows, values: Floats, count: int) -> Floats:
    """The highest of each owner's values, or 0."""
    found = np.zeros(count, values.dtype)
    np.maximum.at(found, owners, values)
    return found
