"""Single requests through PyGithub.

Its objects are not used: reading a field that a list left out costs a hidden request for each issue.
"""

import json
from collections.abc import Callable
from functools import cached_property
from math import inf
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
from cachetools import LRUCache
from github import Github
from github.Requester import Requester

from bot.base.quota import quota_in
from bot.forges.connection import PAGE_SIZE, TIMEOUT_SECONDS, ForgeConnection
from bot.forges.deadline import SessionPool
from bot.forges.errors import RefusedError, UnavailableError, error_for

# Its headers, by lower-case names, and its JSON.
Reply = tuple[dict[str, str], Any]
RATE_LIMIT_TYPES = {"RATE_LIMITED", "RATE_LIMIT"}

# Version 2026-03-10 drops a pull request's merge commit. GitHub supports this one until March 2028 at least.
API_VERSION = "2022-11-28"
REMEMBERED_CHARACTERS = 16_000_000


class Token(NamedTuple):
    value: str | None
    # Whose quota it uses: see `Quota`. None for an app's own proof, whose requests are few.
    account: str | None = ""


class Transport:
    """Repeats a GET as a conditional request, which costs no quota if nothing has changed.

    The replies are remembered in memory only, so that deleted text is nowhere on disk.
    """

    def __init__(self, connection: ForgeConnection) -> None:
        self._connection = connection
        # Threads that share one `Github` can get each other's replies.
        self._requesters = SessionPool(self._new_requester, connection.clock)
        self._replies = LRUCache[str, tuple[dict[str, str], str]](REMEMBERED_CHARACTERS, lambda it: len(it[1]) + 2000)
        self._replies_lock = Lock()

    def request(
        self,
        token: Token,
        verb: str,
        path: str,
        query: dict[str, Any] | None = None,
        body: Any = None,
        *,
        for_history: bool = False,
    ) -> Reply:
        self._connection.rate_limiter.wait(for_history=for_history)
        request = f"{verb} {urlsplit(path).path}"
        sent = {"X-GitHub-Api-Version": API_VERSION} | (
            {"Authorization": f"Bearer {token.value}"} if token.value else {}
        )
        # GitHub's ETags differ from token to token.
        key = f"{verb} {path} {query} {token.value}"
        with self._replies_lock:
            remembered = self._replies.get(key)
        if remembered:
            sent["If-None-Match"] = remembered[0]["etag"]
        try:
            status, headers, text = self._requesters.run(
                lambda requester: requester.requestJson(verb, path, query, sent, body), for_history=for_history
            )
        except requests.RequestException as error:
            cause = type(error).__name__
            raise UnavailableError(f"{request} got no reply from {self._connection.api_url} ({cause})") from None
        except RuntimeError as error:
            # PyGithub follows a redirect on the configured host only.
            raise RefusedError(f"{request}: {error}") from None
        if token.account is not None:
            self._connection.rate_limiter.note(quota_in(headers, token.account))
        if status == 304 and remembered:
            status, (headers, text) = 200, remembered
        elif (verb, status) == ("GET", 200) and "etag" in headers and len(text) < REMEMBERED_CHARACTERS / 10:
            with self._replies_lock:
                self._replies[key] = headers, text
        try:
            content = json.loads(text)
        except ValueError:
            content = None
        message, error_types = _errors_in(content)
        # GraphQL reports its rate limit with the status 200.
        if error_types & RATE_LIMIT_TYPES:
            status = 429
        if status < 300:
            return headers, content
        raise error_for(request, status, message, headers, self._connection.clock.now())

    @cached_property
    def graphql_url(self) -> str:
        """On Enterprise Server it is beside the REST API, not under it."""
        return self._new_requester().graphql_url

    def all_pages(self, get: Callable[[str], Reply], path: str, most: float = inf, key: str = "") -> list[Any]:
        """`key` names the list, where the reply wraps it."""
        items: list[Any] = []
        next_path: str | None = f"{path}?per_page={PAGE_SIZE}"
        while next_path and len(items) < most:
            headers, page = get(next_path)
            items += page[key] if key else page
            next_path = self.next_path(headers)
        return items

    def next_path(self, headers: dict[str, str]) -> str | None:
        """The `Link` header's next page, less its host: the token goes only to the configured address."""
        for link in requests.utils.parse_header_links(headers.get("link", "")):
            if link.get("rel") == "next":
                url = urlsplit(link["url"])
                return f"{url.path.removeprefix(urlsplit(self._connection.api_url).path)}?{url.query}"
        return None

    def _new_requester(self) -> Requester:
        return Github(
            base_url=self._connection.api_url,
            timeout=TIMEOUT_SECONDS,
            user_agent="dejabug",
            # PyGithub's own retries would send a comment eleven times over a 502.
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester


def _errors_in(content: Any) -> tuple[str, set[str]]:
    """Returns a reply's message, joined with those under `errors`, and the GraphQL types of these."""
    if not isinstance(content, dict):
        return "", set()
    errors = [error if isinstance(error, dict) else {"message": error} for error in content.get("errors") or ()]
    messages = (str(part["message"]) for part in (content, *errors) if part.get("message"))
    return ": ".join(messages), {str(error.get("type")) for error in errors}
