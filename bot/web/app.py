"""The Flask application."""

from flask import Flask

from bot.service.context import Context
from bot.web.monitoring import monitoring_routes
from bot.web.webhooks import webhook_routes

# GitHub sends nothing larger.
LARGEST_REQUEST = 25 * 1024 * 1024


def create_app(context: Context) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.register_blueprint(webhook_routes(context))
    app.register_blueprint(monitoring_routes(context))
    return app
