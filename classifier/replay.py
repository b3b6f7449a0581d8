"""Step through a tracker's past issues one by one, knowing only what was known when each was filed."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from classifier.issues import Issue, in_filing_order
from classifier.model import DEFAULTS, train
from classifier.settings import Progress, Settings, no_progress
from classifier.triage import Source

# Trackers do not export when a label was added, so it counts as known this long after filing, or at closing.
LABELS_SETTLE = timedelta(days=7)
BEFORE_ANY_DATE = datetime.min.replace(tzinfo=UTC)


def as_each_was_filed(
    issues: Sequence[Issue],
    first: int,
    repo: str,
    settings: Settings = DEFAULTS,
    progress: Progress = no_progress,
) -> Iterator[tuple[Issue, Source]]:
    """Train on what was known when issue `first` was filed, then yield each issue as filed, with the tracker then.

    Raises ValueError when no issue has that number.
    """
    history = in_filing_order({issue.number: issue for issue in issues}.values())
    start = next((place for place, issue in enumerate(history) if issue.number == first), None)
    if start is None:
        raise ValueError(f"there is no issue {first}")
    clock = _filing_times(history)
    known = {issue.number: known_at(issue, clock[start]) for issue in history[:start]}
    model = train(list(known.values()), settings, progress)

    def fetch(numbers: Collection[int]) -> Mapping[int, Issue]:
        return {number: known[number] for number in numbers if number in known}

    upcoming = [(time, place) for place in range(start) for time in _changes(history[place]) if time > clock[start]]
    heapq.heapify(upcoming)
    for place in range(start, len(history)):
        changed = set()
        while upcoming and upcoming[0][0] <= clock[place]:
            changed.add(heapq.heappop(upcoming)[1])
        for earlier in sorted(changed):
            updated = known[history[earlier].number] = known_at(history[earlier], clock[place])
            model.add(updated, settings)

        issue = as_filed(history[place])
        yield issue, Source(repo, model, fetch)
        known[issue.number] = issue
        model.add(issue, settings)
        for time in _changes(history[place]):
            heapq.heappush(upcoming, (time, place))
        progress("Replaying", place - start + 1, len(history) - start)


def as_filed(issue: Issue) -> Issue:
    filed = Issue(issue.number, issue.title, issue.body, issue.author, issue.created_at)
    return replace(filed, url=issue.url, author_association=issue.author_association)


def known_at(issue: Issue, now: datetime) -> Issue:
    """An issue filed by `now`, as it stood then."""
    timed = zip(issue.comments, _comment_times(issue), strict=True)
    comments = tuple(comment for comment, time in timed if time and time <= now)
    labels = issue.labels if _labelled_at(issue) <= now else ()
    if issue.closed_at and issue.closed_at <= now:
        return replace(issue, labels=labels, comments=comments)
    return replace(as_filed(issue), labels=labels, comments=comments)


def _filing_times(history: Sequence[Issue]) -> list[datetime]:
    times = [BEFORE_ANY_DATE]
    for issue in history:
        times.append(issue.created_at or times[-1])
    return times[1:]


def _labelled_at(issue: Issue) -> datetime:
    """With no dates at all, file order is the only clock, and labels are known to the next issue."""
    settled = issue.created_at and issue.created_at + LABELS_SETTLE
    return min(filter(None, (issue.closed_at, settled)), default=BEFORE_ANY_DATE)


def _comment_times(issue: Issue) -> list[datetime | None]:
    """An undated comment is known with the next dated one, or at closing; None is never."""
    time = issue.closed_at or (None if issue.created_at else BEFORE_ANY_DATE)
    times = []
    for comment in reversed(issue.comments):
        time = comment.created_at or time
        times.append(time)
    return times[::-1]


def _changes(issue: Issue) -> set[datetime]:
    labelled_at = _labelled_at(issue) if issue.labels else None
    return set(filter(None, (*_comment_times(issue), issue.closed_at, labelled_at)))
