"""Triage one new issue: find its duplicates, their fixes and its labels."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from classifier.answers import Fix, LabelSuggestion, Match, Triage
from classifier.duplicates.judging import verdict_of
from classifier.duplicates.matching import THREADS_READ_FROM, Finding, Search
from classifier.evidence import explained
from classifier.fixes import find_solution, known_fixes, standing
from classifier.issues import Issue
from classifier.known_to_reporter import is_known, links
from classifier.model import DEFAULTS
from classifier.search.across_languages import with_other_language
from classifier.settings import Settings
from classifier.sources import Found, Source, merged
from classifier.traces import read

__all__ = ["Source", "Triage", "triage"]

MOST_MATCHES = 10


def triage(
    issue: Issue,
    home: Source,
    upstream: Sequence[Source] = (),
    settings: Settings = DEFAULTS,
    existing_labels: Collection[str] | None = None,
) -> Triage:
    """Only issues filed before this one are matched. It may be in `home`'s model already, as after an edit."""
    reading = read(issue.body, settings.frames, issue.title)
    at_home = home.search(issue, reading, settings, foreign=False)
    by_repository = [(at_home, _findings(home, at_home))]
    for source in upstream:
        search = source.search(issue, reading, settings, foreign=True)
        by_repository.append((search, _findings(source, search, mirrored=issue)))
    found = _solved_first(issue, merged(by_repository))[:MOST_MATCHES]
    matches = [
        _match(issue, search, finding, place, settings, at_home=search is at_home)
        for place, (search, finding) in enumerate(found)
    ]
    fixes = known_fixes(issue, [match for match in matches if match.confidence >= THREADS_READ_FROM])
    matches = [replace(m, verdict=None) if _is_needless(issue, m, fixes, home.repo) else m for m in matches]
    best = next((match for match in matches if match.verdict), None)
    labels = _labels(issue, home, at_home, settings, existing_labels)
    return Triage(reading, labels, tuple(matches), fixes, standing(issue, best) if best else None)


def _findings(source: Source, search: Search, mirrored: Issue | None = None) -> list[Finding]:
    return with_other_language(search, search.findings(source.model.ranker_for(search.query), mirrored))


def _match(issue: Issue, search: Search, finding: Finding, place: int, settings: Settings, *, at_home: bool) -> Match:
    """A match gets a verdict only if it is likely enough, and there is a reason to give for it."""
    if not (verdict := verdict_of(finding.confidence, place)):
        return Match(search.repo, finding.root, finding.confidence)
    match = explained(search, finding, issue, settings.frames)
    match = replace(match, verdict=verdict if match.evidence.gives_a_reason else None)
    return replace(match, known_to_reporter=is_known(issue, match, search, at_home=at_home))


def _is_needless(issue: Issue, match: Match, fixes: Sequence[Fix], home: str) -> bool:
    """A verdict means that the page names the match: in the bot's comment, or by the reporter's own link."""
    brings_fix = any(fix.shown and (fix.repo, fix.match) == (match.repo, match.issue.number) for fix in fixes)
    return match.known_to_reporter and not brings_fix and not links(issue, match, at_home=match.repo == home)


def _solved_first(issue: Issue, found: Found) -> Found:
    """Put a solved report of the very same crash before an open one, if its fix is sure to help this reporter."""
    if not found or found[0][1].root.is_closed:
        return found
    search, best = found[0]
    for twin in search.twins_of(best):
        kind = standing(issue, Match(search.repo, twin, best.confidence)).kind
        if kind == "outdated" or (kind == "fixed" and (fix := find_solution(twin)) and fix.shown and fix.confirmed_by):
            others = [(s, f) for s, f in found[1:] if s is not search or f.root.number != twin.number]
            leader = Finding(twin, twin, best.confidence, crash_in_comments=False)
            return [(search, leader), (search, replace(best, twins=())), *others]
    return found


def _labels(
    issue: Issue, home: Source, search: Search, settings: Settings, existing: Collection[str] | None
) -> tuple[LabelSuggestion, ...]:
    labels = home.model.labels.suggest(issue, home.model.neighbours(search.query), settings.labels, existing)
    visible = (home.outline or home.fetch)({number for label in labels for number in label.seen_on})
    return tuple(replace(label, seen_on=tuple(n for n in label.seen_on if n in visible)) for label in labels)
