"""Explains a label to a maintainer: what it is confused with, its telling words, and issues that look mislabelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from classifier.issues import Issue
from classifier.labels.features import WORD_VIEWS, in_view
from classifier.labels.model import LabelModel
from classifier.text.filler import FILLER
from classifier.text.lines import lines_of
from classifier.text.terms import Terms, is_unspaced, token_terms, tokens

MOST_CONFUSIONS = 3
MOST_EXAMPLES = 100
MOST_WORDS = 8
LIKELY = 0.5
# An issue looks mislabelled where the model gave its labelling less chance than this.
SUSPECT_BELOW = 0.1
FEWEST_ISSUES_WITH_A_WORD = 2


@dataclass(frozen=True, slots=True)
class Suspect:
    """A past issue that seems to lack a label, or to carry it wrongly. `confidence` is that the label applies."""

    number: int
    has_label: bool
    confidence: float


@dataclass(frozen=True, slots=True)
class LabelInsight:
    """From the held-out issues. Any of them may have been deleted or relabelled since training."""

    # Where the label was likely but absent: the labels that were unlikely but present, each with its count.
    confused_with: tuple[tuple[str, int], ...] = ()
    suspects: tuple[Suspect, ...] = ()
    # The newest issues that carry the label, for `telling_words`.
    examples: tuple[int, ...] = ()


def insight_into(model: LabelModel, name: str) -> LabelInsight:
    if name not in model.learned:
        return LabelInsight()
    held_out, column = model.held_out, model.learned.index(name)
    confidence, truth = held_out.confidence[:, column].astype(np.float32), held_out.truth[:, column]

    mistaken = (confidence >= LIKELY) & ~truth
    instead = (held_out.truth[mistaken] & (held_out.confidence[mistaken] < LIKELY) & model.rivals).sum(axis=0)
    commonest = np.argsort(-instead, kind="stable")[:MOST_CONFUSIONS]

    chance = np.where(truth, confidence, 1 - confidence)
    # Where the model misses most of a label's issues, one more miss casts no doubt on the issue.
    is_recognised = 2 * (confidence[truth] >= LIKELY).sum() >= truth.sum()
    suspects = np.flatnonzero((chance < SUSPECT_BELOW) & (is_recognised | ~truth))
    suspects = suspects[np.argsort(chance[suspects], kind="stable")]
    return LabelInsight(
        tuple((model.learned[other], int(instead[other])) for other in commonest if instead[other]),
        tuple(Suspect(int(held_out.numbers[row]), bool(truth[row]), float(confidence[row])) for row in suspects),
        tuple(held_out.numbers[truth][::-1][:MOST_EXAMPLES].tolist()),
    )


def telling_words(model: LabelModel, name: str, examples: Iterable[Issue]) -> tuple[str, ...]:
    """The words in `examples` that speak most for the label. The model holds only hashes, so it needs their text."""
    if name not in model.learned:
        return ()
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for issue in examples:
        for term, word in _words_of(issue).items():
            spellings[term][word] += 1
    shared = {term: seen for term, seen in spellings.items() if seen.total() >= FEWEST_ISSUES_WITH_A_WORD}
    terms: Terms = np.array(list(shared), np.uint32)
    column = model.learned.index(name)
    weight = np.sum([model.linear_model.contributions(in_view(terms, view), column) for view in WORD_VIEWS], axis=0)
    weight *= np.sqrt([seen.total() for seen in shared.values()])
    strongest = np.argsort(-weight, kind="stable")[:MOST_WORDS]
    return tuple(shared[int(terms[place])].most_common(1)[0][0] for place in strongest if weight[place] > 0)


def _words_of(issue: Issue) -> dict[int, str]:
    words: dict[int, str] = {}
    for token in dict.fromkeys(tokens("\n".join([issue.title, *lines_of(issue.body)]))):
        pieces = [token[start : start + 2] for start in range(len(token) - 1)] if is_unspaced(token) else [token]
        for piece in pieces:
            if len(piece) > 1 and not piece.isdigit() and piece.lower() not in FILLER:
                words.setdefault(token_terms(piece)[0], piece.lower())
    return words
