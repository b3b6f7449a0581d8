"""A trained label model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.answers import LabelSuggestion, Neighbour
from classifier.issues import Issue
from classifier.labels.names import family_of, may_suggest
from classifier.labels.thresholds import LabelReport, judge
from classifier.settings import LabelPolicy

LABELS_FORMAT = 1


def vote(names: Sequence[str], neighbours: Sequence[Neighbour]) -> NDArray[np.float32]:
    total = sum(n.similarity for n in neighbours) or 1
    return np.array([sum(n.similarity for n in neighbours if name in n.labels) / total for name in names], np.float32)


@dataclass(frozen=True, eq=False)
class LabelModel:
    names: tuple[str, ...]
    examples: NDArray[np.int64]
    confidence: NDArray[np.float32]
    truth: NDArray[np.bool_]

    def suggest(
        self,
        issue: Issue,
        neighbours: Sequence[Neighbour],
        policy: LabelPolicy,
        existing_labels: Collection[str] | None,
    ) -> tuple[LabelSuggestion, ...]:
        votes = vote(self.names, neighbours)
        settled = {family_of(name, policy) for name in issue.labels} - {None}
        found: list[LabelSuggestion] = []
        for k in np.argsort(-votes, kind="stable"):
            name = self.names[k]
            gone = existing_labels is not None and name not in existing_labels
            if gone or name in issue.labels or not may_suggest(name, policy) or family_of(name, policy) in settled:
                continue
            threshold = self._judge(int(k), policy).threshold
            seen_on = tuple(n.number for n in neighbours if name in n.labels)[:3]
            found.append(LabelSuggestion(name, float(votes[k]), bool(threshold and votes[k] >= threshold), seen_on))
            if len(found) == 5:
                break
        return tuple(found)

    def report(self, policy: LabelPolicy) -> tuple[LabelReport, ...]:
        return tuple(self._judge(k, policy) for k in range(len(self.names)))

    def _judge(self, k: int, policy: LabelPolicy) -> LabelReport:
        return judge(self.names[k], int(self.examples[k]), self.confidence[:, k], self.truth[:, k], policy.precision)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "names": np.array(self.names, str),
            "examples": self.examples,
            "confidence": self.confidence,
            "truth": self.truth,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "LabelModel":
        return cls(tuple(arrays["names"].tolist()), arrays["examples"], arrays["confidence"], arrays["truth"])
