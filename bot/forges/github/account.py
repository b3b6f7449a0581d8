"""Who the bot is on GitHub: the owner of a token, or an app (see `app`)."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from bot.forges.connection import ForgeConnection
from bot.forges.errors import BadTokenError, RefusedError
from bot.forges.github.transport import Reply, Token, Transport
from bot.forges.listed_repos import of_owner

# A request that only lacks its token.
Send = Callable[[Token], Reply]


class Account(Protocol):
    def login(self) -> str: ...

    def signed(self, repo: str, send: Send, *, is_read: bool) -> Reply:
        """Sends the request with a token that is good for the repository."""

    def rights(self, repo: str, described: Reply) -> tuple[bool | None, bool | None]:
        """Whether it may comment and may label, given the API's description of the repository."""

    def repositories(self, owner: str) -> list[Any]: ...


class TokenAccount:
    def __init__(self, connection: ForgeConnection, transport: Transport) -> None:
        self._connection, self._transport = connection, transport
        self._token = Token(connection.token)

    def login(self) -> str:
        try:
            return str(self._transport.request(self._token, "GET", "/user")[1]["login"])
        except RefusedError as error:
            if isinstance(error, BadTokenError) or not self._connection.login:
                raise
            return self._connection.login

    def signed(self, repo: str, send: Send, *, is_read: bool) -> Reply:
        return send(self._token)

    def rights(self, repo: str, described: Reply) -> tuple[bool | None, bool | None]:
        headers, found = described
        can_comment = None
        # Only a classic token lists its scopes. A fine-grained one cannot be asked what it may write.
        if "x-oauth-scopes" in headers:
            scopes = {scope.strip() for scope in headers["x-oauth-scopes"].split(",")}
            can_comment = "repo" in scopes or ("public_repo" in scopes and not found.get("private"))
        roles = found.get("permissions")
        lacks_role = roles and not any(roles.get(role) for role in ("triage", "push", "admin"))
        return can_comment, False if lacks_role else can_comment

    def repositories(self, owner: str) -> list[Any]:
        """A person's own private repositories are only in the list of what the token can reach."""
        read_all = partial(self._transport.all_pages, partial(self._transport.request, self._token, "GET"))
        if self._connection.token and self.login().casefold() == owner.casefold():
            return read_all("/user/repos")
        return of_owner(read_all, owner)
