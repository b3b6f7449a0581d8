"""GitHub's REST API, and GraphQL for the one thing that REST leaves out."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from bot.forges.connection import PAGE_SIZE, ForgeConnection, reading_reply
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.github.transport import Transport
from bot.forges.interface import Access, Page, Votes
from bot.records import CommentRecord, IssueRecord, LabelRecord

TRIAGE_ROLES = {"admin", "maintain", "write", "triage"}


class GitHub:
    def __init__(self, connection: ForgeConnection) -> None:
        self._api = Transport(connection)
        self._login: str | None = None

    @reading_reply()
    def login(self) -> str:
        self._login = self._login or str(self._get("/user")["login"])
        return self._login

    @reading_reply()
    def access(self, repo: str) -> Access:
        headers, found = self._api.request("GET", f"/repos/{repo}")
        private, rights = found.get("private"), found.get("permissions")
        # Only a classic token lists its scopes. A fine-grained one cannot be asked what it may write.
        scopes = (
            {scope.strip() for scope in headers["x-oauth-scopes"].split(",")} if "x-oauth-scopes" in headers else None
        )
        can_comment = None if scopes is None else "repo" in scopes or ("public_repo" in scopes and not private)
        has_role = rights and any(rights.get(right) for right in ("triage", "push", "admin"))
        return Access(
            private,
            can_comment,
            False if rights and not has_role else can_comment,
            str(found["id"]),
            found["full_name"],
        )

    @reading_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        return [LabelRecord.model_validate(label) for label in self._all(f"/repos/{repo}/labels")]

    @reading_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        # Counting pages fails near 10,000 issues, so the cursor is the link to the next one.
        query = {"state": "all", "sort": "created", "direction": "asc", "per_page": PAGE_SIZE} | _since(since)
        path = cursor or f"/repos/{repo}/issues"
        headers, items = self._api.request("GET", path, None if cursor else query, for_history=True)
        issues = [IssueRecord.model_validate(item) for item in items if not item.get("pull_request")]
        return Page(issues, self._api.next_path(headers))

    @reading_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        # This list's page numbers are capped, so `since` moves forward; they only count within one busy second.
        moment, _, number = (cursor or "").partition(" ")
        since, page = datetime.fromisoformat(moment) if moment else since, int(number or 1)
        query = {"sort": "updated", "direction": "asc", "per_page": PAGE_SIZE, "page": page} | _since(since)
        headers, items = self._api.request("GET", f"/repos/{repo}/issues/comments", query, for_history=True)
        comments = [_comment(item) for item in items if "/pull/" not in item.get("html_url", "").rpartition(repo)[2]]
        if not items or not self._api.next_path(headers):
            return Page(comments, None)
        reached = datetime.fromisoformat(items[-1]["updated_at"]) - timedelta(seconds=1)
        if since is None or reached > since:
            return Page(comments, f"{reached.isoformat()} 1")
        return Page(comments, f"{since.isoformat()} {page + 1}")

    @reading_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        found = self._get(f"/repos/{repo}/issues/{number}")
        # PyGithub follows the redirect to where a transferred issue now lives.
        if not found.get("repository_url", f"/{repo}").lower().endswith(f"/{repo}".lower()):
            raise NotFoundError(f"Issue {number} has left {repo}")
        return IssueRecord.model_validate(found)

    @reading_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        items = self._all(f"/repos/{repo}/issues/{number}/comments")
        return [CommentRecord.model_validate(item | {"issue": number}) for item in items]

    @reading_reply()
    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        if not duplicates:
            return {}
        owner, name = repo.split("/", 1)
        original = "{ duplicateOf { number repository { nameWithOwner } } }"
        issues = " ".join(f"i{number}: issue(number: {number}) {original}" for number in duplicates)
        query = f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {issues} }} }}"
        try:
            data = self._api.graphql(query, {"owner": owner, "name": name})
        except (NotFoundError, RefusedError):
            # GraphQL needs a token, and older Enterprise servers lack the field. Comments still name most originals.
            return {}
        found = (data or {}).get("repository") or {}
        marked = {number: (found.get(f"i{number}") or {}).get("duplicateOf") for number in duplicates}
        return {
            number: target["number"]
            for number, target in marked.items()
            if target and target["repository"]["nameWithOwner"].lower() == repo.lower()
        }

    @reading_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        try:
            found = self._get(f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission")
        except NotFoundError:
            return False
        # The triage role has the permission "read".
        return bool(TRIAGE_ROLES & {found.get("permission"), found.get("role_name")})

    @reading_reply()
    def post_comment(self, repo: str, number: int, body: str) -> str:
        return str(self._api.request("POST", f"/repos/{repo}/issues/{number}/comments", body={"body": body})[1]["id"])

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None:
        self._api.request("PATCH", f"/repos/{repo}/issues/comments/{quote(comment_id, safe='')}", body={"body": body})

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("POST", f"/repos/{repo}/issues/{number}/labels", body={"labels": [name]})

    def remove_label(self, repo: str, number: int, name: str) -> None:
        with suppress(NotFoundError):
            self._api.request("DELETE", f"/repos/{repo}/issues/{number}/labels/{quote(name, safe='')}")

    @reading_reply()
    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        counts = self._get(f"/repos/{repo}/issues/comments/{quote(comment_id, safe='')}").get("reactions") or {}
        up = sum(counts.get(kind, 0) for kind in ("+1", "heart", "hooray", "rocket"))
        return Votes(up, counts.get("-1", 0) + counts.get("confused", 0))

    def _get(self, path: str) -> Any:
        return self._api.request("GET", path)[1]

    def _all(self, path: str) -> list[Any]:
        items: list[Any] = []
        next_path: str | None = f"{path}?per_page={PAGE_SIZE}"
        while next_path:
            headers, page = self._api.request("GET", next_path)
            items += page
            next_path = self._api.next_path(headers)
        return items


def _since(moment: datetime | None) -> dict[str, str]:
    return {"since": moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")} if moment else {}


def _comment(item: dict[str, Any]) -> CommentRecord:
    return CommentRecord.model_validate(item | {"issue": item["issue_url"].rpartition("/")[2]})
