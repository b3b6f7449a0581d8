"""GitCode's pull requests, releases and files. A pull request names no merge commit, so commit messages tell."""

from datetime import datetime
from operator import itemgetter
from typing import ClassVar

from bot.forges.connection import checking_reply, utc_timestamp
from bot.forges.pages import Page, parse_page, valid_items
from bot.forges.project import MOST_RELEASES, Project
from bot.issues.project_records import ChangeRecord, ReleaseRecord


class GitCodeProject(Project):
    grants: ClassVar = dict.fromkeys(("pull requests", "releases", "docs"), "read access to projects and pull requests")

    @checking_reply()
    def change_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[ChangeRecord]:
        """Read until a page is empty, as the order cannot be relied on."""
        number = int(cursor or 1)
        query = {"state": "all", "since": utc_timestamp(since), "sort": "created", "direction": "asc"}
        items = self._get(repo, "/pulls", query | self._paging(number))
        return parse_page(items, self.change_record, itemgetter("number"), str(number + 1) if items else None)

    @checking_reply()
    def releases(self, repo: str) -> list[ReleaseRecord]:
        listed = self._all(repo, "/releases", MOST_RELEASES, direction="desc")
        return valid_items(listed, lambda x: ReleaseRecord.model_validate(x | {"published_at": x.get("created_at")}))
