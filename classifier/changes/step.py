"""The step after `triage`: adds the pull requests that may fix the issue, the reporter's version, and the standing."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from classifier.answers import FixingChange, Match, Standing, Triage
from classifier.changes.candidates import Clue, clues_from_error, clues_from_matches, combined
from classifier.changes.lineage import Lineage, lineages
from classifier.changes.links import mentioned_in
from classifier.changes.log import ChangeLog
from classifier.changes.releases import RECENT_RELEASES
from classifier.changes.standings import delivery
from classifier.duplicates.judging import RELATED_FROM
from classifier.fixes import standing
from classifier.fixes.selection import with_one_shown
from classifier.fixes.sources import pull_requests
from classifier.fixes.versions import project_version
from classifier.issues import Issue
from classifier.traces import Reading

MOST_CHANGES = 5
# A pull request that only shows the same error must be this likely, as nothing else would call for a comment.
ALONE_FROM = 0.45
# One that fixes a match which the comment names anyway need only be as likely as that match had to be.
BESIDE_A_MATCH_FROM = RELATED_FROM
# The fix of a further match is named only if that match has this share of the best one's confidence.
BESIDE_THE_BEST = 0.5
# The next two divide the odds. A bug that outlives its fix is rarer than a look-alike.
ODDS_AGAINST_REGRESSION = 1.5
# Most people run one of the last few releases. An older fix is of no use to a reporter whose version is unknown.
ODDS_AGAINST_OLD_FIX = 3
# Many an open pull request is never merged, and one for a closed report has been overtaken.
OPEN = 0.9
OVERTAKEN = 0.3
# The original says more than its backport.
BACKPORT = 0.9
# Each further pull request of one match keeps this share of its confidence.
RIVAL = 0.25


def with_changes(issue: Issue, found: Triage, home: ChangeLog, upstream: Sequence[ChangeLog] = ()) -> Triage:
    """At most one pull request is likely, and it then decides the standing."""
    logs, changes, reverted = {log.repo: log for log in (home, *upstream)}, [], set()
    for log in (log for log in logs.values() if log.has_changes):
        matches = [match for match in found.duplicates if match.repo == log.repo]
        clues = [*clues_from_matches(matches, log), *(clues_from_error(found.reading, log) if log is home else ())]
        traced = lineages({clue.number for clue in clues}, log)
        reverted |= {(log.repo, str(number)) for number, lineage in traced.items() if lineage.is_reverted}
        weighed = _weighed(issue, clues, traced, log)
        changes += [replace(c, known_to_reporter=_is_known(issue, c, at_home=log is home)) for c in weighed]
    changes = sorted(_as_rivals(sorted(changes, key=_rank)), key=_rank)
    likely = next((change for change in changes if _is_likely(change, found.duplicates)), None)
    in_thread = _in_thread(issue, found, logs, reverted)
    changes = [change for change in changes if change is not likely]
    found = replace(found, version=project_version(issue, home.repo, home.version_names))
    if likely is None:
        return replace(found, changes=tuple(changes[:MOST_CHANGES]), standing=in_thread)
    likely = replace(likely, is_likely=True, shown=not likely.known_to_reporter)
    if in_thread and _is_outdone(likely, in_thread, found):
        likely = replace(likely, standing=in_thread)
    if likely.shown and likely.fixes_match:
        found = replace(found, duplicates=tuple(_named(match, likely) for match in found.duplicates))
    workaround = pull_requests.workaround_in(likely)
    fixes = with_one_shown(issue, [*found.fixes, workaround]) if workaround else found.fixes
    return replace(found, changes=(likely, *changes)[:MOST_CHANGES], standing=likely.standing, fixes=fixes)


def fixing_change(
    log: ChangeLog, reports: Sequence[Issue], report: Issue, reading: Reading | None = None
) -> FixingChange | None:
    """Find the pull request that fixes a problem, with its release and the standing for one `report`.

    `reports` are known to be of that problem. With the `reading` of its crash, a pull request that only shows that
    crash is found too. Of several fixes the newest counts, as the earlier ones did not suffice.
    """
    matches = [Match(log.repo, each, 1.0, "duplicate") for each in reports]
    clues = [clue for clue in clues_from_matches(matches, log) if clue.fixes_match]
    clues = clues or list(clues_from_error(reading, log) if reading else ())
    sure = [clue for clue in clues if clue.chance >= ALONE_FROM]
    traced = lineages({clue.number for clue in sure}, log)
    changes = list(_weighed(report, sure, traced, log))
    originals = [c for c in changes if not (c.change.number in traced and traced[c.change.number].is_backport)]
    best = max(originals or changes, key=lambda c: (c.state == "merged", c.change.number), default=None)
    return best and replace(best, is_likely=True)


def _weighed(issue: Issue, clues: Sequence[Clue], traced: dict[int, Lineage], log: ChangeLog) -> Iterator[FixingChange]:
    in_force = {lineage.change.number: lineage for lineage in traced.values() if not lineage.is_reverted}
    clues = [replace(clue, number=traced[clue.number].change.number) for clue in clues if clue.number in traced]
    version = project_version(issue, log.repo, log.version_names) if clues else None
    for clue in combined([clue for clue in clues if clue.number in in_force]):
        lineage = in_force[clue.number]
        change, match = lineage.change, clue.match
        delivered = delivery(change, lineage.copies, log.releases, version)
        confidence = clue.chance * (BACKPORT if lineage.is_backport else 1)
        if not change.merged_at:
            confidence *= OVERTAKEN if match and match.issue.is_closed else OPEN
        elif delivered.standing.kind == "regression":
            confidence = _against(confidence, ODDS_AGAINST_REGRESSION)
        elif not version and log.releases.count_between(change.merged_at, issue.created_at) > RECENT_RELEASES:
            confidence = _against(confidence, ODDS_AGAINST_OLD_FIX)
        yield FixingChange(
            log.repo,
            change,
            confidence,
            "merged" if change.merged_at else "open",
            delivered.standing,
            release=delivered.release.name if delivered.release else None,
            released_at=delivered.release.published_at if delivered.release else None,
            match=match.issue.number if match else None,
            fixes_match=clue.fixes_match,
            error=clue.error,
        )


def _as_rivals(ranked: Sequence[FixingChange]) -> Iterator[FixingChange]:
    """Discount each further pull request of one match, as one of them is the fix and not all."""
    ahead: Counter[tuple[str, int | None]] = Counter()
    for fixing in ranked:
        yield replace(fixing, confidence=fixing.confidence * RIVAL ** ahead[fixing.repo, fixing.match])
        ahead[fixing.repo, fixing.match] += fixing.match is not None


def _rank(change: FixingChange) -> tuple[float, int]:
    """Of two equally likely pull requests the newer leads, as the earlier did not suffice."""
    return -change.confidence, -change.change.number


def _against(chance: float, odds: float) -> float:
    return chance / (chance + odds * (1 - chance))


def _is_likely(fixing: FixingChange, matches: Sequence[Match]) -> bool:
    """It needs a reason that the comment can give: the same error, or that it fixes a match which is named anyway."""
    if fixing.error and fixing.confidence >= ALONE_FROM:
        return True
    # A match that the reporter knows of has no verdict, unless it brings a fix.
    named = [match for match in matches if match.verdict or (match.known_to_reporter and match.evidence.gives_a_reason)]
    match = next((m for m in named if (m.repo, m.issue.number) == (fixing.repo, fixing.match)), None)
    if match is None or not fixing.fixes_match or (fixing.state == "open" and match.issue.is_closed):
        return False
    return fixing.confidence >= BESIDE_A_MATCH_FROM and match.confidence >= BESIDE_THE_BEST * named[0].confidence


def _is_outdone(likely: FixingChange, in_thread: Standing, found: Triage) -> bool:
    """Whether its match's thread names the version with the fix, where no stored release does."""
    best = [(match.repo, match.issue.number) for match in found.duplicates if match.verdict][:1]
    names_version = any(each.kind == "version" for each in in_thread.fixed_in) and in_thread.reporter_version
    is_same = likely.fixes_match and (likely.repo, likely.match) in best
    is_vague = likely.standing.kind == "fixed" and not likely.release
    return bool(is_same and is_vague and names_version and in_thread.kind in ("outdated", "regression"))


def _named(match: Match, shown: FixingChange) -> Match:
    is_its = match.known_to_reporter and (match.repo, match.issue.number) == (shown.repo, shown.match)
    return replace(match, verdict=match.verdict or "related") if is_its else match


def _is_known(issue: Issue, fixing: FixingChange, *, at_home: bool) -> bool:
    """Whether the reporter wrote or linked the pull request, or their issue's page shows that it closes it."""
    change = fixing.change
    is_linked = change.number in mentioned_in(issue.title, issue.body, fixing.repo.rpartition(":")[2])
    is_own = bool(issue.author) and change.author == issue.author
    return is_linked or is_own or (at_home and issue.number in change.closes)


def _in_thread(
    issue: Issue, found: Triage, logs: dict[str, ChangeLog], reverted: Collection[tuple[str, str]]
) -> Standing | None:
    """Give the standing by the match's own thread, with what is known now of the version and of reverts."""
    best, told = next((match for match in found.duplicates if match.verdict), None), found.standing
    if best is None or told is None or best.repo not in logs:
        return told
    if any(landed.kind == "pull" and (best.repo, landed.reference) in reverted for landed in told.fixed_in):
        return Standing("closed")
    names = logs[best.repo].version_names
    return standing(issue, best, names) if names else told
