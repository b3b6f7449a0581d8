"""A model's recipe as JSON: its settings, and each issue's labels and link at the time. It holds no issue text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.config import RepoConfig
from bot.decision.replay import Past
from bot.models.trial import MOST_TRAINED_ON, SMALLEST_DROP, Recipe
from classifier.issues import Issue

# A trial takes longer than the training. Less than this cannot make a model clearly worse, by the trial's own bar.
MOST_REWRITTEN = SMALLEST_DROP
# New issues carry people's own labels, so only a flood of them is tried first, such as another project's import.
MOST_ADDED = 0.25


def describe(issues: Sequence[Issue], config: RepoConfig) -> dict[str, Any]:
    return {
        "settings": _settings(config),
        "issues": [[issue.number, list(issue.labels), issue.duplicate_of] for issue in issues],
    }


def restore(description: dict[str, Any], past: Past) -> Recipe:
    """Rebuild a recipe: today's text with the labels and links of that time. Deleted issues stay out."""
    then = {number: (tuple(labels), original) for number, labels, original in description["issues"]}
    known = [
        replace(i, labels=then[i.number][0], duplicate_of=then[i.number][1]) for i in past.issues if i.number in then
    ]
    return Recipe(replace(past, issues=known), RepoConfig.model_validate(description["settings"]))


def has_settings(description: dict[str, Any], config: RepoConfig) -> bool:
    return bool(description.get("settings") == _settings(config))


def differ_much(live: dict[str, Any], candidate: dict[str, Any]) -> bool:
    """Whether the settings differ, or much was added, or many recent issues have other labels or links."""
    now = {number: (set(labels), original) for number, labels, original in candidate["issues"]}
    recent = [entry for entry in live["issues"][-MOST_TRAINED_ON:] if entry[0] in now]
    rewritten = sum(now[number] != (set(labels), original) for number, labels, original in recent)
    is_flooded = len(now) > (1 + MOST_ADDED) * len(live["issues"])
    return (
        any(live["settings"][name] != value for name, value in candidate["settings"].items())
        or is_flooded
        or rewritten > MOST_REWRITTEN * len(recent)
    )


def _settings(config: RepoConfig) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"labels", "frames"})
