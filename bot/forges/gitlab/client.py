"""GitLab's API v4, where a repository is a project and a comment is a note."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any
from urllib.parse import quote

from bot.forges.attachments import GitLabAttachments
from bot.forges.connection import PAGE_SIZE, ForgeConnection, checking_reply, utc_timestamp
from bot.forges.errors import NotFoundError
from bot.forges.gitlab.changes_and_docs import GitLabProject
from bot.forges.gitlab.payloads import comment_record, is_public_note, issue_record
from bot.forges.http import JsonApi
from bot.forges.interface import Access, Role, Votes
from bot.forges.members import MemberCache
from bot.forges.pages import Page, parse_page, require_list, valid_items
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

GUEST_LEVEL = 10
# The lowest role that may set labels.
PLANNER_LEVEL = 15
# Each thread costs a request, and a page that fails is read again from its start.
THREADS_A_PAGE = 20
OLDEST_FIRST = {"order_by": "created_at", "sort": "asc"}


class GitLab:
    def __init__(self, connection: ForgeConnection) -> None:
        self._api = JsonApi(connection, token_header=None if connection.is_oauth else "PRIVATE-TOKEN")
        self._members = MemberCache(self._list_members, connection.clock)
        self._login: str | None = None
        self.attachments = GitLabAttachments(connection)
        self.project = GitLabProject(
            lambda repo, path, query: self._api.request("GET", _project(repo) + path, query, for_history=True),
            self.is_member,
        )

    @checking_reply()
    def login(self) -> str:
        self._login = self._login or str(self._api.request("GET", "/user")["username"])
        return self._login

    @checking_reply()
    def access(self, repo: str) -> Access:
        found = self._api.request("GET", _project(repo))
        private = found.get("visibility") != "public" or found.get("issues_access_level") == "private"
        return Access(private, forge_id=str(found["id"]), path=found["path_with_namespace"])

    @checking_reply()
    def repositories(self, owner: str) -> list[Access]:
        name, query = quote(owner, safe=""), {"archived": "false", "with_issues_enabled": "true"}
        try:
            found = self._all(f"/groups/{name}/projects", query | {"include_subgroups": "true", "with_shared": "false"})
        except NotFoundError:
            found = self._all(f"/users/{name}/projects", query)
        return [Access(None, forge_id=str(it["id"]), path=it["path_with_namespace"]) for it in found]

    @checking_reply()
    def roles(self, repos: Collection[str]) -> dict[str, Role]:
        def at_least(level: int) -> set[str]:
            found = self._all("/projects", {"min_access_level": level, "simple": "true"})
            return {project["path_with_namespace"].casefold() for project in found}

        member, triager = at_least(GUEST_LEVEL), at_least(PLANNER_LEVEL)
        return {repo: "triage" if repo.casefold() in triager else "read" for repo in repos if repo.casefold() in member}

    @checking_reply()
    def teams(self) -> list[str]:
        return [group["full_path"] for group in self._all("/groups", {"min_access_level": GUEST_LEVEL})]

    @checking_reply()
    def labels(self, repo: str) -> list[LabelRecord]:
        labels = self._all(f"{_project(repo)}/labels")
        return valid_items([label for label in labels if not label.get("archived")], LabelRecord.model_validate)

    @checking_reply()
    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        items, next_cursor = self._changed_issues(repo, since, cursor, PAGE_SIZE, "desc")
        return parse_page(items, _issue, itemgetter("iid"), next_cursor)

    @checking_reply()
    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        """Reads the threads of changed issues, as GitLab has no list of a project's notes."""
        items, next_cursor = self._changed_issues(repo, since, cursor, THREADS_A_PAGE, "asc")
        discussed = valid_items(items, _number_and_url_if_discussed)
        notes = [note for number, url in discussed for note in self._notes(repo, number, url, for_history=True)]
        return parse_page(notes, partial(_comment, since=since), itemgetter("issue"), next_cursor)

    @checking_reply()
    def issue(self, repo: str, number: int) -> IssueRecord:
        return _issue(self._api.request("GET", _issue_path(repo, number)))

    @checking_reply()
    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        return valid_items(self._notes(repo, number), _comment)

    @checking_reply()
    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        if not duplicates:
            return {}
        items = self._all(f"{_project(repo)}/issues", {"iids[]": list(duplicates)}, for_history=True)
        return {item["iid"]: original for item in items if (original := _original(item))}

    @checking_reply()
    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        awards = self._all(f"{_note_path(repo, number, comment_id)}/award_emoji")
        return Votes.given([(award["name"], (award.get("user") or {}).get("username")) for award in awards])

    def is_member(self, repo: str, login: str) -> bool:
        return self._members.includes(repo, login)

    @checking_reply()
    def may_triage(self, repo: str, login: str) -> bool:
        if not (users := self._api.request("GET", "/users", {"username": login})):
            return False
        try:
            member = self._api.request("GET", f"{_project(repo)}/members/all/{int(users[0]['id'])}")
        except NotFoundError:
            return False
        return int(member["access_level"]) >= PLANNER_LEVEL

    @checking_reply()
    def post_comment(self, repo: str, number: int, body: str) -> str:
        return str(self._api.request("POST", f"{_issue_path(repo, number)}/notes", body={"body": body})["id"])

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None:
        self._api.request("PUT", _note_path(repo, number, comment_id), body={"body": body})

    def delete_comment(self, repo: str, number: int, comment_id: str) -> None:
        with suppress(NotFoundError):
            self._api.request("DELETE", _note_path(repo, number, comment_id))

    def close(self, repo: str, number: int, duplicate_of: int | None, *, declined: bool = False) -> None:
        if duplicate_of is not None:
            # Only this quick action makes the link. It leaves no note behind.
            self._api.request(
                "POST", f"{_issue_path(repo, number)}/notes", body={"body": f"/duplicate #{duplicate_of}"}
            )
        self._api.request("PUT", _issue_path(repo, number), body={"state_event": "close"})

    def reopen(self, repo: str, number: int) -> None:
        self._api.request("PUT", _issue_path(repo, number), body={"state_event": "reopen"})

    @checking_reply()
    def assign(self, repo: str, number: int, logins: Sequence[str]) -> None:
        ids = [user["id"] for login in logins for user in self._api.request("GET", "/users", {"username": login})]
        if ids or not logins:
            self._api.request("PUT", _issue_path(repo, number), body={"assignee_ids": ids})

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        award = {"name": "thumbsup" if succeeded else "confused"}
        # GitLab answers 404 to an award that was given already.
        with suppress(NotFoundError):
            self._api.request("POST", f"{_note_path(repo, number, comment_id)}/award_emoji", body=award)

    def add_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("PUT", _issue_path(repo, number), body={"add_labels": name})

    def remove_label(self, repo: str, number: int, name: str) -> None:
        self._api.request("PUT", _issue_path(repo, number), body={"remove_labels": name})

    def add_webhook(self, repo: str, url: str, secret: str) -> None:
        events = ("issues", "confidential_issues", "note", "merge_requests", "releases", "tag_push")
        chosen = {f"{name}_events": True for name in events} | {"push_events": False}
        self._api.request("POST", f"{_project(repo)}/hooks", body={"url": url, "token": secret} | chosen)

    def _changed_issues(
        self, repo: str, since: datetime | None, cursor: str | None, size: int, order: str
    ) -> tuple[list[Any], str | None]:
        query = OLDEST_FIRST | {"updated_after": utc_timestamp(since), "per_page": size, "sort": order}
        return self._page(f"{_project(repo)}/issues", query, cursor, for_history=True)

    def _notes(self, repo: str, number: int, url: str | None = None, *, for_history: bool = False) -> list[Any]:
        """Reads an issue's public notes, and adds the issue's number and address to each."""
        notes = self._all(f"{_issue_path(repo, number)}/notes", OLDEST_FIRST, for_history=for_history)
        return valid_items(
            notes, lambda note: note | {"issue": number, "issue_url": url} if is_public_note(note) else None
        )

    def _list_members(self, repo: str) -> list[str]:
        members = self._all(f"{_project(repo)}/members/all")
        return [member["username"] for member in members if member["access_level"] >= PLANNER_LEVEL]

    def _all(self, path: str, query: dict[str, Any] | None = None, *, for_history: bool = False) -> list[Any]:
        items: list[Any] = []
        page: str | None = "1"
        while page:
            found, page = self._page(path, (query or {}) | {"per_page": PAGE_SIZE}, page, for_history=for_history)
            items += found
        return items

    def _page(
        self, path: str, query: dict[str, Any], page: str | None, *, for_history: bool
    ) -> tuple[list[Any], str | None]:
        headers, items = self._api.exchange("GET", path, query | {"page": page or 1}, for_history=for_history)
        return require_list(items), headers.get("X-Next-Page") or None


def _project(repo: str) -> str:
    return f"/projects/{quote(repo, safe='')}"


def _issue_path(repo: str, number: int) -> str:
    return f"{_project(repo)}/issues/{number}"


def _note_path(repo: str, number: int, note_id: str) -> str:
    return f"{_issue_path(repo, number)}/notes/{quote(note_id, safe='')}"


def _number_and_url_if_discussed(issue: dict[str, Any]) -> tuple[int, str | None] | None:
    has_public_notes = issue.get("user_notes_count") != 0 and not issue.get("confidential")
    return (int(issue["iid"]), issue.get("web_url")) if has_public_notes else None


def _comment(note: dict[str, Any], since: datetime | None = None) -> CommentRecord | None:
    url = note["issue_url"] and f"{note['issue_url']}#note_{note['id']}"
    record = comment_record(note | {"url": url}, note["issue"])
    return None if since and record.updated_at and record.updated_at < since else record


def _issue(item: dict[str, Any]) -> IssueRecord:
    original = _original(item)
    return issue_record(item | {"duplicate_of": original, "state_reason": "duplicate" if original else None})


def _original(item: dict[str, Any]) -> int | None:
    """The issue of the same project that it was closed as a duplicate of."""
    links = item.get("_links") or {}
    project, _, number = (links.get("closed_as_duplicate_of") or "").rpartition("/issues/")
    return int(number) if item.get("state") == "closed" and project == links.get("project") else None
