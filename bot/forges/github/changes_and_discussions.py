"""GitHub's pull requests and Discussions, with GraphQL for what REST leaves out."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from operator import itemgetter
from typing import Any, ClassVar

from bot.forges.changes_and_docs import Get, IsMember, Project
from bot.forges.connection import checking_reply
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.pages import Page, parse_page
from bot.issues.project_records import ChangeRecord
from bot.issues.records import IssueRecord

# Takes a repository and the fields to read of it, and gives those that the token may read.
Query = Callable[[str, str], dict[str, Any]]
LINKS_AND_FILES = "closingIssuesReferences(first: 20) { nodes { number url } } files(first: 100) { nodes { path } }"
POST = "body url createdAt updatedAt author { login } authorAssociation"
DISCUSSION = f"number title {POST} answerChosenAt answer {{ databaseId minimizedReason {POST} }}"


class GitHubProject(Project):
    grants: ClassVar = {
        "pull requests": "'Pull requests: read'",
        "releases": "'Contents: read'",
        "docs": "'Contents: read'",
        "discussions": "'Discussions: read'",
    }

    def __init__(self, get: Get, is_member: IsMember, query: Query) -> None:
        super().__init__(get, is_member)
        self._query = query

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        """Add the files, and the issues that were linked by hand, in one further request for the whole page."""
        page = super().change_page(repo, since, cursor)
        asked = " ".join(f"p{c.number}: pullRequest(number: {c.number}) {{ {LINKS_AND_FILES} }}" for c in page.items)
        found: dict[str, Any] = {}
        # GraphQL needs a token. Closing words still give most links.
        with suppress(NotFoundError, RefusedError):
            found = self._query(repo, asked) if asked else {}
        for change in page.items:
            if details := found.get(f"p{change.number}"):
                home = (change.url or "").rpartition("/pull/")[0]
                linked = _nodes(details["closingIssuesReferences"])
                change.closes = [issue["number"] for issue in linked if issue["url"].startswith(f"{home}/")]
                change.files = [file["path"] for file in _nodes(details["files"])]
        return page

    @checking_reply()
    def discussion_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        after = f', after: "{cursor}"' if cursor else ""
        listing = f"discussions(first: 50, orderBy: {{field: UPDATED_AT, direction: DESC}}{after})"
        found = self._query(repo, f"{listing} {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {DISCUSSION} }} }}")
        if not found.get("discussions"):
            raise RefusedError("GitHub did not give the discussions")
        page = parse_page(_nodes(found["discussions"]), _discussion, itemgetter("number"), None)
        fresh = [d for d in page.items if not (since and d.updated_at and d.updated_at < since)]
        position = found["discussions"]["pageInfo"]
        goes_on = position["hasNextPage"] and len(fresh) == len(page.items)
        return Page(fresh, page.invalid, position["endCursor"] if goes_on else None)

    @checking_reply()
    def answered_discussion(self, repo: str, number: int) -> IssueRecord | None:
        with suppress(NotFoundError, RefusedError):
            found = self._query(repo, f"discussion(number: {number}) {{ {DISCUSSION} }}").get("discussion")
            return _discussion(found) if found and found["answer"] else None
        return None


def _nodes(connection: dict[str, Any] | None) -> list[Any]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _discussion(node: dict[str, Any]) -> IssueRecord:
    if not (answer := node["answer"]):
        return IssueRecord.model_validate(node)
    comment = answer | {"id": answer["databaseId"], "issue": node["number"]}
    closing = {"state": "closed", "state_reason": "completed", "closed_at": node["answerChosenAt"]}
    return IssueRecord.model_validate(node | closing | {"comments": [comment]})
