"""Fit the shipped weights of the text search.

    python scripts/fit_search.py rust.jsonl.gz golang.jsonl.gz sklearn.jsonl.gz

The weights come from pairs that need no labelling: a duplicate's title with its original, a fragment of an error with
the issues that show it, and one tracker's titles put to another, which has no answer. Their scale and offset then come
from fit_search_questions.jsonl: made-up, model-written questions about the golang/go and scikit-learn trackers, some
with no answer there. A file's name must begin with the `tracker` that those questions give.
"""

import argparse
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from classifier import search
from classifier.duplicates.chains import roots_of
from classifier.duplicates.index import NO_ISSUE, Index
from classifier.duplicates.profile import errors_of
from classifier.duplicates.storage import Floats
from classifier.issues import Issue, in_filing_order
from classifier.model import DEFAULTS
from classifier.search.relevance import compare_text
from classifier.traces import read

QUESTIONS = Path(__file__).with_name("fit_search_questions.jsonl")
MOST_TITLES = 400
MOST_FRAGMENTS = 60
MOST_STRANGERS = 100
FRAGMENT_WORDS = 6
# Only a query's best candidates are learned from, as only they are ever shown.
CANDIDATES_FITTED = 20
CANDIDATES_CALIBRATED = 3


@dataclass(frozen=True)
class Tracker:
    issues: Sequence[Issue]
    index: Index


@dataclass(frozen=True)
class Example:
    """A query's candidates: their features by name, and which of them answer it."""

    features: Mapping[str, Floats]
    is_answer: NDArray[np.bool_]


def indexed(issues: Sequence[Issue]) -> Tracker:
    index = Index.empty()
    for row, issue in enumerate(issues):
        index.templates.learn(row, issue.body)
    for issue in issues:
        index.add(issue, DEFAULTS)
    return Tracker(issues, index)


def example(index: Index, asked: Issue, answers: Sequence[int]) -> Iterator[Example]:
    """Any report of an answer's problem counts. An `asked` issue that has a number sees only earlier ones."""
    query = index.query(asked, read(asked.body, title=asked.title), DEFAULTS)
    if compared := compare_text(index, query):
        rows, features = compared
        wanted = roots_of(index, np.array([index.rows[number] for number in answers], np.intp), query)
        yield Example(features, np.isin(roots_of(index, rows, query), wanted))


def free_examples(tracker: Tracker, strangers: Sequence[Issue], rng: random.Random) -> Iterator[Example]:
    def some(issues: Sequence[Issue], count: int) -> list[Issue]:
        return rng.sample(issues, min(count, len(issues)))

    index = tracker.index
    repeats = [i for i in tracker.issues if i.duplicate_of in index.rows and (i.duplicate_of or 0) < i.number]
    for issue in some(repeats, MOST_TITLES):
        yield from example(index, Issue(issue.number, "", issue.title), [issue.duplicate_of or NO_ISSUE])
    for issue in some(strangers, MOST_STRANGERS):
        yield from example(index, Issue(NO_ISSUE, "", issue.title), [])
    errors = (errors_of(read(issue.body))[:1] for issue in some(tracker.issues, 20 * MOST_FRAGMENTS))
    long_errors = [error[0].split() for error in errors if error and len(error[0].split()) > FRAGMENT_WORDS]
    for words in long_errors[:MOST_FRAGMENTS]:
        fragment = " ".join(words[1 : 1 + FRAGMENT_WORDS])
        if holders := [issue.number for issue in tracker.issues if fragment in issue.body]:
            yield from example(index, Issue(NO_ISSUE, "", fragment), holders)


def written_examples(trackers: Mapping[str, Tracker]) -> Iterator[Example]:
    for row in map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines()):
        if tracker := trackers.get(row["tracker"]):
            for title, body in (("", row["question"]), (row["chinese_title"], row["chinese_body"])):
                yield from example(
                    tracker.index, Issue(NO_ISSUE, title, body), [row["answer"]] if row["answer"] else []
                )


def fit(trackers: Mapping[str, Tracker]) -> dict[str, float]:
    rng = random.Random(0)
    examples = [
        each
        for tracker in trackers.values()
        for each in free_examples(tracker, [i for t in trackers.values() if t is not tracker for i in t.issues], rng)
    ]
    names = [name for name in examples[0].features if name != "constant"]
    bm25 = np.array([name == "bm25_lead" for name in names], np.float64)
    ranker = LogisticRegression(max_iter=1000).fit(*best_candidates(examples, names, bm25, CANDIDATES_FITTED))
    weights, constant = ranker.coef_[0], ranker.intercept_[0]
    if written := list(written_examples(trackers)):
        features, is_answer = best_candidates(written, names, weights, CANDIDATES_CALIBRATED)
        platt = LogisticRegression().fit((features @ weights)[:, None], is_answer)
        weights, constant = weights * platt.coef_[0, 0], platt.intercept_[0]
    return {name: round(float(w), 3) for name, w in zip(["constant", *names], [constant, *weights], strict=True)}


def best_candidates(
    examples: Sequence[Example], names: Sequence[str], weights: NDArray[np.float64], count: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The features and the truth of each example's `count` best candidates, stacked."""
    features, truths = [], []
    for each in examples:
        matrix = np.column_stack([each.features[name] for name in names])
        kept = np.argsort(-(matrix @ weights))[:count]
        features.append(matrix[kept])
        truths.append(each.is_answer[kept])
    return np.vstack(features), np.concatenate(truths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--output", type=Path, default=Path(search.__file__).with_name("weights.json"))
    arguments = parser.parse_args()
    trackers = {
        Path(name).name.partition(".")[0]: indexed(in_filing_order(map(as_issue, read_issues(name))))
        for name in arguments.files
    }
    arguments.output.write_text(json.dumps(fit(trackers), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
