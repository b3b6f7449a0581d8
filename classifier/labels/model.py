"""A trained label model: suggesting with it, reporting on it, and storing it."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.answers import LabelSuggestion, Neighbour
from classifier.issues import Issue
from classifier.labels.cues import Calibration, cues_of, vote
from classifier.labels.features import Vocabulary, features_of
from classifier.labels.names import family_of, why_excluded
from classifier.labels.scorer import Scorer
from classifier.labels.thresholds import HeldOut, LabelReport, judge_labels
from classifier.settings import LabelPolicy

LABELS_FORMAT = 3
MOST_SUGGESTIONS = 5
POLICIES_REMEMBERED = 16
MOST_SEEN_ON = 3


@dataclass(frozen=True, slots=True)
class _Rule:
    """How a policy treats a label that it allows."""

    threshold: float | None
    family: str | None


@dataclass(frozen=True, eq=False)
class LabelModel:
    # Every label in the history with its number of issues, commonest first.
    examples: Mapping[str, int]
    # The labels that the arrays have a column for.
    learned: tuple[str, ...]
    rivals: NDArray[np.bool_]
    scorer: Scorer
    calibration: Calibration
    held_out: HeldOut
    _rules_by_policy: dict[LabelPolicy, dict[str, _Rule]] = field(default_factory=dict, init=False, repr=False)

    def suggest(
        self,
        issue: Issue,
        neighbours: Sequence[Neighbour],
        policy: LabelPolicy,
        existing_labels: Collection[str] | None,
    ) -> tuple[LabelSuggestion, ...]:
        """The likeliest labels that the issue lacks, best first, including those too weak to show."""
        rules, confidence = self._rules(policy), self._confidence(issue, neighbours)
        settled = {family_of(name, policy) for name in issue.labels} - {None}
        contested: set[str] = set()
        suggestions: list[LabelSuggestion] = []
        for column in np.argsort(-confidence, kind="stable"):
            name = self.learned[column]
            exists = existing_labels is None or name in existing_labels
            rule = rules.get(name)
            if rule is None or not exists or name in issue.labels or rule.family in settled:
                continue
            # Compared at the precision at which the held-out results are kept.
            is_sure = rule.threshold is not None and float(np.float16(confidence[column])) >= rule.threshold
            shown = is_sure and rule.family not in contested
            suggestions.append(LabelSuggestion(name, float(confidence[column]), shown, _seen_on(name, neighbours)))
            if rule.family:
                contested.add(rule.family)
            if len(suggestions) == MOST_SUGGESTIONS:
                break
        return tuple(suggestions)

    def report(self, policy: LabelPolicy) -> tuple[LabelReport, ...]:
        """Every label's threshold and held-out results, commonest first. Any policy can be tried without retraining."""
        return self._judge(policy)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = json.dumps({"examples": self.examples, "learned": self.learned})
        return {
            "names": np.frombuffer(names.encode(), np.uint8),
            "rivals": self.rivals,
            "features": self.scorer.vocabulary.features,
            "rarity": self.scorer.vocabulary.rarity,
            "weights": self.scorer.weights,
            "steps": self.scorer.steps,
            "intercepts": self.scorer.intercepts,
            "cue_weights": self.calibration.weights,
            "offsets": self.calibration.offsets,
            "slopes": self.calibration.slopes,
            "held_out_numbers": self.held_out.numbers,
            "held_out_confidence": self.held_out.confidence,
            "held_out_truth": self.held_out.truth,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "LabelModel":
        names = json.loads(arrays["names"].tobytes())
        vocabulary = Vocabulary(arrays["features"], arrays["rarity"])
        return cls(
            names["examples"],
            tuple(names["learned"]),
            arrays["rivals"],
            Scorer(vocabulary, arrays["weights"], arrays["steps"], arrays["intercepts"]),
            Calibration(arrays["cue_weights"], arrays["offsets"], arrays["slopes"]),
            HeldOut(arrays["held_out_numbers"], arrays["held_out_confidence"], arrays["held_out_truth"]),
        )

    @cached_property
    def _judge(self) -> Callable[[LabelPolicy], tuple[LabelReport, ...]]:
        return lru_cache(POLICIES_REMEMBERED)(partial(judge_labels, self.examples, self.learned, self.held_out))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.learned)}

    def _confidence(self, issue: Issue, neighbours: Sequence[Neighbour]) -> NDArray[np.float32]:
        scores, votes = self.scorer.scores(features_of(issue)), vote(neighbours, self._columns)
        return self.calibration.confidence(cues_of(scores[None], votes[None], self.rivals)).ravel()

    def _rules(self, policy: LabelPolicy) -> dict[str, _Rule]:
        if policy not in self._rules_by_policy:
            self._rules_by_policy[policy] = {
                report.name: _Rule(report.threshold, family_of(report.name, policy))
                for report in self.report(policy)
                if not why_excluded(report.name, policy)
            }
        return self._rules_by_policy[policy]


def _seen_on(name: str, neighbours: Sequence[Neighbour]) -> tuple[int, ...]:
    carriers = sorted((other for other in neighbours if name in other.labels), key=lambda other: -other.similarity)
    return tuple(other.number for other in carriers[:MOST_SEEN_ON])
