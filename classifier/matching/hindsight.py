"""What people went on to say of an issue: where they sent its reporter, and what else they tied it to."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from classifier.matching.candidates import leads_to
from classifier.matching.index import Index
from classifier.matching.pointers import Kind, Relation

Target = tuple[Kind, int]

# A pull request that closes more is a sweep, and its issues are not one problem.
MOST_CLOSED_TOGETHER = 4


@dataclass(frozen=True, slots=True)
class Ties:
    """Each set holds the one before it. People link only a part of what is right, so the rest is unknown."""

    # Reports of its problem, and the pull requests that close one.
    same: frozenset[Target]
    # What one of the first replies linked, unless the reporter had.
    pointed: frozenset[Target]
    # What any reply linked, either way round.
    tied: frozenset[Target]


class Hindsight:
    def __init__(self, issues: Index, changes: Index) -> None:
        self._issues, self._changes = issues, changes

    def ties_of(self, number: int) -> Ties:
        issues = self._issues
        filed = issues.table["filed"][issues.rows[number]]
        links = issues.links.out_of(number)
        own = {link.target for link in links if link.relation == Relation.CITES and link.at <= filed}

        def linked(least: Relation) -> set[Target]:
            kinds: tuple[Kind, ...] = ("issue", "change", "page")
            found = (link for link in links if link.relation >= least and link.target not in own)
            return {(kind, link.target) for link in found for kind in kinds if leads_to(link, kind, issues)}

        closing = list(self._closing([number]))
        together = [
            it.target for n in closing for it in self._changes.links.out_of(n) if it.relation == Relation.CLOSES
        ]
        reports = {
            report
            for n in (number, *together[: len(together) * (len(together) <= MOST_CLOSED_TOGETHER)])
            for report in issues.problems.reports(n)
        }
        same = self._whole({("issue", report) for report in reports})
        same.update(("change", change) for change in self._closing(reports))
        back: set[Target] = {
            ("issue", it.source)
            for it in issues.links.into(number)
            if it.relation > Relation.CITES and leads_to(it, "issue", issues)
        }
        pointed = same | self._whole(linked(Relation.POINTED))
        return Ties(
            frozenset(same), frozenset(pointed), frozenset(pointed | self._whole(linked(Relation.CITES) | back))
        )

    def had_answer(self, number: int, *, pages: bool = True) -> bool:
        """Whether people sent its reporter to something that was there when it was filed."""
        filed = self._issues.table["filed"][self._issues.rows[number]]
        for kind, key in self.ties_of(number).pointed:
            index = self._issues if kind == "issue" else self._changes
            if pages if kind == "page" else key in index.rows and index.table["filed"][index.rows[key]] < filed:
                return True
        return False

    def _closing(self, numbers: Collection[int]) -> Iterator[int]:
        links = (link for number in numbers for link in self._changes.links.into(number))
        return (link.source for link in links if link.relation == Relation.CLOSES)

    def _whole(self, targets: set[Target]) -> set[Target]:
        """With every report of each issue's problem."""
        reports = self._issues.problems.reports
        return targets | {
            ("issue", report) for kind, number in targets if kind == "issue" for report in reports(number)
        }
