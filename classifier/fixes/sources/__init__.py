"""The places where fixes are looked for. A new one is a module that fits `FixFinder`, and a line in `SOURCES`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from classifier.answers import Fix, FixSource, Match
from classifier.fixes.sources import comments
from classifier.issues import Issue


class FixFinder(Protocol):
    def find(self, issue: Issue, matches: Sequence[Match]) -> Iterator[Fix]:
        """Yield the fixes for these matches, with `shown` set on each that is sure enough to quote."""

    def reread(self, source: FixSource, thread: Issue) -> FixSource | None:
        """Give a stored source its text as it is now, or None if that is gone. Stored answers hold no text."""


SOURCES: dict[str, FixFinder] = {"comment": comments}
