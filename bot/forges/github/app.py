"""Signing in as a GitHub App. Its key gets a one-hour token for each installation; tokens are kept in memory only."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from github import Auth
from jwt import PyJWTError

from bot.forges.connection import ForgeConnection
from bot.forges.errors import BadTokenError, NotFoundError, RefusedError
from bot.forges.github.account import Send
from bot.forges.github.transport import Reply, Transport

# Covers clocks that disagree, and a request's wait for the rate limiter.
RENEW_BEFORE_EXPIRY = timedelta(minutes=5)


@dataclass(frozen=True)
class Installation:
    id: int
    may_write_issues: bool
    # False where the app is not installed, and another installation's token is used to read what is public.
    covers_repo: bool


@dataclass(frozen=True)
class Grant:
    installation: Installation
    token: str = field(repr=False)
    renew_at: datetime


class AppAccount:
    def __init__(self, connection: ForgeConnection, transport: Transport) -> None:
        self._connection, self._transport = connection, transport
        # Threads that find no grant at the same moment each get one, which does no harm.
        self._grants: dict[str, Grant] = {}

    def login(self) -> str:
        return f"{self._as_app('GET', '/app')['slug']}[bot]"

    def signed(self, repo: str, send: Send, *, is_read: bool) -> Reply:
        """Sends the request, and retries once with a new token if the app was reinstalled or the repository moved."""
        grant = self._grant(repo)
        try:
            return send(grant.token)
        except (RefusedError, NotFoundError) as error:
            installation = self._installation(repo)
            if not installation.covers_repo and not is_read:
                raise _not_installed(repo) from None
            if installation == grant.installation and not isinstance(error, BadTokenError):
                raise
        return send(self._renew(repo, installation).token)

    def rights(self, repo: str, described: Reply) -> tuple[bool | None, bool | None]:
        may_write = self._grant(repo).installation.may_write_issues
        return may_write, may_write

    def repositories(self, owner: str) -> list[Any]:
        """Those that the owner has installed the app on."""
        for installed in self._transport.all_pages(partial(self._reply_as_app, "GET"), "/app/installations"):
            if installed["account"]["login"].casefold() == owner.casefold() and not installed.get("suspended_at"):
                token = self._as_app("POST", f"/app/installations/{installed['id']}/access_tokens")["token"]
                get = partial(self._transport.request, token, "GET")
                return self._transport.all_pages(get, "/installation/repositories", key="repositories")
        return []

    def _grant(self, repo: str) -> Grant:
        grant = self._grants.get(repo)
        if grant and self._connection.clock.now() < grant.renew_at:
            return grant
        return self._renew(repo, self._installation(repo))

    def _renew(self, repo: str, installation: Installation) -> Grant:
        try:
            minted = self._as_app("POST", f"/app/installations/{installation.id}/access_tokens")
        except (RefusedError, NotFoundError) as error:
            # As with a revoked token, what waits to be posted is kept until a person mends it.
            raise BadTokenError(f"The app got no token for {repo}: {error}") from None
        renew_at = datetime.fromisoformat(minted["expires_at"]) - RENEW_BEFORE_EXPIRY
        self._grants[repo] = Grant(installation, minted["token"], renew_at)
        return self._grants[repo]

    def _installation(self, repo: str) -> Installation:
        try:
            found = self._as_app("GET", f"/repos/{repo}/installation")
        except NotFoundError:
            others = [other for other in self._as_app("GET", "/app/installations") if not other.get("suspended_at")]
            if not others:
                raise _not_installed(repo) from None
            return Installation(others[0]["id"], may_write_issues=False, covers_repo=False)
        return Installation(found["id"], found["permissions"].get("issues") == "write", covers_repo=True)

    def _as_app(self, verb: str, path: str) -> Any:
        return self._reply_as_app(verb, path)[1]

    def _reply_as_app(self, verb: str, path: str) -> Reply:
        app_id, key = self._connection.app_id, self._connection.token
        if not (app_id and key):
            raise BadTokenError("The app's private key is not set")
        try:
            # Many hosts keep a variable on one line.
            proof = Auth.AppAuth(app_id, key.replace("\\n", "\n")).create_jwt()
        except (PyJWTError, ValueError, TypeError, AttributeError):
            raise BadTokenError("The app's private key should be the text of its .pem file") from None
        return self._transport.request(proof, verb, path)


def _not_installed(repo: str) -> BadTokenError:
    return BadTokenError(f"The app is not installed on {repo}")
