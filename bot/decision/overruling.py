"""Applies maintainers' feedback and settings to what the model found."""

from dataclasses import replace

from bot.answer import Answer
from bot.comment.redaction import hidden_parts
from bot.config import RepoConfig
from bot.decision.history import History
from classifier.answers import Match
from classifier.fixes import known_fixes, standing
from classifier.issues import Issue

MOST_WORDS = 4


def overrule(issue: Issue, answer: Answer, config: RepoConfig, history: History) -> Answer:
    """Take out what was rejected or switched off. Only a confirmed original adds anything."""
    rejected, switches = history.rejected, history.label_switches
    labels = tuple(
        replace(label, shown=label.shown and switches.get(label.name) != "off")
        for label in answer.labels
        if label.name not in history.had_labels and label.name not in rejected.labels
    )
    answer = replace(answer, labels=labels, had_labels=tuple(sorted(history.had_labels)))
    if history.confirmed:
        answer = _led_by(issue, answer, history.confirmed)
    matches = [
        _judged(issue, match, 0 if history.is_question else config.related, is_original=match is answer.duplicate)
        for match in answer.duplicates
        if _key(match) not in rejected.matches
    ]
    fixes = tuple(
        fix for fix in answer.fixes if (fix.repo, fix.thread.number) not in {*rejected.fixes, *rejected.matches}
    )
    return with_matches(replace(answer, fixes=fixes), matches)


def with_matches(answer: Answer, matches: list[Match]) -> Answer:
    """Replace the matches, and drop the fix and the standing of any that lost its verdict."""
    likely = {_key(match) for match in matches if match.verdict}
    fixes = tuple(replace(fix, shown=fix.shown and (fix.repo, fix.match) in likely) for fix in answer.fixes)
    keeps_first = any(_key(match) in likely for match in answer.likely_matches[:1])
    return replace(answer, duplicates=tuple(matches), fixes=fixes, standing=answer.standing if keeps_first else None)


def _led_by(issue: Issue, answer: Answer, confirmed: Match) -> Answer:
    found = next((match for match in answer.duplicates if _key(match) == _key(confirmed)), confirmed)
    first = replace(found, issue=confirmed.issue, confidence=1.0, verdict="duplicate", known_to_reporter=False)
    if found is not answer.duplicate:
        answer = replace(answer, fixes=known_fixes(issue, [first]), standing=standing(issue, first))
    others = (replace(match, verdict=None) for match in answer.duplicates if match is not found)
    return replace(answer, duplicates=(first, *others), is_confirmed=True)


def _judged(issue: Issue, match: Match, related_from: float, *, is_original: bool) -> Match:
    """Settle the verdict, and keep secrets out of the evidence."""
    if not match.verdict:
        return match
    if not is_original:
        match = replace(match, verdict="related" if match.confidence > related_from else None)
    shared = match.evidence
    words = [word for word in shared.words if word.casefold() not in (shared.exception or "").casefold()]
    # Out of its sentence, a password looks like any other rare word.
    secrets = hidden_parts(f"{issue.title}\n{issue.body}") if words else []
    words = [word for word in words if not any(word in secret or secret in word for secret in secrets)]
    return replace(match, evidence=replace(shared, words=tuple(words[:MOST_WORDS])))


def _key(match: Match) -> tuple[str, int]:
    return match.repo, match.issue.number
