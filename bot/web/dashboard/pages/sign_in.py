"""Signing in and out."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.web.access.gate import SIGN_IN_LASTS, Gate, RefusedError
from bot.web.dashboard.visits import local_address
from bot.web.guard import COOKIE, set_cookie


def sign_in_routes(gate: Gate) -> Blueprint:
    routes = Blueprint("sign_in", __name__)

    @routes.route("/sign-in", methods=["GET", "POST"])
    def form() -> ResponseReturnValue:
        if request.method != "POST":
            return render_template("sign_in.html", problem=None)
        # There is no cookie yet to tie a CSRF token to.
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            abort(403, "The form came from another site.")
        # The whole link may be pasted.
        token = request.form.get("token", "").strip().rpartition("/sign-in#token=")[2]
        try:
            cookie = gate.sign_in(token, request.remote_addr or "")
        except RefusedError as refusal:
            return render_template("sign_in.html", problem=str(refusal)), refusal.status
        response = redirect(local_address(request.args.get("next")), 303)
        set_cookie(response, COOKIE, cookie, SIGN_IN_LASTS.total_seconds())
        return response

    @routes.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        gate.sign_out(request.cookies.get(COOKIE, ""))
        response = redirect(url_for("sign_in.form"), 303)
        response.delete_cookie(COOKIE)
        return response

    return routes
