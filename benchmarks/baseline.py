"""The obvious way to find duplicates, as a yardstick: TF-IDF cosines with every earlier issue, and fixed thresholds."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from classifier.answers import Match, Verdict
from classifier.issues import Issue

MOST_MATCHES = 10
MOST_VERDICTS = 3
DUPLICATE_COSINE = 0.6
RELATED_COSINE = 0.4


def nearest_neighbours(issues: Sequence[Issue], fitted: int, asked: Iterable[int]) -> Iterator[tuple[int, list[Match]]]:
    """Yield each asked row with its best earlier issues. The vocabulary comes from the first `fitted` issues."""
    texts = [f"{issue.title}\n{issue.body}" for issue in issues]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit(texts[:fitted]).transform(texts)
    for row in asked:
        cosines = (vectors @ vectors[row].toarray().ravel())[:row]
        nearest = np.argsort(-cosines, kind="stable")[:MOST_MATCHES]
        yield row, [Match("", issues[n], cosines[n], _verdict(cosines[n], place)) for place, n in enumerate(nearest)]


def _verdict(cosine: float, place: int) -> Verdict | None:
    if place >= MOST_VERDICTS or cosine <= RELATED_COSINE:
        return None
    return "duplicate" if cosine > DUPLICATE_COSINE else "related"
