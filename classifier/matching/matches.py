"""What one repository holds for a report: the scorer's best of each kind, and why each is there."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from classifier.issues import Issue
from classifier.matching.arrays import Floats, best
from classifier.matching.candidates import Query, Search, leads_to
from classifier.matching.evidence import Evidence, evidence_in
from classifier.matching.features import compare
from classifier.matching.index import NO_AUTHOR, Index
from classifier.matching.mirrors import is_copy
from classifier.matching.pointers import Kind, Relation
from classifier.matching.scorer import Ranked, Scorer, rank
from classifier.text.filler import CHINESE_FILLER, FILLER
from classifier.text.terms import are_among, distinct, token_terms, tokens, words

MOST_COPIES = 3

_STOP_TERMS = distinct(words(" ".join(FILLER | CHINESE_FILLER)))


@dataclass(frozen=True)
class Matching:
    """One query's search of one repository."""

    search: Search
    changes: Index
    scorer: Scorer
    adaptation: Floats

    @property
    def query(self) -> Query:
        return self.search.query

    @cached_property
    def ranked(self) -> Mapping[Kind, list[Ranked]]:
        def root_of(number: int) -> int:
            return self.search.index.problems.root(
                self.search.repeats.get(number, number), among=self.search.is_earlier
            )

        return rank(self.scorer, self.adaptation, compare(self.search, self.changes), root_of)

    def reports(self, root: int) -> list[int]:
        """The earlier reports of that problem, `root` first."""
        marked = list(filter(self.search.is_earlier, self.search.index.problems.reports(root)))
        repeats = (number for number, repeated in self.search.repeats.items() if repeated in marked)
        return list(dict.fromkeys([root, *marked, *repeats]))

    def senders(self, kind: Kind, keys: Collection[int]) -> list[int]:
        """The issues whose reporters were sent to any of these, the likest to the query first."""
        index, own = self.search.index, self.query.row
        links = (link for key in keys for link in index.links.into(key) if link.relation >= Relation.POINTED)
        rows = {index.rows[link.source] for link in links if leads_to(link, kind, index)} - {own}
        likeness = self.search.neighbours["words"].likeness + self.search.neighbours["embedding"].likeness
        return [int(index.table["number"][row]) for row in sorted(rows, key=lambda row: (-likeness[row], -row))]

    def shares_subject(self, numbers: Iterable[int]) -> bool:
        """Whether any of these issues has a word of the query that is no stop word."""
        index, terms = self.search.index, self.query.bag.within("words").terms
        subject = terms[~are_among(terms, _STOP_TERMS)]
        return any(are_among(subject, index.bags.bag(index.rows[n]).terms).any() for n in numbers if n in index.rows)

    def is_by_reporter(self, numbers: Collection[int]) -> bool:
        index, author = self.search.index, self.query.author
        return author != NO_AUTHOR and any(index.table["author"][index.rows[number]] == author for number in numbers)

    def fingerprint_of(self, number: int) -> str:
        index = self.search.index
        return str(index.table["fingerprint"][index.rows[number]].decode()) if number in index.rows else ""

    def shared_error(self, ranked: Ranked, change: Issue) -> str | None:
        """The error that a pull request shows too."""
        return evidence_in(change, self.query.profile, self.changes.bags, same_crash=ranked.same_crash).error_line

    def evidence(self, ranked: Ranked, root: Issue, others: Collection[Issue]) -> tuple[Evidence, Issue]:
        """Give the evidence and the report that it stands in. That is the root, unless one of the `others` has a
        better kind, or the root's title is about something else."""
        query, fingerprint = self.query, self.query.report.reading.fingerprint

        def found_in(other: Issue) -> tuple[Evidence, Issue]:
            is_its = self.fingerprint_of(other.number) == fingerprint or (
                ranked.same_crash and other.number == ranked.closest
            )
            return evidence_in(other, query.profile, self.search.index.bags, same_crash=is_its), other

        def strength(found: tuple[Evidence, Issue]) -> tuple[bool, ...]:
            evidence, other = found
            is_on_topic = not _topic(other.title).isdisjoint(_topic(query.profile.title))
            return (
                evidence.gives_a_reason,
                evidence.same_crash,
                bool(evidence.function or evidence.error_line),
                is_on_topic,
            )

        return max(map(found_in, [root, *others]), key=strength)


def without_copies(search: Search, outline: Callable[[Collection[int]], Mapping[int, Issue]]) -> Search:
    """A mirror's issue is no duplicate of its own original. A copy that is marked as a duplicate leads on."""
    index, nearest = search.index, best(*search.by_words, MOST_COPIES)
    others = outline(index.table["number"][nearest].tolist())
    copies = [
        n for n, other in others.items() if is_copy(search.query.report.issue, other) and index.problems.root(n) == n
    ]
    return search.pass_over(report for copy in copies for report in index.problems.reports(copy)) if copies else search


def _topic(title: str) -> set[int]:
    return {token_terms(word)[0] for word in tokens(title) if word.lower() not in FILLER}
