"""A model's held-out label results, summed over its labels, at each precision target that the dashboard offers."""

from collections.abc import Collection, Sequence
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
    def summed(cls, reports: Sequence[LabelReport], target: float) -> Self:
        counts = {key: sum(getattr(report, key) for report in reports) for key in ("held_out", "shown", "right")}
        return cls(target, len(reports), sum(report.threshold is not None for report in reports), **counts)

    @property
    def precision(self) -> float | None:
        return self.right / self.shown if self.shown else None

    @property
    def coverage(self) -> float | None:
        return self.right / self.held_out if self.held_out else None


def current_reports(model: LabelModel, policy: LabelPolicy, existing: Collection[str] | None) -> list[LabelReport]:
    """Returns a report for each label that the forge has now, or for each in the model where that is not known."""
    reports = [report for report in model.report(policy) if existing is None or report.name in existing]
    new = sorted({*(existing or ())} - {report.name for report in reports})
    return reports + [LabelReport(name, 0, None, "no issue had it when the model was trained") for name in new]


def as_figures(model: LabelModel, policy: LabelPolicy, existing: Collection[str] | None) -> dict[str, Any]:
    """Returns what is stored beside a model, so that its totals can be shown without loading it."""
    policies = (replace(policy, precision=target) for target in sorted({*TARGETS, policy.precision}))
    totals = (LabelTotals.summed(current_reports(model, each, existing), each.precision) for each in policies)
    return {"by_target": list(map(asdict, totals))}


def nearest(figures: dict[str, Any], target: float) -> LabelTotals:
    """Returns the stored totals whose target is nearest."""
    return min((LabelTotals(**totals) for totals in figures["by_target"]), key=lambda it: abs(it.target - target))
