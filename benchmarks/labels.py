"""Label accuracy on a tracker, beside a baseline: a vote of the nearest neighbours by plain TF-IDF.

    python -m benchmarks.labels ISSUES.jsonl.gz [--keep PATTERN]

Both learn from the older 70% of the file, or from the issues whose `split` is "train". They label the others from
their text, and are scored on those with a label that training saw ten times. Each `repo` is a tracker of its own.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.neighbors import NearestNeighbors

from bot.issues.conversion import as_issue
from bot.issues.files import issues_in
from bot.issues.lines import read_lines
from classifier.answer import answer
from classifier.fixes.releases import Releases
from classifier.issues import Issue, as_filed
from classifier.labels import LabelSuggestion
from classifier.model import train
from classifier.text.references import Project
from classifier.tracker import Tracker

TRAINING_SHARE = 0.7
FEWEST_EXAMPLES = 10
BASELINE_NEIGHBOURS = 15
TARGET_PRECISION = 0.9

Suggestions = Sequence[LabelSuggestion]
Labeller = Callable[[Sequence[Issue], Sequence[Issue]], Iterator[Suggestions]]


@dataclass(frozen=True)
class Split:
    training: list[Issue]
    test: list[Issue]


def read_splits(path: str, keep: str) -> Iterator[Split]:
    lines = [line for line in read_lines(path) if line.strip()]
    by_repo: defaultdict[str | None, list[tuple[Issue, str | None]]] = defaultdict(list)
    for line in lines:
        fields, issue = json.loads(line), as_issue(issues_in(iter([line]), path)[0])
        issue = replace(issue, labels=tuple(name for name in issue.labels if re.match(keep, name)))
        by_repo[fields.get("repo")].append((issue, fields.get("split")))
    for rows in by_repo.values():
        training: list[Issue] = []
        others: list[Issue] = []
        for place, (issue, split) in enumerate(rows):
            is_training = split == "train" if split else place < TRAINING_SHARE * len(rows)
            (training if is_training else others).append(issue)
        counts = Counter(name for issue in training for name in issue.labels)
        yield Split(training, [i for i in others if any(counts[name] >= FEWEST_EXAMPLES for name in i.labels)])


def dejabug(training: Sequence[Issue], new: Sequence[Issue]) -> Iterator[Suggestions]:
    known = {issue.number: issue for issue in training}

    def fetch(numbers: Collection[int]) -> dict[int, Issue]:
        return {number: known[number] for number in numbers if number in known}

    tracker = Tracker("", train(Project(), training), fetch, fetch, lambda _: {}, Releases((), ""))
    return (answer(issue, [tracker]).labels for issue in new)


def baseline(training: Sequence[Issue], new: Sequence[Issue]) -> Iterator[Suggestions]:
    """Suggest each label that holds most of the labelled neighbours' similarity."""
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    index = NearestNeighbors(n_neighbors=BASELINE_NEIGHBOURS, metric="cosine")
    index.fit(vectorizer.fit_transform(f"{issue.title}\n{issue.body}" for issue in training))
    nearest = index.kneighbors(vectorizer.transform(f"{issue.title}\n{issue.body}" for issue in new))
    for distances, rows in zip(*nearest, strict=True):
        voters = [(training[row].labels, 1 - d) for row, d in zip(rows, distances, strict=True) if training[row].labels]
        total = sum(weight for _, weight in voters) or 1
        shares: defaultdict[str, float] = defaultdict(float)
        for names, weight in voters:
            for name in names:
                shares[name] += weight / total
        yield [
            LabelSuggestion(name, shares[name], shares[name] > 0.5) for name in sorted(shares, key=lambda n: -shares[n])
        ]


def measure(labeller: Labeller, splits: Sequence[Split]) -> dict[str, float]:
    answers: list[tuple[Issue, Suggestions]] = []
    f1_scores = []
    for split in splits:
        suggestions = list(labeller(split.training, [as_filed(issue) for issue in split.test]))
        answers += zip(split.test, suggestions, strict=True)
        if all(len(issue.labels) == 1 for issue in split.test):
            truth = [issue.labels[0] for issue in split.test]
            firsts = [labels[0].name if labels else "" for labels in suggestions]
            f1_scores.append(f1_score(truth, firsts, labels=sorted(set(truth)), average="macro"))

    surest_first = sorted((pair for pair in answers if pair[1]), key=lambda pair: -pair[1][0].confidence)
    right_so_far = np.cumsum([labels[0].name in issue.labels for issue, labels in surest_first])
    answered = np.arange(1, len(surest_first) + 1)
    covered = answered[right_so_far >= TARGET_PRECISION * answered].max(initial=0)
    shown = [label.name in issue.labels for issue, labels in answers for label in labels if label.shown]
    figures = {
        "The first label is right": right_so_far.max(initial=0) / len(answers),
        f"Issues that can be labelled with {TARGET_PRECISION:.0%} right": covered / len(answers),
        "Suggested labels that are right": sum(shown) / max(len(shown), 1),
        "Issues that get a suggestion": sum(any(x.shown for x in labels) for _, labels in answers) / len(answers),
    }
    return figures | ({"Mean F1": float(np.mean(f1_scores))} if len(f1_scores) == len(splits) else {})


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--keep", default="", metavar="PATTERN", help="use only labels that start with this regex")
    arguments = parser.parse_args(argv)
    splits = [split for split in read_splits(arguments.file, arguments.keep) if split.test]
    if not splits:
        parser.error(f"no issue to score has a label that training saw {FEWEST_EXAMPLES} times")
    ours, theirs = measure(dejabug, splits), measure(baseline, splits)
    print(f"Issues scored: {sum(len(split.test) for split in splits)}")
    for name, value in ours.items():
        print(f"{name}: {value:.1%} (baseline {theirs[name]:.1%})")


if __name__ == "__main__":
    main()
