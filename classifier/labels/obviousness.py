"""Which labels are obvious, and so tell a reader nothing that the issue's page does not."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.issues import Issue
from classifier.labels.features import LONGEST_TITLE, Vocabulary, in_view, is_in_views
from classifier.labels.maintainers import is_by_maintainer
from classifier.labels.policy import subject_of
from classifier.text.filler import FILLER
from classifier.text.terms import Terms, are_among, tokens, words

# A form's headings and a tool's fixed output are line starts. A title's words include its prefix and its tags.
GIVEAWAY_VIEWS = ("line starts", "title")
# Such a feature gives a label away when this share of the labelled issues with it carry the label.
GIVEAWAY_SHARE = 0.6
FEWEST_GIVEAWAY_USES = 5
# A label on this share of the labelled issues is what a reader expects anyway.
EXPECTED_SHARE = 0.15
SHORTEST_ABBREVIATION = 3
# Confidence is learned on labelled issues, and overstates the chance on the many that no label fits.
LEAST_CONFIDENCE = 0.9


@dataclass(frozen=True, slots=True, eq=False)
class Obviousness:
    # Pairs: a feature that alone predicts a label, and that label's column.
    giveaways: Terms
    giveaway_labels: NDArray[np.int32]
    is_expected: NDArray[np.bool_]
    # The hashes of their names.
    maintainers: Terms

    @classmethod
    def learn(
        cls, vocabulary: Vocabulary, vectors: sparse.csr_array, truth: NDArray[np.bool_], maintainers: Terms
    ) -> "Obviousness":
        """Learn from `vectors` and `truth`, which have a row for each labelled issue."""
        candidates = np.flatnonzero(is_in_views(vocabulary.features, GIVEAWAY_VIEWS))
        has_feature = (vectors[:, candidates] > 0).astype(np.int32)
        uses = has_feature.sum(axis=0)
        with_label = (has_feature.T @ sparse.csr_array(truth, dtype=np.int32)).tocoo()
        kept = with_label.data >= np.maximum(GIVEAWAY_SHARE * uses[with_label.row], FEWEST_GIVEAWAY_USES)
        return cls(
            vocabulary.features[candidates[with_label.row[kept]]],
            with_label.col[kept].astype(np.int32),
            truth.sum(axis=0) >= EXPECTED_SHARE * len(truth),
            maintainers,
        )

    def is_implied(self, issue: Issue, features: Terms, column: int, name: str) -> bool:
        """Whether the page of the issue with these `features` names the label in this `column`, or gives it away."""
        is_given_away = are_among(self.giveaways[self.giveaway_labels == column], features).any()
        return bool(is_given_away or _is_named(name, issue, features))

    def deserves_comment(self, issue: Issue, column: int, confidence: float) -> bool:
        """Whether a label that is not implied is worth a comment of its own."""
        return not (
            confidence < LEAST_CONFIDENCE or self.is_expected[column] or is_by_maintainer(issue, self.maintainers)
        )


def _is_named(name: str, issue: Issue, features: Terms) -> bool:
    """Whether the issue holds all words of the label's name, or its title one of them, perhaps cut short as "doc"."""
    (name_words, name_terms), title_words = _words_of_label(name), _content_words(issue.title[:LONGEST_TITLE])
    if any(_abbreviates(a, b) or _abbreviates(b, a) for a in name_words for b in title_words if a[0] == b[0]):
        return True
    return bool(are_among(name_terms, features).all())


@lru_cache(maxsize=1024)
def _words_of_label(name: str) -> tuple[list[str], Terms]:
    return _content_words(subject_of(name)), in_view(words(subject_of(name)), "words")


def _content_words(text: str) -> list[str]:
    return [word for word in tokens(text.lower()) if word not in FILLER]


def _abbreviates(short: str, word: str) -> bool:
    return len(short) >= SHORTEST_ABBREVIATION and word.startswith(short)
