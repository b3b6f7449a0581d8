"""The scorer's best problems and pull requests across the searched repositories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from classifier.answer.model import Key, Known
from classifier.issues import Issue
from classifier.matching.candidates import Query, Search
from classifier.matching.matches import Matching, without_copies
from classifier.matching.mirrors import is_copy
from classifier.matching.scorer import Ranked, shipped_scorer
from classifier.report import Report
from classifier.settings import Encoder
from classifier.tracker import Tracker

MOST_MATCHES = 10
MOST_CHANGES = 5
# Above any score of the scorer's.
CERTAIN = 100.0


@dataclass(frozen=True, eq=False)
class Lead:
    """`outline` is a problem's root or a pull request, without its thread. A page has none."""

    tracker: Tracker
    matching: Matching
    ranked: Ranked
    outline: Issue

    @property
    def key(self) -> Key:
        return self.tracker.repo, self.outline.number

    @cached_property
    def reports(self) -> list[int]:
        return self.matching.reports(self.outline.number) if self.ranked.kind == "issue" else [self.ranked.key]

    @cached_property
    def senders(self) -> list[int]:
        return self.matching.senders(self.ranked.kind, self.reports)

    @property
    def comment_count(self) -> int:
        return sum(len(it.comments) for it in self.tracker.fetch([self.outline.number]).values())

    @property
    def is_cited(self) -> bool:
        """The reporter links it or, for a problem, one of its reports or a pull request that closes one."""
        cited = self.matching.query.cited
        closers = self.tracker.changes.closing(self.reports) if cited and self.ranked.kind == "issue" else ()
        return not cited.isdisjoint([*self.reports, *closers])


def search(report: Report, tracker: Tracker, encoder: Encoder | None) -> Matching:
    model, is_own = tracker.model, tracker.repo == report.project.repo
    found = Search(
        Query(report, model.issues, encoder, report.cited(tracker.project), is_own=is_own), model.issues, "issue"
    )
    found = found if is_own else without_copies(found, tracker.outline)
    return Matching(found, model.changes, shipped_scorer(), model.adaptation.weights)


def problems(searched: Sequence[tuple[Tracker, Matching]], known: Known) -> list[Lead]:
    """Best first. The original that a maintainer named leads, and those that one rejected are left out."""
    leads: list[Lead] = []
    for tracker, matching in searched:
        ranked = matching.ranked.get("issue", [])
        if known.confirmed and known.confirmed[0] == tracker.repo:
            number = known.confirmed[1]
            own = next((it for it in ranked if it.key == number), None)
            certain = Ranked(
                "issue", number, own.closest if own else number, CERTAIN, 1, 1, bool(own and own.same_crash)
            )
            ranked = [certain, *(it for it in ranked if it is not own)]
        outlines = dict(tracker.outline([it.key for it in ranked])) if ranked else {}
        for each in ranked:
            if each.key not in outlines:
                # The model does not know yet that this root was deleted.
                outlines |= tracker.outline(reports := matching.reports(each.key))
                each = replace(each, key=next((number for number in reports if number in outlines), each.key))
            if each.key in outlines and (tracker.repo, each.key) not in known.rejected_matches:
                _add(leads, Lead(tracker, matching, each, outlines[each.key]), known)
    return sorted(leads, key=lambda lead: -lead.ranked.confidence)[:MOST_MATCHES]


def _add(leads: list[Lead], lead: Lead, known: Known) -> None:
    """An issue and its copy in a mirror are one report. The one with the longer thread is likelier to hold the fix."""
    copy = next((it for it in leads if it.tracker is not lead.tracker and is_copy(it.outline, lead.outline)), None)
    if copy is None:
        leads.append(lead)
    elif (lead.key == known.confirmed, lead.comment_count) > (copy.key == known.confirmed, copy.comment_count):
        leads[leads.index(copy)] = lead


def changes(searched: Sequence[tuple[Tracker, Matching]], known: Known) -> list[Lead]:
    leads = []
    for tracker, matching in searched:
        ranked = matching.ranked.get("change", [])[:MOST_CHANGES]
        found = tracker.fetch_changes([it.key for it in ranked]) if ranked else {}
        leads += [Lead(tracker, matching, it, found[it.key].as_issue()) for it in ranked if it.key in found]
    return sorted((it for it in leads if it.key not in known.rejected_fixes), key=lambda lead: -lead.ranked.confidence)
