"""Gitea's API v1. A server sets its own largest page, so lists are read until a page is empty."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from operator import itemgetter
from typing import Any, ClassVar

from bot.forges import listed_repos
from bot.forges.attachments import GiteaAttachments
from bot.forges.changes_and_docs import Project
from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.gitea.payloads import Repository, comment_record, issue_record
from bot.forges.http import JsonApi
from bot.forges.interface import Access, Role, Votes
from bot.forges.pages import Page, parse_page, valid_items
from bot.forges.rest_forge import TokenRestForge, number_in_issue_url
from bot.issues.project_records import ChangeRecord
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

TRIAGE_PERMISSIONS = {"owner", "admin", "write"}


class GiteaProject(Project):
    page_size_key = "limit"
    newest_first: ClassVar = {"sort": "recentupdate"}
    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "the scope read:repository")

    def _parse_change(self, repo: str, item: dict[str, Any]) -> ChangeRecord:
        """A migrated pull request is posted by whoever ran the migration, whose role says nothing of its author."""
        if author := item.get("original_author"):
            return self.change_record(item | {"author": author})
        return super()._parse_change(repo, item)


class Gitea(TokenRestForge):
    def __init__(self, connection: ForgeConnection) -> None:
        super().__init__(connection, JsonApi(connection))
        self.project = GiteaProject(self._read_history, self.is_member)
        self.attachments = GiteaAttachments(connection, lambda path: self._api.request("GET", path))

    @checking_reply()
    def access(self, repo: str) -> Access:
        found = Repository.model_validate(self._api.request("GET", f"/repos/{repo}"))
        return Access(found.is_hidden, can_label=found.can_push, forge_id=str(found.id), path=found.full_name)

    @checking_reply()
    def repositories(self, owner: str) -> list[Access]:
        """Leaves the visibility to the sync, as it depends on the owner's too."""
        return [replace(it, private=None) for it in listed_repos.in_use(listed_repos.of_owner(self._all, owner))]

    @checking_reply()
    def roles(self, repos: Collection[str]) -> dict[str, Role]:
        """A team may be given a repository's code and not its issues, so those are tried."""
        roles = listed_repos.roles_in(self._all("/user/repos"), repos)
        for repo in list(roles):
            try:
                self._api.request("GET", f"/repos/{repo}/issues", {"type": "issues", "limit": 1})
            except (NotFoundError, RefusedError):
                del roles[repo]
        return roles

    @checking_reply()
    def teams(self) -> list[str]:
        return [f"{team['organization']['username']}/{team['name']}" for team in self._all("/user/teams")]

    @checking_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        labels = self._all(f"/repos/{repo}/labels")
        # The owner may be a person, or the token may lack the scope to read an organisation.
        with suppress(NotFoundError, RefusedError):
            labels += self._all(f"/orgs/{repo.partition('/')[0]}/labels")
        return valid_items([label for label in labels if not label.get("is_archived")], LabelRecord.model_validate)

    @checking_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        query = {"state": "all", "type": "issues", "since": utc_timestamp(since), "limit": PAGE_SIZE}
        items, next_cursor = self._history(repo, "/issues", query, cursor)
        return parse_page(items, issue_record, itemgetter("number"), next_cursor)

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        query = {"since": utc_timestamp(since), "limit": PAGE_SIZE}
        items, next_cursor = self._history(repo, "/issues/comments", query, cursor)
        return parse_page(items, _listed_comment, number_in_issue_url, next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        return issue_record(self._api.request("GET", f"/repos/{repo}/issues/{number}"))

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        """Reads the thread in one request, as this list has no pages."""
        items = self._api.request("GET", f"/repos/{repo}/issues/{number}/comments")
        return valid_items(items, lambda item: comment_record(item, number))

    @checking_reply()
    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        return self._reactions(repo, comment_id)

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        try:
            return self._permission(repo, login).get("permission") in TRIAGE_PERMISSIONS
        except RefusedError:
            # Only an administrator may ask about others. Those who can be assigned issues are the nearest thing.
            return login.casefold() in map(str.casefold, self._list_members(repo))

    def close(self, repo: str, number: int, duplicate_of: int | None, *, declined: bool = False) -> None:
        self._change_issue(repo, number, state="closed")

    @checking_reply()
    def remove_label(self, repo: str, number: int, name: str) -> None:
        """Looks the label's id up first, as Gitea removes a label only by id."""
        path = f"/repos/{repo}/issues/{number}/labels"
        for label in self._api.request("GET", path):
            if label["name"] == name:
                self._api.request("DELETE", f"{path}/{int(label['id'])}")

    def add_webhook(self, repo: str, url: str, secret: str) -> None:
        events = ["issues", "issue_comment", "pull_request_only", "release", "create", "delete"]
        config = {"url": url, "content_type": "json", "secret": secret}
        self._call("POST", repo, "/hooks", body={"type": "gitea", "active": True, "events": events, "config": config})

    def _list_members(self, repo: str) -> list[str]:
        return [user["login"] for user in self._api.request("GET", f"/repos/{repo}/assignees")]

    def _all(self, path: str) -> list[Any]:
        items: list[Any] = []
        for page in count(1):
            headers, found = self._api.exchange("GET", path, {"limit": PAGE_SIZE, "page": page})
            items += found
            if not found or str(len(items)) == headers.get("X-Total-Count"):
                break
        return items


def _listed_comment(item: dict[str, Any]) -> CommentRecord | None:
    return None if item.get("pull_request_url") else comment_record(item, number_in_issue_url(item))
