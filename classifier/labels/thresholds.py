"""Derives each label's threshold from its results on held-out issues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# No threshold is under this share of the precision, or sure cases would make room for unlikely ones.
LOWEST_THRESHOLD_SHARE = 0.5
# A label's precision is not judged from fewer suggestions.
FEWEST_TRIALS = 5
# In judging a label's precision, the model's own confidence counts as this many suggestions.
CONFIDENCE_TRIALS = 5


@dataclass(frozen=True, slots=True)
class LabelReport:
    """How one label did on held-out issues. With no `threshold` it is never shown, and `reason` says why."""

    name: str
    examples: int
    threshold: float | None
    reason: str | None = None
    # Held-out issues that carry the label, those on which it would have been shown, and those that are both.
    held_out: int = 0
    shown: int = 0
    right: int = 0
    # Of a label that has not proved to reach the target: the highest at any threshold.
    best_precision: float | None = None

    @property
    def precision(self) -> float | None:
        return self.right / self.shown if self.shown else None

    @property
    def coverage(self) -> float | None:
        return self.right / self.held_out if self.held_out else None


@dataclass(frozen=True, slots=True, eq=False)
class HeldOut:
    """A row for each held-out issue, and a column for each learned label."""

    numbers: NDArray[np.int64]
    confidence: NDArray[np.float16]
    truth: NDArray[np.bool_]


def report_labels(
    examples: Mapping[str, int],
    learned: Sequence[str],
    held_out: HeldOut,
    excluded: Mapping[str, str],
    conflicts: NDArray[np.bool_],
    precision: float,
) -> tuple[LabelReport, ...]:
    """A report for each label in `examples`, in that order.

    `excluded` gives the reason for each label that is never suggested. `conflicts` marks the pairs of learned labels
    of which only the likelier is shown.
    """
    columns = {name: column for column, name in enumerate(learned)}

    def report(name: str) -> LabelReport:
        if name in excluded:
            return LabelReport(name, examples[name], None, excluded[name])
        if name not in columns:
            return LabelReport(name, examples[name], None, "too few recent examples to learn from")
        column = columns[name]
        confidence = held_out.confidence[:, column].astype(np.float32)
        confidence[held_out.confidence[:, conflicts[column]].max(axis=1, initial=0) > confidence] = 0
        return _best_threshold(name, examples[name], confidence, held_out.truth[:, column], precision)

    return tuple(map(report, examples))


def is_sure(confidence: float, threshold: float | None) -> bool:
    """Compares at the precision at which the held-out results are kept."""
    return threshold is not None and float(np.float16(confidence)) >= threshold


def _best_threshold(
    name: str, examples: int, confidence: NDArray[np.float32], truth: NDArray[np.bool_], precision: float
) -> LabelReport:
    """Takes the lowest threshold at which the label was precise enough."""
    carriers = int(truth.sum())
    likely = np.flatnonzero(confidence >= LOWEST_THRESHOLD_SHARE * precision)
    likely = likely[np.argsort(-confidence[likely], kind="stable")]
    thresholds, shown, right = confidence[likely], np.arange(1, len(likely) + 1), np.cumsum(truth[likely])
    # A threshold cannot part issues of equal confidence.
    cuts = np.flatnonzero((np.diff(thresholds, append=-1) < 0) & (shown >= FEWEST_TRIALS))
    if not len(cuts):
        return LabelReport(name, examples, None, "too seldom likely to judge its precision", carriers)
    # Where "bug" is the only label in use, it would seem right on anything.
    if len(truth) - carriers < FEWEST_TRIALS:
        return LabelReport(name, examples, None, "too few labelled issues lack it to show where it is wrong", carriers)

    # Four right out of five may be luck. The confidence, which pools all labels' results, has to bear it out.
    expected = np.cumsum(thresholds) / shown
    smoothed = (right + CONFIDENCE_TRIALS * expected) / (shown + CONFIDENCE_TRIALS)
    reached = np.minimum(right / shown, smoothed)[cuts]
    if reached.max() < precision:
        best_right, best_shown = _best_result(confidence, truth)
        best = best_right / best_shown
        verdict = "short of" if best < precision else "which is too little evidence for"
        reason = f"right on {best_right} of {best_shown} issues at best ({best:.0%}), {verdict} {precision:.0%}"
        return LabelReport(name, examples, None, reason, carriers, best_precision=best)
    cut = cuts[reached >= precision][-1]
    return LabelReport(name, examples, float(thresholds[cut]), None, carriers, int(shown[cut]), int(right[cut]))


def _best_result(confidence: NDArray[np.float32], truth: NDArray[np.bool_]) -> tuple[int, int]:
    """How often the label was right and shown at its most precise threshold, whatever target that would serve."""
    order = np.argsort(-confidence, kind="stable")
    shown, right = np.arange(1, len(order) + 1), np.cumsum(truth[order])
    cuts = np.flatnonzero((np.diff(confidence[order], append=-1) < 0) & (shown >= FEWEST_TRIALS))[::-1]
    best = cuts[np.argmax(right[cuts] / shown[cuts])]
    return int(right[best]), int(shown[best])
