"""Single requests through PyGithub.

Its objects are not used: reading a field that a list left out costs a hidden request for each issue.
"""

import threading
from typing import Any
from urllib.parse import urlsplit

import requests
from github import Auth, Github, GithubException
from github.Requester import Requester

from bot.forges.connection import TIMEOUT_SECONDS, ForgeConnection
from bot.forges.errors import RefusedError, UnavailableError, error_for


class Transport:
    def __init__(self, connection: ForgeConnection) -> None:
        self._connection = connection
        # Threads that share one `Github` can get each other's replies.
        self._per_thread = threading.local()

    def request(
        self, verb: str, path: str, query: dict[str, Any] | None = None, body: Any = None, *, for_history: bool = False
    ) -> tuple[dict[str, str], Any]:
        self._connection.pace.wait(for_history=for_history)
        request = f"{verb} {urlsplit(path).path}"
        try:
            return self._requester().requestJsonAndCheck(verb, path, query, input=body)
        except GithubException as error:
            message = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
            raise error_for(request, error.status, message, error.headers or {}, self._connection.clock.now()) from None
        except (requests.RequestException, ValueError) as error:
            cause = type(error).__name__
            raise UnavailableError(f"{request} got no usable reply from {self._connection.api_url} ({cause})") from None
        except RuntimeError as error:
            raise RefusedError(f"{request}: {error}") from None

    def graphql(self, query: str, variables: dict[str, Any]) -> Any:
        """The data that came back. What GitHub could not resolve is null there."""
        url = self._requester().graphql_url
        return self.request("POST", url, body={"query": query, "variables": variables}, for_history=True)[1].get("data")

    def next_path(self, headers: dict[str, str]) -> str | None:
        """The `Link` header's next page, less its host: the token goes only to the configured address."""
        for link in requests.utils.parse_header_links(headers.get("link", "")):
            if link.get("rel") == "next":
                url = urlsplit(link["url"])
                return f"{url.path.removeprefix(urlsplit(self._connection.api_url).path)}?{url.query}"
        return None

    def _requester(self) -> Requester:
        if not hasattr(self._per_thread, "requester"):
            token = self._connection.token
            self._per_thread.requester = Github(
                auth=Auth.Token(token) if token else None,
                base_url=self._connection.api_url,
                timeout=TIMEOUT_SECONDS,
                user_agent="dejabug",
                # PyGithub's own retries would send a comment eleven times over a 502.
                retry=None,
                seconds_between_requests=None,
                seconds_between_writes=None,
            ).requester
        requester: Requester = self._per_thread.requester
        return requester
