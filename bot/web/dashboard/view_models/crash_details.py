"""What a crash's threads say: its trace, its known fix, and whether it is back after that.

They come from `known_fixes`, `fixing_change` and `standing`, which also word the bot's comment.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection

from bot.comment.quoting import inert
from bot.crashes.groups import Group, in_order
from bot.store import threads
from bot.store.repos import Repo
from classifier.answers import Fix, FixingChange, Match
from classifier.changes import ChangeLog, Suspects, fixing_change, suspects
from classifier.changes.suspects import crashing_files
from classifier.fixes import known_fixes, standing
from classifier.fixes.versions import comparable, project_version
from classifier.issues import Issue, in_filing_order
from classifier.settings import FrameRules
from classifier.traces import Reading, read

# Reading threads takes time. These are the limits for one group, and for sorting the list.
MOST_THREADS_READ = 100
MOST_RETURNS_CHECKED = 50
# A reporter who has tried nothing yet, and so is offered every fix.
NEXT_REPORT = Issue(0, "")


@dataclass(frozen=True)
class CrashDetails:
    # The newest report of the group's commonest trace, and how it reads.
    example: Issue
    reading: Reading
    fix: Fix | None
    # The pull request that did not hold, or else the issue whose fix did not.
    back_after: int | None
    change: FixingChange | None
    # How many reports name each version, the oldest version first.
    versions: dict[str, int]

    @property
    def fix_to_pin(self) -> str:
        """A pinned answer is trusted, so a stranger's links must not arrive in it clickable."""
        return inert(self.fix.source.text, trusted=self.fix.source.by_maintainer) if self.fix else ""


def with_details(
    db: Connection, repo: Repo, groups: Sequence[Group], rules: FrameRules, log: ChangeLog
) -> list[tuple[Group, CrashDetails]]:
    rows = []
    for group, issues in zip(groups, _threads_of(db, repo, groups), strict=True):
        if example := issues.get(group.variants[group.fingerprint][-1].number):
            fixes = filter(None, (_fix_in(repo.name, thread) for thread in issues.values()))
            best = max(fixes, key=lambda fix: fix.confidence, default=None)
            reading = read(example.body, rules, example.title)
            change = _change(group, issues, log, reading)
            back_after = _back_after(repo.name, group, issues, change)
            versions = _versions([issues[it.number] for it in group.reports if it.number in issues], log)
            rows.append((group, CrashDetails(example, reading, best, back_after, change, versions)))
    return rows


def by_urgency(db: Connection, repo: Repo, groups: Sequence[Group], log: ChangeLog) -> list[Group]:
    """Sorts surging crashes first, then those that are back after their fix, then repeated ones, each newest first."""
    groups = in_order(groups, "last")
    doubtful = [group for group in groups if _may_be_back(group)][:MOST_RETURNS_CHECKED]
    checked = zip(doubtful, _threads_of(db, repo, doubtful), strict=True)
    back = {it.fingerprint for it, issues in checked if _back_after(repo.name, it, issues, _change(it, issues, log))}
    return sorted(groups, key=lambda it: (not it.is_surging, it.fingerprint not in back, len(it.reports) == 1))


def suspects_of(group: Group, details: CrashDetails, log: ChangeLog) -> Suspects | None:
    """For a crash that is back or new in a release, the changes to its files since the last release without it."""
    files, change = crashing_files(details.reading), details.change
    if change and change.release and details.back_after is not None:
        having_the_fix = [it for it in details.versions if comparable(it) > comparable(change.release)]
        return suspects(log, files, next(iter(having_the_fix), None), change.release)
    return suspects(log, files, next(iter(details.versions))) if group.is_surging and details.versions else None


def _change(
    group: Group, issues: Mapping[int, Issue], log: ChangeLog, reading: Reading | None = None
) -> FixingChange | None:
    """Its standing is that of the newest open report."""
    latest = issues.get(group.open_reports[-1].number) if group.open_reports else None
    return fixing_change(log, list(issues.values()), latest or NEXT_REPORT, reading) if log.has_changes else None


def _versions(reports: Sequence[Issue], log: ChangeLog) -> dict[str, int]:
    counts = Counter(filter(None, (project_version(issue, log.repo, log.version_names) for issue in reports)))
    return {version: counts[version] for version in sorted(counts, key=comparable)}


def _may_be_back(group: Group) -> bool:
    still_open = {report.number for report in group.open_reports}
    return bool(still_open) and any(chain[0] not in still_open for chain in group.chains)


def _threads_of(db: Connection, repo: Repo, groups: Sequence[Group]) -> list[dict[int, Issue]]:
    wanted = [_worth_reading(group) for group in groups]
    issues = threads.by_number(db, repo, {number for numbers in wanted for number in numbers})
    return [{number: issues[number] for number in numbers if number in issues} for numbers in wanted]


def _worth_reading(group: Group) -> list[int]:
    """Returns the group's issues, those likeliest to hold the fix first."""
    numbers = [
        *(report.number for report in (group.variants[group.fingerprint][-1], *group.open_reports[-1:])),
        *(report.number for report in group.reports if report.marked_fix),
        *(chain[0] for chain in group.chains if len(chain) > 1),
        *(report.number for report in group.reports if report.state == "closed"),
        *(number for chain in group.chains for number in chain),
    ]
    return list(dict.fromkeys(numbers))[:MOST_THREADS_READ]


@lru_cache(maxsize=2048)
def _fix_in(repo: str, thread: Issue) -> Fix | None:
    """Asks for one thread at a time, as a comment may be drawn from any of them, whichever matches best."""
    return next((fix for fix in known_fixes(NEXT_REPORT, [Match(repo, thread, 1.0, "duplicate")]) if fix.shown), None)


def _back_after(repo: str, group: Group, issues: Mapping[int, Issue], change: FixingChange | None) -> int | None:
    """Compares the newest open report with the fixing pull request, or else with each original, newest first."""
    latest = issues.get(group.open_reports[-1].number) if group.open_reports else None
    if latest is None:
        return None
    if change:
        found, released_at = change.standing, change.released_at
        is_later = bool(released_at and latest.created_at and latest.created_at > released_at)
        is_back = found.kind == "regression" or (found.kind == "fixed" and not found.reporter_version and is_later)
        return change.change.number if is_back else None
    others = {root: rest for root, *rest in group.chains if root in issues}
    for root in reversed(in_filing_order(issues[number] for number in others)):
        reports = tuple(
            issues[number] for number in others[root.number] if number in issues and number != latest.number
        )
        kind = _standing(latest, Match(repo, root, 1.0, "duplicate", other_reports=reports))
        if kind in ("regression", "outdated"):
            return root.number if kind == "regression" else None
    return None


@lru_cache(maxsize=2048)
def _standing(issue: Issue, match: Match) -> str:
    return standing(issue, match).kind
