"""Derives each label's threshold from its results on held-out issues."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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

    @property
    def precision(self) -> float | None:
        return self.right / self.shown if self.shown else None

    @property
    def coverage(self) -> float | None:
        return self.right / self.held_out if self.held_out else None


def judge(
    name: str, examples: int, confidence: NDArray[np.float32], truth: NDArray[np.bool_], precision: float
) -> LabelReport:
    for threshold in np.arange(0.5, 1, 0.05):
        shown, right = int((confidence >= threshold).sum()), int(truth[confidence >= threshold].sum())
        if shown >= 5 and right >= precision * shown:
            return LabelReport(name, examples, float(threshold), None, int(truth.sum()), shown, right)
    return LabelReport(name, examples, None, f"does not reach {precision:.0%} precision", int(truth.sum()))
