"""Every request needs a sign-in or a token, unless its route is listed here."""

from flask import Flask, Response, abort, g, jsonify, redirect, request, url_for
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.wrappers import Response as AnyResponse

from bot.web.access.gate import Gate, csrf_token, is_same
from bot.web.access.viewer import RefusedError, Viewer

OPEN_ENDPOINTS = {"chat.receive", "monitoring.health", "monitoring.readiness", "static"}
OPEN_ENDPOINTS |= {"sign_in.form", "sign_in.to_forge", "sign_in.from_forge"}
OPEN_ENDPOINTS |= {"public_search.page", "public_search.static"}
SCRIPT_PATHS = ("/api/", "/metrics", "/webhooks/", "/chat/")
COOKIE = "dejabug_sign_in"
LARGEST_FORM = 2 * 1024 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(app: Flask, gate: Gate) -> None:
    """Leaves who is asking in `g.viewer`, and what their forms must carry in `g.csrf`."""

    @app.before_request
    def check() -> AnyResponse | None:
        if request.blueprint == "webhooks" or request.routing_exception:
            return None
        request.max_form_memory_size = LARGEST_FORM
        if not (request.endpoint == "try_it.page" and request.mimetype == "multipart/form-data"):
            request.max_content_length = LARGEST_FORM
        if request.endpoint in OPEN_ENDPOINTS:
            return None
        try:
            g.viewer = _bearer(gate) or _browser(gate)
        except RefusedError as refusal:
            if refusal.status == 503 and not is_from_script():
                abort(503, str(refusal))
            return _refuse(str(refusal), refusal.status)
        if not g.viewer:
            return _turn_away()
        # A script's body is JSON even when `curl -d` calls it a form, and reading it as one would use it up.
        fields = request.args if is_from_script() else request.values
        # PostgreSQL would refuse it in a query.
        if any("\0" in value for values in fields.listvalues() for value in values):
            abort(400, "The request holds a NUL character.")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def is_from_script() -> bool:
    return request.path.startswith(SCRIPT_PATHS)


def set_cookie(response: AnyResponse, name: str, value: str, seconds: float, site: str | None = None) -> None:
    """Behind a proxy that ends TLS, only the browser's Origin or `public_url` tells that the site is on HTTPS."""
    is_https = request.is_secure or (request.origin or site or "").startswith("https://")
    response.set_cookie(name, value, max_age=int(seconds), secure=is_https, httponly=True, samesite="Lax")


def _bearer(gate: Gate) -> Viewer | None:
    given = request.authorization
    if given and given.type == "bearer" and given.token:
        return gate.holder_of(given.token, request.remote_addr or "")
    return None


def _browser(gate: Gate) -> Viewer | None:
    cookie = request.cookies.get(COOKIE, "")
    viewer = gate.signed_in_as(cookie) if cookie else None
    if viewer:
        g.csrf = csrf_token(cookie)
        if request.method not in ("GET", "HEAD") and not is_same(request.form.get("csrf", ""), g.csrf):
            abort(403, "The form is out of date, or came from another site. Reload the page and try again.")
    return viewer


def _turn_away() -> AnyResponse:
    if is_from_script():
        return _refuse("This needs the header 'Authorization: Bearer TOKEN'.", 401)
    wanted = request.full_path.removesuffix("?") if request.method == "GET" and request.path != "/" else None
    return redirect(url_for("sign_in.form", next=wanted), 303)


def _refuse(message: str, status: int) -> Response:
    response = jsonify(error=message)
    response.status_code, response.www_authenticate = status, WWWAuthenticate("bearer")
    return response
