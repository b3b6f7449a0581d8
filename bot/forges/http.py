"""Single JSON requests with a token, for every forge but GitHub."""

from collections.abc import Mapping
from operator import methodcaller
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from bot.base.quota import quota_in
from bot.forges.connection import TIMEOUT_SECONDS, ForgeConnection
from bot.forges.deadline import SessionPool
from bot.forges.errors import ForgeError, RefusedError, UnavailableError, error_for

MOST_REDIRECTS = 3


class JsonApi:
    def __init__(self, connection: ForgeConnection, token_header: str | None = None) -> None:
        """The token is sent as a bearer token, unless the forge has a header of its own for it."""
        self._connection = connection
        self._headers = {"User-Agent": "dejabug"}
        if token := connection.token:
            self._headers |= {token_header: token} if token_header else {"Authorization": f"Bearer {token}"}
        self._sessions = SessionPool(self._new_session, connection.clock)

    def request(
        self, verb: str, path: str, query: dict[str, Any] | None = None, body: Any = None, *, for_history: bool = False
    ) -> Any:
        """The reply's JSON, or None if it has none."""
        return self.exchange(verb, path, query, body, for_history=for_history)[1]

    def exchange(
        self, verb: str, path: str, query: dict[str, Any] | None = None, body: Any = None, *, for_history: bool = False
    ) -> tuple[Mapping[str, str], Any]:
        """The reply's headers and its JSON."""
        self._connection.rate_limiter.wait(for_history=for_history)
        request = f"{verb} {path}"
        try:
            reply = self._send(verb, self._connection.api_url + path, query, body, for_history=for_history)
        except requests.RequestException as error:
            cause = type(error).__name__
            raise UnavailableError(f"{request} got no reply from {self._connection.api_url} ({cause})") from None
        self._connection.rate_limiter.note(quota_in(reply.headers, ""))
        try:
            content = reply.json()
        except ValueError:
            content = None
        details = content if isinstance(content, dict) else {}
        if failure := self.error_in(request, reply, details):
            raise failure
        return reply.headers, content

    def error_in(self, request: str, reply: requests.Response, details: dict[str, Any]) -> ForgeError | None:
        """The error that the reply reports, if any. `details` is its JSON, if that is an object."""
        if reply.status_code < 300:
            return None
        message = str(details.get("message") or reply.reason)
        return error_for(request, reply.status_code, message, reply.headers, self._connection.clock.now())

    def _send(
        self, verb: str, url: str, query: dict[str, Any] | None, body: Any, *, for_history: bool
    ) -> requests.Response:
        """Sends the request. A read follows a renamed repository, but only on the configured host."""
        for _ in range(MOST_REDIRECTS + 1):
            send = methodcaller(
                "request", verb, url, params=query, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
            reply: requests.Response = self._sessions.run(send, for_history=for_history)
            if not reply.is_redirect:
                break
            url, query = urljoin(reply.url, reply.headers["Location"]), None
            if _origin(url) != _origin(self._connection.api_url):
                raise RefusedError(f"{self._connection.api_url} redirects to {_origin(url)}. Correct 'api_url'")
            if verb != "GET":
                break
        return reply

    def _new_session(self) -> requests.Session:
        session = requests.Session()
        session.headers.update(self._headers)
        return session


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()
