"""Whether a reporter knows of an earlier issue already, because they linked it or filed it."""

import re

from classifier.answers import Match
from classifier.duplicates.chains import reports_of
from classifier.duplicates.index import NO_AUTHOR
from classifier.duplicates.matching import Search
from classifier.issues import Issue
from classifier.text.terms import tokens

# "#412", "octo/widgets/issues/412", which a forge shows as links; but not the entity "&#39;"
_LINK = re.compile(r"(?:(?<!&)#|/issues/)(\d{1,9})\b")
# "issue 412", "example.org/issue/412"
_REFERENCE = re.compile(r"(?i)\bissues?[ /](\d{1,9})\b")


def is_known(issue: Issue, match: Match, search: Search, *, at_home: bool) -> bool:
    """The reporter refers to a report of the match's problem, or filed one and has not just filed it twice."""
    index, query = search.index, search.query
    rows = reports_of(index, index.rows[match.issue.number], query)
    if at_home:
        named = _numbers(_LINK, issue) | _numbers(_REFERENCE, issue)
        if not named.isdisjoint(index.table["number"][rows].tolist()):
            return True
    elif any(_links_upstream(issue, report, match.repo) for report in (match.issue, *match.other_reports)):
        return True
    is_theirs = query.author != NO_AUTHOR and query.author in index.table["author"][rows]
    return is_theirs and not _is_filed_twice(issue, match)


def links(issue: Issue, match: Match, *, at_home: bool) -> bool:
    """The issue's page shows a link to this very match."""
    return match.issue.number in _numbers(_LINK, issue) if at_home else _links_upstream(issue, match.issue, match.repo)


def _numbers(pattern: re.Pattern[str], issue: Issue) -> set[int]:
    return set(map(int, pattern.findall(f"{issue.title}\n{issue.body}")))


def _links_upstream(issue: Issue, other: Issue, repo: str) -> bool:
    """`repo` is named as in "github:octo/widgets"."""
    name = re.escape(repo.rpartition(":")[2])
    return bool(re.search(rf"(?i){name}(?:#|(?:/-)?/issues/){other.number}\b", f"{issue.title}\n{issue.body}"))


def _is_filed_twice(issue: Issue, match: Match) -> bool:
    """Their own report of the same thing is still open. Whoever closed theirs and filed anew did so knowingly."""
    same_title = tokens(issue.title.casefold()) == tokens(match.issue.title.casefold())
    is_own_and_open = match.issue.author == issue.author and not match.issue.is_closed
    return is_own_and_open and (same_title or match.verdict == "duplicate")
