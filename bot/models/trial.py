"""The promotion trial: replays the same recent issues under the live model's recipe and the candidate's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

from bot.comment import Composer
from bot.config import RepoConfig
from bot.decision.replay import Past, replay
from classifier.evaluation import judged_labels
from classifier.issues import Issue
from classifier.matching.problems import Problems
from classifier.settings import Progress, no_progress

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
    """What a model is made from: the issues with their labels and links, and the settings."""

    past: Past
    config: RepoConfig


@dataclass(frozen=True, slots=True)
class Score:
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
    labels: Score
    duplicates: Score


def try_recipes(live: Recipe, candidate: Recipe, progress: Progress = no_progress) -> Trial:
    """Score both on the newest issues. Each is judged by its own labels, so a renaming counts against neither."""
    issues = candidate.past.issues
    held_out = issues[len(issues) - min(int(len(issues) * HELD_OUT_SHARE), MOST_HELD_OUT) :]
    live_labels, live_duplicates = _outcomes(live, held_out, "Trying the live recipe", progress)
    new_labels, new_duplicates = _outcomes(candidate, held_out, "Trying the candidate", progress)
    # An issue that has lost all its labels since counts against the candidate, or a wiped tracker would pass.
    for issue in live.past.issues:
        if issue.number in live_labels and judged_labels(issue, candidate.config.label_policy):
            new_labels.setdefault(issue.number, False)
    return Trial(_compare(live_labels, new_labels), _compare(live_duplicates, new_duplicates))


def _outcomes(
    recipe: Recipe, held_out: Sequence[Issue], stage: str, progress: Progress
) -> tuple[dict[int, bool], dict[int, bool]]:
    """Tell, by issue number, whether the first label was right and whether the original was among the first matches."""
    labels: dict[int, bool] = {}
    duplicates: dict[int, bool] = {}
    if not held_out:
        return labels, duplicates
    known, unseen = {issue.number: issue for issue in recipe.past.issues}, {issue.number for issue in held_out}
    issues = [issue for issue in recipe.past.issues if issue.number not in unseen][-MOST_TRAINED_ON:]
    issues += [known.get(issue.number, issue) for issue in held_out]
    final = {issue.number: issue for issue in issues}
    problems = Problems((issue.number, issue.duplicate_of) for issue in issues if issue.duplicate_of)
    # A recipe holds no pull requests, releases or embeddings, so they would only cost time.
    past, composer = (
        replace(recipe.past, issues=issues, changes=(), releases=()),
        Composer(recipe.past.repo, recipe.config),
    )
    filed = {issue.number: place for place, issue in enumerate(issues)}
    for issue, decision in replay(past, held_out[0].number, composer, None, lambda _, *done: progress(stage, *done)):
        if true_labels := judged_labels(final[issue.number], recipe.config.label_policy):
            labels[issue.number] = any(label.name in true_labels for label in decision.answer.labels[:1])
        if earlier := {n for n in problems.reports(issue.number) if filed.get(n, len(filed)) < filed[issue.number]}:
            duplicates[issue.number] = any(
                it.issue.number in earlier for it in decision.answer.matches[:MATCHES_COUNTED]
            )
    return labels, duplicates


def _compare(live: dict[int, bool], candidate: dict[int, bool]) -> Score:
    pairs = [(live[number], candidate[number]) for number in live.keys() & candidate.keys()]
    return Score(len(pairs), sum(a for a, _ in pairs), sum(b for _, b in pairs), sum(a != b for a, b in pairs))
