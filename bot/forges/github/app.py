"""Signing in as a GitHub App. Its key gets a one-hour token for each installation; tokens are kept in memory only."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from github import Auth
from jwt import PyJWTError

from bot.forges.connection import ForgeConnection
from bot.forges.errors import BadTokenError, NotFoundError, RefusedError
from bot.forges.github.account import Send
from bot.forges.github.transport import Reply, Token, Transport

# Covers clocks that disagree, and a request's wait for the rate limiter.
RENEW_BEFORE_EXPIRY = timedelta(minutes=5)


@dataclass(frozen=True)
class Installation:
    id: int
    owner: str
    may_write_issues: bool
    # False where the app is not installed, and another installation's token is used to read what is public.
    covers_repo: bool = True

    @classmethod
    def of(cls, item: dict[str, Any]) -> "Installation":
        return cls(item["id"], item["account"]["login"].casefold(), item["permissions"].get("issues") == "write")


@dataclass(frozen=True)
class Grant:
    token: Token = field(repr=False)
    renew_at: datetime


class AppAccount:
    def __init__(self, connection: ForgeConnection, transport: Transport) -> None:
        self._connection, self._transport = connection, transport
        # Threads that find no grant at the same moment each get one, which does no harm.
        self._grants: dict[Installation, Grant] = {}
        self._installations: dict[str, Installation] = {}

    def login(self) -> str:
        return f"{self._as_app('GET', '/app')['slug']}[bot]"

    def signed(self, repo: str, send: Send, *, is_read: bool) -> Reply:
        """Sends the request, and retries once with a new token if the app was reinstalled or the repository moved."""
        known = self._installations.get(repo) or self._find(repo)
        try:
            return send(self._token(known))
        except (RefusedError, NotFoundError) as error:
            installation = self._find(repo)
            if not installation.covers_repo and not is_read:
                raise _not_installed(repo) from None
            if installation == known and not isinstance(error, BadTokenError):
                raise
        self._grants.pop(installation, None)
        return send(self._token(installation))

    def rights(self, repo: str, described: Reply) -> tuple[bool | None, bool | None]:
        may_write = self._installations[repo].may_write_issues
        return may_write, may_write

    def repositories(self, owner: str) -> list[Any]:
        """Those that the owner has installed the app on."""
        for installed in self._transport.all_pages(partial(self._reply_as_app, "GET"), "/app/installations"):
            if installed["account"]["login"].casefold() == owner.casefold() and not installed.get("suspended_at"):
                installation = Installation.of(installed)
                get = partial(self._transport.request, self._token(installation), "GET")
                listed = self._transport.all_pages(get, "/installation/repositories", key="repositories")
                self._installations |= {item["full_name"]: installation for item in listed}
                return listed
        return []

    def _token(self, installation: Installation) -> Token:
        """All repositories of an installation share one."""
        grant = self._grants.get(installation)
        if not (grant and self._connection.clock.now() < grant.renew_at):
            try:
                minted = self._as_app("POST", f"/app/installations/{installation.id}/access_tokens")
            except (RefusedError, NotFoundError) as error:
                # As with a revoked token, what waits to be posted is kept until a person mends it.
                raise BadTokenError(f"The app got no token for {installation.owner}: {error}") from None
            renew_at = datetime.fromisoformat(minted["expires_at"]) - RENEW_BEFORE_EXPIRY
            grant = self._grants[installation] = Grant(Token(minted["token"], installation.owner), renew_at)
        return grant.token

    def _find(self, repo: str) -> Installation:
        try:
            found = Installation.of(self._as_app("GET", f"/repos/{repo}/installation"))
        except NotFoundError:
            others = [other for other in self._as_app("GET", "/app/installations") if not other.get("suspended_at")]
            if not others:
                raise _not_installed(repo) from None
            found = replace(Installation.of(others[0]), may_write_issues=False, covers_repo=False)
        self._installations[repo] = found
        return found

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
        return self._transport.request(Token(proof, account=None), verb, path)


def _not_installed(repo: str) -> BadTokenError:
    return BadTokenError(f"The app is not installed on {repo}")
