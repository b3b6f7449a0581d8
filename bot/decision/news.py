"""Narrows an answer to what the issue's page does not show already."""

from dataclasses import replace

from bot.answer import Answer
from bot.config import RepoConfig
from bot.decision.history import History
from bot.decision.overruling import with_matches
from bot.decision.silence import Silence
from classifier.answers import LabelSuggestion, Match
from classifier.fixes.versions import is_older
from classifier.issues import Issue
from classifier.labels import is_workflow, kind_of

# In bytes, which treats English and Chinese about alike. "not working" is no evidence for any label.
SHORTEST_TO_LABEL = 40
LONGEST_POINTER = 120


def news_in(issue: Issue, answer: Answer, config: RepoConfig, history: History) -> Answer | Silence:
    """Return what is worth a comment, or the reason why nothing is."""
    said = with_matches(answer, [m if _is_news(m, answer) else replace(m, verdict=None) for m in answer.duplicates])
    labels = [
        x for x in answer.labels if x.shown and config.labels.mode_of(x.name, history.label_switches) == "suggest"
    ]
    is_alone = not (said.says_more_than_labels or said.asks)
    said = replace(said, labels=tuple(_worth_naming(labels, issue, config, is_alone=is_alone)))
    if said.reply:
        said = replace(said, fixes=(), section=None)
    elif _repeats_an_upgrade(said) or _repeats_the_change(said) or (said.section and not said.section.release):
        said = replace(said, fixes=())
    if not is_alone:
        return said
    if labels and not config.labels.comment_alone:
        reason = Silence.LABELS_SETTING
    elif labels and config.labels.comment_alone != "always" and _is_short(issue):
        reason = Silence.TOO_SHORT
    elif said.labels:
        return said
    else:
        reason = (
            Silence.NO_NEWS if labels else Silence.LABELS_APPLIED if answer.shown_labels else Silence.NOTHING_LIKELY
        )
    return Silence.KNOWN_TO_REPORTER if answer.likely_matches else reason


def _is_news(match: Match, answer: Answer) -> bool:
    brought = [(x.repo, x.match) for x in (None if answer.reply else answer.fix, answer.change) if x]
    return not match.known_to_reporter or (match.repo, match.issue.number) in brought


def _worth_naming(
    labels: list[LabelSuggestion], issue: Issue, config: RepoConfig, *, is_alone: bool
) -> list[LabelSuggestion]:
    if config.labels.comment_alone == "always":
        return labels
    kinds_present = {kind_of(name, config.label_policy) for name in issue.labels if not is_workflow(name)}
    fresh = (x for x in labels if not x.is_implied and kind_of(x.name, config.label_policy) not in kinds_present)
    return [label for label in fresh if label.is_news or not is_alone]


def _repeats_an_upgrade(answer: Answer) -> bool:
    """Whether the fix would say "upgrade" to someone who has."""
    landed, standing = answer.fix.fixed_in if answer.fix else (), answer.standing
    if landed and standing and standing.kind == "regression" and standing.reporter_version:
        return True
    named = [each.reference for each in landed if each.kind == "version"]
    return bool(answer.version and named and not any(is_older(answer.version, version) for version in named))


def _repeats_the_change(answer: Answer) -> bool:
    """Whether the quote would only say "fixed in #8" under a line that says so."""
    if not (answer.change and answer.fix and answer.fix.fixed_in):
        return False
    text, told = answer.fix.source.text, answer.change.standing.fixed_in
    return set(answer.fix.fixed_in) <= set(told) and len(text) < LONGEST_POINTER and "```" not in text


def _is_short(issue: Issue) -> bool:
    return len(f"{issue.title}{issue.body}".encode()) < SHORTEST_TO_LABEL
