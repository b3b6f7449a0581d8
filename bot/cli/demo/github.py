"""A stand-in for GitHub, with its quirks: pull requests among the issues, and capped paging."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from flask import Response, abort, jsonify, request

from bot.cli.demo.change_routes import Json
from bot.cli.demo.standin import ID_OFFSET, Delivery, StandIn
from bot.cli.demo.tracker import TrackerComment, TrackerIssue
from bot.forges.events import sign
from bot.issues.project_records import ChangeRecord


class StandInGitHub(StandIn):
    kind = "github"
    deepest_issue_page_item = 10_000
    deepest_comment_page_item = 40_000
    scopes = "repo"
    # False for an account that has only the Triage role.
    may_push = True
    # True where the maintainers are private members of their organisation.
    hides_members = False
    # As GraphQL gives them.
    discussions: Sequence[Json] = ()

    def add_routes(self) -> None:
        super().add_routes()
        self.repo_route("GET", "/issues/comments", self.list_all_comments)
        self.repo_route("GET", "/collaborators/<login>/permission", self.get_permission)
        self.repo_route("GET", "/issues/comments/<int:comment_id>/reactions", self.list_reactions)
        self.repo_route("POST", "/issues/comments/<int:comment_id>/reactions", self.add_reaction)
        self.repo_route("GET", "/assignees", self.list_assignees)
        # On Enterprise Server it is /api/graphql, beside /api/v3.
        self.app.post(f"{self.api_prefix.removesuffix('/v3')}/graphql")(self.graphql)

    def get_repo(self) -> tuple[Json, dict[str, str]]:
        permissions = {"pull": True, "triage": True, "push": self.may_push}
        return self.repo_json() | {"permissions": permissions}, {"X-OAuth-Scopes": self.scopes}

    def get_permission(self, login: str) -> Json:
        if not self.may_push:
            abort(self.error(403, "Must have push access to view collaborator permission."))
        return {"permission": "read", "role_name": "triage" if login in self.tracker.maintainers else "read"}

    def list_assignees(self) -> Response:
        return self.numbered_page([{"login": login} for login in sorted({*self.tracker.maintainers, self.login})])

    def list_reactions(self, comment_id: int) -> list[Json]:
        comment = self.visible_comment(comment_id)
        against = [{"content": "-1", "user": {"login": login}} for login in comment.thumbs_down]
        return [*against, *[{"content": "+1", "user": None}] * comment.reactions]

    def add_reaction(self, comment_id: int) -> tuple[Json, int]:
        given, content = self.visible_comment(comment_id).bot_reactions, request.get_json()["content"]
        if content in given:
            return {"content": content}, 200
        given.append(content)
        return {"content": content}, 201

    def list_issues(self) -> Response:
        state, size = request.args.get("state", "open"), _page_size()
        issues = [i for i in self.changed(self.tracker.issues) if state in ("all", _state(i))]
        issues.sort(key=lambda issue: (issue.created_at, issue.number), reverse=request.args.get("direction") != "asc")
        start = (request.args.get("page", 1, int) - 1) * size
        if "after" in request.args:
            start = request.args.get("after", 0, int)
        elif start >= self.deepest_issue_page_item:
            abort(self.error(422, "Use the cursor in the Link header to page this far"))
        reply = jsonify([self.issue_json(issue) for issue in issues[start : start + size]])
        if start + size < len(issues):
            _link_next(reply, f"{self.api_url}/repositories/{self.tracker.id}/issues", after=start + size)
        return reply

    def list_all_comments(self) -> Response:
        if request.args.get("page", 1, int) * _page_size() > self.deepest_comment_page_item:
            abort(self.error(422, "This list cannot be paged this far"))
        comments = self.changed(self.tracker.comments)
        if request.args.get("sort") == "updated":
            comments.sort(key=lambda comment: comment.updated_at, reverse=request.args.get("direction") != "asc")
        return self.numbered_page(comments, self.comment_json)

    def numbered_page(self, items: list[Any], as_json: Callable[[Any], Json] = dict) -> Response:
        page, size = request.args.get("page", 1, int), _page_size()
        reply = jsonify([as_json(item) for item in items[(page - 1) * size : page * size]])
        if page * size < len(items):
            _link_next(reply, request.base_url, page=page + 1)
        return reply

    def graphql(self) -> Json:
        """Answers only the queries that the bot sends."""
        query = request.get_json()["query"]
        found: Json = {"discussions": {"nodes": self.discussions, "pageInfo": {"hasNextPage": False}}}
        for number in re.findall(r"discussion\(number: (\d+)\)", query):
            found["discussion"] = next((each for each in self.discussions if each["number"] == int(number)), None)
        for alias, number in re.findall(r"(\w+): pullRequest\(number: (\d+)\)", query):
            change = self.tracker.changes[int(number)]
            linked = [{"number": n, "url": self.web_url(f"issues/{n}")} for n in change.closes or ()]
            files = [{"path": path} for path in change.files or ()]
            found[alias] = {"closingIssuesReferences": {"nodes": linked}, "files": {"nodes": files}}
        for alias, number in re.findall(r"(\w+): issue\(number: (\d+)\) \{ duplicateOf", query):
            original = self.tracker.issues[int(number)].duplicate_of
            target = {"number": original, "repository": {"nameWithOwner": self.tracker.path}}
            found[alias] = {"duplicateOf": target if original else None}
        return {"data": {"repository": found}}

    def label_names(self, body: Any) -> list[str]:
        names = list(body["labels"] if isinstance(body, dict) else body)
        if self.tracker.archived_labels.intersection(names):
            abort(self.error(422, "Validation Failed"))
        return names

    def label_json(self, name: str) -> Json:
        archived_at = _moment(self.tracker.now()) if name in self.tracker.archived_labels else None
        return super().label_json(name) | {"archived_at": archived_at}

    def issue_json(self, issue: TrackerIssue) -> Json:
        return _post_json(issue) | {
            "id": issue.number + ID_OFFSET,
            "number": issue.number,
            "title": issue.title,
            "html_url": self._page_url(issue),
            "repository_url": f"{self.api_url}/repos/{self.tracker.path}",
            "labels": [self.label_json(name) for name in issue.labels],
            "assignees": [{"login": login} for login in issue.assignees],
            "state": _state(issue),
            "state_reason": "duplicate" if issue.duplicate_of else issue.state_reason,
            "closed_at": issue.closed_at and _moment(issue.closed_at),
            "comments": 0,
            "author_association": self._shown_role("MEMBER" if issue.author in self.tracker.maintainers else "NONE"),
            **({"pull_request": {"html_url": self._page_url(issue)}} if issue.is_pull else {}),
        }

    def comment_json(self, comment: TrackerComment) -> Json:
        return _post_json(comment) | {
            "id": comment.id,
            "issue_url": f"{self.api_url}/repos/{self.tracker.path}/issues/{comment.issue}",
            "html_url": f"{self._page_url(self.tracker.issues[comment.issue])}#issuecomment-{comment.id}",
            "author_association": self._shown_role(comment.role),
            "minimized": {"reason": comment.hidden_as} if comment.hidden_as else None,
            "reactions": {"total_count": comment.reactions, "+1": comment.reactions, "-1": len(comment.thumbs_down)},
        }

    def issue_webhook(self, action: str, issue: TrackerIssue, actor: str, label: str | None = None) -> Delivery:
        details = {"label": self.label_json(label)} if label else {}
        return self.webhook("issues", action, actor, issue=self.issue_json(issue), **details)

    def comment_webhook(self, action: str, comment: TrackerComment) -> Delivery:
        issue = self.issue_json(self.tracker.issues[comment.issue])
        return self.webhook("issue_comment", action, comment.author, issue=issue, comment=self.comment_json(comment))

    def change_webhook(self, change: ChangeRecord) -> Delivery:
        action = "closed" if change.closed_at else "opened"
        return self.webhook("pull_request", action, change.author or "ghost", pull_request=self.change_json(change))

    def release_webhook(self) -> Delivery:
        return self.webhook("release", "published", self.login)

    def repo_webhook(self, action: str, actor: str) -> Delivery:
        return self.webhook("repository", action, actor)

    def webhook(self, event: str, action: str, actor: str, **details: Any) -> Delivery:
        payload = {"action": action, "repository": self.repo_json(), "sender": {"login": actor}, **details}
        body = json.dumps(payload).encode()
        headers = {"Content-Type": "application/json", "X-GitHub-Event": event, "X-GitHub-Delivery": str(uuid4())}
        return Delivery(headers | {"X-Hub-Signature-256": sign(body, self.secret)}, body)

    def repo_json(self) -> Json:
        return {"id": self.tracker.id, "full_name": self.tracker.path, "private": self.tracker.private}

    def _shown_role(self, role: str) -> str:
        return "CONTRIBUTOR" if role == "MEMBER" and self.hides_members else role

    def _page_url(self, issue: TrackerIssue) -> str:
        return f"https://forge.example.org/{self.tracker.path}/{'pull' if issue.is_pull else 'issues'}/{issue.number}"


def _post_json(post: TrackerIssue | TrackerComment) -> Json:
    return {
        "body": post.body or None,
        "user": {"login": post.author, "type": "Bot" if post.author.endswith("[bot]") else "User"},
        "created_at": _moment(post.created_at),
        "updated_at": _moment(post.updated_at),
    }


def _moment(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _state(issue: TrackerIssue) -> str:
    return "closed" if issue.closed_at else "open"


def _page_size() -> int:
    return min(request.args.get("per_page", 30, int), 100)


def _link_next(reply: Response, url: str, **position: int) -> None:
    reply.headers["Link"] = f'<{url}?{urlencode(request.args.to_dict() | position)}>; rel="next"'
