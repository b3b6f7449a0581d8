"""A model's recipe as JSON: its settings, and each issue's labels and link at the time. It holds no issue text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.config import RepoConfig
from bot.decision.replay import Past
from bot.models.trial import Recipe
from classifier.issues import Issue


def describe(issues: Sequence[Issue], config: RepoConfig) -> dict[str, Any]:
    return {
        "settings": config.model_dump(mode="json", include={"labels", "frames", "semantic_model"}),
        "issues": [[issue.number, list(issue.labels), issue.duplicate_of] for issue in issues],
    }


def restore(description: dict[str, Any], past: Past) -> Recipe:
    """Rebuild a recipe: today's text with the labels and links of that time. Deleted issues stay out."""
    then = {number: (tuple(labels), original) for number, labels, original in description["issues"]}
    known = [
        replace(i, labels=then[i.number][0], duplicate_of=then[i.number][1]) for i in past.issues if i.number in then
    ]
    return Recipe(replace(past, issues=known), RepoConfig.model_validate(description["settings"]))
