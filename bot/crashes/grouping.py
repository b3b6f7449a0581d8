"""Works out which fingerprints are one problem, from duplicate marks and from maintainers' merges and splits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from bot.store.crashes import Entry
from classifier.matching.problems import Problems


def group_fingerprints(entries: Mapping[int, Entry], placed: Collection[Sequence[str]]) -> list[list[str]]:
    """Returns the groups of two fingerprints or more. Among those that maintainers `placed`, marks no longer count."""
    decided = {fingerprint for part in placed for fingerprint in part}
    marked = [pair for pair in _marked_pairs(entries) if not decided.issuperset(pair)]
    return [group for group in unite([*placed, *marked]) if len(group) > 1]


def unite(sets: Iterable[Sequence[str]]) -> list[list[str]]:
    """Unites the sets that overlap."""
    # Slow to import, and few commands need it.
    from scipy.cluster.hierarchy import DisjointSet

    united = DisjointSet()
    for members in sets:
        for member in members:
            united.add(member)
            united.merge(members[0], member)
    return sorted(map(sorted, united.subsets()))


def problems_of(entries: Mapping[int, Entry]) -> Problems:
    return Problems((number, entry.original) for number, entry in entries.items() if entry.original)


def _marked_pairs(entries: Mapping[int, Entry]) -> list[tuple[str, str]]:
    """Pairs a fingerprint with the one that most of its reports are marked as duplicates of.

    It follows only one, so that a crash with many causes does not join all of them into one problem.
    """
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for root, *others in problems_of(entries):
        members = (entries[number] for number in (root, *reversed(others)) if number in entries)
        shown = [entry.fingerprint for entry in members if entry.fingerprint]
        for fingerprint in shown[1:]:
            if fingerprint != shown[0]:
                votes[fingerprint][shown[0]] += 1
    return [(fingerprint, targets.most_common(1)[0][0]) for fingerprint, targets in votes.items()]
