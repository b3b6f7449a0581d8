"""What a crash's threads and pull requests say: its trace, its known fix, and whether it is back after that."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sqlalchemy import Connection

from bot.comment.quoting import inert
from bot.crashes.groups import ORDERS, Group, in_order
from bot.store import changes
from bot.store.repos import Repo
from classifier.fixes.model import Fix
from classifier.fixes.resolution import Resolution, resolve
from classifier.fixes.sources import Case
from classifier.fixes.suspects import Suspects, crashing_files, suspects
from classifier.issues import Issue
from classifier.report import Report
from classifier.settings import FrameRules
from classifier.text.versions import comparable
from classifier.traces import Reading
from classifier.tracker import Tracker

PAGE_SIZE = 15
# Reading reports takes time. These are the limits for one group, and for sorting the list.
MOST_REPORTS_READ = 100
MOST_RETURNS_CHECKED = 50
MOST_OPEN_REPORTS_CHECKED = 20


@dataclass(frozen=True, eq=False)
class CrashDetails:
    """Each part is worked out when a page first shows it. The fix comes from `resolve`, as the comment's does."""

    group: Group
    tracker: Tracker
    rules: FrameRules

    @cached_property
    def examples(self) -> Mapping[str, Report]:
        """The newest report of each trace."""
        newest = {fingerprint: reports[-1].number for fingerprint, reports in self.group.variants.items()}
        found = self._reports(list(newest.values()))
        return {fingerprint: found[number] for fingerprint, number in newest.items() if number in found}

    @property
    def example(self) -> Issue:
        return next(iter(self.examples.values())).issue

    @property
    def reading(self) -> Reading:
        return next(iter(self.examples.values())).reading

    @property
    def main_problem(self) -> Sequence[int] | None:
        """The problem that most of its reports were marked as."""
        largest = self.group.problems[0]
        return largest if len(largest) > 1 and 2 * len(largest) > len(self.group.reports) else None

    @cached_property
    def resolution(self) -> Resolution:
        return resolve(self._case)

    @property
    def change(self) -> Fix | None:
        return self.resolution.change

    @property
    def only_fixes(self) -> int | None:
        """The report that the pull request closed, where nothing ties most of the others to it."""
        numbers, closes = [it.number for it in self.group.reports], self.change and self.change.change
        fixed = [number for number in numbers if closes and number in closes.closes]
        return fixed[0] if fixed and not self.main_problem and 2 * len(fixed) < len(numbers) else None

    @property
    def fix(self) -> Fix | None:
        advice = self.resolution.advice
        return advice if advice and not advice.is_explanation else None

    @property
    def fix_to_pin(self) -> str:
        """A pinned answer is trusted, so a stranger's links must not arrive in it clickable."""
        return inert(self.fix.text, trusted=self.fix.by_maintainer) if self.fix else ""

    @cached_property
    def back_after(self) -> int | None:
        """The pull request or the issue whose fix some open report's version holds."""
        if not (self.resolution.standing and self.resolution.standing.names_version and self._case.problem):
            return None
        still_open = [report.number for report in self.group.open_reports[-MOST_OPEN_REPORTS_CHECKED:]]
        versioned = (report for report in self._reports(still_open).values() if report.version)
        standings = (resolve(self._case.for_report(report)).standing for report in versioned)
        is_back = any(standing and standing.kind == "regression" for standing in standings)
        return None if not is_back else self.change.number if self.change else self._case.problem.root.number

    @cached_property
    def versions(self) -> dict[str, list[int]]:
        """The reports that name each version, the oldest version first."""
        read = self._reports([report.number for report in self.group.reports[-MOST_REPORTS_READ:]])
        named = Counter(report.version for report in read.values() if report.version)
        return {it: sorted(n for n in read if read[n].version == it) for it in sorted(named, key=comparable)}

    def suspects(self, db: Connection, repo: Repo) -> Suspects | None:
        """For a crash that is back or new in a release, the changes to its files since the last release without it."""
        merged_between, release = partial(changes.files_merged_between, db, repo), self.change and self.change.release
        since = partial(
            suspects, self.tracker.changes, self.tracker.releases, merged_between, crashing_files(self.reading)
        )
        if isinstance(release, str) and self.back_after is not None:
            return since(next((it for it in self.versions if comparable(it) > comparable(release)), None), release)
        return since(next(iter(self.versions))) if self.group.is_surging and self.versions else None

    @cached_property
    def _case(self) -> Case:
        """That of the next reporter, who has tried nothing yet. With no main problem, the solved reports lead."""
        group, tracker = self.group, self.tracker
        marked = [report.number for report in group.reports if report.marked_fix]
        closed = [report.number for report in reversed(group.reports) if report.state == "closed"]
        closers = {problem[0]: tracker.changes.closing(problem) for problem in group.problems}
        ordered = sorted(group.problems, key=lambda it: (it[0] not in closed, not closers[it[0]]))
        numbers = self.main_problem or [number for problem in ordered for number in problem]
        problem = tracker.problem(numbers, [*marked, *(number for number in closed if number in numbers)])
        case = tracker.case(Report(Issue(0), tracker.project, self.rules), problem)
        return case if any(closers.values()) else replace(case, change=tracker.change_showing(group.fingerprint))

    def _reports(self, numbers: Sequence[int]) -> dict[int, Report]:
        return {n: Report(it, self.tracker.project, self.rules) for n, it in self.tracker.fetch(numbers).items()}


def in_listed_order(groups: Sequence[Group], order: str, tracker: Tracker, rules: FrameRules) -> list[CrashDetails]:
    """Errors in reporters' own examples come last in any order.

    With none chosen, surging crashes lead, then those that are back after their fix, then repeated ones.
    """
    theirs = tracker.model.reporters_crashes()
    listed = [CrashDetails(group, tracker, rules) for group in in_order(groups, order if order in ORDERS else "last")]

    def rank(it: CrashDetails, back: Collection[CrashDetails] = ()) -> tuple[bool, ...]:
        is_theirs = it.group.variants[it.group.fingerprint][-1].number in theirs
        urgency = not it.group.is_surging, it not in back, len(it.group.reports) == 1
        return (is_theirs,) if order in ORDERS else (is_theirs, *urgency)

    if order in ORDERS:
        return sorted(listed, key=rank)
    doubtful = [it for it in listed if 0 < len(it.group.open_reports) < len(it.group.reports)][:MOST_RETURNS_CHECKED]
    read_together([*doubtful, *sorted(listed, key=rank)[:PAGE_SIZE]])
    return sorted(listed, key=partial(rank, back={it for it in doubtful if it.back_after is not None}))


def read_together(listed: Sequence[CrashDetails]) -> Sequence[CrashDetails]:
    """Read the threads and pull requests of all in a few queries. The tracker remembers them."""
    numbers = {report.number for it in listed for report in it.group.reports[-MOST_REPORTS_READ:]}
    for tracker in (it.tracker for it in listed[:1]):
        tracker.fetch(numbers)
        named = (link.target for number in numbers for link in tracker.model.issues.links.out_of(number))
        tracker.fetch_changes({*tracker.changes.closing(numbers), *named})
    return listed
