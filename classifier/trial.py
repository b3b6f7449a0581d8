"""Tries two recipes for a model on the same recent issues, which neither is trained on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from classifier.issues import Issue
from classifier.labels.policy import why_excluded
from classifier.model import train
from classifier.settings import Progress, Settings, no_progress
from classifier.triage import Source, triage

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 300
# The trial trains twice, so it keeps to the newest part of a long history.
MOST_TRAINED_ON = 3000
MATCHES_COUNTED = 3
# "Clearly worse" takes both: this many standard deviations in a sign test, and this share of the cases.
SIGNIFICANCE = 2.0
SMALLEST_DROP = 0.02


@dataclass(frozen=True, slots=True)
class Recipe:
    """What a model is made from: the issues, in filing order, with their labels and links, and the settings."""

    issues: Sequence[Issue]
    settings: Settings


@dataclass(frozen=True, slots=True)
class Comparison:
    cases: int
    live_right: int
    candidate_right: int
    # The cases that exactly one of the two got right.
    disputed: int

    @property
    def is_clearly_worse(self) -> bool:
        drop = self.live_right - self.candidate_right
        return drop > SIGNIFICANCE * sqrt(self.disputed) and drop > SMALLEST_DROP * self.cases


@dataclass(frozen=True, slots=True)
class Trial:
    # Whether the first label is right, and whether a duplicate's original is among the first matches.
    labels: Comparison
    duplicates: Comparison


def try_recipes(live: Recipe, candidate: Recipe, progress: Progress = no_progress) -> Trial:
    """Each is judged by the labels that it knew, so a renamed label counts against neither, and scrambled ones do."""
    count = min(int(len(candidate.issues) * HELD_OUT_SHARE), MOST_HELD_OUT)
    held_out = candidate.issues[len(candidate.issues) - count :]
    live_labels, live_duplicates = _outcomes(live, held_out, "Trying the live recipe", progress)
    new_labels, new_duplicates = _outcomes(candidate, held_out, "Trying the candidate", progress)
    # An issue that has lost all its labels since counts against the candidate, or a wiped tracker would pass.
    for issue in live.issues:
        if issue.number in live_labels and _usable_labels(issue, candidate):
            new_labels.setdefault(issue.number, False)
    return Trial(_compare(live_labels, new_labels), _compare(live_duplicates, new_duplicates))


def _outcomes(
    recipe: Recipe, held_out: Sequence[Issue], stage: str, progress: Progress
) -> tuple[dict[int, bool], dict[int, bool]]:
    unseen = {issue.number for issue in held_out}
    known = {issue.number: issue for issue in recipe.issues}
    past = [issue for issue in recipe.issues if issue.number not in unseen][-MOST_TRAINED_ON:]
    visible = {issue.number: issue for issue in past}

    def fetch(numbers: Collection[int]) -> dict[int, Issue]:
        return {number: visible[number] for number in numbers if number in visible}

    model = train(past, recipe.settings, lambda *_: progress(stage, 0, len(held_out)))
    labels, duplicates = {}, {}
    for done, issue in enumerate((known.get(issue.number, issue) for issue in held_out), 1):
        progress(stage, done, len(held_out))
        true_labels = _usable_labels(issue, recipe)
        original = visible.get(issue.duplicate_of or -1)
        if not true_labels and not original:
            continue
        as_filed = replace(issue, labels=(), comments=(), state="open", closed_at=None, duplicate_of=None)
        found = triage(as_filed, Source("", model, fetch), settings=recipe.settings)
        if true_labels:
            labels[issue.number] = any(label.name in true_labels for label in found.labels[:1])
        if original:
            firsts = {match.issue.number for match in found.duplicates[:MATCHES_COUNTED]}
            duplicates[issue.number] = not firsts.isdisjoint({original.number, original.duplicate_of})
    return labels, duplicates


def _usable_labels(issue: Issue, recipe: Recipe) -> set[str]:
    return {name for name in issue.labels if not why_excluded(name, recipe.settings.labels)}


def _compare(live: dict[int, bool], candidate: dict[int, bool]) -> Comparison:
    pairs = [(live[number], candidate[number]) for number in live.keys() & candidate.keys()]
    return Comparison(len(pairs), sum(a for a, _ in pairs), sum(b for _, b in pairs), sum(a != b for a, b in pairs))
