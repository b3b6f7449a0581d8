"""How well the earlier issue that people pointed a reporter to is found, beside a baseline: plain TF-IDF cosines.

    python -m benchmarks.duplicates astral-sh/ruff=ruff.jsonl.gz --from 14000 --weights others/ruff.npz

The tracker is named as for scripts/fit_scorer.py, whose --leave-each-out writes weights that never saw it. It is
replayed as `dejabug replay` does it, with the default settings. People link only a part of what is right, so the shares
of confirmed matches are floors.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from bot.config import RepoConfig
from bot.evaluation.report import share
from bot.models.cores import core_count, on_cores
from bot.models.encoder import encoder_for
from classifier.answer import answer
from classifier.batches import Batches
from classifier.issues import Issue
from classifier.matching.hindsight import Hindsight
from classifier.matching.scorer import Scorer, shipped_scorer
from classifier.model import DEFAULTS, indexed
from classifier.replay import Past, as_each_was_filed
from classifier.settings import Settings
from classifier.text.references import Project
from scripts.fit_scorer import Tracker, read_tracker

MOST_MATCHES, MOST_NAMED = 10, 3
DUPLICATE_COSINE, RELATED_COSINE = 0.6, 0.4


class Found(NamedTuple):
    """One issue's matches, best first, and those of them that a comment would name."""

    number: int
    matches: list[int]
    named: list[int]
    says_duplicate: bool


def dejabug(tracker: Tracker, first: int) -> Iterator[Found]:
    # Labels play no part here, and learning them takes time.
    past = Past(tracker.repo, [replace(issue, labels=()) for issue in tracker.issues], tracker.changes)
    settings = Settings(encoder=encoder_for(RepoConfig(), core_count(None)))
    for issue, then in as_each_was_filed(past, first, settings, cores=on_cores(None)):
        said = answer(issue, [then], settings)
        matches, named = ([it.issue.number for it in each] for each in (said.matches, said.named_matches))
        yield Found(issue.number, matches, named, said.duplicate is not None)


def baseline(issues: Sequence[Issue], first: int) -> Iterator[Found]:
    numbers, texts = [it.number for it in issues], [f"{it.title}\n{it.body}" for it in issues]
    start = numbers.index(first)
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit(texts[:start]).transform(texts)
    for row in range(start, len(issues)):
        cosines = (vectors @ vectors[row].toarray().ravel())[:row]
        nearest = np.argsort(-cosines, kind="stable")[:MOST_MATCHES]
        named = [numbers[it] for it in nearest[:MOST_NAMED] if cosines[it] > RELATED_COSINE]
        yield Found(numbers[row], [numbers[it] for it in nearest], named, cosines.max() > DUPLICATE_COSINE)


def figures_of(answers: Iterable[Found], hindsight: Hindsight, places: dict[int, int]) -> dict[str, list[bool]]:
    """Each figure's cases, as hits and misses. `places` has each issue's place in filing order."""
    pointed, tied = [], []
    for found in answers:
        ties, own = hindsight.ties_of(found.number), places[found.number]
        tied.append((found, {key for kind, key in ties.tied if kind == "issue"}))
        if earlier := {key for kind, key in ties.pointed if kind == "issue" and places.get(key, own) < own}:
            pointed.append((found, earlier))
    return {
        "The issue that people pointed to comes first": [bool(right & {*it.matches[:1]}) for it, right in pointed],
        "… among the first three": [bool(right & {*it.matches[:3]}) for it, right in pointed],
        "… among the first ten": [bool(right & {*it.matches}) for it, right in pointed],
        "… and is named": [bool(right & {*it.named}) for it, right in pointed],
        "Issues on which a match is named": [bool(it.named) for it, _ in tied],
        "… and people confirmed it": [bool(right & {*it.named}) for it, right in tied if it.named],
        '… where it says "duplicate"': [it.named[0] in right for it, right in tied if it.says_duplicate],
    }


def main(command_line: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracker", metavar="OWNER/NAME=FILE")
    parser.add_argument("--from", dest="first", type=int, required=True, metavar="NUMBER")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="use these in place of the shipped ones")
    arguments = parser.parse_args(command_line)
    tracker, scorer = read_tracker(arguments.tracker), shipped_scorer()
    places = {issue.number: place for place, issue in enumerate(tracker.issues)}
    if not places.get(arguments.first):
        parser.error("--from must name one of the issues, and not the first")
    if arguments.weights:
        with arguments.weights.open("rb") as file:
            scorer = Scorer.read(file)
    today = indexed(Project(tracker.repo), tracker.issues, tracker.changes, DEFAULTS, Batches(map=on_cores(None)))
    hindsight = Hindsight(today.issues, today.changes)
    with (
        patch("classifier.model.shipped_scorer", lambda: scorer),
        patch("classifier.answer.leads.shipped_scorer", lambda: scorer),
    ):
        ours = figures_of(dejabug(tracker, arguments.first), hindsight, places)
    theirs = figures_of(baseline(tracker.issues, arguments.first), hindsight, places)
    print(f"| `{tracker.name}` | dejabug | Baseline |\n|---|---|---|")
    for name in ours:
        print("|", name, *(f"| {share(sum(hits), len(hits))}" for hits in (ours[name], theirs[name])), "|")


if __name__ == "__main__":
    main()
