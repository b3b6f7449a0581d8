"""GitHub's pull requests and Discussions, with GraphQL for what REST leaves out."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any, ClassVar

from bot.forges.changes_and_docs import Get, IsMember, Marks, Project
from bot.forges.connection import checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError, RateLimitedError, RefusedError, UnavailableError
from bot.forges.github.graphql import GraphQl, nodes
from bot.forges.pages import Page, parse_page
from bot.issues.project_records import ChangeRecord
from bot.issues.records import IssueRecord

LINKS_AND_FILES = "closingIssuesReferences(first: 20) { nodes { number url } } files(first: 100) { nodes { path } }"
POST = "body url createdAt updatedAt author { login } authorAssociation"
DISCUSSION = f"number title {POST} answerChosenAt answer {{ databaseId minimizedReason {POST} }}"

DISCUSSIONS_A_PAGE = (50, 10, 2)
LATEST = "orderBy: {field: UPDATED_AT, direction: DESC}) { totalCount nodes { number updatedAt } }"
# For each part of a sync, fields that change whenever it does.
MARKED_BY = {
    "issues": {
        "issues": f"(first: 1, {LATEST}",
        "labels": "(first: 100) { totalCount nodes { name color } }",
        **dict.fromkeys(("databaseId", "nameWithOwner", "isPrivate"), ""),
    },
    "pull requests": {"pullRequests": f"(first: 1, {LATEST}"},
    "releases": {
        "releases": "(first: 100, orderBy: {field: CREATED_AT, direction: DESC}) { totalCount nodes { updatedAt } }",
        "refs": '(first: 1, refPrefix: "refs/tags/") { totalCount }',
    },
    "docs": {"defaultBranchRef": "{ target { oid } }"},
    "discussions": {"discussions": f"(first: 1, {LATEST}"},
}
# A change this young may not be in REST's lists yet, or be followed by another in the same second.
SETTLED_AFTER = timedelta(seconds=30)


class GitHubProject(Project):
    grants: ClassVar = {
        "pull requests": "'Pull requests: read'",
        "releases": "'Contents: read'",
        "docs": "'Contents: read'",
        "discussions": "'Discussions: read'",
    }

    def __init__(self, get: Get, is_member: IsMember, graphql: GraphQl) -> None:
        super().__init__(get, is_member)
        self._graphql = graphql

    def marks(self, repo: str, now: datetime) -> Marks:
        """One query, for one point. Unlike an ETag, its answer holds for any token, and an app's lasts an hour."""
        asked = " ".join(name + details for fields in MARKED_BY.values() for name, details in fields.items())
        with suppress(NotFoundError, RefusedError, UnavailableError), checking_reply():
            found, settled_at = self._graphql.query(repo, asked), str(utc_timestamp(now - SETTLED_AFTER))
            parts = {part: [found[name] for name in fields] for part, fields in MARKED_BY.items()}
            return {part: _mark(values, settled_at) for part, values in parts.items()}
        return {}

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        """Add the files, and the issues that were linked by hand. What GitHub does not give stays unknown."""
        page = super().change_page(repo, since, cursor)
        asked = {it.number: f"pullRequest(number: {it.number}) {{ {LINKS_AND_FILES} }}" for it in page.items}
        found = self._graphql.each(repo, asked)
        for change in page.items:
            details, home = found.get(change.number, {}), (change.url or "").rpartition("/pull/")[0]
            if linked := details.get("closingIssuesReferences"):
                change.closes = [issue["number"] for issue in nodes(linked) if issue["url"].startswith(f"{home}/")]
            if files := details.get("files"):
                change.files = [file["path"] for file in nodes(files)]
        return page

    @checking_reply()
    def discussion_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        found = self._discussions(repo, cursor, *DISCUSSIONS_A_PAGE)
        if not found.get("discussions"):
            raise RefusedError("GitHub did not give the discussions")
        page = parse_page(nodes(found["discussions"]), _discussion, itemgetter("number"), None)
        fresh = [d for d in page.items if not (since and d.updated_at and d.updated_at < since)]
        position = found["discussions"]["pageInfo"]
        goes_on = position["hasNextPage"] and len(fresh) == len(page.items)
        return Page(fresh, page.invalid, position["endCursor"] if goes_on else None)

    @checking_reply()
    def answered_discussion(self, repo: str, number: int) -> IssueRecord | None:
        with suppress(NotFoundError, RefusedError):
            found = self._graphql.query(repo, f"discussion(number: {number}) {{ {DISCUSSION} }}").get("discussion")
            return _discussion(found) if found and found["answer"] else None
        return None

    def _discussions(self, repo: str, cursor: str | None, size: int, *smaller: int) -> dict[str, Any]:
        after = f', after: "{cursor}"' if cursor else ""
        listing = f"discussions(first: {size}, orderBy: {{field: UPDATED_AT, direction: DESC}}{after})"
        try:
            fields = f"{listing} {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {DISCUSSION} }} }}"
            return self._graphql.query(repo, fields)
        except UnavailableError as error:
            if isinstance(error, RateLimitedError) or not smaller:
                raise
        return self._discussions(repo, cursor, *smaller)


def _mark(values: list[Any], settled_at: str) -> str | None:
    if all(isinstance(value, dict) and value.get("totalCount") == 0 for value in values):
        return ""
    text = json.dumps(values, sort_keys=True)
    is_settled = all(moment <= settled_at for moment in re.findall(r'"updatedAt": "([^"]+)"', text))
    return hashlib.sha256(text.encode()).hexdigest()[:16] if is_settled else None


def _discussion(node: dict[str, Any]) -> IssueRecord:
    if not (answer := node["answer"]):
        return IssueRecord.model_validate(node)
    comment = answer | {"id": answer["databaseId"], "issue": node["number"]}
    closing = {"state": "closed", "state_reason": "completed", "closed_at": node["answerChosenAt"]}
    return IssueRecord.model_validate(node | closing | {"comments": [comment]})
