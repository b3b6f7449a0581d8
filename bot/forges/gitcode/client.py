"""GitCode's API v5. Lists are read until a page is empty, and nothing relies on their order."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import count
from typing import Any
from urllib.parse import quote

from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError
from bot.forges.http import JsonApi
from bot.forges.interface import Access, Page, Votes
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

FORGE_ZONE = timezone(timedelta(hours=8))
TRIAGE_PERMISSIONS = {"admin", "maintain", "push", "write"}
DEVELOPER_LEVEL = 30


class GitCode:
    def __init__(self, connection: ForgeConnection) -> None:
        self._api = JsonApi(connection)
        self._login: str | None = None

    @checking_reply()
    def login(self) -> str:
        self._login = self._login or str(self._api.request("GET", "/user")["login"])
        return self._login

    @checking_reply()
    def access(self, repo: str) -> Access:
        """Gives no id, as the API's is not known to be the one that webhooks give."""
        try:
            return Access(private=self._api.request("GET", f"/repos/{repo}").get("private"))
        except NotFoundError:
            # The issue list tells a missing repository from a missing endpoint.
            self._api.request("GET", f"/repos/{repo}/issues", {"per_page": 1})
            return Access(private=None)

    @checking_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        return [LabelRecord.model_validate(label) for label in self._all(f"/repos/{repo}/labels")]

    @checking_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        query = {"state": "all", "since": since and since.astimezone(FORGE_ZONE).isoformat(timespec="milliseconds")}
        items, next_cursor = self._history(f"/repos/{repo}/issues", query, cursor)
        return Page([_issue(item) for item in items], next_cursor)

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        query = {"since": utc_timestamp(since)}
        items, next_cursor = self._history(f"/repos/{repo}/issues/comments", query, cursor)
        parents = ((item, (item.get("target") or {}).get("issue")) for item in items)
        # "nubmer" is GitCode's own spelling.
        comments = [_comment(item, parent.get("number") or parent.get("nubmer")) for item, parent in parents if parent]
        return Page(comments, next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        return _issue(self._api.request("GET", f"/repos/{repo}/issues/{number}"))

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        return [_comment(item, number) for item in self._all(f"/repos/{repo}/issues/{number}/comments")]

    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        return {}

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        try:
            found = self._api.request("GET", f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission")
        except NotFoundError:
            return False
        return found.get("permission") in TRIAGE_PERMISSIONS or int(found.get("access_level") or 0) >= DEVELOPER_LEVEL

    @checking_reply()
    def post_comment(self, repo: str, number: int, body: str) -> str:
        return str(self._api.request("POST", f"/repos/{repo}/issues/{number}/comments", body={"body": body})["id"])

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None:
        self._api.request("PATCH", f"/repos/{repo}/issues/comments/{quote(comment_id, safe='')}", body={"body": body})

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        """Does nothing: GitCode documents no way to add a reaction."""

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("POST", f"/repos/{repo}/issues/{number}/labels", body=[name])

    def remove_label(self, repo: str, number: int, name: str) -> None:
        with suppress(NotFoundError):
            self._api.request("DELETE", f"/repos/{repo}/issues/{number}/labels/{quote(name, safe='')}")

    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        return Votes()

    def _history(self, path: str, query: dict[str, Any], cursor: str | None) -> tuple[list[Any], str | None]:
        page = int(cursor or 1)
        paging = {"sort": "created", "direction": "asc", "per_page": PAGE_SIZE, "page": page}
        items = list(self._api.request("GET", path, query | paging, for_history=True))
        return items, str(page + 1) if items else None

    def _all(self, path: str) -> list[Any]:
        """Reads a whole short list, and stops at the first page that is not full."""
        items: list[Any] = []
        for page in count(1):
            items += self._api.request("GET", path, {"per_page": PAGE_SIZE, "page": page})
            if len(items) != page * PAGE_SIZE:
                break
        return items


def _issue(item: dict[str, Any]) -> IssueRecord:
    # An issue that has labels can come with an empty list, so that says nothing.
    confidential = item.get("visibility_reason") in ("confidential", "other")
    return IssueRecord.model_validate(item | {"labels": item.get("labels") or None, "confidential": confidential})


def _comment(item: dict[str, Any], number: Any) -> CommentRecord:
    return CommentRecord.model_validate(item | {"issue": number})
