"""A model's held-out label results, summed over its labels, at each precision target that the dashboard offers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from classifier.labels import LabelModel, LabelReport
from classifier.settings import LabelPolicy

TARGETS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class LabelTotals:
    target: float
    labels: int
    suggestible: int
    held_out: int
    shown: int
    right: int

    @classmethod
    def of(cls, model: LabelModel, policy: LabelPolicy) -> Self:
        return cls.summed(model.report(policy), policy.precision)

    @classmethod
    def summed(cls, reports: Sequence[LabelReport], target: float) -> Self:
        counts = {key: sum(getattr(report, key) for report in reports) for key in ("held_out", "shown", "right")}
        return cls(target, len(reports), sum(report.threshold is not None for report in reports), **counts)

    @property
    def precision(self) -> float | None:
        return self.right / self.shown if self.shown else None

    @property
    def coverage(self) -> float | None:
        return self.right / self.held_out if self.held_out else None


def as_figures(model: LabelModel, policy: LabelPolicy) -> dict[str, Any]:
    """Returns what is stored beside a model, so that its totals can be shown without loading it."""
    policies = (replace(policy, precision=target) for target in sorted({*TARGETS, policy.precision}))
    return {"by_target": [asdict(LabelTotals.of(model, each)) for each in policies]}


def nearest(figures: dict[str, Any], target: float) -> LabelTotals | None:
    """Returns the stored totals whose target is nearest. A model from before they were stored has none."""
    stored = (LabelTotals(**totals) for totals in figures.get("by_target", ()))
    return min(stored, key=lambda totals: abs(totals.target - target), default=None)
