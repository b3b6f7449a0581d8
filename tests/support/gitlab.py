"""A stateful fake of GitLab, written from its documentation."""

import json
import re
from uuid import uuid4
from zlib import crc32

from flask import abort, jsonify, request

from bot.cli.demo.change_routes import merge_commit
from bot.cli.demo.standin import Delivery, StandIn

ACTIONS = {"opened": "open", "closed": "close", "reopened": "reopen"}
GUEST, DEVELOPER = 10, 30
NOTES = "/issues/<int:number>/notes"


def user_id(login):
    return crc32(login.encode())


def api_dates(post):
    dates = {key: getattr(post, key, None) for key in ("created_at", "updated_at", "closed_at")}
    return {key: value and value.strftime("%Y-%m-%dT%H:%M:%S.750Z") for key, value in dates.items()}


def webhook_dates(post):
    return {key: value and f"{value[:10]} {value[11:19]} UTC" for key, value in api_dates(post).items()}


def merge_request(pull):
    state = "merged" if pull["merged_at"] else "closed" if pull["closed_at"] else "opened"
    kept = {key: pull.get(key) for key in ("title", "created_at", "updated_at", "merged_at", "merge_commit_sha")}
    return kept | {"iid": pull["number"], "description": pull["body"], "state": state, "author": pull["user"]}


class FakeGitLab(StandIn):
    kind = "gitlab"
    api_prefix = "/api/v4"
    by_path = by_id = "/projects"
    in_githubs_terms = (
        ("/projects/", "/repos/"),
        (r"/\d+/notes/(\d+)/award_emoji", r"/comments/\1/reactions"),
        (r"PUT (.*)/\d+/notes/", r"PATCH \1/comments/"),
        (r"PUT (.*)", r"POST \1/labels"),
        ("/notes", "/comments"),
        ("/merge_requests", "/pulls"),
        ("/repository/(tree|files)", "/contents"),
    )
    issues_access_level = "enabled"

    def __init__(self, tracker, token, secret):
        super().__init__(tracker, token, secret)
        self.guests, self.internal_notes = set(), set()

    def add_routes(self):
        self.route("GET", "/users", lambda: [{"id": user_id(request.args["username"])}])
        self.repo_route("GET", "/members/all", self.list_members)
        self.repo_route("GET", "/members/all/<int:member>", self.get_member)
        self.repo_route("PUT", "/issues/<int:number>", self.change_labels)
        self.repo_route("GET", NOTES, self.list_thread)
        self.repo_route("POST", NOTES, self.post_comment)
        self.repo_route("PUT", f"{NOTES}/<int:note>", lambda number, note: self.edit_comment(note))
        self.repo_route("GET", f"{NOTES}/<int:note>/award_emoji", self.list_awards)
        self.repo_route("POST", f"{NOTES}/<int:note>/award_emoji", self.add_award)
        self.repo_route("DELETE", f"{NOTES}/<int:note>", lambda number, note: self.delete_comment(note))
        self.repo_route("GET", "/merge_requests", self.list_changes)
        self.repo_route("GET", "/merge_requests/<int:number>", self.get_change)
        self.repo_route("GET", "/merge_requests/<int:number>/diffs", self.list_changed_files)
        self.repo_route("GET", "/releases", self.list_releases)
        self.repo_route("GET", "/repository/tags", self.list_tags)
        self.repo_route("GET", "/repository/commits", self.list_commits)
        self.repo_route("GET", "/repository/tree", self.list_tree)
        self.repo_route("GET", "/repository/files/<path:path>", self.get_contents)
        self.app.before_request(self._insist_on_an_escaped_path)

    def given_token(self):
        return request.headers.get("PRIVATE-TOKEN")

    def get_user(self):
        return {"username": self.login}

    def get_repo(self):
        visibility = "private" if self.tracker.private else "public"
        home = {"web_url": self.web_url("").rstrip("/")}
        return self._project() | home | {"visibility": visibility, "issues_access_level": self.issues_access_level}

    def list_members(self):
        return self.numbered_page(
            [{"username": login, "access_level": level} for login, level in self._roles().items()]
        )

    def get_member(self, member):
        levels = [level for login, level in self._roles().items() if user_id(login) == member]
        return {"access_level": levels[0]} if levels else self.error(404, "404 Not found")

    def list_issues(self):
        wanted = request.args.getlist("iids[]", int)
        issues = [issue for issue in self.changed(self.tracker.issues, "updated_after") if not issue.is_pull]
        issues.sort(key=lambda issue: (issue.created_at, issue.number), reverse=request.args.get("sort") != "asc")
        return self.numbered_page([issue for issue in issues if not wanted or issue.number in wanted], self.issue_json)

    def list_thread(self, number):
        issue = self.visible_issue(number)
        notes = [{"id": 1, "body": "changed the description", "system": True} | api_dates(issue)]
        notes += map(self.comment_json, self.tracker.thread(number))
        return self.numbered_page(notes if request.args.get("sort") == "asc" else notes[::-1])

    def post_comment(self, number):
        if original := re.fullmatch(r"/duplicate #(\d+)", request.get_json()["body"]):
            self.visible_issue(number).duplicate_of = int(original[1])
            return {"commands_changes": {}}, 202
        return super().post_comment(number)

    def list_commits(self):
        merged = self.tracker.merged_between(*request.args["ref_name"].split(".."))
        commits = [
            {"id": merge_commit(c), "message": c.title, "committed_date": c.merged_at.isoformat()} for c in merged
        ]
        return self.numbered_page(commits)

    def list_tree(self):
        entries = self.tracker.folder(request.args["path"]).items()
        return self.numbered_page(
            [{"path": x, "id": self.tracker.sha(x), "type": "tree" if deep else "blob"} for x, deep in entries]
        )

    def change_json(self, change):
        return merge_request(super().change_json(change)) | {
            "web_url": self.web_url(f"-/merge_requests/{change.number}")
        }

    def release_json(self, release):
        return {"tag_name": release.name, "description": release.notes, "released_at": release.published_at.isoformat()}

    def change_webhook(self, change):
        attributes = {key: value for key, value in self.change_json(change).items() if key != "merged_at"}
        return self.webhook("merge_request", change.author, object_attributes=attributes)

    def release_webhook(self):
        return self.webhook("release", self.login, action="create")

    def list_awards(self, number, note):
        comment = self.visible_comment(note)
        against = [{"name": "thumbsdown", "user": {"username": login}} for login in comment.thumbs_down]
        return self.numbered_page([{"name": "thumbsup"}] * comment.reactions + against)

    def add_award(self, number, note):
        given, name = self.visible_comment(note).bot_reactions, request.get_json()["name"]
        reaction = {"thumbsup": "+1", "confused": "confused"}[name]
        if reaction in given:
            abort(self.error(404, "404 Award Emoji Name has already been taken Not Found"))
        given.append(reaction)
        return {"name": name}, 201

    def numbered_page(self, items, as_json=dict):
        page, size = request.args.get("page", 1, int), min(request.args.get("per_page", 20, int), 100)
        reply = jsonify([as_json(item) for item in items[(page - 1) * size : page * size]])
        reply.headers["X-Next-Page"] = page + 1 if page * size < len(items) else ""
        return reply

    def change_labels(self, number):
        issue = self.visible_issue(number)
        self.add_labels(number)
        for name in set(request.get_json().get("remove_labels", "").split(",")) & set(issue.labels):
            self.remove_label(number, name)
        if (ids := request.get_json().get("assignee_ids")) is not None:
            self.assign(issue, [login for login in self.tracker.maintainers if user_id(login) in ids])
        return self.change_issue(number)

    def label_json(self, name):
        return super().label_json(name) | {"archived": name in self.tracker.archived_labels}

    def label_names(self, body):
        return [name for name in body.get("add_labels", "").split(",") if name]

    def issue_json(self, issue):
        project = f"{self.api_url}/projects/{self.tracker.id}"
        original = issue.duplicate_of and f"{project}/issues/{issue.duplicate_of}"
        return (self._attributes(issue) | api_dates(issue)) | {
            "web_url": self._page_url(issue),
            "author": {"id": user_id(issue.author), "name": "Shown Name", "username": issue.author},
            "labels": issue.labels,
            "assignees": [{"name": "Shown Name", "username": login} for login in issue.assignees],
            "user_notes_count": len(self.tracker.thread(issue.number)),
            "_links": {"project": project, "closed_as_duplicate_of": original},
        }

    def comment_json(self, comment):
        author = {"id": user_id(comment.author), "name": "Shown Name", "username": comment.author}
        return self._note(comment) | api_dates(comment) | {"body": comment.body, "author": author}

    def issue_webhook(self, action, issue, actor, label=None):
        """None for a deletion, which GitLab does not announce."""
        attributes = self._hooked(issue) | {"action": ACTIONS.get(action, "update")}
        labels = [{"title": name} for name in issue.labels]
        changes = {"labels": {"current": labels}} if label else {}
        delivery = self.webhook("issue", actor, object_attributes=attributes, labels=labels, changes=changes)
        return None if action == "deleted" else delivery

    def comment_webhook(self, action, comment):
        note = self._note(comment) | webhook_dates(comment) | {"note": comment.body}
        note |= {"author_id": user_id(comment.author), "action": "create" if action == "created" else "update"}
        issue = self._hooked(self.tracker.issues[comment.issue])
        delivery = self.webhook("note", comment.author, object_attributes=note, issue=issue)
        return None if action == "deleted" else delivery

    def webhook(self, kind, actor, **details):
        project = self._project() | {"visibility_level": 0 if self.tracker.private else 20}
        user = {"id": user_id(actor), "name": "Shown Name", "username": actor}
        body = json.dumps({"object_kind": kind, "project": project, "user": user, **details}).encode()
        headers = {"X-Gitlab-Event": f"{kind.title()} Hook", "Idempotency-Key": str(uuid4())}
        return Delivery(headers | {"Content-Type": "application/json", "X-Gitlab-Token": self.secret}, body)

    def _roles(self):
        return dict.fromkeys(self.guests, GUEST) | dict.fromkeys([*self.tracker.maintainers, self.login], DEVELOPER)

    def _project(self):
        return {"id": self.tracker.id, "path_with_namespace": self.tracker.path}

    def _attributes(self, issue):
        return {
            "id": issue.number + 9000,
            "iid": issue.number,
            "title": issue.title,
            "description": issue.body or None,
            "state": "closed" if issue.closed_at else "opened",
            "confidential": issue.confidential,
        }

    def _hooked(self, issue):
        ids = {"author_id": user_id(issue.author), "duplicated_to_id": issue.duplicate_of and issue.duplicate_of + 9000}
        return self._attributes(issue) | webhook_dates(issue) | ids | {"url": self._page_url(issue)}

    def _note(self, comment):
        return {
            "id": comment.id,
            "noteable_type": "MergeRequest" if self.tracker.issues[comment.issue].is_pull else "Issue",
            "system": False,
            "internal": comment.body in self.internal_notes,
        }

    def _page_url(self, issue):
        return f"https://gitlab.example.org/{self.tracker.path}/-/work_items/{issue.number}"

    def _insist_on_an_escaped_path(self):
        if self.tracker.path in request.environ["REQUEST_URI"]:
            abort(self.error(404, "404 Not Found"))
