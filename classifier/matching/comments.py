"""The comments of every thread, as evidence of what that thread is about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.issues import Comment
from classifier.matching.arrays import Arrays, Floats, Lists, Rows, Table, nested, unnested
from classifier.matching.bags import EMPTY_BAG, Bags, Packed
from classifier.matching.profile import comment_bag
from classifier.settings import FrameRules
from classifier.text.terms import Terms, term_of

# Of a longer thread, the first and the last half of this many comments are kept.
MOST_COMMENTS = 60


class ReadThreads(NamedTuple):
    """What was read from the comments of some threads, end to end."""

    lengths: NDArray[np.int32]
    checksums: Terms
    # Not a number for a comment with no date.
    posted: Floats
    bags: Packed

    @classmethod
    def of(cls, threads: Sequence[Sequence[Comment]], rules: FrameRules) -> "ReadThreads":
        kept = [_by_checksum(thread) for thread in threads]
        comments = [comment for thread in kept for comment in thread.values()]
        return cls(
            np.array([len(thread) for thread in kept], np.int32),
            np.array([checksum for thread in kept for checksum in thread], np.uint32),
            np.array([it.created_at.timestamp() if it.created_at else np.nan for it in comments], np.float64),
            Packed.of(comment_bag(comment.body, rules) for comment in comments),
        )


class Comments:
    """Each comment has a row. `table` gives its thread, which is a row of the index."""

    def __init__(self, table: Table, threads: Lists, bags: Bags) -> None:
        self.table, self._threads, self.bags = table, threads, bags

    @classmethod
    def empty(cls) -> "Comments":
        return cls(
            Table.empty(thread=np.int32, posted=np.float64, checksum=np.uint32), Lists.empty(comment=np.int32), Bags()
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Comments":
        table, threads, bags = (unnested(name, arrays) for name in ("table", "threads", "bags"))
        return cls(Table(table), Lists.from_arrays(threads), Bags.from_arrays(bags))

    def to_arrays(self) -> Arrays:
        return nested(table=self.table.to_arrays(), threads=self._threads.to_arrays(), bags=self.bags.to_arrays())

    def put(self, thread: int, comments: Sequence[Comment], filed: float, rules: FrameRules) -> None:
        """Only new and edited comments are read. One with no date counts as posted when its issue was `filed`."""
        wanted = _by_checksum(comments)
        rows = {int(self.table["checksum"][row]): int(row) for row in self._threads.get(thread, "comment")}
        for checksum in rows.keys() - wanted.keys():
            self.bags.put(rows.pop(checksum), EMPTY_BAG)
        for checksum, comment in wanted.items():
            if checksum not in rows:
                row = rows[checksum] = len(self.table)
                posted = comment.created_at.timestamp() if comment.created_at else filed
                self.table.put(row, thread=thread, posted=posted, checksum=checksum)
                self.bags.put(row, comment_bag(comment.body, rules))
        self._threads.put(thread, comment=np.array(list(rows.values()), np.int32))

    def extend(self, read: ReadThreads, filed: Floats) -> None:
        """Add the threads of new issues, which were `filed` at these times."""
        owners = np.arange(len(read.lengths)).repeat(read.lengths)
        posted = np.where(np.isnan(read.posted), filed[owners], read.posted)
        rows = len(self.table) + np.arange(len(owners))
        self.table.extend(thread=len(self._threads) + owners, posted=posted, checksum=read.checksums)
        self._threads.extend(read.lengths, comment=rows)
        self.bags.extend(read.bags)

    def on(self, threads: Rows, now: float) -> tuple[Rows, Rows]:
        """The comments posted by `now`, and to which of `threads` each belongs."""
        places, owners = self._threads.locate(threads)
        rows = self._threads.entries["comment"][places].astype(np.intp)
        posted = self.table["posted"][rows] <= now
        return rows[posted], owners[posted]


def _by_checksum(comments: Sequence[Comment]) -> dict[int, Comment]:
    if len(comments) > MOST_COMMENTS:
        comments = [*comments[: MOST_COMMENTS // 2], *comments[-MOST_COMMENTS // 2 :]]
    return {term_of(f"{comment.created_at} {comment.body}"): comment for comment in comments}
