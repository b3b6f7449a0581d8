"""The Flask application."""

from collections.abc import Mapping

from flask import Flask, request

from bot.chat.listening import Listener
from bot.sync.discovery import follow_found
from bot.web import dashboard, setup
from bot.web.access.gate import Gate
from bot.web.chat import chat_routes
from bot.web.guard import guard
from bot.web.monitoring import monitoring_routes
from bot.web.search import api
from bot.web.search.public import public_routes
from bot.web.webhooks import webhook_routes
from bot.worker.context import Context

# GitHub sends nothing larger.
LARGEST_REQUEST = 25 * 1024 * 1024


def create_app(context: Context, listeners: Mapping[str, Listener] | None = None) -> Flask:
    # Templates and static files are the dashboard's.
    app = Flask(dashboard.__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    gate = Gate(context.database, context.config, context.clock, context.forges)

    @app.before_request
    def follow_wildcards() -> None:
        if request.blueprint not in (None, "webhooks", "chat") and request.path not in ("/healthz", "/readyz"):
            follow_found(context.database, context.config)

    guard(app, gate)
    app.register_blueprint(webhook_routes(context))
    app.register_blueprint(chat_routes(context, listeners or {}))
    app.register_blueprint(monitoring_routes(context))
    app.register_blueprint(public_routes(context))
    app.register_blueprint(api.routes)
    dashboard.install(app, context, gate)
    setup.install(app, context)
    return app
