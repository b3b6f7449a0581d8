"""Requests to GitCode, whose HTTP status often differs from the error that it means."""

from typing import Any

import requests

from bot.forges.errors import BadTokenError, ForgeError, error_for
from bot.forges.http import JsonApi


class GitCodeApi(JsonApi):
    def error_in(self, request: str, reply: requests.Response, details: dict[str, Any]) -> ForgeError | None:
        status, code = reply.status_code, str(details.get("error_code") or "")
        if status < 300 and not code:
            return None
        message = str(details.get("error_message") or details.get("message") or reply.reason)
        # With the status 200 or 400, the true one is in the body.
        if status < 300 or status == 400:
            status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 400
        error = error_for(request, status, message, reply.headers, self._connection.clock.now())
        # An expired token gets 404, which must not pass for a deletion.
        return BadTokenError(str(error)) if "token not found" in message.lower() else error
