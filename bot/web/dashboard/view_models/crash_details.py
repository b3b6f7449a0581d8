"""What a crash's threads say: its trace, its known fix, and whether it is back after that.

The fix and the return come from `known_fixes` and `standing`, which also word the bot's comment.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection

from bot.comment.quoting import inert
from bot.store import threads
from bot.store.repos import Repo
from bot.web.dashboard.view_models.crash_groups import Group, in_order
from classifier.answers import Fix, Match
from classifier.fixes import known_fixes, standing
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
    # The issue whose fix did not hold.
    back_after: int | None

    @property
    def fix_to_pin(self) -> str:
        """A pinned answer is trusted, so a stranger's links must not arrive in it clickable."""
        return inert(self.fix.source.text, trusted=self.fix.source.by_maintainer) if self.fix else ""


def with_details(
    db: Connection, repo: Repo, groups: Sequence[Group], rules: FrameRules
) -> list[tuple[Group, CrashDetails]]:
    rows = []
    for group, issues in zip(groups, _threads_of(db, repo, groups), strict=True):
        if example := issues.get(group.variants[group.fingerprint][-1].number):
            fixes = filter(None, (_fix_in(repo.name, thread) for thread in issues.values()))
            best = max(fixes, key=lambda fix: fix.confidence, default=None)
            reading = read(example.body, rules, example.title)
            rows.append((group, CrashDetails(example, reading, best, _back_after(repo.name, group, issues))))
    return rows


def by_urgency(db: Connection, repo: Repo, groups: Sequence[Group]) -> list[Group]:
    """Sorts surging crashes first, then those that are back after their fix, then repeated ones, each newest first."""
    groups = in_order(groups, "last")
    suspects = [group for group in groups if _may_be_back(group)][:MOST_RETURNS_CHECKED]
    checked = zip(suspects, _threads_of(db, repo, suspects), strict=True)
    back = {group.fingerprint for group, issues in checked if _back_after(repo.name, group, issues)}
    return sorted(groups, key=lambda it: (not it.is_surging, it.fingerprint not in back, len(it.reports) == 1))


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


def _back_after(repo: str, group: Group, issues: Mapping[int, Issue]) -> int | None:
    """Compares the newest open report with each original, newest first, until one tells of a fix in the code."""
    latest = issues.get(group.open_reports[-1].number) if group.open_reports else None
    if latest is None:
        return None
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
