"""Fit the shipped weights of the duplicate ranker and the judge.

    python scripts/fit_duplicates.py datasets.jsonl.gz:450 golang.jsonl.gz:8500 rust.jsonl.gz:11069
    python scripts/fit_duplicates.py datasets.jsonl.gz:450 golang.jsonl.gz:1000 --encoder Xenova/all-MiniLM-L6-v2

Each argument is a JSON Lines issue file in filing order, and how many of its first issues to use. Leave out those
that you will measure on. Beside `duplicate_of`, an issue may carry `group` (the problem that it reports), `unsure`
(leave it out) and `reviewed` (its duplicates were searched for exhaustively).

Most duplicates are never marked, so the marks alone would make the judge far too timid. fit_duplicates_labels.json
holds model-labelled pairs of issue numbers, by file name: the likeliest matches of the unmarked issues that are
sampled here, and whether each is the same problem or so close that a maintainer would link it.
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from bot.issues.lines import read_lines
from bot.models.encoder import load_encoder
from classifier import duplicates
from classifier.batches import Batches
from classifier.duplicates.index import Index
from classifier.duplicates.judging import MOST_VERDICTS, judge_features
from classifier.duplicates.learning import (
    ADAPTING_PENALTY,
    connected_components,
    example_of,
    learn_templates,
    repeat_rows,
)
from classifier.duplicates.ranking import AGE_FEATURES, Example, fit_ranker, rank
from classifier.duplicates.storage import Rows
from classifier.duplicates.weights import SEMANTIC_WEIGHTS_FILE, WEIGHTS_FILE, Linear, Weights, shipped_weights
from classifier.issues import Issue
from classifier.settings import Settings

LABELS_FILE = Path(__file__).with_name("fit_duplicates_labels.json")

RANKER_FEATURES = (
    *(
        f"{view}.{measure}"
        for view in (
            *("words", "phrases", "story", "title_letters", "title_in_text", "text_in_title"),
            *("errors", "message_in_text", "frames", "comment_words"),
        )
        for measure in ("cosine", "relative")
    ),
    *("words.of_query", "words.shared", "phrases.shared", "subject.rarest_shared", "same_fingerprint"),
    *("title_in_text.of_query", "title_in_text.shared", "text_in_title.of_other"),
    *("title.only_ours", "title.only_theirs", "subject.only_ours", "subject.only_theirs"),
    *("reports", "same_author", "mentioned", *AGE_FEATURES),
)
EMBEDDING_FEATURES = ("embedding.cosine", "embedding.relative")
JUDGE_FEATURES = (
    *("share", "strength", "words.sqrt_cosine", "phrases.shared", "errors.cosine", "frames.cosine"),
    *("titles_agree", "topics_agree", "title_in_text.rarest_shared", "title.differ", "frames.differ"),
    *("generic_error", "own_other_issue", "age", "root_open"),
)
RANKER_PENALTY = 100.0
JUDGE_INVERSE_PENALTY = 0.01
# Keeps a feature that hardly varies in these files from getting a huge weight.
LEAST_SPREAD = 0.02
# In a longer history, one in so many of the issues that repeat nothing is asked.
ASKED_WHOLE_UP_TO = 2000
SAMPLING_STRIDE = 5
# More issues than this with one title are placeholders or spam, which nobody marks as duplicates.
MOST_NAMESAKES = 10
# The examples of a history of this length weigh 1. Those of a shorter one weigh more, so that it is not drowned.
REFERENCE_LENGTH = 10_000


@dataclass(frozen=True)
class Tracker:
    """An issue file. Weights are fitted on its first `fitted` issues."""

    name: str
    issues: list[Issue]
    fitted: int
    # Pairs of rows that report one problem.
    links: list[tuple[int, int]]
    reviewed: set[int]
    unsure: set[int]

    def problems(self, count: int) -> Rows:
        """The problem of each of the first `count` issues, by the links among them."""
        return connected_components(count, (link for link in self.links if max(link) < count))

    @property
    def stride(self) -> int:
        return 1 if len(self.issues) <= ASKED_WHOLE_UP_TO else SAMPLING_STRIDE


@dataclass(frozen=True)
class Sample:
    """One tracker's examples. The judge's also count the model-labelled pairs as right."""

    for_ranker: list[Example]
    for_judge: list[Example]


def read_tracker(argument: str) -> Tracker:
    """Read FILE:COUNT."""
    path, _, count = argument.rpartition(":")
    records = [json.loads(line) for line in read_lines(path) if line.strip()]
    issues = [as_issue(record) for record in read_issues(path)]
    reviewed, unsure = ({row for row, r in enumerate(records) if r.get(key)} for key in ("reviewed", "unsure"))
    name = Path(path).name.partition(".")[0]
    return Tracker(name, issues, min(int(count), len(issues)), list(_links(records)), reviewed, unsure)


def _links(records: Sequence[Mapping[str, Any]]) -> Iterator[tuple[int, int]]:
    rows = {record["number"]: row for row, record in enumerate(records)}
    first_of_group: dict[int, int] = {}
    for row, record in enumerate(records):
        if record.get("duplicate_of") in rows:
            yield row, rows[record["duplicate_of"]]
        if record.get("group"):
            yield row, first_of_group.setdefault(record["group"], row)


def examples_of(tracker: Tracker, settings: Settings) -> list[Example]:
    """Compare each repeat, and a sample of the other issues, with the tracker as it stood at its filing."""
    issues, problems = tracker.issues[: tracker.fitted], tracker.problems(tracker.fitted)
    others = () if settings.encoder else range(0, tracker.fitted, tracker.stride)
    asked = {*repeat_rows(problems).tolist(), *others} - tracker.unsure
    index = Index.empty(settings.encoder)
    learn_templates(index, issues, Batches())
    examples = []
    for row, issue in enumerate(issues):
        if row in asked and (example := example_of(index, issue, problems, settings)):
            examples.append(example)
        index.add(issue, settings)
    return examples


def sample_of(tracker: Tracker, examples: Sequence[Example]) -> Sample:
    """Weigh the examples, and add the model-labelled pairs."""
    labels = json.loads(LABELS_FILE.read_text(encoding="utf-8")).get(tracker.name, {})
    related = dict(labels.get("related", ()))
    numbers = np.array([issue.number for issue in tracker.issues])
    repeats = set(repeat_rows(tracker.problems(tracker.fitted)).tolist())
    titles = Counter(issue.title for issue in tracker.issues[: tracker.fitted])
    examples = [example for example in examples if titles[tracker.issues[example.row].title] <= MOST_NAMESAKES]
    weight = math.sqrt(REFERENCE_LENGTH / tracker.fitted)
    for_judge = [
        replace(
            example,
            right=example.right | (numbers[example.candidates.rows] == related.get(int(numbers[example.row]))),
            weight=weight * (1 if example.row in repeats else tracker.stride),
        )
        for example in examples
    ]
    return Sample([replace(example, weight=weight) for example in examples if example.right.any()], for_judge)


def fit(samples: Sequence[Sample]) -> Weights:
    examples = [example for sample in samples for example in sample.for_ranker]
    spread = _spread(examples, RANKER_FEATURES)
    ranker = fit_ranker(examples, dict.fromkeys(RANKER_FEATURES, 0.0), spread, RANKER_PENALTY)
    return Weights(ranker, spread, fit_judge([example for sample in samples for example in sample.for_judge], ranker))


def fit_semantic(samples: Sequence[Sample]) -> dict[str, Linear]:
    """Adapt the shipped ranker to the embedding's features, which needs far fewer issues than a fit from nothing."""
    examples, shipped = [example for sample in samples for example in sample.for_ranker], shipped_weights()
    spread = {**shipped.spread, **_spread(examples, EMBEDDING_FEATURES)}
    start = {**shipped.ranker, **dict.fromkeys(EMBEDDING_FEATURES, 0.0)}
    return {"ranker": fit_ranker(examples, start, spread, ADAPTING_PENALTY), "spread": spread}


def _spread(examples: Sequence[Example], names: Sequence[str]) -> dict[str, float]:
    return {
        name: float(np.concatenate([example.candidates.features[name] for example in examples]).std()) + LEAST_SPREAD
        for name in names
    }


def fit_judge(examples: Sequence[Example], ranker: Linear) -> dict[str, float]:
    """Fit a logistic regression on each issue's first matches."""
    table, right, weights = [], [], []
    for example in examples:
        ranking, roots = rank(example.candidates, ranker), example.candidates.roots
        features = judge_features(example.candidates, ranking, ranker)
        for place, closest in enumerate(ranking.closest[:MOST_VERDICTS]):
            table.append([features[name][place] for name in JUDGE_FEATURES])
            right.append(example.right[roots == roots[closest]].any())
            # Hardly any match but the first was labelled.
            weights.append(example.weight / (place + 1))
    scaler = StandardScaler().fit(table)
    regression = LogisticRegression(C=JUDGE_INVERSE_PENALTY, solver="newton-cholesky")
    regression.fit(scaler.transform(table), right, sample_weight=weights)
    slopes = regression.coef_[0] / scaler.scale_
    constant = float(regression.intercept_[0] - slopes @ scaler.mean_)
    return dict(zip(JUDGE_FEATURES, slopes.tolist(), strict=True)) | {"constant": constant}


def write(parts: Mapping[str, Linear], path: Path) -> None:
    rounded = {part: {name: round(value, 4) for name, value in values.items()} for part, values in parts.items()}
    path.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", metavar="FILE:COUNT")
    parser.add_argument("--encoder", help="fit the ranker that goes with the semantic view, using this model")
    parser.add_argument("--folder", type=Path, default=Path(duplicates.__file__).parent, help="where to write")
    arguments = parser.parse_args(command_line)
    settings = Settings(encoder=load_encoder(arguments.encoder) if arguments.encoder else None)
    samples = [sample_of(tracker, examples_of(tracker, settings)) for tracker in map(read_tracker, arguments.files)]
    if arguments.encoder:
        write(fit_semantic(samples), arguments.folder / SEMANTIC_WEIGHTS_FILE)
    else:
        write(asdict(fit(samples)), arguments.folder / WEIGHTS_FILE)


if __name__ == "__main__":
    main()
