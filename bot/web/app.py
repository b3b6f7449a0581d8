"""The Flask application."""

from flask import Flask

from bot.web import dashboard
from bot.web.access.gate import Gate
from bot.web.guard import guard
from bot.web.monitoring import monitoring_routes
from bot.web.webhooks import webhook_routes
from bot.worker.context import Context

# GitHub sends nothing larger.
LARGEST_REQUEST = 25 * 1024 * 1024


def create_app(context: Context) -> Flask:
    # Templates and static files are the dashboard's.
    app = Flask(dashboard.__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    gate = Gate(context.database, context.clock)
    guard(app, gate)
    app.register_blueprint(webhook_routes(context))
    app.register_blueprint(monitoring_routes(context))
    dashboard.install(app, context, gate)
    return app
