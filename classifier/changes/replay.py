"""A repository's pull requests and releases as they stood at some moment of its past."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache

from classifier.changes.keys import keys_of
from classifier.changes.log import ChangeLog
from classifier.changes.releases import Releases
from classifier.changes.version_names import MOST_ISSUES, is_time_to_relearn, learn_version_names, stated_versions
from classifier.issues import Issue
from classifier.project import Change, Release


class PastChanges:
    """Steps through the issues in filing order. What has no date cannot be placed in time, and is never known."""

    def __init__(self, repo: str, issues: Sequence[Issue], changes: Sequence[Change], releases: Sequence[Release]):
        self._repo, self._releases = repo, releases
        self._stated_at = cache(lambda place: stated_versions(issues[place]))
        self._places = {issue.number: place for place, issue in enumerate(issues)}
        self._changes = {change.number: change for change in changes}
        self._index = defaultdict(list)
        for number, change in sorted(self._changes.items()):
            for key in keys_of(change, repo.rpartition(":")[2]):
                self._index[key].append(number)
        self._published, self._known = 0, Releases((), repo)
        self._learned_at, self._names = 0, frozenset[str]()

    def when_filed(self, issue: Issue) -> ChangeLog:
        now, place = issue.created_at, self._places[issue.number]
        published = [release for release in self._releases if _by(release.published_at, now)]
        has_new_release = len(published) != self._published
        if has_new_release:
            self._published, self._known = len(published), Releases(published, self._repo)
        if has_new_release or (published and is_time_to_relearn(self._learned_at, place)):
            stated = [self._stated_at(earlier) for earlier in range(max(place - MOST_ISSUES, 0), place)]
            self._learned_at, self._names = place, learn_version_names(stated, self._known)

        def is_known(number: int) -> bool:
            change = self._changes.get(number)
            return bool(change and _by(change.created_at or change.merged_at, now))

        def fetch(numbers: Collection[int]) -> dict[int, Change]:
            return {number: self._as_it_stood(number, now, place) for number in numbers if is_known(number)}

        def with_keys(keys: Collection[str]) -> dict[str, list[int]]:
            found = {key: list(filter(is_known, self._index.get(key, ()))) for key in keys}
            return {key: numbers for key, numbers in found.items() if numbers}

        def files_merged_between(start: datetime, end: datetime) -> dict[int, Sequence[str]]:
            known = fetch(self._changes).values()
            return {c.number: c.files for c in known if c.merged_at and start < c.merged_at <= end}

        known, names = self._known, self._names
        return ChangeLog(self._repo, fetch, with_keys, files_merged_between, known, names, bool(self._changes))

    def _as_it_stood(self, number: int, now: datetime | None, place: int) -> Change:
        change = self._changes[number]
        # A link to an issue that was not filed yet was edited in later.
        closes = tuple(closed for closed in change.closes if self._places.get(closed, -1) < place)
        merged_at = _by(change.merged_at, now)
        closed_at = None if change.merged_at and not merged_at else _by(change.closed_at, now)
        return replace(change, merged_at=merged_at, closed_at=closed_at, closes=closes)


def _by(moment: datetime | None, now: datetime | None) -> datetime | None:
    return moment if moment and now and moment <= now else None
