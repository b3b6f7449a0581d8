"""A search: the issues, pull requests and docs pages that are nearest to some words, however weak."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

import numpy as np

from classifier.answer import leads
from classifier.answer.claims import ANSWERS_FROM
from classifier.answer.leads import Lead
from classifier.answer.model import Listed
from classifier.answer.shortlist import listed, pages_of
from classifier.fixes.resolution import Resolution, resolve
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

    @property
    def is_weak(self) -> bool:
        """It is too unlikely to be given as the answer to a question."""
        return self.listed.confidence < ANSWERS_FROM


def nearest(text: str, trackers: Sequence[Tracker], settings: Settings, allowed: Allowed) -> list[Found]:
    """Best first. The first tracker is the asker's own."""
    home = trackers[0]
    report = Report(Issue(0, "", text), home.project, settings.frames)
    searched = [(tracker, leads.search(report, tracker, settings.encoder)) for tracker in trackers]
    pages = pages_of(home, searched[0][1]) if allowed(home.repo, "page") is None else []
    found = [*pages, *(lead for each in searched for kind in NUMBERED for lead in _passing(*each, kind, allowed))]
    found.sort(key=lambda lead: -lead.ranked.confidence)
    return list(islice((_found(it, lead, settings) for lead in found for it in listed(lead)), MOST_FOUND))


def resolution_of(tracker: Tracker, kind: Kind, reports: Sequence[int], settings: Settings) -> Resolution:
    """What became of a problem or a pull request, for someone whose version is unknown."""
    case = tracker.case(Report(Issue(0), tracker.project, settings.frames))
    if kind == "change":
        return resolve(replace(case, change=reports[0]))
    return resolve(replace(case, problem=tracker.problem(reports)))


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


def _found(it: Listed, lead: Lead, settings: Settings) -> Found:
    if it.kind == "page":
        return Found(it)
    item = lead.outline
    is_merged = it.kind == "change" and item.state_reason != "not_planned"
    state: State = "open" if not item.is_closed else "merged" if is_merged else "closed"
    return Found(it, state, resolution=resolution_of(lead.tracker, it.kind, lead.reports, settings))
