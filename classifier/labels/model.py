"""A trained label model: suggesting with it, reporting on it, and storing it."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.issues import Issue
from classifier.labels.features import Vocabulary, features_of
from classifier.labels.linear_model import LinearModel
from classifier.labels.obviousness import Obviousness
from classifier.labels.policy import family_of, why_excluded
from classifier.labels.probability import Calibration, cues_of, vote
from classifier.labels.suggestion import LabelSuggestion, Neighbour
from classifier.labels.thresholds import HeldOut, LabelReport, is_sure, report_labels
from classifier.settings import LabelPolicy
from classifier.text.terms import Terms

LABELS_FORMAT = 6
MOST_SUGGESTIONS = 5
POLICIES_REMEMBERED = 16
MOST_SEEN_ON = 3


@dataclass(frozen=True, slots=True, eq=False)
class _Rules:
    """What follows from one policy."""

    reports: tuple[LabelReport, ...]
    # Of the labels that the policy allows. None for one that is never precise enough.
    thresholds: Mapping[str, float | None]
    # The pairs of learned labels that are in one family, or exclude each other in the history.
    conflicts: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class LabelModel:
    # Every label in the history with its number of issues, commonest first.
    examples: Mapping[str, int]
    # The workflow labels that the history reveals, whatever their names.
    workflow: frozenset[str]
    # The labels that the arrays have a column for.
    learned: tuple[str, ...]
    rivals: NDArray[np.bool_]
    exclusive: NDArray[np.bool_]
    linear_model: LinearModel
    calibration: Calibration
    held_out: HeldOut
    obviousness: Obviousness

    def suggest(
        self,
        issue: Issue,
        neighbours: Sequence[Neighbour],
        policy: LabelPolicy,
        existing_labels: Collection[str] | None,
    ) -> tuple[LabelSuggestion, ...]:
        """The likeliest labels that the issue lacks and that fit those it has, best first, weak ones included."""
        rules, features = self._rules(policy), features_of(issue)
        confidence = self._confidence(features, neighbours)
        ranked = ((int(column), self.learned[column]) for column in np.argsort(-confidence, kind="stable"))
        possible = (
            (column, name)
            for column, name in ranked
            if name in rules.thresholds
            and (existing_labels is None or name in existing_labels)
            and not any(self._rules_out(present, name, policy) for present in issue.labels)
        )
        suggestions: list[LabelSuggestion] = []
        for column, name in islice(possible, MOST_SUGGESTIONS):
            chance = float(confidence[column])
            is_beaten = any(rules.conflicts[column, self._columns[likelier.name]] for likelier in suggestions)
            is_shown = is_sure(chance, rules.thresholds[name]) and not is_beaten
            is_implied = self.obviousness.is_implied(issue, features, column, name)
            deserves_comment = not is_implied and self.obviousness.deserves_comment(issue, column, chance)
            suggestions.append(
                LabelSuggestion(name, chance, is_shown, _seen_on(name, neighbours), deserves_comment, is_implied)
            )
        return tuple(suggestions)

    def report(self, policy: LabelPolicy) -> tuple[LabelReport, ...]:
        """Every label's threshold and held-out results, commonest first. Any policy can be tried without retraining."""
        return self._rules(policy).reports

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = json.dumps({"examples": self.examples, "workflow": sorted(self.workflow), "learned": self.learned})
        return {
            "names": np.frombuffer(names.encode(), np.uint8),
            "rivals": self.rivals,
            "exclusive": self.exclusive,
            **scoring_arrays(self.linear_model, self.calibration, self.held_out),
            "giveaways": self.obviousness.giveaways,
            "giveaway_labels": self.obviousness.giveaway_labels,
            "is_expected": self.obviousness.is_expected,
            "maintainers": self.obviousness.maintainers,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "LabelModel":
        names = json.loads(arrays["names"].tobytes())
        return cls(
            names["examples"],
            frozenset(names["workflow"]),
            tuple(names["learned"]),
            arrays["rivals"],
            arrays["exclusive"],
            *scoring_from(arrays),
            Obviousness(arrays["giveaways"], arrays["giveaway_labels"], arrays["is_expected"], arrays["maintainers"]),
        )

    @cached_property
    def _rules(self) -> Callable[[LabelPolicy], _Rules]:
        derive = partial(_derive_rules, self.examples, self.workflow, self.learned, self.exclusive, self.held_out)
        return lru_cache(POLICIES_REMEMBERED)(derive)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.learned)}

    def _confidence(self, features: Terms, neighbours: Sequence[Neighbour]) -> NDArray[np.float32]:
        scores, votes = self.linear_model.scores(features), vote(neighbours, self._columns)
        return self.calibration.confidence(cues_of(scores[None], votes[None], self.rivals)).ravel()

    def _rules_out(self, present: str, name: str, policy: LabelPolicy) -> bool:
        """Whether an issue that has the label `present` has no use for the label `name`."""
        family = family_of(name, policy)
        if present == name or (family and family == family_of(present, policy)):
            return True
        return present in self._columns and bool(self.exclusive[self._columns[present], self._columns[name]])


def scoring_arrays(linear_model: LinearModel, calibration: Calibration, held_out: HeldOut) -> dict[str, NDArray[Any]]:
    return {
        "features": linear_model.vocabulary.features,
        "idf": linear_model.vocabulary.idf,
        "weights": linear_model.weights,
        "steps": linear_model.steps,
        "intercepts": linear_model.intercepts,
        "cue_weights": calibration.weights,
        "offsets": calibration.offsets,
        "slopes": calibration.slopes,
        "held_out_numbers": held_out.numbers,
        "held_out_confidence": held_out.confidence,
        "held_out_truth": held_out.truth,
    }


def scoring_from(arrays: Mapping[str, NDArray[Any]]) -> tuple[LinearModel, Calibration, HeldOut]:
    vocabulary = Vocabulary(arrays["features"], arrays["idf"])
    return (
        LinearModel(vocabulary, arrays["weights"], arrays["steps"], arrays["intercepts"]),
        Calibration(arrays["cue_weights"], arrays["offsets"], arrays["slopes"]),
        HeldOut(arrays["held_out_numbers"], arrays["held_out_confidence"], arrays["held_out_truth"]),
    )


def _derive_rules(
    examples: Mapping[str, int],
    workflow: Collection[str],
    learned: Sequence[str],
    exclusive: NDArray[np.bool_],
    held_out: HeldOut,
    policy: LabelPolicy,
) -> _Rules:
    excluded = {name: why for name in examples if (why := why_excluded(name, policy, workflow))}
    families = np.array([family_of(name, policy) or "" for name in learned], np.str_)
    conflicts = exclusive | ((families == families[:, None]) & (families != ""))
    conflicts &= np.array([name not in excluded for name in learned], np.bool_)
    reports = report_labels(examples, learned, held_out, excluded, conflicts, policy.precision)
    thresholds = {report.name: report.threshold for report in reports if report.name not in excluded}
    return _Rules(reports, thresholds, conflicts)


def _seen_on(name: str, neighbours: Sequence[Neighbour]) -> tuple[int, ...]:
    carriers = sorted((other for other in neighbours if name in other.labels), key=lambda other: -other.similarity)
    return tuple(other.number for other in carriers[:MOST_SEEN_ON])
