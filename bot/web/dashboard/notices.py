"""The one-line message that follows a form, and its Undo button. It crosses the redirect in a signed cookie."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flask import Response, g, request
from itsdangerous import BadData, URLSafeSerializer
from werkzeug.wrappers import Response as AnyResponse

from bot.web.guard import set_cookie

COOKIE = "dejabug_notice"
COOKIE_SECONDS = 30
LONGEST_TEXT = 300


@dataclass(frozen=True)
class Undo:
    """The form that reverses a change. A list is sent as a repeated field.

    A cookie holds 4 KB, so the fields are ids and not text.
    """

    endpoint: str
    fields: Mapping[str, str | int | list[str] | list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    text: str
    is_bad: bool = False
    undo: Undo | None = None


def send(response: AnyResponse, notice: Notice) -> None:
    undo = notice.undo and (notice.undo.endpoint, dict(notice.undo.fields))
    set_cookie(response, COOKIE, _serializer().dumps((notice.text[:LONGEST_TEXT], notice.is_bad, undo)), COOKIE_SECONDS)


def take() -> Notice | None:
    """Returns the notice that the last form left. `clear_if_taken` then sees that it is shown only once."""
    try:
        text, is_bad, undo = _serializer().loads(request.cookies.get(COOKIE, ""))
    except BadData:
        return None
    g.notice_taken = True
    return Notice(text, is_bad, undo and Undo(*undo))


def clear_if_taken(response: Response) -> Response:
    if g.get("notice_taken"):
        response.delete_cookie(COOKIE)
    return response


def _serializer() -> URLSafeSerializer:
    """Signs with the session's CSRF token, so that another site cannot plant an Undo button."""
    return URLSafeSerializer(g.get("csrf", ""), COOKIE, serializer_kwargs={"ensure_ascii": True})
