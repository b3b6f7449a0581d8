"""The stand-in for GitHub as an app meets it, and as a workflow does."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from uuid import uuid4

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import abort, request

from bot.cli.demo.github import StandInGitHub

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


class FakeWorkflowGitHub(StandInGitHub):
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
        self.route("GET", "/app/installations", lambda: [{"id": each.id} for each in self.installations])
        self.route("POST", "/app/installations/<int:installation_id>/access_tokens", self.mint)
        self.repo_route("GET", "/installation", self.find_installation)

    def find_installation(self):
        found = [{"id": x.id, "permissions": {"issues": x.issues}} for x in self.installations if x.covers_repo]
        return found[0] if found else self.error(404, "Not Found")

    def mint(self, installation_id):
        (installation,) = [each for each in self.installations if each.id == installation_id]
        token, expiry = f"ghs_{uuid4().hex}", self.tracker.now() + timedelta(hours=1)
        installation.tokens[token] = (expiry, installation.issues)
        return {"token": token, "expires_at": expiry.strftime("%Y-%m-%dT%H:%M:%SZ")}, 201

    def accepts(self, token):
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
