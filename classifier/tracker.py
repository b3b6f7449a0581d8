"""One repository as an answer sees it: its model, and the ways to its current text."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from classifier.fixes.changes import Changes
from classifier.fixes.docs import Docs
from classifier.fixes.manual import Manual
from classifier.fixes.model import Problem
from classifier.fixes.releases import Releases
from classifier.fixes.sources import Case
from classifier.issues import Change, Issue
from classifier.matching.arrays import best
from classifier.model import Model
from classifier.report import Report
from classifier.text.references import Project

Fetch = Callable[[Collection[int]], Mapping[int, Issue]]

MOST_THREADS = 5
MOST_NEAR_ERROR = 3


@dataclass(frozen=True)
class Tracker:
    """The three functions leave out what was deleted or is confidential, which a model may still know of."""

    repo: str
    model: Model
    fetch: Fetch
    # A cheaper `fetch`, which may leave out threads and labels.
    outline: Fetch
    fetch_changes: Callable[[Collection[int]], Mapping[int, Change]]
    releases: Releases
    version_names: frozenset[str] = frozenset()
    docs: Docs | None = None
    # The fingerprints that maintainers have merged or split. Two with different values are different crashes.
    placed: Mapping[str, int] = field(default_factory=dict)
    manual: Manual | None = None

    @cached_property
    def project(self) -> Project:
        return replace(self.model.project, repo=self.repo, version_names=self.version_names)

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.model.changes.links, self.fetch_changes)

    def problem(
        self, numbers: Sequence[int], first: Collection[int] = (), sent_here: Collection[int] = ()
    ) -> Problem | None:
        """Read the problem with these reports, its root first. After the root's, the `first` threads are preferred."""
        wanted = list(dict.fromkeys([numbers[0], *first, *numbers]))[:MOST_THREADS]
        found = self.fetch([*wanted, *sent_here])
        threads = [found[number] for number in wanted if number in found]
        if not threads:
            return None
        index = self.model.issues
        is_tracking = threads[0].number in index.rows and index.table["is_tracking"][index.rows[threads[0].number]]
        return Problem(threads, numbers, bool(is_tracking), {n: found[n] for n in sent_here if n in found})

    def change_showing(self, fingerprint: str | None) -> int | None:
        """The pull request that shows this crash of the project's own, if only one does."""
        table = self.model.changes.table
        shows_it = (table["fingerprint"] == (fingerprint or "none").encode()) & ~table["in_reporters_code"]
        numbers = table["number"][shows_it & ~table["declined"]].tolist()
        return numbers[0] if len(numbers) == 1 else None

    def changes_near_error(self, number: int) -> list[int]:
        """The few pull requests whose error reads most like that of this issue. It takes a search."""
        issues, changes = self.model.issues, self.model.changes
        if (row := issues.rows.get(number)) is None or issues.table["in_reporters_code"][row]:
            return []
        rows = best(*changes.bags.search(issues.bags.bag(row).within("message"), "message"), MOST_NEAR_ERROR)
        return list(changes.table["number"][rows[~changes.table["declined"][rows]]].tolist())

    def case(self, report: Report, problem: Problem | None = None) -> Case:
        return Case(report, self.project, self.changes, self.releases, problem)
