"""Reads what a repository has beside its issues, in GitHub's REST shapes, which Gitea and GitCode have copied."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from bot.forges.connection import PAGE_SIZE, checking_reply
from bot.forges.errors import RefusedError
from bot.forges.pages import Page, parse_page, require_list, valid_items
from bot.issues.project_records import ChangeRecord, CommitRecord, PageRecord, ReleaseRecord
from bot.issues.records import IssueRecord
from classifier.issues import MAINTAINER_ROLES

# Takes a repository, a path under it and a query, and gives the reply's JSON.
Get = Callable[[str, str, dict[str, Any]], Any]
IsMember = Callable[[str, str], bool]
# For "issues" and each other part of a sync, a text that changes whenever the part does. It is empty if the part is,
# and None or missing if the forge cannot tell.
Marks = Mapping[str, str | None]
# A server may send less than was asked for, so only a page that is shorter than this is surely the last.
SHORTEST_FULL_PAGE = 20
MOST_RELEASES = 1000
MOST_COMMITS = 3000
MOST_FILES = 300


class Entry(NamedTuple):
    """A file or a folder. `sha` changes with anything in it."""

    path: str
    sha: str
    is_folder: bool


class Project:
    """`repo` is OWNER/NAME. A token without the right to read something gets `RefusedError` or `NotFoundError`."""

    page_size_key: ClassVar[str] = "per_page"
    newest_first: ClassVar[dict[str, str]] = {"sort": "updated", "direction": "desc"}
    # What `doctor` tells a maintainer to give the token, for each part that it could not read.
    grants: ClassVar[dict[str, str]] = {}
    # The fields of the repository that are false when its owner has switched a part off.
    switches: ClassVar[dict[str, str]] = {"pull requests": "has_pull_requests", "releases": "has_releases"}

    def __init__(self, get: Get, is_member: IsMember) -> None:
        self._get, self._is_member = get, is_member

    def marks(self, repo: str, now: datetime) -> Marks:
        return {}

    @checking_reply()
    def is_switched_off(self, repo: str, part: str) -> bool:
        """A part that is switched off answers as if the token might not read it."""
        return part in self.switches and self._get(repo, "", {}).get(self.switches[part]) is False

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        """Read pull requests that changed since then, the latest first."""
        number = int(cursor or 1)
        items = self._get(repo, "/pulls", {"state": "all", **self.newest_first, **self._paging(number)})
        page = self._parse_changes(repo, items, None)
        fresh = [c for c in page.items if not (since and c.updated_at and c.updated_at < since)]
        is_last = len(items) < SHORTEST_FULL_PAGE or len(fresh) < len(page.items)
        return Page(fresh, page.invalid, None if is_last else str(number + 1))

    @checking_reply()
    def change(self, repo: str, number: int) -> ChangeRecord:
        return self._parse_change(repo, self._get(repo, f"/pulls/{number}", {}))

    @staticmethod
    def change_record(item: dict[str, Any]) -> ChangeRecord:
        # Before a merge, this field holds a trial commit.
        return ChangeRecord.model_validate(item if item.get("merged_at") else item | {"merge_commit_sha": None})

    @checking_reply()
    def changed_files(self, repo: str, number: int) -> list[str]:
        return [item["filename"] for item in self._all(repo, f"/pulls/{number}/files", MOST_FILES)]

    @checking_reply()
    def releases(self, repo: str) -> list[ReleaseRecord]:
        return valid_items(self._all(repo, "/releases", MOST_RELEASES), ReleaseRecord.model_validate)

    @checking_reply()
    def tags(self, repo: str) -> list[ReleaseRecord]:
        return valid_items(self._all(repo, "/tags", MOST_RELEASES), tag_record)

    @checking_reply()
    def commits_between(self, repo: str, base: str, head: str) -> list[CommitRecord] | None:
        """List the commits that tag `head` has and tag `base` lacks. None if they are too many to list."""
        commits: list[Any] = []
        for page in range(1, MOST_COMMITS // PAGE_SIZE + 1):
            # Without "files", Gitea works out every commit's diff.
            query = self._paging(page) | {"files": "false", "verification": "false"}
            found = self._get(repo, f"/compare/{quote(base)}...{quote(head)}", query)
            commits += found["commits"] or ()
            if found.get("truncated") or found.get("total_commits", 0) > MOST_COMMITS:
                return None
            if not found["commits"] or len(commits) >= found.get("total_commits", 0):
                break
        return valid_items(commits, CommitRecord.model_validate)

    @checking_reply()
    def folder(self, repo: str, path: str) -> list[Entry]:
        """List a folder of the default branch. The root's path is empty."""
        listed = require_list(self._get(repo, f"/contents/{quote(path)}".rstrip("/"), {}))
        return [Entry(x["path"], x["sha"], x["type"] == "dir") for x in listed if x["type"] in ("dir", "file")]

    @checking_reply()
    def page(self, repo: str, entry: Entry) -> PageRecord:
        found = self._get(repo, f"/contents/{quote(entry.path)}", {})
        return PageRecord(path=entry.path, sha=entry.sha, text=file_text(found), url=found.get("html_url"))

    def discussion_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        """Read discussions that changed since then. One with an accepted answer is closed, and has that comment."""
        return Page([], [], None)

    def _parse_changes(self, repo: str, items: Any, next_cursor: str | None) -> Page[ChangeRecord]:
        return parse_page(items, partial(self._parse_change, repo), itemgetter("number"), next_cursor)

    def _parse_change(self, repo: str, item: dict[str, Any]) -> ChangeRecord:
        """Marks a member's, as for a comment. Only GitHub gives a role, and it hides private members."""
        change = self.change_record(item)
        # With no token, some forges list no members.
        with suppress(RefusedError):
            is_unmarked = change.author_association not in MAINTAINER_ROLES
            if is_unmarked and change.author and self._is_member(repo, change.author):
                change.author_association = "COLLABORATOR"
        return change

    def _paging(self, page: int) -> dict[str, Any]:
        return {self.page_size_key: PAGE_SIZE, "page": page}

    def _all(self, repo: str, path: str, most: int, /, **query: str) -> list[Any]:
        items: list[Any] = []
        for page in range(1, most // SHORTEST_FULL_PAGE + 1):
            found = require_list(self._get(repo, path, query | self._paging(page)))
            # An endpoint that knows no pages sends its whole list again.
            if found[:1] == items[:1]:
                break
            items += found
            if len(found) < SHORTEST_FULL_PAGE or len(items) >= most:
                break
        return items


def tag_record(tag: dict[str, Any]) -> ReleaseRecord:
    """GitHub's tags have no date, and each other forge has its own name for it."""
    commit = tag.get("commit") or {}
    dated = commit.get("created") or commit.get("created_at") or commit.get("date")
    return ReleaseRecord.model_validate({"name": tag["name"], "published_at": dated})


def file_text(file: dict[str, Any]) -> str:
    """A file of over a megabyte comes with no content."""
    return b64decode(file.get("content") or "").decode("utf-8-sig", errors="replace")
