"""What people pointed a reporter to, and the other links between issues and pull requests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import numpy as np

from classifier.issues import Change, Comment, Issue
from classifier.matching.arrays import Arrays
from classifier.report import Report
from classifier.text.references import BACKPORTING, REVERTING, Project, introduced_by, own_words, references_in
from classifier.text.terms import term_of

Kind = Literal["issue", "change", "page"]
# None is a number that may be an issue's or a pull request's.
KINDS: tuple[Kind | None, ...] = (None, "issue", "change", "page")

# Later replies discuss the problem, and no longer answer the reporter.
FIRST_REPLIES = 3
MOST_COMMENTS_READ = 200
# A comment with more links is a list of work, and no answer.
MOST_POINTERS_IN_A_COMMENT = 6
LONGEST_SENTENCE = 200

# "Duplicate of", "the same as", "tracked in", "closing in favour of", "与 ... 重复"
_SAYS_SAME = re.compile(
    r"(?i)\bdup|\bsame\b|\btrack|in favou?r|covered|instance of|merg\w+ (?:in|with)|supersed|重复|同一"
)
_ADDRESS = re.compile(r"https?://[^\s<>()\[\]\"'`|]{4,300}+")
# "docs.example.org", "example.readthedocs.io", "/wiki/", "/guides/", "/FAQ.md"
_DOCS = re.compile(
    r"(?i)(?<![a-z])(?:docs?|documentation|wiki|faq|guides?|manual|readthedocs|help|book|reference|tutorials?|learn)"
    r"(?![a-z])|\.(?:md|rst)$"
)
_NO_PAGE = re.compile(r"/(?:issues?|pulls?|merge_requests|commits?|compare|assets|files)/|\.(?:png|jpe?g|gif|zip)$")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？\n]")


@dataclass(frozen=True, slots=True)
class Pointer:
    """A link that someone other than the reporter gave in a thread. `target` is a number, or a page's address."""

    kind: Kind | None
    target: int | str
    comment: Comment
    sentence: str
    # It stands in one of the first replies.
    is_early: bool

    @property
    def key(self) -> int:
        return page_key(self.target) if isinstance(self.target, str) else self.target


class Relation(IntEnum):
    """How one issue or pull request links to another, the weakest first."""

    CITES = 0
    MENTIONED = 1
    POINTED = 2
    POINTED_AS_SAME = 3
    DUPLICATES = 4
    CLOSES = 5
    REVERTS = 6
    BACKPORTS = 7


class Link(NamedTuple):
    """A link without its text. `kind` is a place in KINDS, and `at` is in seconds since 1970."""

    source: int
    relation: int
    kind: int
    target: int
    at: float


def pointers_in(issue: Issue, project: Project) -> Iterator[Pointer]:
    replies = (it for it in issue.comments[:MOST_COMMENTS_READ] if not (issue.is_by_reporter(it) or _is_bot(it)))
    for place, comment in enumerate(replies):
        is_early = place < FIRST_REPLIES
        found = [
            Pointer(it.kind, it.number, comment, _sentence(it.before, f"#{it.number}", it.after), is_early)
            for it in references_in(comment.body)
            if project.owns(it) and not it.is_pasted and (it.number != issue.number or it.kind == "change")
        ]
        found += (Pointer("page", url, comment, sentence, is_early) for url, sentence in pages_in(comment.body))
        if len(found) <= MOST_POINTERS_IN_A_COMMENT:
            yield from found


def pages_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield the address of each page of documentation that a text links, with the sentence around it."""
    text = own_words(text) if "://" in text else ""
    for found in _ADDRESS.finditer(text):
        url = found[0].rstrip(".,;:!?*")
        page = url.partition("#")[0].partition("?")[0]
        if _DOCS.search(page) and not _NO_PAGE.search(page):
            before, after = text[max(0, found.start() - LONGEST_SENTENCE) : found.start()], text[found.end() :]
            yield url, _sentence(before, url, after[:LONGEST_SENTENCE])


def page_key(url: str) -> int:
    """All sections of a page count as one."""
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return term_of(url)
    return term_of(f"{parts.netloc.removeprefix('www.')}{parts.path.rstrip('/')}")


def links_of(item: Issue | Change, report: Report, filed: float) -> list[Link]:
    """List all that an issue with its thread, or a pull request, links to. What has no date counts from `filed`."""
    project = report.project

    def link(relation: Relation, kind: Kind | None, target: int, at: float = filed) -> Link:
        return Link(item.number, relation, KINDS.index(kind), target, at)

    own = [it for it in report.references if project.owns(it)]
    links = [link(Relation.CITES, it.kind, it.number) for it in own if not it.is_pasted]
    if isinstance(item, Change):
        links += (link(Relation.CLOSES, "issue", number) for number in item.closes)
        for relation, words in ((Relation.REVERTS, REVERTING), (Relation.BACKPORTS, BACKPORTING)):
            links += (link(relation, "change", it.number) for it in introduced_by(words, own))
        return _strongest(links)
    for reply in filter(item.is_by_reporter, item.comments[:MOST_COMMENTS_READ]):
        cited = (it for it in references_in(reply.body) if project.owns(it) and not it.is_pasted)
        links += (link(Relation.CITES, it.kind, it.number, _time_of(reply, filed)) for it in cited)
    for pointer in pointers_in(item, project):
        says_same = pointer.kind != "page" and _SAYS_SAME.search(pointer.sentence)
        relation = (
            Relation.POINTED_AS_SAME if says_same else Relation.POINTED if pointer.is_early else Relation.MENTIONED
        )
        links.append(link(relation, pointer.kind, pointer.key, _time_of(pointer.comment, filed)))
    if item.duplicate_of is not None:
        marked_at = item.closed_at.timestamp() if item.closed_at else filed
        links.append(link(Relation.DUPLICATES, "issue", item.duplicate_of, marked_at))
    return _strongest(links)


class Links:
    """The links out of a repository's issues, or out of its pull requests."""

    def __init__(self, links: Iterable[Link] = ()) -> None:
        self._from: defaultdict[int, list[Link]] = defaultdict(list)
        self._to: defaultdict[int, list[Link]] = defaultdict(list)
        self._add(links)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Links":
        return cls(map(Link, *(arrays[name].tolist() for name in Link._fields)))

    def to_arrays(self) -> Arrays:
        links = list(self)
        return {name: np.array([link[place] for link in links]) for place, name in enumerate(Link._fields)}

    def __iter__(self) -> Iterator[Link]:
        return (link for links in self._from.values() for link in links)

    def put(self, source: int, links: Iterable[Link]) -> None:
        for link in self._from.pop(source, ()):
            self._to[link.target].remove(link)
        self._add(links)

    def out_of(self, source: int) -> Sequence[Link]:
        return self._from.get(source, ())

    def into(self, target: int) -> Sequence[Link]:
        return self._to.get(target, ())

    def _add(self, links: Iterable[Link]) -> None:
        for link in links:
            self._from[link.source].append(link)
            self._to[link.target].append(link)


def _strongest(links: Iterable[Link]) -> list[Link]:
    """Keep a repeated link only where it says more than the earlier ones."""
    kept, said = [], dict[tuple[int, bool], int]()
    for link in sorted(links, key=lambda link: (link.at, -link.relation)):
        target = link.target, KINDS[link.kind] == "change"
        if link.relation > said.get(target, -1):
            said[target] = link.relation
            kept.append(link)
    return kept


def _time_of(comment: Comment, filed: float) -> float:
    return comment.created_at.timestamp() if comment.created_at else filed


def _is_bot(comment: Comment) -> bool:
    return (comment.author or "").endswith("[bot]")


def _sentence(before: str, link: str, after: str) -> str:
    return f"{_SENTENCE_END.split(before)[-1]}{link}{_SENTENCE_END.split(after, maxsplit=1)[0]}".strip()
