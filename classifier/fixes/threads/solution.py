"""Pick the comment that solved a thread, by a logistic model over its features."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp

from classifier.fixes.model import Confirmer
from classifier.fixes.threads.features import Features, features_of
from classifier.fixes.threads.parsing import MENTION, SPECIFICS, ParsedComment, Sentence, parse_comment
from classifier.fixes.threads.replies import confirmer, is_refuted, replies_to_each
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
# A maintainer's reply with one of these acts says why things are as they are.
EXPLAINING_ACTS = ("limitation", "cause", "workaround", "declining")
SHORTEST_EXPLANATION = 60


@dataclass(frozen=True, slots=True)
class Solution:
    """The comment that most likely solved a thread."""

    comment: ParsedComment
    confidence: float
    confirmed_by: Confirmer | None = None

    @property
    def is_likely(self) -> bool:
        return self.confidence >= SHOW_FROM


def find_solution(thread: Issue, comments: Sequence[ParsedComment], weights: Weights | None = None) -> Solution | None:
    """Find the comment most likely to be the fix, even if it is too weak to show. None if there are no comments."""
    for position, marked in enumerate(thread.comments if thread.marked_fix else ()):
        if marked.id == thread.marked_fix:
            return Solution(parse_comment(marked, position), MARKED_CONFIDENCE, _who_marked(thread, position))
    solutions = []
    for comment, features, replies in zip(
        comments, features_of(thread, comments), replies_to_each(comments), strict=True
    ):
        confidence = _probability(features, weights or shipped_weights())
        if is_refuted(thread, replies, comments):
            confidence *= REFUTED_FACTOR
        confidence *= 1 if _is_quotable(comment) else UNQUOTABLE_FACTOR
        solutions.append(Solution(comment, confidence, confirmer(thread, comment, replies)))
    return max(solutions, key=lambda solution: solution.confidence, default=None)


def explains(comment: ParsedComment) -> bool:
    """Whether a maintainer gives a reason in it, and neither asks nor guesses."""
    is_settled = not comment.does("asks_details", "question", "promise", "hedge", "landed", "reproduces")
    is_reasoned = comment.does(*EXPLAINING_ACTS) and comment.length >= SHORTEST_EXPLANATION
    return comment.raw.by_maintainer and is_settled and is_reasoned


def _who_marked(thread: Issue, position: int) -> Confirmer | None:
    """Whoever starts a discussion picks its answer, and may pick their own."""
    if "/discussions/" not in (thread.url or ""):
        return "maintainer"
    return None if thread.is_by_reporter(thread.comments[position]) else "reporter"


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
