"""The few issues, pull requests and pages that are worth a close look: a query's nearest neighbours, and where people
sent the reporters of those."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifier.matching.arrays import Flags, Floats, Rows, best
from classifier.matching.bags import Bag
from classifier.matching.index import NO_AUTHOR, Index, author_of, text_checksum
from classifier.matching.likeness import cosines
from classifier.matching.pointers import KINDS, Kind, Link, Relation
from classifier.matching.problems import EVER
from classifier.matching.profile import Profile
from classifier.report import Report
from classifier.settings import Encoder
from classifier.text.terms import distinct

# The query's zone, the zone that it is looked for in, how many are taken, and whether live ones are favoured.
SEARCHES = (
    ("words", "words", 25, False),
    ("words", "words", 35, True),
    ("title", "words", 15, True),
    ("words", "title", 15, True),
    ("crash", "crash", 15, True),
)
SEARCHED_ZONES = ("words", "title", "crash")
BY_COMMENTS = {"words": 12, "fingerprint": 4}
BY_EMBEDDING = 25
BY_VOTES = 15
# Pull requests are pointed to far less often than issues.
SHARE_FOR_CHANGES = 0.4
VOTERS = 25
# While the embeddings are being filled in, the nearest of only a few would look nearer than it is.
FEWEST_EMBEDDED, EMBEDDED_SHARE = 1000, 0.9
# An issue is live while it is open, or among this many newest.
RECENT = 300
MOST_REPEATS = 200
# Of what a fingerprint masks in a message, such as a path or an address, this much must agree.
SAME_VALUES = 0.5


class Query:
    """A report or a question, as one repository sees it. Only what was there at its filing is compared with it."""

    def __init__(
        self, report: Report, issues: Index, encoder: Encoder | None, cited: frozenset[int], *, is_own: bool
    ) -> None:
        issue, self.report, self.cited = report.issue, report, cited
        self.is_question = not issue.number and not issue.title
        # A pasted error is matched as a report is.
        self.is_retold = self.is_question and not any(
            it.source == "crash" or it.is_telling for it in report.reading.errors
        )
        self.profile = issues.profile_of(report)
        self.author = author_of(issue)
        row = issues.rows.get(issue.number) if is_own else None
        self.row = len(issues.table) if row is None else row
        if row is not None:
            self.filed = float(issues.table["filed"][row])
        else:
            self.filed = issue.created_at.timestamp() if issue.created_at else EVER
        self.bag = self.profile.bag(known=issues.bags.frequency)
        self.embedding = _embedding(self.profile, issues, row, encoder)


class Neighbours(NamedTuple):
    """How like the query the earlier issues are, by their words or by their embeddings."""

    # For every row.
    likeness: Floats
    # For the nearest, by number.
    nearest: Mapping[int, float]

    @property
    def best(self) -> float:
        return max(self.nearest.values(), default=0)


@dataclass(eq=False)
class Search:
    """One query in one index."""

    query: Query
    index: Index
    kind: Kind

    @cached_property
    def earlier(self) -> Flags:
        row = self.query.row if self.kind == "issue" else len(self.index.table)
        earlier = self.index.filed_before(self.query.filed, row)
        if self.kind == "change":
            earlier &= ~(self.index.table["declined"] & (self.index.table["closed"] <= self.query.filed))
        return earlier

    @cached_property
    def by_words(self) -> tuple[Rows, Floats]:
        return self._found(self.query.bag.within("words"), "words")

    @cached_property
    def by_embedding(self) -> tuple[Rows, Floats]:
        """The earlier rows that have an embedding, with their cosines."""
        if self.query.embedding is None or not (embeddings := self.index.embeddings()):
            return np.zeros(0, np.intp), np.zeros(0)
        rows = np.flatnonzero(self.earlier & embeddings[1])
        if len(rows) < min(FEWEST_EMBEDDED, EMBEDDED_SHARE * np.count_nonzero(self.earlier)):
            return np.zeros(0, np.intp), np.zeros(0)
        return rows, (embeddings[0][: rows.max(initial=0) + 1] @ self.query.embedding).take(rows)

    @cached_property
    def neighbours(self) -> dict[str, Neighbours]:
        found = {}
        for view, (rows, scores) in {"words": self.by_words, "embedding": self.by_embedding}.items():
            likeness, nearest = np.zeros(len(self.index.table)), best(rows, scores, VOTERS)
            likeness[rows] = scores
            numbers = self.index.table["number"][nearest].tolist()
            found[view] = Neighbours(likeness, dict(zip(numbers, likeness[nearest].tolist(), strict=True)))
        return found

    def pass_over(self, numbers: Iterable[int]) -> "Search":
        """The same search, without these issues."""
        search = Search(self.query, self.index, self.kind)
        search.earlier[[self.index.rows[number] for number in numbers if number in self.index.rows]] = False
        return search

    def is_earlier(self, number: int) -> bool:
        return (row := self.index.rows.get(number)) is not None and bool(self.earlier[row])

    def root_as_then(self, number: int) -> int:
        """The root of that issue's problem, by the marks that were made before the query was filed."""
        return self.index.problems.root(number, self.query.filed, self.is_earlier)

    @cached_property
    def repeats(self) -> dict[int, int]:
        """The reports of the query's crash that no maintainer has answered yet, each with the root that it repeats.

        In a surge they would be each other's rivals, and hide the one report that has the fix.
        """
        index, reading = self.index, self.query.report.reading
        if (
            not (reading.crash and reading.fingerprint and reading.errors)
            or reading.crash.in_reporters_code
            or reading.errors[0].is_environmental
        ):
            return {}
        rows = np.flatnonzero((index.table["fingerprint"] == reading.fingerprint.encode()) & self.earlier)[
            -MOST_REPEATS:
        ]
        if len(rows) > 1 and len(self.query.bag.within("values")):
            rows = rows[cosines(index.bags, self.query.bag, rows, "values") > SAME_VALUES]
        if len(rows) < 2:
            return {}
        numbers = index.table["number"][rows].tolist()
        is_quiet = np.minimum(index.table["closed"][rows], index.table["answered"][rows]) > self.query.filed
        is_quiet &= (index.table["author"][rows] != self.query.author) | (self.query.author == NO_AUTHOR)
        quiet = [n for n, flag in zip(numbers, is_quiet, strict=True) if flag and len(index.problems.reports(n)) == 1]
        roots = {self.root_as_then(number) for number in numbers if number not in quiet} or {quiet[0]}
        return dict.fromkeys(quiet, *roots) if len(roots) == 1 else {}

    def candidate_rows(self, votes: Mapping[int, float]) -> Rows:
        """In ascending order. `votes` has the numbers that the nearest issues are linked with."""
        query, index, share = self.query, self.index, 1 if self.kind == "issue" else SHARE_FOR_CHANGES
        favour = np.ones(len(index.table), np.int8)
        if not query.is_retold:
            favour += index.table["closed"] > query.filed
            favour[max(np.searchsorted(index.table["filed"], query.filed) - RECENT, 0) :] = 2
        found = [best(*self.by_embedding, round(share * BY_EMBEDDING))]
        for ours, theirs, count, favours_live in SEARCHES:
            rows, scores = self.by_words if ours == theirs == "words" else self._found(query.bag.within(ours), theirs)
            found.append(best(rows, scores * favour.take(rows) if favours_live else scores, round(share * count)))
        for zone, count in BY_COMMENTS.items():
            comments, scores = index.comments.bags.search(query.bag.within(zone), zone)
            posted = index.comments.table["posted"][comments] <= query.filed
            threads = index.comments.table["thread"][comments[posted]].astype(np.intp)
            found.append(best(threads, scores[posted] * favour.take(threads), count))
        voted = sorted(filter(self.is_earlier, votes), key=votes.__getitem__)[-BY_VOTES:]
        found.append(
            np.array([index.rows[n] for n in (*voted, *sorted(query.cited)[-BY_VOTES:]) if n in index.rows], np.intp)
        )
        if self.kind == "issue":
            found.append(np.array([index.rows[root] for root in self.repeats.values()][:1], np.intp))
        rows = distinct(np.concatenate(found))
        return rows[self.earlier[rows]]

    def _found(self, bag: Bag, zone: str) -> tuple[Rows, Floats]:
        rows, scores = self.index.bags.search(bag, zone)
        earlier = self.earlier.take(rows)
        return rows[earlier], scores[earlier]


def leads_to(link: Link, kind: Kind, issues: Index) -> bool:
    """A bare number is a pull request's only if no issue has it."""
    return (KINDS[link.kind] or ("issue" if link.target in issues.rows else "change")) == kind


class Votes:
    """How the nearest issues are linked with each issue, pull request or page of one kind, as of the query's filing."""

    def __init__(self, voters: Mapping[int, float], query: Query, issues: Index, kind: Kind, own: Index | None) -> None:
        # By target: the likeness of each voter, and the strongest relation that it has.
        self.out: defaultdict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
        self.back: defaultdict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
        for voter, likeness in voters.items():
            for link in issues.links.out_of(voter):
                if link.at <= query.filed and leads_to(link, kind, issues):
                    self.out[link.target][voter] = likeness, link.relation
            for link in own.links.into(voter) if own else ():
                if link.at <= query.filed and leads_to(link, "issue", issues):
                    self.back[link.source][voter] = likeness, link.relation

    def totals(self) -> Iterator[tuple[int, float]]:
        for target, votes in self.out.items():
            yield target, sum(likeness * (1 + (relation >= Relation.POINTED)) for likeness, relation in votes.values())
        for source, votes in self.back.items():
            if closing := [likeness for likeness, relation in votes.values() if relation == Relation.CLOSES]:
                yield source, 2 * sum(closing)


def _embedding(profile: Profile, issues: Index, row: int | None, encoder: Encoder | None) -> Floats | None:
    """A stored issue's own is used again. With no encoder, as when a past issue is asked again, even if it is dated."""
    if not (embeddings := issues.embeddings()):
        return None
    is_stored = row is not None and embeddings[1][row]
    if is_stored and (encoder is None or issues.table["text_checksum"][row] == text_checksum(profile.report)):
        return np.asarray(embeddings[0][row])
    return np.asarray(encoder.encode([profile.gist()])[0]) if encoder else None
