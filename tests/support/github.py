"""The demo's stand-in for GitHub, with the limits and habits that GitHub documents or its users report."""

import hashlib
import re
from collections import Counter
from datetime import timedelta

from flask import abort, g, request

from bot.cli.demo.change_routes import changed_at
from bot.cli.demo.github import StandInGitHub

WITH_NO_TOKEN = {"core": 60, "graphql": 0}
TYPE_IDS = {"Task": 1, "Bug": 2, "Feature": 3}


class Quota:
    """The requests of the current hour, by resource. Several repositories can share one."""

    def __init__(self, limit=5000):
        self.limit, self.used, self.total, self.resets_at = limit, Counter(), Counter(), None


class FakeGitHub(StandInGitHub):
    # More than this in one query takes over ten seconds.
    most_pull_requests_a_query = 60
    most_discussions_a_query = 100
    has_pull_requests = True
    # A person's repository has no issue types.
    has_issue_types = False

    def add_routes(self):
        super().add_routes()
        self.quota = Quota()
        # The type of each issue, by its number. The pull requests that no query manages.
        self.types, self.too_large = {}, set()
        self.repo_route("GET", "/issue-types", self.list_types)
        self.app.before_request(self._check_quota)
        self.app.after_request(self._count)

    def accepts(self, token):
        if token is None and request.path != f"{self.api_prefix}/user":
            return abort(self.error(404, "Not Found")) if self.tracker.private else self._is_read()
        return super().accepts(token)

    def repo_json(self):
        return super().repo_json() | {"has_pull_requests": self.has_pull_requests}

    def list_changes(self):
        return super().list_changes() if self.has_pull_requests else self.error(404, "Not Found")

    def change_json(self, change):
        is_member = change.author in self.tracker.maintainers and not self.hides_members
        shown = super().change_json(change) | {"author_association": "MEMBER" if is_member else "CONTRIBUTOR"}
        # As on the day when the default version has moved on.
        if request and request.headers.get("X-GitHub-Api-Version") != "2022-11-28":
            del shown["merge_commit_sha"]
        return shown

    def list_types(self):
        types = [{"id": id_, "name": name, "is_enabled": name != "Task"} for name, id_ in TYPE_IDS.items()]
        return types if self.has_issue_types else self.error(404, "Not Found")

    def issue_json(self, issue):
        name = self.types.get(issue.number)
        return super().issue_json(issue) | {"type": name and {"id": TYPE_IDS[name], "name": name}}

    def change_issue(self, number):
        asked = request.get_json()
        # Without write access, a type is dropped with no error.
        if "type" in asked and self.may_push:
            issue = self.visible_issue(number)
            self.types[number], issue.updated_at = asked["type"], self.tracker.now()
            self.on_change(self.issue_webhook("typed" if asked["type"] else "untyped", issue, self.login))
        return super().change_issue(number)

    def graphql(self):
        query = request.get_json()["query"]
        asked = {int(number) for number in re.findall(r"pullRequest\(number: (\d+)", query)}
        discussions = int((re.findall(r"discussions\(first: (\d+)", query) or [0])[0])
        is_slow = len(asked) > self.most_pull_requests_a_query or discussions > self.most_discussions_a_query
        if is_slow or asked & self.too_large:
            return self.error(502, "We couldn't respond to your request in time.")
        return {"data": {"repository": self._overview()}} if "defaultBranchRef" in query else super().graphql()

    def _overview(self):
        tracker = self.tracker

        def latest(dates):
            newest = sorted(((str(moment)[:19].replace(" ", "T"), number) for number, moment in dates), reverse=True)
            nodes = [{"number": number, "updatedAt": f"{moment}Z"} for moment, number in newest[:1]]
            return {"totalCount": len(newest), "nodes": nodes}

        # Editing a release gives it a new date, which the tracker does not keep.
        releases = [] if tracker.tags_only else [{"content": release.model_dump_json()} for release in tracker.releases]
        return {
            "databaseId": tracker.id,
            "nameWithOwner": tracker.path,
            "isPrivate": tracker.private,
            "issues": latest((it.number, it.updated_at) for it in list(tracker.issues.values()) if not it.is_pull),
            "labels": {"totalCount": len(tracker.labels), "nodes": [{"name": it} for it in sorted(tracker.labels)]},
            "pullRequests": latest((it.number, changed_at(it)) for it in tracker.changes.values()),
            "discussions": latest((it["number"], it["updatedAt"]) for it in self.discussions),
            "releases": {"totalCount": len(releases), "nodes": releases},
            "refs": {"totalCount": len(tracker.releases)},
            "defaultBranchRef": {"target": {"oid": hashlib.sha256(repr(tracker.files).encode()).hexdigest()}},
        }

    def _is_read(self):
        return request.method == "GET" or request.path.endswith("/graphql")

    def _check_quota(self):
        quota, now = self.quota, self.tracker.now()
        if quota.resets_at is None or now >= quota.resets_at:
            quota.used, quota.resets_at = Counter(), now + timedelta(hours=1)
        g.resource = "graphql" if request.path.endswith("/graphql") else "core"
        g.limit = quota.limit if self.given_token() else WITH_NO_TOKEN[g.resource]
        return self.error(403, "API rate limit exceeded") if quota.used[g.resource] >= g.limit else None

    def _count(self, reply):
        if "resource" not in g:
            return reply
        if request.method == "GET" and reply.status_code == 200:
            # An ETag holds for one token only.
            reply.set_etag(hashlib.sha256(f"{self.given_token()}".encode() + reply.get_data()).hexdigest())
            reply.make_conditional(request)
        quota = self.quota
        if not (reply.status_code == 304 and self.given_token()) and quota.used[g.resource] < g.limit:
            quota.used[g.resource] += 1
            quota.total[g.resource] += 1
        told = {"Limit": g.limit, "Remaining": max(g.limit - quota.used[g.resource], 0), "Resource": g.resource}
        for name, value in (told | {"Reset": int(quota.resets_at.timestamp())}).items():
            reply.headers.setdefault(f"X-RateLimit-{name}", str(value))
        return reply
