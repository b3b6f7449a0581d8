"""GitCode's API v5. Lists are read until a page is empty, and nothing relies on their order."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache, partial
from itertools import count
from operator import itemgetter
from typing import Any, ClassVar

import requests

from bot.forges import listed_repos
from bot.forges.attachments import GitCodeAttachments
from bot.forges.changes_and_docs import MOST_RELEASES, Project
from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import BadTokenError, ForgeError, NotFoundError, error_for
from bot.forges.http import JsonApi
from bot.forges.interface import Access, Role, Votes
from bot.forges.pages import Page, parse_page, valid_items
from bot.forges.rest_forge import TokenRestForge
from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

FORGE_ZONE = timezone(timedelta(hours=8))
TRIAGE_PERMISSIONS = {"admin", "maintain", "push", "write"}
DEVELOPER_LEVEL = 30
# The list of repositories has no "archived". It gives "status" in the account's language: "start", or "开始".
CLOSED_STATUSES = ("close", "closed", "archived", "关闭", "归档")
OLDEST_FIRST = {"sort": "created", "direction": "asc", "per_page": PAGE_SIZE}


class GitCodeApi(JsonApi):
    """GitCode's HTTP status often differs from the error that it means."""

    def error_in(self, request: str, reply: requests.Response, details: dict[str, Any]) -> ForgeError | None:
        status, code = reply.status_code, str(details.get("error_code") or "")
        if status < 300 and not code:
            return None
        message = str(details.get("error_message") or details.get("message") or reply.reason)
        # With the status 200 or 400, the true one is in the body.
        if status < 300 or status == 400:
            status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 400
        error = error_for(request, status, message, reply.headers, self._connection.clock.now())
        # An expired token gets 404, which must not pass for a deletion.
        return BadTokenError(str(error)) if "token not found" in message.lower() else error


class GitCodeProject(Project):
    """A pull request names no merge commit, so commit messages tell."""

    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "read access to projects and pull requests")

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        """Read until a page is empty, as the order cannot be relied on."""
        number = int(cursor or 1)
        query = {"state": "all", "since": utc_timestamp(since), "sort": "created", "direction": "desc"}
        items = self._get(repo, "/pulls", query | self._paging(number))
        return self._parse_changes(repo, items, str(number + 1) if items else None)

    @checking_reply()
    def releases(self, repo: str) -> list[ReleaseRecord]:
        listed = self._all(repo, "/releases", MOST_RELEASES, direction="desc")
        return valid_items(listed, lambda x: ReleaseRecord.model_validate(x | {"published_at": x.get("created_at")}))


class GitCode(TokenRestForge):
    def __init__(self, connection: ForgeConnection) -> None:
        super().__init__(connection, GitCodeApi(connection))
        self.project = GitCodeProject(self._read_history, self.is_member)
        self.attachments = GitCodeAttachments(connection)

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
    def repositories(self, owner: str) -> list[Access]:
        return listed_repos.in_use(map(_listed_repo, listed_repos.of_owner(self._all, owner)), with_ids=False)

    @checking_reply()
    def roles(self, repos: Collection[str]) -> dict[str, Role]:
        return listed_repos.roles_in(map(_listed_repo, self._all("/user/repos")), repos)

    def teams(self) -> list[str]:
        """GitCode documents no list of teams."""
        return []

    @checking_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        return valid_items(self._all(f"/repos/{repo}/labels"), LabelRecord.model_validate)

    @checking_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        query = {"state": "all", "since": since and since.astimezone(FORGE_ZONE).isoformat(timespec="milliseconds")}
        items, next_cursor = self._history(repo, "/issues", query | OLDEST_FIRST | {"direction": "desc"}, cursor)
        return parse_page(items, self._issue_parser(repo), itemgetter("number"), next_cursor)

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        query = {"since": utc_timestamp(since)}
        items, next_cursor = self._history(repo, "/issues/comments", query | OLDEST_FIRST, cursor)
        return parse_page(items, _listed_comment, _number_of_comment, next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        return self._issue_parser(repo)(self._api.request("GET", f"/repos/{repo}/issues/{number}"))

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        return valid_items(self._all(f"/repos/{repo}/issues/{number}/comments"), lambda item: _comment(item, number))

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        return _is_developer(self._permission(repo, login))

    def close(self, repo: str, number: int, duplicate_of: int | None, *, declined: bool = False) -> None:
        self._change_issue(repo, number, state="close")

    def reopen(self, repo: str, number: int) -> None:
        self._change_issue(repo, number, state="reopen")

    def assign(self, repo: str, number: int, logins: Sequence[str]) -> None:
        self._change_issue(repo, number, assignee=",".join(logins))

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        """Does nothing: GitCode documents no way to add a reaction."""

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("POST", f"/repos/{repo}/issues/{number}/labels", body=[name])

    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        return Votes()

    def add_webhook(self, repo: str, url: str, secret: str) -> None:
        events = {f"{name}_events": True for name in ("issues", "note", "merge_requests", "tag_push")}
        signed = {"encryption_type": 1, "password": secret, "push_events": False}
        self._call("POST", repo, "/hooks", body={"url": url} | signed | events)

    def _change_issue(self, repo: str, number: int, **fields: Any) -> None:
        """This one path has no repository in it."""
        owner, _, name = repo.rpartition("/")
        self._api.request("PATCH", f"/repos/{owner}/issues/{number}", body={"repo": name, **fields})

    def _issue_parser(self, repo: str) -> Callable[[Any], IssueRecord]:
        """Returns a parser that asks for the repository's visibility once, and only if an issue depends on it."""
        return partial(_issue, cache(lambda: bool(self.access(repo).private)))

    def _list_members(self, repo: str) -> list[str]:
        return [member["username"] for member in self._all(f"/repos/{repo}/collaborators") if _is_developer(member)]

    def _all(self, path: str) -> list[Any]:
        """Reads a whole short list, and stops at the first page that is not full."""
        items: list[Any] = []
        for page in count(1):
            items += self._api.request("GET", path, {"per_page": PAGE_SIZE, "page": page})
            if len(items) != page * PAGE_SIZE:
                break
        return items


def _listed_repo(item: dict[str, Any]) -> dict[str, Any]:
    """Its "full_name" is for display, as in "Example Team / Tide Pool"."""
    path = f"{item['namespace']['path']}/{item['path']}"
    return item | {"full_name": path, "archived": item.get("status") in CLOSED_STATUSES}


def _is_developer(member: dict[str, Any]) -> bool:
    """Whether the member is a developer or above. Each endpoint says so in a field of its own."""
    granted = {member.get("permission"), *(name for name, has in (member.get("permissions") or {}).items() if has)}
    return bool(granted & TRIAGE_PERMISSIONS) or int(member.get("access_level") or 0) >= DEVELOPER_LEVEL


def _issue(is_repo_private: Callable[[], bool], item: dict[str, Any]) -> IssueRecord:
    # "other" means members only, which every issue of a private repository is.
    visibility = item.get("visibility_reason")
    confidential = visibility == "confidential" or (visibility == "other" and not is_repo_private())
    # An issue that has labels can come with an empty list, so that says nothing.
    return IssueRecord.model_validate(item | {"labels": item.get("labels") or None, "confidential": confidential})


def _listed_comment(item: dict[str, Any]) -> CommentRecord | None:
    is_on_issue = (item.get("target") or {}).get("issue")
    return _comment(item, _number_of_comment(item)) if is_on_issue else None


def _number_of_comment(item: dict[str, Any]) -> Any:
    # "nubmer" is GitCode's own spelling.
    issue = item["target"]["issue"]
    return issue.get("number") or issue.get("nubmer")


def _comment(item: dict[str, Any], number: Any) -> CommentRecord:
    return CommentRecord.model_validate(item | {"issue": number})
