"""Follow a pull request to its backports and reverts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from classifier.changes.keys import Relation, link_key
from classifier.changes.links import backported_by
from classifier.changes.log import ChangeLog
from classifier.project import Change

MOST_REVERTS_FOLLOWED = 4


@dataclass(frozen=True, slots=True)
class Lineage:
    """`change` is the pull request itself or, where its revert was reverted, the one that brought it back."""

    change: Change
    # Its merged backports, and what it is a backport of.
    copies: frozenset[int] = frozenset()
    is_backport: bool = False
    is_reverted: bool = False


def lineages(numbers: Collection[int], log: ChangeLog) -> dict[int, Lineage]:
    """Trace the pull requests that are open or merged. Abandoned and unknown ones are left out."""
    changes = [c for c in log.fetch(numbers).values() if c.merged_at or not c.closed_at] if numbers else []
    reverts, backports = _merged_that("reverts", changes, log), _merged_that("backports", changes, log)
    traced = {}
    for change in changes:
        originals = backported_by(change.title, change.body, log.repo.rpartition(":")[2])
        copies = [copy for copy in backports.get(change.number, ()) if not _merged_that("reverts", [copy], log)]
        lineage = Lineage(change, frozenset([*originals, *(copy.number for copy in copies)]), bool(originals))
        traced[change.number] = _after_reverts(lineage, reverts.get(change.number, []), log)
    return traced


def _after_reverts(lineage: Lineage, reverts: list[Change], log: ChangeLog) -> Lineage:
    for _ in range(MOST_REVERTS_FOLLOWED):
        if not reverts:
            return lineage
        restored = _merged_that("reverts", reverts[-1:], log).get(reverts[-1].number)
        if not restored:
            break
        lineage = Lineage(restored[-1])
        reverts = _merged_that("reverts", restored[-1:], log).get(restored[-1].number, [])
    return Lineage(lineage.change, is_reverted=True)


def _merged_that(relation: Relation, changes: Collection[Change], log: ChangeLog) -> Mapping[int, list[Change]]:
    """Find, by the number of each change, the later merged pull requests that revert or backport it."""
    keys = {link_key(relation, change.number): change.number for change in changes if change.merged_at}
    found = log.with_keys(keys) if keys else {}
    others = log.fetch({number for numbers in found.values() for number in numbers}) if found else {}
    merged = {
        keys[key]: [others[n] for n in numbers if n > keys[key] and n in others and others[n].merged_at]
        for key, numbers in found.items()
    }
    return {number: later for number, later in merged.items() if later}
