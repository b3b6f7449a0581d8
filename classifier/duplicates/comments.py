"""The comments of every thread, as evidence of what that thread is about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.duplicates.storage import Arrays, Floats, Lists, Rows, Table, nested, unnested
from classifier.duplicates.view import Packed, View
from classifier.issues import Comment
from classifier.settings import FrameRules
from classifier.text.lines import lines_of
from classifier.text.terms import EMPTY_BAG, Bag, Terms, bag_of, term_of, terms_of, words
from classifier.traces import read

COMMENT_VIEWS = ("words", "crash")
# Of a longer thread, the first and the last half of this many comments are kept.
MOST_COMMENTS = 60
LETTERS_READ = 2000
# "Thanks!" and "+1" say nothing of the problem.
SHORTEST_COMMENT = 20


class ReadThreads(NamedTuple):
    """What was read from the comments of some threads, end to end."""

    lengths: NDArray[np.int32]
    checksums: Terms
    # Not a number for a comment with no date.
    posted: Floats
    bags: dict[str, Packed]

    @classmethod
    def of(cls, threads: Sequence[Sequence[Comment]], rules: FrameRules) -> "ReadThreads":
        kept = [_by_checksum(thread) for thread in threads]
        comments = [comment for thread in kept for comment in thread.values()]
        bags = [_bags_of(comment.body, rules) for comment in comments]
        return cls(
            np.array([len(thread) for thread in kept], np.int32),
            np.array([checksum for thread in kept for checksum in thread], np.uint32),
            np.array([it.created_at.timestamp() if it.created_at else np.nan for it in comments], np.float64),
            {name: Packed.of([each[name] for each in bags]) for name in COMMENT_VIEWS},
        )


class Comments:
    """Each comment has a row in every view. `table` gives its thread, which is a row of the issues' index."""

    def __init__(self, table: Table, threads: Lists, views: dict[str, View]) -> None:
        self.table = table
        self._threads = threads
        self.views = views

    @classmethod
    def empty(cls) -> "Comments":
        table = Table.empty(thread=np.int32, posted=np.float64, checksum=np.uint32)
        return cls(table, Lists.empty(comment=np.int32), {name: View() for name in COMMENT_VIEWS})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Comments":
        views = {name: View.from_arrays(unnested(name, arrays)) for name in COMMENT_VIEWS}
        return cls(Table(unnested("table", arrays)), Lists.from_arrays(unnested("threads", arrays)), views)

    def to_arrays(self) -> Arrays:
        arrays = nested("table", self.table.to_arrays()) | nested("threads", self._threads.to_arrays())
        for name, view in self.views.items():
            arrays |= nested(name, view.to_arrays())
        return arrays

    def put(self, thread: int, comments: Sequence[Comment], filed: float, rules: FrameRules) -> None:
        """Only new and edited comments are read. One with no date counts as posted when its issue was `filed`."""
        wanted = _by_checksum(comments)
        rows = {int(self.table["checksum"][row]): int(row) for row in self._threads.get(thread, "comment")}
        for checksum in rows.keys() - wanted.keys():
            self._write(rows.pop(checksum), "", rules)
        for checksum, comment in wanted.items():
            if checksum not in rows:
                row = rows[checksum] = len(self.table)
                posted = comment.created_at.timestamp() if comment.created_at else filed
                self.table.put(row, thread=thread, posted=posted, checksum=checksum)
                self._write(row, comment.body, rules)
        self._threads.put(thread, comment=np.array(list(rows.values()), np.int32))

    def extend(self, read: ReadThreads, filed: Floats) -> None:
        """Add the threads of new issues, which were `filed` at these times."""
        owners = np.arange(len(read.lengths)).repeat(read.lengths)
        posted = np.where(np.isnan(read.posted), filed[owners], read.posted)
        rows = len(self.table) + np.arange(len(owners))
        self.table.extend(thread=len(self._threads) + owners, posted=posted, checksum=read.checksums)
        self._threads.extend(read.lengths, comment=rows)
        for name, view in self.views.items():
            view.extend(read.bags[name])

    def on(self, threads: Rows, now: float) -> tuple[Rows, Rows]:
        """The comments posted by `now`, and to which of `threads` each belongs."""
        places, owners = self._threads.locate(threads)
        rows = self._threads.entries["comment"][places].astype(np.intp)
        posted = self.table["posted"][rows] <= now
        return rows[posted], owners[posted]

    def _write(self, row: int, body: str, rules: FrameRules) -> None:
        for name, bag in _bags_of(body, rules).items():
            self.views[name].put(row, bag)


def _by_checksum(comments: Sequence[Comment]) -> dict[int, Comment]:
    if len(comments) > MOST_COMMENTS:
        comments = [*comments[: MOST_COMMENTS // 2], *comments[-MOST_COMMENTS // 2 :]]
    return {term_of(f"{comment.created_at} {comment.body}"): comment for comment in comments}


def _bags_of(body: str, rules: FrameRules) -> dict[str, Bag]:
    bags = dict.fromkeys(COMMENT_VIEWS, EMPTY_BAG)
    if len(body) < SHORTEST_COMMENT:
        return bags
    reading = read(body, rules)
    bags["words"] = bag_of(words("\n".join(lines_of(reading.prose))[:LETTERS_READ]))
    if reading.fingerprint:
        bags["crash"] = bag_of(terms_of([f"fingerprint {reading.fingerprint}"]))
    return bags
