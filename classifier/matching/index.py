"""A repository's issues, or its pull requests: the terms of each, and the facts of its history. It holds no text."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from classifier.batches import Batches
from classifier.issues import Change, Issue
from classifier.matching.arrays import Arrays, Flags, Floats, LabelSets, Table, nested, unnested
from classifier.matching.bags import EMPTY_BAG, Bag, Bags, Packed
from classifier.matching.comments import Comments, ReadThreads
from classifier.matching.pointers import Link, Links, Relation, links_of
from classifier.matching.problems import EVER, Problems
from classifier.matching.profile import Profile
from classifier.matching.templates import Templates, bag_of_lines
from classifier.report import Report
from classifier.settings import FrameRules
from classifier.text.references import Project
from classifier.text.terms import term_of

Item = Issue | Change

UNDATED = 0.0
NO_AUTHOR = 0
# The share of rows that deleted issues may leave empty, before the index is built afresh.
MOST_UNUSED_ROWS = 0.02

_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(
        ("present", "by_maintainer", "declined", "is_tracking", "is_chinese", "in_reporters_code"), np.bool_
    ),
    # Of all that its report is read from, and of the text that came of it.
    **dict.fromkeys(("checksum", "text_checksum", "author"), np.uint32),
    **dict.fromkeys(("filed", "closed", "answered"), np.float64),
    **{"number": np.int64, "length": np.int32, "fingerprint": "S32"},
}


class Reader(NamedTuple):
    project: Project
    rules: FrameRules

    def report_of(self, item: Item) -> Report:
        return Report(item.as_issue() if isinstance(item, Change) else item, *self)


@dataclass(eq=False)
class Index:
    """Rows are in filing order, and are never reused. Times are in seconds since 1970."""

    table: Table = field(default_factory=lambda: Table.empty(**_COLUMNS))
    bags: Bags = field(default_factory=Bags)
    comments: Comments = field(default_factory=Comments.empty)
    templates: Templates = field(default_factory=lambda: Templates(Bags()))
    links: Links = field(default_factory=Links)
    # Each issue's labels, which are its vote when it is a neighbour.
    label_sets: LabelSets = field(default_factory=LabelSets.empty)

    def __post_init__(self) -> None:
        present = np.flatnonzero(self.table["present"])
        self.rows: dict[int, int] = dict(zip(self.table["number"][present].tolist(), present.tolist(), strict=True))
        self.problems = Problems()
        self._mark_duplicates(self.links)
        # These outlive a model, and so are stored apart from it.
        self._embeddings: Table | None = None

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Index":
        return cls(
            Table(unnested("table", arrays)),
            Bags.from_arrays(unnested("bags", arrays)),
            Comments.from_arrays(unnested("comments", arrays)),
            Templates(Bags.from_arrays(unnested("templates", arrays))),
            Links.from_arrays(unnested("links", arrays)),
            LabelSets.from_arrays(unnested("label_sets", arrays)),
        )

    def to_arrays(self) -> Arrays:
        return nested(
            table=self.table.to_arrays(),
            bags=self.bags.to_arrays(),
            comments=self.comments.to_arrays(),
            templates=self.templates.lines.to_arrays(),
            links=self.links.to_arrays(),
            label_sets=self.label_sets.to_arrays(),
        )

    def profile_of(self, report: Report) -> Profile:
        return Profile(report, self.templates.own_lines(report))

    def add(self, item: Item, reader: Reader, *, read_again: bool = False) -> None:
        """Insert or update. Only the text that has changed is read again."""
        report, row = reader.report_of(item), self.rows.get(item.number, len(self.table))
        is_read = item.number in self.rows and _checksum(report) == self.table["checksum"][row]
        filed = self._put_facts(row, report.issue)
        if not is_read:
            self.templates.learn(row, item.body)
        if read_again or not is_read:
            facts, bag = self._read(report)
            self._put_text(row, facts)
            self.bags.put(row, bag)
        self._put_links(item.number, links_of(item, report, filed))
        self.comments.put(row, report.issue.comments, filed, reader.rules)

    def remove(self, number: int) -> None:
        if (row := self.rows.pop(number, None)) is not None:
            self.bags.put(row, EMPTY_BAG)
            self.templates.lines.put(row, EMPTY_BAG)
            self.comments.put(row, (), UNDATED, FrameRules())
            self._put_links(number, [])
            self.label_sets.put(row, ())
            self._put_text(row, dict.fromkeys(_COLUMNS.keys() - {"filed"}, 0) | {"fingerprint": ""})

    def updated(self, items: Sequence[Item], changed: Container[int], reader: Reader, batches: Batches) -> "Index":
        """Give the index of these items, which are in filing order. If this one can be kept, only the `changed` and
        the new are read."""
        index = self if self._can_be_continued(items) else Index()
        template_lines = index.templates.lines_in_each()
        known, new = [i for i in items if i.number in index.rows], [i for i in items if i.number not in index.rows]
        for number in index.rows.keys() - {item.number for item in known}:
            index.remove(number)
        for item in (item for item in known if item.number in changed):
            index.add(item, reader)
        for _, lines in batches.run("Learning templates", lambda it: Packed.of(bag_of_lines(i.body) for i in it), new):
            index.templates.lines.extend(lines)
        is_outdated = index.templates.lines_in_each()[: len(template_lines)] != template_lines
        for item in (item for item in known if is_outdated[index.rows[item.number]]):
            index.add(item, reader, read_again=True)
        index._extend(new, reader, batches)
        return index

    def filed_before(self, filed: float, row: int) -> Flags:
        """For every row, whether it is there and was filed earlier. Of two in one second, the lower row was."""
        earlier: Flags = self.table["filed"] < filed
        earlier[:row] |= self.table["filed"][:row] == filed
        earlier &= self.table["present"]
        return earlier

    def prepare_searches(self, zones: Sequence[str]) -> None:
        self.bags.prepare(zones)
        self.comments.bags.prepare(["words", "fingerprint"])

    def embeddings(self) -> tuple[Floats, Flags] | None:
        """Every row's vector, and whether it has one yet."""
        if self._embeddings is None:
            return None
        self._embeddings.grow_to(len(self.table))
        return self._embeddings["vector"], self._embeddings["known"]

    def unembedded(self) -> list[int]:
        """The numbers that have no vector yet, newest first."""
        embeddings = self.embeddings()
        lacking = self.table["present"] & ~embeddings[1] if embeddings else self.table["present"]
        return list(self.table["number"][lacking][::-1].tolist())

    def lacks_embedding(self, number: int) -> bool:
        embeddings = self.embeddings()
        return number in self.rows and not (embeddings and embeddings[1][self.rows[number]])

    def put_embedding(self, number: int, text_checksum: int, vector: Floats) -> None:
        """The vector of a text that has changed since is ignored."""
        if (row := self.rows.get(number)) is not None and self.table["text_checksum"][row] == text_checksum:
            if self._embeddings is None:
                self._embeddings = Table({"vector": np.zeros((0, len(vector)), np.float32), "known": np.zeros(0, bool)})
                self._embeddings.grow_to(len(self.table))
            self._embeddings.put(row, vector=vector, known=True)

    def _extend(self, items: Sequence[Item], reader: Reader, batches: Batches) -> None:
        first, stage = (
            len(self.table),
            "Indexing pull requests" if items and isinstance(items[0], Change) else "Indexing issues",
        )
        for row, item in enumerate(items, first):
            self._put_facts(row, item.as_issue() if isinstance(item, Change) else item)

        def read_batch(batch: Sequence[Item]) -> tuple[list[dict[str, Any]], Packed, list[list[Link]], ReadThreads]:
            reports = list(map(reader.report_of, batch))
            facts, bags = zip(*map(self._read, reports), strict=True)
            times = (float(self.table["filed"][self.rows[item.number]]) for item in batch)
            threads = ReadThreads.of([report.issue.comments for report in reports], reader.rules)
            return list(facts), Packed.of(bags), list(map(links_of, batch, reports, times)), threads

        for batch, (facts, bags, links, threads) in batches.run(stage, read_batch, items):
            for item, its_facts, its_links in zip(batch, facts, links, strict=True):
                self._put_text(self.rows[item.number], its_facts)
                self._put_links(item.number, its_links)
            self.comments.extend(threads, self.table["filed"][len(self.bags) :])
            self.bags.extend(bags)

    def _read(self, report: Report) -> tuple[dict[str, Any], Bag]:
        profile = self.profile_of(report)
        bag = profile.bag()
        facts = {
            "checksum": _checksum(report),
            "text_checksum": text_checksum(report),
            "fingerprint": report.reading.fingerprint or "",
            "length": len(bag.within("words")),
            "is_tracking": report.is_tracking,
            "in_reporters_code": bool(report.reading.crash and report.reading.crash.in_reporters_code),
            "is_chinese": profile.is_chinese,
        }
        return facts, bag

    def _put_text(self, row: int, facts: Mapping[str, Any]) -> None:
        if self._embeddings and facts["text_checksum"] != self.table["text_checksum"][row]:
            self._embeddings.put(row, vector=0, known=False)
        self.table.put(row, **facts)

    def _put_facts(self, row: int, issue: Issue) -> float:
        """An issue with no date counts as filed together with the one added before it."""
        if issue.created_at:
            filed = issue.created_at.timestamp()
        else:
            filed = self.table["filed"][min(row, len(self.table) - 1)] if len(self.table) else UNDATED
        closed = issue.closed_at.timestamp() if issue.closed_at else filed if issue.is_closed else EVER
        self.table.put(row, number=issue.number, present=True, filed=filed, closed=closed, author=author_of(issue))
        self.table.put(row, by_maintainer=issue.by_maintainer, declined=issue.state_reason == "not_planned")
        self.table.put(row, answered=_answered_at(issue, filed))
        self.rows[issue.number] = row
        self.label_sets.put(row, issue.labels)
        return float(filed)

    def _put_links(self, number: int, links: Sequence[Link]) -> None:
        self.links.put(number, links)
        self.problems.mark(number, None)
        self._mark_duplicates(links)

    def _mark_duplicates(self, links: Iterable[Link]) -> None:
        for link in (link for link in links if link.relation == Relation.DUPLICATES):
            self.problems.mark(link.source, link.target, link.at)

    def _can_be_continued(self, items: Sequence[Item]) -> bool:
        rows = [self.rows.get(item.number, len(self.table)) for item in items]
        still_used = sum(row < len(self.table) for row in rows)
        return rows == sorted(rows) and still_used >= (1 - MOST_UNUSED_ROWS) * len(self.table)


def text_checksum(report: Report) -> int:
    return term_of(f"{report.issue.title}\n{report.text}")


def author_of(issue: Issue) -> int:
    return term_of(issue.author) if issue.author else NO_AUTHOR


def _answered_at(issue: Issue, filed: float) -> float:
    """When a maintainer first replied. Where roles are unknown, anyone but the reporter may be one."""
    replies = (
        it for it in issue.comments if not issue.is_by_reporter(it) and (it.by_maintainer or not it.author_association)
    )
    return next((it.created_at.timestamp() if it.created_at else filed for it in replies), EVER)


def _checksum(report: Report) -> int:
    issue = report.issue
    return term_of("\n".join([issue.title, issue.body, *report.replies, *(it.text for it in issue.attachments)]))
