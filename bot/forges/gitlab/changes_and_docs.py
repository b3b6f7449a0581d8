"""GitLab's merge requests, releases and files."""

from datetime import datetime
from typing import Any, ClassVar
from urllib.parse import quote

from bot.forges.changes_and_docs import MOST_COMMITS, MOST_FILES, MOST_RELEASES, Entry, Project, file_text, tag_record
from bot.forges.connection import checking_reply, utc_timestamp
from bot.forges.gitlab.payloads import change_record
from bot.forges.pages import Page, valid_items
from bot.issues.project_records import ChangeRecord, CommitRecord, PageRecord, ReleaseRecord

MOST_ENTRIES = 1000


class GitLabProject(Project):
    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "the Reporter role, or a higher one")
    switches: ClassVar = {"pull requests": "merge_requests_enabled"}
    change_record = staticmethod(change_record)

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        number = int(cursor or 1)
        query = {"state": "all", "updated_after": utc_timestamp(since), "order_by": "created_at", "sort": "desc"}
        items = self._get(repo, "/merge_requests", query | self._paging(number))
        return self._parse_changes(repo, items, str(number + 1) if items else None)

    @checking_reply()
    def change(self, repo: str, number: int) -> ChangeRecord:
        return self._parse_change(repo, self._get(repo, f"/merge_requests/{number}", {}))

    @checking_reply()
    def changed_files(self, repo: str, number: int) -> list[str]:
        return [diff["new_path"] for diff in self._all(repo, f"/merge_requests/{number}/diffs", MOST_FILES)]

    @checking_reply()
    def releases(self, repo: str) -> list[ReleaseRecord]:
        return valid_items(self._all(repo, "/releases", MOST_RELEASES), _release)

    @checking_reply()
    def tags(self, repo: str) -> list[ReleaseRecord]:
        return valid_items(self._all(repo, "/repository/tags", MOST_RELEASES), tag_record)

    @checking_reply()
    def commits_between(self, repo: str, base: str, head: str) -> list[CommitRecord] | None:
        """The list of commits takes a range. A comparison would send every diff too."""
        listed = self._all(repo, "/repository/commits", MOST_COMMITS, ref_name=f"{base}..{head}")
        return valid_items(listed, CommitRecord.model_validate) if len(listed) < MOST_COMMITS else None

    @checking_reply()
    def folder(self, repo: str, path: str) -> list[Entry]:
        listed = self._all(repo, "/repository/tree", MOST_ENTRIES, path=path)
        return [Entry(x["path"], x["id"], x["type"] == "tree") for x in listed if x["type"] in ("tree", "blob")]

    @checking_reply()
    def page(self, repo: str, entry: Entry) -> PageRecord:
        found = self._get(repo, f"/repository/files/{quote(entry.path, safe='')}", {"ref": "HEAD"})
        home = self._get(repo, "", {}).get("web_url")
        url = home and f"{home}/-/blob/HEAD/{quote(entry.path)}"
        return PageRecord(path=entry.path, sha=entry.sha, text=file_text(found), url=url)


def _release(item: dict[str, Any]) -> ReleaseRecord:
    renamed = {
        "published_at": item.get("released_at"),
        "notes": item.get("description"),
        "is_draft": item.get("upcoming_release"),
        "url": (item.get("_links") or {}).get("self"),
    }
    return ReleaseRecord.model_validate(item | renamed)
