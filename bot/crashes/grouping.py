"""Works out which fingerprints are one problem, from duplicate marks and from maintainers' merges and splits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from bot.store.crashes import Entry

Member = TypeVar("Member", bound=str | int)


def group_fingerprints(entries: Mapping[int, Entry], placed: Collection[Sequence[str]]) -> list[list[str]]:
    """Returns the groups of two fingerprints or more. Among those that maintainers `placed`, marks no longer count."""
    decided = {fingerprint for part in placed for fingerprint in part}
    marked = [pair for pair in _marked_pairs(entries) if not decided.issuperset(pair)]
    return [group for group in unite([*placed, *marked]) if len(group) > 1]


def unite(sets: Iterable[Collection[Member]]) -> list[list[Member]]:
    """Unites the sets that overlap. SciPy's `DisjointSet` would do, but is slow to import for every command."""
    set_of: dict[Member, set[Member]] = {}
    for members in sets:
        *smaller, largest = sorted((set_of.setdefault(member, {member}) for member in members), key=len)
        for other in smaller:
            if other is not largest:
                largest |= other
                set_of |= dict.fromkeys(other, largest)
    return sorted(sorted(united) for united in {id(united): united for united in set_of.values()}.values())


def duplicate_chains(entries: Mapping[int, Entry]) -> list[list[int]]:
    """Returns the issues that duplicate marks connect: each chain's root first, then the rest, newest first."""
    originals = {number: entry.original for number, entry in entries.items() if entry.original}
    # A circle has no issue without an original, and starts at its oldest.
    roots = (
        (min(chain, key=lambda number: (number in originals, number)), chain) for chain in unite(originals.items())
    )
    return sorted([root, *(number for number in reversed(chain) if number != root)] for root, chain in roots)


def _marked_pairs(entries: Mapping[int, Entry]) -> list[tuple[str, str]]:
    """Pairs a fingerprint with the one that most of its reports are marked as duplicates of.

    It follows only one, so that a crash with many causes does not join all of them into one problem.
    """
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for root, *others in duplicate_chains(entries):
        members = (entries[number] for number in (root, *reversed(others)) if number in entries)
        shown = [entry.fingerprint for entry in members if entry.fingerprint]
        for fingerprint in shown[1:]:
            if fingerprint != shown[0]:
                votes[fingerprint][shown[0]] += 1
    return [(fingerprint, targets.most_common(1)[0][0]) for fingerprint, targets in votes.items()]
