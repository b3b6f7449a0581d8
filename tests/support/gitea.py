"""A stateful fake of Gitea, with the habits seen in version 1.25. tests/real_forges runs the real one."""

from flask import abort, jsonify, request

from bot.cli.demo.github import StandInGitHub
from bot.cli.demo.standin import Delivery

LARGEST_PAGE = 50
GITHUB_ONLY = ("state_reason", "author_association", "reactions", "repository_url", "minimized")


class FakeGitea(StandInGitHub):
    kind = "gitea"
    api_prefix = "/api/v1"
    header_prefix = "X-Gitea"
    owner_visibility = "public"

    def add_routes(self):
        super().add_routes()
        self.repo_route("GET", "/issues/<int:number>/labels", self.list_labels_on)

    def moved(self, rest_of_url):
        reply = self.error(301, "Moved Permanently")
        reply.location = f"{self.api_prefix}/repos/{self.tracker.path}{rest_of_url}"
        return reply

    def get_repo(self):
        return self.repo_json() | {"permissions": {"admin": False, "push": True, "pull": True}}

    def get_permission(self, login):
        if login != self.login:
            abort(self.error(403, "Only admins can query all permissions"))
        return {"permission": "write"}

    def list_assignees(self):
        return [{"login": login} for login in {*self.tracker.maintainers, self.login}]

    def list_issues(self):
        kinds = {"issues": [False], "pulls": [True]}.get(request.args.get("type"), [False, True])
        issues = [issue for issue in self.changed(self.tracker.issues) if issue.is_pull in kinds]
        listed = [issue for issue in issues if request.args.get("state") == "all" or not issue.closed_at]
        return self.numbered_page(sorted(listed, key=lambda issue: -issue.number), self.issue_json)

    def list_all_comments(self):
        return self.numbered_page(self.changed(self.tracker.comments), self.comment_json)

    def list_thread(self, number):
        return [self.comment_json(comment) for comment in self.tracker.thread(self.visible_issue(number).number)]

    def list_labels_on(self, number):
        return [self.label_json(name) for name in self.visible_issue(number).labels]

    def list_reactions(self, comment_id):
        return jsonify(super().list_reactions(comment_id) or None)

    def numbered_page(self, items, as_json=dict):
        page, size = request.args.get("page", 1, int), min(request.args.get("limit", 30, int), LARGEST_PAGE)
        reply = jsonify([as_json(item) for item in items[(page - 1) * size : page * size]])
        reply.headers["X-Total-Count"] = len(items)
        return reply

    def label_names(self, body):
        return [name for name in body["labels"] if name in self.tracker.labels]

    def remove_label(self, number, name):
        by_id = {str(self.label_json(label)["id"]): label for label in self.tracker.labels}
        return super().remove_label(number, by_id.get(name) or abort(self.error(422, "label does not exist")))

    def label_json(self, name):
        own = {"is_archived": name in self.tracker.archived_labels}
        return {key: value for key, value in super().label_json(name).items() if key != "archived_at"} | own

    def repo_json(self):
        return super().repo_json() | {"owner": {"visibility": self.owner_visibility}}

    def issue_json(self, issue):
        return {"pull_request": None} | self._as_gitea_has_it(super().issue_json(issue))

    def comment_json(self, comment):
        shown = self._as_gitea_has_it(super().comment_json(comment))
        page_url = shown["html_url"].partition("#")[0]
        is_pull = self.tracker.issues[comment.issue].is_pull
        return shown | {"issue_url": "" if is_pull else page_url, "pull_request_url": page_url if is_pull else ""}

    def issue_webhook(self, action, issue, actor, label=None):
        return super().issue_webhook("label_updated" if label else action, issue, actor)

    def repo_webhook(self, action, actor):
        return None

    def webhook(self, event, action, actor, **details):
        as_github = super().webhook(event, action, actor, **details)
        own = {
            f"{self.header_prefix}-Event": event,
            f"{self.header_prefix}-Delivery": as_github.headers["X-GitHub-Delivery"],
            f"{self.header_prefix}-Signature": as_github.headers["X-Hub-Signature-256"].removeprefix("sha256="),
        }
        return Delivery(as_github.headers | own, as_github.body)

    def _as_gitea_has_it(self, post):
        shared = {key: value for key, value in post.items() if key not in GITHUB_ONLY}
        return shared | {"body": post["body"] or "", "user": {"login": post["user"]["login"]}, "original_author": ""}
