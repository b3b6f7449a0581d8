"""Errors, as a page for people and as JSON for scripts."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from bot.base.errors import UserError
from bot.triage.triager import NoModelError
from bot.web.dashboard.visits import go_back, render_page
from bot.web.guard import is_from_script


def explain(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    body = {"error": error.description} if is_from_script() else render_template("error.html", error=error)
    return body, error.code or 500, headers


def explain_no_model(_error: NoModelError) -> ResponseReturnValue:
    if is_from_script():
        return explain(ServiceUnavailable("The repository has no model yet. One is trained after its first sync."))
    return render_page("no_model.html")


def explain_refusal(error: UserError) -> ResponseReturnValue:
    if "back" in request.form:
        return go_back(str(error), is_bad=True)
    return explain(BadRequest(str(error)))
