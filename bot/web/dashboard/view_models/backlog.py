"""Open issues that could be closed: those that are probably fixed, and clusters of duplicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot.comment.compose import ClosingReason
from bot.feedback.closing import as_fixed
from bot.store import actions, threads
from bot.store.listings import inbox
from bot.store.listings.inbox import Selection
from bot.store.repos import Repo
from bot.triage.history import known_from
from bot.web.dashboard.view_models.inbox_cards import cards_of
from bot.web.dashboard.visits import Visit
from classifier.answer import Answer, Match
from classifier.fixes.model import Fix, Standing
from classifier.fixes.resolution import is_settled_by, resolve
from classifier.issues import Issue, in_filing_order
from classifier.matching.problems import Problems
from classifier.report import Report
from classifier.tracker import Tracker


@dataclass(frozen=True)
class ProbablyFixed:
    issue: Issue
    standing: Standing
    # At least one of the two is set.
    change: Fix | None
    original: Match | None

    @property
    def fixed_through(self) -> int:
        """The number under which feedback on the fix is kept."""
        number = self.original.issue.number if self.original else self.change and self.change.number
        assert isinstance(number, int)
        return number

    @property
    def closing_reason(self) -> ClosingReason:
        if self.change:
            return as_fixed(self.change, self.original.issue if self.original else None)
        release = next((it.reference for it in self.standing.fixed_in if it.kind == "version" and not it.package), None)
        return ClosingReason(original=self.original.issue if self.original else None, release=release)


@dataclass(frozen=True)
class Cluster:
    # The original, or the oldest open report if that is closed.
    kept: Issue
    duplicates: Sequence[tuple[Issue, Match]]

    @property
    def closing_reason(self) -> ClosingReason:
        return ClosingReason(as_duplicate=True, original=self.kept)


def probably_fixed(db: Connection, visit: Visit) -> list[ProbablyFixed]:
    """Newest first. Pull requests are looked up afresh, as the fix is often younger than the stored answer."""
    answers, tracker = _open_answers(db, visit.repo), visit.tracker
    originals = {n: it for n, it in _originals(db, visit, answers).items() if it.issue.is_closed}
    others = {n: answer for n, answer in answers.items() if n not in originals}
    alone = {n: it for n, answer in others.items() if (it := _change_alone(answer, tracker))}
    with visit.context.triager.trackers(visit.repo) as (live,):
        near = {n: live.changes_near_error(n) for n, answer in others.items() if answer.reading.fingerprint}
    wanted = [number for number in answers if number in originals or number in alone or near.get(number)]
    issues, given, found = tracker.fetch(wanted), inbox.feedback_on(db, visit.repo, wanted), []
    for issue in (issues[number] for number in wanted if number in issues):
        report, original = Report(issue, tracker.project, visit.config.frame_rules), originals.get(issue.number)
        reports = (
            [original.issue.number, *tracker.model.issues.problems.reports(original.issue.number)] if original else []
        )
        problem = tracker.problem([n for n in dict.fromkeys(reports) if n != issue.number]) if reports else None
        change = alone.get(issue.number) or _change_quoting(report, near.get(issue.number, ()), visit)
        case = replace(tracker.case(report, problem), change=change)
        resolution = resolve(replace(case, rejected=known_from(given[issue.number]).rejected))
        if resolution.standing and is_settled_by(resolution.standing, report):
            found.append(ProbablyFixed(issue, resolution.standing, resolution.change, original))
    return found


def clusters(db: Connection, visit: Visit) -> list[Cluster]:
    """The largest first."""
    originals, closing = _originals(db, visit, _open_answers(db, visit.repo)), actions.being_closed(db, visit.repo)
    issues = {it.issue.number: it.issue for it in originals.values()} | threads.outlines(db, visit.repo, originals)
    found = []
    for root, *others in Problems((number, match.issue.number) for number, match in originals.items()):
        reports = [issues[root], *in_filing_order(issues[number] for number in sorted(others))]
        still_open = [it for it in reports if not (it.is_closed or it.number in closing)]
        if len(still_open) > 1:
            found.append(Cluster(still_open[0], [(issue, originals[issue.number]) for issue in still_open[1:]]))
    return sorted(found, key=lambda it: (-len(it.duplicates), -it.kept.number))


def _change_alone(answer: Answer, tracker: Tracker) -> int | None:
    if answer.change and not answer.duplicate and answer.change.repo == tracker.repo:
        return answer.change.number
    return tracker.change_showing(answer.reading.fingerprint) if answer.reading.fingerprint else None


def _change_quoting(report: Report, numbers: Sequence[int], visit: Visit) -> int | None:
    """Of these pull requests, the one that quotes the report's telling error, if only one does."""
    ours = {error.key for error in report.reading.errors[:1] if error.is_telling}
    changes = visit.tracker.fetch_changes(numbers if ours else ()).values()
    read = (Report(change.as_issue(), report.project, visit.config.frame_rules) for change in changes)
    quoting = [it.issue.number for it in read if any(error.key in ours for error in it.reading.errors)]
    return quoting[0] if len(quoting) == 1 else None


def _open_answers(db: Connection, repo: Repo) -> dict[int, Answer]:
    """An issue whose reporter has objected is never closed in bulk."""
    spared = actions.being_closed(db, repo) | inbox.disputed(db, repo)
    return {number: answer for number, answer in inbox.answers(db, repo, Selection()).items() if number not in spared}


def _originals(db: Connection, visit: Visit, answers: dict[int, Answer]) -> dict[int, Match]:
    """Go through the inbox's cards, which leave out what people have rejected."""
    cards = cards_of(db, visit, [number for number, answer in answers.items() if answer.duplicate])
    matches = ((card.issue.number, card.answer and card.answer.duplicate) for card in cards)
    return {number: match for number, match in matches if match and match.repo == visit.repo.name}
