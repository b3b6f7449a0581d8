"""Everything that is found out about one new issue."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from classifier.answers import Fix, LabelSuggestion, Match, Standing
from classifier.duplicates.evidence import explained
from classifier.duplicates.judging import verdict_of
from classifier.duplicates.matching import THREADS_READ_FROM, Fetch, Finding, Search
from classifier.duplicates.mirrors import is_copy
from classifier.fixes import find_solution, known_fixes, standing
from classifier.issues import Issue
from classifier.model import DEFAULTS, Model
from classifier.settings import Settings
from classifier.traces import Reading, read

MOST_MATCHES = 10


@dataclass(frozen=True, slots=True)
class Source:
    """A repository to search. `fetch` gives past issues as they are now, leaving out deleted and confidential ones."""

    repo: str
    model: Model
    fetch: Fetch
    # A cheaper `fetch` that may leave out threads and labels. Unlikely matches are given as it has them.
    outline: Fetch | None = None


@dataclass(frozen=True, slots=True)
class Triage:
    """`duplicates` is best first. Those with a verdict lead, and they alone carry evidence and other reports."""

    reading: Reading
    labels: tuple[LabelSuggestion, ...]
    duplicates: tuple[Match, ...]
    fixes: tuple[Fix, ...]
    standing: Standing | None


def triage(
    issue: Issue,
    home: Source,
    upstream: Sequence[Source] = (),
    settings: Settings = DEFAULTS,
    existing_labels: Collection[str] | None = None,
) -> Triage:
    """Only issues filed before this one are matched. It may be in `home`'s model already, as after an edit."""
    reading = read(issue.body, settings.frames, issue.title)
    at_home = _search(home, issue, reading, settings, foreign=False)
    found = [(at_home, finding) for finding in at_home.findings(home.model.ranker_for(at_home.query))]
    for source in upstream:
        search = _search(source, issue, reading, settings, foreign=True)
        for finding in search.findings(source.model.ranker_for(search.query), mirrored=issue):
            _merge(found, search, finding)
    found.sort(key=lambda entry: -entry[1].confidence)
    found = _solved_first(issue, found)
    matches = tuple(
        replace(explained(search, finding, settings.frames), verdict=verdict)
        if (verdict := verdict_of(finding.confidence, place))
        else Match(search.repo, finding.root, finding.confidence)
        for place, (search, finding) in enumerate(found[:MOST_MATCHES])
    )
    return Triage(
        reading,
        _labels(issue, home, at_home, settings, existing_labels),
        matches,
        known_fixes(issue, [match for match in matches if match.confidence >= THREADS_READ_FROM]),
        standing(issue, matches[0]) if matches and matches[0].verdict else None,
    )


def _search(source: Source, issue: Issue, reading: Reading, settings: Settings, *, foreign: bool) -> Search:
    index = source.model.index
    query = index.query(issue, reading, settings, foreign=foreign)
    return Search(source.repo, index, query, source.fetch, source.outline or source.fetch)


def _merge(found: list[tuple[Search, Finding]], search: Search, finding: Finding) -> None:
    """Of an issue and its copy in a mirror, the one with the longer thread is kept, as the fix is likelier there."""
    for place, (other_search, other) in enumerate(found):
        if other_search is not search and is_copy(other.root, finding.root):
            longer = len(finding.root.comments) > len(other.root.comments)
            kept_search, kept = (search, finding) if longer else (other_search, other)
            found[place] = kept_search, replace(kept, confidence=max(finding.confidence, other.confidence))
            return
    found.append((search, finding))


def _solved_first(issue: Issue, found: list[tuple[Search, Finding]]) -> list[tuple[Search, Finding]]:
    """An open repeat is no original, if the crash has a fix that is sure to be of use to this reporter."""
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
