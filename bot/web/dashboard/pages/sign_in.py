"""Signing in, with a token or through a forge, and out."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.base.logs import scrubbed
from bot.base.repo_names import forge_of
from bot.forges.errors import ForgeError
from bot.store import repos
from bot.web.access.gate import SIGN_IN_LASTS, Gate, is_same
from bot.web.access.tokens import new_secret
from bot.web.access.viewer import RefusedError
from bot.web.dashboard.visits import current_context, local_address
from bot.web.guard import COOKIE, set_cookie

ATTEMPT_COOKIE, ATTEMPT_SECONDS = "dejabug_attempt", 600


def sign_in_routes(gate: Gate) -> Blueprint:
    routes = Blueprint("sign_in", __name__)

    def page(problem: str | None) -> str:
        return render_template("sign_in.html", problem=problem, forges=list(gate.oauth_apps))

    @routes.route("/sign-in", methods=["GET", "POST"])
    def form() -> ResponseReturnValue:
        if request.method != "POST":
            return page(None)
        # There is no cookie yet to tie a CSRF token to.
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            abort(403, "The form came from another site.")
        # The whole link may be pasted.
        token = request.form.get("token", "").strip().rpartition("/sign-in#token=")[2]
        try:
            cookie = gate.sign_in(token, request.remote_addr or "")
        except RefusedError as refusal:
            return page(str(refusal)), refusal.status
        response = redirect(local_address(request.args.get("next")), 303)
        set_cookie(response, COOKIE, cookie, SIGN_IN_LASTS.total_seconds())
        return response

    @routes.get("/sign-in/<forge>")
    def to_forge(forge: str) -> ResponseReturnValue:
        app, context = gate.oauth_apps.get(forge) or abort(404), current_context()
        state, verifier = new_secret(), new_secret()
        with context.database.reading() as db:
            has_private = any(it.private is not False for it in repos.everything(db) if forge_of(it.name) == forge)
        response = redirect(app.authorization_url(_callback(forge), state, verifier, for_private=has_private), 303)
        attempt = " ".join([state, verifier, local_address(request.args.get("next"))])
        set_cookie(response, ATTEMPT_COOKIE, attempt, ATTEMPT_SECONDS, context.config.public_url)
        return response

    @routes.get("/sign-in/<forge>/callback")
    def from_forge(forge: str) -> ResponseReturnValue:
        app = gate.oauth_apps.get(forge) or abort(404)
        state, verifier, wanted, *_ = [*request.cookies.get(ATTEMPT_COOKIE, "").split(" "), "", ""]
        if not (state and is_same(request.args.get("state", ""), state)):
            return page("That sign-in was not started in this browser, or took too long. Try again."), 400
        if "code" not in request.args:
            return page("The forge did not let you through."), 403
        try:
            cookie = gate.sign_in_through(forge, app.token_for(request.args["code"], _callback(forge), verifier))
        except RefusedError as refusal:
            return page(str(refusal)), refusal.status
        except ForgeError as error:
            return page(f"{scrubbed(str(error))}."), 502
        response = redirect(local_address(wanted), 303)
        response.delete_cookie(ATTEMPT_COOKIE)
        set_cookie(response, COOKIE, cookie, SIGN_IN_LASTS.total_seconds(), current_context().config.public_url)
        return response

    @routes.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        gate.sign_out(request.cookies.get(COOKIE, ""))
        response = redirect(url_for("sign_in.form"), 303)
        response.delete_cookie(COOKIE)
        return response

    return routes


def _callback(forge: str) -> str:
    site = current_context().config.public_url or request.url_root
    return site.rstrip("/") + url_for("sign_in.from_forge", forge=forge)
