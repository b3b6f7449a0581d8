"""A stateful fake of GitCode, with the habits that users of the real one report."""

import json
from datetime import timedelta, timezone
from uuid import uuid4

from flask import abort, jsonify, request

from bot.cli.demo.standin import BOT_LOGIN, Delivery, StandIn
from bot.forges.events import sign
from tests.support.gitlab import merge_request

ZONE = timezone(timedelta(hours=8))
ACTIONS = {"opened": "open", "closed": "close", "reopened": "reopen", "deleted": "delete"}


def moment(value, timespec="seconds"):
    return value and value.astimezone(ZONE).isoformat(timespec=timespec)


class FakeGitCode(StandIn):
    kind = "gitcode"
    api_prefix = "/api/v5"
    password_mode = False
    hides_labels = False
    errors_come_with_200 = False

    def add_routes(self):
        super().add_routes()
        self.repo_route("GET", "/issues/comments", self.list_all_comments)
        self.repo_route("GET", "/collaborators/<login>/permission", self.get_permission)
        self.repo_route("GET", "/collaborators", self.list_members)
        self.route("PATCH", "/repos/<space>/issues/<int:number>", self.change_issue_of)

    def change_issue(self, number):
        abort(self.error(405, "Method Not Allowed"))

    def change_issue_of(self, space, number):
        assert f"{space}/{request.get_json()['repo']}" == self.tracker.path
        if "assignee" in request.get_json():
            self.assign(self.visible_issue(number), request.get_json()["assignee"].split(","))
        return super().change_issue(number)

    def change_json(self, change):
        return {key: value for key, value in super().change_json(change).items() if key != "merge_commit_sha"}

    def release_json(self, release):
        shown = super().release_json(release)
        return {"created_at": shown.pop("published_at")} | shown

    def commit_json(self, change):
        shown = super().commit_json(change)
        shown["commit"]["message"] = f"!{change.number} {change.title}"
        return shown

    def change_webhook(self, change):
        shown = self.change_json(change)
        return self.webhook(
            "merge_request", change.author, object_attributes=merge_request(shown) | {"url": shown["html_url"]}
        )

    def release_webhook(self):
        return self.webhook("tag_push", self.login)

    def error(self, status, message):
        # A bad token gets 404, and what is really missing can get 400.
        status, message, sent = {401: (404, "404, token not found", 404), 404: (404, message, 400)}.get(
            status, (status, message, status)
        )
        reply = jsonify(error_code=status, error_code_name="FAILED", error_message=message, trace_id="0" * 32)
        reply.status_code = 200 if self.errors_come_with_200 else sent
        return reply

    def get_repo(self):
        return {"full_name": self.tracker.path, "private": self.tracker.private}

    def get_permission(self, login):
        if login not in {*self.tracker.maintainers, BOT_LOGIN}:
            abort(self.error(404, "Not a member"))
        return {"permission": "admin"}

    def list_members(self):
        members = [
            {"username": login, "permissions": {"admin": True, "push": None}}
            for login in sorted(self.tracker.maintainers)
        ]
        return self.numbered_page([*members, {"username": "user-900", "permissions": {"admin": False, "pull": True}}])

    def list_issues(self):
        # Newest first, whatever order was asked for.
        issues = [issue for issue in self.changed(self.tracker.issues) if not issue.is_pull]
        return self.numbered_page(sorted(issues, key=lambda issue: -issue.number), self.issue_json)

    def list_all_comments(self):
        comments = [c for c in self.changed(self.tracker.comments) if not self.tracker.issues[c.issue].is_pull]
        return self.numbered_page(comments[::-1], self.comment_json)

    def numbered_page(self, items, as_json=dict):
        page, size = request.args.get("page", 1, int), min(request.args.get("per_page", 20, int), 100)
        return jsonify([as_json(item) for item in items[(page - 1) * size : page * size]])

    def edit_comment(self, comment_id):
        super().edit_comment(comment_id)
        return ""

    def label_names(self, body):
        return body if isinstance(body, list) else abort(self.error(400, "The body must be an array"))

    def label_json(self, name):
        return {"id": 1, "name": name, "color": "#428BCA"}

    def issue_json(self, issue):
        return {
            "id": issue.number + 9000,
            "number": str(issue.number),
            "html_url": self._page_url(issue),
            "title": issue.title,
            "body": issue.body,
            "state": "closed" if issue.closed_at else "open",
            "issue_state": "已完成" if issue.closed_at else "进行中",
            "user": {"login": issue.author, "name": "Shown Name", "id": "a" * 24},
            "labels": [] if self.hides_labels else [self.label_json(name) for name in issue.labels],
            "assignee": {"login": issue.assignees[0]} if issue.assignees else None,
            "comments": 0,
            "created_at": moment(issue.created_at),
            "updated_at": moment(issue.updated_at),
            "finished_at": moment(issue.closed_at) or "",
            "visibility_reason": "confidential"
            if issue.confidential
            else "other"
            if self.tracker.private
            else "public",
        }

    def comment_json(self, comment):
        number_key = "nubmer" if comment.id % 2 else "number"
        return {
            "id": comment.id,
            "body": comment.body,
            "user": {"login": comment.author, "name": "Shown Name", "id": "b" * 24},
            "target": {"issue": {"id": comment.issue + 9000, "title": "", number_key: comment.issue}},
            "created_at": moment(comment.created_at),
            "updated_at": None if comment.id % 7 == 0 else moment(comment.updated_at),
        }

    def issue_webhook(self, action, issue, actor, label=None):
        changes = {"labels": {}} if label else {"description": {"current": issue.body, "previous": None}}
        return self.webhook(
            "issue",
            actor,
            object_attributes=self._attributes(issue) | {"action": ACTIONS.get(action, "update")},
            labels=[{"title": name} for name in issue.labels if label or not self.hides_labels],
            changes=changes,
        )

    def comment_webhook(self, action, comment):
        """None where GitCode is not known to send one."""
        issue = self.tracker.issues[comment.issue]
        note = {
            "id": comment.id,
            "note": comment.body,
            "description": comment.body,
            "noteable_type": "MergeRequest" if issue.is_pull else "Issue",
            "system": False,
            "created_at": moment(comment.created_at),
            "updated_at": moment(comment.updated_at),
        }
        delivery = self.webhook("note", comment.author, object_attributes=note, issue=self._attributes(issue))
        return delivery if action == "created" else None

    def webhook(self, kind, actor, **details):
        project = {"path_with_namespace": self.tracker.path, "visibility_level": 0 if self.tracker.private else 20}
        user = {"id": 7, "name": "Shown Name", "username": actor}
        body = json.dumps(
            {"object_kind": kind, "project": project, "user": user, **details}, ensure_ascii=False
        ).encode()
        proof = {"X-GitCode-Token": self.secret}
        if not self.password_mode:
            proof = {"X-GitCode-Signature-256": sign(body, self.secret)}
        headers = {"X-GitCode-Event": f"{kind.title()} Hook", "X-GitCode-Delivery": str(uuid4())}
        return Delivery({"Content-Type": "application/json"} | headers | proof, body)

    def _attributes(self, issue):
        return {
            "id": issue.number + 9000,
            "iid": issue.number,
            "title": issue.title,
            "description": issue.body or None,
            "state": "closed" if issue.closed_at else "opened",
            "confidential": issue.confidential,
            "url": self._page_url(issue),
            "author": {"id": 7, "name": "Shown Name", "username": issue.author},
            "created_at": moment(issue.created_at, "milliseconds"),
            "updated_at": moment(issue.updated_at, "milliseconds"),
            "closed_at": moment(issue.closed_at),
        }

    def _page_url(self, issue):
        return f"https://gitcode.example.org/{self.tracker.path}/issues/{issue.number}"
