"""Single JSON requests with a bearer token, for forges that have no client library worth the name."""

import threading
from typing import Any

import requests

from bot.forges.connection import TIMEOUT_SECONDS, ForgeConnection
from bot.forges.errors import UnavailableError, error_for


class JsonApi:
    def __init__(self, connection: ForgeConnection) -> None:
        self._connection = connection
        self._per_thread = threading.local()

    def request(
        self, verb: str, path: str, query: dict[str, Any] | None = None, body: Any = None, *, for_history: bool = False
    ) -> Any:
        """The reply's JSON, or None if it has none."""
        self._connection.pace.wait(for_history=for_history)
        url, request = self._connection.api_url + path, f"{verb} {path}"
        try:
            # A redirect would turn a POST into a GET, which then looks like success.
            reply = self._session().request(
                verb, url, params=query, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=verb == "GET"
            )
        except requests.RequestException as error:
            cause = type(error).__name__
            raise UnavailableError(f"{request} got no reply from {self._connection.api_url} ({cause})") from None
        try:
            content = reply.json()
        except ValueError:
            content = None
        details = content if isinstance(content, dict) else {}
        if reply.status_code < 300 and not details.get("error_code"):
            return content
        status = reply.status_code
        if status < 300:
            # GitCode has been seen to send an error with the status 200.
            code = str(details["error_code"])
            status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 400
        message = str(details.get("error_message") or details.get("message") or reply.reason)
        raise error_for(request, status, message, reply.headers, self._connection.clock.now())

    def _session(self) -> requests.Session:
        if not hasattr(self._per_thread, "session"):
            self._per_thread.session = requests.Session()
            self._per_thread.session.headers["User-Agent"] = "dejabug"
            if self._connection.token:
                self._per_thread.session.headers["Authorization"] = f"Bearer {self._connection.token}"
        session: requests.Session = self._per_thread.session
        return session
