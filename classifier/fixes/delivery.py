"""Tell where a problem stands for a reporter, from its pull request, the releases and the reporter's version."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from classifier.fixes.model import FixedIn, Standing, StandingKind
from classifier.fixes.releases import Numbered, Releases
from classifier.issues import Change, Release
from classifier.text.versions import comparable, is_development


@dataclass(frozen=True, slots=True)
class Delivery:
    """How far a pull request has come for one reporter. `release` is the first to hold it, on their branch."""

    standing: Standing
    release: Release | None = None


def delivery(change: Change, copies: Collection[int], releases: Releases, version: str | None) -> Delivery:
    """`copies` are the numbers of its merged backports, or of the original that it is a backport of."""

    def told(kind: StandingKind, first: Numbered | None = None, named: Numbered | None = None) -> Delivery:
        versions = [FixedIn("version", named.name)] if named else []
        fixed_at = (first and first.release.published_at) or change.merged_at
        standing = Standing(
            kind,
            (*versions, FixedIn("pull", str(change.number))),
            version,
            fixed_at=fixed_at,
            merged_at=change.merged_at,
        )
        return Delivery(standing, first.release if first else next(iter(releases.listing([change.number])), None))

    if not change.merged_at:
        return told("fix_pending")
    holders = releases.first_to_hold(change, copies)
    if not holders:
        is_missing = releases.surely_lack(change) and not releases.listing([change.number, *copies])
        return told("unreleased" if is_missing and not _is_past_every_release(version, releases) else "fixed")
    if version and (held := _held_since(version, holders, releases, change)):
        final = releases.final_from(held)
        return told("regression", held, final if final and final.version <= comparable(version) else held)

    ahead = [each for each in holders if each.version > comparable(version)] if version else holders[::-1]
    if not ahead:
        # Only an older branch has it so far.
        return told("unreleased", holders[-1])
    first = next((each for each in ahead if releases.final_from(each)), ahead[0])
    final = releases.final_from(first)
    if not (final or (version and comparable(version).is_prerelease)):
        return told("unreleased", first, first)
    is_missing = version is not None and not _may_hold(version, first, releases, change)
    return told("outdated" if is_missing else "fixed", first, final or first)


def _held_since(version: str, holders: Sequence[Numbered], releases: Releases, change: Change) -> Numbered | None:
    """Find the release from which this version has the change, if it surely has."""
    ours = comparable(version)
    below = [each for each in holders if each.version <= ours]
    if not below or below[-1].version.release[:2] == ours.release[:2]:
        return below[-1] if below else None
    # A backport to 1.9 says nothing of 2.0, if that came out first or the fix is listed for 2.1 too.
    own = releases.at(ours)
    is_earlier = own and (own.came_before(change.merged_at) or own.came_before(below[-1].release.published_at))
    return None if is_earlier or len(below) < len(holders) else below[-1]


def _may_hold(version: str, first: Numbered, releases: Releases, change: Change) -> bool:
    """Whether a version that sorts below the release may have the change all the same."""
    ours, own = comparable(version), releases.at(comparable(version))
    if not first.release.changes and not (own and own.came_before(change.merged_at)):
        # Only dates point at that release, and a patch release since the merge may have it too.
        return True
    if is_development(version):
        # It was built at some time before the next release.
        following = next((each for each in releases.numbered if each.version > ours and each.is_final), None)
        return not (following and following.came_before(change.merged_at))
    # "2.14" may be short for 2.14.6.
    is_short = len(ours.release) < len(first.version.release) and first.version.release[:2] == ours.release
    return is_short and not (own and own.name == version)


def _is_past_every_release(version: str | None, releases: Releases) -> bool:
    """Whether the reporter runs a release that is not on record, as when a project has stopped tagging them."""
    return bool(version and not is_development(version) and comparable(version) > releases.numbered[-1].version)
