"""Issues grouped by crash, and the orders in which the groups can be listed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.crashes.grouping import problems_of
from bot.store import crashes
from bot.store.listings import crashes as listing
from bot.store.listings.crashes import Report
from bot.store.repos import Repo

WEEK = timedelta(weeks=1)
# A surge is this many reports in a week, and this many times the weekly rate of the weeks before.
FEWEST_IN_A_SURGE, SURGE_FACTOR, WEEKS_BEFORE = 3, 3, 8


@dataclass(frozen=True)
class Group:
    # Oldest first. One with no trace is here because it was marked as a duplicate of one with, or the other way round.
    reports: list[Report]
    # The reports of each fingerprint, the commonest first.
    variants: dict[str, list[Report]]
    # The problems that its reports belong to, each with its root first. The one with most reports leads.
    problems: list[Sequence[int]]
    this_week: int
    is_surging: bool

    @property
    def fingerprint(self) -> str:
        return next(iter(self.variants))

    @property
    def open_reports(self) -> list[Report]:
        return [report for report in self.reports if report.state == "open"]


# Each order's name and sort key. Urgency also takes reading threads, which `crash_details.in_listed_order` does.
ORDERS: dict[str, tuple[str, Callable[[Group], tuple[float, ...]]]] = {
    "last": ("Last seen", lambda group: group.reports[-1].filing_order),
    "first": ("Newest crash", lambda group: group.reports[0].filing_order),
    "reports": ("Most reports", lambda group: (len(group.reports), *group.reports[-1].filing_order)),
    "open": ("Most open reports", lambda group: (len(group.open_reports), *group.reports[-1].filing_order)),
}


def groups_of(db: Connection, repo: Repo, now: datetime) -> list[Group]:
    joined = crashes.groups_by_fingerprint(db, [repo])
    reports, marks = {it.number: it for it in listing.reports(db, repo)}, problems_of(crashes.linked_entries(db, repo))
    stored = ([number for number in problem if number in reports] for problem in marks)
    problems = {number: problem for problem in stored for number in problem}
    members = defaultdict(list)
    for report in reports.values():
        shown = (reports[number].fingerprint for number in (report.number, *problems.get(report.number, ())))
        if fingerprint := next(filter(None, shown), None):
            members[joined.get((repo.id, fingerprint), [fingerprint])[0]].append(report)
    return [_group(its_reports, problems, now) for its_reports in members.values()]


def group_with(db: Connection, repo: Repo, number: int, now: datetime) -> Group | None:
    return next((it for it in groups_of(db, repo, now) if any(r.number == number for r in it.reports)), None)


def in_order(groups: Sequence[Group], order: str) -> list[Group]:
    return sorted(groups, key=ORDERS[order][1], reverse=True)


def _group(reports: list[Report], problems: Mapping[int, Sequence[int]], now: datetime) -> Group:
    variants = defaultdict(list)
    for report in reports:
        if report.fingerprint:
            variants[report.fingerprint].append(report)
    own = (problems.get(report.number, [report.number]) for report in reports)
    ages = [now - report.created_at for report in reports if report.created_at]
    this_week = sum(age < WEEK for age in ages)
    usual = sum(WEEK <= age < (WEEKS_BEFORE + 1) * WEEK for age in ages) / WEEKS_BEFORE
    return Group(
        reports,
        dict(sorted(variants.items(), key=lambda variant: -len(variant[1]))),
        sorted({problem[0]: problem for problem in own}.values(), key=len, reverse=True),
        this_week,
        is_surging=this_week >= max(FEWEST_IN_A_SURGE, SURGE_FACTOR * usual),
    )
