"""Pick the comment that solved a thread, by a logistic model over its features."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp

from classifier.answers import Solution
from classifier.fixes.excerpt import excerpt_of
from classifier.fixes.features import Features, features_of
from classifier.fixes.fix_claims import undisputed_claims
from classifier.fixes.parsing import MENTION, SPECIFICS, ParsedComment, Sentence, parse_thread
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
    comment: ParsedComment
    confidence: float

    @property
    def is_likely(self) -> bool:
        return self.confidence >= SHOW_FROM


def find_solution(thread: Issue, weights: Weights | None = None) -> Solution | None:
    """Find the comment most likely to be the fix, even if it is too weak to show. None if there are no comments."""
    for position, marked in enumerate(thread.comments if thread.marked_fix else ()):
        if marked.id == thread.marked_fix:
            return Solution(position, MARKED_CONFIDENCE, True, excerpt_of(marked.body) or marked.body, "maintainer")
    comments = parse_thread(thread)
    if not comments:
        return None
    choice = choose(thread, comments, weights)
    fix = choice.comment
    excerpt = excerpt_of(fix.raw.body)
    claims = undisputed_claims(thread, comments, fix)
    return Solution(
        comment=fix.position,
        confidence=choice.confidence,
        shown=choice.is_likely and bool(excerpt),
        excerpt=excerpt,
        confirmed_by=confirmer(thread, fix, replies_to_each(comments)[comments.index(fix)]),
        fixed_in=tuple(claim.fixed_in for claim in claims if claim.is_code_fix or not claim.package),
    )


def choose(thread: Issue, comments: Sequence[ParsedComment], weights: Weights | None = None) -> Choice:
    choices = []
    for comment, features, replies in zip(
        comments, features_of(thread, comments), replies_to_each(comments), strict=True
    ):
        confidence = _probability(features, weights or shipped_weights())
        if is_refuted(thread, replies, comments):
            confidence *= REFUTED_FACTOR
        choices.append(Choice(comment, confidence if _is_quotable(comment) else confidence * UNQUOTABLE_FACTOR))
    return max(choices, key=lambda choice: choice.confidence)


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return weights


def _probability(features: Features, weights: Weights) -> float:
    score = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 1 / (1 + exp(-score))


def _is_quotable(comment: ParsedComment) -> bool:
    """False for "Duplicate of #12", and for "Fixed.", "Thanks, it works" or "Closing", which tell nobody what to do."""
    if comment.does("dismissal") and not comment.does("workaround"):
        return False
    # A smaller test case has code and draws thanks, as a fix does.
    if comment.does("reproduces") and not comment.does("landed", "own_fix", "advice", "command"):
        return False
    return bool(comment.code and not comment.pastes_error) or any(map(_has_substance, comment.sentences))


def _has_substance(sentence: Sentence) -> bool:
    if not sentence.acts.isdisjoint(HOW_TO_ACTS):
        return True
    if not sentence.acts.isdisjoint(STATUS_ACTS):
        return not sentence.acts.isdisjoint({"landed", "success", "own_fix"}) and bool(
            SPECIFICS.search(MENTION.sub("", sentence.text))
        )
    return len(sentence.words) >= FEWEST_WORDS
