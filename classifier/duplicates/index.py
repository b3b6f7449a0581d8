"""Every issue of a repository: its terms in each view, and the facts of its history. A row is never reused."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from classifier.batches import Batches
from classifier.duplicates.comments import Comments, ReadThreads
from classifier.duplicates.embeddings import Embeddings
from classifier.duplicates.label_sets import LabelSets
from classifier.duplicates.phrases import phrase_bag
from classifier.duplicates.profile import VIEWS, Profile, crash_keys, profile_of
from classifier.duplicates.storage import Arrays, Flags, Floats, Rows, Table, nested, unnested
from classifier.duplicates.templates import Templates
from classifier.duplicates.view import Packed, View
from classifier.issues import Issue
from classifier.settings import Encoder, FrameRules, Settings
from classifier.text.terms import EMPTY_BAG, term_of
from classifier.traces import Reading, read

INDEXED_VIEWS = (*VIEWS, "phrases")
NEVER = float("inf")
UNDATED = 0.0
AFTER_ALL_DATES = 1e18
NO_AUTHOR = 0
NO_CAUSE = 0
NO_ISSUE = 0
MOST_FOLLOW_UPS = 2
SHORTEST_TRACE = 100


@dataclass(frozen=True, slots=True)
class Query:
    """An issue, as one index sees it."""

    profile: Profile
    embedding: Floats | None
    author: int
    # When it was filed, in seconds since 1970, or AFTER_ALL_DATES for a new issue with no date.
    filed: float
    # Its row, or the row that it would get.
    row: int
    # Marks of duplicates that were made after this time are ignored, so that a past issue can be asked again fairly.
    links_until: float = NEVER
    # Searches by bag and view. Both the duplicates and the labels' neighbours start from the one by words.
    found: dict[tuple[str, str], tuple[Rows, Floats]] = field(default_factory=dict)


@dataclass(eq=False)
class Index:
    table: Table
    views: dict[str, View]
    comments: Comments
    templates: Templates
    label_sets: LabelSets
    embeddings: Embeddings | None

    def __post_init__(self) -> None:
        numbers, originals = self.table["number"], self.table["duplicate_of"]
        present = np.flatnonzero(self.table["present"])
        self.rows: dict[int, int] = dict(zip(numbers[present].tolist(), present.tolist(), strict=True))
        self._marked_as_duplicates_of: dict[int, set[int]] = {}
        for row in np.flatnonzero(originals).tolist():
            self._marked_as_duplicates_of.setdefault(int(originals[row]), set()).add(row)

    @classmethod
    def empty(cls, encoder: Encoder | None = None) -> "Index":
        table = Table.empty(
            number=np.int64,
            present=np.bool_,
            checksum=np.uint32,
            fingerprint="S32",
            cause=np.uint32,
            author=np.uint32,
            filed=np.float64,
            closed=np.float64,
            duplicate_of=np.int64,
        )
        embeddings = Embeddings.empty(encoder) if encoder else None
        return cls(
            table,
            {name: View() for name in INDEXED_VIEWS},
            Comments.empty(),
            Templates(View()),
            LabelSets.empty(),
            embeddings,
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Index":
        embeddings = unnested("embeddings", arrays)
        return cls(
            Table(unnested("table", arrays)),
            {name: View.from_arrays(unnested(name, arrays)) for name in INDEXED_VIEWS},
            Comments.from_arrays(unnested("comments", arrays)),
            Templates(View.from_arrays(unnested("templates", arrays))),
            LabelSets.from_arrays(unnested("label_sets", arrays)),
            Embeddings.from_arrays(embeddings) if embeddings else None,
        )

    def to_arrays(self) -> Arrays:
        arrays = nested("table", self.table.to_arrays()) | nested("comments", self.comments.to_arrays())
        arrays |= nested("templates", self.templates.lines.to_arrays()) | nested(
            "label_sets", self.label_sets.to_arrays()
        )
        for name, view in self.views.items():
            arrays |= nested(name, view.to_arrays())
        return arrays | (nested("embeddings", self.embeddings.to_arrays()) if self.embeddings else {})

    def add(self, issue: Issue, settings: Settings) -> None:
        """Insert or update. An issue with no date counts as filed together with the one added before it."""
        row = self.rows.get(issue.number, len(self.table))
        is_read = issue.number in self.rows and _checksum(issue) == self.table["checksum"][row]
        self._put_facts(row, issue)
        if not is_read:
            self.templates.learn(row, issue.body)
            self.read_again(issue, settings)
        self.comments.put(row, issue.comments, self.table["filed"][row], settings.frames)

    def read_again(self, issue: Issue, settings: Settings) -> None:
        row, (fingerprint, cause, profile) = self.rows[issue.number], self._read(issue, settings.frames)
        self._put_text(row, fingerprint, cause, profile.text, settings)
        for name, view in self.views.items():
            view.put(row, profile.bags[name])

    def extend(self, issues: Sequence[Issue], settings: Settings, batches: Batches) -> None:
        """Add many new issues, whose templates were learned already. It comes to the same as adding each."""

        def read_batch(batch: Sequence[Issue]) -> tuple[list[tuple[str, int, str]], dict[str, Packed], ReadThreads]:
            texts = [self._read(issue, settings.frames) for issue in batch]
            return (
                [(fingerprint, cause, it.text if self.embeddings else "") for fingerprint, cause, it in texts],
                {name: Packed.of([it.bags[name] for *_, it in texts]) for name in INDEXED_VIEWS},
                ReadThreads.of([issue.comments for issue in batch], settings.frames),
            )

        for batch, (texts, bags, threads) in batches.run("Indexing issues", read_batch, issues):
            first = len(self.table)
            for row, (issue, text) in enumerate(zip(batch, texts, strict=True), first):
                self._put_facts(row, issue)
                self._put_text(row, *text, settings)
            for name, view in self.views.items():
                view.extend(bags[name])
            self.comments.extend(threads, self.table["filed"][first:])

    def remove(self, number: int) -> None:
        if (row := self.rows.pop(number, None)) is None:
            return
        for view in (*self.views.values(), self.templates.lines):
            view.put(row, EMPTY_BAG)
        if self.embeddings:
            self.embeddings.put(row, None)
        self.comments.put(row, (), UNDATED, Settings().frames)
        self.label_sets.put(row, ())
        self._link(row, NO_ISSUE)
        self.table.put(row, present=False, checksum=0, fingerprint="", cause=NO_CAUSE, author=NO_AUTHOR)

    def query(self, issue: Issue, reading: Reading, settings: Settings, *, foreign: bool = False) -> Query:
        """A `foreign` issue is from another repository, where numbers mean other issues."""
        row = None if foreign or issue.number == NO_ISSUE else self.rows.get(issue.number)
        if row is None:
            row, filed = len(self.table), issue.created_at.timestamp() if issue.created_at else AFTER_ALL_DATES
        else:
            filed = float(self.table["filed"][row])
        profile = self._profile(issue, reading)
        embedding = self.embeddings.encode(profile.text, settings.encoder) if self.embeddings else None
        return Query(replace(profile, mentions=()) if foreign else profile, embedding, _author(issue), filed, row)

    def search(self, query: Query, bag: str, view: str) -> tuple[Rows, Floats]:
        """The earlier rows whose `view` shares telling terms with the query's `bag`, each with a rough cosine."""
        if (bag, view) not in query.found:
            rows, scores = self.views[view].search(query.profile.bags[bag])
            earlier = self.precede(rows, query)
            query.found[bag, view] = rows[earlier], scores[earlier]
        return query.found[bag, view]

    def precede(self, rows: Rows, query: Query) -> Flags:
        return self.filed_before(rows, query.filed, query.row)

    def filed_before(self, rows: Rows, filed: float, row: int) -> Flags:
        theirs = self.table["filed"].take(rows)
        earlier: Flags = theirs < filed
        if not earlier.all():
            earlier |= (theirs == filed) & (rows < row)
        earlier &= self.table["present"].take(rows)
        return earlier

    def precedes(self, row: int, query: Query) -> bool:
        return (float(self.table["filed"][row]), row) < (query.filed, query.row)

    def original_of(self, row: int, query: Query) -> int | None:
        """The row that this one is marked as a duplicate of."""
        number = int(self.table["duplicate_of"][row])
        return None if number == NO_ISSUE or self.table["closed"][row] > query.links_until else self.rows.get(number)

    def is_an_original(self, number: int) -> bool:
        return bool(self._marked_as_duplicates_of.get(number))

    def duplicates_of(self, row: int, query: Query) -> list[int]:
        marked = self._marked_as_duplicates_of.get(int(self.table["number"][row]), ())
        return sorted(other for other in marked if self.table["closed"][other] <= query.links_until)

    def _profile(self, issue: Issue, reading: Reading) -> Profile:
        profile = profile_of(issue, reading, self.templates.own_lines(reading.prose))
        return replace(profile, bags=profile.bags | {"phrases": phrase_bag(profile.text)})

    def _read(self, issue: Issue, rules: FrameRules) -> tuple[str, int, Profile]:
        """Give its fingerprint, its cause and its profile."""
        reading = read(issue.body, rules, issue.title)
        fingerprint = reading.fingerprint or ""
        # Asked for the traceback, a reporter pastes it in a comment.
        if not reading.crash and (pasted := next((t for t in _follow_ups(issue) if read(t).crash), None)):
            reading = read(f"{issue.body}\n\n{pasted}", rules, issue.title)
        return fingerprint, cause_of(reading), self._profile(issue, reading)

    def _put_text(self, row: int, fingerprint: str, cause: int, text: str, settings: Settings) -> None:
        self.table.put(row, fingerprint=fingerprint, cause=cause)
        if self.embeddings:
            self.embeddings.put(row, self.embeddings.encode(text, settings.encoder))

    def _put_facts(self, row: int, issue: Issue) -> None:
        if issue.created_at:
            filed = issue.created_at.timestamp()
        else:
            filed = self.table["filed"][min(row, len(self.table) - 1)] if len(self.table) else UNDATED
        closed = issue.closed_at.timestamp() if issue.closed_at else filed if issue.is_closed else NEVER
        self.table.put(row, number=issue.number, present=True, checksum=_checksum(issue), author=_author(issue))
        self.table.put(row, filed=filed, closed=closed)
        self.rows[issue.number] = row
        self._link(row, issue.duplicate_of or NO_ISSUE)
        self.label_sets.put(row, issue.labels)

    def _link(self, row: int, original: int) -> None:
        self._marked_as_duplicates_of.get(int(self.table["duplicate_of"][row]), set()).discard(row)
        self.table.put(row, duplicate_of=original)
        if original != NO_ISSUE:
            self._marked_as_duplicates_of.setdefault(original, set()).add(row)


def cause_of(reading: Reading) -> int:
    """A hash of the first exception of a chain, or NO_CAUSE where there is no chain."""
    cause = crash_keys(reading, ()).get("cause")
    return term_of(cause) if cause else NO_CAUSE


def _checksum(issue: Issue) -> int:
    return term_of("\n".join([issue.title, issue.body, *_follow_ups(issue)]))


def _follow_ups(issue: Issue) -> list[str]:
    """The reporter's first comments that are long enough to hold a trace."""
    own = (comment.body for comment in issue.comments if issue.author and comment.author == issue.author)
    return [text for text in own if len(text) >= SHORTEST_TRACE and "\n" in text][:MOST_FOLLOW_UPS]


def _author(issue: Issue) -> int:
    return term_of(issue.author) if issue.author else NO_AUTHOR
