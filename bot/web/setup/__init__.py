"""The pages of the first minutes: `connecting` writes the config, and `status` shows how the reading goes."""

from flask import Blueprint, Flask, redirect, request, url_for
from werkzeug.wrappers import Response

from bot.web.setup.connecting import connecting_routes
from bot.web.setup.status import status_routes
from bot.worker.context import Context


def install(app: Flask, context: Context) -> None:
    app.register_blueprint(Blueprint("setup", __name__, "static", "/static/setup", "templates"))
    app.register_blueprint(connecting_routes(context))
    app.register_blueprint(status_routes(context))

    @app.before_request
    def lead_newcomers() -> Response | None:
        if request.method == "GET" and request.path == "/" and not context.config.served:
            return redirect(url_for("status.page" if context.config.repos else "connecting.page"), 303)
        return None
