"""The stand-in for GitHub as an app meets it, and as a workflow does."""

import json
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from uuid import uuid4

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import abort, redirect, request

from tests.support.github import FakeGitHub
from tests.support.organisation import CLIENT_ID, CLIENT_SECRET

APP_ID, SLUG = "271828", "made-up-app"


@cache
def private_key(name="the app's own"):
    """Made for this run, one for each name."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


def app_settings(api_url, monkeypatch):
    monkeypatch.setenv("GITHUB_APP_PRIVATE_KEY", private_key())
    return {"kind": "github", "api_url": api_url, "app_id": APP_ID, "requests_per_minute": 100_000}


@dataclass
class Installation:
    id: int
    covers_repo: bool = True
    issues: str = "write"
    # Each with its expiry, and with the right to issues that it was made with.
    tokens: dict = field(default_factory=dict)


class FakeWorkflowGitHub(FakeGitHub):
    login = "github-actions[bot]"

    def get_user(self):
        abort(self.error(403, "Resource not accessible by integration"))


class FakeAppGitHub(FakeWorkflowGitHub):
    """An Enterprise Server, so that its address has a path."""

    api_prefix = "/api/v3"
    login = f"{SLUG}[bot]"

    def add_routes(self):
        super().add_routes()
        self.installations = [Installation(1)]
        self.route("GET", "/app", lambda: {"slug": SLUG})
        self.route("GET", "/app/installations", lambda: [self.installation_json(it) for it in self.installations])
        self.route("GET", "/installation/repositories", lambda: {"repositories": [self.repo_json()]})
        self.route("POST", "/app/installations/<int:installation_id>/access_tokens", self.mint)
        self.route("POST", "/app-manifests/<code>/conversions", self.convert)
        self.manifest, self._code = None, None
        self.app.post("/organizations/<name>/settings/apps/new")(self.show_manifest)
        self.app.get("/settings/apps/create")(self.create_app)
        self.app.route(f"/apps/{SLUG}/installations/new", methods=["GET", "POST"])(self.install)
        self.repo_route("GET", "/installation", self.find_installation)

    def show_manifest(self, name):
        self.manifest, self._state = json.loads(request.form["manifest"]), request.args["state"]
        has_hook = "url" in self.manifest.get("hook_attributes", {})
        is_whole = has_hook or not {"hook_attributes", "default_events"} & self.manifest.keys()
        if name != self.tracker.path.partition("/")[0] or not (is_whole and self.manifest["url"]):
            return "Invalid GitHub App configuration", 422
        return '<a href="/settings/apps/create">Create GitHub App</a>'

    def create_app(self):
        self.installations, self._code = [], uuid4().hex
        return redirect(f"{self.manifest['redirect_url']}?code={self._code}&state={self._state}")

    def convert(self, code):
        if code != self._code:
            return self.error(404, "Not Found")
        self._code = None
        secrets = {"pem": private_key(), "client_secret": CLIENT_SECRET}
        secrets["webhook_secret"] = self.secret if "hook_attributes" in self.manifest else None
        owner = {"login": self.tracker.path.partition("/")[0]}
        shown = {"id": int(APP_ID), "owner": owner, "html_url": f"{self.url}/apps/{SLUG}", "client_id": CLIENT_ID}
        return shown | secrets, 201

    def install(self):
        if request.method == "GET":
            return '<form method="post"><button>Install</button></form>'
        self.installations = [Installation(1, issues=self.manifest["default_permissions"]["issues"])]
        if hook := self.manifest.get("hook_attributes"):
            self.send_webhooks_to(hook["url"])
        return redirect(f"{self.manifest['setup_url']}?installation_id=1&setup_action=install")

    def installation_json(self, installation):
        account = {"login": self.tracker.path.partition("/")[0]}
        return {"id": installation.id, "account": account, "permissions": {"issues": installation.issues}}

    def find_installation(self):
        found = [self.installation_json(x) for x in self.installations if x.covers_repo]
        return found[0] if found else self.error(404, "Not Found")

    def mint(self, installation_id):
        (installation,) = [each for each in self.installations if each.id == installation_id]
        token, expiry = f"ghs_{uuid4().hex}", self.tracker.now() + timedelta(hours=1)
        installation.tokens[token] = (expiry, installation.issues)
        return {"token": token, "expires_at": expiry.strftime("%Y-%m-%dT%H:%M:%SZ")}, 201

    def accepts(self, token):
        if not request.path.startswith("/api/") or "/app-manifests/" in request.path:
            return True
        if request.path.startswith(f"{self.api_prefix}/app") or request.path.endswith("/installation"):
            return self._is_signed_by_the_app(token)
        installation = next((each for each in self.installations if token in each.tokens), None)
        if installation is None or installation.tokens[token][0] <= self.tracker.now():
            return False
        if self.tracker.private and not installation.covers_repo:
            abort(self.error(404, "Not Found"))
        is_write = request.method != "GET" and not request.path.endswith("/graphql")
        if is_write and not (installation.covers_repo and installation.tokens[token][1] == "write"):
            abort(self.error(403, "Resource not accessible by integration"))
        return True

    def _is_signed_by_the_app(self, token):
        public_key = serialization.load_pem_private_key(private_key().encode(), None).public_key()
        try:
            claims = jwt.decode(token, public_key, ["RS256"], issuer=APP_ID, options={"require": ["exp", "iat"]})
        except jwt.PyJWTError:
            return False
        return claims["exp"] - claims["iat"] <= 600
