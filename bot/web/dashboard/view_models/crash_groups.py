"""Issues grouped by fingerprint, with the urgent groups first.

The fingerprints are the live model's. It follows every change to the issues, and is rebuilt when their version changes.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from sqlalchemy import Connection

from bot.comment.quoting import inert
from bot.store import threads
from bot.store.listings import crashes
from bot.store.listings.crashes import Report
from bot.store.repos import Repo
from classifier.answers import Match, Solution
from classifier.fixes import find_solution, standing
from classifier.issues import Issue
from classifier.settings import FrameRules
from classifier.traces import Reading, read

WEEK = timedelta(weeks=1)
# A surge is this many reports in a week, and this many times the weekly rate of the weeks before.
FEWEST_IN_A_SURGE, SURGE_FACTOR, WEEKS_BEFORE = 3, 3, 8
# Whether a crash had been fixed is read from its thread, which takes time.
MOST_RETURNS_CHECKED = 30
THREADS_READ = 2


@dataclass
class Group:
    fingerprint: str
    # Oldest first.
    reports: list[Report]
    this_week: int = 0
    is_surging: bool = False
    # The report whose fix did not hold.
    back_after: int | None = None

    @property
    def still_open(self) -> int:
        return sum(report.state == "open" for report in self.reports)


@dataclass(frozen=True)
class Portrait:
    """A group's crash as its newest report shows it, and the best fix in its threads."""

    issue: Issue
    reading: Reading
    fix: tuple[Issue, Solution] | None

    @property
    def fix_to_pin(self) -> str:
        """A pinned answer is trusted, so a stranger's links must not arrive in it clickable."""
        if self.fix is None:
            return ""
        thread, solution = self.fix
        return inert(solution.excerpt, trusted=thread.comments[solution.comment].by_maintainer)


def groups_of(db: Connection, repo: Repo, fingerprints: Mapping[int, str], now: datetime) -> list[Group]:
    members = defaultdict(list)
    for report in crashes.reports(db, repo, fingerprints):
        members[fingerprints[report.number]].append(report)
    groups = [_group(fingerprint, reports, now) for fingerprint, reports in members.items()]
    groups.sort(key=lambda group: (_timestamp(group.reports[-1].created_at), group.reports[-1].number), reverse=True)
    _mark_returns(db, repo, groups)
    return sorted(groups, key=lambda g: (not g.is_surging, g.back_after is None, len(g.reports) == 1))


def portraits_of(db: Connection, repo: Repo, groups: Sequence[Group], rules: FrameRules) -> dict[str, Portrait]:
    promising = {group.fingerprint: _likeliest_solved(group) for group in groups}
    issues = _with_originals(db, repo, {group.reports[-1].number for group in groups}.union(*promising.values()))
    portraits = {}
    for group in groups:
        if newest := issues.get(group.reports[-1].number):
            reports = [issues[number] for number in promising[group.fingerprint] if number in issues]
            solved = [issues.get(report.duplicate_of or -1, report) for report in reports]
            reading = read(newest.body, rules, newest.title)
            portraits[group.fingerprint] = Portrait(newest, reading, _best_fix([*solved, *reports, newest]))
    return portraits


def _likeliest_solved(group: Group) -> list[int]:
    marked = [report.number for report in group.reports if report.marked_fix]
    return (marked + [report.number for report in group.reports if report.state == "closed"])[:THREADS_READ]


def _with_originals(db: Connection, repo: Repo, numbers: set[int]) -> dict[int, Issue]:
    issues = threads.by_number(db, repo, numbers)
    originals = {issue.duplicate_of for issue in issues.values() if issue.duplicate_of}
    return issues | threads.by_number(db, repo, originals - issues.keys())


def _group(fingerprint: str, reports: list[Report], now: datetime) -> Group:
    ages = [now - report.created_at for report in reports if report.created_at]
    this_week = sum(age < WEEK for age in ages)
    usual = sum(WEEK <= age < (WEEKS_BEFORE + 1) * WEEK for age in ages) / WEEKS_BEFORE
    return Group(fingerprint, reports, this_week, this_week >= max(FEWEST_IN_A_SURGE, SURGE_FACTOR * usual))


def _mark_returns(db: Connection, repo: Repo, groups: Sequence[Group]) -> None:
    """By the rule that makes the bot's comment speak of a regression."""
    suspects = [(group, *pair) for group in groups if (pair := _open_after_closed(group))][:MOST_RETURNS_CHECKED]
    issues = _with_originals(db, repo, {number for _, *pair in suspects for number in pair})
    for group, latest, closed in suspects:
        if latest in issues and closed in issues:
            original = issues.get(issues[closed].duplicate_of or -1, issues[closed])
            group.back_after = original.number if _is_regression(issues[latest], original, repo.name) else None


def _open_after_closed(group: Group) -> tuple[int, int] | None:
    """The newest open report, and the last one that was closed before that was filed."""
    latest = next((report for report in reversed(group.reports) if report.state == "open"), None)
    if latest is None or latest.created_at is None:
        return None
    filed = latest.created_at
    closed = [
        (r.closed_at, r.number) for r in group.reports if r.state == "closed" and r.closed_at and r.closed_at < filed
    ]
    return (latest.number, max(closed)[1]) if closed else None


@lru_cache(maxsize=256)
def _is_regression(latest: Issue, original: Issue, repo: str) -> bool:
    return standing(latest, Match(repo, original, 1.0)).kind == "regression"


@lru_cache(maxsize=256)
def _solution(thread: Issue) -> Solution | None:
    return find_solution(thread)


def _best_fix(candidates: Sequence[Issue]) -> tuple[Issue, Solution] | None:
    found = [(thread, solution) for thread in candidates if (solution := _solution(thread)) and solution.shown]
    return max(found, key=lambda pair: pair[1].confidence, default=None)


def _timestamp(moment: datetime | None) -> float:
    return moment.timestamp() if moment else 0
