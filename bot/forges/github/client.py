"""GitHub's REST API, and GraphQL for what REST leaves out."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from math import inf
from operator import itemgetter
from typing import Any

from bot.base.text import TYPE_PREFIX
from bot.forges import listed_repos
from bot.forges.attachments import GitHubAttachments
from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.github.account import Account, TokenAccount
from bot.forges.github.app import AppAccount
from bot.forges.github.changes_and_discussions import GitHubProject
from bot.forges.github.graphql import GraphQl
from bot.forges.github.transport import Reply, Transport
from bot.forges.github.webhooks import EVENTS
from bot.forges.interface import Access, Role, Votes
from bot.forges.pages import Page, parse_page, valid_items
from bot.forges.rest_forge import RestForge, comment_path, number_in_issue_url
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

TRIAGE_ROLES = {"admin", "maintain", "write", "triage"}
# A large organisation has thousands of members, and a workflow's token only 1,000 requests an hour.
MOST_MEMBERS = 1000


class GitHub(RestForge):
    def __init__(self, connection: ForgeConnection) -> None:
        super().__init__(connection)
        self._transport = Transport(connection)
        self._account: Account = (AppAccount if connection.app_id else TokenAccount)(connection, self._transport)
        self._graphql = GraphQl(self._post_query, has_token=bool(connection.token))
        self.project = GitHubProject(self._read_history, self.is_member, self._graphql)
        self.attachments = GitHubAttachments(connection, self._graphql.query)

    @checking_reply()
    def access(self, repo: str) -> Access:
        _, found = reply = self._request(repo, "GET", f"/repos/{repo}")
        can_comment, can_label = self._account.rights(repo, reply)
        return Access(found.get("private"), can_comment, can_label, str(found["id"]), found["full_name"])

    @checking_reply()
    def repositories(self, owner: str) -> list[Access]:
        return listed_repos.in_use(self._account.repositories(owner))

    @checking_reply()
    def roles(self, repos: Collection[str]) -> dict[str, Role]:
        return listed_repos.roles_in(self._all("", "/user/repos"), repos)

    @checking_reply()
    def teams(self) -> list[str]:
        return [f"{team['organization']['login']}/{team['slug']}" for team in self._all("", "/user/teams")]

    @checking_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        """The issue types are among them. A person's repository has none, and neither has an older server."""
        labels = self._all(repo, f"/repos/{repo}/labels")
        with suppress(NotFoundError, RefusedError):
            types = [it for it in self._call("GET", repo, "/issue-types") if it.get("is_enabled") is not False]
            labels += [{"id": f"type {it['id']}", "name": TYPE_PREFIX + it["name"]} for it in types]
        return valid_items([label for label in labels if not label.get("archived_at")], LabelRecord.model_validate)

    @checking_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        # Counting pages fails near 10,000 issues, so the cursor is the link to the next one.
        query = {"state": "all", "sort": "created", "direction": "desc", "per_page": PAGE_SIZE} | _since(since)
        path = cursor or f"/repos/{repo}/issues"
        headers, items = self._request(repo, "GET", path, None if cursor else query, for_history=True)
        return parse_page(items, _issue, itemgetter("number"), self._transport.next_path(headers))

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        # This list's page numbers are capped, so `since` moves forward; they only count within one busy second.
        moment, _, number = (cursor or "").partition(" ")
        since, page = datetime.fromisoformat(moment) if moment else since, int(number or 1)
        query = {"sort": "updated", "direction": "asc", "per_page": PAGE_SIZE, "page": page} | _since(since)
        headers, items = self._request(repo, "GET", f"/repos/{repo}/issues/comments", query, for_history=True)
        next_cursor = _comment_cursor(items, since, page) if items and self._transport.next_path(headers) else None
        return parse_page(items, partial(_listed_comment, repo), number_in_issue_url, next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        try:
            found = self._call("GET", repo, f"/issues/{number}")
        except NotFoundError:
            # Discussions share the issues' numbers, and answered ones are stored among them.
            if discussion := self.project.answered_discussion(repo, number):
                return discussion
            raise
        # PyGithub follows the redirect to where a transferred issue now lives.
        if not found.get("repository_url", f"/{repo}").lower().endswith(f"/{repo}".lower()):
            raise NotFoundError(f"Issue {number} has left {repo}")
        return IssueRecord.model_validate(found)

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        try:
            items = self._all(repo, f"/repos/{repo}/issues/{number}/comments")
        except NotFoundError:
            if discussion := self.project.answered_discussion(repo, number):
                return discussion.comments or []
            raise
        return valid_items(items, partial(_unless_spam, number))

    @checking_reply()
    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        """Needs a token, and a server that has the field. Comments still name most originals."""
        original = "{ duplicateOf { number repository { nameWithOwner } } }"
        found = self._graphql.each(repo, {number: f"issue(number: {number}) {original}" for number in duplicates})
        return {
            number: target["number"]
            for number, issue in found.items()
            if (target := issue["duplicateOf"]) and target["repository"]["nameWithOwner"].lower() == repo.lower()
        }

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        found = self._permission(repo, login)
        # The triage role has the permission "read".
        return bool(TRIAGE_ROLES & {found.get("permission"), found.get("role_name")})

    @checking_reply()
    def close(self, repo: str, number: int, duplicate_of: int | None, *, declined: bool = False) -> None:
        completed = duplicate_of is None and not declined
        closing = {"state": "closed", "state_reason": "completed" if completed else "not_planned"}
        if duplicate_of is not None:
            # The original may be a discussion, which GitHub cannot link.
            with suppress(NotFoundError):
                original = self._call("GET", repo, f"/issues/{duplicate_of}")
                closing |= {"state_reason": "duplicate", "duplicate_issue_id": original["id"]}
        self._change_issue(repo, number, **closing)

    def add_label(self, repo: str, number: int, name: str) -> None:
        if name.startswith(TYPE_PREFIX):
            self._replace_type(repo, number, None, name.removeprefix(TYPE_PREFIX))
        else:
            super().add_label(repo, number, name)

    def remove_label(self, repo: str, number: int, name: str) -> None:
        if name.startswith(TYPE_PREFIX):
            self._replace_type(repo, number, name.removeprefix(TYPE_PREFIX), None)
        else:
            super().remove_label(repo, number, name)

    def add_webhook(self, repo: str, url: str, secret: str) -> None:
        config = {"url": url, "content_type": "json", "secret": secret}
        self._call("POST", repo, "/hooks", body={"events": EVENTS, "config": config})

    @checking_reply()
    def _replace_type(self, repo: str, number: int, old: str | None, new: str | None) -> None:
        """An issue has one type at most, and one that a person chose stays."""
        current = _type_of(self._call("GET", repo, f"/issues/{number}"))
        if current == old and _type_of(self._change_issue(repo, number, type=new)) != new:
            raise RefusedError("GitHub ignored the issue type. Setting one takes write access")
        if new and current not in (old, new):
            raise RefusedError(f"The issue has the type {current} already")

    @checking_reply()
    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        votes = Votes.of(self._call("GET", repo, comment_path(comment_id)).get("reactions") or {})
        return replace(votes, down_by=self._reactions(repo, comment_id).down_by) if votes.down else votes

    @checking_reply()
    def _request(
        self,
        repo: str,
        verb: str,
        path: str,
        query: dict[str, Any] | None = None,
        body: Any = None,
        *,
        for_history: bool = False,
    ) -> Reply:
        send = partial(self._transport.request, verb=verb, path=path, query=query, body=body, for_history=for_history)
        return self._account.signed(repo, send, is_read=verb == "GET" or for_history)

    def _call(
        self, verb: str, repo: str, path: str, query: Any = None, body: Any = None, *, for_history: bool = False
    ) -> Any:
        return self._request(repo, verb, f"/repos/{repo}{path}", query, body, for_history=for_history)[1]

    def _ask_login(self) -> str:
        return self._account.login()

    def _post_query(self, repo: str, body: dict[str, Any]) -> Any:
        return self._request(repo, "POST", self._transport.graphql_url, body=body, for_history=True)[1]

    def _list_members(self, repo: str) -> list[str]:
        """Lists those who can be assigned issues. Unlike the collaborators, that takes no write access."""
        return [user["login"] for user in self._all(repo, f"/repos/{repo}/assignees", MOST_MEMBERS)]

    def _all(self, repo: str, path: str, most: float = inf) -> list[Any]:
        return self._transport.all_pages(partial(self._request, repo, "GET"), path, most)


def _type_of(issue: dict[str, Any]) -> str | None:
    return (issue.get("type") or {}).get("name")


def _since(moment: datetime | None) -> dict[str, Any]:
    return {"since": utc_timestamp(moment)} if moment else {}


def _comment_cursor(items: list[Any], since: datetime | None, page: int) -> str:
    """The date and the page number at which the list of comments goes on."""
    dated = valid_items(items, lambda item: datetime.fromisoformat(item["updated_at"]))
    reached = dated[-1] - timedelta(seconds=1) if dated else None
    if reached and (since is None or reached > since):
        return f"{reached.isoformat()} 1"
    return f"{since.isoformat() if since else ''} {page + 1}"


def _issue(item: dict[str, Any]) -> IssueRecord | None:
    return None if item.get("pull_request") else IssueRecord.model_validate(item)


def _listed_comment(repo: str, item: dict[str, Any]) -> CommentRecord | None:
    is_on_pull_request = "/pull/" in item.get("html_url", "").rpartition(repo)[2]
    return None if is_on_pull_request else CommentRecord.model_validate(item | {"issue": number_in_issue_url(item)})


def _unless_spam(number: int, item: dict[str, Any]) -> CommentRecord | None:
    record = CommentRecord.model_validate(item | {"issue": number})
    return None if record.is_spam else record
