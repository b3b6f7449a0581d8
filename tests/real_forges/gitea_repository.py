"""A repository on the real Gitea, and what people do in it."""

import re
from base64 import b64encode
from contextlib import suppress
from uuid import uuid4

from tests.real_forges.settings import SECRET, configure
from tests.support.process import wait_for

MAINTAINER, REPORTER, BOT = "maintainer", "reporter", "triage-helper"


class Repository:
    """A new one, by default in an organisation of its own."""

    def __init__(self, gitea, name="tidepool", owner=None, private=False):
        self.gitea, self.owner = gitea, owner or f"org-{uuid4().hex[:8]}"
        self.path = f"{self.owner}/{name}"
        if not owner:
            gitea.call(MAINTAINER, "POST", "/orgs", username=self.owner)
        details = {"name": name, "private": private, "auto_init": True, "default_branch": "main"}
        gitea.call(MAINTAINER, "POST", f"/orgs/{self.owner}/repos", **details)
        self.token = gitea.token(BOT)
        self.call(MAINTAINER, "PUT", f"/collaborators/{BOT}", permission="write")

    def call(self, user, verb, path="", **body):
        return self.gitea.call(user, verb, f"/repos/{self.path}{path}", **body)

    def connect(self, monkeypatch, **repo_settings):
        settings = {"kind": "gitea", "api_url": self.gitea.api_url}
        return configure(monkeypatch, settings, self.path, self.token, **repo_settings)

    def send_webhooks_to(self, url):
        hook = {"url": f"{url}/webhooks/gitea", "content_type": "json", "secret": SECRET}
        events = ["issues", "issue_comment", "pull_request", "release"]
        return self.call(MAINTAINER, "POST", "/hooks", type="gitea", active=True, events=events, config=hook)["id"]

    def commit(self, path, text, **branch):
        self.call(MAINTAINER, "POST", f"/contents/{path}", content=b64encode(text.encode()).decode(), **branch)

    def merge(self, title, body, path):
        branch = uuid4().hex
        self.commit(path, title, new_branch=branch)
        number = self.call(MAINTAINER, "POST", "/pulls", title=title, body=body, head=branch, base="main")["number"]

        def is_merged():
            # Gitea refuses while it still checks for conflicts.
            with suppress(AssertionError):
                self.call(MAINTAINER, "POST", f"/pulls/{number}/merge", do="squash")
            return self.call(MAINTAINER, "GET", f"/pulls/{number}")["merged"]

        wait_for(is_merged)
        return number

    def release(self, version):
        self.call(MAINTAINER, "POST", "/releases", tag_name=f"v{version}", target_commitish="main", name=version)

    def add_label(self, name):
        return self.call(MAINTAINER, "POST", "/labels", name=name, color="#0075ca")["id"]

    def file(self, record, user=REPORTER):
        return self.call(user, "POST", "/issues", title=record.title, body=record.body)["number"]

    def comment(self, user, number, body):
        return self.call(user, "POST", f"/issues/{number}/comments", body=body)["id"]

    def labels_on(self, number):
        return {label["name"] for label in self.call(MAINTAINER, "GET", f"/issues/{number}/labels")}

    def own_comments(self, number):
        thread = self.call(MAINTAINER, "GET", f"/issues/{number}/comments")
        return [comment["body"] for comment in thread if comment["user"]["login"] == BOT]

    def said(self, number):
        own = self.own_comments(number)
        assert len(own) <= 1
        return "".join(own)

    def fill(self, records):
        """Returns the number that each issue got here."""
        numbers = {record.number: position for position, record in enumerate(records, 1)}
        label_ids = {name: self.add_label(name) for name in {name for r in records for name in r.labels or ()}}
        for record in records:
            number = self.file(record, record.author)
            for posted in record.comments or ():
                text = re.sub(r"#(\d+)", lambda link: f"#{numbers.get(int(link[1]), link[1])}", posted.body)
                is_maintainer = posted.author_association in ("OWNER", "MEMBER", "COLLABORATOR")
                self.comment(MAINTAINER if is_maintainer else posted.author, number, text)
            if record.labels:
                self.call(MAINTAINER, "POST", f"/issues/{number}/labels", labels=[label_ids[x] for x in record.labels])
            if record.state == "closed":
                self.call(MAINTAINER, "PATCH", f"/issues/{number}", state="closed")
        return numbers
