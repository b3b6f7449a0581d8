"""Step through a tracker's past issues one by one, knowing only what was known when each was filed."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cache

from classifier.batches import Map
from classifier.fixes.releases import Releases
from classifier.fixes.version_names import MOST_ISSUES, learn_version_names, learning_round, stated_versions
from classifier.issues import Change, Issue, Release, as_filed, in_filing_order
from classifier.model import DEFAULTS, Embedding, Model, kind_of, train
from classifier.settings import Progress, Settings, no_progress
from classifier.text.references import Project
from classifier.tracker import Tracker

# Trackers do not export when a label was added, so it counts as known this long after filing, or at closing.
LABELS_SETTLE = timedelta(days=7)
BEFORE_ANY_DATE = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Past:
    """A tracker's history. A pull request or a release with no date cannot be placed in it, and is never known."""

    repo: str
    issues: Sequence[Issue]
    changes: Sequence[Change] = ()
    releases: Sequence[Release] = ()
    # Those that were made before, by kind and number.
    embeddings: Mapping[tuple[str, int], Embedding] = field(default_factory=dict)


def as_each_was_filed(
    past: Past,
    first: int,
    settings: Settings = DEFAULTS,
    progress: Progress = no_progress,
    cores: Map = map,
) -> Iterator[tuple[Issue, Tracker]]:
    """Train on what was known when issue `first` was filed, then yield each issue as filed, with the tracker then.

    Raises ValueError when no issue has that number.
    """
    history = in_filing_order({issue.number: issue for issue in past.issues}.values())
    start = next((place for place, issue in enumerate(history) if issue.number == first), None)
    if start is None:
        raise ValueError(f"there is no issue {first}")
    clock = _filing_times(history)
    dated = in_filing_order(
        replace(it, created_at=it.created_at or it.merged_at) for it in past.changes if it.created_at or it.merged_at
    )
    issues = {issue.number: known_at(issue, clock[start]) for issue in history[:start]}
    changes = {it.number: _change_at(it, clock[start], issues) for it in dated if _by(it.created_at, clock[start])}

    def embed_all(model: Model) -> None:
        model.put_embeddings(past.embeddings.values())
        total, done = len(model.issues.unembedded() + model.changes.unembedded()), 0
        for batch in model.embed([*issues.values(), *changes.values()], settings):
            progress("Embedding", done := done + len(batch), total)

    known = list(issues.values()), list(changes.values())
    model = train(Project(past.repo), *known, settings, progress, cores=cores, add_embeddings=embed_all)

    def fetch(numbers: Collection[int]) -> Mapping[int, Issue]:
        return {number: issues[number] for number in numbers if number in issues}

    def fetch_changes(numbers: Collection[int]) -> Mapping[int, Change]:
        return {number: changes[number] for number in numbers if number in changes}

    def put(item: Issue | Change) -> None:
        (changes if isinstance(item, Change) else issues)[item.number] = item  # type: ignore[assignment]
        model.add(item, settings)
        model.put_embeddings(filter(None, [past.embeddings.get((kind_of(item), item.number))]))
        list(model.embed([item], settings))

    # When something happens, whether to a pull request, and its place in its list.
    upcoming = [(time, False, place) for place in range(start) for time in _moments(history[place])]
    upcoming += [
        (time, True, place)
        for place, it in enumerate(dated)
        for time in (it.created_at, it.merged_at, it.closed_at)
        if time
    ]
    upcoming = sorted(event for event in upcoming if event[0] > clock[start])
    tracker, learned_at = Tracker(past.repo, model, fetch, fetch, fetch_changes, Releases((), past.repo)), 0
    stated_at, published = cache(lambda place: stated_versions(history[place])), list[Release]()
    for place in range(start, len(history)):
        now, happened = clock[place], set()
        while upcoming and upcoming[0][0] <= now:
            happened.add(heapq.heappop(upcoming)[1:])
        for is_change, earlier in sorted(happened):
            put(_change_at(dated[earlier], now, issues) if is_change else known_at(history[earlier], now))
        out = [release for release in past.releases if _by(release.published_at, now)]
        if len(out) != len(published) or (out and learning_round(place) != learned_at):
            published, releases, learned_at = out, Releases(out, past.repo), learning_round(place)
            names = learn_version_names(list(map(stated_at, range(max(place - MOST_ISSUES, 0), place))), releases)
            tracker = replace(tracker, releases=releases, version_names=names)
        issue = as_filed(history[place])
        yield issue, tracker
        put(issue)
        for time in _moments(history[place]):
            heapq.heappush(upcoming, (time, False, place))
        progress("Replaying", place - start + 1, len(history) - start)


def known_at(issue: Issue, now: datetime) -> Issue:
    """An issue filed by `now`, as it stood then."""
    timed = zip(issue.comments, _comment_times(issue), strict=True)
    comments = tuple(comment for comment, time in timed if time and time <= now)
    labels = issue.labels if _labelled_at(issue) <= now else ()
    return replace(issue if _by(issue.closed_at, now) else as_filed(issue), labels=labels, comments=comments)


def _change_at(change: Change, now: datetime, issues: Mapping[int, Issue]) -> Change:
    merged_at = _by(change.merged_at, now)
    closed_at = None if change.merged_at and not merged_at else _by(change.closed_at, now)
    # A link to an issue that was not filed yet was edited in later.
    return replace(
        change, merged_at=merged_at, closed_at=closed_at, closes=tuple(n for n in change.closes if n in issues)
    )


def _by(moment: datetime | None, now: datetime) -> datetime | None:
    return moment if moment and moment <= now else None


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


def _moments(issue: Issue) -> set[datetime]:
    labelled_at = _labelled_at(issue) if issue.labels else None
    return set(filter(None, (*_comment_times(issue), issue.closed_at, labelled_at)))
