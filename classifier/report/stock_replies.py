"""The replies that maintainers write again and again, and which of them a new issue is likely to get."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise

from classifier.issues import Comment, Issue
from classifier.text.references import own_words, references_in
from classifier.text.terms import tokens

# The cosine of two texts' sets of word pairs, from which they are nearly the same.
ALIKE = 0.45
FEWEST_PAIRS, LONGEST_REPLY = 8, 2000
FEWEST_USES, MOST_PROPOSED = 3, 12
# A label or a close belongs to a reply if this share of the issues that got it have it.
USUALLY = 0.7
CLOSED_WITH_IT = timedelta(minutes=10)

# "@someone, " and " @someone"
_MENTION = re.compile(r"(?<![\w`/])@[\w-]++[,:]? ?| @[\w-]++")


@dataclass(frozen=True, slots=True)
class StockReply:
    text: str
    # The issues that got it, newest first.
    uses: Sequence[int]
    labels: Sequence[str]
    closes: bool


def stock_replies(history: Sequence[Issue]) -> list[StockReply]:
    """The most used come first. Each has the wording that most others are near."""
    # Slow to import, and only one page needs it.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.neighbors import radius_neighbors_graph

    said = [(issue, comment, _pairs(comment.body)) for issue in history for comment in _answers(issue)]
    said = [it for it in said if len(it[2]) >= FEWEST_PAIRS]
    if not said:
        return []
    vectors = CountVectorizer(analyzer=list).fit_transform(pairs for _, _, pairs in said)
    alike = radius_neighbors_graph(vectors, 1 - ALIKE, metric="cosine", include_self=True).tolil().rows
    found, taken, labelled = [], set[int](), Counter(label for issue in history for label in issue.labels)
    for centre in sorted(range(len(said)), key=lambda place: (-len(alike[place]), -place)):
        members = set(alike[centre])
        uses = {said[place][0].number: said[place][:2] for place in sorted(members, reverse=True)}
        if len(uses) >= FEWEST_USES and taken.isdisjoint(members) and not references_in(said[centre][1].body):
            taken |= members
            carried = Counter(label for issue, _ in uses.values() for label in issue.labels)
            # A label that most issues have anyway says nothing of the reply.
            labels = [it for it, n in carried.items() if n >= USUALLY * len(uses) and 4 * labelled[it] < len(history)]
            closes = sum(_closed_with(*use) for use in uses.values()) >= USUALLY * len(uses)
            found.append(StockReply(_MENTION.sub("", said[centre][1].body).strip(), list(uses), sorted(labels), closes))
    return sorted(found, key=lambda reply: -len(reply.uses))[:MOST_PROPOSED]


def likely_reply(replies: Mapping[str, str], nearest: Sequence[Issue]) -> str | None:
    """Name the reply that most of the nearest issues got, if any did. `replies` has each text by its name."""
    threads = map(_answers, nearest)
    got = (name for told in threads for name in replies if any(are_alike(replies[name], it.body) for it in told))
    return next((name for name, _ in Counter(got).most_common(1)), None)


def are_alike(text: str, other: str) -> bool:
    ours, theirs = _pairs(text), _pairs(other)
    return len(ours & theirs) ** 2 >= ALIKE**2 * len(ours) * len(theirs) > 0


def _answers(issue: Issue) -> list[Comment]:
    """The first two things that maintainers told the reporter."""
    told = [it for it in issue.comments if it.by_maintainer and not issue.is_by_reporter(it)]
    return [comment for comment in told[:2] if len(comment.body) <= LONGEST_REPLY]


@lru_cache(4096)
def _pairs(text: str) -> frozenset[tuple[str, str]]:
    """An address counts as one word, as any two on one site are much alike."""
    pieces = _MENTION.sub(" ", own_words(text)).casefold().split()
    return frozenset(pairwise(word for it in pieces for word in ([it] if "://" in it else tokens(it))))


def _closed_with(issue: Issue, comment: Comment) -> bool:
    return bool(issue.closed_at and comment.created_at and abs(issue.closed_at - comment.created_at) < CLOSED_WITH_IT)
