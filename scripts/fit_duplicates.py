"""Fit the shipped weights of the duplicate ranker and the judge.

    python scripts/fit_duplicates.py rust.jsonl.gz:11069 datasets.jsonl.gz:450 [--encoder MODEL]

Each argument is a gzipped issue file in filing order, and how many of its first issues to use. Leave out those
that you will measure on. At least one file must have been searched for duplicates exhaustively: its issues carry
`reviewed`, and may carry `group` (the problem that they report) and `unsure`. Such files set the level of the
confidence, because elsewhere most duplicates go unmarked.
"""

import argparse
import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from bot.models.encoder import load_encoder
from classifier import duplicates
from classifier.duplicates.index import Index
from classifier.duplicates.judging import MOST_VERDICTS, grounds
from classifier.duplicates.learning import connected, fill, repeats, survey
from classifier.duplicates.ranking import Example, fit_ranker, rank
from classifier.duplicates.weights import Linear, Weights
from classifier.issues import Comment, Issue
from classifier.settings import Settings, no_progress

RANKER_STIFFNESS = 60.0
JUDGE_LOOSENESS = 0.007
# Keeps a feature that hardly varies in these files from getting a huge weight.
LEAST_SPREAD = 0.02
# Of the issues that nobody marked as duplicates, one in this many is asked.
UNMARKED_STRIDE = 5
# A reviewed file is learned from three times, with these weights, as many trackers have no marks, dates or authors.
VARIANTS: list[tuple[float, Callable[[Issue], Issue]]] = [
    (2.0, lambda issue: issue),
    (1.0, lambda issue: replace(issue, duplicate_of=None)),
    (0.5, lambda issue: Issue(issue.number, issue.title, issue.body)),
]
# The judge has no use for these: they say how a candidate compares with the others, or which tracker it is from.
NOT_JUDGED = (".relative", "_size", "comments", "time_quiet", "issues_between")


@dataclass(frozen=True)
class Lesson:
    examples: list[Example]
    reviewed: bool


def issue_of(record: dict[str, Any]) -> Issue:
    def date(text: str | None) -> datetime | None:
        return datetime.fromisoformat(text) if text else None

    return Issue(
        record["number"],
        record["title"],
        record.get("body") or "",
        record.get("author"),
        date(record.get("created_at")),
        state=record.get("state") or "open",
        closed_at=date(record.get("closed_at")),
        duplicate_of=record.get("duplicate_of"),
        comments=tuple(
            Comment(comment["body"], comment.get("author"), created_at=date(comment.get("created_at")))
            for comment in record.get("comments") or ()
        ),
    )


def same_problem(records: Sequence[dict[str, Any]]) -> Iterator[tuple[int, int]]:
    rows = {record["number"]: row for row, record in enumerate(records)}
    founders: dict[int, int] = {}
    for row, record in enumerate(records):
        if record.get("duplicate_of") in rows:
            yield row, rows[record["duplicate_of"]]
        if record.get("group"):
            yield row, founders.setdefault(record["group"], row)


def lesson_from(argument: str, settings: Settings) -> Lesson:
    path, _, count = argument.rpartition(":")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in islice(file, int(count))]
    problems = connected(len(records), same_problem(records))
    reviewed = {row for row, record in enumerate(records) if record.get("reviewed") and not record.get("unsure")}
    asked = reviewed or {*repeats(problems).tolist(), *range(0, len(records), UNMARKED_STRIDE)}
    examples = []
    for weight, vary in VARIANTS if reviewed else [(1.0, VARIANTS[0][1])]:
        issues = [vary(issue_of(record)) for record in records]
        index = Index.empty(settings.encoder)
        survey(index, issues, no_progress)
        examples += [replace(e, weight=weight) for e in fill(index, issues, problems, asked, settings, no_progress)]
    return Lesson(examples, bool(reviewed))


def fit(lessons: Sequence[Lesson]) -> Weights:
    examples = [example for lesson in lessons for example in lesson.examples]
    names = list(examples[0].candidates.features)
    spread = {
        name: float(np.concatenate([e.candidates.features[name] for e in examples]).std()) + LEAST_SPREAD
        for name in names
    }
    ranker = fit_ranker(examples, dict.fromkeys(names, 0.0), spread, RANKER_STIFFNESS)
    return Weights(ranker, spread, fit_judge(lessons, ranker))


def fit_judge(lessons: Sequence[Lesson], ranker: Linear) -> dict[str, float]:
    """Logistic regression on each issue's first matches. Files that were not reviewed get a level of their own."""
    rows, right, weights, unreviewed = [], [], [], []
    for lesson in lessons:
        for example in lesson.examples:
            ranking = rank(example.candidates, ranker)
            features = grounds(example.candidates, ranking, ranker)
            roots = example.candidates.roots
            for place, closest in enumerate(ranking.closest[:MOST_VERDICTS]):
                rows.append({name: values[place] for name, values in features.items() if not name.endswith(NOT_JUDGED)})
                right.append(example.right[roots == roots[closest]].any())
                weights.append(example.weight)
                unreviewed.append(not lesson.reviewed)
    table = np.array([list(row.values()) for row in rows])
    mean, spread = table.mean(axis=0), table.std(axis=0) + LEAST_SPREAD
    regression = LogisticRegression(C=JUDGE_LOOSENESS, max_iter=1000)
    regression.fit(np.column_stack([(table - mean) / spread, unreviewed]), right, sample_weight=weights)
    slopes = regression.coef_[0, :-1] / spread
    return dict(zip(rows[0], slopes.tolist(), strict=True)) | {"constant": regression.intercept_[0] - slopes @ mean}


def write(weights: Weights, *, semantic: bool) -> None:
    rounded = {
        part: {name: round(value, 4) for name, value in values.items()} for part, values in asdict(weights).items()
    }
    path = Path(duplicates.__file__).with_name("weights-semantic.json" if semantic else "weights.json")
    path.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", metavar="FILE:COUNT")
    parser.add_argument("--encoder", help="fit the weights that go with the semantic view, using this model")
    arguments = parser.parse_args()
    settings = Settings(encoder=load_encoder(arguments.encoder) if arguments.encoder else None)
    write(fit([lesson_from(file, settings) for file in arguments.files]), semantic=bool(arguments.encoder))


if __name__ == "__main__":
    main()
