"""Open issues that could be closed: those that are probably fixed, and clusters of duplicates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from bot.answer import Answer
from bot.comment.compose import ClosingReason
from bot.config import RepoConfig
from bot.feedback.closing import as_fixed
from bot.store import actions, threads
from bot.store.feedback import issue_subject
from bot.store.listings import inbox
from bot.store.listings.inbox import Selection
from bot.store.repos import Repo
from bot.web.dashboard.view_models.inbox_cards import cards_of
from bot.web.dashboard.visits import Visit
from classifier.answers import FixingChange, Match, Standing
from classifier.changes import ChangeLog, fixing_change
from classifier.fixes import standing
from classifier.issues import Issue, in_filing_order
from classifier.traces import read

ALL_OPEN = Selection(reviewed=None)


@dataclass(frozen=True)
class ProbablyFixed:
    issue: Issue
    standing: Standing
    # At least one of the two is set.
    change: FixingChange | None
    original: Match | None

    @property
    def fixed_through(self) -> int:
        """The number under which feedback on the fix is kept."""
        if self.change:
            return self.change.match or self.change.change.number
        assert self.original
        return self.original.issue.number

    @property
    def closing_reason(self) -> ClosingReason:
        if self.change:
            return as_fixed(self.change, self.original.issue if self.original else None)
        release = next((it.reference for it in self.standing.fixed_in if it.kind == "version"), None)
        return ClosingReason(original=self.original.issue if self.original else None, release=release)


@dataclass(frozen=True)
class Cluster:
    # The original, or the oldest open report if that is closed.
    kept: Issue
    duplicates: Sequence[tuple[Issue, Match]]

    @property
    def closing_reason(self) -> ClosingReason:
        return ClosingReason(as_duplicate=True, original=self.kept)


def probably_fixed(db: Connection, visit: Visit, log: ChangeLog) -> list[ProbablyFixed]:
    """Newest first. Pull requests are looked up afresh, as the fix is often younger than the stored answer."""
    repo, config, answers = visit.repo, visit.config, _open_answers(db, visit.repo)
    originals = _originals(db, visit, answers)
    wanted = [n for n, it in answers.items() if n in originals or it.likely_change or it.reading.fingerprint]
    issues, given = threads.by_number(db, repo, wanted), inbox.feedback_on(db, repo, wanted)
    found = (_why_fixed(issues[number], originals.get(number), log, config) for number in wanted if number in issues)
    return [
        it
        for it in found
        if it and given[it.issue.number].get(("fix", issue_subject(repo.name, it.fixed_through))) != "rejected"
    ]


def clusters(db: Connection, visit: Visit) -> list[Cluster]:
    """The largest first."""
    originals = _originals(db, visit, _open_answers(db, visit.repo))
    issues, members = threads.outlines(db, visit.repo, originals), defaultdict(list)
    for issue in in_filing_order(issues.values()):
        members[_root(issue.number, originals).number].append(issue)
    found, closing = [], actions.being_closed(db, visit.repo)
    for reports in members.values():
        root = _root(reports[0].number, originals)
        is_gone = root.is_closed or root.number in closing
        kept, *others = reports if is_gone else [root, *(it for it in reports if it.number != root.number)]
        found.append(Cluster(kept, [(issue, originals[issue.number]) for issue in others]))
    return sorted((it for it in found if it.duplicates), key=lambda it: (-len(it.duplicates), -it.kept.number))


def _open_answers(db: Connection, repo: Repo) -> dict[int, Answer]:
    closing = actions.being_closed(db, repo)
    return {number: answer for number, answer in inbox.answers(db, repo, ALL_OPEN).items() if number not in closing}


def _originals(db: Connection, visit: Visit, answers: dict[int, Answer]) -> dict[int, Match]:
    """Go through the inbox's cards, which leave out what maintainers have rejected."""
    cards = cards_of(db, visit, [number for number, answer in answers.items() if answer.duplicate])
    matches = ((card.issue.number, card.answer and card.answer.duplicate) for card in cards)
    return {number: match for number, match in matches if match and match.repo == visit.repo.name}


def _root(number: int, originals: dict[int, Match]) -> Issue:
    """Confirmed links may run in a circle, whose lowest number then stands for it."""

    def chain(start: int) -> Iterator[Issue]:
        seen = set()
        while start in originals and start not in seen:
            seen.add(start)
            yield originals[start].issue
            start = originals[start].issue.number

    *_, last = chain(number)
    return min(chain(last.number), key=lambda issue: issue.number, default=last)


def _why_fixed(issue: Issue, original: Match | None, log: ChangeLog, config: RepoConfig) -> ProbablyFixed | None:
    if issue.state_reason == "reopened" or (original and not original.issue.is_closed):
        return None
    reports = [issue, *([original.issue] if original else [])]
    reading = read(issue.body, config.frame_rules, issue.title) if log.has_changes else None
    if change := fixing_change(log, reports, issue, reading) if reading else None:
        found, fixed_at = change.standing, change.released_at or change.change.merged_at
    elif original:
        found, fixed_at = standing(issue, original), original.issue.closed_at
    else:
        return None
    is_fixed = found.kind in ("outdated", "unreleased") or (found.kind == "fixed" and _came_before(issue, fixed_at))
    return ProbablyFixed(issue, found, change, original) if is_fixed else None


def _came_before(issue: Issue, fixed_at: datetime | None) -> bool:
    """A later report with no version may as well be a regression."""
    return bool(issue.created_at and fixed_at and issue.created_at < fixed_at)
