"""Gitea's API v1. A server sets its own largest page, so lists are read until a page is empty."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from operator import itemgetter
from typing import Any, ClassVar
from urllib.parse import quote

from bot.forges import listed_repos
from bot.forges.changes_and_docs import Project
from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.gitea.payloads import Repository, comment_record, issue_record
from bot.forges.http import JsonApi
from bot.forges.interface import Access, Role, Votes
from bot.forges.members import MemberCache
from bot.forges.pages import Page, parse_page, valid_items
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

TRIAGE_PERMISSIONS = {"owner", "admin", "write"}


class GiteaProject(Project):
    page_size_key = "limit"
    newest_first: ClassVar = {"sort": "recentupdate"}
    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "the scope read:repository")


class Gitea:
    def __init__(self, connection: ForgeConnection) -> None:
        self._api = JsonApi(connection)
        self._members = MemberCache(self._list_members, connection.clock)
        self._login: str | None = None
        self.project = GiteaProject(
            lambda repo, path, query: self._api.request("GET", f"/repos/{repo}{path}", query, for_history=True)
        )

    @checking_reply()
    def login(self) -> str:
        self._login = self._login or str(self._api.request("GET", "/user")["login"])
        return self._login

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
        query = {"state": "all", "type": "issues", "since": utc_timestamp(since)}
        items, next_cursor = self._history(f"/repos/{repo}/issues", query, cursor)
        return parse_page(items, issue_record, itemgetter("number"), next_cursor)

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        items, next_cursor = self._history(f"/repos/{repo}/issues/comments", {"since": utc_timestamp(since)}, cursor)
        return parse_page(items, _listed_comment, _number_of_comment, next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        return issue_record(self._api.request("GET", f"/repos/{repo}/issues/{number}"))

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        """Reads the thread in one request, as this list has no pages."""
        items = self._api.request("GET", f"/repos/{repo}/issues/{number}/comments")
        return valid_items(items, lambda item: comment_record(item, number))

    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        return {}

    @checking_reply()
    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        reactions = self._api.request("GET", f"{_comment_path(repo, comment_id)}/reactions")
        return Votes.of(Counter(reaction["content"] for reaction in reactions or ()))

    def is_member(self, repo: str, login: str) -> bool:
        return self._members.includes(repo, login)

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        try:
            found = self._api.request("GET", f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission")
        except NotFoundError:
            return False
        except RefusedError:
            # Only an administrator may ask about others. Those who can be assigned issues are the nearest thing.
            return login.casefold() in map(str.casefold, self._list_members(repo))
        return found.get("permission") in TRIAGE_PERMISSIONS

    @checking_reply()
    def post_comment(self, repo: str, number: int, body: str) -> str:
        return str(self._api.request("POST", f"/repos/{repo}/issues/{number}/comments", body={"body": body})["id"])

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None:
        self._api.request("PATCH", _comment_path(repo, comment_id), body={"body": body})

    def delete_comment(self, repo: str, number: int, comment_id: str) -> None:
        with suppress(NotFoundError):
            self._api.request("DELETE", _comment_path(repo, comment_id))

    def close(self, repo: str, number: int, duplicate_of: int | None) -> None:
        self._api.request("PATCH", f"/repos/{repo}/issues/{number}", body={"state": "closed"})

    def assign(self, repo: str, number: int, logins: Sequence[str]) -> None:
        self._api.request("PATCH", f"/repos/{repo}/issues/{number}", body={"assignees": list(logins)})

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        reaction = {"content": "+1" if succeeded else "confused"}
        self._api.request("POST", f"{_comment_path(repo, comment_id)}/reactions", body=reaction)

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("POST", f"/repos/{repo}/issues/{number}/labels", body={"labels": [name]})

    @checking_reply()
    def remove_label(self, repo: str, number: int, name: str) -> None:
        """Looks the label's id up first, as Gitea removes a label only by id."""
        path = f"/repos/{repo}/issues/{number}/labels"
        for label in self._api.request("GET", path):
            if label["name"] == name:
                self._api.request("DELETE", f"{path}/{int(label['id'])}")

    def _list_members(self, repo: str) -> list[str]:
        return [user["login"] for user in self._api.request("GET", f"/repos/{repo}/assignees")]

    def _history(self, path: str, query: dict[str, Any], cursor: str | None) -> tuple[list[Any], str | None]:
        page = int(cursor or 1)
        items = self._api.request("GET", path, query | {"limit": PAGE_SIZE, "page": page}, for_history=True)
        return items, str(page + 1) if items else None

    def _all(self, path: str) -> list[Any]:
        items: list[Any] = []
        for page in count(1):
            headers, found = self._api.exchange("GET", path, {"limit": PAGE_SIZE, "page": page})
            items += found
            if not found or str(len(items)) == headers.get("X-Total-Count"):
                break
        return items


def _comment_path(repo: str, comment_id: str) -> str:
    return f"/repos/{repo}/issues/comments/{quote(comment_id, safe='')}"


def _listed_comment(item: dict[str, Any]) -> CommentRecord | None:
    return None if item.get("pull_request_url") else comment_record(item, _number_of_comment(item))


def _number_of_comment(item: dict[str, Any]) -> Any:
    return item["issue_url"].rpartition("/")[2]
