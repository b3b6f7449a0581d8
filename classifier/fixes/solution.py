"""Pick the comment that solved a thread, by a logistic model over its cues."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp

from classifier.answers import Solution
from classifier.fixes.cues import Cues, cues_of
from classifier.fixes.excerpt import excerpt_of
from classifier.fixes.landings import landings_of
from classifier.fixes.reading import MENTION, SPECIFICS, Reading, Sentence, read_thread
from classifier.fixes.replies import confirmer, is_refuted, replies_to_each
from classifier.issues import Issue

Weights = Mapping[str, float]

SHOW_FROM = 0.6
MARKED_CONFIDENCE = 0.99
# Scales the confidence of a comment with nothing to quote, however warmly it was received.
UNQUOTABLE_FACTOR = 0.1
# The threads that the weights are fitted on hold too few refuted fixes to teach this. It keeps any under SHOW_FROM.
REFUTED_FACTOR = 0.55

HOW_TO_ACTS = frozenset({"advice", "command", "change", "workaround", "cause", "limitation"})
STATUS_ACTS = frozenset({"landed", "success", "thanks", "closing", "glad", "promise", "me_too", "sign_off"})
FEWEST_WORDS = 4


@dataclass(frozen=True, slots=True)
class Choice:
    reading: Reading
    confidence: float

    @property
    def is_likely(self) -> bool:
        return self.confidence >= SHOW_FROM


def find_solution(thread: Issue, weights: Weights | None = None) -> Solution | None:
    """The best guess, even when it is too weak to show. None only for a thread with no comments."""
    for position, comment in enumerate(thread.comments if thread.marked_fix else ()):
        if comment.id == thread.marked_fix:
            return Solution(position, MARKED_CONFIDENCE, True, excerpt_of(comment.body) or comment.body, "maintainer")
    readings = read_thread(thread)
    if not readings:
        return None
    choice = choose(thread, readings, weights)
    fix = choice.reading
    excerpt = excerpt_of(fix.comment.body)
    landings = landings_of(thread, readings, fix)
    return Solution(
        comment=fix.position,
        confidence=choice.confidence,
        shown=choice.is_likely and bool(excerpt),
        excerpt=excerpt,
        confirmed_by=confirmer(thread, fix, replies_to_each(readings)[readings.index(fix)]),
        fixed_in=tuple(landing.fixed_in for landing in landings if landing.is_code_fix or not landing.package),
    )


def choose(thread: Issue, readings: Sequence[Reading], weights: Weights | None = None) -> Choice:
    choices = []
    for reading, cues, replies in zip(readings, cues_of(thread, readings), replies_to_each(readings), strict=True):
        confidence = _probability(cues, weights or shipped_weights())
        if is_refuted(thread, replies, readings):
            confidence *= REFUTED_FACTOR
        choices.append(Choice(reading, confidence if _is_quotable(reading) else confidence * UNQUOTABLE_FACTOR))
    return max(choices, key=lambda choice: choice.confidence)


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return weights


def _probability(cues: Cues, weights: Weights) -> float:
    score = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in cues.items())
    return 1 / (1 + exp(-score))


def _is_quotable(reading: Reading) -> bool:
    """False for "Duplicate of #12", and for "Fixed.", "Thanks, it works" or "Closing", which tell nobody what to do."""
    if reading.does("dismissal") and not reading.does("workaround"):
        return False
    return bool(reading.code and not reading.pastes_error) or any(map(_has_substance, reading.sentences))


def _has_substance(sentence: Sentence) -> bool:
    if not sentence.acts.isdisjoint(HOW_TO_ACTS):
        return True
    if not sentence.acts.isdisjoint(STATUS_ACTS):
        return not sentence.acts.isdisjoint({"landed", "success", "own_fix"}) and bool(
            SPECIFICS.search(MENTION.sub("", sentence.text))
        )
    return len(sentence.words) >= FEWEST_WORDS
