"""What every stand-in forge shares: a tracker behind a small REST API, a token, and webhooks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

import requests
from flask import Flask, Response, abort, jsonify, request

from bot.cli.demo.change_routes import Json, ProjectRoutes
from bot.cli.demo.tracker import Tracker, TrackerComment, TrackerIssue
from bot.web.server import Server

BOT_LOGIN = "triage-helper"
# An issue's id is not its number.
ID_OFFSET = 9000


@dataclass(frozen=True)
class Delivery:
    headers: dict[str, str]
    body: bytes

    def send(self, url: str) -> requests.Response:
        with requests.Session() as session:
            # Loopback requests must not go through a proxy from the environment.
            session.trust_env = False
            return session.post(url, data=self.body, headers=self.headers, timeout=30)


class StandIn(ProjectRoutes, ABC):
    """A subclass gives the forge's own JSON shapes, lists and webhooks."""

    kind: ClassVar[str]
    api_prefix: ClassVar[str] = ""
    # Where a repository is found by its path, and by its id.
    by_path, by_id = "/repos", "/repositories"
    login = BOT_LOGIN

    def __init__(self, tracker: Tracker, token: str, secret: str) -> None:
        self.tracker, self.token, self.secret = tracker, token, secret
        # Called with the webhook of each change that is made through the API.
        self.on_change: Callable[[Delivery], object] = lambda delivery: None
        self.url = ""
        self.app = Flask(__name__)
        self.app.before_request(self._check_token)
        self.app.before_request(self._find_repo)
        self.route("GET", "/user", self.get_user)
        self.repo_route("GET", "", self.get_repo)
        self.repo_route("GET", "/labels", self.list_labels)
        self.repo_route("GET", "/issues", self.list_issues)
        self.repo_route("GET", "/issues/<int:number>", lambda number: self.issue_json(self.visible_issue(number)))
        self.add_routes()

    def add_routes(self) -> None:
        """Those of GitHub's that other forges have copied."""
        self.repo_route("GET", "/issues/<int:number>/comments", self.list_thread)
        self.repo_route("POST", "/issues/<int:number>/comments", self.post_comment)
        self.repo_route("POST", "/issues/<int:number>/labels", self.add_labels)
        self.repo_route("DELETE", "/issues/<int:number>/labels/<path:name>", self.remove_label)
        self.repo_route("GET", "/issues/comments/<int:comment_id>", self.get_comment)
        self.repo_route("PATCH", "/issues/comments/<int:comment_id>", self.edit_comment)
        self.repo_route("DELETE", "/issues/comments/<int:comment_id>", self.delete_comment)
        self.repo_route("PATCH", "/issues/<int:number>", self.change_issue)
        self.add_project_routes()

    @property
    def api_url(self) -> str:
        return self.url + self.api_prefix

    @contextmanager
    def running(self) -> Iterator[None]:
        server = Server(self.app, "127.0.0.1", 0)
        self.url = server.url
        with server.running():
            yield

    def send_webhooks_to(self, url: str) -> None:
        """As on a real forge, a change stands even if its webhook finds the service stopped."""

        def send(delivery: Delivery) -> None:
            with suppress(requests.ConnectionError):
                delivery.send(url)

        self.on_change = send

    def route(self, verb: str, path: str, view: Callable[..., Any]) -> None:
        self.app.add_url_rule(self.api_prefix + path, f"{verb} {path}", view, methods=[verb])

    def repo_route(self, verb: str, path: str, view: Callable[..., Any]) -> None:
        self.route(verb, f"{self.by_path}/<owner>/<repo>{path}", view)
        self.route(verb, f"{self.by_id}/<int:repo_id>{path}", view)

    def accepts(self, token: str | None) -> bool:
        return token == self.token

    def given_token(self) -> str | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return token if scheme in ("token", "Bearer") else None

    def moved(self, rest_of_url: str) -> Response:
        """The answer at a repository's former path."""
        reply = self.error(301 if request.method == "GET" else 307, "Moved Permanently")
        reply.location = f"{self.api_url}{self.by_id}/{self.tracker.id}{rest_of_url}"
        return reply

    def repo_webhook(self, action: str, actor: str) -> Delivery | None:
        """None where the forge does not tell of changes to the repository itself."""
        return None

    def error(self, status: int, message: str) -> Response:
        reply = jsonify(message=message)
        reply.status_code = status
        return reply

    def visible_issue(self, number: int) -> TrackerIssue:
        return self.tracker.issues.get(number) or abort(self.error(404, "Not Found"))

    def visible_comment(self, comment_id: int) -> TrackerComment:
        return self.tracker.comments.get(comment_id) or abort(self.error(404, "Not Found"))

    def changed(self, posts: dict[int, Any], parameter: str = "since") -> list[Any]:
        # A "+" that was not escaped arrives as a space, and fails here as it does on a forge.
        since = parameter in request.args and datetime.fromisoformat(request.args[parameter])
        return [post for post in list(posts.values()) if not since or post.updated_at >= since]

    def get_user(self) -> Json:
        return {"login": self.login}

    def list_labels(self) -> Response:
        return self.numbered_page([self.label_json(name) for name in sorted(self.tracker.labels)])

    def list_thread(self, number: int) -> Response:
        thread = self.tracker.thread(self.visible_issue(number).number)
        return self.numbered_page([self.comment_json(comment) for comment in thread])

    def post_comment(self, number: int) -> tuple[Json, int]:
        if self.visible_issue(number).locked:
            abort(self.error(403, "The issue is locked"))
        comment = self.tracker.add_comment(number, self.login, request.get_json()["body"])
        self.on_change(self.comment_webhook("created", comment))
        return self.comment_json(comment), 201

    def get_comment(self, comment_id: int) -> Json:
        return self.comment_json(self.visible_comment(comment_id))

    def edit_comment(self, comment_id: int) -> Any:
        comment = self.visible_comment(comment_id)
        comment.body, comment.updated_at = request.get_json()["body"], self.tracker.now()
        return self.comment_json(comment)

    def delete_comment(self, comment_id: int) -> tuple[str, int]:
        comment = self.tracker.comments.pop(self.visible_comment(comment_id).id)
        if delivery := self.comment_webhook("deleted", comment):
            self.on_change(delivery)
        return "", 204

    def change_issue(self, number: int) -> Json:
        issue, asked = self.visible_issue(number), request.get_json()
        if {asked.get("state"), asked.get("state_event")} & {"closed", "close"} and not issue.closed_at:
            issue.closed_at = issue.updated_at = self.tracker.now()
            issue.state_reason = asked.get("state_reason")
            if "duplicate_issue_id" in asked:
                issue.duplicate_of = asked["duplicate_issue_id"] - ID_OFFSET
            self.on_change(self.issue_webhook("closed", issue, self.login))
        if {asked.get("state"), asked.get("state_event")} & {"open", "reopen"} and issue.closed_at:
            issue.closed_at, issue.duplicate_of, issue.state_reason = None, None, "reopened"
            issue.updated_at = self.tracker.now()
            self.on_change(self.issue_webhook("reopened", issue, self.login))
        if "assignees" in asked:
            self.assign(issue, asked["assignees"])
        return self.issue_json(issue)

    def assign(self, issue: TrackerIssue, logins: list[str]) -> None:
        """An outsider is left out with no error."""
        issue.assignees = [login for login in logins if login in self.tracker.maintainers]
        issue.updated_at = self.tracker.now()

    def add_labels(self, number: int) -> list[Json]:
        issue = self.visible_issue(number)
        for name in self.label_names(request.get_json()):
            # Like the real ones, it creates a label that it does not know.
            self.tracker.labels.add(name)
            if name not in issue.labels:
                issue.labels.append(name)
                issue.updated_at = self.tracker.now()
                self.on_change(self.issue_webhook("labeled", issue, self.login, label=name))
        return [self.label_json(name) for name in issue.labels]

    def remove_label(self, number: int, name: str) -> tuple[str, int]:
        issue = self.visible_issue(number)
        if name not in issue.labels:
            abort(self.error(404, "Label does not exist"))
        issue.labels.remove(name)
        issue.updated_at = self.tracker.now()
        self.on_change(self.issue_webhook("unlabeled", issue, self.login, label=name))
        return "", 204

    def label_json(self, name: str) -> Json:
        colors = ("d73a4a", "0075ca", "a2eeef", "7057ff", "008672", "e4e669", "d876e3", "f9a03f", "5319e7", "bfd4f2")
        customary = {"bug": "d73a4a", "documentation": "0075ca", "enhancement": "1f9d55", "question": "d876e3"}
        color = customary.get(name, colors[sum(name.encode()) % len(colors)])
        return {"id": self.tracker.label_ids[name], "name": name, "color": color}

    def _check_token(self) -> Response | None:
        return None if self.accepts(self.given_token()) else self.error(401, "Bad credentials")

    def _find_repo(self) -> Response | None:
        arguments = request.view_args or {}
        path = f"{arguments.pop('owner')}/{arguments.pop('repo')}" if "repo" in arguments else self.tracker.path
        if path == self.tracker.path and arguments.pop("repo_id", self.tracker.id) == self.tracker.id:
            return None
        if path in self.tracker.former_paths:
            return self.moved(request.full_path.partition(path)[2].removesuffix("?"))
        return self.error(404, "Not Found")

    @abstractmethod
    def get_repo(self) -> Any: ...

    @abstractmethod
    def list_issues(self) -> Response: ...

    @abstractmethod
    def numbered_page(self, items: list[Any]) -> Response: ...

    @abstractmethod
    def label_names(self, body: Any) -> list[str]: ...

    @abstractmethod
    def issue_json(self, issue: TrackerIssue) -> Json: ...

    @abstractmethod
    def comment_json(self, comment: TrackerComment) -> Json: ...

    @abstractmethod
    def issue_webhook(self, action: str, issue: TrackerIssue, actor: str, label: str | None = None) -> Delivery:
        """`action` is GitHub's word for it."""

    @abstractmethod
    def comment_webhook(self, action: str, comment: TrackerComment) -> Delivery: ...
