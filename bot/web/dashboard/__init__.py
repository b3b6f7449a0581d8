"""The maintainer's dashboard.

A module in `pages` takes a page's requests, `view_models` works out what it shows from `bot.store.listings`, and
`templates` lays it out. Every change goes through `Maintainer`. Who may come in is up to `bot.web.guard`.
"""

from flask import Flask
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from bot.base.errors import UserError
from bot.triage.triager import NoModelError
from bot.web.access.gate import Gate
from bot.web.dashboard import formatting, visits
from bot.web.dashboard.pages import (
    activity,
    api,
    backlog,
    charts,
    crashes,
    errors,
    inbox,
    labels,
    models,
    most_asked,
    reply,
    saved_replies,
    sign_in,
    try_it,
)
from bot.worker.context import Context


def install(app: Flask, context: Context, gate: Gate) -> None:
    visits.install(app, context)
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(formatting.FILTERS)
    app.register_blueprint(sign_in.sign_in_routes(gate))
    for page in (
        inbox,
        reply,
        saved_replies,
        backlog,
        labels,
        crashes,
        most_asked,
        try_it,
        activity,
        models,
        charts,
        api,
    ):
        app.register_blueprint(page.routes)
    app.register_error_handler(HTTPException, errors.explain)
    app.register_error_handler(NoModelError, errors.explain_no_model)
    app.register_error_handler(UserError, errors.explain_refusal)
