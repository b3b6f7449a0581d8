"""An issue as a sparse TF-IDF vector over several views of its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.issues import Issue
from classifier.text.lines import is_sentence, lines_of
from classifier.text.terms import Terms, characters, distinct, runs, terms_of, tokens, words

# Each view is scaled to this length, so that a long log cannot drown the title.
VIEW_WEIGHTS = {
    "title": 0.7,
    "title characters": 1.0,
    "words": 1.1,
    "word pairs": 1.0,
    "prose": 0.7,
    "opening": 0.9,
    "line starts": 0.6,
    "shape": 0.2,
    "author": 0.25,
    "title prefix": 0.3,
}
# The views in which a single word is a feature.
WORD_VIEWS = ("title", "words", "prose")
LONGEST_TITLE = 300
PROSE_LENGTH = 1500
OPENING_LENGTH = 300
OPENING_WORDS = 20
LINE_START_LENGTH = 40
LINE_START_WORDS = 3
CHARACTER_RUNS = (3, 4, 5)

MOST_FEATURES = 1 << 16
FEWEST_ISSUES_WITH_A_FEATURE = 2

# A feature's top bits name its view, and the rest are its term's.
_VIEW_BITS = 4
_TERM_BITS = 32 - _VIEW_BITS
_VIEW_TAGS = {view: np.uint32(place << _TERM_BITS) for place, view in enumerate(VIEW_WEIGHTS)}
_VIEW_LENGTHS = np.array(list(VIEW_WEIGHTS.values())) / np.linalg.norm(list(VIEW_WEIGHTS.values()))


def features_of(issue: Issue) -> Terms:
    """The issue's distinct features, ascending. How often a term occurs tells little about a label."""
    return _features(issue.title, issue.body, issue.author)


# The models of labels and of questions ask in turn.
@lru_cache(maxsize=1)
def _features(title: str, body: str, author: str | None) -> Terms:
    return distinct(np.concatenate([in_view(terms, view) for view, terms in _views(title, body, author).items()]))


def in_view(terms: Terms, view: str) -> Terms:
    return terms >> np.uint32(_VIEW_BITS) | _VIEW_TAGS[view]


def is_in_views(features: Terms, views: Sequence[str]) -> NDArray[np.bool_]:
    return np.isin(features >> _TERM_BITS, [_VIEW_TAGS[view] >> _TERM_BITS for view in views])


@dataclass(frozen=True, slots=True, eq=False)
class Vocabulary:
    features: Terms
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, issues: Sequence[Terms]) -> "Vocabulary":
        # scikit-learn is slow to import, and only training needs it.
        from sklearn.feature_extraction.text import TfidfTransformer

        everything = np.concatenate([terms_of(()), *issues])
        features, columns, counts = np.unique(everything, return_inverse=True, return_counts=True)
        # Ties are broken by the term and not by its view, so that the cut takes from all views alike.
        commonest = np.lexsort((features << _VIEW_BITS, -counts))[:MOST_FEATURES]
        kept = np.sort(commonest[counts[commonest] >= FEWEST_ISSUES_WITH_A_FEATURE])
        starts = np.cumsum([0, *map(len, issues)])
        presence = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(issues), len(features)))
        idf = TfidfTransformer().fit(presence).idf_[kept] if len(kept) else np.zeros(0)
        return cls(features[kept], idf.astype(np.float32))

    def find(self, features: Terms) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which of the features are known, and the columns of those."""
        places = self.features.searchsorted(features)
        known = self.features.take(places, mode="clip") == features if len(self.features) else places > 0
        return known, places[known]

    def vector(self, features: Terms) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The columns of the known features, and their values. The vector's length is at most 1."""
        _, columns = self.find(features)
        views, values = self.features[columns] >> _TERM_BITS, self.idf[columns]
        lengths = np.sqrt(np.bincount(views, values**2))
        return columns, (values * _VIEW_LENGTHS[views] / lengths[views]).astype(np.float32)

    def matrix(self, issues: Sequence[Terms]) -> sparse.csr_array:
        """The vectors of many issues, a row for each."""
        vectors = [self.vector(features) for features in issues]
        columns = np.concatenate([[], *(columns for columns, _ in vectors)], dtype=np.int32, casting="unsafe")
        values = np.concatenate([[], *(values for _, values in vectors)], dtype=np.float32)
        starts = np.cumsum([0, *(len(columns) for columns, _ in vectors)], dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(issues), len(self.features)))


def _views(title: str, text: str, author: str | None) -> dict[str, Terms]:
    title, lines = title[:LONGEST_TITLE], lines_of(text)
    body, prose = "\n".join(lines), _first_prose(lines)
    title_words, title_characters = words(title), characters(title)
    all_words = np.concatenate([title_words, words(body)])
    return {
        "title": _with_pairs(title_words),
        "title characters": np.concatenate([runs(title_characters, length) for length in CHARACTER_RUNS]),
        "words": all_words,
        "word pairs": runs(all_words, 2),
        "prose": np.concatenate([title_words, words(prose)]),
        # The opening and the line starts show which issue template was used.
        "opening": _with_pairs(words(body[:OPENING_LENGTH])[:OPENING_WORDS]),
        "line starts": terms_of(
            " ".join(tokens(line[:LINE_START_LENGTH].lower())[:LINE_START_WORDS]) for line in lines
        ),
        "shape": terms_of(_shape(title, body, prose)),
        "author": terms_of([author] if author else []),
        # "DOC Fix a typo", "[RFC] A new cache", "net/http: add a timeout"
        "title prefix": terms_of(tokens(title.lower())[:1]),
    }


def _first_prose(lines: Sequence[str]) -> str:
    prose = ""
    for sentence in filter(is_sentence, lines):
        if len(prose := f"{prose}\n{sentence}" if prose else sentence) >= PROSE_LENGTH:
            break
    return prose[:PROSE_LENGTH]


def _with_pairs(sequence: Terms) -> Terms:
    """The words and their pairs, with the first word marked as the first."""
    return np.concatenate([sequence, runs(np.concatenate([terms_of(["^"]), sequence]), 2)])


def _shape(title: str, body: str, prose: str) -> list[str]:
    return [
        f"length {len(body).bit_length()}",
        f"code fences {body.count('```').bit_length()}",
        f"questions {_question_marks(prose).bit_length()}",
        f"questions in the title {_question_marks(title)}",
    ]


def _question_marks(text: str) -> int:
    return text.count("?") + text.count("？")
