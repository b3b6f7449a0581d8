"""A project's releases in version order, and which of them are the first to hold a pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from packaging.version import Version

from classifier.issues import Change, Release
from classifier.text.versions import VERSION, comparable, project_names

# "v2.4.1", "widgets-cli@1.2.0-rc.1", "go1.21.0", "1.30.2+build5"
_TAG = re.compile(rf"(?P<prefix>.{{0,100}}?)[-_@/ ]?v?(?<![\d.])(?P<version>{VERSION})(?:\+[\w.]+)?", re.ASCII)
_PLAIN_PREFIXES = frozenset({"", "r", "rel", "release", "releases", "version"})
# A pull request that this many feature releases left out went to a side branch, or their lists have gaps.
MOST_RELEASES_PASSED = 2
# Most reporters run one of this many newest releases.
RECENT_RELEASES = 5


@dataclass(frozen=True, slots=True)
class Numbered:
    """A release of the project itself. `name` is its version as the tag spells it, without any prefix."""

    name: str
    version: Version
    release: Release

    @property
    def is_final(self) -> bool:
        return not (self.release.is_prerelease or self.version.is_prerelease)

    def came_before(self, moment: datetime | None) -> bool:
        """False where either date is unknown."""
        return bool(moment and self.release.published_at and self.release.published_at < moment)


class Releases:
    def __init__(self, releases: Iterable[Release], repo: str) -> None:
        releases = list(releases)
        self.numbered = sorted(_numbered(releases, repo), key=lambda each: each.version)
        self._by_version = {each.version: each for each in self.numbered}
        self._by_tag = {each.release.name: each for each in self.numbered}
        self._listing: dict[int, list[Release]] = defaultdict(list)
        for release in releases:
            for number in release.changes:
                self._listing[number].append(release)

    def at(self, version: Version) -> Numbered | None:
        return self._by_version.get(version)

    def listing(self, numbers: Collection[int]) -> list[Release]:
        """List the releases that name any of these pull requests, those of a monorepo's other packages included."""
        return [release for number in numbers for release in self._listing.get(number, ())]

    def first_to_hold(self, change: Change, copies: Collection[int] = ()) -> list[Numbered]:
        """List the first release of each branch that holds a merged pull request or a backport, lowest first."""
        if listing := self.listing([change.number, *copies]):
            tags = {release.name for release in listing} & self._by_tag.keys()
            return sorted((self._by_tag[tag] for tag in tags), key=lambda each: each.version)
        # Dates alone say nothing of a patch release, which may come from a maintenance branch.
        return [each for each in self._feature_releases_after(change.merged_at)[:1] if not each.release.changes]

    def surely_lack(self, change: Change) -> bool:
        """Whether a merged pull request that no release lists is known to be in none."""
        later = [each for each in self.numbered if not each.came_before(change.merged_at)]
        passed = len(self._feature_releases_after(change.merged_at))
        return bool(self.numbered) and all(each.release.changes for each in later) and passed < MOST_RELEASES_PASSED

    def count_between(self, start: datetime, end: datetime | None) -> int:
        """Count the final releases that came out from `start` on, and before `end` if that is given."""
        later = (each for each in self.numbered if each.is_final and each.release.published_at)
        return sum(not each.came_before(start) and (end is None or each.came_before(end)) for each in later)

    def final_from(self, first: Numbered) -> Numbered | None:
        """Give the release itself or, for a pre-release, the lowest final release that follows it."""
        later = (each for each in self.numbered if each.version >= first.version and each.is_final)
        return next((each for each in later if not each.came_before(first.release.published_at)), None)

    def before(self, later: Numbered) -> Numbered | None:
        """Give the highest lower version that was out when this one came. An unknown date counts as earlier."""
        lower = (each for each in reversed(self.numbered) if each.version < later.version)
        return next((each for each in lower if not later.came_before(each.release.published_at)), None)

    def _feature_releases_after(self, moment: datetime | None) -> list[Numbered]:
        """List the final x.y.0 releases that were branched off after that moment: no pre-release of them is older."""
        begun = max((each.version.release[:2] for each in self.numbered if each.came_before(moment)), default=())
        later = (each for each in self.numbered if moment and each.release.published_at and each.is_final)
        return [each for each in later if each.version.release[:2] > begun and not any(each.version.release[2:])]


def _numbered(releases: Collection[Release], repo: str) -> list[Numbered]:
    """Keep the tags with the project's own prefix, or else with the commonest. Other packages count otherwise."""
    tags = [(release, tag) for release in releases if (tag := _TAG.fullmatch(release.name.lower()))]
    prefixes = Counter(tag["prefix"] for _, tag in tags)
    own = prefixes.keys() & (_PLAIN_PREFIXES | project_names(repo)) or dict(prefixes.most_common(1))
    return [Numbered(tag["version"], comparable(tag["version"]), r) for r, tag in tags if tag["prefix"] in own]
