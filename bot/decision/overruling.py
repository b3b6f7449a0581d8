"""Applies maintainers' feedback and settings to what the model found."""

from dataclasses import replace

from bot.answer import Answer
from bot.comment.redaction import hidden_parts
from bot.config import RepoConfig
from bot.decision.history import History, Rejections
from classifier.answers import Fix, FixingChange, Match
from classifier.fixes import known_fixes, standing
from classifier.fixes.sources import pull_requests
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
    answer = replace(answer, fixes=fixes)
    if _is_rejected(answer.likely_change, rejected):
        answer = with_likely_change(answer, None)
    changes = tuple(change for change in answer.changes if not _is_rejected(change, rejected))
    return with_matches(replace(answer, changes=changes), matches)


def with_matches(answer: Answer, matches: list[Match]) -> Answer:
    """Replace the matches, and drop the fix, the change and the standing of any that lost its verdict."""
    likely = {_key(match) for match in matches if match.verdict}
    fixes = tuple(
        replace(fix, shown=fix.shown and (_is_workaround(fix) or (fix.repo, fix.match) in likely))
        for fix in answer.fixes
    )
    narrowed = replace(answer, duplicates=tuple(matches), fixes=fixes)
    if change := answer.likely_change:
        stands = change.error or (change.repo, change.match) in likely
        return narrowed if stands else with_likely_change(narrowed, None)
    keeps_first = any(_key(match) in likely for match in answer.likely_matches[:1])
    return narrowed if keeps_first else replace(narrowed, standing=None)


def with_likely_change(answer: Answer, likely: FixingChange | None) -> Answer:
    """Let another of its pull requests, or none, decide the standing."""
    others = [replace(change, is_likely=False, shown=False) for change in answer.changes if change is not likely]
    if likely is None:
        return without_shown_change(replace(answer, changes=tuple(others), standing=None))
    first = replace(likely, is_likely=True, shown=not likely.known_to_reporter)
    answer = answer if likely.shown else without_shown_change(answer)
    return replace(answer, changes=(first, *others), standing=likely.standing)


def without_shown_change(answer: Answer) -> Answer:
    """Show no pull request, nor its workaround. The standing stays."""
    changes = tuple(replace(change, shown=False) for change in answer.changes)
    fixes = tuple(replace(fix, shown=False) if _is_workaround(fix) else fix for fix in answer.fixes)
    return replace(answer, changes=changes, fixes=fixes)


def _is_workaround(fix: Fix) -> bool:
    return fix.source.kind == pull_requests.KIND


def _is_rejected(change: FixingChange | None, rejected: Rejections) -> bool:
    """A rejected match takes with it the pull request that was found through it, or that closes it."""
    return bool(change and any((change.repo, n) in rejected.matches for n in (change.match, *change.change.closes)))


def _led_by(issue: Issue, answer: Answer, confirmed: Match) -> Answer:
    found = next((match for match in answer.duplicates if _key(match) == _key(confirmed)), confirmed)
    first = replace(found, issue=confirmed.issue, confidence=1.0, verdict="duplicate", known_to_reporter=False)
    if found is not answer.duplicate or answer.likely_change:
        its_own = (c for c in answer.changes if c.fixes_match and (c.repo, c.match) == _key(first))
        answer = with_likely_change(answer, next(its_own, None))
        answer = answer if answer.likely_change else replace(answer, standing=standing(issue, first))
    if found is not answer.duplicate:
        answer = replace(answer, fixes=known_fixes(issue, [first]))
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
