"""A search: the issues, pull requests and docs pages that are nearest to some words, however weak."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import islice
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from classifier.answer import leads
from classifier.answer.claims import ANSWERS_FROM
from classifier.answer.leads import Lead
from classifier.answer.model import Listed
from classifier.answer.shortlist import pages, scored
from classifier.fixes.manual import opening_of
from classifier.fixes.resolution import Resolution, resolve
from classifier.fixes.sources import from_changes
from classifier.issues import Issue
from classifier.matching.arrays import Table
from classifier.matching.candidates import Search
from classifier.matching.index import Index
from classifier.matching.matches import Matching
from classifier.matching.pointers import Kind
from classifier.report import Report
from classifier.settings import Settings
from classifier.tracker import Tracker

State = Literal["open", "closed", "merged"]
# Given a repository and a kind, the numbers that pass the filters, or None if all do.
Allowed = Callable[[str, Kind], Collection[int] | None]

MOST_FOUND = 10
NUMBERED: tuple[Kind, ...] = ("issue", "change")


@dataclass(frozen=True, slots=True)
class Found:
    """A page has no state, labels or resolution."""

    listed: Listed
    state: State | None = None
    labels: tuple[str, ...] = ()
    resolution: Resolution = field(default_factory=Resolution)
    # The first words of a section of the docs.
    excerpt: str = ""

    @property
    def release(self) -> str | None:
        """The version that holds the fix."""
        standing = self.resolution.standing
        named = standing.fixed_in if standing and standing.kind == "fixed" else ()
        return next((f"{it.package or ''} {it.reference}".strip() for it in named if it.kind == "version"), None)

    @property
    def is_weak(self) -> bool:
        """It is too unlikely to be given as the answer to a question."""
        return self.listed.confidence < ANSWERS_FROM


class Read(NamedTuple):
    found: Found
    thread: Issue
    # All reports of its problem, the original first.
    reports: list[int]


def nearest(text: str, trackers: Sequence[Tracker], settings: Settings, allowed: Allowed) -> list[Found]:
    """Best first, and the weak ones last. The first tracker is the asker's own."""
    home = trackers[0]
    report = Report(Issue(0, "", text), home.project, settings.frames)
    searched = [(tracker, leads.search(report, tracker, settings.encoder)) for tracker in trackers]
    rankings = [_passing(*each, kind, allowed) for kind in NUMBERED for each in searched]
    by_place = {(lead.ranked.kind, *lead.key): lead for ranking in rankings for lead in ranking}
    lists = [list(map(scored, ranking)) for ranking in rankings]
    if allowed(home.repo, "page") is None:
        scores = sorted((it.score for each in lists for it in each), reverse=True)
        lists.append(pages(home, searched[0][1], max(scores[MOST_FOUND - 1 :], default=-inf), MOST_FOUND))
    # Each kind keeps the scorer's order, and the kinds take turns by how often people point to their next.
    found: list[Found] = []
    for _, it in islice(merge(*lists, key=lambda it: -it.score), MOST_FOUND):
        if it.number is None:
            section = home.manual and it.section and home.manual.section(it.section)
            found.append(Found(it, excerpt=opening_of(section) if section else ""))
        else:
            lead = by_place[it.kind, it.repo, it.number]
            found.append(_with_fix(it, lead.outline, lead.reports, lead.tracker, settings))
    return sorted(found, key=lambda it: it.is_weak)


def read(number: int, tracker: Tracker, settings: Settings) -> Read | None:
    """An issue or a pull request, as a search would give it."""
    if thread := tracker.fetch([number]).get(number):
        reports = tracker.model.issues.problems.reports(number)
        reports, kind = list(filter(tracker.outline(reports).__contains__, reports)), NUMBERED[0]
    elif change := tracker.fetch_changes([number]).get(number):
        thread, reports, kind = change.as_issue(), [number], NUMBERED[1]
    else:
        return None
    listed = Listed(kind, tracker.repo, number, 1, thread.title, thread.url)
    return Read(_with_fix(listed, thread, reports, tracker, settings), thread, reports)


def _passing(tracker: Tracker, matching: Matching, kind: Kind, allowed: Allowed) -> list[Lead]:
    """The best that pass the filters. Where those are few, a second search sees nothing else."""
    numbers = allowed(tracker.repo, kind)
    if numbers is not None and not numbers:
        return []
    best = _leads(tracker, matching, kind)
    passing = [lead for lead in best if numbers is None or lead.ranked.key in numbers]
    if numbers is None or len(passing) == MOST_FOUND:
        return passing
    if kind == "issue":
        alone = replace(matching, search=Search(matching.query, _only(tracker.model.issues, numbers), kind))
    else:
        alone = replace(matching, changes=_only(matching.changes, numbers))
    # With its rivals out of sight a match looks likelier, but is no likelier than what was ahead of it.
    most = {number: lead.ranked.confidence for lead in best for number in lead.reports}
    least, taken = min(most.values(), default=1), {number for lead in passing for number in lead.reports}
    for lead in (lead for lead in _leads(tracker, alone, kind) if lead.ranked.key not in taken):
        confidence = min(lead.ranked.confidence, most.get(lead.ranked.key, least))
        passing.append(replace(lead, matching=matching, ranked=replace(lead.ranked, confidence=confidence)))
    return passing


def _leads(tracker: Tracker, matching: Matching, kind: Kind) -> list[Lead]:
    ranked = matching.ranked.get(kind, [])
    numbers = [it.key for it in ranked]
    if kind == "issue":
        outlines = tracker.outline(numbers)
    else:
        outlines = {number: change.as_issue() for number, change in tracker.fetch_changes(numbers).items()}
    return [Lead(tracker, matching, it, outlines[it.key]) for it in ranked if it.key in outlines]


def _only(index: Index, numbers: Collection[int]) -> Index:
    """A view of the index, in which a search finds only these."""
    view, is_kept = copy(index), np.isin(index.table["number"], list(numbers))
    view.table = Table(index.table.to_arrays() | {"present": index.table["present"] & is_kept})
    return view


def _with_fix(listed: Listed, item: Issue, reports: Sequence[int], tracker: Tracker, settings: Settings) -> Found:
    """What became of it is told as to someone whose version is unknown."""
    case = tracker.case(Report(Issue(0), tracker.project, settings.frames))
    if listed.kind == "issue":
        resolution = resolve(replace(case, problem=tracker.problem(reports)))
        return Found(listed, "closed" if item.is_closed else "open", resolution=resolution)
    state: State = "open" if not item.is_closed else "closed" if item.state_reason == "not_planned" else "merged"
    fix = next(from_changes(replace(case, change=item.number)), None)
    return Found(listed, state, resolution=Resolution(fix.standing if fix else None, fix))
