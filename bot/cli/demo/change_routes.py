"""A stand-in forge's pull requests, releases and files, in GitHub's shapes."""

from base64 import b64encode
from collections.abc import Callable
from datetime import datetime
from typing import Any

from flask import Response, abort, request

from bot.cli.demo.tracker import Tracker
from bot.issues.project_records import ChangeRecord, ReleaseRecord

Json = dict[str, Any]


class ProjectRoutes:
    tracker: Tracker
    repo_route: Callable[..., None]
    numbered_page: Callable[..., Response]
    error: Callable[..., Response]

    def add_project_routes(self) -> None:
        self.repo_route("GET", "/pulls", self.list_changes)
        self.repo_route("GET", "/pulls/<int:number>", self.get_change)
        self.repo_route("GET", "/pulls/<int:number>/files", self.list_changed_files)
        self.repo_route("GET", "/releases", self.list_releases)
        self.repo_route("GET", "/tags", self.list_tags)
        self.repo_route("GET", "/compare/<path:span>", self.compare)
        self.repo_route("GET", "/contents", self.get_contents)
        self.repo_route("GET", "/contents/<path:path>", self.get_contents)

    def list_changes(self) -> Response:
        since = request.args.get("since") or request.args.get("updated_after")
        listed = sorted(self.tracker.changes.values(), key=changed_at, reverse=True)
        fresh = [change for change in listed if not since or changed_at(change) >= datetime.fromisoformat(since)]
        return self.numbered_page([self.change_json(change) for change in fresh])

    def get_change(self, number: int) -> Json:
        return self.change_json(self.tracker.changes.get(number) or abort(self.error(404, "Not Found")))

    def list_changed_files(self, number: int) -> Response:
        return self.numbered_page([{"filename": x, "new_path": x} for x in self.tracker.changes[number].files or ()])

    def list_releases(self) -> Response:
        listed = [] if self.tracker.tags_only else self.tracker.releases[::-1]
        return self.numbered_page([self.release_json(release) for release in listed])

    def list_tags(self) -> Response:
        return self.numbered_page([{"name": r.name, "commit": {"sha": "0" * 40}} for r in self.tracker.releases[::-1]])

    def compare(self, span: str) -> Json:
        commits = [self.commit_json(change) for change in self.tracker.merged_between(*span.split("..."))]
        return {"total_commits": len(commits), "commits": self.numbered_page(commits).get_json()}

    def get_contents(self, path: str = "") -> Any:
        if path in self.tracker.files:
            content = b64encode(self.tracker.files[path].encode()).decode()
            return {"content": content, "html_url": self.web_url(f"blob/main/{path}")}
        if not (entries := self.tracker.folder(path)) and path:
            abort(self.error(404, "Not Found"))
        return [
            {"path": x, "sha": self.tracker.sha(x), "type": "dir" if deep else "file"} for x, deep in entries.items()
        ]

    def change_json(self, change: ChangeRecord) -> Json:
        shared = change.model_dump(
            mode="json", include={"number", "title", "body", "created_at", "merged_at", "closed_at"}
        )
        return shared | {
            "user": {"login": change.author},
            "updated_at": changed_at(change).isoformat(),
            "html_url": self.web_url(f"pull/{change.number}"),
            "merge_commit_sha": merge_commit(change),
        }

    def release_json(self, release: ReleaseRecord) -> Json:
        shown = {
            "tag_name": release.name,
            "name": "A title",
            "body": release.notes,
            "prerelease": release.is_prerelease,
        }
        dated = release.model_dump(mode="json", include={"published_at"})
        return shown | dated | {"html_url": self.web_url(f"releases/tag/{release.name}")}

    def commit_json(self, change: ChangeRecord) -> Json:
        committer = {"date": changed_at(change).isoformat()}
        return {"sha": merge_commit(change), "commit": {"message": change.title, "committer": committer}}

    def web_url(self, path: str) -> str:
        return f"https://forge.example.org/{self.tracker.path}/{path}"


def changed_at(change: ChangeRecord) -> datetime:
    return max(filter(None, (change.updated_at, change.closed_at, change.merged_at, change.created_at)))


def merge_commit(change: ChangeRecord) -> str:
    return f"{change.number:040x}"
