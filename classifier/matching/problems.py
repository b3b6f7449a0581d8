"""Which reports belong together. A problem is an original with all that were marked as its duplicates, in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

# A longer chain is cut here, so that no tracker can make a query slow.
LONGEST_CHAIN = 50
MOST_REPORTS = 500
EVER = float("inf")


class Problems:
    """Marks may point outside the history, forwards, or in a circle. Those made after `until` are ignored."""

    def __init__(self, marks: Iterable[tuple[int, int]] = ()) -> None:
        self._originals: dict[int, tuple[int, float]] = {}
        self._repeats: defaultdict[int, set[int]] = defaultdict(set)
        for number, original in marks:
            self.mark(number, original)

    def mark(self, number: int, original: int | None, at: float = 0) -> None:
        if earlier := self._originals.pop(number, None):
            self._repeats[earlier[0]].discard(number)
        if original is not None and original != number:
            self._originals[number] = original, at
            self._repeats[original].add(number)

    def chain(self, number: int, until: float = EVER) -> list[int]:
        """The way from a report to its problem's root, which is last. A circle's root is its lowest number."""
        chain = [number]
        while len(chain) < LONGEST_CHAIN and (mark := self._originals.get(chain[-1])) and mark[1] <= until:
            if mark[0] in chain:
                return chain[: chain.index(min(chain[chain.index(mark[0]) :])) + 1]
            chain.append(mark[0])
        return chain

    def root(self, number: int, until: float = EVER, among: Callable[[int], bool] = lambda _: True) -> int:
        """The last report on that way which is `among` those that count."""
        if number not in self._originals:
            return number
        return next(filter(among, reversed(self.chain(number, until))), number)

    def reports(self, number: int, until: float = EVER) -> list[int]:
        """All reports of the problem that this is one of: its root, then the others, newest first."""
        reports = self.chain(number, until)[-1:]
        for report in reports:
            if len(reports) < MOST_REPORTS:
                reports += (
                    n for n in self._repeats.get(report, ()) if self._originals[n][1] <= until and n != reports[0]
                )
        return [reports[0], *sorted(reports[1:], reverse=True)]

    def __iter__(self) -> Iterator[list[int]]:
        """The reports of each problem that has several."""
        return map(self.reports, sorted({self.root(number) for number in self._originals}))
